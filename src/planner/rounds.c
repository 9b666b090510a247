/* Cutting an array into rounds. */
#include "planner/rounds.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

/* Up to three buffers hold a round each, and must stay under a seventh of the array together. */
enum { LEAST_ROUNDS = 28, LEAST_ROUND_BYTES = 64 << 10 };

int wf_outermost_axis(const wf_global_plan *global, wefft_side side) {
    wf_region whole = wf_region_whole(global->problem.shape[side]);
    return wf_outermost_cut(&whole, &global->order[side], 1U << WF_BATCH_AXIS);
}

/* A round stays in the cache, unless that makes its messages small. */
int64_t wf_wanted_rounds(const wf_planner_input *input, int64_t bytes) {
    const wf_global_plan *global = input->global;
    if (global->options.chunks > 0)
        return global->options.chunks;
    if (input->rounds > 0)
        return input->rounds;
    int64_t cached = input->traits.round_bytes * input->traits.workers;
    if (cached > 0 && input->sends_messages)
        cached = wf_max(cached, global->layout[WEFFT_IN].ranks * input->traits.least_chunk_bytes);
    int64_t rounds = wf_max(LEAST_ROUNDS, cached > 0 ? bytes / cached : 0);
    return wf_max(1, wf_min(rounds, bytes / LEAST_ROUND_BYTES));
}

