/* Planning and running a pass along rows of interleaved fields. */
#include "host/sweep/interleaved_pass.h"

#include "core/error.h"
#include "host/sweep/interleaving.h"
#include "host/sweep/portions.h"

#include <stdlib.h>

/* Two such buffers leave room in the first-level cache for the pass's own. */
enum { BUFFER_BYTES = 12 * 1024 };

/* Such a line may be transformed side by side with others, and so wants whole vectors of them. */
enum { SHORT_LINE = 256 };

/* Of the rows that lie side by side in a bundle. */
enum { LEAST_RUN_BYTES = 4 * WF_CACHE_LINE };

static int64_t element_bytes(const wf_pass_request *request, wefft_side side) {
    int width = side == WEFFT_IN ? wf_width_before(&request->pass) : wf_width_after(&request->pass);
    return (request->format.single ? 4L : 8L) * width;
}

static int64_t points_of(const wf_pass_request *request, wefft_side side) {
    return wf_pass_count(&request->pass,
                         (side == WEFFT_IN ? wf_side_before : wf_side_after)(request->direction));
}

/* Lines lie an odd number of cache lines apart. */
static int64_t line_pitch(const wf_pass_request *request, wefft_side side) {
    int64_t bytes = points_of(request, side) * element_bytes(request, side);
    return (wf_divide_up(bytes, WF_CACHE_LINE) | 1) * WF_CACHE_LINE;
}

static wf_view buffer_view(const wf_pass_request *request, wefft_side side, int row_axis,
                           int64_t lines) {
    wf_view view = {0};
    for (int d = 0; d < WF_AXES; d++)
        view.region.count[d] = view.stride[d] = 1;
    view.region.count[request->pass.axis] = points_of(request, side);
    view.region.count[row_axis] = lines;
    view.stride[row_axis] = line_pitch(request, side) / element_bytes(request, side);
    return view;
}

static int64_t rows_per_bundle(const wf_interleaved_pass *pass, const wf_pass_request *request) {
    const wf_region *all = &request->source.region;
    int64_t fields = pass->interleaving.fields, points = points_of(request, WEFFT_IN), group = 1;
    while (group * fields % (request->kernel->lanes / 2) != 0)
        group *= 2;
    int64_t wanted = wf_max(BUFFER_BYTES / (fields * line_pitch(request, WEFFT_IN)),
                            points <= SHORT_LINE ? group : 1);
    if (request->source.stride[pass->row_axis] == fields ||
        request->target.stride[pass->row_axis] == fields)
        wanted = wf_max(wanted, wf_round_up(wf_divide_up(LEAST_RUN_BYTES,
                                                         fields * element_bytes(request, WEFFT_IN)),
                                            group));
    wanted =
        wf_max(1, wf_min(wanted, wf_region_volume(all) / (points * fields * request->threads)));
    return wf_min(all->count[pass->row_axis], wanted >= group ? wanted / group * group : wanted);
}

static void size_bundles(wf_interleaved_pass *pass, const wf_pass_request *request) {
    int whole[2] = {request->pass.axis, pass->interleaving.field_axis}, last = WF_AXES - 1;
    pass->order = wf_view_order(&request->source);
    for (int d = 0; d < WF_AXES; d++)
        pass->bundle[d] = d == whole[0] || d == whole[1] ? INT64_MAX : 1;
    while (pass->bundle[pass->order.axis[last]] > 1)
        last--;
    pass->row_axis = pass->order.axis[last];
    pass->bundle[pass->row_axis] = rows_per_bundle(pass, request);
}

static wefft_status plan_separating(wf_interleaved_pass *pass, const wf_pass_request *request) {
    pass->prefetches_source = request->prefetches_source;
    pass->prefetches_target =
        request->pieces.most == 1 && (request->prefetches_target || request->target_is_far);
    size_bundles(pass, request);
    int64_t lines = pass->interleaving.fields * pass->bundle[pass->row_axis];
    wf_pass_request inner = {request->pass,
                             request->direction,
                             request->scale,
                             request->kernel,
                             request->format,
                             .source = buffer_view(request, WEFFT_IN, pass->row_axis, lines),
                             .target = buffer_view(request, WEFFT_OUT, pass->row_axis, lines),
                             .pieces = {.most = 1},
                             .threads = 1,
                             .cache_bytes = request->cache_bytes,
                             .panel_bytes = request->panel_bytes};
    WF_TRY(wf_host_pass_make(&inner, &pass->lines));
    pass->scratch_bytes = wf_round_up(pass->lines.scratch_bytes, WF_CACHE_LINE);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        pass->buffer_offsets[side] = pass->scratch_bytes;
        pass->scratch_bytes += lines * line_pitch(request, side);
    }
    return WEFFT_OK;
}

