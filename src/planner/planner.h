/* The planner: a pure function from a problem, its layouts and a rank to that rank's schedule. */
#ifndef WF_PLANNER_PLANNER_H
#define WF_PLANNER_PLANNER_H

#include "planner/input.h"

/* Whatever the status, the schedule is passed to wf_schedule_free. */
wefft_status wf_plan_schedule(const wf_planner_input *whole_batch, wf_job job,
                              wf_schedule *schedule);

/* Of both directions. It leaves out the scratch areas, but for their planes. */
wefft_status wf_estimate_workspace(const wf_planner_input *input, int64_t *bytes);

#endif
