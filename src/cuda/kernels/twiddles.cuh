/* The four-step method's twiddle factors. */
#ifndef WF_CUDA_KERNELS_TWIDDLES_CUH
#define WF_CUDA_KERNELS_TWIDDLES_CUH

#include "arguments.h"
#include "butterflies.cuh"

/* exp(2 pi i turn / 2^32), by Taylor's series in u, which is 1 at an eighth of a turn. */
INLINE float2 root_at(unsigned turn) {
    constexpr double a = 0.78539816339744831, b = a * a;
    constexpr float sines[] = {float(a - float(a)), float(-a * b / 6), float(a * b * b / 120),
                               float(-a * b * b * b / 5040), float(a * b * b * b * b / 362880)};
    constexpr float cosines[] = {float(-b / 2), float(b * b / 24), float(-b * b * b / 720),
                                 float(b * b * b * b / 40320), float(-b * b * b * b * b / 3628800)};
    unsigned quarters = (turn + (1 << 29)) >> 30;
    float u = float(int(turn << 2)) * (0.5f / (1 << 30)), square = u * u;
    float sine = sines[4], cosine = cosines[4];
#pragma unroll
    for (int i = 3; i >= 0; i--) {
        sine = fma(sine, square, sines[i]);
        cosine = fma(cosine, square, cosines[i]);
    }
    float2 root = {fma(cosine, square, 1.0f), fma(u, float(a), u * sine)};
    root = quarters & 1 ? float2{-root.y, root.x} : root;
    return quarters & 2 ? float2{-root.x, -root.y} : root;
}

/* A warp's reads of the tables are scattered. In single precision they would take longer than its
 * reads of the array. */
INLINE Complex twiddled(Complex value, const wf_twiddle_tables &tables, long long line,
                        unsigned element) {
    if (sizeof(SCALAR) == sizeof(float)) {
        float2 root = root_at(unsigned(line * tables.turn * element >> 32));
        return value * Complex{root.x, root.y};
    }
    long long power = line * element;
    double2 low = __ldg((const double2 *)tables.low + (power & ((1LL << tables.shift) - 1)));
    double2 high = __ldg((const double2 *)tables.high + (power >> tables.shift));
    return value * Complex{SCALAR(high.x + fma(low.x, high.x, -(low.y * high.y))),
                           SCALAR(high.y + fma(low.x, high.y, low.y * high.x))};
}

#endif
