/* Leases on the allocations that hold a plan's workspaces. */
#include "transport/lease.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/error.h"

#include <stdlib.h>

static wefft_status hold(wf_lease *lease, const wf_allocation *allocation) {
    for (int i = 0; i < lease->count; i++)
        if (lease->held[i] == allocation)
            return WEFFT_OK;
    wf_allocation **held =
        realloc(lease->held, ((size_t)lease->count + 1) * sizeof(wf_allocation *));
    if (!held)
        return wf_out_of_memory("a plan");
    lease->held = held;
    held[lease->count] = (wf_allocation *)allocation;
    wf_allocation_hold(held[lease->count++]);
    return WEFFT_OK;
}

static wefft_status hold_named(const wf_team *team, const uint64_t *identities, wf_lease *lease) {
    for (int rank = 0; rank < team->size; rank++) {
        const wf_allocation *allocation = wf_allocation_named(identities[rank]);
        if (allocation && wf_team_is_within(&allocation->team, team))
            WF_TRY(hold(lease, allocation));
        else if (allocation && rank == team->rank)
            lease->unheld = allocation->identity;
    }
    return WEFFT_OK;
}

static wefft_status hold_everyones(const wf_team *team, uint64_t mine, wf_lease *lease) {
    uint64_t *identities = calloc((size_t)team->size, sizeof *identities);
    wefft_status status = wf_agree(team->comm, identities ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK && identities)
        status = wf_allgather(team->comm, &mine, sizeof mine, identities);
    if (status == WEFFT_OK && identities)
        status = hold_named(team, identities, lease);
    free(identities);
    return status;
}

wefft_status wf_lease_begin(const wf_team *team, const wf_allocation *mine, bool may_differ,
                            wf_lease *lease) {
    *lease = (wf_lease){0};
    wefft_status status =
        may_differ ? hold_everyones(team, mine ? mine->identity : 0, lease) : WEFFT_OK;
    /* Plain memory has no identity, and each rank frees its own. */
    if (status == WEFFT_OK && mine && !lease->unheld)
        status = hold(lease, mine);
    return wf_agree(team->comm, status);
}

wefft_status wf_lease_check(const wf_lease *lease) {
    if (!lease->unheld || wf_allocation_named(lease->unheld))
        return WEFFT_OK;
    return wf_fail(WEFFT_INVALID, "the plan's workspace has been freed: a plan cannot keep memory "
                                  "alive that was allocated with ranks outside its communicator");
}

void wf_lease_end(wf_lease *lease) {
    for (int i = 0; i < lease->count; i++)
        wf_allocation_drop(lease->held[i]);
    free(lease->held);
    *lease = (wf_lease){0};
}
