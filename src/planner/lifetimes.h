/* Laying out the workspace. Buffers that never live at once may share their memory: those that only
 * different directions use, and a step's scratch with whatever is idle during that step. */
#ifndef WF_PLANNER_LIFETIMES_H
#define WF_PLANNER_LIFETIMES_H

#include "planner/schedule.h"

typedef struct {
    int64_t bytes[2][WF_WORKSPACE_BUFFERS]; /* by direction */
    int64_t offset[WF_WORKSPACE_BUFFERS];   /* that of WF_DESTINATION_0 is zero */
    int64_t end;
} wf_workspace_layout;

/* Takes the sizes of both directions' buffers, which the caller may raise. */
wf_workspace_layout wf_begin_layout(const wf_schedule schedules[2]);

void wf_place_buffers(wf_workspace_layout *layout);

/* Returns the offset of a step's scratch area, and makes room for it. */
int64_t wf_place_scratch(wf_workspace_layout *layout, int direction, const wf_step *step,
                         int64_t bytes);

#endif
