/* Decides which runs are recorded, and keeps the graphs. */
#include "runner/graph_cache.h"

#include "core/sizes.h"

#include <string.h>

enum {
    /* Arrays that come this often are likely to come again. A program that goes round more arrays
     * than are kept never gets that far, and so pays for no graph. */
    RECORDED_RUN = 3,
    MOST_TASKS = 256
};

bool wf_is_worth_a_graph(const wf_platform *platform, const wf_schedule *schedule) {
    if (!platform->launch_graph || schedule->groups * schedule->task_count > MOST_TASKS)
        return false;
    for (int i = 0; i < schedule->step_count; i++) {
        const wf_sweep *sweep = &schedule->steps[i].sweep;
        int64_t bytes =
            wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type);
        if (schedule->steps[i].is_exchange || bytes > platform->most_graph_bytes)
            return false;
    }
    return schedule->step_count > 0;
}

static bool is_same(const wf_graph_key *a, const wf_graph_key *b) {
    return a->direction == b->direction && a->from == b->from && a->to == b->to &&
           a->workspace == b->workspace && a->operand == b->operand &&
           a->factor_type == b->factor_type &&
           memcmp(a->factor_stride, b->factor_stride, sizeof a->factor_stride) == 0;
}

static void forget(wf_cached_graph *cached, const wf_platform *platform) {
    if (cached->graph)
        platform->drop_graph(cached->graph);
    *cached = (wf_cached_graph){0};
}

wf_cached_graph *wf_cached_graph_for(wf_graph_cache *graphs, const wf_platform *platform,
                                     wf_graph_key key, bool *is_due) {
    wf_cached_graph *cached = graphs->at;
    while (cached < graphs->at + WF_MOST_GRAPHS && !is_same(&cached->key, &key))
        cached++;
    if (cached == graphs->at + WF_MOST_GRAPHS) {
        cached = &graphs->at[graphs->oldest];
        graphs->oldest = (graphs->oldest + 1) % WF_MOST_GRAPHS;
        forget(cached, platform);
        cached->key = key;
    }
    *is_due = cached->runs < RECORDED_RUN && ++cached->runs == RECORDED_RUN;
    return cached;
}

void wf_graph_cache_close(wf_graph_cache *graphs, const wf_platform *platform) {
    for (int i = 0; i < WF_MOST_GRAPHS; i++)
        forget(&graphs->at[i], platform);
}
