/* Sweeps of one pass that is not plain. Slice by slice: a map from the source to complex lines in
 * the scratch area, one cuFFT call on those, and a map from there into all pieces. */
#include "cuda/cufft/mapper.h"
#include "cuda/cufft/slicing.h"
#include "cuda/engine.h"

#include "core/sizes.h"
#include "platform/line_maps.h"

#include <stdlib.h>

/* Fewer strided lines than this, side by side, are better made contiguous. */
enum { LEAST_NEIGHBOURS = 16 };

/* The scratch area holds a slice's lines, and then cuFFT's work area. */
typedef struct {
    wf_device *device;
    wf_slicing slicing;
    int64_t points, parts;
    bool is_strided;           /* the slice's lines lie side by side, as they do in the arrays */
    wf_transform **transforms; /* by slice; none for one point */
    wf_mapper before, after;
    int64_t buffer_bytes;
} line_chunk;

static int axis_of(const line_chunk *self) {
    return self->slicing.sweep->passes[0].axis;
}

static wf_region with_parts(const line_chunk *self, wf_region region) {
    region.start[axis_of(self)] = 0;
    region.count[axis_of(self)] = self->parts;
    return region;
}

static wf_region slice_lines(const line_chunk *self, int64_t index) {
    return with_parts(self, wf_slicing_region(&self->slicing, &self->slicing.chunk->source, index));
}

static wf_transform_shape slice_shape(const line_chunk *self, int64_t index) {
    wf_region lines = slice_lines(self, index);
    int64_t batch = wf_region_volume(&lines);
    wf_transform_side side = {.stride = {self->is_strided ? batch : 1},
                              .distance = self->is_strided ? 1 : self->points};
    return (wf_transform_shape){.kind = WF_COMPLEX_LINES,
                                .type = wf_working_type(self->slicing.sweep, WEFFT_C128),
                                .axes = 1,
                                .length = {self->points},
                                .batch = batch,
                                .from = side,
                                .to = side};
}

static wf_strided_lines buffer_lines(const line_chunk *self, int64_t index, void *scratch) {
    wf_transform_side side = slice_shape(self, index).from;
    wf_region region = slice_lines(self, index);
    wf_axis_order order;
    for (int i = 0; i < WF_AXES; i++)
        order.axis[i] = self->slicing.axis[i];
    wf_strided_lines lines = {scratch, wf_view_dense(&region, &order), 2 * side.stride[0], 0,
                              self->points};
    for (int d = 0; d < WF_AXES; d++)
        lines.view.stride[d] *= 2 * side.distance;
    return lines;
}

static wf_strided_lines array_lines(const line_chunk *self, const wf_view *view, wefft_type type,
                                    const void *array) {
    int axis = axis_of(self);
    int64_t width = wf_is_complex(type) ? 2 : 1;
    wf_strided_lines lines = {.first = (char *)array,
                              .view.region = with_parts(self, view->region),
                              .step = width * view->stride[axis],
                              .start = view->region.start[axis],
                              .count = view->region.count[axis]};
    for (int d = 0; d < WF_AXES; d++)
        lines.view.stride[d] = d == axis ? 1 : width * view->stride[d];
    return lines;
}

/* Whether the source and the target have the same fastest axis, and it runs across the lines. */
static bool has_strided_ends(const wf_sweep *sweep, const wf_chunk *chunk) {
    int fastest = wf_view_order(&sweep->source).axis[WF_AXES - 1];
    return fastest != sweep->passes[0].axis && chunk->source.count[fastest] >= LEAST_NEIGHBOURS &&
           fastest == wf_view_order(&sweep->pieces[chunk->first_piece].view).axis[WF_AXES - 1];
}

/* The largest slices that stay within the allowance, if one line does. Only a finished cuFFT plan
 * tells its work area. Where it has one, it is slow on strided lines. */
