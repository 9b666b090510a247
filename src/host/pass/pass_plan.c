/* Planning a pass: which lines share a tile, and how large a panel is. */
#include "host/pass/pass.h"

#include "core/error.h"
#include "core/sizes.h"
#include "host/pass/fourier_pass.h"
#include "host/pass/strategy.h"
#include "host/plan_1d/row_batch.h"

/* Each row of long lines lies in a page of its own. Shorter rows than these cost more than a panel
 * that leaves the cache. */
enum { SHORT_ROW_BYTES = 256 };

/* A tile of real lines stores only one vector to each row, which is too little at a time. */
enum { REAL_TILES_TOGETHER = 4 };

/* Legs that lie a multiple of this apart compete for a few buffers and cache sets. Staged, their
 * rows are worth this length. */
enum { COLLIDING_BYTES = 2048, COLLIDING_ROW_BYTES = 1024 };

/* A row batch gains more by long rows than by staying in the second-level cache. One that meets
 * memory fills so many of those caches, if that keeps its rows within these bounds. */
enum { USUAL_ROW_BATCH_CACHES = 2, MOST_ROW_BATCH_CACHES = 16 };
enum { SHORTEST_ROW_BATCH_ROW = 1024, LONGEST_ROW_BATCH_ROW = 4096 };

/* About what staged tiles take for each row, however small the array. */
enum { STAGED_ROW_BYTES = 6 * WF_CACHE_LINE };

/* Such lines go through no row batch of tiles. */
static bool has_twiddle(const wf_pass_request *request) {
    return request->pass.twiddle.order > 0;
}

static bool is_intraline_pass(const wf_host_pass *pass) {
    return pass->fourier.strategy.is_intraline;
}

/* Lines that lie side by side load fastest, then those that store so. A short axis wastes lanes. */
static int choose_lane_axis(const wf_pass_request *request, int lanes) {
    wf_axis_order order = wf_view_order(&request->source);
    int best = 0;
    double best_merit = -1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        int64_t count = request->source.region.count[d];
        double merit = (double)count / (double)wf_round_up(count, lanes);
        merit *= wf_is_contiguous_along(&request->source, d) ? 2.5 : 1;
        merit *= wf_is_contiguous_along(&request->target, d) ? 2 : 1;
        if (d != request->pass.axis && merit > 1.15 * best_merit) {
            best = d;
            best_merit = merit;
        }
    }
    return best;
}

/* A real row takes twice its bytes in a row batch. */
static int64_t row_batch_row_bytes(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    int64_t rows = pass->lines.size, cache_bytes = request->cache_bytes;
    int64_t longest =
        wf_has_real_rows(&pass->lines) ? 2 * LONGEST_ROW_BATCH_ROW : LONGEST_ROW_BATCH_ROW;
    bool meets_memory = request->source_is_far || request->is_nontemporal;
    int64_t wanted =
        meets_memory ? wf_min(USUAL_ROW_BATCH_CACHES * cache_bytes / rows, longest) : 0;
    int64_t most = wf_min(wf_max(request->panel_bytes, request->most_panel_bytes),
                          MOST_ROW_BATCH_CACHES * cache_bytes);
    /* Where a tile and two staging buffers would crowd the cache, the row batch may take their
     * room. */
    int64_t staged_bytes = 3 * rows * request->kernel->lanes * wf_pass_bytes(pass, 2);
    if (request->is_nontemporal && staged_bytes > cache_bytes / 2)
        most = wf_max(most, staged_bytes);
    /* Staged tiles take up to 1.5 times as long as a row batch, and narrow ones twice, so a lone
     * pass spends their room on one. Wide tiles that store through the cache can be the faster. */
    bool tiles_are_slow =
        request->is_nontemporal || (wf_is_narrow(&request->format) && meets_memory);
    if (tiles_are_slow && request->has_cache_to_itself)
        most = wf_max(most, rows * STAGED_ROW_BYTES);
    return wf_min(wf_max(wanted, SHORTEST_ROW_BATCH_ROW), most / rows);
}

