/* How a chunk is cut into slices that cuFFT can take, one call each. Needs no GPU.
 *
 * cuFFT wants the transformed axes nested in one order on both sides, and all other axes merged
 * into one batch. A side of the chunk that is not like that passes through a dense buffer. */
#ifndef WF_CUDA_CUFFT_SLICING_H
#define WF_CUDA_CUFFT_SLICING_H

#include "cuda/cufft/transform.h"

/* Which arrays cuFFT may touch. */
typedef enum { WF_ANY_LINES, WF_CONTIGUOUS_LINES, WF_BUFFERS_ONLY } wf_access;

typedef struct {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    wf_access access;
    wf_line_kind kind;
    /* The batch's axes, then the transformed ones; each group from the outermost inwards. */
    int axis[WF_AXES];
    int batch_axes;
    bool batch_is_fastest; /* in the buffers */
    bool gathers, packs;   /* whether the source, and the target, passes through a buffer */
    bool packs_source; /* a spare source is transformed in place, and stands in for the buffer */
    int64_t extent[WF_AXES]; /* of a full slice, along the batch's axes */
    int64_t count;           /* of slices */
} wf_slicing;

/* Its views are those that cuFFT reads and writes: parts of the arrays, or whole buffers. */
typedef struct {
    wf_view from, to;
    wf_transform_shape shape;
} wf_slice;

/* The bytes of scratch that a sweep should keep to. */
int64_t wf_scratch_allowance(const wf_sweep *sweep);

/* The type in which a sweep computes on elements of `type`. */
wefft_type wf_working_type(const wf_sweep *sweep, wefft_type type);

/* Slices of at most so many lines, but at least one, for passes of any kind; with several passes,
 * planes stand for lines. Only the slices' axes, extents, count and regions have a meaning. */
wf_slicing wf_slicing_of_lines(const wf_sweep *sweep, const wf_chunk *chunk, int64_t most_lines);

/* A slice's part of `whole`, which is the chunk's source or target. */
wf_region wf_slicing_region(const wf_slicing *slicing, const wf_region *whole, int64_t index);

/* Whether a sweep of plain passes does more than copy. Those below are for such sweeps only. */
bool wf_sweep_transforms(const wf_sweep *sweep);

/* A slice holds at most `slice_bytes` on its complex side, unless one transform alone is larger. */
wf_slicing wf_slicing_choose(const wf_sweep *sweep, const wf_chunk *chunk, wf_access access,
                             int64_t slice_bytes);

/* Slice 0 is the largest. */
wf_slice wf_slicing_slice(const wf_slicing *slicing, int64_t index);

/* The bytes of a full slice on its complex side. */
int64_t wf_slicing_slice_bytes(const wf_slicing *slicing);

/* Where the packs' buffer begins, the gathers' being at 0, and where both end: multiples of 256. */
int64_t wf_slicing_pack_offset(const wf_slicing *slicing);
int64_t wf_slicing_buffer_bytes(const wf_slicing *slicing);

#endif
