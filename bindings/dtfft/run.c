/* Executing, transposing and reshaping.
 *
 * A start is a wefft_start. The routes share a workspace, so only a plan's latest operation is in
 * flight: each run first finishes the one before, whose request stays pending until its end. */
#include "plan.h"

#include <stdlib.h>

typedef struct {
    void *in, *out, *aux;
} buffers;

typedef struct {
    wd_route_id route;
    wefft_direction direction;
} operation;

/* A rank that holds nothing may have got NULL for its buffers of no bytes. */
static dtfft_error_t check_call(const wd_plan *plan, buffers given) {
    WD_REQUIRE((given.in && given.out) || (plan && plan->geometry.alloc_size == 0), INVALID_USAGE);
    WD_REQUIRE(plan, PLAN_NOT_CREATED);
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    return DTFFT_SUCCESS;
}

static bool is_in_place(buffers given) {
    return given.in && given.in == given.out;
}

static dtfft_error_t check_aux(buffers given) {
    WD_REQUIRE(!given.aux || (given.aux != given.in && given.aux != given.out), INVALID_AUX);
    return DTFFT_SUCCESS;
}

static dtfft_error_t error_of_run(const wd_plan *plan, wefft_status status) {
    bool is_wrong_memory = status == WEFFT_INVALID && plan->settings.platform == WEFFT_CUDA;
    return wd_error_of(plan->comm, status,
                       is_wrong_memory ? DTFFT_ERROR_NOT_DEVICE_PTR : DTFFT_ERROR_INVALID_USAGE);
}

void wd_finish_run(wd_plan *plan) {
    if (plan->started.plan)
        plan->started.request->error = error_of_run(plan, wefft_wait(plan->started.plan));
    plan->started.plan = NULL;
}

static dtfft_error_t prepare_run(wd_plan *plan, wd_route_id id) {
    wd_finish_run(plan);
    return wd_prepare_route(plan, id, true);
}

static dtfft_error_t run(wd_plan *plan, operation wanted, const void *from, void *to) {
    WD_TRY(prepare_run(plan, wanted.route));
    wefft_plan *chosen = plan->routes[wanted.route].plan;
    return error_of_run(plan, wanted.direction == WEFFT_FORWARD ? wefft_forward(chosen, from, to)
                                                                : wefft_backward(chosen, from, to));
}

static bool has_pending(const wd_plan *plan, wd_family family) {
    for (wd_route_id id = WD_X_Y; id < WD_EXECUTE; id++) {
        const wd_request *both = plan->routes[id].requests;
        if (wd_family_of(id) == family && (both[0].is_pending || both[1].is_pending))
            return true;
    }
    return false;
}

static bool executes_in_place(const wd_plan *plan) {
    const wd_geometry *geometry = &plan->geometry;
    dtfft_layout_t end = wd_has_bricks(geometry) ? DTFFT_LAYOUT_Z_BRICKS : DTFFT_LAYOUT_Z_PENCILS;
    return plan->executor != DTFFT_EXECUTOR_NONE ||
           (geometry->ndims == 3 && geometry->output == end);
}

/* Working in place is each rank's own choice here, but one for all ranks in Wefft. If any rank
 * makes it, the others work in their input, which may be overwritten, and copy the result. */
static dtfft_error_t execute(wd_plan *plan, wefft_direction direction, buffers given) {
    if (!wd_on_any_rank(plan->comm, is_in_place(given)))
        return run(plan, (operation){WD_EXECUTE, direction}, given.in, given.out);
    WD_TRY(run(plan, (operation){WD_EXECUTE_IN_PLACE, direction}, given.in, given.in));
    if (is_in_place(given))
        return DTFFT_SUCCESS;
    wefft_plan *chosen = plan->routes[WD_EXECUTE_IN_PLACE].plan;
    size_t bytes = wefft_plan_bytes(chosen, direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN);
    return wd_error_of(MPI_COMM_SELF, wefft_copy(chosen, given.out, given.in, bytes),
                       DTFFT_ERROR_INVALID_USAGE);
}

dtfft_error_t dtfft_execute(dtfft_plan_t plan, void *in, void *out, dtfft_execute_t type,
                            void *aux) {
    wd_plan *self = plan;
    buffers given = {in, out, aux};
    WD_TRY(check_call(self, given));
    WD_REQUIRE(wd_is_between(type, DTFFT_EXECUTE_FORWARD, DTFFT_EXECUTE_BACKWARD),
               INVALID_EXECUTE_TYPE);
    WD_REQUIRE(self->transform != WD_R2C || self->executor != DTFFT_EXECUTOR_NONE,
               R2C_EXECUTE_CALLED);
    WD_REQUIRE(!is_in_place(given) || executes_in_place(self), INPLACE_TRANSPOSE);
    WD_TRY(check_aux(given));
    WD_REQUIRE(!has_pending(self, WD_TRANSPOSES), TRANSPOSE_ACTIVE);
    WD_REQUIRE(!has_pending(self, WD_RESHAPES), RESHAPE_ACTIVE);
    return execute(self, type == DTFFT_EXECUTE_FORWARD ? WEFFT_FORWARD : WEFFT_BACKWARD, given);
}

