/* Graphs of whole runs, for small plans that are run on the same arrays again and again. */
#ifndef WF_RUNNER_GRAPH_CACHE_H
#define WF_RUNNER_GRAPH_CACHE_H

#include "platform/platform.h"

enum { WF_MOST_GRAPHS = 32 };

/* All that can differ between two runs of one runner. */
typedef struct {
    wefft_direction direction;
    const void *from, *to, *workspace;
    const void *operand; /* a factor, or an operator's context */
    wefft_type factor_type;
    int64_t factor_stride[WF_AXES];
} wf_graph_key;

typedef struct {
    wf_graph_key key;
    int runs;
    void *graph; /* NULL before it is recorded, and if that failed */
} wf_cached_graph;

/* Begins zeroed. */
typedef struct {
    wf_cached_graph at[WF_MOST_GRAPHS];
    int oldest;
} wf_graph_cache;

/* Whether the platform could record the schedule, and would gain by it. */
bool wf_is_worth_a_graph(const wf_platform *platform, const wf_schedule *schedule);

/* Counts a run, and says whether this is the one to record. A new key displaces the oldest. */
wf_cached_graph *wf_cached_graph_for(wf_graph_cache *graphs, const wf_platform *platform,
                                     wf_graph_key key, bool *is_due);

void wf_graph_cache_close(wf_graph_cache *graphs, const wf_platform *platform);

#endif
