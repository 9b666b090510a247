/* Transforming contiguous lines, two at a time, in the intraline tiles of host/plan_1d/intraline.h.
 */
#include "host/kernel/butterflies.h"
#include "host/kernel/prefetch.h"

/* HALF neighbouring butterflies of the first stage, of both lines. */
typedef struct {
    const char *from, *other_from;
    int count; /* of butterflies, at most HALF */
    int64_t span;
    int64_t from_stride; /* bytes between legs */
    const char *twiddles;
    complex_vector *to;
    prefetch_quota quota;
} group;

WF_INLINE complex_vector take(const group *at, int64_t q) {
    int64_t stride = at->from_stride;
    WF_FORGET(stride);
    const char *from = at->from + q * stride, *other = at->other_from + q * stride;
    complex_vector value;
    if (at->count == HALF)
        split(load(from), load(other), &value.re, &value.im);
    else
        split(load_some(from, 2 * at->count), load_some(other, 2 * at->count), &value.re,
              &value.im);
    return value;
}

/* Makes the results with the digits from block * HALF on the lanes of that block of the tile. */
WF_INLINE void give_block(group *at, const complex_vector *results, int radix, int block,
                          int blocks_done, wefft_direction direction) {
    vector re[HALF], im[HALF];
    WF_UNROLL
    for (int lane = 0; lane < HALF; lane++) {
        int q = wf_digit_of_leg(block * HALF + lane, radix, direction);
        const char *twiddle = at->twiddles + (q - 1L) * (int64_t)sizeof(vector);
        complex_vector value = results[q];
        if (q > 0) {
            complex_vector factor;
            load_twice(twiddle, &factor.re, &factor.im);
            value = multiply(value, factor);
        }
        re[lane] = value.re;
        im[lane] = value.im;
        spend_quota(&at->quota, radix + blocks_done * HALF + lane);
    }
    transpose_split(re);
    transpose_split(im);
    complex_vector *to = at->to + block * at->span;
    WF_UNROLL
    for (int j = 0; j < HALF; j++)
        if (j < at->count)
            to[j] = (complex_vector){re[j], im[j]};
}

/* Sixteen entries fill all registers, so the blocks leave as soon as they are complete. */
WF_INLINE void radix_16_group(group *at, wefft_direction direction) {
    complex_vector halves[2][8], results[16];
    WF_UNROLL
    for (int half = 0; half < 2; half++) {
        WF_UNROLL
        for (int q = 0; q < 8; q++) {
            halves[half][q] = take(at, 2 * q + half);
            spend_quota(&at->quota, 8 * half + q);
        }
        butterfly_8(halves[half]);
    }
    WF_UNROLL
    for (int block = 0; block < 8 / HALF; block++) {
        WF_UNROLL
        for (int lane = 0; lane < HALF; lane++) {
            int k = wf_digit_of_leg(block * HALF + lane, 8, direction);
            combine(halves[0][k], halves[1][k], k, &results[k], &results[k + 8]);
        }
        give_block(at, results, 16, block, 2 * block, direction);
        give_block(at, results, 16, block + 8 / HALF, 2 * block + 1, direction);
    }
}

WF_INLINE void run_group(group *at, int radix, const scalar *roots, wefft_direction direction) {
    if (radix == 16) {
        radix_16_group(at, direction);
        return;
    }
    complex_vector x[WF_LARGEST_UNROLLED_RADIX];
    WF_UNROLL
    for (int q = 0; q < radix; q++) {
        x[q] = take(at, q);
        spend_quota(&at->quota, q);
    }
    butterfly(x, radix, roots);
    WF_UNROLL
    for (int block = 0; block < radix / HALF; block++)
        give_block(at, x, radix, block, block, direction);
}

/* Of each leg, so many groups are copied at a time. Legs collide only where that divides them. */
enum { COPIED_GROUPS = 4 * WF_CACHE_LINE / (int)sizeof(vector) };

WF_INLINE void copy_legs(group *at, const char *from, int64_t gap, int radix,
                         vector copies[][COPIED_GROUPS]) {
    for (int line = 0; line < 2; line++)
        for (int q = 0; q < radix; q++) {
            const char *leg = from + line * gap + q * at->span * COMPLEX_BYTES;
            WF_UNROLL
            for (size_t i = 0; i < COPIED_GROUPS; i++)
                copies[line * radix + q][i] = load(leg + i * sizeof(vector));
        }
    at->from = (const char *)copies[0];
    at->other_from = (const char *)copies[radix];
    at->from_stride = sizeof *copies;
}

