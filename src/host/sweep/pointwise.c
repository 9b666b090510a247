/* The pointwise step: an operator's function, a callback, or a multiplication by a factor. */
#include "host/sweep/pointwise.h"

#include "core/error.h"
#include "geometry/boxes.h"
#include "host/sweep/elementwise.h"

#include <stdlib.h>

static void describe_inner_sweep(const wf_sweep *outer, const wf_move *move,
                                 wf_inner_sweep *inner) {
    inner->piece = (wf_piece){.view = move->plane};
    inner->chunk = (wf_chunk){move[-1].plane.region, move->plane.region, .piece_count = 1};
    inner->sweep = (wf_sweep){.pass_count = 2,
                              .passes = {outer->passes[1], outer->passes[2]},
                              .direction = outer->direction,
                              .scale = 1,
                              .pointwise = outer->pointwise,
                              .is_single = outer->is_single,
                              .source_type = move->to_type,
                              .target_type = move->to_type,
                              .source = move[-1].plane,
                              .in_place = true,
                              .chunk_count = 1,
                              .chunks = &inner->chunk,
                              .piece_count = 1,
                              .pieces = &inner->piece};
    inner->sweep.pointwise.passes_before = 1;
}

wefft_status wf_inner_sweep_make(wf_host_context *context, const wf_sweep *outer, wf_move *move) {
    wf_inner_sweep *inner = move->inner = calloc(1, sizeof *inner);
    if (!inner)
        return wf_out_of_memory("a sweep");
    describe_inner_sweep(outer, move, inner);
    WF_TRY(
        wf_compile_on_threads(context, 1, &inner->sweep, &inner->compiled, &inner->scratch_bytes));
    const wf_move *passes = inner->compiled->moves;
    if (!passes->four_step_pass)
        move->work = wf_pass_work(&passes[0].pass, &inner->chunk.source) +
                     wf_pass_work(&passes[2].pass, &inner->chunk.target);
    return WEFFT_OK;
}

void wf_inner_sweep_free(wf_inner_sweep *inner) {
    if (inner && inner->compiled)
        wf_host_discard(inner->compiled);
    free(inner);
}

void wf_close_gaps(wf_view *plane) {
    int64_t stride = 1;
    for (int d = WF_BATCH_AXIS - 1; d >= 0; d--) {
        plane->stride[d] = stride;
        stride *= plane->region.count[d];
    }
}

void wf_run_pointwise(const wf_compiled_sweep *compiled, const wf_move *move, const wf_array *from,
                      const wf_array *to, int thread) {
    const wf_pointwise *pointwise = &compiled->sweep->pointwise;
    const wf_pointwise_arguments *arguments = pointwise->pointwise_arguments;
    const wf_region *region = &from->view->region;
    int64_t fields = region->count[WF_BATCH_AXIS];
    if (pointwise->op) {
        wefft_points points = {wf_box_of_view(from->view, pointwise->ndim),
                               wf_region_volume(region) / fields, from->first, to->first, thread};
        pointwise->op->function(&points, arguments->context);
    } else if (arguments->callback) {
        wefft_tile tile = {wf_box_of_view(from->view, pointwise->ndim),
                           arguments->first_field + region->start[WF_BATCH_AXIS], fields,
                           from->first, thread};
        arguments->callback(&tile, arguments->context);
    } else {
        wf_typed_array factor = {{(char *)arguments->factor, &arguments->factor_view},
                                 arguments->type};
        wf_combine_region(compiled->kernel, WF_MULTIPLY, &factor,
                          &(wf_typed_array){*from, move->to_type}, region);
    }
}
