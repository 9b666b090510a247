/* Transforming a panel, tile by tile: real lines, mixes, Bluestein's method and foreign engines
 * around the stages. Exports this build's table. */
#include "host/kernel/parts.h"

/* Bluestein's method. The second transform runs forward too, so its results are read in reverse. */
static void convolve_with_chirp(const wf_lines *lines, entry *tile, wf_traffic *traffic) {
    const scalar *chirp = lines->chirp;
    const scalar *spectrum = lines->chirp_spectrum;
    entry *product = tile + lines->size;
    for (int64_t j = 0; j < lines->size; j++)
        tile[j] = j < lines->points ? rotate(tile[j], &chirp[2 * j]) : (entry){splat(0), splat(0)};
    run_stages(lines, 0, tile, NULL, traffic);
    for (int64_t k = 0; k < lines->size; k++)
        product[k] = rotate(tile[lines->position[k]], &spectrum[2 * k]);
    run_stages(lines, 0, product, NULL, traffic);
    for (int64_t k = 0; k < lines->points; k++)
        tile[k] = rotate(product[lines->position[k ? lines->size - k : 0]], &chirp[2 * k]);
}

static void run_foreign_engine(const wf_lines *lines, entry *tile) {
    for (int64_t j = 0; j < lines->points; j++)
        store_entry((char *)&tile[j], tile[j], false);
    lines->format.engine->execute(lines->foreign_plan, WF_SINGLE, tile);
    for (int64_t k = 0; k < lines->points; k++)
        tile[k] = load_entry((const char *)&tile[k]);
}

/* Mixes frequencies k and points - k: see wf_make_real_twiddles. */
WF_INLINE void mix_pair(entry *low, entry *high, const scalar *twiddle, vector factor) {
    entry even = {low->re + high->re, low->im - high->im};
    entry odd = rotate((entry){low->re - high->re, low->im + high->im}, twiddle);
    *high = (entry){multiply_sub(even.re, factor, odd.re),
                    negated_multiply_add(even.im, factor, odd.im)};
    *low = (entry){multiply_add(even.re, factor, odd.re), multiply_add(even.im, factor, odd.im)};
}

static void finish_half_spectrum(const wf_lines *lines, entry *tile, wf_traffic *traffic) {
    const scalar *twiddles = lines->real_twiddles;
    entry first = tile[0];
    tile[0] = (entry){first.re + first.im, splat(0)};
    tile[lines->points] = (entry){first.re - first.im, splat(0)};
    for (int64_t k = 1; k <= lines->points / 2; k++) {
        mix_pair(&tile[lines->slot[k]], &tile[lines->slot[lines->points - k]], &twiddles[2 * k],
                 splat((scalar)0.5));
        account(traffic, 2);
    }
}

static void begin_from_half_spectrum(const wf_lines *lines, entry *tile, wf_traffic *traffic) {
    const scalar *twiddles = lines->real_twiddles;
    vector last = tile[lines->points].re;
    tile[0] = (entry){tile[0].re + last, tile[0].re - last};
    for (int64_t k = 1; k <= lines->points / 2; k++) {
        mix_pair(&tile[k], &tile[lines->points - k], &twiddles[2 * k], splat(1));
        account(traffic, 2);
    }
}

/* A real line of odd length is transformed as a complex one. Pairing two lines would halve the
 * work, but make each one's bits depend on its neighbour. */
static void widen_odd_line(const wf_lines *lines, entry *tile) {
    tile[0].im = splat(0);
    for (int64_t k = 1; k < lines->points; k++) {
        if (lines->kind == WF_REAL_TO_COMPLEX)
            tile[k].im = splat(0);
        else if (k > lines->points / 2)
            tile[k] = (entry){tile[lines->points - k].re, -tile[lines->points - k].im};
    }
}

static void apply_twist(const wf_panel *panel, int64_t first_line, entry *tile) {
    const wf_twist *twist = panel->twist;
    const entry *by_lane = twist->by_lane;
    for (int64_t k = 0; k < panel->lines->points; k++) {
        int64_t power = k * first_line;
        const double *low = &twist->low[2 * (power & (((int64_t)1 << twist->shift) - 1))];
        const double *high = &twist->high[2 * (power >> twist->shift)];
        scalar common[2] = {(scalar)(low[0] * high[0] - low[1] * high[1]),
                            (scalar)(low[0] * high[1] + low[1] * high[0])};
        entry *value = &tile[panel->lines->slot[k]];
        *value = multiply(*value, rotate(by_lane[k], common));
    }
}

static bool can_fuse(const wf_lines *lines, int stage) {
    return lines->kind == WF_COMPLEX_LINES && !lines->parts && !lines->chirp &&
           lines->stage_count > 0 && lines->stages[stage].radix <= WF_LARGEST_UNROLLED_RADIX;
}

