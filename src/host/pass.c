/* Running a pass, panel by panel. */
#include "host/pass.h"

#include "core/sizes.h"

/* The traffic ends a little before the arithmetic, so that the next panel finds its data. */
enum { TRAFFIC_PERCENT = 90 };

static int64_t element_bytes(const wf_host_pass *pass, int width) {
    return (pass->request.format.single ? 4L : 8L) * width;
}

static int64_t panels_across(const wf_host_pass *pass, const wf_region *region) {
    return wf_divide_up(region->count[pass->lane_axis], pass->panel_lines);
}

int64_t wf_panel_count(const wf_host_pass *pass, const wf_region *region) {
    int64_t count = panels_across(pass, region);
    for (int d = 0; d < WF_AXES; d++)
        count *= d == pass->lane_axis || d == pass->request.pass.axis ? 1 : region->count[d];
    return count;
}

/* Panels follow the source's order in memory, with the lane axis fastest. */
static wf_region panel_region(const wf_host_pass *pass, const wf_region *region, int64_t index) {
    wf_region panel = *region;
    int64_t across = panels_across(pass, region);
    int64_t skipped = index % across * pass->panel_lines;
    panel.start[pass->lane_axis] += skipped;
    panel.count[pass->lane_axis] =
        wf_min(pass->panel_lines, region->count[pass->lane_axis] - skipped);
    index /= across;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = pass->order.axis[i];
        if (d == pass->lane_axis || d == pass->request.pass.axis || region->count[d] == 1)
            continue;
        panel.start[d] += index % region->count[d];
        panel.count[d] = 1;
        index /= region->count[d];
    }
    return panel;
}

static wf_line_array lines_in(const wf_host_pass *pass, const wf_array *array,
                              const wf_region *panel, int width) {
    int64_t bytes = element_bytes(pass, width);
    return (wf_line_array){array->first + wf_view_offset(array->view, panel) * bytes,
                           array->view->stride[pass->request.pass.axis] * bytes,
                           array->view->stride[pass->lane_axis] * bytes};
}

/* No rows where the elements are scattered. */
static wf_rows rows_of(const wf_line_array *array, int64_t lines, int64_t count, int64_t bytes) {
    if (array->line_stride == bytes)
        return (wf_rows){array->first, count, array->element_stride, lines * bytes};
    if (array->element_stride == bytes)
        return (wf_rows){array->first, lines, array->line_stride, count * bytes};
    return (wf_rows){0};
}

static wf_rows source_rows(const wf_host_pass *pass, const wf_array *source,
                           const wf_region *panel) {
    if (!pass->request.prefetches_source || pass->loads_whole_rows)
        return (wf_rows){0};
    wf_line_array lines = lines_in(pass, source, panel, pass->lines.from_width);
    return rows_of(&lines, panel->count[pass->lane_axis], pass->lines.from_count,
                   element_bytes(pass, pass->lines.from_width));
}

static wf_rows target_rows(const wf_host_pass *pass, const wf_array *target,
                           const wf_region *panel) {
    if (!pass->request.prefetches_target)
        return (wf_rows){0};
    wf_line_array lines = lines_in(pass, target, panel, pass->lines.to_width);
    return rows_of(&lines, panel->count[pass->lane_axis], pass->lines.to_count,
                   element_bytes(pass, pass->lines.to_width));
}

wf_rows wf_first_rows(const wf_host_pass *pass, const wf_array *source, const wf_region *region) {
    wf_region panel = panel_region(pass, region, 0);
    return source_rows(pass, source, &panel);
}

/* Spreads the largest of the three flows evenly over the panel's work. */
static void pace(const wf_host_pass *pass, const wf_panel *panel, const wf_rows ahead[2],
                 wf_worker *worker) {
    const wf_kernel *kernel = pass->request.kernel;
    wf_traffic *traffic = &worker->traffic;
    int64_t bytes = worker->pending_bytes;
    for (int i = 0; i < 2; i++) {
        traffic->prefetches[i] = (wf_prefetch){.rows = ahead[i]};
        bytes = wf_max(bytes, ahead[i].rows * (ahead[i].bytes + WF_CACHE_LINE / 2));
    }
    int64_t work = kernel->tile_work(panel->lines, &panel->from, &panel->to) *
                   wf_divide_up(panel->line_count, kernel->lanes);
    int64_t bursts = wf_divide_up(bytes, (int64_t)WF_BURST_LINES * WF_CACHE_LINE);
    traffic->interval = bursts > 0 ? wf_max(1, work * TRAFFIC_PERCENT / 100 / bursts) : INT32_MAX;
    traffic->credit = 0;
}

static char *staging_buffer(const wf_host_pass *pass, const wf_pass_job *job, int turn) {
    return job->scratch + pass->tiles_bytes + turn * pass->staging_bytes + WF_CACHE_LINE;
}

