/* Deferred steps: their chunks, what those wait for, and the memory that they need. */
#include "planner/overlap.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/exchange.h"
#include "planner/sections.h"

#include <stdlib.h>

/* Messages make progress only between two chunks. */
enum { MOST_AUTO_CHUNKS = 32 };

bool wf_may_overlap(const wf_global_plan *global, const wf_traits *traits) {
    return traits->overlaps_receives && !global->options.saves_memory && !global->is_matrix;
}

static bool stays_in_nodes(const wf_decomposition *decomposition, const wf_fused_step *writer,
                           const wf_fused_step *reader) {
    const wf_distribution *distribution = decomposition->distributions;
    while (&distribution->layout != writer->layout && &distribution->layout != reader->layout)
        distribution++;
    return distribution->stays_in_nodes;
}

wf_sections wf_sections_for(const wf_planner_input *input, const wf_fused_step *writer,
                            const wf_fused_step *reader) {
    const wf_global_plan *global = input->global;
    if (!input->sends_messages || !wf_may_overlap(global, &input->traits) ||
        writer->has_pointwise || writer->pass_count == 0 || reader->pass_count == 0 ||
        stays_in_nodes(&global->decomposition, writer, reader))
        return (wf_sections){0};
    wf_axis_set whole = 0;
    for (const wf_fused_step *fused = writer; fused <= reader; fused++)
        for (int i = 0; i < fused->pass_count; i++)
            whole |= 1U << fused->passes[i].axis;
    int chunks = wf_wanted_chunks(&global->options, &input->traits, writer->layout, reader->layout,
                                  &writer->target);
    return wf_choose_sections(global, writer->layout, reader->layout, &writer->target, whole,
                              chunks);
}

static int wanted_chunks(const wf_planner_input *input, const wf_sweep *sweep) {
    if (input->global->options.chunks > 0)
        return input->global->options.chunks;
    int64_t bytes = wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type);
    return (int)wf_min(MOST_AUTO_CHUNKS,
                       bytes / input->traits.workers / input->traits.least_swept_bytes);
}

/* Replaces the one chunk and the one piece of a step whose source has these sections. */
static wefft_status cut_step(const wf_planner_input *input, wf_sections sections, wf_step *step) {
    wf_sweep *sweep = &step->sweep;
    if (sweep->chunk_count == 0)
        return WEFFT_OK;
    wf_piece whole = sweep->pieces[0];
    wf_axis_set swept = wf_sweep_axes(sweep);
    wf_axis_order order = wf_view_order(&sweep->source);
    wf_chunk_cut cut =
        wf_cut_chunks(sections, &sweep->source.region, &order, swept, wanted_chunks(input, sweep));
    free(sweep->chunks);
    free(sweep->pieces);
    sweep->chunks = calloc((size_t)cut.count, sizeof *sweep->chunks);
    sweep->pieces = calloc((size_t)cut.count, sizeof *sweep->pieces);
    if (!sweep->chunks || !sweep->pieces)
        return wf_out_of_memory("the schedule");
    sweep->piece_count = sweep->chunk_count = cut.count;
    int64_t target_bytes = wf_element_bytes(sweep->target_type);
    for (int c = 0; c < cut.count; c++) {
        wf_chunk *chunk = &sweep->chunks[c];
        *chunk = (wf_chunk){wf_chunk_region(&cut, &sweep->source.region, c),
                            wf_chunk_region(&cut, &whole.view.region, c), .first_piece = c,
                            .piece_count = 1};
        chunk->source_offset = wf_section_shift(sections, &sweep->source, &chunk->source) *
                               wf_element_bytes(sweep->source_type);
        wf_piece *piece = &sweep->pieces[c];
        *piece = whole;
        piece->view = wf_view_narrow(&whole.view, &chunk->target);
        piece->offset = wf_view_offset(&whole.view, &chunk->target) * target_bytes;
        piece->bytes = wf_view_span(&piece->view) * target_bytes;
    }
    return WEFFT_OK;
}

/* Whether a piece in the user's target could overwrite the source of a chunk in the same array. */
static bool overwrites(const wf_piece *piece, const wf_sweep *sweep, const wf_chunk *chunk) {
    int64_t element_bytes = wf_element_bytes(sweep->source_type);
    wf_view source = wf_view_narrow(&sweep->source, &chunk->source);
    int64_t begin = wf_view_offset(&sweep->source, &chunk->source) * element_bytes;
    return piece->offset < begin + wf_view_span(&source) * element_bytes &&
           begin < piece->offset + piece->bytes;
}

/* A chunk waits for those that bring its source, and for those that read what it overwrites. */
static void find_dependencies(const wf_step *writer, bool reads_target, wf_sweep *reader) {
    const wf_sweep *sweep = &writer->sweep;
    for (int index = 0; index < reader->chunk_count; index++) {
        wf_chunk *chunk = &reader->chunks[index];
        const wf_piece *piece = &reader->pieces[chunk->first_piece];
        for (int c = 0; c < sweep->chunk_count; c++)
            if (wf_region_meets(&sweep->chunks[c].target, &chunk->source) ||
                (reads_target && overwrites(piece, sweep, &sweep->chunks[c])))
                chunk->awaits = c + 1;
        for (int64_t i = writer->receive_count - 1;
             i >= 0 && writer->receives[i].chunk >= chunk->awaits; i--)
            if (wf_region_meets(&writer->receives[i].view.region, &chunk->source))
                chunk->awaits = writer->receives[i].chunk + 1;
    }
}

/* With only one destination buffer, the next group's exchange would have to wait for its reader. */
static void provide_destinations(const wf_planner_input *input, int first, wf_schedule *schedule) {
    bool uses_second = false;
    for (int i = first; i < schedule->step_count; i++)
        uses_second |= schedule->steps[i].destination == WF_DESTINATION_1;
    schedule->swaps_destinations |=
        schedule->groups > 1 && !uses_second && input->capabilities.receives_anywhere;
    int64_t *bytes = schedule->buffer_bytes;
    if (schedule->swaps_destinations)
        bytes[WF_DESTINATION_0] = bytes[WF_DESTINATION_1] =
            wf_max(bytes[WF_DESTINATION_0], bytes[WF_DESTINATION_1]);
}

wefft_status wf_plan_overlap(const wf_planner_input *input, wf_job job, int first,
                             wf_schedule *schedule) {
    int last = schedule->step_count - 1;
    while (last >= first && !schedule->steps[last].is_exchange)
        last--;
    if (last < first || !input->sends_messages || !wf_may_overlap(input->global, &input->traits))
        return WEFFT_OK;
    wf_step *writer = &schedule->steps[last], *end = schedule->steps + schedule->step_count;
    if (writer + 1 == end || (writer->sections.thickness == 0 && schedule->groups == 1))
        return WEFFT_OK;
    for (wf_step *step = writer + 1; step < end; step++) {
        step->is_deferred = true;
        WF_TRY(cut_step(input, step[-1].sections, step));
    }
    wf_buffer source = writer->sweep.source_buffer;
    bool arrays_coincide = input->global->problem.in_place || job.has_pointwise;
    if (writer->sections.thickness > 0)
        find_dependencies(writer, source == WF_TO || (source == WF_FROM && arrays_coincide),
                          &writer[1].sweep);
    provide_destinations(input, first, schedule);
    return WEFFT_OK;
}
