/* What all passes of a sweep's kernel share. It depends on no definition but SCALAR and SEGMENTS.
 */
#ifndef WF_CUDA_KERNELS_BLOCK_CUH
#define WF_CUDA_KERNELS_BLOCK_CUH

#include "arguments.h"
#include "butterflies.cuh"
#include "twiddles.cuh"

using Arguments = wf_sweep_arguments;
using Wide = unsigned long long;

extern __shared__ Complex tile[];

#endif
