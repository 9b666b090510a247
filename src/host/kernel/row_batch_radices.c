/* The loop along one row of a row batch's butterflies, compiled for each radix and variant. */
#include "host/kernel/row_batch.h"

enum { ENTRY_BYTES = sizeof(complex_vector), AHEAD_BYTES = 8 * WF_CACHE_LINE };

typedef struct {
    row_batch_variant variant;
    bool scales;
    char *first;
    int64_t stride, three_strides; /* with these, an address costs at most one instruction */
    char *rows[WF_LARGEST_UNROLLED_RADIX];
    int64_t offset; /* in the rows */
    const scalar *twiddles;
    vector scale;
} legs;

WF_INLINE complex_vector *in_row_batch(const legs *at, int64_t q) {
    char *base = at->first + q / 4 * 4 * at->stride;
    return (complex_vector *)(base + (q % 4 == 3 ? at->three_strides : q % 4 * at->stride));
}

WF_INLINE complex_vector take(const legs *at, int64_t q) {
    return at->variant == INTO_ROW_BATCH ? load_shuffled(at->rows[q] + at->offset)
                                         : *in_row_batch(at, q);
}

WF_INLINE void give(const legs *at, int64_t q, complex_vector value) {
    if (at->scales)
        value = (complex_vector){value.re * at->scale, value.im * at->scale};
    if (at->variant < LAST_IN_ROW_BATCH && q > 0)
        value = rotate(value, &at->twiddles[2 * (q - 1)]);
    if (at->variant == OUT_OF_ROW_BATCH)
        store_shuffled(at->rows[q] + at->offset, value);
    else
        *in_row_batch(at, q) = value;
}

/* A row batch prefetches nothing between its legs. */
WF_INLINE void pass_moment(legs *at, int moment) {
    (void)at;
    (void)moment;
}

#include "host/kernel/one_butterfly.h"

WF_INLINE void prefetch_legs(char *const *rows, int radix, int64_t offset) {
    WF_UNROLL
    for (int q = 0; q < radix; q++)
        for (int i = 0; i < ENTRY_BYTES; i += WF_CACHE_LINE)
            prefetch(rows[q] + offset + i);
}

WF_INLINE void run_row(const butterfly_row *row, int radix, row_batch_variant variant,
                       bool scales) {
    legs at = {variant,
               scales,
               row->first,
               row->leg_stride,
               3 * row->leg_stride,
               .twiddles = row->twiddles,
               .scale = splat(row->scale)};
    WF_UNROLL
    for (int q = 0; q < radix; q++)
        at.rows[q] = variant == INTO_ROW_BATCH || variant == OUT_OF_ROW_BATCH ? row->rows[q] : NULL;
    const scalar *roots = row->roots;
    bool prefetches = variant == INTO_ROW_BATCH && row->prefetches;
    int64_t bytes = row->bytes, ahead = wf_min(AHEAD_BYTES, bytes);
    for (int64_t done = 0; done < bytes; done += ENTRY_BYTES, at.first += ENTRY_BYTES) {
        at.offset = wf_min(done, bytes - ENTRY_BYTES);
        WF_FORGET(at.first);
        WF_FORGET(at.stride);
        WF_FORGET(at.three_strides);
        bool is_past_row = done + ahead >= bytes;
        if (prefetches)
            prefetch_legs(is_past_row ? row->next_rows : row->rows, radix,
                          done + ahead - (is_past_row ? bytes : 0));
        one_butterfly(&at, radix, roots);
    }
}

WF_INLINE void run_variant(const butterfly_row *row, int radix, row_batch_variant variant) {
    if (variant == INTO_ROW_BATCH)
        run_row(row, radix, INTO_ROW_BATCH, false);
    else if (variant == WITHIN_ROW_BATCH)
        run_row(row, radix, WITHIN_ROW_BATCH, false);
    else if (variant == LAST_IN_ROW_BATCH)
        run_row(row, radix, LAST_IN_ROW_BATCH, false);
    else if (row->scale == 1)
        run_row(row, radix, OUT_OF_ROW_BATCH, false);
    else
        run_row(row, radix, OUT_OF_ROW_BATCH, true);
}

#define RADIX(n)                                                                                   \
    static void radix_##n(const butterfly_row *row, row_batch_variant variant) {                   \
        run_variant(row, n, variant);                                                              \
    }
WF_FOR_EACH_RADIX(RADIX)

void run_row_batch_butterflies(const butterfly_row *row, int radix, row_batch_variant variant) {
    static void (*const radices[])(const butterfly_row *,
                                   row_batch_variant) = {WF_FOR_EACH_RADIX(WF_RADIX_ENTRY)};
    radices[radix](row, variant);
}
