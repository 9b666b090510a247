/* Where no tile is wide enough, the builtin engine leaves its result slice by slice in a bounce
 * buffer, and the copy kernel stores that into the pieces. */
#include "cuda/builtin/bounce_engine.h"

#include "core/sizes.h"
#include "cuda/builtin/sweep_launches.h"
#include "cuda/copy/copier.h"
#include "cuda/cufft/slicing.h"

#include <stdlib.h>

/* The sweep and its parts are those of the builtin engine, which points at them. */
typedef struct {
    wf_sweep sweep;
    wf_chunk chunk;
    wf_piece buffer;
    void *compiled;
    int64_t moves_end; /* in the copier */
} slice;

typedef struct {
    int64_t count;
    slice *slices;
    int64_t buffer_bytes; /* the builtin engine's scratch comes after it */
    wf_copier copier;
} bounce_chunk;

static int64_t contiguous_bytes(const wf_piece *piece, wefft_type type) {
    wf_axis_order order = wf_view_order(&piece->view);
    int64_t elements = 1;
    for (int i = WF_AXES - 1; i >= 0 && piece->view.stride[order.axis[i]] == elements; i--)
        elements *= piece->view.region.count[order.axis[i]];
    return elements * wf_element_bytes(type);
}

/* The first chunk stands for all, and its target in the source's order for the last pass's source.
 */
wefft_status wf_shortest_peer_run(const wf_sweep *sweep, int most_shared_bytes, int64_t *bytes) {
    *bytes = WF_PEER_RUN_BYTES;
    if (sweep->chunk_count == 0 || sweep->pointwise.happens || sweep->source_count > 0)
        return WEFFT_OK;
    wf_sweep last = *sweep;
    wf_axis_order order = wf_view_order(&sweep->source);
    last.passes[0] = sweep->passes[sweep->pass_count - 1];
    if (sweep->pass_count > 1) {
        last.source = wf_view_dense(&sweep->chunks->target, &order);
        last.source_type = wf_type_of(sweep->is_single, wf_width_before(last.passes) == 2);
    }
    wf_sweep_launch model = wf_model_launch(&last, 0);
    wf_sweep_launches launches = {0};
    wefft_status status = wf_list_sweep_launches(&last, sweep->chunks, &model, &launches);
    for (int64_t i = 0; status == WEFFT_OK && i < launches.count; i++) {
        const wf_sweep_launch *launch = &launches.at[i];
        const wf_piece *piece =
            &sweep->pieces[sweep->chunks->first_piece + launch->segments->piece];
        if (!launch->variant.to.is_peer ||
            contiguous_bytes(piece, sweep->target_type) < WF_PEER_RUN_BYTES)
            continue;
        if (!wf_sweep_kernel_serves(last.passes, sweep->is_single, most_shared_bytes)) {
            *bytes = 0;
            break;
        }
        wf_sweep_tile tile = wf_choose_sweep_tile(&launch->variant, most_shared_bytes);
        *bytes = wf_min(*bytes, wf_stored_run_bytes(&launch->variant, &tile));
    }
    free(launches.at);
    return status;
}

static wefft_status add_slice(bounce_chunk *self, slice *part, wf_device *device,
                              const wf_sweep *sweep, const wf_chunk *chunk, size_t *scratch_bytes) {
    wf_axis_order order = wf_view_order(&sweep->source);
    part->buffer = (wf_piece){.view = wf_view_dense(&part->chunk.target, &order),
                              .buffer = WF_SPARE,
                              .bytes = wf_region_volume(&part->chunk.target) *
                                       wf_element_bytes(sweep->target_type)};
    part->sweep = *sweep;
    part->sweep.in_place = false;
    part->sweep.free_scratch_bytes = 0;
    part->sweep.scratch_budget_bytes = wf_scratch_allowance(sweep) / 2;
    part->sweep.chunks = &part->chunk;
    part->sweep.pieces = &part->buffer;
    part->sweep.chunk_count = 1;
    part->sweep.piece_count = 1;
    self->buffer_bytes =
        wf_max(self->buffer_bytes, wf_round_up(part->buffer.bytes, WF_SCRATCH_ALIGNMENT));
    WF_TRY(wf_copier_add_pieces(&self->copier, &part->buffer.view, sweep, chunk));
    part->moves_end = self->copier.count;
    part->compiled = calloc(1, wf_builtin_engine.chunk_bytes);
    if (!part->compiled)
        return wf_out_of_memory("a sweep");
    return wf_builtin_engine.compile(part->compiled, device, &part->sweep, &part->chunk,
                                     scratch_bytes);
}

/* The slices keep the pieces' rows whole, and leave half of the scratch area to the passes. */
static wf_slicing cut_into_slices(const wf_sweep *sweep, const wf_chunk *chunk,
                                  wf_sweep *like_pieces) {
    int64_t bytes = wf_element_bytes(sweep->target_type);
    for (int i = 0; i < sweep->pass_count; i++)
        bytes *= chunk->target.count[sweep->passes[i].axis];
    *like_pieces = *sweep;
    like_pieces->source = sweep->pieces[chunk->first_piece].view;
    return wf_slicing_of_lines(like_pieces, chunk,
                               wf_max(1, wf_scratch_allowance(sweep) / 2 / bytes));
}

static wefft_status compile(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes) {
    bounce_chunk *self = compiled;
    wf_sweep like_pieces;
    wf_slicing slicing = cut_into_slices(sweep, chunk, &like_pieces);
    self->slices = calloc((size_t)slicing.count, sizeof *self->slices);
    if (!self->slices)
        return wf_out_of_memory("a sweep");
    self->count = slicing.count;
    size_t most_bytes = 0;
    for (int64_t i = 0; i < self->count; i++) {
        size_t bytes = 0;
        self->slices[i].chunk = (wf_chunk){.source = wf_slicing_region(&slicing, &chunk->source, i),
                                           .target = wf_slicing_region(&slicing, &chunk->target, i),
                                           .piece_count = 1};
        WF_TRY(add_slice(self, &self->slices[i], device, sweep, chunk, &bytes));
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
    }
    *scratch_bytes = (size_t)self->buffer_bytes + most_bytes;
    wefft_type type = sweep->target_type;
    return wf_copier_prepare(&self->copier, device, (wf_copy_operation){type, type, 1, WF_STORE});
}

static void discard(void *compiled) {
    bounce_chunk *self = compiled;
    for (int64_t i = 0; i < self->count && self->slices[i].compiled; i++) {
        wf_builtin_engine.discard(self->slices[i].compiled);
        free(self->slices[i].compiled);
    }
    free(self->slices);
    wf_copier_free(&self->copier);
}

static wefft_status run(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch) {
    const bounce_chunk *self = compiled;
    for (int64_t i = 0, moved = 0; i < self->count; moved = self->slices[i++].moves_end) {
        WF_TRY(wf_builtin_engine.run(self->slices[i].compiled, stream, sources, &scratch,
                                     (char *)scratch + self->buffer_bytes));
        WF_TRY(wf_copier_run(&self->copier, stream, moved, self->slices[i].moves_end, scratch,
                             targets));
    }
    return WEFFT_OK;
}

const wf_cuda_engine wf_bounce_engine = {
    .chunk_bytes = sizeof(bounce_chunk), .compile = compile, .discard = discard, .run = run};
