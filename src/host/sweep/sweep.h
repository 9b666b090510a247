/* Sweeps on the host: a copy, or a chain of passes with planes in the cache between them. */
#ifndef WF_HOST_SWEEP_SWEEP_H
#define WF_HOST_SWEEP_SWEEP_H

#include "host/plan_1d/plan_1d.h"
#include "planner/schedule.h"

typedef struct {
    int threads;
    int64_t cache_bytes;             /* of each */
    const wf_foreign_engine *engine; /* NULL: the built-in one */
    wf_table_account tables;
} wf_host_context;

/* These are the calls of the same names in platform/platform.h. */
wefft_status wf_host_compile(void *context, const wf_sweep *sweep, void **result,
                             size_t *scratch_bytes);
void wf_host_discard(void *sweep);
size_t wf_host_table_bytes(const void *sweep);
wefft_status wf_host_run(void *sweep, int chunk, void *const *sources, void *const *targets,
                         void *scratch);

#endif
