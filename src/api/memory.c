/* Memory that users get from the library. */
#include "api/plan.h"

wefft_status wefft_allocate(wefft_plan *plan, size_t bytes, void **memory) {
    wefft_status status = wf_take_refusal();
    if (memory)
        *memory = NULL;
    WF_TRY(wf_check_plan(plan, WF_ALLOCATES, "allocate"));
    if (status == WEFFT_OK && !memory)
        status = wf_fail(WEFFT_INVALID, "the pointer that is to receive the memory is NULL");
    WF_TRY(wf_open_call(plan, WF_ALLOCATES, status));
    WF_TRY(status);
    wf_allocation *allocation = NULL;
    WF_TRY(wf_instance_allocate(&plan->instance, bytes, &allocation));
    allocation->is_users = true;
    *memory = allocation->memory.address;
    return WEFFT_OK;
}

void wefft_free(void *memory) {
    wf_allocation *allocation = wf_allocation_at(memory, 0);
    if (!allocation || allocation->memory.address != memory || !allocation->is_users)
        return;
    wf_release_peers(allocation->platform, allocation->is_local);
    /* Only a GPU's allocators wait for other ranks. */
    if (allocation->allocator && !allocation->platform->uses_host_memory)
        wf_begin_release(&allocation->team, WF_FREES, true);
    else if (!allocation->is_local)
        wf_progress_make_way(&allocation->team);
    wf_progress_vacate((wf_span){memory, allocation->memory.bytes, false});
    allocation->is_users = false;
    wf_allocation_drop(allocation);
    wf_end_release();
}

wefft_status wefft_copy(wefft_plan *plan, void *to, const void *from, size_t bytes) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    if (bytes == 0)
        return WEFFT_OK;
    if (!to || !from)
        return wf_fail(WEFFT_INVALID, "cannot copy %zu bytes %s NULL", bytes, to ? "from" : "to");
    wf_enter(plan);
    wefft_status status = plan->instance.platform->copy(plan->instance.context, to, from, bytes);
    wf_leave(plan);
    return status;
}
