/* Plans, verifies and times one way to do a row's work. */
#include "solver_ways.h"

#include "known_field.h"
#include "multiply.h"
#include "race.h"
#include "ranks.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void must(wefft_status status) {
    if (status)
        give_up("running Wefft", wefft_error_message());
}

static size_t scalar_bytes(const way *self) {
    return self->problem.type == WEFFT_F32 ? sizeof(float) : sizeof(double);
}

static int64_t mode_count(const way *self) {
    return (int64_t)(wefft_plan_bytes(self->made.plan, WEFFT_OUT) / (2 * scalar_bytes(self)));
}

static void run_direction(const way *self, wefft_direction direction) {
    bool per_field = self->how == CALL_PER_FIELD;
    wefft_plan *plan = per_field ? self->field_plan : self->made.plan;
    char *in = self->made.array[WEFFT_IN], *out = self->made.array[WEFFT_OUT];
    for (int64_t call = 0; call < (per_field ? self->problem.batch : 1); call++) {
        must(direction == WEFFT_FORWARD ? wefft_forward(plan, in, out)
                                        : wefft_backward(plan, out, in));
        in += wefft_plan_bytes(plan, WEFFT_IN);
        out += wefft_plan_bytes(plan, WEFFT_OUT);
    }
}

static void run_trip(const way *self, method how) {
    void *const *arrays = self->made.array;
    if (how == CONVOLVE) {
        must(wefft_convolve(self->made.plan, arrays[WEFFT_IN], self->factor, self->factor_type,
                            arrays[WEFFT_IN]));
        return;
    }
    run_direction(self, WEFFT_FORWARD);
    if (how == THREE_STEPS)
        multiply(self->problem.platform, arrays[WEFFT_OUT], self->factor, self->factor_type,
                 mode_count(self));
    run_direction(self, WEFFT_BACKWARD);
}

static void finish_runs(const way *self) {
    must(wefft_synchronize(self->field_plan ? self->field_plan : self->made.plan));
}

static void load(const way *self, wefft_side side, const void *host) {
    wefft_plan *plan = self->made.plan;
    must(wefft_copy(plan, self->made.array[side], host, wefft_plan_bytes(plan, side)));
}

static void fetch(const way *self, wefft_side side, void *host) {
    wefft_plan *plan = self->made.plan;
    finish_runs(self);
    must(wefft_copy(plan, host, self->made.array[side], wefft_plan_bytes(plan, side)));
}

static void load_known(const way *self, wefft_side side, void *host) {
    wefft_box box = wefft_plan_box(self->made.plan, side);
    if (!(side == WEFFT_IN ? known_field_fill : known_field_fill_spectrum)(&self->problem, &box,
                                                                           host))
        give_up("filling the input", "out of memory");
    load(self, side, host);
}

static double known_error(const way *self, wefft_side side, void *host) {
    wefft_box box = wefft_plan_box(self->made.plan, side);
    fetch(self, side, host);
    return known_field_error(MPI_COMM_WORLD, &self->problem, side, &box, host);
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double one, double other) {
    return isnan(one) || one > other ? one : other;
}

static double transform_error(const way *self, void *host) {
    load_known(self, WEFFT_IN, host);
    run_direction(self, WEFFT_FORWARD);
    double forward = known_error(self, WEFFT_OUT, host);
    if (known_field_drops_modes(&self->problem))
        load_known(self, WEFFT_OUT, host);
    memset(host, 0, self->made.larger_bytes);
    load(self, WEFFT_IN, host);
    run_direction(self, WEFFT_BACKWARD);
    return worse(forward, known_error(self, WEFFT_IN, host));
}

static double scalar_at(const way *self, const void *array, size_t i) {
    return self->problem.type == WEFFT_F32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

/* The relative distance of wefft_convolve from the three steps, whose transforms are verified. */
static double product_error(const way *self, void *host) {
    size_t bytes = wefft_plan_bytes(self->made.plan, WEFFT_IN);
    void *wanted = must_have(malloc(bytes + 1));
    load_known(self, WEFFT_IN, host);
    run_trip(self, THREE_STEPS);
    fetch(self, WEFFT_IN, wanted);
    load(self, WEFFT_IN, host);
    run_trip(self, CONVOLVE);
    fetch(self, WEFFT_IN, host);
    double sums[2] = {0, 0};
    for (size_t i = 0; i < bytes / scalar_bytes(self); i++) {
        double exact = scalar_at(self, wanted, i), miss = scalar_at(self, host, i) - exact;
        sums[0] += miss * miss;
        sums[1] += exact * exact;
    }
    free(wanted);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / sums[1]);
}

