/* Running a pass, panel by panel. */
#include "host/pass/pass.h"

#include "core/sizes.h"
#include "host/pass/staging.h"

/* Stores that cross cache lines are slow. From so many tiles on, it pays to add a partial one. */
enum { LEAST_ALIGNED_TILES = 12 };

/* Most passes have few panels, and a division would be a large part of their cost. */
static int64_t parts_of(int64_t count, int64_t most) {
    return count <= most ? 1 : most == 1 ? count : wf_divide_up(count, most);
}

static int64_t panel_extent(const wf_host_pass *pass, int axis) {
    return axis == pass->lane_axis    ? pass->panel_lines
           : axis == pass->strip_axis ? pass->panel_strips
                                      : 1;
}

int64_t wf_panel_count(const wf_host_pass *pass, const wf_region *region) {
    int64_t count = 1;
    for (int d = 0; d < WF_AXES; d++)
        if (region->count[d] > 1 && d != pass->request.pass.axis)
            count *= parts_of(region->count[d], panel_extent(pass, d));
    return count;
}

/* Panels follow the source's order in memory, with the lane axis fastest. A run of them along that
 * axis is a strip. They are of one size as nearly as can be, since each has to prefetch the next.
 */
typedef struct {
    wf_region strip;         /* or several */
    int64_t column, columns; /* the panel's place in its strip */
} panel_cursor;

static bool counts_strips(const wf_host_pass *pass, int axis) {
    return axis != pass->lane_axis && axis != pass->request.pass.axis;
}

static void move_strip(const wf_host_pass *pass, const wf_region *region, int axis, int64_t skipped,
                       wf_region *strip) {
    strip->start[axis] = region->start[axis] + skipped;
    strip->count[axis] = wf_min(panel_extent(pass, axis), region->count[axis] - skipped);
}

static panel_cursor find_panel(const wf_host_pass *pass, const wf_region *region, int64_t index) {
    panel_cursor at = {*region, 0, parts_of(region->count[pass->lane_axis], pass->panel_lines)};
    at.column = index % at.columns;
    index /= at.columns;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = pass->order.axis[i];
        if (region->count[d] == 1 || !counts_strips(pass, d))
            continue;
        int64_t parts = parts_of(region->count[d], panel_extent(pass, d));
        move_strip(pass, region, d, index % parts * panel_extent(pass, d), &at.strip);
        index /= parts;
    }
    return at;
}

static void advance(const wf_host_pass *pass, const wf_region *region, panel_cursor *at) {
    if (++at->column < at->columns)
        return;
    at->column = 0;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = pass->order.axis[i];
        if (!counts_strips(pass, d))
            continue;
        int64_t skipped = at->strip.start[d] + at->strip.count[d] - region->start[d];
        move_strip(pass, region, d, skipped < region->count[d] ? skipped : 0, &at->strip);
        if (skipped < region->count[d])
            return;
    }
}

/* Lines of a strip. */
typedef struct {
    int64_t begin, end;
} line_range;

/* The boundaries between panels move on by `head_lines`. */
static line_range lines_of_panel(const wf_host_pass *pass, const panel_cursor *at,
                                 int64_t head_lines) {
    int64_t lines = at->strip.count[pass->lane_axis];
    if (at->columns == 1)
        return (line_range){0, lines};
    int64_t groups = wf_divide_up(lines, pass->line_group);
    int64_t begin = at->column * groups / at->columns * pass->line_group;
    int64_t end = (at->column + 1) * groups / at->columns * pass->line_group;
    return (line_range){at->column > 0 ? wf_min(lines, begin + head_lines) : 0,
                        wf_min(lines, end + head_lines)};
}

static wf_line_array lines_in(const wf_host_pass *pass, const wf_array *array,
                              const wf_region *strip, int64_t first_line, int width) {
    int64_t bytes = wf_pass_bytes(pass, width);
    int64_t line_stride = array->view->stride[pass->lane_axis] * bytes;
    return (wf_line_array){array->first + wf_view_offset(array->view, strip) * bytes +
                               first_line * line_stride,
                           array->view->stride[pass->request.pass.axis] * bytes, line_stride, NULL};
}

