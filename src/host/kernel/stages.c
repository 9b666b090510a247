/* The stages of the built-in engine. The first may load from memory and the last may store to it,
 * which saves two trips through the tile and changes no operation on the numbers. */
#include "host/kernel/butterflies.h"
#include "host/kernel/parts.h"

/* Blocks up to this size go through all remaining stages together, in the first-level cache. */
enum { RESIDENT_BYTES = 16 * 1024 };

typedef enum { LOADING, TWIDDLED, LAST, STORING, STREAMING } stage_form;

typedef struct {
    const wf_lines *lines;
    const wf_butterflies *stage;
    entry *tile;
    int64_t begin, end; /* the entries to work on */
    const tile_source *source;
    const tile_target *target;
    wf_traffic *traffic;
} stage_work;

WF_INLINE void store_twiddled(entry *to, int64_t span, const entry *x, int radix,
                              const scalar *twiddles) {
    to[0] = x[0];
    WF_UNROLL
    for (int64_t q = 1; q < radix; q++) {
        to += span;
        WF_FORGET(to);
        *to = rotate(x[q], &twiddles[2 * (q - 1)]);
    }
}

WF_INLINE void prefetch_legs(const char *leg, int64_t leg_stride, int radix) {
    WF_UNROLL
    for (int q = 0; q < radix; q++, leg += leg_stride) {
        WF_FORGET(leg);
        for (size_t i = 0; i < sizeof(entry); i += WF_CACHE_LINE)
            prefetch(leg + i);
    }
}

WF_INLINE void loading_stage(const stage_work *work, int radix) {
    enum { ENTRY_BYTES = sizeof(entry) };
    const tile_source *source = work->source;
    int64_t span = work->stage->span;
    int64_t leg_stride = span * source->array.element_stride;
    int64_t tile_count = source->line_count / LANES;
    int64_t tile_entries = work->lines->tile_entries;
    const scalar *twiddles = work->stage->twiddles;
    for (int64_t j = 0; j < span; j++, twiddles += 2 * (radix - 1L))
        for (int64_t t = 0; t < tile_count; t++) {
            const char *from =
                source->array.first + j * source->array.element_stride + t * ENTRY_BYTES;
            entry x[WF_LARGEST_UNROLLED_RADIX];
            if (source->prefetches)
                prefetch_legs(from + source->array.element_stride, leg_stride, radix);
            WF_UNROLL
            for (int q = 0; q < radix; q++, from += leg_stride) {
                WF_FORGET(from);
                x[q] = load_entry(from);
            }
            butterfly(x, radix, work->stage->roots);
            store_twiddled(work->tile + t * tile_entries + j, span, x, radix, twiddles);
            account(work->traffic, radix);
        }
}

WF_INLINE void twiddled_stage(const stage_work *work, int radix) {
    int64_t span = work->stage->span;
    entry *end = work->tile + work->end;
    for (entry *block = work->tile + work->begin; block < end; block += radix * span) {
        const scalar *twiddles = work->stage->twiddles;
        for (int64_t j = 0; j < span; j++, twiddles += 2 * (radix - 1L)) {
            entry x[WF_LARGEST_UNROLLED_RADIX];
            const entry *leg = block + j;
            WF_UNROLL
            for (int q = 0; q < radix; q++, leg += span) {
                WF_FORGET(leg);
                x[q] = *leg;
            }
            butterfly(x, radix, work->stage->roots);
            store_twiddled(block + j, span, x, radix, twiddles);
            account(work->traffic, radix);
        }
    }
}

WF_INLINE void last_stage(const stage_work *work, int radix, stage_form form) {
    const tile_target *target = work->target;
    for (int64_t first = work->begin; first < work->end; first += radix) {
        entry *block = work->tile + first;
        entry x[WF_LARGEST_UNROLLED_RADIX];
        WF_UNROLL
        for (int q = 0; q < radix; q++)
            x[q] = block[q];
        butterfly(x, radix, work->stage->roots);
        if (form != LAST && target->scale != 1) {
            WF_UNROLL
            for (int q = 0; q < radix; q++)
                x[q] = (entry){x[q].re * splat(target->scale), x[q].im * splat(target->scale)};
        }
        const int32_t *result = work->lines->result + first;
        char *const *rows = form == LAST ? NULL : target->to.rows;
        int64_t offset = form == LAST ? 0 : target->to.offset;
        WF_UNROLL
        for (int q = 0; q < radix; q++) {
            if (form == LAST)
                block[q] = x[q];
            else
                store_entry(rows[result[q]] + offset, x[q], form == STREAMING);
        }
        account(work->traffic, radix);
    }
}

