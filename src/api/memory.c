/* Memory that users get from the library. */
#include "api/plan.h"

#include "comm/agree.h"
#include "core/pages.h"

#include <pthread.h>
#include <stdlib.h>

/* Device memory has no room for a header, so allocations are listed here. */
typedef struct allocation {
    struct allocation *next;
    const wf_platform *platform;
    wf_memory memory;
} allocation;

static allocation *allocations;
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static wefft_status allocate_here(wefft_plan *plan, size_t bytes, void **memory) {
    if (!memory)
        return wf_fail(WEFFT_INVALID, "the pointer that is to receive the memory is NULL");
    if (bytes == 0)
        return WEFFT_OK;
    if (bytes > PTRDIFF_MAX / 2)
        return wf_fail(WEFFT_NO_MEMORY, "out of memory: %zu bytes cannot be addressed", bytes);
    allocation *made = calloc(1, sizeof *made);
    if (!made)
        return wf_out_of_memory("an allocation");
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->allocate(plan->context, bytes, &made->memory);
    plan->platform->leave(plan->context);
    if (status != WEFFT_OK) {
        free(made);
        return status;
    }
    made->platform = plan->platform;
    *memory = made->memory.address;
    pthread_mutex_lock(&allocations_lock);
    made->next = allocations;
    allocations = made;
    pthread_mutex_unlock(&allocations_lock);
    return WEFFT_OK;
}

wefft_status wefft_allocate(wefft_plan *plan, size_t bytes, void **memory) {
    if (memory)
        *memory = NULL;
    WF_REQUIRE_PLAN(plan);
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_INVALID, "a plan cannot allocate after MPI_Finalize");
    wefft_status status = wf_agree(plan->team.comm, allocate_here(plan, bytes, memory));
    bool is_on_host = plan->platform->uses_host_memory;
    if (status == WEFFT_OK && is_on_host)
        status = wf_team_check_memory(&plan->team, bytes, "an allocation");
    if (status != WEFFT_OK && memory) {
        wefft_free(*memory);
        *memory = NULL;
    }
    /* Pages count as taken only once they are touched, and the next check has to see them. */
    if (status == WEFFT_OK && is_on_host && memory)
        wf_pages_touch(*memory, bytes);
    return status;
}

void wefft_free(void *memory) {
    pthread_mutex_lock(&allocations_lock);
    allocation **link = &allocations;
    while (*link && (*link)->memory.address != memory)
        link = &(*link)->next;
    allocation *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&allocations_lock);
    if (found)
        found->platform->release(&found->memory);
    free(found);
}

wefft_status wefft_copy(wefft_plan *plan, void *to, const void *from, size_t bytes) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    if (bytes == 0)
        return WEFFT_OK;
    if (!to || !from)
        return wf_fail(WEFFT_INVALID, "cannot copy %zu bytes %s NULL", bytes, to ? "from" : "to");
    plan->platform->enter(plan->context);
    wefft_status status = plan->platform->copy(plan->context, to, from, bytes);
    plan->platform->leave(plan->context);
    return status;
}
