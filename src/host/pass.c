/* Running a pass, panel by panel. */
#include "host/pass.h"

#include "core/sizes.h"
#include "host/staging.h"

/* The traffic ends a little before the arithmetic, so that the next panel finds its data. */
enum { TRAFFIC_PERCENT = 90 };

static int64_t panels_across(const wf_host_pass *pass, const wf_region *region) {
    return wf_divide_up(region->count[pass->lane_axis], pass->panel_lines);
}

int64_t wf_panel_count(const wf_host_pass *pass, const wf_region *region) {
    int64_t count = panels_across(pass, region);
    for (int d = 0; d < WF_AXES; d++)
        count *= d == pass->lane_axis || d == pass->request.pass.axis ? 1 : region->count[d];
    return count;
}

/* Panels follow the source's order in memory, with the lane axis fastest. They are of one size
 * as nearly as can be, since each has to prefetch the next. */
static wf_region panel_region(const wf_host_pass *pass, const wf_region *region, int64_t index) {
    wf_region panel = *region;
    int64_t across = panels_across(pass, region);
    int64_t lines = region->count[pass->lane_axis];
    int64_t groups = wf_divide_up(lines, pass->line_group);
    int64_t begin = index % across * groups / across * pass->line_group;
    int64_t end = (index % across + 1) * groups / across * pass->line_group;
    panel.start[pass->lane_axis] += begin;
    panel.count[pass->lane_axis] = wf_min(end, lines) - begin;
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
    int64_t bytes = wf_pass_bytes(pass, width);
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
                   wf_pass_bytes(pass, pass->lines.from_width));
}

static wf_rows target_rows(const wf_host_pass *pass, const wf_array *target,
                           const wf_region *panel) {
    if (!pass->request.prefetches_target)
        return (wf_rows){0};
    wf_line_array lines = lines_in(pass, target, panel, pass->lines.to_width);
    return rows_of(&lines, panel->count[pass->lane_axis], pass->lines.to_count,
                   wf_pass_bytes(pass, pass->lines.to_width));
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
    int64_t work = kernel->tile_work(panel) * wf_divide_up(panel->line_count, kernel->lanes);
    int64_t bursts = wf_divide_up(bytes, (int64_t)WF_BURST_LINES * WF_CACHE_LINE);
    traffic->interval = bursts > 0 ? wf_max(1, work * TRAFFIC_PERCENT / 100 / bursts) : INT32_MAX;
    traffic->credit = 0;
}

static char **row_table(const wf_host_pass *pass, const wf_pass_job *job) {
    return (char **)(job->scratch + pass->tiles_bytes);
}

/* Notes where the first line of `panel` has the elements that lie in `piece`. */
static void enter_rows(const wf_host_pass *pass, const wf_array *piece, const wf_region *panel,
                       char **rows) {
    int axis = pass->request.pass.axis;
    const wf_region *held = &piece->view->region;
    wf_region first = *panel;
    first.start[axis] = held->start[axis];
    wf_line_array lines = lines_in(pass, piece, &first, pass->lines.to_width);
    for (int64_t k = 0; k < held->count[axis]; k++)
        rows[held->start[axis] + k] = lines.first + k * lines.element_stride;
}

/* How the panels of one strip, a run of them along the lane axis, reach the pieces. */
typedef struct {
    wf_line_target to; /* for the strip's first line */
    int64_t head_lines;
} strip_route;

static bool holds_strip(const wf_host_pass *pass, const wf_region *piece, const wf_region *strip) {
    for (int d = 0; d < WF_AXES; d++)
        if (d != pass->request.pass.axis && (strip->start[d] < piece->start[d] ||
                                             strip->start[d] >= piece->start[d] + piece->count[d]))
            return false;
    return true;
}

/* Rows that turn out not to share an alignment are stored through the cache. */
static strip_route route_by_rows(const wf_host_pass *pass, const wf_pass_job *job,
                                 const wf_region *strip) {
    char **rows = row_table(pass, job);
    for (int64_t i = 0; i < job->piece_count; i++)
        if (holds_strip(pass, &job->piece_views[i].region, strip))
            enter_rows(pass, &(wf_array){job->piece_addresses[i], &job->piece_views[i]}, strip,
                       rows);
    uintptr_t differences = 0;
    for (int64_t k = 1; k < pass->lines.to_count && pass->request.streams; k++)
        differences |= (uintptr_t)rows[k] ^ (uintptr_t)rows[0];
    int64_t bytes = wf_pass_bytes(pass, pass->lines.to_width);
    int64_t head_bytes = (int64_t)(-(uintptr_t)rows[0] % WF_CACHE_LINE);
    bool streams =
        pass->request.streams && differences % WF_CACHE_LINE == 0 && head_bytes % bytes == 0;
    return (strip_route){{.rows = rows, .streams = streams}, streams ? head_bytes / bytes : 0};
}