/* The spectrum of a small stencil, or its real part: Hermitian, and too near 1 to empty a field. */
static void fill_factor(const way *self, void *host, int parts) {
    wefft_box box = wefft_plan_box(self->made.plan, WEFFT_OUT);
    int64_t length = self->problem.shape[0], at = 0;
    double(*values)[2] = must_have(calloc((size_t)length, sizeof *values));
    for (int64_t i = 0; i < length; i++) {
        values[i][0] = 0.99 + 0.01 * cos(2 * M_PI * (double)i / (double)length);
        values[i][1] = 0.01 * sin(2 * M_PI * (double)i / (double)length);
    }
    for (int64_t row = 0; row < box.count[0] * box.count[1]; row++) {
        int64_t i = box.start[0] + row / box.count[1], j = box.start[1] + row % box.count[1];
        for (int64_t k = box.start[2]; k < box.start[2] + box.count[2]; k++)
            for (int part = 0; part < parts; part++, at++) {
                double value = values[(5 * i + 3 * j + k) % length][part];
                if (self->problem.type == WEFFT_F32)
                    ((float *)host)[at] = (float)value;
                else
                    ((double *)host)[at] = value;
            }
    }
    free(values);
}

static wefft_status create_factor(way *self, void *host) {
    int parts = self->factor_type == self->problem.type ? 1 : 2;
    size_t bytes = (size_t)(mode_count(self) * parts) * scalar_bytes(self);
    wefft_status status = from_library(wefft_allocate(self->made.plan, bytes, &self->factor));
    if (status)
        return status;
    fill_factor(self, host, parts);
    must(wefft_copy(self->made.plan, self->factor, host, bytes));
    return WEFFT_OK;
}

static wefft_status create_peer(way *self) {
    entry *peer = &self->peer;
    *peer = (entry){.problem = self->problem, .comm = MPI_COMM_WORLD};
    peer->problem.norm = WEFFT_NORM_NONE;
    for (int i = 0; i < CONTENDER_COUNT; i++)
        if (strcmp(contenders[i].name, "fftw-mpi") == 0)
            peer->maker = contenders[i].maker;
    if (!peer->maker)
        set_remark(peer, ENTRY_MISSING, "not found at build time");
    else
        prepare_entry(peer);
    self->error = peer->error;
    return peer->status == ENTRY_FAILED ? FAIL(WEFFT_FAILED, "%s: %s", self->name, peer->remark)
                                        : WEFFT_OK;
}

static wefft_status verify(way *self) {
    void *host = must_have(malloc(self->made.larger_bytes + 1));
    wefft_status status = WEFFT_OK;
    self->error = transform_error(self, host);
    if (self->how == CONVOLVE || self->how == THREE_STEPS)
        status = create_factor(self, host);
    if (!status && self->how == CONVOLVE)
        self->error = worse(self->error, product_error(self, host));
    free(host);
    if (!status && !(self->error <= known_field_plan_tolerance(&self->problem, self->made.plan)))
        return FAIL(WEFFT_FAILED, "%s is wrong: its relative error is %.1e", self->name,
                    self->error);
    return status;
}

wefft_status way_create(way *self) {
    if (self->how == FFTW_MPI)
        return create_peer(self);
    wefft_problem one_field = self->problem;
    one_field.batch = 1;
    wefft_status status = transform_create(&self->problem, &self->made);
    if (!status && self->how == CALL_PER_FIELD)
        status = from_library(wefft_plan_create(MPI_COMM_WORLD, &one_field, &self->field_plan));
    return status ? status : verify(self);
}

void way_destroy(way *self) {
    if (self->peer.maker)
        self->peer.maker->destroy(&self->peer);
    wefft_plan_destroy(self->field_plan);
    wefft_free(self->factor);
    transform_destroy(&self->made);
}

double way_time(way *self, int trips) {
    if (self->how == FFTW_MPI) {
        double seconds = 0;
        self->peer.seconds = &seconds;
        time_entry(&self->peer, 0);
        self->peer.seconds = NULL;
        return seconds;
    }
    run_trip(self, self->how);
    finish_runs(self);
    double start = start_together();
    for (int trip = 0; trip < trips; trip++)
        run_trip(self, self->how);
    finish_runs(self);
    return slowest_since(start) / trips;
}