static wf_region unmerged_region(const wf_interleaving *interleaving, wf_region region) {
    region.start[interleaving->axis] /= interleaving->fields;
    region.count[interleaving->axis] /= interleaving->fields;
    region.count[interleaving->field_axis] = interleaving->fields;
    return region;
}

static wf_view unmerged(const wf_interleaving *interleaving, wf_view view) {
    view.region = unmerged_region(interleaving, view.region);
    view.stride[interleaving->axis] = interleaving->fields;
    view.stride[interleaving->field_axis] = 1;
    return view;
}

/* The scratch ends with the views of a job's pieces. A point is too short for non-temporal stores.
 */
static wefft_status plan_side_by_side(wf_interleaved_pass *pass, wf_pass_request request) {
    const wf_interleaving *interleaving = &pass->interleaving;
    request.source = unmerged(interleaving, request.source);
    request.target = unmerged(interleaving, request.target);
    request.pieces.strided_axes &= ~(1U << interleaving->field_axis);
    request.pieces.strided_axes |= 1U << interleaving->axis;
    request.is_nontemporal = false;
    WF_TRY(wf_host_pass_make(&request, &pass->lines));
    pass->buffer_offsets[WEFFT_OUT] = wf_round_up(pass->lines.scratch_bytes, WF_CACHE_LINE);
    pass->scratch_bytes =
        pass->buffer_offsets[WEFFT_OUT] + request.pieces.most * (int64_t)sizeof(wf_view);
    return WEFFT_OK;
}

wefft_status wf_interleaved_pass_make(const wf_pass_request *request, wf_interleaving interleaving,
                                      wf_interleaved_pass **made) {
    wf_interleaved_pass *pass = *made = calloc(1, sizeof *pass);
    if (!pass)
        return wf_out_of_memory("a sweep");
    pass->interleaving = interleaving;
    return interleaving.separates ? plan_separating(pass, request)
                                  : plan_side_by_side(pass, *request);
}

void wf_interleaved_pass_free(wf_interleaved_pass *pass) {
    if (pass)
        wf_host_pass_free(&pass->lines);
    free(pass);
}

int64_t wf_interleaved_panel_count(const wf_interleaved_pass *pass, const wf_region *region) {
    if (pass->interleaving.separates)
        return wf_portion_count(region, pass->bundle);
    wf_region lines = unmerged_region(&pass->interleaving, *region);
    return wf_panel_count(&pass->lines, &lines);
}

/* The part of a bundle that an array holds, with its lines in the side's buffer. It may have no
 * rows. */
static wf_interleaved_rows rows_in(const wf_interleaved_pass *pass, const wf_array *array,
                                   wefft_side side, const wf_region *bundle, char *scratch) {
    const wf_pass_request *request = &pass->lines.request;
    int axis = request->pass.axis, row_axis = pass->row_axis;
    int64_t bytes = element_bytes(request, side), pitch = line_pitch(request, side);
    int64_t fields = pass->interleaving.fields,
            per_point = wf_elements_per_point(&pass->interleaving, axis);
    wf_region whole = *bundle;
    whole.count[axis] = points_of(request, side) * per_point;
    wf_region part = wf_region_intersect(&whole, &array->view->region);
    if (!array->first || wf_region_volume(&part) == 0)
        return (wf_interleaved_rows){0};
    int64_t line = (part.start[row_axis] - bundle->start[row_axis]) * fields;
    return (wf_interleaved_rows){.first_row =
                                     array->first + wf_view_offset(array->view, &part) * bytes,
                                 .first_line = scratch + pass->buffer_offsets[side] + line * pitch +
                                               part.start[axis] / per_point * bytes,
                                 .row_pitch = array->view->stride[row_axis] * bytes,
                                 .point_pitch = array->view->stride[axis] * per_point * bytes,
                                 .line_pitch = pitch,
                                 .rows = part.count[row_axis],
                                 .points = part.count[axis] / per_point,
                                 .fields = fields,
                                 .element_bytes = bytes};
}

