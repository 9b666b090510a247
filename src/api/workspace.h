/* Workspaces that users supply, or that plans share. */
#ifndef WF_API_WORKSPACE_H
#define WF_API_WORKSPACE_H

#include "api/plan.h"

/* Local: whether the plan's transports can work on this memory. The allocation may be NULL. */
wefft_status wf_check_reachable(const wf_instance *instance, const wf_allocation *allocation,
                                const char *role);

/* Local, before a run and after enter: checks that the plan has a workspace to itself, and orders
 * the run behind those that used it before. */
wefft_status wf_claim_workspace(wefft_plan *plan);

/* Before the plan is destroyed. */
void wf_forget_sharer(wefft_plan *plan);

#endif
