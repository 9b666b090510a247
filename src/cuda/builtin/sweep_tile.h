/* The shape of the sweep kernel's tile. It changes the speed, but never the bits. */
#ifndef WF_CUDA_BUILTIN_SWEEP_TILE_H
#define WF_CUDA_BUILTIN_SWEEP_TILE_H

#include "cuda/builtin/sweep_variant.h"

/* The first five are the kernel's definitions of those names. */
typedef struct {
    int lines, line_threads, pitch, padding, blocks;
    int bytes; /* of shared memory */
    int held;  /* the most points that a thread has in a stage */
} wf_sweep_tile;

/* For a pass that the kernel serves. `most_shared_bytes` is a block's limit. */
wf_sweep_tile wf_choose_sweep_tile(const wf_sweep_variant *variant, int most_shared_bytes);

#endif
