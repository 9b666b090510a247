/* Memory that users get from the library. */
#include "api/plan.h"

#include "comm/agree.h"

wefft_status wefft_allocate(wefft_plan *plan, size_t bytes, void **memory) {
    wefft_status status = wf_take_refusal();
    if (memory)
        *memory = NULL;
    WF_REQUIRE_PLAN(plan);
    if (wf_team_has_lost_mpi(&plan->request.team))
        return wf_fail(WEFFT_INVALID, "a plan cannot allocate after MPI_Finalize");
    WF_TRY(wf_flights_open_call(&plan->request.team, true));
    if (status == WEFFT_OK && !memory)
        status = wf_fail(WEFFT_INVALID, "the pointer that is to receive the memory is NULL");
    WF_TRY(wf_agree(plan->request.team.comm, status));
    wf_allocation *allocation = NULL;
    WF_TRY(wf_assembly_allocate(&plan->assembly, bytes, &allocation));
    allocation->is_users = true;
    *memory = allocation->memory.address;
    return WEFFT_OK;
}

void wefft_free(void *memory) {
    wf_allocation *allocation = wf_allocation_at(memory, 0);
    if (!allocation || allocation->memory.address != memory || !allocation->is_users)
        return;
    /* Only a GPU's allocators wait for other ranks. */
    if (!allocation->is_local)
        (void)wf_flights_open_call(&allocation->team, allocation->allocator &&
                                                          !allocation->platform->uses_host_memory);
    allocation->is_users = false;
    wf_allocation_drop(allocation);
}

wefft_status wefft_copy(wefft_plan *plan, void *to, const void *from, size_t bytes) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    if (bytes == 0)
        return WEFFT_OK;
    if (!to || !from)
        return wf_fail(WEFFT_INVALID, "cannot copy %zu bytes %s NULL", bytes, to ? "from" : "to");
    wf_enter(plan);
    wefft_status status = plan->assembly.platform->copy(plan->assembly.context, to, from, bytes);
    wf_leave(plan);
    return status;
}
