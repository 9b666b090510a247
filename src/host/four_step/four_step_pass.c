/* Running a pass over long lines. Each goes through a slot in the scratch, unless it can be read
 * where it lies, or stored where it belongs. */
#include "host/four_step/four_step_parts.h"

static char *address_in(const wf_four_step_pass *pass, const wf_array *array, const wf_region *part,
                        int width) {
    return array->first + wf_view_offset(array->view, part) * width * pass->scalar_bytes;
}

static wf_array piece_of(const wf_pass_job *job, int64_t index) {
    return (wf_array){job->piece_addresses[index], &job->piece_views[index]};
}

/* Sees the pieces of one line as parts of the result's matrix. Returns false unless each is
 * contiguous, and made of whole columns. */
static bool aim_at_pieces(const wf_pass_job *job, const wf_region *line, wf_line_job *matrix) {
    const wf_four_step_pass *pass = matrix->pass;
    int axis = pass->request.pass.axis;
    int width = wf_width_after(&pass->request.pass);
    int64_t column = pass->result.region.count[0] * 2 / width;
    wf_view *views = (wf_view *)(job->scratch + pass->pieces_offset);
    void **addresses = (void **)(views + pass->request.pieces.most);
    int64_t count = 0;
    for (int64_t i = 0; i < job->piece_count; i++) {
        wf_array piece = piece_of(job, i);
        wf_region common = wf_region_intersect(line, &piece.view->region);
        if (wf_region_volume(&common) == 0)
            continue;
        if (piece.view->stride[axis] != 1 || common.start[axis] % column != 0 ||
            common.count[axis] % column != 0)
            return false;
        views[count] = pass->result;
        views[count].region.start[1] = common.start[axis] / column;
        views[count].region.count[1] = common.count[axis] / column;
        addresses[count++] = address_in(pass, &piece, &common, width);
    }
    matrix->piece_count = count;
    matrix->piece_views = views;
    matrix->piece_addresses = addresses;
    return true;
}

static int64_t bundles_along(const wf_four_step_pass *pass, const wf_region *region, int axis) {
    if (axis == pass->request.pass.axis)
        return 1;
    return wf_divide_up(region->count[axis], axis == pass->bundle_axis ? pass->bundle_lines : 1);
}

int64_t wf_bundle_count(const wf_four_step_pass *pass, const wf_region *region) {
    int64_t count = 1;
    for (int d = 0; d < WF_AXES; d++)
        count *= bundles_along(pass, region, d);
    return count;
}

/* The slots as an array of one side's elements. */
static wf_view bundle_view(const wf_four_step_pass *pass, const wf_region *region, int64_t index,
                           wefft_side side, int width) {
    const wf_pass *along = &pass->request.pass;
    wf_view view = {.region = *region};
    wf_axis_order order = wf_view_order(&pass->request.source);
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        int64_t lines = d == pass->bundle_axis ? pass->bundle_lines : 1;
        int64_t skipped = index % bundles_along(pass, region, d) * lines;
        view.region.start[d] += skipped;
        view.region.count[d] = wf_min(lines, region->count[d] - skipped);
        index /= bundles_along(pass, region, d);
    }
    view.region.count[along->axis] = wf_pass_count(along, side);
    view.stride[pass->bundle_axis] = pass->slot_bytes / (width * pass->scalar_bytes);
    view.stride[along->axis] = 1;
    return view;
}

typedef struct {
    const wf_four_step_pass *pass;
    const wf_pass_job *job;
    wf_view before, after; /* of the slots */
} bundle;

static wf_region narrowed_along(wf_region region, int axis, wf_work_range range) {
    region.start[axis] += range.begin;
    region.count[axis] = range.end - range.begin;
    return region;
}

static void fetch_range(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const bundle *self = context;
    const wf_pass *along = &self->pass->request.pass;
    wf_region part = narrowed_along(self->before.region, along->axis, range);
    wf_copy_region(&self->job->source, &(wf_array){self->job->scratch, &self->before}, &part,
                   wf_width_before(along) * self->pass->scalar_bytes, NULL);
}

static void store_range(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const bundle *self = context;
    const wf_pass_request *request = &self->pass->request;
    wf_region part = narrowed_along(self->after.region, request->pass.axis, range);
    for (int64_t i = 0; i < self->job->piece_count; i++) {
        wf_array piece = piece_of(self->job, i);
        wf_region common = wf_region_intersect(&part, &piece.view->region);
        wf_copy_region(&(wf_array){self->job->scratch, &self->after}, &piece, &common,
                       wf_width_after(&request->pass) * self->pass->scalar_bytes,
                       request->is_nontemporal ? request->kernel : NULL);
    }
    request->kernel->fence();
}

static void spread_copy(const bundle *self, wf_range_work *copy, const wf_view *slots) {
    wf_spread(self->pass, copy, self, slots->region.count[self->pass->request.pass.axis],
              WF_SPREAD_ENTRIES);
}

/* One line of a bundle, or one of its parts. */
typedef struct {
    wf_line_job job;
    wf_strided_line from, to;
} line;

