/* Vectors of interleaved complex numbers, on top of host/kernel/vector.h. Each holds HALF. */
#ifndef WF_HOST_KERNEL_FOURIER_INTERLEAVED_H
#define WF_HOST_KERNEL_FOURIER_INTERLEAVED_H

#include "host/kernel/vector.h"

#include <string.h>

#if defined(WF_VECTORS_avx512)
#define LANE_COUNT (8 << WF_SINGLE)
#elif defined(WF_VECTORS_avx2)
#define LANE_COUNT (4 << WF_SINGLE)
#else
#define LANE_COUNT (2 << WF_SINGLE)
#endif

/* The list of what the macro `f` makes of each lane's index. */
#define FOUR_LANES(f, i) f((i)), f((i) + 1), f((i) + 2), f((i) + 3)
#if LANE_COUNT == 16
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4), FOUR_LANES(f, 8), FOUR_LANES(f, 12)
#elif LANE_COUNT == 8
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4)
#elif LANE_COUNT == 4
#define EACH_LANE(f) FOUR_LANES(f, 0)
#else
#define EACH_LANE(f) f(0), f(1)
#endif

/* Lane i is lane f(i) of a, where those of b follow a's. */
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_LANE(f))
#else
#if WF_SINGLE
typedef int32_t shuffle_indices __attribute__((vector_size(sizeof(vector))));
#else
typedef int64_t shuffle_indices __attribute__((vector_size(sizeof(vector))));
#endif
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (shuffle_indices){EACH_LANE(f)})
#endif

#ifdef WEFFT_COMPACT_KERNEL
#define WF_UNROLL_LEGS
#else
#define WF_UNROLL_LEGS _Pragma("GCC unroll 32")
#endif

enum { VECTOR_BYTES = sizeof(vector), QUARTER = HALF > 1 ? HALF / 2 : 1 };

/* Multiplying by this conjugates. */
WF_INLINE vector signs(void) {
#define SIGN(i) ((i) % 2 ? -1 : 1)
    return (vector){EACH_LANE(SIGN)};
}

WF_INLINE vector swap_parts(vector a) {
#define OTHER_PART(i) ((i) ^ 1)
    return SHUFFLE(a, a, OTHER_PART);
}

/* The real parts of a and b as the parts of one number, and likewise their imaginary ones. */
WF_INLINE vector pair_real_parts(vector a, vector b) {
#define REAL_PARTS(i) (((i) & ~1) + (i) % 2 * LANE_COUNT)
    return SHUFFLE(a, b, REAL_PARTS);
}

WF_INLINE vector pair_imaginary_parts(vector a, vector b) {
#define IMAGINARY_PARTS(i) (REAL_PARTS(i) + 1)
    return SHUFFLE(a, b, IMAGINARY_PARTS);
}

WF_INLINE vector reverse_numbers(vector a) {
#define OPPOSITE_NUMBER(i) ((i) ^ (LANE_COUNT - 2))
    return SHUFFLE(a, a, OPPOSITE_NUMBER);
}

