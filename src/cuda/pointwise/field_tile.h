/* The tile of a pass with a pointwise step, which holds lines of all the step's fields. */
#ifndef WF_CUDA_POINTWISE_FIELD_TILE_H
#define WF_CUDA_POINTWISE_FIELD_TILE_H

#include "cuda/builtin/sweep_tile.h"

typedef struct {
    wf_sweep_tile turn; /* its lines are those of one turn, but its bytes those of all */
    int together;       /* the fields of a turn; 0: no tile fits */
} wf_field_tile;

/* For a pass that the sweep kernel serves. `op` is NULL for a product. */
wf_field_tile wf_choose_field_tile(const wf_sweep_variant *variant, const wf_operator *op,
                                   int most_shared_bytes);

/* The builtin engine's wf_traits.fuses_pointwise: whether a block has room for such a tile. */
bool wf_field_tile_fits(const wf_pass *passes, int count, bool is_single, const wf_operator *op,
                        int block_bytes);

/* A slice has at least so many L2 caches. Smaller ones lose more between kernels than they gain. */
enum { WF_SLICE_CACHES = 3 };

/* Whether the passes should share a sweep with the operator that follows: see sliced_step.c. */
bool wf_suits_operator_slices(const wf_sweep_candidate *candidate);

#endif
