/* The schedule of a halo. */
#ifndef WF_PLANNER_HALO_H
#define WF_PLANNER_HALO_H

#include "planner/input.h"

/* Adds two steps to a schedule that has room for them: one sends subarrays of cells into the peers'
 * destination buffers, and one gathers those that have arrived. */
wefft_status wf_plan_halo(const wf_planner_input *input, wefft_direction direction,
                          wf_schedule *schedule);

#endif
