/* The loops of one stage, compiled for each radix and variant. */
#include "host/kernel/legs.h"

#include "host/kernel/one_butterfly.h"

WF_INLINE void run_butterfly(const stage_work *work, legs *at, int radix) {
    renew_claim(&at->quota, work->traffic, radix);
    one_butterfly(at, radix, work->stage->roots);
}

WF_INLINE void gathering_stage(const stage_work *work, int radix) {
    const tile_source *source = work->source;
    int64_t width = work->lines->from_width;
    int64_t tile_count = source->line_count / LANES, tile_bytes = width * (int64_t)sizeof(vector);
    legs at = {GATHERING,
               .span = work->stage->span,
               .twiddles = work->stage->twiddles,
               .prefetches_rows = source->prefetches,
               .row_stride = source->array.element_stride / width,
               .moved = work->lines->submatrices.before.moved,
               .is_real = width == 1};
    at.quota = claim_for_loop(work->traffic, at.span * tile_count, radix);
    for (int64_t j = 0; j < at.span; j++, at.twiddles += 2 * (radix - 1L), at.moved += 2)
        for (int64_t t = 0; t < tile_count; t++) {
            bool ends_row = t + 1 == tile_count;
            at.from = source->array.first + t * tile_bytes;
            at.to = work->tile + t * work->lines->tile_entries + j;
            at.next_moved = ends_row ? at.moved + 2 : at.moved;
            at.near_ahead = (ends_row ? -t : 1) * tile_bytes + WF_CACHE_LINE - 1;
            run_butterfly(work, &at, radix);
        }
}

WF_INLINE void twiddled_stage(const stage_work *work, int radix) {
    legs at = {TWIDDLED, .span = work->stage->span};
    at.from_stride = at.span * (int64_t)sizeof(complex_vector);
    at.quota = claim_for_loop(work->traffic, (work->end - work->begin) / radix, radix);
    const scalar *twiddles = work->stage->twiddles;
    complex_vector *end = work->tile + work->end;
    for (at.to = work->tile + work->begin; at.to < end; at.to += (radix - 1) * at.span) {
        at.twiddles = twiddles;
        for (int64_t j = 0; j < at.span; j++, at.to++, at.twiddles += 2 * (radix - 1L)) {
            at.from = (const char *)at.to;
            run_butterfly(work, &at, radix);
        }
    }
}

WF_INLINE void last_stage(const stage_work *work, int radix, stage_variant variant) {
    legs at = {variant, .is_real = work->lines->to_width == 1};
    if (variant != LAST) {
        at.rows = work->target->to.rows;
        at.offset = work->target->to.offset;
        at.is_nontemporal = work->target->to.is_nontemporal;
        at.scale = work->target->scale;
    }
    at.quota = claim_for_loop(work->traffic, (work->end - work->begin) / radix, radix);
    for (int64_t first = work->begin; first < work->end; first += radix) {
        at.to = work->tile + first;
        at.from = (const char *)at.to;
        if (variant == SCATTERING)
            at.moved = work->lines->submatrices.after.moved + 2 * first;
        run_butterfly(work, &at, radix);
    }
}

WF_INLINE void unrolled_stage(const stage_work *work, stage_variant variant, int radix) {
    if (variant == GATHERING)
        gathering_stage(work, radix);
    else if (variant == TWIDDLED)
        twiddled_stage(work, radix);
    else if (variant == LAST)
        last_stage(work, radix, LAST);
    else
        last_stage(work, radix, SCATTERING);
}

static void large_prime_stage(const stage_work *work) {
    int radix = work->stage->radix;
    int64_t span = work->stage->span;
    complex_vector x[WF_LARGEST_RADIX], sums[WF_LARGEST_RADIX / 2 + 1],
        differences[WF_LARGEST_RADIX / 2 + 1];
    for (int64_t first = work->begin; first < work->end; first += radix * span) {
        const scalar *twiddles = work->stage->twiddles;
        for (int64_t j = 0; j < span; j++, twiddles += 2 * (radix - 1L)) {
            complex_vector *leg = work->tile + first + j;
            for (int q = 0; q < radix; q++)
                x[q] = leg[q * span];
            odd_butterfly(x, radix, work->stage->roots, 1, sums, differences);
            for (int q = 0; q < radix; q++)
                give(&(legs){TWIDDLED, .to = leg, .span = span, .twiddles = twiddles}, q, x[q]);
            account(work->traffic, radix);
        }
    }
}

/* One function for each radix, so that each has the registers to itself. */
#define RADIX(n)                                                                                   \
    static void radix_##n(const stage_work *work, stage_variant variant) {                         \
        unrolled_stage(work, variant, n);                                                          \
    }
WF_FOR_EACH_RADIX(RADIX)

void run_butterflies(const stage_work *work, stage_variant variant) {
    static void (*const unrolled_radices[])(const stage_work *,
                                            stage_variant) = {WF_FOR_EACH_RADIX(WF_RADIX_ENTRY)};
    if (work->stage->radix > WF_LARGEST_UNROLLED_RADIX)
        large_prime_stage(work);
    else
        unrolled_radices[work->stage->radix](work, variant);
}
