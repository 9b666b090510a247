/* The pieces of a sweep that works on its peers' arrays. */
#include "planner/peer_pieces.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

wefft_status wf_list_array(const wf_location *array, wefft_type type, int peer,
                           wf_piece_list *list) {
    wf_piece piece = {array->view, .peer = peer, .buffer = array->buffer,
                      .bytes = wf_location_bytes(array, type)};
    return piece.bytes > 0 ? wf_list_piece(list, &piece) : WEFFT_OK;
}

/* Keeps what the pieces have of `region`, and notes the buffers in which this rank's own lie. */
static void narrow_pieces(int rank, const wf_region *region, wefft_type type, wf_piece_list *list,
                          wf_step *step) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        wf_piece piece = list->at[i];
        wf_region common = wf_region_intersect(&piece.view.region, region);
        step->exposed |= (wf_buffer_set)(piece.peer == rank) << piece.buffer;
        if (wf_region_volume(&common) == 0)
            continue;
        piece.route = piece.peer == rank ? WF_ROUTE_OWN : WF_ROUTE_DIRECT;
        piece.offset += wf_view_offset(&piece.view, &common) * wf_element_bytes(type);
        piece.view.region = common;
        piece.bytes = wf_view_span(&piece.view) * wf_element_bytes(type);
        list->at[kept++] = piece;
    }
    list->count = kept;
}

/* A rank's arrays are its own again once every peer that sweeps has done so. */
static wefft_status await_peers(const wf_planner_input *input, const wf_fused_step *fused,
                                wf_step *step) {
    step->receives = calloc((size_t)fused->layout->ranks, sizeof *step->receives);
    if (!step->receives)
        return wf_out_of_memory("the schedule");
    for (int peer = 0; peer < fused->layout->ranks; peer++) {
        wf_region theirs = wf_layout_region(fused->layout, fused->source.shape, peer);
        if (peer != input->rank && wf_region_volume(&theirs) > 0)
            step->receives[step->receive_count++] =
                (wf_receive){.route = WF_ROUTE_DIRECT, .peer = peer};
    }
    return WEFFT_OK;
}

wefft_status wf_sweep_across_peers(const wf_planner_input *input, const wf_fused_step *fused,
                                   wf_piece_list sources, wf_piece_list targets, wf_step *step) {
    wf_sweep *sweep = &step->sweep;
    step->is_exchange = true;
    narrow_pieces(input->rank, &sweep->source.region, sweep->source_type, &sources, step);
    narrow_pieces(input->rank, &step->destination_view.region, sweep->target_type, &targets, step);
    sweep->sources = sources.at;
    if (sources.count > 0) {
        sweep->chunks->source_count = sweep->source_count = sources.count;
        memcpy(sweep->source.stride, sources.at->view.stride, sizeof sweep->source.stride);
    }
    if (targets.at) {
        free(sweep->pieces);
        sweep->pieces = targets.at;
    }
    if (targets.count > 0)
        sweep->chunks->piece_count = sweep->piece_count = targets.count;
    return await_peers(input, fused, step);
}
