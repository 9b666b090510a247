/* Transforming a panel, tile by tile: real lines, submatrices, Bluestein's method and foreign
 * engines around the stages. Exports this build's table. */
#include "host/kernel/butterflies.h"
#include "host/kernel/parts.h"

/* Bluestein's method. The second transform runs forward too, so its results are read in reverse. */
static void convolve_with_chirp(const wf_plan_1d *lines, complex_vector *tile,
                                wf_traffic *traffic) {
    const scalar *chirp = lines->chirp;
    const scalar *spectrum = lines->kernel_spectrum;
    complex_vector *product = tile + lines->size;
    for (int64_t j = 0; j < lines->size; j++)
        tile[j] = j < lines->points ? rotate(tile[j], &chirp[2 * j])
                                    : (complex_vector){splat(0), splat(0)};
    run_stages(lines, 0, tile, traffic);
    for (int64_t k = 0; k < lines->size; k++)
        product[k] = rotate(tile[lines->position[k]], &spectrum[2 * k]);
    run_stages(lines, 0, product, traffic);
    for (int64_t k = 0; k < lines->points; k++)
        tile[k] = rotate(product[lines->position[k ? lines->size - k : 0]], &chirp[2 * k]);
}

/* Rader's method, whose results stay where the second transform leaves them. Point 0 joins every
 * frequency through the product's first entry. */
static void convolve_in_cycle(const wf_plan_1d *lines, complex_vector *tile, wf_traffic *traffic) {
    const scalar *spectrum = lines->kernel_spectrum;
    const int32_t *powers = lines->powers, *position = lines->position;
    int64_t size = lines->size;
    complex_vector *cycle = tile + lines->points + 1, *product = tile + 1;
    for (int64_t q = 0; q < size; q++)
        cycle[q ? size - q : 0] = tile[powers[q]];
    run_stages(lines, 0, cycle, traffic);
    for (int64_t k = 0; k < size; k++)
        product[k] = rotate(cycle[position[k]], &spectrum[2 * k]);
    product[0] = add(product[0], tile[0]);
    tile[0] = add(tile[0], cycle[0]);
    run_stages(lines, 0, product, traffic);
}

static void run_foreign_engine(const wf_plan_1d *lines, complex_vector *tile) {
    for (int64_t j = 0; j < lines->points; j++)
        store_complex((char *)&tile[j], tile[j], false);
    lines->format.engine->execute(lines->foreign_plan, WF_SINGLE, tile);
    for (int64_t k = 0; k < lines->points; k++)
        tile[k] = load_complex((const char *)&tile[k]);
}

static void finish_half_spectrum(const wf_plan_1d *lines, complex_vector *tile,
                                 wf_traffic *traffic) {
    const scalar *twiddles = lines->real_twiddles;
    complex_vector first = tile[0];
    tile[0] = (complex_vector){first.re + first.im, splat(0)};
    tile[lines->points] = (complex_vector){first.re - first.im, splat(0)};
    for (int64_t k = 1; k <= lines->points / 2; k++) {
        r2c_pair(&tile[lines->slot[k]], &tile[lines->slot[lines->points - k]],
                 splat_complex(&twiddles[2 * k]), splat((scalar)0.5));
        if (k % SUBMATRICES_TOGETHER == 0)
            account(traffic, 2L * SUBMATRICES_TOGETHER);
    }
}

static void begin_from_half_spectrum(const wf_plan_1d *lines, complex_vector *tile,
                                     wf_traffic *traffic) {
    const scalar *twiddles = lines->real_twiddles;
    vector last = tile[lines->points].re;
    tile[0] = (complex_vector){tile[0].re + last, tile[0].re - last};
    for (int64_t k = 1; k <= lines->points / 2; k++) {
        r2c_pair(&tile[k], &tile[lines->points - k], splat_complex(&twiddles[2 * k]), splat(1));
        if (k % SUBMATRICES_TOGETHER == 0)
            account(traffic, 2L * SUBMATRICES_TOGETHER);
    }
}

/* A real line of odd length is transformed as a complex one. Pairing two lines would halve the
 * work, but make each one's bits depend on its neighbour. */
static void widen_odd_line(const wf_plan_1d *lines, complex_vector *tile) {
    tile[0].im = splat(0);
    for (int64_t k = 1; k < lines->points; k++) {
        if (lines->kind == WF_REAL_TO_COMPLEX)
            tile[k].im = splat(0);
        else if (k > lines->points / 2)
            tile[k] = (complex_vector){tile[lines->points - k].re, -tile[lines->points - k].im};
    }
}

static bool twiddles_source(const wf_panel *panel) {
    return panel->twiddle.tables && panel->twiddle.precedes;
}

static bool twiddles_result(const wf_panel *panel) {
    return panel->twiddle.tables && !panel->twiddle.precedes;
}

