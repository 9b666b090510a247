/* The kernel's vector operations on 16 bytes, in the compiler's own vector type. */
#ifndef WF_HOST_KERNEL_VECTOR_PORTABLE_H
#define WF_HOST_KERNEL_VECTOR_PORTABLE_H

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Every AArch64 processor has NEON, so there this set is that one. */
#ifdef __aarch64__
#include <arm_neon.h>
#define WF_VECTOR_SET "neon"
#else
#define WF_VECTOR_SET "portable"
#endif

typedef scalar vector __attribute__((vector_size(16), may_alias));

enum { LANES = sizeof(vector) / sizeof(scalar) };

WF_INLINE vector splat(scalar value) {
    return value - (vector){0};
}

/* Only NEON can fuse. Otherwise these round twice. */
WF_INLINE vector multiply_add(vector a, vector b, vector c) {
#if defined(__aarch64__) && WF_SINGLE
    return (vector)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
#elif defined(__aarch64__)
    return (vector)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
#else
    return a * b + c;
#endif
}

WF_INLINE vector multiply_sub(vector a, vector b, vector c) {
    return multiply_add(a, b, -c);
}

WF_INLINE vector negated_multiply_add(vector a, vector b, vector c) {
    return multiply_add(-a, b, c);
}

WF_INLINE vector load(const char *from) {
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

WF_INLINE void store(char *to, vector value) {
    memcpy(to, &value, sizeof value);
}

WF_INLINE vector load_some(const char *from, int count) {
    vector value = {0};
    for (int lane = 0; lane < count; lane++)
        value[lane] = ((const scalar *)from)[lane];
    return value;
}

WF_INLINE void store_some(char *to, vector value, int count) {
    for (int lane = 0; lane < count; lane++)
        ((scalar *)to)[lane] = value[lane];
}

WF_INLINE void zip(vector a, vector b, vector *low, vector *high) {
#if WF_SINGLE
    *low = (vector){a[0], b[0], a[1], b[1]};
    *high = (vector){a[2], b[2], a[3], b[3]};
#else
    *low = (vector){a[0], b[0]};
    *high = (vector){a[1], b[1]};
#endif
}

WF_INLINE void unzip(vector low, vector high, vector *even, vector *odd) {
#if WF_SINGLE
    *even = (vector){low[0], low[2], high[0], high[2]};
    *odd = (vector){low[1], low[3], high[1], high[3]};
#else
    zip(low, high, even, odd);
#endif
}

WF_INLINE void zip_halves(vector a, vector b, vector *low, vector *high) {
#if WF_SINGLE
    *low = (vector){a[0], b[0], a[2], b[2]};
    *high = (vector){a[1], b[1], a[3], b[3]};
#else
    *low = a;
    *high = b;
#endif
}

WF_INLINE void swap_halves(vector *a, vector *b) {
    vector x = *a, y = *b;
#if WF_SINGLE
    *a = (vector){x[0], x[1], y[0], y[1]};
    *b = (vector){x[2], x[3], y[2], y[3]};
#else
    zip(x, y, a, b);
#endif
}

WF_INLINE vector reverse(vector value) {
#if WF_SINGLE
    return (vector){value[3], value[2], value[1], value[0]};
#else
    return (vector){value[1], value[0]};
#endif
}

WF_INLINE void store_nontemporal(char *to, vector value) {
#ifdef __SSE2__
    _mm_stream_si128((__m128i *)to, (__m128i)value);
#else
    store(to, value);
#endif
}

#endif
