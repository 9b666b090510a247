/* References to the allocations that hold a plan's workspaces. */
#include "transport/workspace_reference.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/error.h"

#include <stdlib.h>

static wefft_status hold(wf_workspace_reference *reference, const wf_allocation *allocation) {
    for (int i = 0; i < reference->count; i++)
        if (reference->held[i] == allocation)
            return WEFFT_OK;
    wf_allocation **held =
        realloc(reference->held, ((size_t)reference->count + 1) * sizeof(wf_allocation *));
    if (!held)
        return wf_out_of_memory("a plan");
    reference->held = held;
    held[reference->count] = (wf_allocation *)allocation;
    wf_allocation_hold(held[reference->count++]);
    return WEFFT_OK;
}

static wefft_status hold_named(const wf_team *team, const uint64_t *identities,
                               wf_workspace_reference *reference) {
    for (int rank = 0; rank < team->size; rank++) {
        const wf_allocation *allocation = wf_allocation_named(identities[rank]);
        if (allocation && wf_team_is_within(&allocation->team, team))
            WF_TRY(hold(reference, allocation));
        else if (allocation && rank == team->rank)
            reference->unheld = allocation->identity;
    }
    return WEFFT_OK;
}

static wefft_status hold_everyones(const wf_team *team, uint64_t mine,
                                   wf_workspace_reference *reference) {
    uint64_t *identities = calloc((size_t)team->size, sizeof *identities);
    wefft_status status = wf_agree(team->comm, identities ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK && identities)
        status = wf_allgather(team->comm, &mine, sizeof mine, identities);
    if (status == WEFFT_OK && identities)
        status = hold_named(team, identities, reference);
    free(identities);
    return status;
}

wefft_status wf_reference_acquire(const wf_team *team, const wf_allocation *mine, bool may_differ,
                                  wf_workspace_reference *reference) {
    *reference = (wf_workspace_reference){0};
    wefft_status status =
        may_differ ? hold_everyones(team, mine ? mine->identity : 0, reference) : WEFFT_OK;
    /* Plain memory has no identity, and each rank frees its own. */
    if (status == WEFFT_OK && mine && !reference->unheld)
        status = hold(reference, mine);
    return wf_agree(team->comm, status);
}

wefft_status wf_reference_check(const wf_workspace_reference *reference) {
    if (!reference->unheld || wf_allocation_named(reference->unheld))
        return WEFFT_OK;
    return wf_fail(WEFFT_INVALID, "the plan's workspace has been freed: a plan cannot keep memory "
                                  "alive that was allocated with ranks outside its communicator");
}

void wf_reference_release(wf_workspace_reference *reference) {
    for (int i = 0; i < reference->count; i++)
        wf_allocation_drop(reference->held[i]);
    free(reference->held);
    *reference = (wf_workspace_reference){0};
}