static wf_rows memory_of(wf_interleaved_rows rows) {
    int64_t point_bytes = rows.fields * rows.element_bytes;
    if (rows.point_pitch == point_bytes)
        return wf_joined_rows(
            (wf_rows){rows.first_row, rows.rows, rows.row_pitch, rows.points * point_bytes});
    return rows.row_pitch == point_bytes
               ? (wf_rows){rows.first_row, rows.points, rows.point_pitch, rows.rows * point_bytes}
               : (wf_rows){0};
}

/* Meanwhile the kernel prefetches `ahead`, and the bundle's target. */
static void transform_bundle(const wf_interleaved_pass *pass, const wf_pass_job *job,
                             const wf_region *bundle, wf_rows ahead, wf_worker *worker) {
    const wf_pass_request *request = &pass->lines.request;
    void *target = job->scratch + pass->buffer_offsets[WEFFT_OUT];
    wf_pass_job lines = {{job->scratch + pass->buffer_offsets[WEFFT_IN], &request->source},
                         request->source.region,
                         1,
                         &request->target,
                         &target,
                         .scratch = job->scratch};
    lines.region.count[pass->row_axis] = bundle->count[pass->row_axis] * pass->interleaving.fields;
    lines.end_panel = wf_panel_count(&pass->lines, &lines.region);
    int64_t work = wf_pass_work(&pass->lines, &lines.region);
    if (ahead.rows > 0)
        worker->traffic.source = wf_prefetch_during(ahead, work);
    if (pass->prefetches_target) {
        wf_array piece = {job->piece_addresses[0], job->piece_views};
        worker->traffic.target = wf_prefetch_during(
            memory_of(rows_in(pass, &piece, WEFFT_OUT, bundle, job->scratch)), work);
    }
    wf_host_pass_run(&pass->lines, &lines, worker);
}

static void run_separating(const wf_interleaved_pass *pass, const wf_pass_job *job,
                           wf_worker *worker) {
    wf_region next = wf_portion_at(&job->region, pass->bundle, &pass->order, job->first_panel);
    wf_interleaved_rows source = rows_in(pass, &job->source, WEFFT_IN, &next, job->scratch);
    for (int64_t index = job->first_panel; index < job->end_panel; index++) {
        wf_region bundle = next;
        wf_rows ahead = job->afterwards;
        wf_separate_fields(&source);
        if (index + 1 < job->end_panel) {
            next = wf_portion_at(&job->region, pass->bundle, &pass->order, index + 1);
            source = rows_in(pass, &job->source, WEFFT_IN, &next, job->scratch);
            ahead = pass->prefetches_source ? memory_of(source) : (wf_rows){0};
        }
        transform_bundle(pass, job, &bundle, ahead, worker);
        for (int64_t i = 0; i < job->piece_count; i++) {
            wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
            wf_interleaved_rows target = rows_in(pass, &piece, WEFFT_OUT, &bundle, job->scratch);
            wf_interleave_fields(&target);
        }
    }
}

static void run_side_by_side(const wf_interleaved_pass *pass, wf_pass_job job, wf_worker *worker) {
    wf_view source = unmerged(&pass->interleaving, *job.source.view);
    wf_view *pieces = (wf_view *)(job.scratch + pass->buffer_offsets[WEFFT_OUT]);
    for (int64_t i = 0; i < job.piece_count; i++)
        pieces[i] = unmerged(&pass->interleaving, job.piece_views[i]);
    job.source.view = &source;
    job.region = unmerged_region(&pass->interleaving, job.region);
    job.piece_views = pieces;
    wf_host_pass_run(&pass->lines, &job, worker);
}

void wf_interleaved_pass_run(const wf_interleaved_pass *pass, const wf_pass_job *job,
                             wf_worker *worker) {
    if (pass->interleaving.separates)
        run_separating(pass, job, worker);
    else
        run_side_by_side(pass, *job, worker);
}