/* w^(k * column), for each lane's column. */
static complex_vector lane_roots(const wf_twiddles *twiddles, int64_t k,
                                 const int64_t columns[LANES]) {
    scalar re[LANES], im[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        int64_t power = k * columns[lane];
        const double *low = &twiddles->low[2 * (power & (((int64_t)1 << twiddles->shift) - 1))];
        const double *high = &twiddles->high[2 * (power >> twiddles->shift)];
        re[lane] = (scalar)(high[0] + (low[0] * high[0] - low[1] * high[1]));
        im[lane] = (scalar)(high[1] + (low[0] * high[1] + low[1] * high[0]));
    }
    return (complex_vector){load((const char *)re), load((const char *)im)};
}

/* Each factor is the product of one for the start of k's block and one for its place in it. So a
 * tile looks up few of them, and a line's factors do not depend on its lane or its neighbours. */
static void apply_twiddles(const wf_panel *panel, int64_t first_line, complex_vector *tile) {
    enum { LONGEST_BLOCK = 64 };
    const wf_plan_1d *lines = panel->lines;
    const wf_panel_twiddle *twiddle = &panel->twiddle;
    int64_t count = twiddle->precedes ? lines->from_count : lines->to_count;
    int64_t block = 1, columns[LANES];
    while (block < LONGEST_BLOCK && 2 * block * block <= count)
        block *= 2;
    for (int lane = 0; lane < LANES; lane++)
        columns[lane] =
            twiddle->first + twiddle->step * wf_min(first_line + lane, panel->line_count - 1);
    complex_vector within[LONGEST_BLOCK];
    for (int64_t k = 0; k < block; k++)
        within[k] = lane_roots(twiddle->tables, k, columns);
    for (int64_t start = 0; start < count; start += block) {
        complex_vector common = lane_roots(twiddle->tables, start, columns);
        for (int64_t k = start; k < wf_min(count, start + block); k++) {
            complex_vector *value = &tile[twiddle->precedes ? k : lines->output[2 * k] / 2];
            *value = multiply(*value, multiply(within[k - start], common));
        }
    }
}

static void run_complex_transform(const wf_plan_1d *lines, complex_vector *tile, int stages_done,
                                  wf_traffic *traffic) {
    if (lines->foreign_plan)
        run_foreign_engine(lines, tile);
    else if (lines->powers)
        convolve_in_cycle(lines, tile, traffic);
    else if (lines->chirp)
        convolve_with_chirp(lines, tile, traffic);
    else
        run_stages(lines, stages_done, tile, traffic);
}

/* From a tile as `loaded` leaves it to the input of the next stage. */
static void begin_tile(const wf_plan_1d *lines, wf_fusion loaded, complex_vector *tile,
                       wf_traffic *traffic) {
    if (lines->kind != WF_COMPLEX_LINES && !lines->real_twiddles)
        widen_odd_line(lines, tile);
    else if (lines->kind == WF_COMPLEX_TO_REAL)
        begin_from_half_spectrum(lines, tile, traffic);
    const wf_submatrix_end *before = &lines->submatrices.before;
    for (int part = 0; part < lines->parts; part++, tile += lines->part_entries) {
        vector *vectors = &tile->re;
        /* The last of the zeros is the spare one, which no stage touches. */
        for (int64_t i = loaded == WF_WITH_STAGE ? before->zero_count - 1 : 0;
             i < before->zero_count; i++)
            vectors[before->zeros[i]] = splat(0);
        if (loaded == WF_APART)
            run_submatrices(before, vectors, traffic);
    }
}

/* From the results of the stages to the tile that store_tile takes. */
static void end_tile(const wf_panel *panel, int64_t first_line, complex_vector *tile,
                     wf_traffic *traffic) {
    const wf_plan_1d *lines = panel->lines;
    for (int part = 0; part < lines->parts; part++)
        run_submatrices(&lines->submatrices.after, &tile[part * lines->part_entries].re, traffic);
    if (lines->kind == WF_REAL_TO_COMPLEX && lines->real_twiddles)
        finish_half_spectrum(lines, tile, traffic);
    if (twiddles_result(panel))
        apply_twiddles(panel, first_line, tile);
}

static tile_target target_of(const wf_panel *panel, int64_t first_line, int64_t line_count) {
    tile_target target = {panel->to, line_count, (scalar)panel->scale};
    if (panel->to.rows)
        target.to.offset += first_line * panel->lines->to_width * SCALAR_BYTES;
    else
        target.to.array.first += first_line * panel->to.array.line_stride;
    return target;
}

static wf_fusion load_fusion(const wf_panel *panel, bool is_partial) {
    const wf_plan_1d *lines = panel->lines;
    bool has_rows = panel->from.line_stride == (int64_t)lines->from_width * SCALAR_BYTES &&
                    !panel->from.row_offsets;
    bool suits = !is_partial && !twiddles_source(panel);
    return has_rows && suits ? lines->load_fusion : WF_APART;
}

