/* The kernel's vector operations in AVX-512. */
#ifndef WF_HOST_KERNEL_VECTOR_AVX512_H
#define WF_HOST_KERNEL_VECTOR_AVX512_H

#include <immintrin.h>

#define WF_VECTOR_SET "avx512"

#if WF_SINGLE
#define OPERATION(name) _mm512_##name##_ps
typedef __m512 vector;
typedef int32_t lane_indices __attribute__((vector_size(64)));
static const lane_indices lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#else
#define OPERATION(name) _mm512_##name##_pd
typedef __m512d vector;
typedef int64_t lane_indices __attribute__((vector_size(64)));
static const lane_indices lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};
#endif

#include "host/kernel/vector_x86.h"

/* Kept in a register: as a memory operand of two instructions, it would cross a line twice. */
WF_INLINE vector load(const char *from) {
    vector value = OPERATION(loadu)(from);
    __asm__("" : "+v"(value));
    return value;
}

WF_INLINE void store(char *to, vector value) {
    OPERATION(storeu)(to, value);
}

WF_INLINE vector load_some(const char *from, int count) {
    return OPERATION(maskz_loadu)((1U << count) - 1, from);
}

WF_INLINE void store_some(char *to, vector value, int count) {
    OPERATION(mask_storeu)(to, (1U << count) - 1, value);
}

/* Indices from LANES on pick from b. */
WF_INLINE vector pick(vector a, vector b, lane_indices indices) {
    return OPERATION(permutex2var)(a, (__m512i)indices, b);
}

WF_INLINE void zip(vector a, vector b, vector *low, vector *high) {
    lane_indices indices = (lane_numbers >> 1) + (lane_numbers & 1) * (int)LANES;
    *low = pick(a, b, indices);
    *high = pick(a, b, indices + LANES / 2);
}

WF_INLINE void unzip(vector low, vector high, vector *even, vector *odd) {
    *even = pick(low, high, lane_numbers * 2);
    *odd = pick(low, high, lane_numbers * 2 + 1);
}

WF_INLINE void zip_halves(vector a, vector b, vector *low, vector *high) {
    lane_indices indices = (lane_numbers & LANES / 2) + ((lane_numbers & (LANES / 2 - 1)) >> 1) +
                           (lane_numbers & 1) * (int)LANES;
    *low = pick(a, b, indices);
    *high = pick(a, b, indices + LANES / 4);
}

WF_INLINE void swap_halves(vector *a, vector *b) {
    vector lows = (vector)_mm512_shuffle_f64x2((__m512d)*a, (__m512d)*b, 0x44);
    *b = (vector)_mm512_shuffle_f64x2((__m512d)*a, (__m512d)*b, 0xEE);
    *a = lows;
}

WF_INLINE vector reverse(vector value) {
    return OPERATION(permutexvar)((__m512i)(LANES - 1 - lane_numbers), value);
}

#endif
