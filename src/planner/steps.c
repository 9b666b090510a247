/* Making a fused step into one rank's step. */
#include "planner/steps.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

int64_t wf_location_bytes(const wf_location *array, wefft_type type) {
    return wf_view_span(&array->view) * wf_element_bytes(type);
}

wf_location wf_result_in_place(const wf_fused_step *fused, const wf_location *source) {
    wf_location result = *source;
    if (fused->has_pointwise)
        result.view.region.count[WF_BATCH_AXIS] = fused->target.shape[WF_BATCH_AXIS];
    return result;
}

wf_step *wf_begin_step(const wf_planner_input *input, const wf_fused_step *fused,
                       const wf_location *source, const wf_location *target,
                       wf_schedule *schedule) {
    wf_step *step = &schedule->steps[schedule->step_count++];
    *step = (wf_step){.sweep = {.pass_count = fused->pass_count,
                                .direction = fused->direction,
                                .scale = fused->scale,
                                .is_single = wf_is_single(input->global->problem.type[WEFFT_IN]),
                                .source_type = fused->source.type,
                                .target_type = fused->target.type,
                                .source_buffer = source->buffer,
                                .source = source->view,
                                .source_is_spare = source->buffer != WF_FROM},
                      .is_exchange = fused->is_exchange,
                      .destination = target->buffer,
                      .destination_view = target->view,
                      .imbalance = wf_layout_imbalance(fused->layout, fused->source.shape)};
    memcpy(step->sweep.passes, fused->passes, sizeof fused->passes);
    if ((int)target->buffer < WF_WORKSPACE_BUFFERS)
        schedule->buffer_bytes[target->buffer] = wf_max(
            schedule->buffer_bytes[target->buffer], wf_location_bytes(target, fused->target.type));
    return step;
}

wefft_status wf_store_locally(const wf_planner_input *input, wf_step *step) {
    wf_sweep *sweep = &step->sweep;
    wf_location target = {step->destination, step->destination_view};
    if (wf_region_volume(&sweep->source.region) == 0)
        return WEFFT_OK;
    sweep->chunks = malloc(sizeof *sweep->chunks);
    sweep->pieces = malloc(sizeof *sweep->pieces);
    if (!sweep->chunks || !sweep->pieces)
        return wf_out_of_memory("the schedule");
    sweep->chunk_count = 1;
    sweep->piece_count = 1;
    sweep->chunks[0] = (wf_chunk){sweep->source.region, target.view.region, .piece_count = 1};
    sweep->pieces[0] = (wf_piece){.view = target.view,
                                  .route = WF_ROUTE_OWN,
                                  .peer = input->rank,
                                  .buffer = target.buffer,
                                  .bytes = wf_location_bytes(&target, sweep->target_type)};
    sweep->in_place = sweep->source_buffer == target.buffer;
    return WEFFT_OK;
}
