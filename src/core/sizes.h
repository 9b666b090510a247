/* Arithmetic on sizes, and the sizes of the element types. */
#ifndef WF_CORE_SIZES_H
#define WF_CORE_SIZES_H

#include <wefft.h>

/* No array holds or spans more elements, so byte counts and their sums stay inside int64_t. */
#define WF_MAX_ELEMENTS ((int64_t)1 << 56)

enum { WF_CACHE_LINE = 64 };

static inline int64_t wf_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t wf_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t wf_divide_up(int64_t size, int64_t unit) {
    return (size + unit - 1) / unit;
}

static inline int64_t wf_round_up(int64_t size, int64_t unit) {
    return wf_divide_up(size, unit) * unit;
}

/* Where part `index` begins when `size` is cut into near-equal parts, the larger ones first. Part
 * number `parts` begins at the end. */
static inline int64_t wf_even_start(int64_t size, int64_t parts, int64_t index) {
    return size / parts * index + wf_min(index, size % parts);
}

/* The product of two counts, or WF_MAX_ELEMENTS + 1 for anything larger. */
static inline int64_t wf_capped_product(int64_t a, int64_t b) {
    int64_t product = 0;
    bool overflow = __builtin_mul_overflow(a, b, &product);
    return overflow || product > WF_MAX_ELEMENTS ? WF_MAX_ELEMENTS + 1 : product;
}

/* Whether a positive length has no prime factor above `largest`. */
static inline bool wf_has_small_factors(int64_t length, int largest) {
    for (int factor = 2; factor <= largest; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

static inline bool wf_is_complex(wefft_type type) {
    return type == WEFFT_C128 || type == WEFFT_C64;
}

static inline bool wf_is_single(wefft_type type) {
    return type == WEFFT_F32 || type == WEFFT_C64;
}

static inline wefft_type wf_complex_type(wefft_type type) {
    return wf_is_single(type) ? WEFFT_C64 : WEFFT_C128;
}

static inline wefft_type wf_single_type(wefft_type type) {
    return wf_is_complex(type) ? WEFFT_C64 : WEFFT_F32;
}

static inline wefft_type wf_type_of(bool is_single, bool is_complex) {
    wefft_type type = is_complex ? WEFFT_C128 : WEFFT_F64;
    return is_single ? wf_single_type(type) : type;
}

static inline int64_t wf_scalar_bytes(wefft_type type) {
    return wf_is_single(type) ? 4 : 8;
}

static inline int64_t wf_element_bytes(wefft_type type) {
    return wf_scalar_bytes(type) * (wf_is_complex(type) ? 2 : 1);
}

#endif
