/* Sweeps on the host: a copy, or a chain of passes with planes in the cache between them. */
#ifndef WF_HOST_SWEEP_SWEEP_H
#define WF_HOST_SWEEP_SWEEP_H

#include "core/options.h"
#include "host/plan_1d/plan_1d.h"
#include "planner/schedule.h"

typedef struct {
    int threads;
    int64_t cache_bytes;             /* of each */
    const wf_foreign_engine *engine; /* NULL: the built-in one */
    wf_table_account tables;
    int64_t
        shared_cache_bytes; /* this rank's part of the last level; 0 if the options give a size */
    wf_sweep_strategy strategy; /* that the options ask for */
} wf_host_context;

/* These are the calls of the same names in platform/platform.h. */
wefft_status wf_host_compile(void *context, const wf_sweep *sweep, void **result,
                             size_t *scratch_bytes);
void wf_host_discard(void *sweep);
void wf_host_print_sweep(const void *sweep, FILE *file);
size_t wf_host_table_bytes(const void *sweep);
wefft_status wf_host_run(void *sweep, int chunk, void *const *sources, void *const *targets,
                         void *scratch);

#endif
