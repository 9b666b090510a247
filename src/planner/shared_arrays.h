/* Schedules without an exchange of their own, for slabs whose ranks reach each other's arrays.
 *
 * Each rank transforms its slab where it lies. The one sweep that needs other ranks' planes reads
 * them from their arrays, and writes them where they are wanted. Where the slab changes its size on
 * the way, as real data does, it goes in rounds; see planner/placement.h. */
#ifndef WF_PLANNER_SHARED_ARRAYS_H
#define WF_PLANNER_SHARED_ARRAYS_H

#include "planner/input.h"

/* Sets *suits alike on all ranks. Where the boxes do not suit, it adds nothing. */
wefft_status wf_plan_on_shared_arrays(const wf_planner_input *input, wefft_direction direction,
                                      wf_schedule *schedule, bool *suits);

#endif