/* Vectors of less than a cache line are stored non-temporally at half the speed where the last
 * stage's legs collide.
 */
static bool nontemporal_legs_collide(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    const wf_plan_1d *lines = &pass->lines;
    if (!request->is_nontemporal || pass->run_axis != pass->lane_axis || lines->stage_count == 0 ||
        !wf_is_narrow(&request->format))
        return false;
    int64_t rows_apart = lines->size / lines->stages[lines->stage_count - 1].radix;
    int64_t row_bytes =
        request->target.stride[request->pass.axis] * wf_pass_bytes(pass, lines->to_width);
    return rows_apart * row_bytes % COLLIDING_BYTES == 0;
}

/* Two staging buffers may join the row batch. */
static int64_t row_batch_panel_bytes(const wf_host_pass *pass) {
    const wf_plan_1d *lines = &pass->lines;
    int64_t line_count =
        row_batch_row_bytes(pass) / wf_row_batch_line_bytes(lines) / (pass->is_staged ? 3 : 1);
    return line_count * lines->to_count * wf_pass_bytes(pass, lines->to_width);
}

/* Rows in memory have to be long. Contiguous lines only have to be worth a panel's bookkeeping. */
static int64_t wanted_panel_bytes(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    /* Two staging buffers join the tiles. */
    int64_t copies = pass->is_staged && request->has_cache_to_itself ? 3 : 1;
    int64_t bytes = request->panel_bytes / copies, rows = pass->lines.to_count;
    if (pass->loads_whole_rows && request->has_cache_to_itself && nontemporal_legs_collide(pass))
        return wf_max(bytes,
                      wf_min(COLLIDING_ROW_BYTES * rows, request->most_panel_bytes / copies));
    if (!pass->loads_whole_rows || !request->has_cache_to_itself || bytes >= SHORT_ROW_BYTES * rows)
        return bytes;
    return wf_max(bytes, wf_min(2L * SHORT_ROW_BYTES * rows, request->most_panel_bytes / copies));
}

/* Each thread gets a whole number of them, as nearly as can be. */
static void size_panels(wf_host_pass *pass, int64_t panel_bytes) {
    const wf_pass_request *request = &pass->request;
    const wf_plan_1d *lines = &pass->lines;
    int64_t element_bytes = wf_pass_bytes(pass, lines->to_width);
    int64_t least = pass->line_group =
        pass->lines.fourier ? pass->fourier.strategy.batch_lines
                            : wf_round_up(WF_CACHE_LINE / element_bytes, pass->tile_lines);
    int64_t available = request->source.region.count[pass->lane_axis];
    int64_t wanted = panel_bytes / (lines->to_count * element_bytes),
            share = wf_lines_per_thread(pass);
    wanted = wf_round_up(wf_even_part(share, wf_max(least, wanted / least * least)), least);
    pass->panel_lines = wf_round_up(wf_even_part(available, wanted), least);
    pass->panel_strips = wf_round_up(wf_even_part(wf_most_strips(pass), wanted / available),
                                     wf_max(1, pass->fourier.strategy.batch_strips));
}

/* Storing non-temporally from registers takes whole cache lines, at the same place in every row.
 * Contiguous lines are stored non-temporally from the staging buffer, where neighbours join and so
 * have no ragged ends. */
static bool needs_staging(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    const wf_piece_summary *pieces = &request->pieces;
    if (pass->run_axis != pass->lane_axis)
        return pieces->most > 1 || request->is_nontemporal ||
               (is_intraline_pass(pass) && wf_has_axis(pieces->strided_axes, request->pass.axis));
    if (wf_has_axis(pieces->cut_axes | pieces->strided_axes, pass->lane_axis))
        return true;
    if (!request->is_nontemporal || pass->is_row_batch || pass->lines.fourier)
        return false;
    if (request->kernel->lanes * wf_pass_bytes(pass, pass->lines.to_width) < WF_CACHE_LINE ||
        nontemporal_legs_collide(pass))
        return true;
    if (pieces->most == 1)
        return wf_has_axis(pieces->ragged_axes, request->pass.axis);
    return pieces->begin_ragged || (pieces->ragged_axes & ~(1U << pass->lane_axis)) != 0;
}

