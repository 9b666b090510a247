/* Decides which runs are recorded, and keeps the recordings. */
#include "runner/replays.h"

#include "core/sizes.h"

enum {
    /* Arrays that come this often are likely to come again. A program that goes round more arrays
     * than are kept never gets that far, and so pays for no recording. */
    RECORDED_RUN = 3,
    MOST_TASKS = 256
};

bool wf_is_worth_recording(const wf_platform *platform, const wf_schedule *schedule) {
    if (!platform->replay || schedule->groups * schedule->task_count > MOST_TASKS)
        return false;
    for (int i = 0; i < schedule->step_count; i++) {
        const wf_sweep *sweep = &schedule->steps[i].sweep;
        int64_t bytes =
            wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type);
        if (schedule->steps[i].is_exchange || bytes > platform->most_recorded_bytes)
            return false;
    }
    return schedule->step_count > 0;
}

static bool is_same(const wf_replay_key *a, const wf_replay_key *b) {
    return a->direction == b->direction && a->from == b->from && a->to == b->to &&
           a->factor == b->factor && a->factor_type == b->factor_type &&
           a->workspace == b->workspace;
}

static void forget(wf_replay *replay, const wf_platform *platform) {
    if (replay->recording)
        platform->drop_recording(replay->recording);
    *replay = (wf_replay){0};
}

wf_replay *wf_replay_for(wf_replays *replays, const wf_platform *platform, wf_replay_key key,
                         bool *is_due) {
    wf_replay *replay = replays->at;
    while (replay < replays->at + WF_MOST_REPLAYS && !is_same(&replay->key, &key))
        replay++;
    if (replay == replays->at + WF_MOST_REPLAYS) {
        replay = &replays->at[replays->oldest];
        replays->oldest = (replays->oldest + 1) % WF_MOST_REPLAYS;
        forget(replay, platform);
        replay->key = key;
    }
    *is_due = replay->runs < RECORDED_RUN && ++replay->runs == RECORDED_RUN;
    return replay;
}

void wf_replays_close(wf_replays *replays, const wf_platform *platform) {
    for (int i = 0; i < WF_MOST_REPLAYS; i++)
        forget(&replays->at[i], platform);
}
