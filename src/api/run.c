/* Running a plan, once its arrays have been checked. */
#include "api/workspace.h"

#include "core/sizes.h"

typedef struct {
    const char *address;
    size_t bytes;
    const char *role;
} user_array;

/* The promise is checked on every transport, so a program that breaks it fails on any machine. */
static wefft_status check_promise(const wf_assembly *assembly, const user_array *array) {
    const wf_allocation *allocation = wf_allocation_at(array->address, array->bytes);
    if (!allocation || !allocation->is_users)
        return wf_fail(WEFFT_INVALID,
                       "under buffers=library, the %s's %zu bytes must lie in memory from "
                       "wefft_allocate",
                       array->role, array->bytes);
    const wf_transport *owner = wf_memory_owner(assembly->runner.transports);
    if (owner && !owner->peer_landing && owner->reaches_arrays &&
        (allocation->allocator != owner->allocator ||
         allocation->team.shared != assembly->team.shared))
        return wf_fail(WEFFT_INVALID,
                       "the %s is not registered with this plan's transport: take it from "
                       "wefft_allocate, with this plan",
                       array->role);
    return wf_check_reachable(assembly, allocation, array->role);
}

static bool overlaps(const user_array *array, const void *address, size_t bytes) {
    return bytes > 0 && (uintptr_t)array->address < (uintptr_t)address + bytes &&
           (uintptr_t)address < (uintptr_t)array->address + array->bytes;
}

static wefft_status check_array(const wefft_plan *plan, wefft_side side, const user_array *array) {
    const wf_assembly *assembly = &plan->assembly;
    const wf_transport_setup *setup = &assembly->runner.setup;
    int64_t alignment = wf_scalar_bytes(plan->request.problem.type[side]);
    if (array->bytes == 0)
        return WEFFT_OK;
    if (!array->address)
        return wf_fail(WEFFT_INVALID, "the %s pointer is NULL, but the box is not empty",
                       array->role);
    if ((uintptr_t)array->address % (uintptr_t)alignment != 0)
        return wf_fail(WEFFT_INVALID, "the %s pointer is not aligned to its scalars' %d bytes",
                       array->role, (int)alignment);
    if (overlaps(array, setup->workspace, setup->workspace_bytes))
        return wf_fail(WEFFT_INVALID, "the %s overlaps the workspace", array->role);
    if (assembly->outline.options.has_library_buffers)
        return check_promise(assembly, array);
    if (!assembly->platform->check_array)
        return WEFFT_OK;
    return assembly->platform->check_array(assembly->context, array->address, array->bytes,
                                           array->role);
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
    if (plan->request.problem.in_place && from != to)
        return wf_fail(WEFFT_INVALID, "the plan is in place (in_place), but the input and output "
                                      "pointers differ");
    if (!plan->request.problem.in_place && overlaps(&source, to, target.bytes))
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

/* Whether this rank can take part in the run. */
static wefft_status admit(wefft_plan *plan, wefft_direction direction, const void *from,
                          const void *to) {
    if (direction != WEFFT_FORWARD && direction != WEFFT_BACKWARD)
        return wf_fail(WEFFT_INVALID, "the direction is %d, which is no wefft_direction",
                       (int)direction);
    wf_enter(plan);
    wefft_status status = wf_claim_workspace(plan);
    if (status == WEFFT_OK)
        status = check_arrays(plan, direction, from, to);
    wf_leave(plan);
    return status;
}

wefft_status wefft_start(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(check_idle(plan));
    wf_run_request request = {direction == WEFFT_BACKWARD ? WEFFT_BACKWARD : WEFFT_FORWARD, from,
                              to, admit(plan, direction, from, to), false};
    wf_run_begin(&plan->assembly.runner, &request);
    wf_flight_begin(&plan->flight, &plan->assembly.runner);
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
    if (wf_mpi_is_alive())
        wf_flights_advance();
    if (!plan->flight.runner)
        return WEFFT_OK;
    *done = plan->flight.is_over;
    return *done ? wf_flight_end(&plan->flight) : WEFFT_OK;
}

wefft_status wefft_wait(wefft_plan *plan) {
    bool is_done = false;
    WF_TRY(wefft_test(plan, &is_done));
    if (is_done)
        return WEFFT_OK;
    for (int polls = 0; !plan->flight.is_over; wf_idle(&polls))
        wf_flights_advance();
    return wf_flight_end(&plan->flight);
}

static wefft_status run(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(check_idle(plan));
    return wf_assembly_run(&plan->assembly, direction, from, to, admit(plan, direction, from, to));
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
    wf_enter(plan);
    wefft_status status = plan->assembly.platform->set_stream(plan->assembly.context, stream);
    wf_leave(plan);
    return status;
}

wefft_status wefft_synchronize(wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    wf_enter(plan);
    wefft_status status = plan->assembly.platform->synchronize(plan->assembly.context);
    wf_leave(plan);
    return status;
}
