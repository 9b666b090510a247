/* An instance has a runner for its two directions, and one for each product that has been wanted.
 * Only one runs at a time, so they have one workspace. What changes them is collective, has an
 * agreed status, and is called between the platform's enter and leave. */
#ifndef WF_RUNNER_RUNNERS_H
#define WF_RUNNER_RUNNERS_H

#include "runner/instance.h"

/* Collective: what the planner is told. Whatever the status, the caller frees input->direct_views.
 */
wefft_status wf_describe_rank(const wf_instance *instance, wf_transport_pair pair,
                              wf_planner_input *input);

/* For a call that has a pointwise step. */
wf_job wf_job_of_product(const wf_instance *instance, int call);

/* Whatever the status, what these three open is closed by one of the next two. */
wefft_status wf_open_runner(wf_instance *instance, wf_job job, wf_transport_pair pair,
                            wf_runner *runner);

/* Collective, with an agreed status: about the most that any rank's main runner would need. */
wefft_status wf_estimate_largest_workspace(const wf_instance *instance, wf_transport_pair pair,
                                           int64_t *bytes);
wefft_status wf_open_product(wf_instance *instance, int call);
wefft_status wf_open_all_products(wf_instance *instance);

void wf_close_product(wf_runner **product);
void wf_close_runners(wf_instance *instance);

/* The workspace that the runners which exist need. */
size_t wf_instance_needs(const wf_instance *instance);

/* All that it holds on the platform. */
size_t wf_instance_holdings(const wf_instance *instance);

/* Moves all runners to this workspace, whose allocation may be NULL. After a failure they keep the
 * one that they have. */
wefft_status wf_instance_bind_workspace(wf_instance *instance, char *workspace, size_t bytes,
                                        const wf_allocation *allocation);

/* The same on a new allocation. */
wefft_status wf_bind_own_workspace(wf_instance *instance);

#endif