static int compare_indices(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

wefft_status wf_find_ranges(const wf_layout *layout, const int64_t shape[WF_AXES], int axis,
                            wf_rounds *rounds) {
    int64_t *starts = malloc(((size_t)layout->ranks + 1) * sizeof *starts);
    *rounds = (wf_rounds){.axis = axis, .starts = starts};
    if (!starts)
        return wf_out_of_memory("the schedule");
    for (int rank = 0; rank < layout->ranks; rank++) {
        wf_region region = wf_layout_region(layout, shape, rank);
        starts[rank] = wf_region_volume(&region) > 0 ? region.start[axis] : 0;
    }
    starts[layout->ranks] = shape[axis];
    qsort(starts, (size_t)layout->ranks + 1, sizeof *starts, compare_indices);
    for (int i = 1; i <= layout->ranks; i++)
        if (starts[i] > starts[rounds->range_count])
            starts[++rounds->range_count] = starts[i];
    return WEFFT_OK;
}

int64_t wf_range_at(const wf_rounds *rounds, int64_t index) {
    const int64_t *found = bsearch(&index, rounds->starts, (size_t)rounds->range_count + 1,
                                   sizeof index, compare_indices);
    return found ? found - rounds->starts : -1;
}

bool wf_holds_ranges(const wf_rounds *rounds, const wf_layout *layout, const int64_t shape[WF_AXES],
                     int64_t most) {
    for (int rank = 0; rank < layout->ranks; rank++) {
        wf_region region = wf_layout_region(layout, shape, rank);
        int64_t start = region.start[rounds->axis];
        int64_t first = wf_range_at(rounds, start);
        int64_t end = wf_range_at(rounds, start + region.count[rounds->axis]);
        if (wf_region_volume(&region) > 0 && (first < 0 || end < 0 || end - first > most))
            return false;
    }
    return true;
}

static int64_t range_length(const wf_rounds *rounds, int64_t range) {
    return rounds->starts[range + 1] - rounds->starts[range];
}

void wf_size_rounds(wf_rounds *rounds, int64_t fields, int64_t wanted) {
    int64_t longest = 1;
    for (int64_t range = 0; range < rounds->range_count; range++)
        longest = wf_max(longest, range_length(rounds, range));
    rounds->fields = fields;
    rounds->groups = wf_divide_up(rounds->batch, fields);
    rounds->per_group = wf_min(longest, wf_divide_up(wanted, rounds->groups));
}

/* The planes of a range that the group's earlier rounds have taken. */
static int64_t taken_before(const wf_rounds *rounds, int64_t range, int64_t k) {
    return wf_even_start(range_length(rounds, range), rounds->per_group, k);
}

static int64_t planes_taken(const wf_rounds *rounds, int64_t range, int64_t round) {
    int64_t k = round % rounds->per_group;
    return taken_before(rounds, range, k + 1) - taken_before(rounds, range, k);
}

static int64_t fields_in(const wf_rounds *rounds, int64_t group) {
    return wf_min(rounds->fields, rounds->batch - group * rounds->fields);
}

bool wf_rounds_are_alike(const wf_rounds *rounds, int64_t a, int64_t b) {
    for (int64_t range = 0; range < rounds->range_count; range++)
        if (planes_taken(rounds, range, a) != planes_taken(rounds, range, b))
            return false;
    return fields_in(rounds, a / rounds->per_group) == fields_in(rounds, b / rounds->per_group);
}

wf_region wf_group_of(const wf_rounds *rounds, const wf_region *region, int64_t group) {
    wf_region part = *region;
    part.start[WF_BATCH_AXIS] = group * rounds->fields;
    part.count[WF_BATCH_AXIS] = fields_in(rounds, group);
    return part;
}

wf_region wf_taken_by(const wf_rounds *rounds, const wf_region *region, int64_t round) {
    wf_region group = wf_group_of(rounds, region, round / rounds->per_group);
    return wf_region_part(&group, rounds->axis, rounds->per_group, round % rounds->per_group);
}

/* The round's planes in the ranges that begin before this index. */
static int64_t planes_before(const wf_rounds *rounds, int64_t index, int64_t round) {
    int64_t planes = 0;
    for (int64_t range = 0; rounds->starts[range] < index; range++)
        planes += planes_taken(rounds, range, round);
    return planes;
}

/* `sums` is NULL, or has planes_before for the start of each range and for the axis's end. */
static wf_region in_round(const wf_rounds *rounds, const wf_region *region, int64_t round,
                          const int64_t *sums) {
    int axis = rounds->axis;
    int64_t bounds[2] = {0, 0};
    for (int i = 0; i < 2 && wf_region_volume(region) > 0; i++) {
        int64_t index = region->start[axis] + i * region->count[axis];
        bounds[i] = sums ? sums[wf_range_at(rounds, index)] : planes_before(rounds, index, round);
    }
    wf_region part = *region;
    part.start[axis] = bounds[0];
    part.count[axis] = bounds[1] - bounds[0];
    part.start[WF_BATCH_AXIS] = 0;
    part.count[WF_BATCH_AXIS] = fields_in(rounds, round / rounds->per_group);
    return part;
}

wf_region wf_in_round(const wf_rounds *rounds, const wf_region *region, int64_t round) {
    return in_round(rounds, region, round, NULL);
}

wefft_status wf_all_in_round(const wf_rounds *rounds, int64_t round, int64_t count,
                             wf_region *regions) {
    int64_t *sums = calloc((size_t)rounds->range_count + 1, sizeof *sums);
    if (!sums)
        return wf_out_of_memory("the schedule");
    for (int64_t range = 0; range < rounds->range_count; range++)
        sums[range + 1] = sums[range] + planes_taken(rounds, range, round);
    for (int64_t i = 0; i < count; i++)
        regions[i] = in_round(rounds, &regions[i], round, sums);
    free(sums);
    return WEFFT_OK;
}

wf_view wf_block_view(const wf_rounds *rounds, const wf_gathered_array *array, int64_t round) {
    wf_region region = wf_in_round(rounds, &array->region, round);
    wf_view view = wf_view_dense(&region, &array->order);
    if (!array->has_dense_blocks)
        memcpy(view.stride, array->stride, sizeof view.stride);
    return view;
}

/* Whether the piece goes on where `last` ends, in the array and in memory. */
static bool continues(const wf_piece *last, const wf_piece *piece, int axis,
                      int64_t element_bytes) {
    const wf_view *view = &last->view;
    int64_t planes = view->region.count[axis];
    return last->buffer == piece->buffer &&
           view->region.start[axis] + planes == piece->view.region.start[axis] &&
           last->offset + planes * view->stride[axis] * element_bytes == piece->offset &&
           memcmp(view->stride, piece->view.stride, sizeof view->stride) == 0;
}

wefft_status wf_list_block(const wf_rounds *rounds, const wf_gathered_array *array, int64_t round,
                           wf_position where, int64_t first, wf_piece_list *list) {
    int axis = rounds->axis;
    int64_t element_bytes = wf_element_bytes(array->type);
    int64_t end = array->region.start[axis] + array->region.count[axis];
    wf_piece piece = {wf_block_view(rounds, array, round), .buffer = where.buffer,
                      .offset = where.offset};
    wf_region *region = &piece.view.region;
    *region = wf_group_of(rounds, &array->region, round / rounds->per_group);
    for (int64_t range = wf_range_at(rounds, array->region.start[axis]);
         rounds->starts[range] < end; range++) {
        region->start[axis] =
            rounds->starts[range] + taken_before(rounds, range, round % rounds->per_group);
        region->count[axis] = planes_taken(rounds, range, round);
        if (region->count[axis] == 0)
            continue;
        if (list->count > first &&
            continues(&list->at[list->count - 1], &piece, axis, element_bytes))
            list->at[list->count - 1].view.region.count[axis] += region->count[axis];
        else
            WF_TRY(wf_list_piece(list, &piece));
        wf_piece *last = &list->at[list->count - 1];
        last->bytes = wf_view_span(&last->view) * element_bytes;
        piece.offset += region->count[axis] * piece.view.stride[axis] * element_bytes;
    }
    return WEFFT_OK;
}
