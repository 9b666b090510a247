/* Planning a pass: which lines share a tile, and how large a panel is. */
#include "host/pass.h"

#include "core/error.h"
#include "core/sizes.h"

static bool is_contiguous_along(const wf_view *view, int axis) {
    return view->stride[axis] == 1 && view->region.count[axis] > 1;
}

/* Lines that lie side by side load fastest, then those that store so. A short axis wastes lanes. */
static int choose_lane_axis(const wf_pass_request *request) {
    int lanes = request->kernel->lanes;
    wf_axis_order order = wf_view_order(&request->source);
    int best = 0;
    double best_merit = -1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        int64_t count = request->source.region.count[d];
        double merit = (double)count / (double)wf_round_up(count, lanes);
        merit *= is_contiguous_along(&request->source, d) ? 2.5 : 1;
        merit *= is_contiguous_along(&request->target, d) ? 2 : 1;
        if (d != request->pass.axis && merit > 1.15 * best_merit) {
            best = d;
            best_merit = merit;
        }
    }
    return best;
}

/* Rows at a stride with a large power of two in it compete for a few of the cache's sets. */
static bool rows_collide(const wf_host_pass *pass, int64_t element_bytes) {
    const wf_pass_request *request = &pass->request;
    int64_t stride = request->source.stride[request->pass.axis] * element_bytes;
    int64_t power_of_two = stride & -stride;
    return power_of_two > pass->panel_lines * element_bytes &&
           power_of_two * pass->lines.from_count > request->cache_bytes / 4;
}

static void size_panels(wf_host_pass *pass, int64_t panel_bytes) {
    const wf_pass_request *request = &pass->request;
    const wf_lines *lines = &pass->lines;
    int64_t lanes = request->kernel->lanes;
    int64_t element_bytes = wf_pass_bytes(pass, lines->to_width);
    int64_t least = pass->line_group = wf_round_up(WF_CACHE_LINE / element_bytes, lanes);
    int64_t wanted = panel_bytes / (lines->to_count * element_bytes) / least * least;
    int64_t available = request->source.region.count[pass->lane_axis];
    int64_t panels = wf_divide_up(available, wf_max(least, wanted));
    pass->panel_lines = wf_round_up(wf_divide_up(available, panels), least);
}

/* Streaming from registers takes whole cache lines, at the same place in every row or line. */
static bool needs_staging(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    const wf_piece_summary *pieces = &request->pieces;
    if (pass->run_axis != pass->lane_axis)
        return pieces->most > 1 ||
               (request->streams && wf_has_axis(pieces->ragged_axes, pass->lane_axis));
    if (wf_has_axis(pieces->cut_axes | pieces->strided_axes, pass->lane_axis))
        return true;
    if (!request->streams)
        return false;
    if (request->kernel->lanes * wf_pass_bytes(pass, pass->lines.to_width) < WF_CACHE_LINE)
        return true;
    if (pieces->most == 1)
        return wf_has_axis(pieces->ragged_axes, request->pass.axis);
    return pieces->begin_ragged || (pieces->ragged_axes & ~(1U << pass->lane_axis)) != 0;
}

/* The pitch leaves room for a carry before each row, and is an odd number of cache lines. */
static void size_staging(wf_host_pass *pass) {
    bool runs_across = pass->run_axis == pass->lane_axis;
    int64_t rows = runs_across ? pass->lines.to_count : pass->panel_lines;
    int64_t run = runs_across ? pass->panel_lines : pass->lines.to_count;
    int64_t run_bytes = run * wf_pass_bytes(pass, pass->lines.to_width);

    pass->staging_pitch = ((wf_divide_up(run_bytes, WF_CACHE_LINE) + 1) | 1) * WF_CACHE_LINE;
    pass->staging_bytes = pass->is_staged ? rows * pass->staging_pitch : 0;
}

wefft_status wf_host_pass_make(const wf_pass_request *request, wf_host_pass *pass) {
    *pass = (wf_host_pass){.request = *request,
                           .lane_axis = choose_lane_axis(request),
                           .order = wf_view_order(&request->source)};
    WF_TRY(wf_lines_make(&request->pass, request->direction, &request->format, &pass->lines));
    pass->run_axis = is_contiguous_along(&request->target, pass->lane_axis) ? pass->lane_axis
                                                                            : request->pass.axis;
    pass->is_staged = needs_staging(pass);
    /* Two staging buffers join the tiles. */
    size_panels(pass,
                request->panel_bytes / (pass->is_staged && request->has_cache_to_itself ? 3 : 1));
    size_staging(pass);
    pass->loads_whole_rows = request->prefetches_source && !pass->lines.chirp &&
                             is_contiguous_along(&request->source, pass->lane_axis) &&
                             (request->has_cache_to_itself ||
                              rows_collide(pass, wf_pass_bytes(pass, pass->lines.from_width)));
    int64_t lanes = request->kernel->lanes;
    int64_t tile_lines = pass->loads_whole_rows ? pass->panel_lines : lanes;
    pass->tiles_bytes =
        wf_round_up(pass->lines.tile_entries * tile_lines * wf_pass_bytes(pass, 2), WF_CACHE_LINE);
    int64_t outflow_bytes = request->pieces.most * (int64_t)sizeof(wf_outflow);
    pass->rows_bytes = wf_round_up(pass->lines.to_count * (int64_t)sizeof(char *), WF_CACHE_LINE);
    pass->scratch_bytes = pass->tiles_bytes + pass->rows_bytes +
                          (request->streams ? 2 : 1) * pass->staging_bytes +
                          wf_round_up(outflow_bytes, WF_CACHE_LINE);
    return WEFFT_OK;
}

void wf_host_pass_free(wf_host_pass *pass) {
    wf_lines_free(&pass->lines);
}