/* No rows where the elements are scattered. Of several strips with gaps, only the first has any. */
static wf_rows rows_in(const wf_host_pass *pass, const wf_array *array, const wf_region *strip,
                       line_range range, int64_t count, int width) {
    wf_line_array lines = lines_in(pass, array, strip, range.begin, width);
    int64_t bytes = wf_pass_bytes(pass, width), line_count = range.end - range.begin;
    wf_rows rows = {0};
    if (lines.line_stride == bytes)
        rows = (wf_rows){lines.first, count, lines.element_stride, line_count * bytes};
    else if (lines.element_stride == bytes)
        rows = (wf_rows){lines.first, line_count, lines.line_stride, count * bytes};
    int64_t strips = strip->count[pass->strip_axis];
    int64_t strip_stride = array->view->stride[pass->strip_axis] * bytes;
    int64_t gap = strip_stride - rows.rows * rows.pitch;
    if (strips > 1 && rows.rows > 0 && gap >= 0 && gap <= rows.pitch + WF_CACHE_LINE)
        rows = (wf_rows){rows.first, strips, strip_stride, rows.rows * rows.pitch};
    return wf_joined_rows(rows);
}

static wf_rows source_rows(const wf_host_pass *pass, const wf_array *source, const wf_region *strip,
                           line_range range) {
    return rows_in(pass, source, strip, range, pass->lines.from_count, pass->lines.from_width);
}

static wf_rows target_rows(const wf_host_pass *pass, const wf_array *target, const wf_region *strip,
                           line_range range) {
    return rows_in(pass, target, strip, range, pass->lines.to_count, pass->lines.to_width);
}

static bool prefetches_panels(const wf_host_pass *pass) {
    return pass->request.prefetches_source && !pass->loads_whole_rows &&
           !pass->request.source_is_stacked;
}

wf_rows wf_first_rows(const wf_host_pass *pass, const wf_array *source, const wf_region *region) {
    if (!prefetches_panels(pass))
        return (wf_rows){0};
    panel_cursor first = find_panel(pass, region, 0);
    return source_rows(pass, source, &first.strip, lines_of_panel(pass, &first, 0));
}

static int64_t strip_work(const wf_host_pass *pass, int64_t lines) {
    int shift = __builtin_ctz((unsigned)pass->tile_lines);
    return pass->fourier.strategy.is_intraline
               ? lines * pass->tile_work >> shift
               : ((lines - 1) >> shift) * pass->tile_work + pass->tile_work;
}

int64_t wf_pass_work(const wf_host_pass *pass, const wf_region *region) {
    int64_t across = region->count[pass->lane_axis];
    int64_t strips = wf_region_volume(region) / region->count[pass->request.pass.axis] / across;
    return strips * strip_work(pass, across);
}

static char **row_table(const wf_host_pass *pass, const wf_pass_job *job) {
    return (char **)(job->scratch + pass->tiles_bytes);
}

/* Notes where the strip's first line has the elements that lie in `piece`. */
static void enter_rows(const wf_host_pass *pass, const wf_array *piece, const wf_region *strip,
                       char **rows) {
    int axis = pass->request.pass.axis;
    const wf_region *held = &piece->view->region;
    wf_line_array lines = lines_in(pass, piece, strip, 0, pass->lines.to_width);
    for (int64_t k = held->start[axis], end = k + held->count[axis]; k < end; k++)
        rows[k] = lines.first + k * lines.element_stride;
}

/* Of a source in stacked pieces: the bytes from each line's first element to its others. */
static const int64_t *list_source_rows(const wf_host_pass *pass, const wf_pass_job *job) {
    int axis = pass->request.pass.axis, width = pass->lines.from_width;
    int64_t *offsets = (int64_t *)row_table(pass, job) + pass->lines.to_count;
    uintptr_t origin = (uintptr_t)lines_in(pass, &job->source, &job->region, 0, width).first;
    for (int64_t i = 0; i < job->source_count; i++) {
        const wf_region *held = &job->source_views[i].region;
        wf_region part = wf_region_intersect(held, &job->region);
        wf_array piece = {job->source_addresses[i], &job->source_views[i]};
        wf_line_array lines = lines_in(pass, &piece, &part, 0, width);
        for (int64_t k = 0; k < held->count[axis]; k++)
            offsets[held->start[axis] + k] = (int64_t)((uintptr_t)wf_row_at(&lines, k) - origin);
    }
    for (int64_t k = pass->lines.from_count; k < pass->lines.from_count + WF_ROWS_AHEAD; k++)
        offsets[k] = offsets[k - 1];
    return offsets;
}

/* How the panels of one strip reach the pieces. */
typedef struct {
    wf_line_target to;   /* for the strip's first line */
    bool rows_are_alike; /* in their alignment */
    int64_t head_lines;
} strip_route;

