/* The engine of a sweep that has two passes, an operator, and the passes' inverses. The outer pass
 * pads its lines, so its result would be the plan's largest array. Instead the planes go through
 * the scratch area in slices, each in three stages: the outer pass, the fused step, and the way
 * back.
 *
 * Slices take turns between two lanes, each with a stream and a part of the scratch area. One
 * slice's kernels then fill the multiprocessors that the other's last blocks leave idle. */
#include "cuda/cufft/slicing.h"
#include "cuda/engine.h"
#include "cuda/pointwise/field_tile.h"

#include "core/sizes.h"

#include <stdlib.h>

enum { OUT, STEP, BACK, STAGES };

enum { MOST_LANES = 2, MOST_SLICES = 24 };

typedef struct {
    wf_sweep sweep;
    wf_chunk chunk;
    void *compiled;
} stage;

/* Where a narrowed piece begins, in one of the chunk's. */
typedef struct {
    int64_t piece, skipped_bytes;
} origin;

typedef struct {
    stage stages[STAGES];
    wf_piece held[2]; /* by wf_fields */
    wf_piece *pieces; /* the chunk's, narrowed */
    origin *origins;
    int64_t source_offset;
} slice;

typedef struct {
    CUstream stream;
    CUevent end;
} lane;

typedef struct {
    wf_device *device;
    slice *slices;
    int64_t slice_count;
    void **targets;                /* room for those of a slice */
    size_t held_bytes, lane_bytes; /* of a lane's scratch area; the stages have the rest */
    int lane_count;
    lane lanes[MOST_LANES]; /* the first is the plan's stream, and its event marks the beginning */
} sliced_chunk;

static const wf_cuda_engine *engine_of(int which) {
    return which == STEP ? &wf_fused_pointwise_engine : &wf_builtin_engine;
}

static wefft_type held_type(const wf_sweep *sweep) {
    return wf_type_of(sweep->is_single, wf_width_after(sweep->passes) == 2);
}

static wf_region with_fields(wf_region region, int64_t fields) {
    region.count[WF_BATCH_AXIS] = fields;
    return region;
}

/* What the outer pass makes of a region, with room for the fields on either side of the operator.
 */
static wf_region held_region(const wf_sweep *sweep, wf_region region) {
    region.count[sweep->passes->axis] =
        wf_pass_count(sweep->passes, wf_side_after(sweep->direction));
    return with_fields(region, wf_most_fields(sweep->pointwise.op));
}

/* With the outer pass's axis outermost, its tiles store whole cache lines. */
static void lay_out_held(const wf_sweep *sweep, const wf_region *source, slice *own) {
    wf_axis_order order = wf_view_order(&sweep->source);
    if (order.axis[WF_AXES - 1] != sweep->passes->axis)
        order = wf_order_with_axis_at(&order, sweep->passes->axis, 0);
    wf_region region = held_region(sweep, *source);
    for (int i = WF_FIELDS_BEFORE; i <= WF_FIELDS_AFTER; i++) {
        own->held[i].view = wf_view_dense(&region, &order);
        own->held[i].view.region = with_fields(region, sweep->pointwise.op->fields[i]);
    }
}

/* Returns their number. */
static int64_t narrow_pieces(const wf_sweep *sweep, const wf_chunk *chunk, const wf_region *target,
                             slice *own) {
    int64_t count = 0;
    for (int64_t i = 0; i < chunk->piece_count; i++) {
        wf_piece piece = sweep->pieces[chunk->first_piece + i];
        wf_region part = wf_region_intersect(&piece.view.region, target);
        if (wf_region_volume(&part) == 0)
            continue;
        int64_t skipped_bytes =
            wf_view_offset(&piece.view, &part) * wf_element_bytes(sweep->target_type);
        piece.offset += skipped_bytes;
        own->origins[count] = (origin){i, skipped_bytes};
        piece.view = wf_view_narrow(&piece.view, &part);
        own->pieces[count++] = piece;
    }
    return count;
}