WF_INLINE void run_groups(const wf_panel *panel, line_pairs from, int radix,
                          wefft_direction direction, wf_traffic *traffic) {
    const wf_butterflies *stage = panel->lines->stages;
    complex_vector *tile = panel->tiles;
    bool copies_legs = IS_NARROW && panel->intraline->copies_legs;
    vector copies[2 * WF_LARGEST_UNROLLED_RADIX][COPIED_GROUPS];
    group at = {.span = stage->span,
                .quota =
                    claim_for_loop(traffic, from.pairs * wf_divide_up(stage->span, HALF), radix)};
    for (int64_t left = from.pairs; left > 0; left--, from.first += 2 * from.gap) {
        at = (group){from.first,
                     from.first + from.gap,
                     HALF,
                     at.span,
                     at.span * COMPLEX_BYTES,
                     panel->intraline->twiddles,
                     tile,
                     at.quota};
        tile += radix / HALF * at.span;
        for (int64_t groups = at.span / HALF; groups > 0; groups--) {
            if (copies_legs && groups % COPIED_GROUPS == 0)
                copy_legs(&at, from.first + (at.span - groups * HALF) * COMPLEX_BYTES, from.gap,
                          radix, copies);
            renew_claim(&at.quota, traffic, radix);
            run_group(&at, radix, stage->roots, direction);
            at.from += sizeof(vector);
            at.other_from += sizeof(vector);
            at.twiddles += (radix - 1) * sizeof(vector);
            at.to += HALF;
        }
        at.count = (int)(at.span % HALF);
        if (at.count == 0)
            continue;
        renew_claim(&at.quota, traffic, radix);
        run_group(&at, radix, stage->roots, direction);
    }
}

WF_INLINE void run_directed(const wf_panel *panel, line_pairs from, int radix,
                            wf_traffic *traffic) {
    if (radix % HALF != 0)
        return;
    if (panel->lines->stage_direction == WEFFT_FORWARD)
        run_groups(panel, from, radix, WEFFT_FORWARD, traffic);
    else
        run_groups(panel, from, radix, WEFFT_BACKWARD, traffic);
}

static void run_first_stage(const wf_panel *panel, const line_pairs *from, wf_traffic *traffic) {
    int radix = panel->lines->stages->radix;
    if (radix == 4)
        run_directed(panel, *from, 4, traffic);
    else if (radix == 8)
        run_directed(panel, *from, 8, traffic);
    else if (radix == 12)
        run_directed(panel, *from, 12, traffic);
    else
        run_directed(panel, *from, 16, traffic);
}

static void store_in_order(const wf_panel *panel, const int32_t *order,
                           const intraline_target *target) {
    const complex_vector *tile = panel->tiles;
    int64_t entries = panel->lines->points / HALF, gap = target->lines.gap;
    vector scale = splat(target->scale);
    for (int64_t pair = 0; pair < target->lines.pairs; pair++, tile += entries) {
        char *to = target->lines.first + 2 * pair * gap;
        for (int64_t i = 0; i < entries; i++, to += sizeof(vector)) {
            vector low, high;
            join(tile[order[i]].re * scale, tile[order[i]].im * scale, &low, &high);
            store(to, low);
            store(to + gap, high);
        }
    }
}

static void r2c_lines(const wf_plan_1d *lines, int64_t count, const line_pairs *to,
                      const line_pairs *from, wf_traffic *traffic) {
    for (int64_t i = 0; i < count; i++) {
        r2c_step_line(to->first + i * to->gap, from->first + i * from->gap, lines->points,
                      lines->real_twiddles, lines->stage_direction);
        account(traffic, lines->points / LANES);
    }
}

static line_pairs pairs_of(char *first, int64_t gap, int64_t count) {
    return (line_pairs){first, wf_divide_up(count, 2), count > 1 ? gap : 0};
}

/* An even count of lines, or one. Real ones pass through spare lines after the tiles. */
static void transform_pairs(const wf_panel *panel, int64_t first, int64_t count,
                            wf_traffic *traffic) {
    const wf_plan_1d *lines = panel->lines;
    const wf_line_array *source = &panel->from, *target = &panel->to.array;
    int64_t line_bytes = panel->intraline->line_bytes;
    line_pairs from =
        pairs_of(source->first + first * source->line_stride, source->line_stride, count);
    line_pairs to =
        pairs_of(target->first + first * target->line_stride, target->line_stride, count);
    line_pairs spare =
        pairs_of((char *)panel->tiles + panel->lines_together * line_bytes, line_bytes, count);
    intraline_target results = {to, panel->intraline->places, (scalar)panel->scale};
    if (lines->kind == WF_COMPLEX_TO_REAL) {
        r2c_lines(lines, count, &spare, &from, traffic);
        from = spare;
    } else if (lines->kind == WF_REAL_TO_COMPLEX) {
        results = (intraline_target){spare, results.places, 1};
    }
    run_first_stage(panel, &from, traffic);
    run_intraline_stages(lines, panel->tiles, &results, traffic);
    if (panel->intraline->order)
        store_in_order(panel, panel->intraline->order, &results);
    if (lines->kind != WF_REAL_TO_COMPLEX)
        return;
    r2c_lines(lines, count, &to, &spare, traffic);
    for (int64_t i = 0; i < count && panel->scale != 1; i++)
        scale_line(to.first + i * to.gap, 2 * lines->to_count, panel->scale);
}

void transform_intraline(const wf_panel *panel, wf_traffic *traffic) {
    for (int64_t done = 0, count; done < panel->line_count; done += count) {
        count = wf_min(panel->lines_together, panel->line_count - done);
        count -= count > 1 ? count % 2 : 0;
        transform_pairs(panel, done, count, traffic);
    }
}
