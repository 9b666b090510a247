/* Round trips between the platform's marks, by the slowest rank. */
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
    wf_assembly *assembly;
    wf_allocation *allocations[2]; /* by wefft_side; in place there is one */
    char *arrays[2];
    wf_mark marks[2];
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
    const wf_assembly *assembly = self->assembly;
    wefft_type type = assembly->global.problem.type[WEFFT_IN];
    float singles[PATTERN_SCALARS];
    double doubles[PATTERN_SCALARS];
    for (int i = 0; i < PATTERN_SCALARS; i++)
        singles[i] = (float)(doubles[i] = (i * i * 377 % PATTERN_SCALARS - 510.5) / 512);
    int64_t bytes = (int64_t)wf_assembly_bytes(assembly, WEFFT_IN);
    const void *from = wf_is_single(type) ? (const void *)singles : doubles;
    int64_t piece = PATTERN_SCALARS * wf_scalar_bytes(type);
    wefft_status status = WEFFT_OK;
    assembly->platform->enter(assembly->context);
    for (int64_t done = 0; done < bytes && status == WEFFT_OK; piece = done) {
        piece = wf_min(piece, bytes - done);
        status = assembly->platform->copy(assembly->context, self->arrays[WEFFT_IN] + done, from,
                                          (size_t)piece);
        from = self->arrays[WEFFT_IN];
        done += piece;
    }
    assembly->platform->leave(assembly->context);
    self->finite_trips = count_finite_trips(&assembly->global.problem);
    return wf_agree(assembly->team.comm, status);
}

static wefft_status allocate_arrays(bench *self) {
    const wf_assembly *assembly = self->assembly;
    size_t in = wf_assembly_bytes(assembly, WEFFT_IN);
    size_t out = wf_assembly_bytes(assembly, WEFFT_OUT);
    bool in_place = assembly->global.problem.in_place;
    WF_TRY(wf_assembly_allocate(assembly, in_place && out > in ? out : in,
                                &self->allocations[WEFFT_IN]));
    if (!in_place)
        WF_TRY(wf_assembly_allocate(assembly, out, &self->allocations[WEFFT_OUT]));
    self->arrays[WEFFT_IN] = self->allocations[WEFFT_IN]->memory.address;
    self->arrays[WEFFT_OUT] = self->allocations[in_place ? WEFFT_IN : WEFFT_OUT]->memory.address;
    return WEFFT_OK;
}

static wefft_status set_mark(const wf_assembly *assembly, wf_mark *mark) {
    assembly->platform->enter(assembly->context);
    wefft_status status = assembly->platform->set_mark(assembly->context, mark);
    assembly->platform->leave(assembly->context);
    return status;
}

/* A rank's own failure goes into its next run, which makes it everyone's. */
static wefft_status run_between_marks(bench *self, int trips, double *seconds) {
    wf_assembly *assembly = self->assembly;
    char *in = self->arrays[WEFFT_IN];
    char *out = self->arrays[WEFFT_OUT];
    wefft_status status = set_mark(assembly, &self->marks[0]);
    for (int trip = 0; trip < trips; trip++) {
        status = wf_assembly_run(assembly, WEFFT_FORWARD, in, out, status);
        status = wf_assembly_run(assembly, WEFFT_BACKWARD, out, in, status);
    }
    WF_TRY(status);
    WF_TRY(set_mark(assembly, &self->marks[1]));
    assembly->platform->enter(assembly->context);
    status = assembly->platform->time_marks(&self->marks[0], &self->marks[1], seconds);
    assembly->platform->leave(assembly->context);
    return status;
}

/* Gives the seconds of one round trip. The last collective call lines the ranks up for the next. */
static wefft_status time_trips(bench *self, int trips, wf_clock *clock, double *seconds) {
    trips = (int)wf_min(trips, count_finite_trips(&self->assembly->global.problem));
    if (trips > self->finite_trips)
        WF_TRY(fill_input(self));
    self->finite_trips -= trips;
    double mine = 0;
    WF_TRY(wf_agree(clock->comm, run_between_marks(self, trips, &mine)));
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

wefft_status wf_time_assembly(wf_assembly *assembly, const wf_timing_rules *rules, wf_clock *clock,
                              wf_timing *timing) {
    bench self = {.assembly = assembly};
    *timing = (wf_timing){0};
    wefft_status status = allocate_arrays(&self);
    if (status == WEFFT_OK)
        status = fill_input(&self);
    if (status == WEFFT_OK)
        status = time_all(&self, rules, clock, timing);
    assembly->platform->enter(assembly->context);
    assembly->platform->drop_mark(&self.marks[0]);
    assembly->platform->drop_mark(&self.marks[1]);
    assembly->platform->leave(assembly->context);
    wf_allocation_drop(self.allocations[WEFFT_OUT]);
    wf_allocation_drop(self.allocations[WEFFT_IN]);
    return status;
}
