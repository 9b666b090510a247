/* Plans, verifies and times one way to do a row's work. */
#include "solver_ways.h"

#include "device.h"
#include "multiply.h"
#include "race.h"
#include "ranks.h"
#include "timing.h"
#include "verifying.h"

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

static void run_trip(way *self) {
    void *const *arrays = self->made.array;
    if (self->has_term) {
        term_way_run(&self->term);
        return;
    }
    if (self->how == CONVOLVE) {
        must(wefft_convolve(self->made.plan, arrays[WEFFT_IN], self->factor, self->factor_type,
                            arrays[WEFFT_IN]));
        return;
    }
    run_direction(self, WEFFT_FORWARD);
    if (self->how == THREE_STEPS)
        multiply(self->problem.platform, arrays[WEFFT_OUT], self->factor, self->factor_type,
                 mode_count(self));
    run_direction(self, WEFFT_BACKWARD);
}

static void finish_runs(const way *self) {
    if (self->problem.platform == WEFFT_CUDA)
        device_wait();
}

static array_view view_of(const way *self, wefft_side side) {
    return (array_view){&self->problem, wefft_plan_box(self->made.plan, side),
                        self->problem.platform == WEFFT_CUDA ? MEMORY_DEVICE : MEMORY_PLAIN,
                        self->made.array[side]};
}

static double error_after(const way *self, wefft_direction direction) {
    bool forward = direction == WEFFT_FORWARD;
    wefft_side side = forward ? WEFFT_OUT : WEFFT_IN;
    array_view result = view_of(self, side);
    refresh_array(result.memory, self->problem.type == WEFFT_F32, result.data,
                  wefft_plan_bytes(self->made.plan, side));
    run_direction(self, direction);
    finish_runs(self);
    return known_error(MPI_COMM_WORLD, result, forward ? KNOWN_SPECTRUM : KNOWN_RESULT);
}

static double transform_error(const way *self) {
    fill_known(view_of(self, WEFFT_IN), KNOWN_INPUT);
    double forward = error_after(self, WEFFT_FORWARD);
    if (known_field_drops_modes(&self->problem))
        fill_known(view_of(self, WEFFT_OUT), KNOWN_BACKWARD_INPUT);
    return worse_error(forward, error_after(self, WEFFT_BACKWARD));
}

/* It is the convolved field's spectrum that is known, and forward is verified by now. */
static double product_error(way *self) {
    array_view spectrum = view_of(self, WEFFT_OUT), factor = spectrum;
    factor.data = self->factor;
    fill_factor(factor, self->factor_type);
    fill_known(view_of(self, WEFFT_IN), KNOWN_INPUT);
    run_trip(self);
    run_direction(self, WEFFT_FORWARD);
    finish_runs(self);
    return convolved_error(MPI_COMM_WORLD, spectrum, self->factor_type);
}

static bool is_peer(const way *self) {
    return self->how == FFTW_MPI || self->how == CUFFT;
}

static wefft_status create_peer(way *self) {
    entry *peer = &self->peer;
    peer->problem = self->problem;
    peer->problem.norm = WEFFT_NORM_NONE;
    if (self->how == FFTW_MPI) /* the term pads for it */
        memset(peer->problem.modes, 0, sizeof peer->problem.modes);
    peer->factor_type = self->factor_type;
    for (int i = 0; i < CONTENDER_COUNT; i++)
        if (strcmp(contenders[i].name, self->how == CUFFT ? "cufft" : "fftw-mpi") == 0)
            peer->maker = contenders[i].maker;
    if (!peer->maker)
        set_remark(peer, ENTRY_MISSING, "not found at build time");
    else
        prepare_entry(peer);
    self->error = peer->error;
    return peer->status == ENTRY_FAILED ? FAIL(WEFFT_FAILED, "%s: %s", self->name, peer->remark)
                                        : WEFFT_OK;
}

static wefft_status check_error(const way *self, double tolerance) {
    if (self->error <= tolerance)
        return WEFFT_OK;
    return FAIL(WEFFT_FAILED, "%s is wrong: its relative error is %.1e", self->name, self->error);
}

/* cuFFT would leave all ranks but one without a part. */
static wefft_status create_term(way *self) {
    if (self->how == CUFFT && world_size() > 1)
        set_remark(&self->peer, ENTRY_MISSING, "it needs one rank");
    wefft_status status =
        is_peer(self) && self->peer.status == ENTRY_READY ? create_peer(self) : WEFFT_OK;
    if (status || self->peer.status != ENTRY_READY)
        return status;
    status = term_way_create(&self->term, &self->problem, self->how == APPLY,
                             is_peer(self) ? &self->peer : NULL, &self->error);
    if (status)
        return status;
    return check_error(self, self->term.plan
                                 ? known_field_plan_tolerance(&self->problem, self->term.plan)
                                 : known_field_tolerance(&self->problem));
}

static wefft_status verify(way *self) {
    self->error = transform_error(self);
    if (self->how == CONVOLVE || self->how == THREE_STEPS) {
        int parts = self->factor_type == self->problem.type ? 1 : 2;
        size_t bytes = (size_t)(mode_count(self) * parts) * scalar_bytes(self);
        wefft_status status = from_library(wefft_allocate(self->made.plan, bytes, &self->factor));
        if (status)
            return status;
        self->error = worse_error(self->error, product_error(self));
    }
    return check_error(self, known_field_plan_tolerance(&self->problem, self->made.plan));
}

wefft_status way_create(way *self) {
    if (is_peer(self))
        return self->has_term ? create_term(self) : create_peer(self);
    const char *no_device = self->problem.platform == WEFFT_CUDA ? device_open() : NULL;
    if (agree(no_device ? FAIL(WEFFT_UNSUPPORTED, "no GPU: %s", no_device) : WEFFT_OK))
        return WEFFT_UNSUPPORTED;
    if (self->has_term)
        return create_term(self);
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
    wefft_plan_destroy(self->term.plan);
    wefft_free(self->factor);
    transform_destroy(&self->made);
}

double way_time(way *self, int trips) {
    if (is_peer(self) && !(self->has_term && self->peer.status == ENTRY_READY)) {
        double seconds = 0;
        self->peer.seconds = &seconds;
        time_entry(&self->peer, 0);
        self->peer.seconds = NULL;
        return seconds;
    }
    run_trip(self);
    finish_runs(self);
    double start = start_together();
    for (int trip = 0; trip < trips; trip++)
        run_trip(self);
    finish_runs(self);
    return slowest_since(start) / trips;
}
