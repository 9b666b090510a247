/* Running a plan, once its arrays have been checked. */
#include "api/plan.h"

#include "core/sizes.h"

typedef struct {
    const char *address;
    size_t bytes;
    const char *role;
} user_array;

static wefft_status check_array(const wefft_plan *plan, wefft_side side, const user_array *array) {
    int64_t alignment = wf_scalar_bytes(plan->outline.problem.type[side]);
    if (array->bytes == 0)
        return WEFFT_OK;
    if (!array->address)
        return wf_fail(WEFFT_INVALID, "the %s pointer is NULL, but the box is not empty",
                       array->role);
    if ((uintptr_t)array->address % (uintptr_t)alignment != 0)
        return wf_fail(WEFFT_INVALID, "the %s pointer is not aligned to its scalars' %d bytes",
                       array->role, (int)alignment);
    if (!plan->platform->check_array)
        return WEFFT_OK;
    return plan->platform->check_array(plan->context, array->address, array->bytes, array->role);
}

static wefft_status check_arrays(const wefft_plan *plan, wefft_direction direction,
                                 const void *from, const void *to) {
    wefft_side from_side = direction == WEFFT_FORWARD ? WEFFT_IN : WEFFT_OUT;
    wefft_side to_side = direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN;
    user_array source = {from, wefft_plan_bytes(plan, from_side), "input"};
    user_array target = {to, wefft_plan_bytes(plan, to_side), "output"};
    WF_TRY(check_array(plan, from_side, &source));
    WF_TRY(check_array(plan, to_side, &target));
    if (source.bytes == 0 || target.bytes == 0)
        return WEFFT_OK;
    if (plan->outline.problem.in_place && from != to)
        return wf_fail(WEFFT_INVALID, "the plan is in place (in_place), but the input and output "
                                      "pointers differ");
    if (!plan->outline.problem.in_place && (uintptr_t)from < (uintptr_t)to + target.bytes &&
        (uintptr_t)to < (uintptr_t)from + source.bytes)
        return wf_fail(WEFFT_INVALID, "the input and the output overlap; to use one buffer for "
                                      "both, set in_place in the problem");
    return WEFFT_OK;
}

static wefft_status check_idle(const wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    return wf_mpi_is_alive() ? WEFFT_OK
                             : wf_fail(WEFFT_INVALID, "a plan cannot run after MPI_Finalize");
}

static void begin_run(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    if (direction == WEFFT_FORWARD || direction == WEFFT_BACKWARD)
        wf_run_begin(&plan->runner, direction, from, to, check_arrays(plan, direction, from, to));
    else
        wf_run_begin(&plan->runner, WEFFT_FORWARD, from, to,
                     wf_fail(WEFFT_INVALID, "the direction is %d, which is no wefft_direction",
                             (int)direction));
}

wefft_status wefft_start(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(check_idle(plan));
    plan->platform->enter(plan->context);
    begin_run(plan, direction, from, to);
    plan->platform->leave(plan->context);
    wf_flight_begin(&plan->flight, &plan->runner);
    wf_flights_advance();
    return WEFFT_OK;
}

static wefft_status check_flight(const wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    if (plan->flight.runner && !wf_mpi_is_alive())
        return wf_fail(WEFFT_INVALID, "a run cannot go on after MPI_Finalize");
    return WEFFT_OK;
}

wefft_status wefft_test(wefft_plan *plan, bool *done) {
    if (!done)
        return wf_fail(WEFFT_INVALID, "the pointer `done` is NULL");
    *done = true;
    WF_TRY(check_flight(plan));
    if (!plan->flight.runner)
        return WEFFT_OK;
    wf_flights_advance();
    *done = plan->flight.is_over;
    return *done ? wf_flight_end(&plan->flight) : WEFFT_OK;
}

wefft_status wefft_wait(wefft_plan *plan) {
    WF_TRY(check_flight(plan));
    if (!plan->flight.runner)
        return WEFFT_OK;
    for (int polls = 0; !plan->flight.is_over; wf_idle(&polls))
        wf_flights_advance();
    return wf_flight_end(&plan->flight);
}

/* Not listed among the flights, so other threads leave its work to this one. */
static wefft_status run(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(check_idle(plan));
    plan->platform->enter(plan->context);
    begin_run(plan, direction, from, to);
    for (int polls = 0; !wf_run_advance(&plan->runner); wf_idle(&polls))
        wf_flights_advance();
    plan->platform->leave(plan->context);
    return wf_run_status(&plan->runner);
}

wefft_status wefft_forward(wefft_plan *plan, const void *in, void *out) {
    return run(plan, WEFFT_FORWARD, in, out);
}

wefft_status wefft_backward(wefft_plan *plan, const void *spectrum, void *result) {
    return run(plan, WEFFT_BACKWARD, spectrum, result);
}

wefft_status wefft_plan_set_stream(wefft_plan *plan, void *stream) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->set_stream(plan->context, stream);
    plan->platform->leave(plan->context);
    return status;
}

wefft_status wefft_synchronize(wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->synchronize(plan->context);
    plan->platform->leave(plan->context);
    return status;
}