static bool holds_strip(const wf_host_pass *pass, const wf_region *piece, const wf_region *strip) {
    for (int d = 0; d < WF_AXES; d++)
        if (d != pass->request.pass.axis && (strip->start[d] < piece->start[d] ||
                                             strip->start[d] >= piece->start[d] + piece->count[d]))
            return false;
    return true;
}

/* The rows of stacked pieces only shift from strip to strip. */
static void find_rows(const wf_host_pass *pass, const wf_pass_job *job, const wf_region *strip,
                      strip_route *route) {
    if (route->to.rows && (job->piece_count == 1 || pass->request.pieces.are_stacked)) {
        wf_array piece = {job->piece_addresses[0], job->piece_views};
        wf_line_array lines = lines_in(pass, &piece, strip, 0, pass->lines.to_width);
        int64_t k = piece.view->region.start[pass->request.pass.axis];
        route->to.offset = wf_row_at(&lines, k) - route->to.rows[k];
        return;
    }
    char **rows = row_table(pass, job);
    for (int64_t i = 0; i < job->piece_count; i++)
        if (holds_strip(pass, &job->piece_views[i].region, strip))
            enter_rows(pass, &(wf_array){job->piece_addresses[i], &job->piece_views[i]}, strip,
                       rows);
    uintptr_t differences = 0;
    for (int64_t k = 1; k < pass->lines.to_count; k++)
        differences |= (uintptr_t)rows[k] ^ (uintptr_t)rows[0];
    route->to.rows = rows;
    route->rows_are_alike = differences % WF_CACHE_LINE == 0;
}

/* Rows that turn out not to share an alignment are stored through the cache, except from a row
 * batch. */
static void route_strip(const wf_host_pass *pass, const wf_pass_job *job, const wf_region *strip,
                        strip_route *route) {
    int64_t bytes = wf_pass_bytes(pass, pass->lines.to_width);
    bool has_rows = pass->run_axis == pass->lane_axis;
    if (!has_rows || (pass->lines.fourier && job->piece_count == 1)) {
        wf_array piece = {job->piece_addresses[0], job->piece_views};
        route->to.array = lines_in(pass, &piece, strip, 0, pass->lines.to_width);
        route->rows_are_alike = route->to.array.element_stride % WF_CACHE_LINE == 0;
    } else {
        find_rows(pass, job, strip, route);
    }
    if (!has_rows)
        return;
    char *first = route->to.rows ? route->to.rows[0] + route->to.offset : route->to.array.first;
    int64_t head_bytes = (int64_t)(-(uintptr_t)first % WF_CACHE_LINE);
    bool is_long = strip->count[pass->lane_axis] >= (int64_t)LEAST_ALIGNED_TILES * pass->tile_lines;
    bool are_alike = route->rows_are_alike &&
                     (strip->count[pass->strip_axis] == 1 ||
                      job->piece_views->stride[pass->strip_axis] * bytes % WF_CACHE_LINE == 0);
    int shift = __builtin_ctzl((unsigned long)bytes);
    bool aligns = are_alike && head_bytes >> shift << shift == head_bytes &&
                  (pass->request.is_nontemporal || is_long);
    route->to.is_nontemporal =
        (aligns || pass->is_row_batch || pass->lines.fourier) && pass->request.is_nontemporal;
    route->to.is_aligned = aligns;
    route->head_lines = aligns ? head_bytes >> shift : 0;
}

static void run_directly(const wf_host_pass *pass, const strip_route *route, line_range range,
                         wf_panel *panel, wf_worker *worker) {
    panel->head_lines = range.begin == 0 ? wf_min(range.end, route->head_lines) : 0;
    panel->to = route->to;
    if (route->to.rows)
        panel->to.offset += range.begin * wf_pass_bytes(pass, pass->lines.to_width);
    else
        panel->to.array.first += range.begin * route->to.array.line_stride;
    pass->request.kernel->transform(panel, &worker->traffic);
}

/* The staged panel is stored non-temporally during `later_work`. */
static void run_staged(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                       const wf_region *strip, wf_panel *panel, int64_t later_work,
                       wf_worker *worker) {
    wf_view staging = wf_staging_view(pass, strip, panel->first_line, panel->line_count);
    wf_array staged = {wf_staging_buffer(pass, job, worker->slot), &staging};
    panel->to = (wf_line_target){
        .array = lines_in(pass, &staged, &staging.region, 0, pass->lines.to_width)};
    if (pass->run_axis == pass->lane_axis && !pass->lines.fourier) {
        enter_rows(pass, &staged, &staging.region, row_table(pass, job));
        panel->to.rows = row_table(pass, job);
    }
    pass->request.kernel->transform(panel, &worker->traffic);
    pass->request.kernel->drain(&worker->traffic.stores);
    worker->traffic.stores.pace =
        wf_even_pace(wf_deal_staged(pass, job, index, &staged, worker), later_work);
}

