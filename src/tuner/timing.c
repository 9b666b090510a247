/* Round trips between the platform's events, by the slowest rank. */
#include "tuner/timing.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/clock.h"
#include "core/sizes.h"

#include <math.h>
#include <stdlib.h>

/* A prime number of scalars, so that the data has no period along any usual axis. */
enum { PATTERN_SCALARS = 1021 };

/* Shorter round trips are timed several at once, to rise above the ranks' uneven starts. */
static const double shortest_timing = 1e-3;
enum { MOST_TRIPS_AT_ONCE = 32 };

typedef struct {
    wf_instance *instance;
    wf_allocation *allocations[2]; /* by wefft_side; in place there is one */
    char *arrays[2];
    wf_event events[2];
    int finite_trips; /* that the data may still make without overflowing */
} bench;

wefft_status wf_read_clock(wf_clock *clock) {
    clock->elapsed = wf_seconds() - clock->start;
    return wf_allreduce(clock->comm, &clock->elapsed, 1, MPI_DOUBLE, MPI_MAX);
}

static int compare_doubles(const void *one, const void *other) {
    double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

double wf_median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Unscaled round trips multiply the data by the number of transformed points. */
static int count_finite_trips(const wf_problem *problem) {
    if (problem->halo.is_wanted)
        return 8; /* each multiplies a cell by the number of its images */
    if (problem->norm != WEFFT_NORM_NONE)
        return INT_MAX;
    double bits = 1;
    for (int d = 0; d < problem->ndim; d++)
        if (wf_has_axis(problem->transformed, d))
            bits += log2((double)problem->length[d]) + (wf_is_r2r_kind(problem->kind[d]) ? 2 : 0);
    return (int)fmax(1, (wf_is_single(problem->type[WEFFT_IN]) ? 120 : 1000) / bits);
}

/* A pattern of numbers of size one, doubled until it fills the input. */
static wefft_status fill_input(bench *self) {
    const wf_instance *instance = self->instance;
    wefft_type type = instance->global.problem.type[WEFFT_IN];
    float singles[PATTERN_SCALARS];
    double doubles[PATTERN_SCALARS];
    for (int i = 0; i < PATTERN_SCALARS; i++)
        singles[i] = (float)(doubles[i] = (i * i * 377 % PATTERN_SCALARS - 510.5) / 512);
    int64_t bytes = (int64_t)wf_instance_bytes(instance, WEFFT_IN);
    const void *from = wf_is_single(type) ? (const void *)singles : doubles;
    int64_t piece = PATTERN_SCALARS * wf_scalar_bytes(type);
    wefft_status status = WEFFT_OK;
    instance->platform->enter(instance->context);
    for (int64_t done = 0; done < bytes && status == WEFFT_OK; piece = done) {
        piece = wf_min(piece, bytes - done);
        status = instance->platform->copy(instance->context, self->arrays[WEFFT_IN] + done, from,
                                          (size_t)piece);
        from = self->arrays[WEFFT_IN];
        done += piece;
    }
    instance->platform->leave(instance->context);
    self->finite_trips = count_finite_trips(&instance->global.problem);
    return wf_agree(instance->team.comm, status);
}

static wefft_status allocate_arrays(bench *self) {
    const wf_instance *instance = self->instance;
    size_t in = wf_instance_bytes(instance, WEFFT_IN);
    size_t out = wf_instance_bytes(instance, WEFFT_OUT);
    bool in_place = instance->global.problem.in_place;
    WF_TRY(wf_instance_allocate(instance, in_place && out > in ? out : in,
                                &self->allocations[WEFFT_IN]));
    if (!in_place)
        WF_TRY(wf_instance_allocate(instance, out, &self->allocations[WEFFT_OUT]));
    self->arrays[WEFFT_IN] = self->allocations[WEFFT_IN]->memory.address;
    self->arrays[WEFFT_OUT] = self->allocations[in_place ? WEFFT_IN : WEFFT_OUT]->memory.address;
    return WEFFT_OK;
}

static wefft_status record_event(const wf_instance *instance, wf_event *event) {
    instance->platform->enter(instance->context);
    wefft_status status = instance->platform->record_event(instance->context, event);
    instance->platform->leave(instance->context);
    return status;
}

/* A rank's own failure goes into its next run, which makes it everyone's. */
static wefft_status run_between_events(bench *self, int trips, double *seconds) {
    wf_instance *instance = self->instance;
    char *in = self->arrays[WEFFT_IN];
    char *out = self->arrays[WEFFT_OUT];
    wefft_status status = record_event(instance, &self->events[0]);
    for (int trip = 0; trip < trips; trip++) {
        status = wf_instance_run(instance, WEFFT_FORWARD, in, out, status);
        status = wf_instance_run(instance, WEFFT_BACKWARD, out, in, status);
    }
    WF_TRY(status);
    WF_TRY(record_event(instance, &self->events[1]));
    instance->platform->enter(instance->context);
    status = instance->platform->time_events(&self->events[0], &self->events[1], seconds);
    instance->platform->leave(instance->context);
    return status;
}

/* Gives the seconds of one round trip. The last collective call lines the ranks up for the next. */
static wefft_status time_trips(bench *self, int trips, wf_clock *clock, double *seconds) {
    trips = (int)wf_min(trips, count_finite_trips(&self->instance->global.problem));
    if (trips > self->finite_trips)
        WF_TRY(fill_input(self));
    self->finite_trips -= trips;
    double mine = 0;
    WF_TRY(wf_agree(clock->comm, run_between_events(self, trips, &mine)));
    *seconds = mine / trips;
    WF_TRY(wf_allreduce(clock->comm, seconds, 1, MPI_DOUBLE, MPI_MAX));
    return wf_read_clock(clock);
}

/* The first round trip may pay for connections and for loading kernels, so it never decides.
 * Nor do short ones that were made singly. */
static bool is_hopeless(const wf_timing *timing, double least, double rival_seconds) {
    int made = timing->warmup + timing->repeats;
    bool is_sure = least >= shortest_timing ? made >= 2 : timing->repeats >= 3;
    return is_sure && least > (made >= 4 ? 1.4 : 2) * rival_seconds;
}

static wefft_status time_all(bench *self, const wf_timing_rules *rules, wf_clock *clock,
                             wf_timing *timing) {
    double timings[WF_MOST_REPEATS];
    double least = INFINITY;
    WF_TRY(wf_read_clock(clock));
    double start = clock->elapsed;
    while (timing->repeats < rules->repeats && !timing->is_hopeless && !timing->is_late) {
        bool warms_up = timing->warmup < rules->warmup;
        double trips = warms_up ? 1 : fmin(MOST_TRIPS_AT_ONCE, 1 + shortest_timing / least);
        double seconds = 0;
        WF_TRY(time_trips(self, (int)trips, clock, &seconds));
        if (warms_up)
            timing->warmup++;
        else
            timings[timing->repeats++] = seconds;
        least = fmin(least, seconds);
        if (timing->repeats < rules->repeats) {
            timing->is_hopeless = is_hopeless(timing, least, rules->rival_seconds);
            timing->is_late = clock->elapsed + trips * seconds > rules->deadline;
        }
    }
    timing->seconds = timing->repeats ? wf_median(timings, timing->repeats) : least;
    timing->busy_seconds = clock->elapsed - start;
    return WEFFT_OK;
}

wefft_status wf_time_instance(wf_instance *instance, const wf_timing_rules *rules, wf_clock *clock,
                              wf_timing *timing) {
    bench self = {.instance = instance};
    *timing = (wf_timing){0};
    wefft_status status = allocate_arrays(&self);
    if (status == WEFFT_OK)
        status = fill_input(&self);
    if (status == WEFFT_OK)
        status = time_all(&self, rules, clock, timing);
    instance->platform->enter(instance->context);
    instance->platform->drop_event(&self.events[0]);
    instance->platform->drop_event(&self.events[1]);
    instance->platform->leave(instance->context);
    wf_allocation_drop(self.allocations[WEFFT_OUT]);
    wf_allocation_drop(self.allocations[WEFFT_IN]);
    return status;
}
