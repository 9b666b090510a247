/* Makes one launch of the plane kernel out of two steps of a chain: two passes, or the two kernels
 * of a long line. Needs no GPU. */
#ifndef WF_CUDA_BUILTIN_PLANE_LAUNCHES_H
#define WF_CUDA_BUILTIN_PLANE_LAUNCHES_H

#include "cuda/builtin/sweep_launches.h"

/* Some whole planes of a chunk. The middle is the data between the chain's kernels. The views reach
 * beyond those planes, except one in the scratch area. */
typedef struct {
    wf_view source, middle;
    wf_launch_array middle_array;
    const wf_piece *pieces;
    wf_region target;
} wf_chain_part;

typedef struct wf_chain wf_chain;

struct wf_chain {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    const wf_plane_limits *limits;
    /* Of the middle: its type, and its counts along the axes of the passes. */
    wefft_type middle_type;
    int64_t middle_count[WF_AXES];
    int64_t most_scratch_bytes;
    /* Adds the launches of each kernel in turn, in the way of wf_list_ordered_launches. */
    wefft_status (*add)(const wf_chain *chain, const wf_chain_part *part,
                        const wf_loop_order *loops);
    const void *context;
    wf_sweep_launches *launches;
    size_t *scratch_bytes; /* is raised to what the launches need */
};

/* The whole chunk, with its middle in the scratch area. */
wf_chain_part wf_whole_part(const wf_chain *chain);

/* Of a part with that target. */
wf_region wf_middle_region(const wf_chain *chain, wf_region target);

/* Whether the chunk's result is one array of this GPU. */
bool wf_has_own_target(const wf_chain *chain);

/* For a chain of two kernels. If the plane kernel does not suit, it adds nothing. */
wefft_status wf_list_plane_launches(const wf_chain *chain, const wf_chain_part *whole, bool *suits);

#endif
