/* Buffer assignment: from fused steps to one rank's steps. */
#ifndef WF_PLANNER_BUFFER_ASSIGNMENT_H
#define WF_PLANNER_BUFFER_ASSIGNMENT_H

#include "planner/steps.h"

/* Where a job leaves its result. A dense one has the order of the side that it ends on. */
typedef enum { WF_IN_TARGET, WF_IN_WORKSPACE, WF_DENSE_IN_WORKSPACE } wf_ending;

/* Adds the job's steps to a schedule that has room for them. */
wefft_status wf_assign_buffers(const wf_planner_input *input, wf_job job, wf_schedule *schedule);

/* The same for a link in a chain of jobs. It begins at *data, which it moves to the result. If that
 * lies in the workspace, its buffer is the same on all ranks of an exchange. */
wefft_status wf_assign_buffers_from(const wf_planner_input *input, wf_job job, wf_ending ending,
                                    wf_location *data, wf_schedule *schedule);

/* The job's pointwise step, for the fused step that holds it. */
wf_pointwise wf_pointwise_of(const wf_planner_input *input, wf_job job, const wf_fused_step *fused);

#endif
