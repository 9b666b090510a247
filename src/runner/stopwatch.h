/* The times of the steps of each direction's last run, and their ranges for a profiler. */
#ifndef WF_RUNNER_STOPWATCH_H
#define WF_RUNNER_STOPWATCH_H

#include "planner/fused_steps.h"
#include "platform/platform.h"

/* Only an exchange has the later two. */
typedef enum { WF_STEP_BEGAN, WF_SWEEP_BEGAN, WF_SWEEP_ENDED, WF_MOMENTS } wf_moment;

/* Begins zeroed, but for the platform and its context. */
typedef struct {
    const wf_platform *platform;
    void *context;
    wf_event events[2][WF_MOST_FUSED_STEPS + 1]
                   [WF_MOMENTS]; /* a run ends where one more step would begin */
    /* Seconds that deferred chunks add to each step's time, or take from it and from its sweep's.
     */
    float moved[2][WF_MOST_FUSED_STEPS], moved_in_sweep[2][WF_MOST_FUSED_STEPS];
    bool is_complete[2];
    uint64_t range;
} wf_stopwatch;

typedef struct {
    double total;
    double waiting; /* for peers, before the first chunk and after the last */
} wf_step_time;

/* Ends the step before `index`, if any, and begins that one, if any. */
wefft_status wf_stopwatch_next_step(wf_stopwatch *watch, const wf_schedule *schedule,
                                    wefft_direction direction, int index);

wefft_status wf_stopwatch_note(wf_stopwatch *watch, wefft_direction direction, int index,
                               wf_moment moment);

/* The step `index` has spent this time on a chunk of the step `owner`, or if that is -1, of an
 * earlier group. `in_sweep`: it did so between two chunks of its own. */
void wf_stopwatch_move(wf_stopwatch *watch, wefft_direction direction, int index, bool in_sweep,
                       int owner, double seconds);

/* For a direction that is complete. Waits for the GPU. */
wefft_status wf_stopwatch_read(const wf_stopwatch *watch, const wf_schedule *schedule,
                               wefft_direction direction, int index, wf_step_time *time);

void wf_stopwatch_close(wf_stopwatch *watch);

#endif
