/* The kernel's vector operations in AVX2 with FMA. */
#ifndef WF_HOST_KERNEL_VECTOR_AVX2_H
#define WF_HOST_KERNEL_VECTOR_AVX2_H

#include <immintrin.h>

#define WF_VECTOR_SET "avx2"

#if WF_SINGLE
#define OPERATION(name) _mm256_##name##_ps
typedef __m256 vector;
#else
#define OPERATION(name) _mm256_##name##_pd
typedef __m256d vector;
#endif

#include "host/kernel/vector_x86.h"

WF_INLINE vector load(const char *from) {
    return OPERATION(loadu)((const scalar *)from);
}

WF_INLINE void store(char *to, vector value) {
    OPERATION(storeu)((scalar *)to, value);
}

WF_INLINE __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count * (8 / LANES)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

WF_INLINE vector load_some(const char *from, int count) {
    return OPERATION(maskload)((const scalar *)from, first_lanes(count));
}

WF_INLINE void store_some(char *to, vector value, int count) {
    OPERATION(maskstore)((scalar *)to, first_lanes(count), value);
}

/* Gives a the low 128 bits of both, and b the high. */
WF_INLINE void swap_halves(vector *a, vector *b) {
    vector lows = OPERATION(permute2f128)(*a, *b, 0x20);
    *b = OPERATION(permute2f128)(*a, *b, 0x31);
    *a = lows;
}

WF_INLINE void zip(vector a, vector b, vector *low, vector *high) {
    *low = OPERATION(unpacklo)(a, b);
    *high = OPERATION(unpackhi)(a, b);
    swap_halves(low, high);
}

WF_INLINE void unzip(vector low, vector high, vector *even, vector *odd) {
    swap_halves(&low, &high);
    *even = OPERATION(shuffle)(low, high, WF_SINGLE ? 0x88 : 0x0);
    *odd = OPERATION(shuffle)(low, high, WF_SINGLE ? 0xDD : 0xF);
}

/* Swaps the off-diagonal quarters, then transposes all four by zips within 128 bits. */
WF_INLINE void transpose(vector rows[LANES]) {
    enum { HALF = LANES / 2 };
    WF_UNROLL
    for (int i = 0; i < HALF; i++)
        swap_halves(&rows[i], &rows[i + HALF]);
    WF_UNROLL
    for (int round = 0; round < __builtin_ctz(HALF); round++) {
        vector zipped[LANES];
        WF_UNROLL
        for (int i = 0; i < LANES; i += 2) {
            int first = i / HALF * HALF + i % HALF / 2;
            zipped[i] = OPERATION(unpacklo)(rows[first], rows[first + HALF / 2]);
            zipped[i + 1] = OPERATION(unpackhi)(rows[first], rows[first + HALF / 2]);
        }
        WF_UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] = zipped[i];
    }
}

#endif
