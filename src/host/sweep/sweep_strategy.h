/* Where a sweep takes its arrays to lie. That never changes a bit of its results. */
#ifndef WF_HOST_SWEEP_SWEEP_STRATEGY_H
#define WF_HOST_SWEEP_SWEEP_STRATEGY_H

#include "core/options.h"
#include "planner/schedule.h"

/* What bears on it of the machine. */
typedef struct {
    int threads;
    int64_t private_cache_bytes; /* of each */
    int64_t shared_cache_bytes;  /* this rank's part of the last level */
    bool has_narrow_vectors;
} wf_machine;

/* Of the larger of its two arrays. */
int64_t wf_sweep_bytes(const wf_sweep *sweep);

/* Estimates one, unless one is `wanted`. A target that is cached already is never streamed. */
wf_sweep_strategy wf_choose_sweep_strategy(const wf_sweep *sweep, const wf_machine *machine,
                                           wf_sweep_strategy wanted);

#endif
