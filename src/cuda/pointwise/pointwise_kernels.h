/* The two kernels that have a pointwise step, and the arguments that they share. */
#ifndef WF_CUDA_POINTWISE_POINTWISE_KERNELS_H
#define WF_CUDA_POINTWISE_POINTWISE_KERNELS_H

#include "cuda/builtin/sweep_variant.h"
#include "cuda/kernels/point_arguments.h"

/* The step on its own. It `is_wide` if 32 bits cannot count its points. */
wf_cuda_kernel wf_lone_pointwise_kernel(const wf_pointwise *pointwise, wefft_type type, int loops,
                                        bool is_wide, bool is_aligned);

/* Between a pass and its inverse. Sets the lines that a block takes of each field. */
wf_cuda_kernel wf_fused_pointwise_kernel(const wf_sweep_variant *variant,
                                         const wf_pointwise *pointwise, int most_shared_bytes,
                                         int *block_lines);

/* A view of the box on the step's side, in its order, whose offsets are packed indices. */
wf_view wf_pack_indices(const wf_pointwise *pointwise, wf_point_arguments *arguments);

/* Fills in what only a run tells. */
void wf_bind_points(const wf_pointwise *pointwise, wf_point_arguments *arguments);

#endif
