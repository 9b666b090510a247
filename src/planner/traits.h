/* What the planner asks a platform, and the figures that it has to know of it. All answers are the
 * same on all ranks. */
#ifndef WF_PLANNER_TRAITS_H
#define WF_PLANNER_TRAITS_H

#include "core/sizes.h"
#include "planner/operator.h"

/* Two or more passes that might share a sweep, and what bears on that. Sizes are those of the
 * largest part of any rank, as it is between the passes. */
typedef struct {
    const wf_pass *passes; /* forward */
    int pass_count;
    bool is_single;
    int64_t bytes;       /* of the whole part */
    int64_t plane_bytes; /* whole along the passes' axes */
    int64_t row_planes;  /* side by side along the fastest axis; 0 if a pass has that axis */
    /* If the distribution's passes are one sweep and so spare a buffer: their number. Else 0. */
    int sparing_passes;
    bool splits_cheaply;  /* two sweeps need no further buffer, or a plan's only one */
    bool is_whole_array;  /* of one rank, complex, and with one layout on both sides */
    bool has_pointwise;   /* the job has */
    bool meets_pointwise; /* one of the passes comes right before that step */
    bool adds_copy; /* they are all the passes of a plan in place, whose ends lie differently */
    const wf_operator *op; /* the job's, or NULL */
    int block_bytes;       /* as in wf_traits */
    int workers;
    int64_t cache_bytes; /* of a worker, if the options say; else 0 */
} wf_sweep_candidate;

/* So many interleaved fields are transformed together, as parts of one row. */
enum { WF_MOST_INTERLEAVED_FIELDS = 12 };

/* Of planes without the fastest axis, a worker holds several at once, to fill vectors and cache
 * lines. These are the bytes that it then holds, and how often it does so. */
enum { WF_PLANES_PER_VECTOR = 8 };

static inline int64_t wf_held_bytes(const wf_sweep_candidate *candidate) {
    return candidate->plane_bytes * wf_max(1, wf_min(WF_PLANES_PER_VECTOR, candidate->row_planes));
}

static inline int64_t wf_planes_each(const wf_sweep_candidate *candidate) {
    return candidate->bytes / wf_held_bytes(candidate) / candidate->workers;
}

/* Whether holding planes spares a buffer, and they are a small part of it. */
static inline bool wf_spares_buffer(const wf_sweep_candidate *candidate) {
    return candidate->sparing_passes > 0 && wf_planes_each(candidate) >= 4;
}

/* Whether each worker has a plane, and so many of a large one that it is worth its memory. */
static inline bool wf_has_planes_enough(const wf_sweep_candidate *candidate) {
    enum { SMALL_PLANE_BYTES = 1200 * 1024, LEAST_LARGE_PLANES = 12 };
    return wf_planes_each(candidate) >=
           (wf_held_bytes(candidate) <= SMALL_PLANE_BYTES ? 1 : LEAST_LARGE_PLANES);
}

/* How an array in the workspace had best lie. */
typedef struct {
    bool is_padded;            /* with strides away from large powers of two */
    bool has_contiguous_lines; /* along the axis of its reader's one pass */
} wf_storage;

typedef struct {
    /* Whether the passes may share a sweep, given that all but the last do. */
    bool (*shares_sweep)(const wf_sweep_candidate *candidate);
    /* What suits an array that a sweep of these passes reads. */
    wf_storage (*choose_storage)(const wf_pass *passes, int count, int64_t element_bytes);
    /* Whether these passes, a pointwise step and their inverses may be one sweep. If not, or if it
     * is NULL, the pointwise step is a sweep of its own, with one piece and no passes. It is in
     * place unless it makes more fields. `op` is NULL for a product. */
    bool (*fuses_pointwise)(const wf_pass *passes, int count, bool is_single, const wf_operator *op,
                            int block_bytes);
    /* Whether a sweep of these passes may have source pieces, and be in place with many pieces. All
     * are the rank's own, and lie in at most two buffers. NULL: none may. */
    bool (*sweeps_pieces)(const wf_pass *passes, int count, bool is_single, bool are_stacked);

    int block_bytes;           /* of shared memory, that a block has on all GPUs; 0: not known */
    int workers;               /* that share a sweep, each with a plane of its own */
    int64_t resident_bytes;    /* a worker's share that stays in cache from sweep to sweep */
    int64_t least_chunk_bytes; /* chunks=auto makes no message smaller than this */
    int64_t least_swept_bytes; /* nor a whole chunk, since each restarts the prefetching */
    int64_t group_bytes;       /* small fields go together until a rank's part has this size */
    int64_t round_bytes; /* that stay in a worker's cache from step to step; 0: no such size */

    bool overlaps_receives; /* see planner/overlap.h */
    bool reads_peers; /* any sweep with passes may have source pieces, in direct peers' memory */
    bool overwrites_real_rows; /* an r2c pass along the fastest axis may be in place */
    bool twiddles_sources;     /* a split line's twiddle precedes the later of its two passes */
    bool keeps_lines_whole;    /* on one rank; the engine then promises no same bits */
    bool avoids_ragged_rows;   /* a strided pass is slow where it stores parts of cache lines */
    bool borrows_scratch;      /* from the user's target, while that is idle */
} wf_traits;

#endif
