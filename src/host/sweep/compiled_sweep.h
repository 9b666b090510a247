/* What sweep_plan.c prepares and sweep.c runs. */
#ifndef WF_HOST_SWEEP_COMPILED_SWEEP_H
#define WF_HOST_SWEEP_COMPILED_SWEEP_H

#include "host/four_step/four_step_pass.h"
#include "host/sweep/interleaved_pass.h"
#include "host/sweep/sweep.h"
#include "host/sweep/sweep_views.h"
#include "host/sweep/thread_grid.h"

/* A pass each way around a pointwise step, and a cast at both ends. */
enum { WF_MOST_MOVES = 5 };

typedef struct wf_inner_sweep wf_inner_sweep;

/* Takes the data from one array to the next: from the source, through planes, to the pieces. */
typedef struct {
    const wf_pass *along; /* NULL: a copy, a cast, or the pointwise step */
    wefft_direction direction;
    double scale;
    wefft_type from_type, to_type;
    wf_host_pass pass;
    wf_four_step_pass *four_step_pass; /* in place of `pass`, as is the next */
    wf_interleaved_pass *interleaved_pass;
    bool is_pointwise; /* see host/sweep/pointwise.h, as for the next */
    wf_inner_sweep *inner;
    int64_t scratch_offset;

    /* What it fills, unless it is the last. The region has a plane's counts: whole along the
     * sweep's axes, and possibly thick along others. */
    wf_view plane;
    int64_t plane_offset;
    int64_t work; /* for one plane, as wf_pass_work counts it */
} wf_move;

typedef struct {
    const wf_sweep *sweep;
    wf_sweep_views views;
    const wf_host_kernel *kernel;
    int threads;          /* that each take panels or planes of their own */
    int threads_per_line; /* if that is 1: those that share each long line */
    int64_t table_bytes;  /* that this sweep was the plan's first to need */
    bool outgrows_caches; /* so a thread gains nothing by meeting the same part in each run */
    wf_thread_grid thread_grid;
    wf_sweep_strategy strategy;
    bool prefetches_planes; /* each during the one before; otherwise its first pass looks ahead */
    int64_t plane_work;     /* of all moves; like theirs, 0 unless planes are prefetched */
    int64_t worker_bytes;   /* of scratch: the planes, then each move's */
    int move_count;
    wf_move moves[];
} wf_compiled_sweep;

/* Like wf_host_compile, for so many of the context's threads. */
wefft_status wf_compile_on_threads(wf_host_context *host, int threads, const wf_sweep *sweep,
                                   wf_compiled_sweep **result, size_t *scratch_bytes);

/* Whether a plane is a mere bundle of lines, of one field or of all an operator's. */
static inline bool wf_holds_bundles(const wf_sweep *sweep) {
    return __builtin_popcount(wf_sweep_axes(sweep) & ~(1U << WF_BATCH_AXIS)) <= 1;
}

static inline bool wf_has_narrow_vectors(const wf_compiled_sweep *compiled) {
    return wf_is_narrow(
        &(wf_line_format){.single = compiled->sweep->is_single, .lanes = compiled->kernel->lanes});
}

#endif
