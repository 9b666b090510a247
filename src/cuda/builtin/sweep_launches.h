/* Cuts a chunk into launches of the sweep kernel, and describes the lines of each. */
#ifndef WF_CUDA_BUILTIN_SWEEP_LAUNCHES_H
#define WF_CUDA_BUILTIN_SWEEP_LAUNCHES_H

#include "cuda/builtin/sweep_variant.h"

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
    /* The rest is the engine's. There are kernels for aligned arrays, and for any. */
    bool reads_scratch, writes_scratch;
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

/* Each launch is a copy of `model`, with all that depends on the layout filled in. The caller frees
 * launches->at, whatever the status. */
wefft_status wf_list_sweep_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *model, wf_sweep_launches *launches);

#endif