/* A butterfly on narrow vectors is too little work to bear addresses and prefetches of its own. On
 * wide ones, tiles are as fast where they fill a plane, or can store non-temporally from registers.
 * The pass is no row batch yet, so needs_staging answers for tiles. */
static bool gains_by_row_batches(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    return wf_is_narrow(&request->format) ||
           (request->is_nontemporal ? needs_staging(pass) : request->has_cache_to_itself);
}

/* One tile has no addresses to share. */
static bool makes_row_batches(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    return gains_by_row_batches(pass) && !has_twiddle(request) &&
           wf_row_batch_suits(&pass->lines) &&
           wf_is_contiguous_along(&request->source, pass->lane_axis) &&
           request->source.region.count[pass->lane_axis] > pass->tile_lines &&
           pass->run_axis == pass->lane_axis && row_batch_row_bytes(pass) >= SHORT_ROW_BYTES;
}

/* There is room for a carry before each row. Rows that are not joined are an odd number of cache
 * lines apart. */
static void size_staging(wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    bool runs_across = pass->run_axis == pass->lane_axis;
    int64_t lines = wf_min(pass->panel_lines, request->source.region.count[pass->lane_axis]);
    int64_t rows = runs_across ? pass->lines.to_count : lines;
    int64_t run = runs_across ? lines : pass->lines.to_count;
    int64_t run_bytes = run * wf_pass_bytes(pass, pass->lines.to_width);
    pass->joins_rows =
        request->target.stride[runs_across ? request->pass.axis : pass->lane_axis] == run;
    pass->staging_pitch = pass->joins_rows
                              ? run_bytes
                              : ((wf_divide_up(run_bytes, WF_CACHE_LINE) + 1) | 1) * WF_CACHE_LINE;
    pass->staging_bytes =
        pass->is_staged ? wf_round_up(rows * pass->staging_pitch, WF_CACHE_LINE) + WF_CACHE_LINE
                        : 0;
}

/* Short lines go several tiles at a time, which spreads the cost of the calls. */
static void size_tiles(wf_host_pass *pass) {
    const wf_plan_1d *lines = &pass->lines;
    int64_t line_bytes = lines->tile_entries * wf_pass_bytes(pass, 2);
    int64_t tiles = wf_max(1, WF_RESIDENT_BYTES / (pass->tile_lines * line_bytes));
    if (pass->run_axis == pass->lane_axis && lines->to_width == 1 &&
        lines->store_fusion != WF_APART)
        tiles = wf_max(tiles, REAL_TILES_TOGETHER);
    pass->lines_together = pass->panel_lines;
    if (!pass->loads_whole_rows)
        pass->lines_together = wf_min(pass->panel_lines, tiles * pass->tile_lines);
    pass->tiles_bytes = wf_round_up(pass->lines_together * line_bytes, WF_CACHE_LINE);
}

/* Aligning a strip can move up to a cache line into its first panel. */
static void size_row_batch(wf_host_pass *pass) {
    const wf_plan_1d *lines = &pass->lines;
    int64_t most = pass->panel_lines + WF_CACHE_LINE / wf_pass_bytes(pass, lines->to_width);
    pass->lines_together = pass->tile_lines;
    pass->tiles_bytes = (lines->size + WF_SPARE_ROW_BATCH_ROWS) * wf_row_batch_pitch(lines, most);
}