/* With a request, the operation is only started. */
static dtfft_error_t move(wd_plan *plan, operation wanted, buffers given,
                          dtfft_request_t *request) {
    wd_route *route = &plan->routes[wanted.route];
    wd_request *state = &route->requests[wanted.direction];
    WD_TRY(check_aux(given));
    WD_REQUIRE(!state->is_pending, TRANSPOSE_ACTIVE);
    if (!request)
        return run(plan, wanted, given.in, given.out);
    WD_TRY(prepare_run(plan, wanted.route));
    WD_TRY(error_of_run(plan, wefft_start(route->plan, wanted.direction, given.in, given.out)));
    state->is_pending = true;
    plan->started.plan = route->plan;
    *request = plan->started.request = state;
    return DTFFT_SUCCESS;
}

static dtfft_error_t transpose(wd_plan *plan, buffers given, dtfft_transpose_t type,
                               dtfft_request_t *request) {
    WD_TRY(check_call(plan, given));
    int last = plan->geometry.ndims == 2 ? WD_X_Y : WD_Y_Z;
    last = plan->geometry.is_z_slab ? WD_X_Z : last;
    WD_REQUIRE(type != 0 && wd_is_between(type, -last, last), INVALID_TRANSPOSE_TYPE);
    WD_REQUIRE(!is_in_place(given), INPLACE_TRANSPOSE);
    operation wanted = {(wd_route_id)abs(type), type > 0 ? WEFFT_FORWARD : WEFFT_BACKWARD};
    return move(plan, wanted, given, request);
}

static dtfft_error_t reshape(wd_plan *plan, buffers given, dtfft_reshape_t type,
                             dtfft_request_t *request) {
    static const operation operations[] = {{WD_X_BRICKS_PENCILS, WEFFT_FORWARD},
                                           {WD_X_BRICKS_PENCILS, WEFFT_BACKWARD},
                                           {WD_Z_PENCILS_BRICKS, WEFFT_FORWARD},
                                           {WD_Z_PENCILS_BRICKS, WEFFT_BACKWARD}};
    WD_TRY(check_call(plan, given));
    WD_REQUIRE(wd_has_bricks(&plan->geometry), RESHAPE_NOT_SUPPORTED);
    WD_REQUIRE(
        wd_is_between(type, DTFFT_RESHAPE_X_BRICKS_TO_PENCILS, DTFFT_RESHAPE_Z_BRICKS_TO_PENCILS),
        INVALID_RESHAPE_TYPE);
    WD_REQUIRE(!is_in_place(given), INPLACE_RESHAPE);
    return move(plan, operations[type - DTFFT_RESHAPE_X_BRICKS_TO_PENCILS], given, request);
}

static dtfft_error_t end_request(wd_plan *plan, wd_family family, dtfft_request_t request) {
    WD_REQUIRE(request, INVALID_USAGE);
    WD_REQUIRE(plan, PLAN_NOT_CREATED);
    wd_request *state = request;
    bool is_known = false;
    for (wd_route_id id = WD_X_Y; id < WD_EXECUTE; id++) {
        const wd_request *both = plan->routes[id].requests;
        is_known |= wd_family_of(id) == family && (state == both || state == both + 1);
    }
    WD_REQUIRE(is_known, INVALID_REQUEST);
    WD_REQUIRE(state->is_pending, TRANSPOSE_NOT_ACTIVE);
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    if (state == plan->started.request)
        wd_finish_run(plan);
    state->is_pending = false;
    return state->error;
}

dtfft_error_t dtfft_transpose(dtfft_plan_t plan, void *in, void *out, dtfft_transpose_t type,
                              void *aux) {
    return transpose(plan, (buffers){in, out, aux}, type, NULL);
}

dtfft_error_t dtfft_transpose_start(dtfft_plan_t plan, void *in, void *out, dtfft_transpose_t type,
                                    void *aux, dtfft_request_t *request) {
    WD_REQUIRE(request, INVALID_USAGE);
    return transpose(plan, (buffers){in, out, aux}, type, request);
}

dtfft_error_t dtfft_transpose_end(dtfft_plan_t plan, dtfft_request_t request) {
    return end_request(plan, WD_TRANSPOSES, request);
}

dtfft_error_t dtfft_reshape(dtfft_plan_t plan, void *in, void *out, dtfft_reshape_t type,
                            void *aux) {
    return reshape(plan, (buffers){in, out, aux}, type, NULL);
}

dtfft_error_t dtfft_reshape_start(dtfft_plan_t plan, void *in, void *out, dtfft_reshape_t type,
                                  void *aux, dtfft_request_t *request) {
    WD_REQUIRE(request, INVALID_USAGE);
    return reshape(plan, (buffers){in, out, aux}, type, request);
}

dtfft_error_t dtfft_reshape_end(dtfft_plan_t plan, dtfft_request_t request) {
    return end_request(plan, WD_RESHAPES, request);
}
