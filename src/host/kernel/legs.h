/* How a butterfly of each variant takes its entries, and gives its results. */
#ifndef WF_HOST_KERNEL_LEGS_H
#define WF_HOST_KERNEL_LEGS_H

#include "host/kernel/prefetch.h"
#include "host/kernel/stage.h"

/* Where one butterfly's legs come from and go to. */
typedef struct {
    stage_variant variant;
    const char *from;
    int64_t from_stride; /* bytes between legs */
    int64_t near_ahead;  /* GATHERING: bytes from a leg to what the next butterfly loads */
    complex_vector *to;
    int64_t span;
    const scalar *twiddles;
    char *const *rows;
    int64_t offset;
    scalar scale;
    bool prefetches_rows; /* GATHERING */
    int64_t row_stride;
    const int32_t *moved, *next_moved; /* GATHERING, for this butterfly and the next; SCATTERING */
    bool is_real, is_nontemporal;
    prefetch_quota quota;
} legs;

/* `row_stride` is that of the scalars. The same leg of the next row of butterflies is two on. */
WF_INLINE const char *gathered_row(const legs *at, int64_t place, size_t bytes) {
    for (size_t i = 0; i < bytes; i += WF_CACHE_LINE) {
        __builtin_prefetch(at->from + at->next_moved[place] * at->row_stride + at->near_ahead + i);
        if (at->prefetches_rows)
            prefetch(at->from + at->moved[place + 2] * at->row_stride + i);
    }
    return at->from + at->moved[place] * at->row_stride;
}

WF_INLINE vector gather_real(const legs *at, int64_t place) {
    const char *row = gathered_row(at, place, sizeof(vector));
    return at->moved[place] == WF_NO_COLUMN ? splat(0) : load(row);
}

WF_INLINE complex_vector gather(const legs *at, int64_t q) {
    int64_t span = at->span;
    WF_FORGET(span);
    int64_t place = 2 * q * span;
    if (at->is_real)
        return (complex_vector){gather_real(at, place), gather_real(at, place + 1)};
    if (at->moved[place] == WF_NO_COLUMN)
        return (complex_vector){splat(0), splat(0)};
    return load_complex(gathered_row(at, place, sizeof(complex_vector)));
}

WF_INLINE void scatter(const legs *at, int64_t q, complex_vector value) {
    int32_t re = at->moved[2 * q], im = at->moved[2 * q + 1];
    if (!at->is_real) {
        if (re != WF_NO_COLUMN)
            store_complex(at->rows[re >> 1] + at->offset, value, at->is_nontemporal);
        return;
    }
    if (re != WF_NO_COLUMN)
        put(at->rows[re] + at->offset, value.re, at->is_nontemporal);
    if (im != WF_NO_COLUMN)
        put(at->rows[im] + at->offset, value.im, at->is_nontemporal);
}

WF_INLINE complex_vector take(const legs *at, int64_t q) {
    if (at->variant == GATHERING)
        return gather(at, q);
    if (at->variant >= LAST)
        return ((const complex_vector *)at->from)[q];
    int64_t stride = at->from_stride;
    WF_FORGET(stride);
    return *(const complex_vector *)(at->from + q * stride);
}

WF_INLINE complex_vector scaled(const legs *at, complex_vector value) {
    return (complex_vector){value.re * splat(at->scale), value.im * splat(at->scale)};
}

WF_INLINE void give(const legs *at, int64_t q, complex_vector value) {
    if (at->variant == LAST) {
        at->to[q] = value;
    } else if (at->variant < LAST) {
        int64_t span = at->span;
        WF_FORGET(span);
        at->to[q * span] = q > 0 ? rotate(value, &at->twiddles[2 * (q - 1)]) : value;
    } else {
        scatter(at, q, scaled(at, value));
    }
}

WF_INLINE void pass_moment(legs *at, int moment) {
    spend_quota(&at->quota, moment);
}

#endif