static wf_fusion store_fusion(const wf_panel *panel, bool is_partial) {
    return !is_partial && panel->to.rows && !twiddles_result(panel) ? panel->lines->store_fusion
                                                                    : WF_APART;
}

/* Whole tiles, or one partial tile. */
static void transform_tiles(const wf_panel *panel, int64_t first_line, int64_t line_count,
                            wf_traffic *traffic) {
    const wf_plan_1d *lines = panel->lines;
    wf_fusion loaded = load_fusion(panel, line_count < LANES);
    wf_fusion stored = store_fusion(panel, line_count < LANES);
    int stages_done = loaded == WF_WITH_STAGE;
    tile_source source = {panel->from, line_count, panel->loads_whole_rows};
    source.array.first += first_line * panel->from.line_stride;
    if (loaded == WF_WITH_STAGE)
        load_through_first_stage(lines, &source, panel->tiles, traffic);
    else if (loaded == WF_WITH_SUBMATRICES)
        load_through_submatrices(lines, &source, panel->tiles, traffic);
    else
        load_tiles(lines, &source, panel->tiles, traffic);

    complex_vector *tile = panel->tiles;
    for (int64_t line = 0; line < line_count; line += LANES, tile += lines->tile_entries) {
        if (twiddles_source(panel))
            apply_twiddles(panel, first_line + line, tile);
        begin_tile(lines, loaded, tile, traffic);
        for (int part = 0; stored != WF_WITH_STAGE && part < wf_max(1, lines->parts); part++)
            run_complex_transform(lines, tile + part * lines->part_entries, stages_done, traffic);
        if (stored != WF_APART)
            continue;
        tile_target own = target_of(panel, first_line + line, wf_min(LANES, line_count));
        end_tile(panel, first_line + line, tile, traffic);
        store_tile(lines, tile, &own, traffic);
    }

    tile_target target = target_of(panel, first_line, line_count);
    if (stored == WF_WITH_STAGE)
        store_through_stages(lines, stages_done, panel->tiles, &target, traffic);
    else if (stored == WF_WITH_SUBMATRICES)
        store_through_submatrices(lines, panel->tiles, &target, traffic);
    if (stored != WF_APART)
        store_zero_rows(lines, &target);
}

static void transform_lines(const wf_panel *panel, int64_t done, int64_t end, wf_traffic *traffic) {
    while (done < end) {
        int64_t count = wf_min(panel->lines_together, end - done);
        count -= count < LANES ? 0 : count % LANES;
        transform_tiles(panel, done, count, traffic);
        done += count;
    }
}

/* A row batch needs a whole tile. Only a row batch stores non-temporal rows of any alignment. */
static void transform_row_batch_or_tile(const wf_panel *panel, wf_traffic *traffic) {
    if (panel->line_count >= LANES) {
        transform_row_batch(panel, traffic);
        return;
    }
    wf_panel cached = *panel;
    cached.to.is_nontemporal = false;
    transform_lines(&cached, 0, panel->line_count, traffic);
}

static void transform(const wf_panel *panel, wf_traffic *traffic) {
    if (panel->fourier) {
        transform_fourier_panel(panel, traffic);
        return;
    }
    if (panel->is_row_batch) {
        transform_row_batch_or_tile(panel, traffic);
        return;
    }
    transform_lines(panel, 0, panel->head_lines, traffic);
    transform_lines(panel, panel->head_lines, panel->line_count, traffic);
}

static int64_t submatrix_work(const wf_submatrix_end *end) {
    int64_t work = 0;
    for (int size = 2; size <= WF_MOST_TERMS; size *= 2)
        work += end->lists[size / 2].count * size / 2;
    return work + end->lists[0].count / 2;
}

static int64_t tile_work(const wf_plan_1d *lines, bool loads_rows, bool stores_rows) {
    if (lines->fourier)
        return lines->points * (lines->fourier->radices.count + !loads_rows + !stores_rows +
                                (lines->points < lines->length));
    int64_t work = lines->size * lines->stage_count * (lines->kernel_spectrum ? 2 : 1) +
                   submatrix_work(&lines->submatrices.before) +
                   submatrix_work(&lines->submatrices.after);
    work = work * wf_max(1, lines->parts) + (lines->real_twiddles ? lines->points : 0);
    if (!loads_rows || lines->load_fusion == WF_APART)
        work += lines->from_count * lines->from_width / 2;
    if (!stores_rows || lines->store_fusion == WF_APART)
        work += lines->to_count * lines->to_width / 2;
    return work;
}

const wf_host_kernel WF_OWN(kernel) = {WF_VECTOR_SET, LANES, transform,         tile_work,   drain,
                                       prefetch_rows, fence, &four_step_kernel, combine_runs};
