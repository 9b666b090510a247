/* The kernels of the builtin engine, ready to be compiled. */
#ifndef WF_CUDA_BUILTIN_SWEEP_KERNEL_H
#define WF_CUDA_BUILTIN_SWEEP_KERNEL_H

#include "cuda/builtin/planes.h"

/* Appends the definitions that follow from the layout and the tile, as wf_define_pass does. */
void wf_define_layout(const wf_sweep_variant *variant, const wf_sweep_tile *tile, char *text);

/* `most_shared_bytes` is a block's limit. Sets the number of lines that a block takes. */
wf_cuda_kernel wf_sweep_kernel(const wf_sweep_variant *variant, int most_shared_bytes,
                               int *block_lines);

wf_cuda_kernel wf_plane_kernel(const wf_sweep_variant passes[2], const wf_plane_variant *plane);

#endif
