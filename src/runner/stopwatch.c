/* The stopwatch: events in the platform's work, which cost a run no waiting. */
#include "runner/stopwatch.h"

#include "core/error.h"

#include <string.h>

static uint64_t begin_range(const wf_platform *platform, const wf_step *step, int index) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s step %d: %s%s",
                   step->sweep.direction == WEFFT_FORWARD ? "forward" : "backward", index + 1,
                   step->sweep.pass_count ? "transform" : "copy",
                   step->is_exchange ? " and exchange" : "");
    return platform->begin_range(name);
}

wefft_status wf_stopwatch_next_step(wf_stopwatch *watch, const wf_schedule *schedule,
                                    wefft_direction direction, int index) {
    const wf_platform *platform = watch->platform;
    if (platform->end_range && index > 0)
        platform->end_range(watch->range);
    if (platform->begin_range && index < schedule->step_count)
        watch->range = begin_range(platform, &schedule->steps[index], index);
    if (index == 0) {
        memset(watch->moved[direction], 0, sizeof watch->moved[direction]);
        memset(watch->moved_in_sweep[direction], 0, sizeof watch->moved_in_sweep[direction]);
    }
    watch->is_complete[direction] = index == schedule->step_count;
    return wf_stopwatch_note(watch, direction, index, WF_STEP_BEGAN);
}

wefft_status wf_stopwatch_note(wf_stopwatch *watch, wefft_direction direction, int index,
                               wf_moment moment) {
    return watch->platform->record_event(watch->context, &watch->events[direction][index][moment]);
}

void wf_stopwatch_move(wf_stopwatch *watch, wefft_direction direction, int index, bool in_sweep,
                       int owner, double seconds) {
    watch->moved[direction][index] -= (float)seconds;
    if (in_sweep)
        watch->moved_in_sweep[direction][index] -= (float)seconds;
    if (owner >= 0)
        watch->moved[direction][owner] += (float)seconds;
}

wefft_status wf_stopwatch_read(const wf_stopwatch *watch, const wf_schedule *schedule,
                               wefft_direction direction, int index, wf_step_time *time) {
    const wf_step *step = &schedule->steps[index];
    const wf_event *events = watch->events[direction][index];
    const wf_event *end = &watch->events[direction][index + 1][WF_STEP_BEGAN];
    WF_TRY(watch->platform->time_events(&events[WF_STEP_BEGAN], end, &time->total));
    time->total += watch->moved[direction][index];
    double working = step->is_exchange ? 0 : time->total;
    if (step->is_exchange && step->sweep.chunk_count > 0)
        WF_TRY(watch->platform->time_events(&events[WF_SWEEP_BEGAN], &events[WF_SWEEP_ENDED],
                                            &working));
    working += watch->moved_in_sweep[direction][index];
    time->waiting = time->total > working ? time->total - working : 0;
    return WEFFT_OK;
}

void wf_stopwatch_close(wf_stopwatch *watch) {
    for (int direction = 0; watch->platform && direction < 2; direction++)
        for (int index = 0; index <= WF_MOST_FUSED_STEPS; index++)
            for (int moment = 0; moment < WF_MOMENTS; moment++)
                watch->platform->drop_event(&watch->events[direction][index][moment]);
}
