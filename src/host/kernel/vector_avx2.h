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

/* In pieces, since a masked store is microcoded on AMD's processors. */
WF_INLINE void store_some(char *to, vector value, int count) {
    size_t bytes = (size_t)count * sizeof(scalar);
    __m128i rest = _mm256_castsi256_si128((__m256i)value);
    if (bytes == sizeof value) {
        store(to, value);
        return;
    }
    if (bytes & 16) {
        _mm_storeu_si128((__m128i *)to, rest);
        rest = _mm256_extracti128_si256((__m256i)value, 1);
    }
    if (bytes & 8) {
        _mm_storel_epi64((__m128i *)(to + (bytes & 16)), rest);
        rest = _mm_srli_si128(rest, 8);
    }
    if (bytes & 4)
        _mm_store_ss((float *)(to + bytes - 4), _mm_castsi128_ps(rest));
}

WF_INLINE void swap_halves(vector *a, vector *b) {
    vector lows = OPERATION(permute2f128)(*a, *b, 0x20);
    *b = OPERATION(permute2f128)(*a, *b, 0x31);
    *a = lows;
}

WF_INLINE void zip_halves(vector a, vector b, vector *low, vector *high) {
    *low = OPERATION(unpacklo)(a, b);
    *high = OPERATION(unpackhi)(a, b);
}

WF_INLINE void zip(vector a, vector b, vector *low, vector *high) {
    zip_halves(a, b, low, high);
    swap_halves(low, high);
}

WF_INLINE void join(vector a, vector b, vector *low, vector *high) {
    zip_halves(a, b, low, high);
}

WF_INLINE void split(vector low, vector high, vector *even, vector *odd) {
    *even = OPERATION(shuffle)(low, high, WF_SINGLE ? 0x88 : 0x0);
    *odd = OPERATION(shuffle)(low, high, WF_SINGLE ? 0xDD : 0xF);
}

WF_INLINE void unzip(vector low, vector high, vector *even, vector *odd) {
    swap_halves(&low, &high);
    split(low, high, even, odd);
}

WF_INLINE vector reverse(vector value) {
#if WF_SINGLE
    return _mm256_permutevar8x32_ps(value, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
#else
    return _mm256_permute4x64_pd(value, 0x1B);
#endif
}

#endif
