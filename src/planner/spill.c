/* Sweeping a landing array that lies in the user's target. */
#include "planner/spill.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

enum { MOST_CHUNKS = 32 };

static int64_t plane_bytes(const wf_layout *layout, const wf_form *form, int rank) {
    wf_region plane = wf_layout_region(layout, form->shape, rank);
    plane.count[0] = 1;
    return wf_region_volume(&plane) * wf_element_bytes(form->type);
}

static int64_t planes_per_chunk(const wf_spill *spill, int64_t planes) {
    return wf_round_up(wf_max(1, planes / MOST_CHUNKS), spill->workers);
}

/* The head has one chunk, so that none overlaps its own result, and the source's excess. */
wf_spill_part wf_spill_part_of(const wf_spill *spill, int rank, int index) {
    const wf_leg *leg = spill->reader;
    wf_region region = wf_layout_region(leg->layout, leg->source.shape, rank);
    int64_t planes = region.count[0];
    int64_t source = wf_max(1, plane_bytes(leg->layout, &leg->source, rank));
    int64_t excess = wf_max(0, source - plane_bytes(leg->layout, &leg->target, rank));
    int64_t head =
        wf_min(planes, planes_per_chunk(spill, planes) + wf_divide_up(planes * excess, source));
    region.start[0] += index == 0 ? 0 : head;
    region.count[0] = index == 0 ? head : planes - head;
    return (wf_spill_part){region, index == 0 ? WF_HEAD : WF_TO};
}

/* Narrows a copy of the whole sweep to one part. */
static wefft_status sweep_part(const wf_spill_part *part, const wf_piece *whole,
                               int64_t most_planes, wf_sweep *sweep) {
    int count = (int)wf_divide_up(part->region.count[0], most_planes);
    sweep->source = wf_view_narrow(&sweep->source, &part->region);
    sweep->source_buffer = part->buffer;
    sweep->source_is_spare = sweep->in_place = false;
    sweep->chunk_count = 0;
    sweep->piece_count = 0;
    sweep->chunks = calloc((size_t)count + 1, sizeof *sweep->chunks);
    sweep->pieces = calloc((size_t)count + 1, sizeof *sweep->pieces);
    if (!sweep->chunks || !sweep->pieces)
        return wf_out_of_memory("the schedule");
    sweep->piece_count = sweep->chunk_count = count;
    int64_t element_bytes = wf_element_bytes(sweep->target_type);
    for (int c = 0; c < count; c++) {
        wf_region source = wf_region_part(&part->region, 0, count, count - 1 - c);
        wf_region target = whole->view.region;
        target.start[0] = source.start[0];
        target.count[0] = source.count[0];
        sweep->chunks[c] = (wf_chunk){source, target, .first_piece = c, .piece_count = 1};
        wf_piece *piece = &sweep->pieces[c];
        *piece = *whole;
        piece->view = wf_view_narrow(&whole->view, &target);
        piece->offset = wf_view_offset(&whole->view, &target) * element_bytes;
        piece->bytes = wf_view_span(&piece->view) * element_bytes;
    }
    return WEFFT_OK;
}

wefft_status wf_spill_last_step(const wf_spill *spill, int rank, wf_schedule *schedule) {
    wf_step *first = &schedule->steps[schedule->step_count - 1];
    if (first->sweep.chunk_count == 0)
        return WEFFT_OK;
    wf_piece whole = first->sweep.pieces[0];
    free(first->sweep.chunks);
    free(first->sweep.pieces);
    first->sweep.chunks = NULL;
    first->sweep.pieces = NULL;
    wf_step *second = &schedule->steps[schedule->step_count++];
    *second = *first;
    wf_spill_part head = wf_spill_part_of(spill, rank, 0);
    wf_spill_part rest = wf_spill_part_of(spill, rank, 1);
    int64_t planes = whole.view.region.count[0];
    int64_t *head_bytes = &schedule->buffer_bytes[head.buffer];
    *head_bytes = wf_max(*head_bytes, wf_region_volume(&head.region) *
                                          wf_element_bytes(first->sweep.source_type));
    WF_TRY(sweep_part(&rest, &whole, planes_per_chunk(spill, planes), &first->sweep));
    return sweep_part(&head, &whole, planes, &second->sweep);
}
