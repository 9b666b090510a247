/* The planner: a pure function from a problem, its layouts and a rank to that rank's schedule. */
#ifndef WF_PLANNER_PLANNER_H
#define WF_PLANNER_PLANNER_H

#include "planner/outline.h"
#include "planner/schedule.h"

/* The arrays of two entries are indexed by wefft_side. */
typedef struct {
    /* The same on all ranks. */
    const wf_outline *outline;
    wf_traits traits;

    /* This rank's own. */
    int rank;
    wf_view view[2];
    int direct_count;        /* ranks into whose memory this one can store; each lists it in turn */
    const int *direct_ranks; /* rising */
} wf_planner_input;

/* Whatever the status, the schedule is passed to wf_schedule_free. */
wefft_status wf_plan_schedule(const wf_planner_input *input, wefft_direction direction,
                              wf_schedule *schedule);

/* Prints each step's work and messages. */
void wf_schedule_print(const wf_schedule *schedule, int ndim, FILE *file);

#endif