static void choose_axes(wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    pass->tile_lines = request->kernel->lanes / (pass->lines.fourier ? 2 : 1);
    pass->lane_axis = choose_lane_axis(request, pass->tile_lines);
    pass->fourier.strategy.is_intraline = pass->lines.fourier && wf_gains_by_intraline(pass);
    if (is_intraline_pass(pass))
        pass->lane_axis = choose_lane_axis(request, 1);
    pass->run_axis =
        !is_intraline_pass(pass) && wf_is_contiguous_along(&request->target, pass->lane_axis)
            ? pass->lane_axis
            : request->pass.axis;
    for (int i = 0; i < WF_AXES; i++)
        if (pass->order.axis[i] != pass->lane_axis && pass->order.axis[i] != request->pass.axis)
            pass->strip_axis = pass->order.axis[i];
}

static void plan_tiles(wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    pass->is_row_batch = makes_row_batches(pass);
    if (pass->is_row_batch) /* its rows are long enough without */
        pass->request.prefetches_source = pass->request.prefetches_target = false;
    pass->is_staged = needs_staging(pass);
    pass->loads_whole_rows = request->source_is_far &&
                             (!pass->lines.kernel_spectrum || request->source_is_stacked) &&
                             wf_is_contiguous_along(&request->source, pass->lane_axis);
    size_panels(pass, pass->is_row_batch ? row_batch_panel_bytes(pass) : wanted_panel_bytes(pass));
    if (pass->is_row_batch)
        size_row_batch(pass);
    else
        size_tiles(pass);
}

/* What the stages prefetch is left out of the traffic. A staged panel stays in the first-level
 * cache. */
static wefft_status plan_fourier(wf_host_pass *pass) {
    wf_pass_request *request = &pass->request;
    pass->is_staged = needs_staging(pass);
    wf_strategy strategy = pass->fourier.strategy = wf_estimate_strategy(pass);
    request->prefetches_source &= strategy.source == WF_PREFETCHES_NOTHING;
    request->prefetches_target &= strategy.target == WF_PREFETCHES_NOTHING;
    size_panels(pass,
                wf_min(request->panel_bytes, pass->is_staged ? WF_RESIDENT_BYTES : INT64_MAX));
    return wf_complete_fourier_pass(pass);
}

wefft_status wf_host_pass_make(const wf_pass_request *request, wf_host_pass *pass) {
    *pass = (wf_host_pass){.request = *request, .order = wf_view_order(&request->source)};
    WF_TRY(wf_plan_1d_make(&request->pass, request->direction, &request->format, &pass->lines));
    if (has_twiddle(request))
        WF_TRY(wf_twiddles_make(request->pass.twiddle.order, request->direction,
                                request->format.account, &pass->twiddles));
    choose_axes(pass);
    bool loads_apart = has_twiddle(request) && request->pass.twiddle.precedes;
    bool stores_apart = has_twiddle(request) && !loads_apart;
    pass->tile_work = request->kernel->tile_work(
        &pass->lines,
        is_intraline_pass(pass) ||
            (wf_is_contiguous_along(&request->source, pass->lane_axis) && !loads_apart),
        is_intraline_pass(pass) || (pass->run_axis == pass->lane_axis && !stores_apart));
    if (pass->lines.fourier)
        WF_TRY(plan_fourier(pass));
    else
        plan_tiles(pass);
    size_staging(pass);
    int64_t outflow_bytes = request->pieces.most * (int64_t)sizeof(wf_outflow);
    int64_t source_rows = request->source_is_stacked ? pass->lines.from_count + WF_ROWS_AHEAD : 0;
    pass->rows_bytes =
        wf_round_up((pass->lines.to_count + source_rows) * (int64_t)sizeof(int64_t), WF_CACHE_LINE);
    pass->scratch_bytes = pass->tiles_bytes + pass->rows_bytes +
                          (request->is_nontemporal ? 2 : 1) * pass->staging_bytes +
                          wf_round_up(outflow_bytes, WF_CACHE_LINE);
    return WEFFT_OK;
}

void wf_host_pass_free(wf_host_pass *pass) {
    wf_table_release(pass->fourier.table);
    wf_twiddles_free(&pass->twiddles);
    wf_plan_1d_free(&pass->lines);
}
