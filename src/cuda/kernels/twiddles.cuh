/* The four-step method's twiddle factors, from the tables of platform/twiddles.h. */
#ifndef WF_CUDA_KERNELS_TWIDDLES_CUH
#define WF_CUDA_KERNELS_TWIDDLES_CUH

#include "arguments.h"
#include "butterflies.cuh"

INLINE Complex twiddled(Complex value, const wf_twiddle_tables &tables, long long power) {
    double2 low = __ldg((const double2 *)tables.low + (power & ((1LL << tables.shift) - 1)));
    double2 high = __ldg((const double2 *)tables.high + (power >> tables.shift));
    return value * Complex{SCALAR(high.x + fma(low.x, high.x, -(low.y * high.y))),
                           SCALAR(high.y + fma(low.x, high.y, low.y * high.x))};
}

#endif