static stage stage_between(const wf_sweep *whole, int pass, wf_view source, wf_region target,
                           wf_piece *pieces, int64_t piece_count) {
    return (stage){.sweep = {.pass_count = 1,
                             .passes = {whole->passes[pass]},
                             .direction = whole->direction,
                             .scale = 1,
                             .is_single = whole->is_single,
                             .source_type = held_type(whole),
                             .target_type = held_type(whole),
                             .source = source,
                             .piece_count = piece_count,
                             .pieces = pieces},
                   .chunk = {source.region, target, .piece_count = piece_count}};
}

static void describe_slice(const wf_sweep *whole, const wf_chunk *chunk, const wf_region *source,
                           const wf_region *target, slice *own) {
    lay_out_held(whole, source, own);
    wf_piece *before = &own->held[WF_FIELDS_BEFORE], *after = &own->held[WF_FIELDS_AFTER];
    own->source_offset =
        wf_view_offset(&whole->source, source) * wf_element_bytes(whole->source_type);
    own->stages[OUT] = stage_between(whole, 0, wf_view_narrow(&whole->source, source),
                                     before->view.region, before, 1);
    own->stages[STEP] = stage_between(whole, 1, before->view, after->view.region, after, 1);
    own->stages[BACK] = stage_between(whole, 3, after->view, *target, own->pieces,
                                      narrow_pieces(whole, chunk, target, own));
    wf_sweep *out = &own->stages[OUT].sweep, *step = &own->stages[STEP].sweep,
             *back = &own->stages[BACK].sweep;
    out->source_type = whole->source_type;
    out->scale = whole->scale;
    step->pointwise = whole->pointwise;
    step->pointwise.passes_before = 1;
    step->in_place = true;
    back->target_type = whole->target_type;
    back->direction = wf_opposite(whole->direction);
}

static wefft_status compile_slice(sliced_chunk *self, slice *own) {
    for (int which = 0; which < STAGES; which++) {
        stage *each = &own->stages[which];
        size_t bytes = 0;
        each->compiled = calloc(1, engine_of(which)->chunk_bytes);
        if (!each->compiled)
            return wf_out_of_memory("a sweep");
        WF_TRY(engine_of(which)->compile(each->compiled, self->device, &each->sweep, &each->chunk,
                                         &bytes));
        self->lane_bytes =
            (size_t)wf_max((int64_t)self->lane_bytes,
                           wf_round_up((int64_t)(self->held_bytes + bytes), WF_SCRATCH_ALIGNMENT));
    }
    return WEFFT_OK;
}

static wefft_status open_lanes(sliced_chunk *self) {
    for (int i = 0; i < self->lane_count && self->lane_count > 1; i++) {
        WF_TRY(WF_DRIVER(cuEventCreate, &self->lanes[i].end, CU_EVENT_DISABLE_TIMING));
        if (i > 0)
            WF_TRY(WF_DRIVER(cuStreamCreate, &self->lanes[i].stream, CU_STREAM_NON_BLOCKING));
    }
    return WEFFT_OK;
}

static int64_t held_bytes(const wf_sweep *sweep, const wf_region *source) {
    wf_region held = held_region(sweep, *source);
    return wf_region_volume(&held) * wf_element_bytes(held_type(sweep));
}