static int row_axis(const wf_host_pass *pass) {
    return pass->lane_axis + pass->request.pass.axis - pass->run_axis;
}

static wf_view staging_view(const wf_host_pass *pass, const wf_region *panel) {
    wf_view view = {.region = *panel};
    view.region.count[pass->request.pass.axis] = pass->lines.to_count;
    view.stride[pass->run_axis] = 1;
    view.stride[row_axis(pass)] = pass->staging_pitch / element_bytes(pass, pass->lines.to_width);
    return view;
}

/* Where a piece's rows go on from one panel to the next, their partial cache lines are carried. */
static void arrange_carries(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                            const wf_region *panel, const wf_region *piece, int turn,
                            wf_outflow *outflow) {
    int d = pass->lane_axis;
    if (pass->run_axis != d)
        return;
    int64_t bytes = element_bytes(pass, pass->lines.to_width);
    int64_t first = wf_max(piece->start[d], job->region.start[d]);
    int64_t last =
        wf_min(piece->start[d] + piece->count[d], job->region.start[d] + job->region.count[d]);
    int64_t end = panel->start[d] + panel->count[d];
    outflow->has_carry =
        index > job->first_panel && (panel->start[d] - first) * bytes >= WF_CACHE_LINE;
    if (index + 1 < job->end_panel && end < last && (end - first) * bytes >= WF_CACHE_LINE)
        outflow->carry_offset = (1 - 2 * turn) * pass->staging_bytes - WF_CACHE_LINE -
                                wf_max(0, first - panel->start[d]) * bytes;
}

/* Queues the staged panel for streaming, or copies it at once. */
static void deal(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                 const wf_array *staged, wf_worker *worker) {
    int64_t bytes = element_bytes(pass, pass->lines.to_width);
    wf_traffic *traffic = &worker->traffic;
    if (pass->request.streams)
        traffic->outflow = traffic->outflows_end =
            (wf_outflow *)(staging_buffer(pass, job, 2) - WF_CACHE_LINE);
    for (int64_t i = 0; i < job->piece_count; i++) {
        wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
        wf_region common = wf_region_intersect(&staged->view->region, &piece.view->region);
        int64_t volume = wf_region_volume(&common);
        if (volume == 0)
            continue;
        if (!pass->request.streams || piece.view->stride[pass->run_axis] != 1) {
            wf_copy_region(staged, &piece, &common, bytes, NULL);
            continue;
        }
        wf_outflow *outflow = traffic->outflows_end++;
        *outflow = (wf_outflow){{staged->first + wf_view_offset(staged->view, &common) * bytes,
                                 common.count[row_axis(pass)], pass->staging_pitch,
                                 common.count[pass->run_axis] * bytes},
                                .to = piece.first + wf_view_offset(piece.view, &common) * bytes,
                                .to_pitch = piece.view->stride[row_axis(pass)] * bytes};
        arrange_carries(pass, job, index, &staged->view->region, &piece.view->region, worker->turn,
                        outflow);
        worker->pending_bytes += volume * bytes;
    }
    worker->turn ^= pass->request.streams;
}

void wf_host_pass_run(const wf_host_pass *pass, const wf_pass_job *job, wf_worker *worker) {
    const wf_kernel *kernel = pass->request.kernel;
    wf_panel panel = {.lines = &pass->lines,
                      .scale = pass->request.scale,
                      .loads_whole_rows = pass->loads_whole_rows,
                      .tiles = job->scratch,
                      .twist = pass->request.twist};
    wf_array target = {job->piece_addresses[0], job->piece_views};
    wf_region next = panel_region(pass, &job->region, job->first_panel);
    for (int64_t index = job->first_panel; index < job->end_panel; index++) {
        wf_region region = next;
        wf_view staging = staging_view(pass, &region);
        wf_array staged = {staging_buffer(pass, job, worker->turn), &staging};
        wf_rows ahead[2] = {job->afterwards};
        if (index + 1 < job->end_panel) {
            next = panel_region(pass, &job->region, index + 1);
            ahead[0] = source_rows(pass, &job->source, &next);
            ahead[1] = target_rows(pass, &target, &next);
        }
        panel.first_line = region.start[pass->lane_axis];
        panel.line_count = region.count[pass->lane_axis];
        panel.from = lines_in(pass, &job->source, &region, pass->lines.from_width);
        panel.to =
            lines_in(pass, pass->is_staged ? &staged : &target, &region, pass->lines.to_width);
        pace(pass, &panel, ahead, worker);
        kernel->transform(&panel, &worker->traffic);
        kernel->drain(&worker->traffic);
        worker->pending_bytes = 0;
        if (pass->is_staged)
            deal(pass, job, index, &staged, worker);
    }
}

void wf_worker_finish(const wf_kernel *kernel, wf_worker *worker) {
    kernel->drain(&worker->traffic);
    kernel->fence();
}
