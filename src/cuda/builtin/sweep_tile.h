/* The shape of the sweep kernel's tile. It changes the speed, but never the bits. */
#ifndef WF_CUDA_BUILTIN_SWEEP_TILE_H
#define WF_CUDA_BUILTIN_SWEEP_TILE_H

#include "cuda/builtin/sweep_variant.h"

/* The first five are the kernel's definitions of those names. */
typedef struct {
    int lines, line_threads, pitch, padding, blocks;
    int threads; /* of the block; any beyond the lines' own work on dummy lines */
    int bytes;   /* of shared memory */
    int held;    /* the most points that a thread has in a stage */
} wf_sweep_tile;

/* For a pass that the kernel serves. `most_shared_bytes` is a block's limit. */
wf_sweep_tile wf_choose_sweep_tile(const wf_sweep_variant *variant, int most_shared_bytes);

/* The tile of so many lines, with the most threads to each. It has no blocks if it does not fit. */
wf_sweep_tile wf_sweep_tile_of(const wf_sweep_variant *variant, int lines, int most_shared_bytes);

enum {
    WF_PEER_RUN_BYTES = 128
}; /* the least that a kernel should store into another GPU at once */

/* What neighbouring threads store in one piece, as far as the array's layout allows. */
int64_t wf_stored_run_bytes(const wf_sweep_variant *variant, const wf_sweep_tile *tile);

/* Whether an end's lines are so short that the block copies them between the array and shared
 * memory as one run, since a line's own threads would each touch a sector. */
bool wf_coalesces_lines(const wf_sweep_variant *variant, wf_line_access access,
                        const wf_sweep_tile *tile);

/* What a block of two passes must have. */
typedef struct {
    int lines[2];                /* of each pass; 0: any number */
    int least_threads;           /* whole warps */
    int least_bytes, most_bytes; /* of shared memory */
} wf_block_needs;

/* Tiles with the same threads, bytes and blocks. Returns their speed as a share of the best tiles',
 * or 0 if none fit. */
double wf_choose_sweep_tiles(const wf_sweep_variant variants[2], const wf_block_needs *needs,
                             wf_sweep_tile tiles[2]);

#endif