static wefft_status choose_slicing(line_chunk *self, const wf_sweep *sweep, const wf_chunk *chunk,
                                   wf_transform **trial) {
    int64_t allowed = wf_scratch_allowance(sweep);
    self->slicing = wf_slicing_of_lines(sweep, chunk, 1);
    wf_transform_shape shape = slice_shape(self, 0);
    int64_t line_bytes = shape.batch * self->points * wf_element_bytes(shape.type);
    int64_t most_lines = allowed / line_bytes;
    self->is_strided = has_strided_ends(sweep, chunk) && most_lines >= LEAST_NEIGHBOURS;
    for (;;) {
        self->slicing = wf_slicing_of_lines(sweep, chunk, most_lines);
        shape = slice_shape(self, 0);
        int64_t lines = shape.batch / self->parts;
        self->buffer_bytes = wf_round_up(lines * line_bytes, WF_SCRATCH_ALIGNMENT);
        if (self->points == 1)
            return WEFFT_OK;
        WF_TRY(wf_transform_replace(self->device, &shape, trial));
        int64_t work_bytes = (int64_t)wf_transform_work_bytes(*trial);
        int64_t needed = self->buffer_bytes + work_bytes;
        if (self->is_strided && work_bytes > 0)
            self->is_strided = false;
        else if (needed <= allowed || lines == 1)
            return WEFFT_OK;
        else
            most_lines =
                wf_min(lines - 1, (int64_t)((double)lines * (double)allowed / (double)needed));
    }
}

static wefft_status plan_slices(line_chunk *self, size_t *scratch_bytes) {
    *scratch_bytes = (size_t)self->buffer_bytes;
    if (self->points == 1)
        return WEFFT_OK;
    self->transforms = calloc((size_t)self->slicing.count, sizeof(wf_transform *));
    if (!self->transforms)
        return wf_out_of_memory("the slices of a sweep");
    int64_t work_bytes = 0;
    for (int64_t i = 0; i < self->slicing.count; i++) {
        wf_transform_shape shape = slice_shape(self, i);
        WF_TRY(wf_transform_acquire(self->device, &shape, &self->transforms[i]));
        work_bytes = wf_max(work_bytes, (int64_t)wf_transform_work_bytes(self->transforms[i]));
    }
    *scratch_bytes += (size_t)work_bytes;
    return WEFFT_OK;
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    line_chunk *self = compiled;
    self->device = device;
    self->points = wf_pass_points(&sweep->passes[0]);
    self->parts = wf_pass_parts(&sweep->passes[0]);
    WF_TRY(wf_mapper_prepare(&self->before, device, sweep, WF_BEFORE));
    WF_TRY(wf_mapper_prepare(&self->after, device, sweep, WF_AFTER));
    wf_transform *trial = NULL;
    wefft_status status = choose_slicing(self, sweep, chunk, &trial);
    if (status == WEFFT_OK)
        status = plan_slices(self, scratch_bytes);
    wf_transform_release(device, trial);
    return status;
}

static void discard(void *compiled) {
    line_chunk *self = compiled;
    for (int64_t i = 0; self->transforms && i < self->slicing.count; i++)
        wf_transform_release(self->device, self->transforms[i]);
    free(self->transforms);
    wf_mapper_free(&self->before, self->device);
    wf_mapper_free(&self->after, self->device);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const line_chunk *self = compiled;
    const wf_sweep *sweep = self->slicing.sweep;
    const wf_chunk *chunk = self->slicing.chunk;
    wf_strided_lines from = array_lines(self, &sweep->source, sweep->source_type, sources[0]);
    wf_map_queue gather = {.mapper = &self->before, .stream = stream};
    wf_map_queue pack = {.mapper = &self->after, .stream = stream};
    for (int64_t slice = 0; slice < self->slicing.count; slice++) {
        wf_strided_lines buffer = buffer_lines(self, slice, scratch);
        WF_TRY(wf_map_queue_add(&gather, &from, &buffer));
        WF_TRY(wf_map_queue_flush(&gather));
        if (self->transforms)
            WF_TRY(wf_transform_run(self->transforms[slice], stream, WEFFT_FORWARD, scratch,
                                    scratch, (char *)scratch + self->buffer_bytes));
        for (int64_t i = 0; i < chunk->piece_count; i++) {
            const wf_view *piece = &sweep->pieces[chunk->first_piece + i].view;
            wf_strided_lines to = array_lines(self, piece, sweep->target_type, targets[i]);
            WF_TRY(wf_map_queue_add(&pack, &buffer, &to));
        }
        WF_TRY(wf_map_queue_flush(&pack));
    }
    return WEFFT_OK;
}

const wf_cuda_engine wf_line_engine = {
    .chunk_bytes = sizeof(line_chunk), .compile = compile, .discard = discard, .run = run};