WF_INLINE void unrolled_stage(const stage_work *work, stage_form form, int radix) {
    if (form == LOADING)
        loading_stage(work, radix);
    else if (form == TWIDDLED)
        twiddled_stage(work, radix);
    else if (form == LAST)
        last_stage(work, radix, LAST);
    else if (form == STORING)
        last_stage(work, radix, STORING);
    else
        last_stage(work, radix, STREAMING);
}

static void large_prime_stage(const stage_work *work) {
    int radix = work->stage->radix;
    int64_t span = work->stage->span;
    entry x[WF_LARGEST_RADIX], sums[WF_LARGEST_RADIX / 2 + 1],
        differences[WF_LARGEST_RADIX / 2 + 1];
    for (int64_t first = work->begin; first < work->end; first += radix * span) {
        const scalar *twiddles = work->stage->twiddles;
        for (int64_t j = 0; j < span; j++, twiddles += 2 * (radix - 1L)) {
            entry *legs = work->tile + first + j;
            for (int q = 0; q < radix; q++)
                x[q] = legs[q * span];
            odd_butterfly(x, radix, work->stage->roots, 1, sums, differences);
            store_twiddled(legs, span, x, radix, twiddles);
            account(work->traffic, radix);
        }
    }
}

/* One function for each radix, so that each has the registers to itself. */
#define RADIX(n)                                                                                   \
    static void radix_##n(const stage_work *work, stage_form form) {                               \
        unrolled_stage(work, form, n);                                                             \
    }
// clang-format off
RADIX(2) RADIX(3) RADIX(4) RADIX(5) RADIX(6) RADIX(7) RADIX(8) RADIX(9)
RADIX(10) RADIX(11) RADIX(12) RADIX(13) RADIX(14) RADIX(15) RADIX(16)

static void (*const unrolled_radices[WF_LARGEST_UNROLLED_RADIX + 1])(const stage_work *, stage_form) = {
    NULL, NULL, radix_2, radix_3, radix_4, radix_5, radix_6, radix_7, radix_8, radix_9,
    radix_10, radix_11, radix_12, radix_13, radix_14, radix_15, radix_16};
// clang-format on

static void run_stage(const stage_work *work) {
    stage_form form = LAST;
    if (work->target)
        form = work->target->to.streams ? STREAMING : STORING;
    if (work->stage->radix > WF_LARGEST_UNROLLED_RADIX)
        large_prime_stage(work);
    else
        unrolled_radices[work->stage->radix](work, work->stage->span > 1 ? TWIDDLED : form);
}

/* Depth first: a block is finished before the next is begun, once the whole would leave the cache.
 */
static void descend(stage_work *work, const wf_butterflies *stage, int64_t begin, int64_t end) {
    const wf_butterflies *last = work->lines->stages + work->lines->stage_count - 1;
    int64_t block = stage->radix * stage->span;
    if (stage < last && end - begin > wf_max(block, RESIDENT_BYTES / sizeof(entry))) {
        for (; begin < end; begin += block)
            descend(work, stage, begin, begin + block);
        return;
    }
    work->stage = stage;
    work->begin = begin;
    work->end = end;
    run_stage(work);
    if (stage < last)
        descend(work, stage + 1, begin, end);
}

void load_through_first_stage(const wf_lines *lines, const tile_source *source, entry *tiles,
                              wf_traffic *traffic) {
    stage_work work = {lines, lines->stages, tiles, .source = source, .traffic = traffic};
    unrolled_radices[work.stage->radix](&work, LOADING);
}

void run_stages(const wf_lines *lines, int first, entry *tile, const tile_target *target,
                wf_traffic *traffic) {
    stage_work work = {lines, .tile = tile, .target = target, .traffic = traffic};
    if (first < lines->stage_count)
        descend(&work, lines->stages + first, 0, lines->size);
}
