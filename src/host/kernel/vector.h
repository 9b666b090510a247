/* The scalar and vector types of this build of the kernel, chosen by WF_SINGLE and the compiler's
 * target. Each vector set's header gives the same operations:
 *
 *   multiply_add(a, b, c)   a * b + c        load, store            at any scalar's address
 *   multiply_sub(a, b, c)   a * b - c        load_some, store_some  the first `count` lanes only
 *   negated_multiply_add    c - a * b        store_nontemporal      aligned, past the cache
 *   reverse                 the lanes
 *   zip, unzip              interleave two vectors, or undo that
 *   zip_halves              zip the low halves of two vectors, and the high ones, each in its place
 *   swap_halves             give one vector the low halves of two, and the other the high ones
 *
 * `join` and `split` are like zip and unzip but cheaper, since they leave the lanes in an order of
 * the set's own.
 */
#ifndef WF_HOST_KERNEL_VECTOR_H
#define WF_HOST_KERNEL_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

/* Under a sanitizer, the kernel would take minutes to compile with all its loops spelt out. */
#ifdef WEFFT_COMPACT_KERNEL
#define WF_INLINE static inline
#define WF_UNROLL
#else
#define WF_INLINE static inline __attribute__((always_inline))
#define WF_UNROLL _Pragma("GCC unroll 16")
#endif

/* Gives a function that the kernel's files share a name of this build's own. */
#define WF_JOIN(a, b) WF_JOIN_EXPANDED(a, b)
#define WF_JOIN_EXPANDED(a, b) a##_##b
#define WF_OWN(name) WF_JOIN(wf_##name, WF_KERNEL_BUILD)

#if WF_SINGLE
typedef float scalar;
#else
typedef double scalar;
#endif

#if defined(WF_VECTORS_avx512)
#include "host/kernel/vector_avx512.h"
#elif defined(WF_VECTORS_avx2)
#include "host/kernel/vector_avx2.h"
#else
#include "host/kernel/vector_portable.h"
#endif

/* Hides a pointer or a stride from the compiler, which would otherwise keep one induction variable
 * for each leg of a butterfly, and spill them all. */
#define WF_FORGET(value) __asm__ volatile("" : "+r"(value))

/* The complex numbers in a vector. */
enum { HALF = LANES / 2 };

/* Transposes the square of the rows' low halves, and that of their high ones. A perfect shuffle
 * rotates the bits of a scalar's index by one; log2(HALF) of them swap its row and its column. */
WF_INLINE void transpose_halves(vector rows[HALF]) {
    WF_UNROLL
    for (int round = 0; round < __builtin_ctz(HALF); round++) {
        vector zipped[HALF];
        WF_UNROLL
        for (int64_t i = 0; i < HALF / 2; i++)
            zip_halves(rows[i], rows[i + HALF / 2], &zipped[2 * i], &zipped[2 * i + 1]);
        WF_UNROLL
        for (int i = 0; i < HALF; i++)
            rows[i] = zipped[i];
    }
}

WF_INLINE void transpose(vector rows[LANES]) {
    WF_UNROLL
    for (int i = 0; i < HALF; i++)
        swap_halves(&rows[i], &rows[i + HALF]);
    transpose_halves(rows);
    transpose_halves(rows + HALF);
}

/* The other sets' zips cost no more than any shuffle, so they keep the order. */
#ifndef WF_VECTORS_avx2
#define join zip
#define split unzip
#endif

/* One element of LANES complex lines. */
typedef struct {
    vector re, im;
} complex_vector;

WF_INLINE complex_vector add(complex_vector a, complex_vector b) {
    return (complex_vector){a.re + b.re, a.im + b.im};
}

WF_INLINE complex_vector subtract(complex_vector a, complex_vector b) {
    return (complex_vector){a.re - b.re, a.im - b.im};
}

WF_INLINE complex_vector multiply(complex_vector a, complex_vector b) {
    return (complex_vector){multiply_sub(a.re, b.re, a.im * b.im),
                            multiply_add(a.re, b.im, a.im * b.re)};
}

/* One complex number from a table, in all lanes. */
WF_INLINE complex_vector splat_complex(const scalar *number) {
    return (complex_vector){splat(number[0]), splat(number[1])};
}

WF_INLINE complex_vector rotate(complex_vector a, const scalar *factor) {
    return multiply(a, splat_complex(factor));
}

/* LANES interleaved complex numbers. */
WF_INLINE complex_vector load_complex(const char *from) {
    complex_vector value;
    unzip(load(from), load(from + sizeof(vector)), &value.re, &value.im);
    return value;
}

/* The same at less cost, where the order of the lanes does not matter. Reversing the lanes still
 * reverses the numbers. */
WF_INLINE complex_vector load_shuffled(const char *from) {
    complex_vector value;
    split(load(from), load(from + sizeof(vector)), &value.re, &value.im);
    return value;
}

WF_INLINE void store_shuffled(char *to, complex_vector value) {
    vector low, high;
    join(value.re, value.im, &low, &high);
    store(to, low);
    store(to + sizeof(vector), high);
}

/* Of the scalars in `count` complex numbers, those in the first vector and in the second. */
WF_INLINE int low_scalars(int count) {
    return 2 * count < LANES ? 2 * count : LANES;
}

WF_INLINE int high_scalars(int count) {
    return 2 * count - low_scalars(count);
}

WF_INLINE complex_vector load_some_complex(const char *from, int count) {
    complex_vector value;
    vector high =
        high_scalars(count) > 0 ? load_some(from + sizeof high, high_scalars(count)) : splat(0);
    unzip(load_some(from, low_scalars(count)), high, &value.re, &value.im);
    return value;
}

WF_INLINE void store_some_complex(char *to, complex_vector value, int count) {
    vector low, high;
    zip(value.re, value.im, &low, &high);
    store_some(to, low, low_scalars(count));
    if (high_scalars(count) > 0)
        store_some(to + sizeof high, high, high_scalars(count));
}

WF_INLINE void put(char *to, vector value, bool is_nontemporal) {
    if (is_nontemporal)
        store_nontemporal(to, value);
    else
        store(to, value);
}

WF_INLINE void store_complex(char *to, complex_vector value, bool is_nontemporal) {
    vector low, high;
    zip(value.re, value.im, &low, &high);
    put(to, low, is_nontemporal);
    put(to + sizeof(vector), high, is_nontemporal);
}

#endif
