/* The pass along the outer axis, which has the gathered array at one end or at both.
 *
 * Its lines meet the blocks in another order than their own. A platform that can sweep such
 * pieces reads them so. Otherwise, and where the user's array lies along another axis, the pass
 * goes in windows: a few columns at a time, which are collected in the workspace. */
#ifndef WF_PLANNER_OUTER_PASS_H
#define WF_PLANNER_OUTER_PASS_H

#include "planner/placement.h"

enum { WF_MOST_OUTER_STEPS = 6 };

/* Adds its steps and tasks. The fused step is no exchange, and without a pass only puts the planes
 * in order. */
wefft_status wf_plan_outer_pass(const wf_planner_input *input, const wf_rounds *rounds,
                                const wf_fused_step *fused, const wf_user_end ends[2],
                                const wf_placement *placement, wf_schedule *schedule);

#endif