/* Of each two neighbouring blocks of `size` scalars, a gets the first ones and b the second. */
#define TRADE_BLOCKS(a, b, size)                                                                   \
    do {                                                                                           \
        vector firsts = SHUFFLE(a, b, FIRST_BLOCKS_##size);                                        \
        (b) = SHUFFLE(a, b, SECOND_BLOCKS_##size);                                                 \
        (a) = firsts;                                                                              \
    } while (0)
#define FIRST_BLOCKS_2(i) ((i)&2 ? (i)-2 + LANE_COUNT : (i))
#define SECOND_BLOCKS_2(i) (FIRST_BLOCKS_2(i) + 2)
#define FIRST_BLOCKS_4(i) ((i)&4 ? (i)-4 + LANE_COUNT : (i))
#define SECOND_BLOCKS_4(i) (FIRST_BLOCKS_4(i) + 4)

/* Transposes the square of numbers in the rows' low halves, and that in their high ones. */
WF_INLINE void transpose_number_halves(vector rows[QUARTER]) {
#if LANE_COUNT >= 8
    TRADE_BLOCKS(rows[0], rows[1], 2);
#endif
#if LANE_COUNT == 16
    TRADE_BLOCKS(rows[2], rows[3], 2);
    TRADE_BLOCKS(rows[0], rows[2], 4);
    TRADE_BLOCKS(rows[1], rows[3], 4);
#endif
    (void)rows;
}

WF_INLINE void transpose_numbers(vector rows[HALF]) {
#if LANE_COUNT > 2
    transpose_number_halves(rows);
    transpose_number_halves(rows + QUARTER);
    WF_UNROLL
    for (int i = 0; i < QUARTER; i++)
        swap_halves(&rows[i], &rows[i + QUARTER]);
#endif
    (void)rows;
}

/* multiply_sub_add is a * b - c in the real parts, and a * b + c in the imaginary ones.
 * load_real_parts gives each number's real part twice. The halves are of QUARTER numbers. */
#if defined(WF_VECTORS_avx512) || defined(WF_VECTORS_avx2)
WF_INLINE vector multiply_sub_add(vector a, vector b, vector c) {
    return OPERATION(fmaddsub)(a, b, c);
}

WF_INLINE vector load_real_parts(const scalar *from) {
#if WF_SINGLE
    return OPERATION(moveldup)(OPERATION(loadu)(from));
#else
    return OPERATION(movedup)(OPERATION(loadu)(from));
#endif
}
#else
WF_INLINE vector multiply_sub_add(vector a, vector b, vector c) {
    return multiply_sub(a, b, c * signs());
}

WF_INLINE vector load_real_parts(const scalar *from) {
    return pair_real_parts(load((const char *)from), load((const char *)from));
}
#endif

WF_INLINE vector load_halves(const char *low, const char *high) {
#if defined(WF_VECTORS_avx512)
    return (vector)_mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd((const double *)low)),
                                      _mm256_loadu_pd((const double *)high), 1);
#elif defined(WF_VECTORS_avx2)
    return (vector)_mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd((const double *)low)),
                                        _mm_loadu_pd((const double *)high), 1);
#else
    double halves[2];
    memcpy(&halves[0], low, sizeof *halves);
    memcpy(&halves[1], HALF > 1 ? high : low + sizeof *halves, sizeof *halves);
    return (vector)(double __attribute__((vector_size(16)))){halves[0], halves[1]};
#endif
}

WF_INLINE void store_half(char *to, vector value, bool is_high) {
#if defined(WF_VECTORS_avx512)
    _mm256_storeu_pd((double *)to, is_high ? _mm512_extractf64x4_pd((__m512d)value, 1)
                                           : _mm512_castpd512_pd256((__m512d)value));
#elif defined(WF_VECTORS_avx2)
    _mm_storeu_pd((double *)to, is_high ? _mm256_extractf128_pd((__m256d)value, 1)
                                        : _mm256_castpd256_pd128((__m256d)value));
#else
    memcpy(to, (const char *)&value + (is_high ? VECTOR_BYTES / 2 : 0),
           sizeof(scalar[2]) * QUARTER);
#endif
}

/* The factor has each of its parts twice. */
WF_INLINE vector times(vector a, vector re, vector im) {
    return multiply_sub_add(a, re, swap_parts(a) * im);
}

WF_INLINE vector times_number(vector a, const scalar *factor) {
    return times(a, splat(factor[0]), splat(factor[1]));
}

/* One factor for each number. It reads a scalar past them. */
WF_INLINE vector times_numbers(vector a, const scalar *factors) {
    return times(a, load_real_parts(factors), load_real_parts(factors + 1));
}

/* The r2c step, on frequencies k and points - k of a real line; see wf_make_real_twiddles. */
WF_INLINE void r2c_numbers(vector *low, vector *high, vector re, vector im, scalar factor) {
    vector even = multiply_add(*high, signs(), *low);
    vector odd = times(negated_multiply_add(*high, signs(), *low), re, im);
    *low = multiply_add(even, splat(factor), odd);
    *high = multiply_sub_add(even, splat(factor) * signs(), odd);
}

#endif
