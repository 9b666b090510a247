/* The loop along one row of a band's butterflies, compiled for each radix and form. */
#include "host/kernel/band.h"

enum { ENTRY_BYTES = sizeof(entry), AHEAD_BYTES = 8 * WF_CACHE_LINE };

typedef struct {
    band_form form;
    bool scales;
    char *first;
    int64_t stride, three_strides; /* with these, an address costs at most one instruction */
    char *rows[WF_LARGEST_UNROLLED_RADIX];
    int64_t offset; /* in the rows */
    const scalar *twiddles;
    vector scale;
} legs;

WF_INLINE entry *in_band(const legs *at, int64_t q) {
    char *base = at->first + q / 4 * 4 * at->stride;
    return (entry *)(base + (q % 4 == 3 ? at->three_strides : q % 4 * at->stride));
}

WF_INLINE entry take(const legs *at, int64_t q) {
    return at->form == INTO_BAND ? load_shuffled(at->rows[q] + at->offset) : *in_band(at, q);
}

WF_INLINE void give(const legs *at, int64_t q, entry value) {
    if (at->scales)
        value = (entry){value.re * at->scale, value.im * at->scale};
    if (at->form < LAST_IN_BAND && q > 0)
        value = rotate(value, &at->twiddles[2 * (q - 1)]);
    if (at->form == OUT_OF_BAND)
        store_shuffled(at->rows[q] + at->offset, value);
    else
        *in_band(at, q) = value;
}

/* A band runs no errands. */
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

WF_INLINE void run_row(const butterfly_row *row, int radix, band_form form, bool scales) {
    legs at = {form,
               scales,
               row->first,
               row->leg_stride,
               3 * row->leg_stride,
               .twiddles = row->twiddles,
               .scale = splat(row->scale)};
    WF_UNROLL
    for (int q = 0; q < radix; q++)
        at.rows[q] = form == INTO_BAND || form == OUT_OF_BAND ? row->rows[q] : NULL;
    const scalar *roots = row->roots;
    bool prefetches = form == INTO_BAND && row->prefetches;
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

WF_INLINE void run_form(const butterfly_row *row, int radix, band_form form) {
    if (form == INTO_BAND)
        run_row(row, radix, INTO_BAND, false);
    else if (form == WITHIN_BAND)
        run_row(row, radix, WITHIN_BAND, false);
    else if (form == LAST_IN_BAND)
        run_row(row, radix, LAST_IN_BAND, false);
    else if (row->scale == 1)
        run_row(row, radix, OUT_OF_BAND, false);
    else
        run_row(row, radix, OUT_OF_BAND, true);
}

#define RADIX(n)                                                                                   \
    static void radix_##n(const butterfly_row *row, band_form form) {                              \
        run_form(row, n, form);                                                                    \
    }
WF_FOR_EACH_RADIX(RADIX)

void run_band_butterflies(const butterfly_row *row, int radix, band_form form) {
    static void (*const radices[])(const butterfly_row *,
                                   band_form) = {WF_FOR_EACH_RADIX(WF_RADIX_ENTRY)};
    radices[radix](row, form);
}
