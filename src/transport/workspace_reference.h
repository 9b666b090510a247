/* A reference keeps a plan's workspace alive. Freeing an allocation is collective, so either all of
 * its ranks hold it for the plan or none does, whichever of them has its workspace there. */
#ifndef WF_TRANSPORT_WORKSPACE_REFERENCE_H
#define WF_TRANSPORT_WORKSPACE_REFERENCE_H

#include "transport/allocation.h"

typedef struct {
    int count;
    wf_allocation **held; /* in one order on all ranks */
    uint64_t unheld; /* the identity of this rank's, if it has ranks that the plan lacks; or 0 */
} wf_workspace_reference;

/* Collective, with an agreed status. `mine` holds this rank's workspace, and may be NULL. Unless it
 * may differ, the team made it. Whatever the status, the reference is passed to
 * wf_reference_release. */
wefft_status wf_reference_acquire(const wf_team *team, const wf_allocation *mine, bool may_differ,
                                  wf_workspace_reference *reference);

/* Local: fails if this rank's workspace has been freed. */
wefft_status wf_reference_check(const wf_workspace_reference *reference);

/* Collective while MPI lives. Valid on a zeroed reference, and leaves it zeroed. */
void wf_reference_release(wf_workspace_reference *reference);

#endif