static bool fuses_loads(const wf_panel *panel) {
    return panel->lines->stage_count > 1 && can_fuse(panel->lines, 0) &&
           panel->from.line_stride == 2L * SCALAR_BYTES;
}

static bool fuses_stores(const wf_panel *panel) {
    return panel->to.rows && !panel->twist && can_fuse(panel->lines, panel->lines->stage_count - 1);
}

static void run_complex_transform(const wf_lines *lines, entry *tile, int stages_done,
                                  wf_traffic *traffic) {
    if (lines->foreign_plan)
        run_foreign_engine(lines, tile);
    else if (lines->chirp)
        convolve_with_chirp(lines, tile, traffic);
    else
        run_stages(lines, stages_done, tile, NULL, traffic);
}

static void run_between_mixes(const wf_lines *lines, entry *tile, wf_traffic *traffic) {
    const wf_mixes *mixes = &lines->mixes;
    for (int part = 0; part < lines->parts; part++, tile += lines->part_entries) {
        vector *vectors = &tile->re;
        for (int64_t i = 0; i < mixes->zero_count; i++)
            vectors[mixes->zeros[i]] = splat(0);
        run_mixes(mixes->before, vectors, traffic);
        run_complex_transform(lines, tile, 0, traffic);
        run_mixes(mixes->after, vectors, traffic);
    }
}

/* Takes a loaded tile, which has been through `stages_done`, all the way to memory. */
static void finish_tile(const wf_panel *panel, int64_t first_line, int line_count, entry *tile,
                        int stages_done, wf_traffic *traffic) {
    const wf_lines *lines = panel->lines;
    tile_target target = {panel->to, line_count, (scalar)panel->scale};
    if (panel->to.rows)
        target.to.offset += first_line * lines->to_width * SCALAR_BYTES;
    else
        target.to.array.first += first_line * panel->to.array.line_stride;
    if (line_count == LANES && fuses_stores(panel)) {
        run_stages(lines, stages_done, tile, &target, traffic);
        return;
    }
    if (lines->kind != WF_COMPLEX_LINES && !lines->real_twiddles)
        widen_odd_line(lines, tile);
    else if (lines->kind == WF_COMPLEX_TO_REAL)
        begin_from_half_spectrum(lines, tile, traffic);
    if (lines->parts)
        run_between_mixes(lines, tile, traffic);
    else
        run_complex_transform(lines, tile, stages_done, traffic);
    if (lines->kind == WF_REAL_TO_COMPLEX && lines->real_twiddles)
        finish_half_spectrum(lines, tile, traffic);
    if (panel->twist)
        apply_twist(panel, panel->first_line + first_line, tile);
    store_tile(lines, tile, &target, traffic);
}

static void transform_lines(const wf_panel *panel, int64_t done, int64_t end, wf_traffic *traffic) {
    const wf_lines *lines = panel->lines;
    while (done < end) {
        int64_t left = end - done;
        tile_source source = {panel->from, panel->loads_whole_rows ? left : wf_min(LANES, left),
                              panel->loads_whole_rows};
        source.array.first += done * panel->from.line_stride;
        bool fuses = left >= LANES && fuses_loads(panel);
        if (fuses) {
            source.line_count -= source.line_count % LANES;
            load_through_first_stage(lines, &source, panel->tiles, traffic);
        } else {
            load_tiles(lines, &source, panel->tiles, traffic);
        }
        entry *tile = panel->tiles;
        for (int64_t line = 0; line < source.line_count; line += LANES, tile += lines->tile_entries)
            finish_tile(panel, done + line, (int)wf_min(LANES, source.line_count - line), tile,
                        fuses, traffic);
        done += source.line_count;
    }
}

static void transform(const wf_panel *panel, wf_traffic *traffic) {
    transform_lines(panel, 0, panel->head_lines, traffic);
    transform_lines(panel, panel->head_lines, panel->line_count, traffic);
}

static int64_t tile_work(const wf_panel *panel) {
    const wf_lines *lines = panel->lines;
    int64_t work = lines->size * lines->stage_count * (lines->chirp ? 2 : 1);
    for (int size = 2; size <= WF_MOST_TERMS; size *= 2)
        work +=
            (lines->mixes.before[size / 2].count + lines->mixes.after[size / 2].count) * size / 2;
    work = work * wf_max(1, lines->parts) + (lines->real_twiddles ? lines->points : 0);
    work += fuses_loads(panel) ? 0 : lines->from_count * lines->from_width / 2;
    return work + (fuses_stores(panel) ? 0 : lines->to_count * lines->to_width / 2);
}

const wf_kernel WF_OWN(kernel) = {WF_VECTOR_SET, LANES,       transform,     tile_work,
                                  drain,         fence,       multiply_line, scale_line,
                                  mix_real_line, mirror_line, map_line,      combine_runs};