/* The next strip's route is not known yet, so its first panel is taken to be as wide as can be. */
static void look_ahead(const wf_host_pass *pass, const wf_pass_job *job, const strip_route *route,
                       panel_cursor next, int64_t work, wf_traffic *traffic) {
    advance(pass, &job->region, &next);
    int64_t head_lines = route->head_lines;
    if (next.column == 0 && head_lines > 0)
        head_lines = WF_CACHE_LINE / wf_pass_bytes(pass, pass->lines.to_width) - 1;
    line_range range = lines_of_panel(pass, &next, head_lines);
    wf_array target = {job->piece_addresses[0], job->piece_views};
    if (prefetches_panels(pass))
        traffic->source =
            wf_prefetch_during(source_rows(pass, &job->source, &next.strip, range), work);
    if (pass->request.prefetches_target)
        traffic->target = wf_prefetch_during(target_rows(pass, &target, &next.strip, range), work);
}

static wf_panel_twiddle twiddle_of(const wf_host_pass *pass, const wf_region *strip,
                                   int64_t first_line) {
    const wf_twiddle *twiddle = &pass->request.pass.twiddle;
    int step = twiddle->axis == pass->lane_axis;
    return (wf_panel_twiddle){twiddle->order ? &pass->twiddles : NULL, twiddle->precedes,
                              strip->start[twiddle->axis] + step * first_line, step};
}

void wf_host_pass_run(const wf_host_pass *pass, const wf_pass_job *job, wf_worker *worker) {
    wf_panel panel = {.lines = &pass->lines,
                      .fourier = pass->lines.fourier ? &pass->fourier : NULL,
                      .scale = pass->request.scale,
                      .loads_whole_rows = pass->loads_whole_rows,
                      .lines_together = pass->lines_together,
                      .tiles = job->scratch,
                      .is_row_batch = pass->is_row_batch};
    panel.from_strip_stride =
        job->source.view->stride[pass->strip_axis] * wf_pass_bytes(pass, pass->lines.from_width);
    panel.to_strip_stride =
        job->piece_views->stride[pass->strip_axis] * wf_pass_bytes(pass, pass->lines.to_width);
    bool rows_only_shift =
        pass->is_staged || job->piece_count == 1 || pass->request.pieces.are_stacked;
    panel_cursor at = find_panel(pass, &job->region, job->first_panel);
    strip_route route = {0};
    const int64_t *row_offsets = job->source_count > 0 ? list_source_rows(pass, job) : NULL;
    for (int64_t index = job->first_panel; index < job->end_panel; index++) {
        if (!pass->is_staged && (index == job->first_panel || at.column == 0))
            route_strip(pass, job, &at.strip, &route);
        line_range range = lines_of_panel(pass, &at, route.head_lines);
        panel.first_line = at.strip.start[pass->lane_axis] + range.begin;
        panel.twiddle = twiddle_of(pass, &at.strip, range.begin);
        panel.line_count = range.end - range.begin;
        panel.from = lines_in(pass, &job->source, &at.strip, range.begin, pass->lines.from_width);
        panel.from.row_offsets = row_offsets;
        panel.strip_count = at.strip.count[pass->strip_axis];
        panel.keeps_rows = index > job->first_panel && (rows_only_shift || at.column > 0);
        int64_t work = panel.strip_count * strip_work(pass, panel.line_count);
        bool is_last = index + 1 == job->end_panel;
        if (!is_last && (prefetches_panels(pass) || pass->request.prefetches_target))
            look_ahead(pass, job, &route, at, work, &worker->traffic);
        else if (is_last && job->afterwards.rows > 0)
            worker->traffic.source = wf_prefetch_during(job->afterwards, work);
        if (pass->is_staged)
            run_staged(pass, job, index, &at.strip, &panel,
                       work + (is_last ? job->work_before_next : 0), worker);
        else
            run_directly(pass, &route, range, &panel, worker);
        if (!is_last)
            advance(pass, &job->region, &at);
    }
}

void wf_worker_finish(const wf_host_kernel *kernel, wf_worker *worker) {
    kernel->drain(&worker->traffic.stores);
    kernel->fence();
}
