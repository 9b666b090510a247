/* The scalar and vector types of this build of the kernel, chosen by WF_SINGLE and the compiler's
 * target. Each vector set's header gives the same operations:
 *
 *   multiply_add(a, b, c)   a * b + c        load, store            at any scalar's address
 *   multiply_sub(a, b, c)   a * b - c        load_some, store_some  the first `count` lanes only
 *   negated_multiply_add    c - a * b        zip, unzip             interleave two vectors, or undo
 *   transpose               LANES vectors    stream                 aligned, past the cache */
#ifndef WF_HOST_KERNEL_VECTOR_H
#define WF_HOST_KERNEL_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

#define WF_INLINE static inline __attribute__((always_inline))
#define WF_UNROLL _Pragma("GCC unroll 16")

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

/* One element of LANES complex lines. */
typedef struct {
    vector re, im;
} entry;

WF_INLINE entry add(entry a, entry b) {
    return (entry){a.re + b.re, a.im + b.im};
}

WF_INLINE entry subtract(entry a, entry b) {
    return (entry){a.re - b.re, a.im - b.im};
}

WF_INLINE entry multiply(entry a, entry b) {
    return (entry){multiply_sub(a.re, b.re, a.im * b.im), multiply_add(a.re, b.im, a.im * b.re)};
}

/* The product with one complex number from a table. */
WF_INLINE entry rotate(entry a, const scalar *factor) {
    return multiply(a, (entry){splat(factor[0]), splat(factor[1])});
}

/* LANES interleaved complex numbers. */
WF_INLINE entry load_entry(const char *from) {
    entry value;
    unzip(load(from), load(from + sizeof(vector)), &value.re, &value.im);
    return value;
}

WF_INLINE void put(char *to, vector value, bool streams) {
    if (streams)
        stream(to, value);
    else
        store(to, value);
}

WF_INLINE void store_entry(char *to, entry value, bool streams) {
    vector low, high;
    zip(value.re, value.im, &low, &high);
    put(to, low, streams);
    put(to + sizeof(vector), high, streams);
}

#endif