static strip_route route_strip(const wf_host_pass *pass, const wf_pass_job *job,
                               const wf_region *panel) {
    wf_region strip = *panel;
    strip.start[pass->lane_axis] = job->region.start[pass->lane_axis];
    if (pass->run_axis == pass->lane_axis)
        return route_by_rows(pass, job, &strip);
    wf_array piece = {job->piece_addresses[0], job->piece_views};
    return (strip_route){{.array = lines_in(pass, &piece, &strip, pass->lines.to_width),
                          .streams = pass->request.streams},
                         0};
}

/* Moves the boundaries between a strip's panels onto the target's cache lines. */
static void aim_directly(const wf_host_pass *pass, const wf_pass_job *job, const strip_route *route,
                         wf_region *region, wf_panel *panel) {
    int d = pass->lane_axis;
    int64_t begin = region->start[d] - job->region.start[d];
    int64_t end = wf_min(job->region.count[d], begin + region->count[d] + route->head_lines);
    panel->head_lines = begin == 0 ? wf_min(end, route->head_lines) : 0;
    begin = begin == 0 ? 0 : wf_min(end, begin + route->head_lines);
    region->start[d] = job->region.start[d] + begin;
    region->count[d] = end - begin;
    panel->to = route->to;
    if (route->to.rows)
        panel->to.offset = begin * wf_pass_bytes(pass, pass->lines.to_width);
    else
        panel->to.array.first += begin * route->to.array.line_stride;
}

static void aim_at_staging(const wf_host_pass *pass, const wf_pass_job *job, const wf_array *staged,
                           wf_panel *panel) {
    panel->head_lines = 0;
    panel->to = (wf_line_target){
        .array = lines_in(pass, staged, &staged->view->region, pass->lines.to_width)};
    if (pass->run_axis != pass->lane_axis)
        return;
    enter_rows(pass, staged, &staged->view->region, row_table(pass, job));
    panel->to.rows = row_table(pass, job);
}

void wf_host_pass_run(const wf_host_pass *pass, const wf_pass_job *job, wf_worker *worker) {
    const wf_kernel *kernel = pass->request.kernel;
    int d = pass->lane_axis;
    wf_panel panel = {.lines = &pass->lines,
                      .scale = pass->request.scale,
                      .loads_whole_rows = pass->loads_whole_rows,
                      .tiles = job->scratch,
                      .twist = pass->request.twist};
    wf_array target = {job->piece_addresses[0], job->piece_views};
    wf_region next = panel_region(pass, &job->region, job->first_panel);
    strip_route route = {0};
    for (int64_t index = job->first_panel; index < job->end_panel; index++) {
        wf_region region = next;
        if (!pass->is_staged &&
            (index == job->first_panel || region.start[d] == job->region.start[d]))
            route = route_strip(pass, job, &region);
        wf_rows ahead[2] = {job->afterwards};
        if (index + 1 < job->end_panel) {
            next = panel_region(pass, &job->region, index + 1);
            wf_region needed = next;
            if (next.start[d] > region.start[d])
                needed.start[d] += route.head_lines;
            else if (route.to.rows && route.to.streams)
                needed.count[d] += WF_CACHE_LINE / wf_pass_bytes(pass, pass->lines.to_width) - 1;
            ahead[0] = source_rows(pass, &job->source, &needed);
            ahead[1] = target_rows(pass, &target, &needed);
        }
        wf_view staging = wf_staging_view(pass, &region);
        wf_array staged = {wf_staging_buffer(pass, job, worker->turn), &staging};
        if (pass->is_staged)
            aim_at_staging(pass, job, &staged, &panel);
        else
            aim_directly(pass, job, &route, &region, &panel);
        panel.first_line = region.start[d];
        panel.line_count = region.count[d];
        panel.from = lines_in(pass, &job->source, &region, pass->lines.from_width);
        pace(pass, &panel, ahead, worker);
        kernel->transform(&panel, &worker->traffic);
        kernel->drain(&worker->traffic);
        worker->pending_bytes = 0;
        if (pass->is_staged)
            wf_deal_staged(pass, job, index, &staged, worker);
    }
}

void wf_worker_finish(const wf_kernel *kernel, wf_worker *worker) {
    kernel->drain(&worker->traffic);
    kernel->fence();
}
