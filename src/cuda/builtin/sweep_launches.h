/* Cuts a chunk into launches of the sweep kernel, and describes the lines of each. */
#ifndef WF_CUDA_BUILTIN_SWEEP_LAUNCHES_H
#define WF_CUDA_BUILTIN_SWEEP_LAUNCHES_H

#include "cuda/builtin/planes.h"

typedef enum { WF_SOURCE_ARRAY, WF_TARGET_ARRAY, WF_SCRATCH_ARRAY } wf_launch_array;

/* Lines that all go to the same pieces. */
typedef struct {
    wf_sweep_variant variant;
    /* Without the arrays' addresses, and with the factor's strides in elements. */
    wf_sweep_arguments arguments;
    int64_t from_offset, factor_offset; /* in elements, like the segments' */
    int segment_count;
    struct {
        int64_t piece, offset; /* the piece is counted from the chunk's first */
    } segments[WF_LAUNCH_SEGMENTS];
    /* The rest is the engine's. */
    wf_launch_array reads, writes;
    /* If there are planes, the plane kernel takes these lines and the next launch's together. */
    wf_planes planes;
    wf_plane_launch plane;
    wf_memory counters;
    /* For aligned arrays, and for any. */
    struct {
        wf_module *module;
        int lines, shared_bytes;
    } kernels[2];
} wf_sweep_launch;

/* Starts zeroed. */
typedef struct {
    wf_sweep_launch *at;
    int64_t count, room;
} wf_sweep_launches;

/* Of pass `index`, as if it went from the source to the target. It has no tables. */
wf_sweep_launch wf_model_launch(const wf_sweep *sweep, int index);

/* Each launch is a copy of `model`, with all that depends on the layout filled in. The caller frees
 * launches->at, whatever the status. */
wefft_status wf_list_sweep_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *model, wf_sweep_launches *launches);

/* The loops over the `outer` axes enclose the others, in this order. */
typedef struct {
    wf_axis_order order;
    wf_axis_set outer;
    const wf_view *aside; /* a further array of complex elements, to be the factor; or NULL */
} wf_loop_order;

/* The same, with the loops in an order that two passes can share. Takes NULL for any. */
wefft_status wf_list_ordered_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                      const wf_sweep_launch *model, const wf_loop_order *loops,
                                      wf_sweep_launches *launches);

/* Lets the kernel know steps of up to so many scalars. It is then faster, but serves fewer arrays.
 * A listed launch knows those of contiguous lines. */
void wf_fix_steps(wf_sweep_launch *launch, int64_t most);

/* Points the array at element `offset` of those from `first` on. Returns whether it suits a kernel
 * that takes its scalars in pairs, or need not. */
bool wf_set_sweep_address(wf_sweep_array *array, const void *first, int64_t offset, wefft_type type,
                          wf_line_access access);

#endif
