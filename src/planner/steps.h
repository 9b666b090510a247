/* Making a fused step into one rank's step, once the memory at both its ends is chosen. */
#ifndef WF_PLANNER_STEPS_H
#define WF_PLANNER_STEPS_H

#include "planner/fused_steps.h"

/* An array that begins at the start of its buffer. */
typedef struct {
    wf_buffer buffer;
    wf_view view;
} wf_location;

int64_t wf_location_bytes(const wf_location *array, wefft_type type);

/* Where the result of a fused step that fits its source lies, if it works in place. */
wf_location wf_result_in_place(const wf_fused_step *fused, const wf_location *source);

/* Adds a step that has no chunks yet, and makes room in the workspace for its target. */
wf_step *wf_begin_step(const wf_planner_input *input, const wf_fused_step *fused,
                       const wf_location *source, const wf_location *target, wf_schedule *schedule);

/* Gives such a step one chunk with one piece, its whole target, unless the source is empty. */
wefft_status wf_store_locally(const wf_planner_input *input, wf_step *step);

#endif
