/* Overlap on the receiving side. The steps after a task's last exchange are deferred: the runner
 * works on their chunks whenever it would wait for that exchange, or for those of the next group.
 */
#ifndef WF_PLANNER_OVERLAP_H
#define WF_PLANNER_OVERLAP_H

#include "planner/fused_steps.h"

/* The same on all ranks. Whether the plan overlaps at all, if it sends messages. */
bool wf_may_overlap(const wf_global_plan *global, const wf_traits *traits);

/* The same on all ranks. For a job's last exchange, whose reader stores into the user's target. */
wf_sections wf_sections_for(const wf_planner_input *input, const wf_fused_step *writer,
                            const wf_fused_step *reader);

/* For the steps from `first` on, which are those of one task. Cuts the deferred ones into chunks,
 * and says what each waits for. */
wefft_status wf_plan_overlap(const wf_planner_input *input, wf_job job, int first,
                             wf_schedule *schedule);

#endif