static void scale_range(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const wf_line_job *job = context;
    const wf_pass_request *request = &job->pass->request;
    request->kernel->four_step->scale(job->entries + 2 * range.begin * job->pass->scalar_bytes,
                                      2 * (range.end - range.begin), request->scale);
}

/* Leaves the result in the slot, or else in the pieces. Returns whether it is in the pieces. */
static bool transform_plain(const bundle *self, const line *own) {
    const wf_four_step_pass *pass = self->pass;
    wf_line_job job = own->job;
    job.from = own->from.first;
    job.entries = own->to.first;
    bool is_aimed = pass->bundle_lines == 1 && wf_ends_with_levels(pass) &&
                    aim_at_pieces(self->job, &self->after.region, &job);
    wf_transform_line(job);
    if (pass->request.scale != 1 && !wf_ends_with_levels(pass))
        wf_spread(pass, scale_range, &job,
                  pass->points + (pass->request.pass.kind == WF_REAL_TO_COMPLEX),
                  WF_SPREAD_ENTRIES);
    return is_aimed;
}

static void map_range_before(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const line *self = context;
    const wf_four_step_pass *pass = self->job.pass;
    pass->request.kernel->four_step->map_before(&pass->maps->before, self->from, self->job.entries,
                                                range);
}

static void map_range_after(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const line *self = context;
    const wf_four_step_pass *pass = self->job.pass;
    const int64_t *count = pass->natural.region.count;
    wf_entry_matrix from = {self->job.entries, count[0], pass->levels_are_in_place ? count[1] : 1};
    pass->request.kernel->four_step->map_after(&pass->maps->after, from, self->to,
                                               pass->request.scale, range);
}

/* In a slot, a part's result takes the place of its source, and so spares the other part's. */
static void transform_mapped(line own) {
    const wf_four_step_pass *pass = own.job.pass;
    const wf_four_step_maps *maps = pass->maps;
    for (int part = 0; part < wf_pass_parts(&pass->request.pass); part++) {
        wf_spread(pass, map_range_before, &own, maps->before.entries, WF_SPREAD_ENTRIES);
        wf_transform_line(own.job);
        wf_spread(pass, map_range_after, &own, maps->after.entries, WF_SPREAD_ENTRIES);
        own.from.first += pass->scalar_bytes;
        own.to.first += pass->scalar_bytes;
    }
}

static wf_strided_line line_in(const wf_four_step_pass *pass, wf_array array,
                               const wf_region *region, int width) {
    return (wf_strided_line){address_in(pass, &array, region, width),
                             array.view->stride[pass->request.pass.axis] * width};
}

/* Where the bundle's first line can be read. */
static wf_strided_line fetch_bundle(const bundle *self) {
    const wf_four_step_pass *pass = self->pass;
    int width = wf_width_before(&pass->request.pass);
    wf_strided_line source = line_in(pass, self->job->source, &self->before.region, width);
    if (pass->bundle_lines == 1 &&
        (pass->is_mapped || (wf_suits_levels(pass) && source.stride == width)))
        return source;
    spread_copy(self, fetch_range, &self->before);
    return (wf_strided_line){self->job->scratch, width};
}

/* Where it goes first. Without slots, one piece holds it whole. */
static wf_strided_line first_target(const bundle *self) {
    int width = wf_width_after(&self->pass->request.pass);
    for (int64_t i = 0; self->pass->slot_bytes == 0 && i < self->job->piece_count; i++) {
        wf_array piece = piece_of(self->job, i);
        wf_region common = wf_region_intersect(&self->after.region, &piece.view->region);
        if (wf_region_volume(&common) > 0)
            return line_in(self->pass, piece, &common, width);
    }
    return (wf_strided_line){self->job->scratch, width};
}

static void run_bundle(const wf_four_step_pass *pass, const wf_pass_job *job, int64_t index) {
    const wf_pass *along = &pass->request.pass;
    wefft_side before = wf_side_before(pass->request.direction);
    bundle self = {pass, job,
                   bundle_view(pass, &job->region, index, before, wf_width_before(along)),
                   bundle_view(pass, &job->region, index, !before, wf_width_after(along))};
    char *entries = job->scratch + pass->entries_offset;
    line own = {{pass, job->scratch + pass->transposed_offset, job->scratch + pass->levels_offset,
                 entries, .entries = entries},
                fetch_bundle(&self),
                first_target(&self)};
    for (int64_t i = 0; i < self.after.region.count[pass->bundle_axis]; i++) {
        if (i > 0) {
            own.from.first += pass->slot_bytes;
            own.to.first += pass->slot_bytes;
        }
        if (pass->is_mapped)
            transform_mapped(own);
        else if (transform_plain(&self, &own))
            return;
    }
    if (pass->slot_bytes > 0)
        spread_copy(&self, store_range, &self.after);
}

void wf_four_step_pass_run(const wf_four_step_pass *pass, const wf_pass_job *job) {
    for (int64_t index = job->first_panel; index < job->end_panel; index++)
        run_bundle(pass, job, index);
}