static int64_t planes_per_slice(const wf_device *device, const wf_sweep *sweep,
                                const wf_chunk *chunk) {
    int64_t planes = wf_slicing_of_lines(sweep, chunk, 1).count;
    int64_t plane_bytes = held_bytes(sweep, &chunk->source) / planes;
    return wf_max(wf_divide_up(planes, MOST_SLICES),
                  (int64_t)WF_SLICE_CACHES * device->l2_bytes / plane_bytes);
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    sliced_chunk *self = compiled;
    wf_slicing slicing = wf_slicing_of_lines(sweep, chunk, planes_per_slice(device, sweep, chunk));
    wf_region largest = wf_slicing_region(&slicing, &chunk->source, 0);
    *self = (sliced_chunk){
        .device = device,
        .slices = calloc((size_t)slicing.count, sizeof(slice)),
        .targets = calloc((size_t)chunk->piece_count, sizeof(void *)),
        .held_bytes = (size_t)wf_round_up(held_bytes(sweep, &largest), WF_SCRATCH_ALIGNMENT),
        .lane_count = (int)wf_min(slicing.count, MOST_LANES)};
    if (!self->slices || !self->targets)
        return wf_out_of_memory("a sweep");
    for (int64_t i = 0; i < slicing.count; i++) {
        slice *own = &self->slices[self->slice_count++];
        wf_region source = wf_slicing_region(&slicing, &chunk->source, i);
        wf_region target = wf_slicing_region(&slicing, &chunk->target, i);
        own->pieces = calloc((size_t)chunk->piece_count, sizeof(wf_piece));
        own->origins = calloc((size_t)chunk->piece_count, sizeof(origin));
        if (!own->pieces || !own->origins)
            return wf_out_of_memory("a sweep");
        describe_slice(sweep, chunk, &source, &target, own);
        WF_TRY(compile_slice(self, own));
    }
    *scratch_bytes = (size_t)self->lane_count * self->lane_bytes;
    return open_lanes(self);
}

static void discard(void *compiled) {
    sliced_chunk *self = compiled;
    for (slice *own = self->slices; own && own < self->slices + self->slice_count; own++) {
        for (int which = 0; which < STAGES; which++) {
            if (own->stages[which].compiled)
                engine_of(which)->discard(own->stages[which].compiled);
            free(own->stages[which].compiled);
        }
        free(own->pieces);
        free(own->origins);
    }
    for (int i = 0; i < self->lane_count; i++) {
        wf_cuda_event_destroy(self->lanes[i].end);
        if (self->lanes[i].stream)
            wf_cuda.cuStreamDestroy(self->lanes[i].stream);
    }
    free(self->slices);
    free((void *)self->targets);
}

static wefft_status run_slice(const sliced_chunk *self, const slice *own, CUstream stream,
                              char *source, void *const *targets, char *scratch) {
    void *from = source + own->source_offset, *held = scratch;
    for (int64_t i = 0; i < own->stages[BACK].chunk.piece_count; i++)
        self->targets[i] = (char *)targets[own->origins[i].piece] + own->origins[i].skipped_bytes;
    for (int which = 0; which < STAGES; which++)
        WF_TRY(engine_of(which)->run(
            own->stages[which].compiled, stream, which == OUT ? &from : &held,
            which == BACK ? self->targets : &held, scratch + self->held_bytes));
    return WEFFT_OK;
}

static wefft_status follow(CUstream follower, CUstream leader, CUevent event) {
    WF_TRY(WF_DRIVER(cuEventRecord, event, leader));
    return WF_DRIVER(cuStreamWaitEvent, follower, event, 0);
}

/* After a failure the plan's stream still follows all
 * lanes. */
static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const sliced_chunk *self = compiled;
    int lanes = self->lane_count;
    for (int i = 1; i < lanes; i++)
        WF_TRY(follow(self->lanes[i].stream, stream, self->lanes[0].end));
    wefft_status status = WEFFT_OK;
    for (int64_t i = 0; i < self->slice_count && status == WEFFT_OK; i++)
        status = run_slice(self, &self->slices[i],
                           i % lanes ? self->lanes[i % lanes].stream : stream, sources[0], targets,
                           (char *)scratch + (size_t)(i % lanes) * self->lane_bytes);
    for (int i = 1; i < lanes; i++)
        WF_TRY(follow(stream, self->lanes[i].stream, self->lanes[i].end));
    return status;
}

const wf_cuda_engine wf_sliced_operator_engine = {
    .chunk_bytes = sizeof(sliced_chunk), .compile = compile, .discard = discard, .run = run};
