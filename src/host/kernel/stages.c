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

/* Where one butterfly's legs come from and go to. */
typedef struct {
    stage_form form;
    const char *from;
    int64_t from_stride; /* bytes between legs */
    int64_t near_ahead;  /* LOADING: bytes from a leg to what the next butterfly loads */
    entry *to;
    int64_t span;
    const scalar *twiddles;
    char *const *rows;
    const int32_t *result;
    int64_t offset;
    scalar scale;
} legs;

WF_INLINE entry take(const legs *at, int64_t q) {
    if (at->form != LOADING && at->form != TWIDDLED)
        return ((const entry *)at->from)[q];
    int64_t stride = at->from_stride;
    WF_FORGET(stride);
    const char *from = at->from + q * stride;
    if (at->form == TWIDDLED)
        return *(const entry *)from;
    for (size_t i = 0; i < sizeof(entry); i += WF_CACHE_LINE)
        __builtin_prefetch(from + at->near_ahead + i);
    return load_entry(from);
}

WF_INLINE void give(const legs *at, int64_t q, entry value) {
    if (at->form == LAST) {
        at->to[q] = value;
    } else if (at->form == LOADING || at->form == TWIDDLED) {
        int64_t span = at->span;
        WF_FORGET(span);
        at->to[q * span] = q > 0 ? rotate(value, &at->twiddles[2 * (q - 1)]) : value;
    } else {

        value = (entry){value.re * splat(at->scale), value.im * splat(at->scale)};
        store_entry(at->rows[at->result[q]] + at->offset, value, at->form == STREAMING);
    }
}

/* Sixteen entries fill all registers, so each is taken as late and given as early as can be. */
WF_INLINE void radix_16_butterfly(const legs *at) {
    entry halves[2][8];
    WF_UNROLL
    for (int half = 0; half < 2; half++) {
        WF_UNROLL
        for (int q = 0; q < 8; q++)
            halves[half][q] = take(at, 2 * q + half);
        butterfly_8(halves[half]);
    }
    WF_UNROLL
    for (int k = 0; k < 8; k++) {
        entry plus, minus;
        combine(halves[0][k], halves[1][k], k, &plus, &minus);
        give(at, k, plus);
        give(at, k + 8, minus);
    }
}

WF_INLINE void run_butterfly(const stage_work *work, const legs *at, int radix) {
    if (radix == 16) {
        radix_16_butterfly(at);
    } else {
        entry x[WF_LARGEST_UNROLLED_RADIX];
        WF_UNROLL
        for (int q = 0; q < radix; q++)
            x[q] = take(at, q);
        butterfly(x, radix, work->stage->roots);
        WF_UNROLL
        for (int q = 0; q < radix; q++)
            give(at, q, x[q]);
    }
    account(work->traffic, radix);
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
    int64_t stride = source->array.element_stride;
    int64_t tile_count = source->line_count / LANES;
    legs at = {LOADING, .span = work->stage->span, .twiddles = work->stage->twiddles};
    at.from_stride = at.span * stride;
    for (int64_t j = 0; j < at.span; j++, at.twiddles += 2 * (radix - 1L))
        for (int64_t t = 0; t < tile_count; t++) {
            at.from = source->array.first + j * stride + t * ENTRY_BYTES;
            at.to = work->tile + t * work->lines->tile_entries + j;
            at.near_ahead = ENTRY_BYTES;
            if (t + 1 == tile_count)
                at.near_ahead =
                    j + 1 < at.span ? stride - t * ENTRY_BYTES : ENTRY_BYTES - j * stride;
            at.near_ahead += WF_CACHE_LINE - 1;
            if (source->prefetches)
                prefetch_legs(at.from + stride, at.from_stride, radix);
            run_butterfly(work, &at, radix);
        }
}

WF_INLINE void twiddled_stage(const stage_work *work, int radix) {
    legs at = {TWIDDLED, .span = work->stage->span};
    at.from_stride = at.span * (int64_t)sizeof(entry);
    for (int64_t first = work->begin; first < work->end; first += radix * at.span) {
        at.twiddles = work->stage->twiddles;
        for (int64_t j = 0; j < at.span; j++, at.twiddles += 2 * (radix - 1L)) {
            at.to = work->tile + first + j;
            at.from = (const char *)at.to;
            run_butterfly(work, &at, radix);
        }
    }
}

WF_INLINE void last_stage(const stage_work *work, int radix, stage_form form) {
    legs at = {form, .rows = form == LAST ? NULL : work->target->to.rows,
               .offset = form == LAST ? 0 : work->target->to.offset,
               .scale = form == LAST ? 1 : work->target->scale};
    for (int64_t first = work->begin; first < work->end; first += radix) {
        at.to = work->tile + first;
        at.from = (const char *)at.to;
        at.result = work->lines->result + first;
        run_butterfly(work, &at, radix);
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
            entry *leg = work->tile + first + j;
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
