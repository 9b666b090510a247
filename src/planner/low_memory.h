/* Schedules that need a workspace of a few planes, in place or not.
 *
 * The outer axis is the one along which a user's array lies outermost. The fused steps before the
 * pass along it run in rounds, and gather an array in the room that they free; the fused steps
 * after it do the reverse. The pass itself, the outer pass, works in place on that array. Default
 * boxes have rounds only before it forward, and only after it backward. */
#ifndef WF_PLANNER_LOW_MEMORY_H
#define WF_PLANNER_LOW_MEMORY_H

#include "planner/input.h"

/* Sets *suits alike on all ranks. Where the boxes do not suit rounds, it adds nothing. */
wefft_status wf_plan_in_rounds(const wf_planner_input *input, wefft_direction direction,
                               wf_schedule *schedule, bool *suits);

/* The sweep's own, or else a small share of its source. Under memory=low every sweep has its own,
 * which a platform does not exceed for speed. */
int64_t wf_scratch_budget(const wf_sweep *sweep);

#endif
