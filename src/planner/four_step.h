/* The steps of a job whose line is split; see planner/split.h. */
#ifndef WF_PLANNER_FOUR_STEP_H
#define WF_PLANNER_FOUR_STEP_H

#include "planner/input.h"

/* Like wf_assign_buffers, for such a job. */
wefft_status wf_plan_four_step(const wf_planner_input *input, wf_job job, wf_schedule *schedule);

#endif
