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

static wefft_status run(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_REQUIRE_PLAN(plan);
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_INVALID, "a plan cannot run after MPI_Finalize");
    plan->platform->enter(plan->context);
    wf_run_begin(&plan->runner, direction, from, to, check_arrays(plan, direction, from, to));
    wefft_status status = wf_run_wait(&plan->runner);
    plan->platform->leave(plan->context);
    return status;
}

wefft_status wefft_forward(wefft_plan *plan, const void *in, void *out) {
    return run(plan, WEFFT_FORWARD, in, out);
}

wefft_status wefft_backward(wefft_plan *plan, const void *spectrum, void *result) {
    return run(plan, WEFFT_BACKWARD, spectrum, result);
}

wefft_status wefft_plan_set_stream(wefft_plan *plan, void *stream) {
    WF_REQUIRE_PLAN(plan);
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->set_stream(plan->context, stream);
    plan->platform->leave(plan->context);
    return status;
}

wefft_status wefft_synchronize(wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->synchronize(plan->context);
    plan->platform->leave(plan->context);
    return status;
}
