/* The kernels of the builtin engine, ready to be compiled. */
#ifndef WF_CUDA_BUILTIN_SWEEP_KERNEL_H
#define WF_CUDA_BUILTIN_SWEEP_KERNEL_H

#include "cuda/builtin/sweep_variant.h"

/* `most_shared_bytes` is a block's limit. Sets the number of lines that a block takes. */
wf_cuda_kernel wf_sweep_kernel(const wf_sweep_variant *variant, int most_shared_bytes,
                               int *block_lines);

#endif
