/* Placing blocks by their lifetimes. */
#include "planner/placement.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

/* The user's buffer as a row of slots, of which a block takes a run. A slot is a plane of one
 * field, or of all if they are one group; or, for dense blocks, one element. */
typedef struct {
    const wf_rounds *rounds;
    const wf_user_end *ends;
    wf_placement *placement;
    int64_t slot_bytes;             /* from one to the next */
    int64_t per_field, field_bytes; /* the slots of a field, and the distance to the next one's */
    int64_t user_slots;             /* that are planes of the user's array, whatever its gaps */
} slot_row;

void wf_describe_user_ends(const wf_planner_input *input, wefft_direction direction,
                           bool has_rounds_before, bool has_rounds_after, wf_user_end ends[2]) {
    const wf_problem *problem = &input->global->problem;
    wefft_side from = wf_side_before(direction), to = wf_side_after(direction);
    ends[0] = (wf_user_end){
        {WF_FROM, input->view[from]}, problem->type[from], problem->in_place, has_rounds_before};
    ends[1] = (wf_user_end){{WF_TO, input->view[to]}, problem->type[to], true, has_rounds_after};
}

static int64_t bytes_of(const wf_user_end *end) {
    return wf_location_bytes(&end->array, end->type);
}

static bool is_dense(const wf_view *view) {
    return wf_view_span(view) == wf_region_volume(&view->region);
}

/* The outermost axis with more than one index, of those that are not `skipped`; or -1. */
static int outermost_axis(const wf_view *view, wf_axis_set skipped) {
    wf_axis_order order = wf_view_order(view);
    return wf_outermost_cut(&view->region, &order, skipped);
}

static wf_axis_set batch_if_grouped(const wf_rounds *rounds) {
    return (wf_axis_set)(rounds->groups > 1) << WF_BATCH_AXIS;
}

/* Whether the view lies group by group, and within a field along `axis`. */
static bool lies_along(const wf_rounds *rounds, const wf_view *view, int axis) {
    return outermost_axis(view, batch_if_grouped(rounds)) == axis &&
           (rounds->groups == 1 || outermost_axis(view, 0) == WF_BATCH_AXIS);
}

/* With the groups outermost, and then `axis` unless it is -1. */
static wf_axis_order order_led_by(const wf_rounds *rounds, const wf_axis_order *base, int axis) {
    wf_axis_order order = axis < 0 ? *base : wf_order_with_axis_at(base, axis, 0);
    return rounds->groups > 1 ? wf_order_with_axis_at(&order, WF_BATCH_AXIS, 0) : order;
}

static void take_strides(slot_row *row, const wf_view *model) {
    wf_gathered_array *array = &row->placement->array;
    int axis = row->rounds->axis;
    memcpy(array->stride, model->stride, sizeof array->stride);
    array->order = wf_view_order(model);
    row->slot_bytes = model->stride[axis] * wf_element_bytes(array->type);
    row->per_field = model->region.count[axis];
    row->field_bytes = row->rounds->groups > 1
                           ? model->stride[WF_BATCH_AXIS] * wf_element_bytes(array->type)
                           : row->per_field * row->slot_bytes;
    row->placement->window_axis = outermost_axis(model, batch_if_grouped(row->rounds) | 1U << axis);
}

static void make_blocks_dense(slot_row *row, const wf_view *user) {
    const wf_rounds *rounds = row->rounds;
    wf_placement *placement = row->placement;
    wf_axis_order order = wf_view_order(user);
    int axis = outermost_axis(user, batch_if_grouped(rounds) | 1U << rounds->axis);
    placement->window_axis = axis;
    placement->array.has_dense_blocks = true;
    placement->array.order = order_led_by(rounds, &order, axis);
    if (!is_dense(user) || !lies_along(rounds, user, axis))
        placement->buffer_bytes = 0;
    row->slot_bytes = row->field_bytes = wf_element_bytes(placement->array.type);
    row->per_field = 1;
}

static void lay_out_blocks(slot_row *row, const wf_axis_order *base) {
    const wf_rounds *rounds = row->rounds;
    const wf_gathered_array *array = &row->placement->array;
    const wf_user_end *user = &row->ends[row->ends[0].has_rounds];
    const wf_view *view = &user->array.view;
    if (user->has_rounds || !user->is_writable) {
        wf_axis_order order = order_led_by(rounds, base, rounds->axis);
        wf_view dense = wf_view_dense(&array->region, &order);
        take_strides(row, &dense);
    } else if (user->type == array->type && lies_along(rounds, view, rounds->axis)) {
        take_strides(row, view);
        row->user_slots = row->per_field * (rounds->groups > 1 ? rounds->batch : 1);
    } else {
        make_blocks_dense(row, view);
    }
}

static int64_t offset_of(const slot_row *row, int64_t slot) {
    return slot / row->per_field * row->field_bytes + slot % row->per_field * row->slot_bytes;
}

/* The first byte of the user's buffer that later rounds have yet to read. */
static int64_t first_unread_byte(const wf_rounds *rounds, const wf_user_end *end, int64_t round) {
    const wf_view *view = &end->array.view;
    int64_t next_group = (round / rounds->per_group + 1) * rounds->per_group;
    int64_t first = INT64_MAX;
    for (int i = 0; i < 2 && end->has_rounds && end->is_writable; i++) {
        int64_t later = i == 0 ? round + 1 : next_group;
        if (later >= wf_round_count(rounds))
            continue;
        wf_region taken = wf_taken_by(rounds, &view->region, later);
        if (wf_region_volume(&taken) > 0)
            first = wf_min(first, wf_view_offset(view, &taken) * wf_element_bytes(end->type));
    }
    return first;
}

typedef struct {
    int64_t round, slots, bytes;
} block;

static block block_of(const slot_row *row, int64_t round) {
    const wf_gathered_array *array = &row->placement->array;
    wf_view view = wf_block_view(row->rounds, array, round);
    int64_t slots = view.region.count[row->rounds->axis];
    if (array->has_dense_blocks)
        slots = wf_view_span(&view);
    else if (row->rounds->groups > 1 && row->rounds->fields > 1)
        slots = row->rounds->fields * row->per_field;
    return (block){round, slots, wf_view_span(&view) * wf_element_bytes(array->type)};
}

/* Moves *slot to the next field if the block would otherwise span a gap between two. */
static bool fits(const slot_row *row, const block *part, int64_t *slot) {
    const wf_rounds *rounds = row->rounds;
    bool has_gaps = row->field_bytes != row->per_field * row->slot_bytes;
    if (has_gaps && rounds->fields == 1 && *slot % row->per_field + part->slots > row->per_field)
        *slot = wf_round_up(*slot + 1, row->per_field);
    if (has_gaps && rounds->fields == 1 && part->slots > row->per_field)
        return false;
    int64_t begin = offset_of(row, *slot), end = begin + part->bytes;
    for (int i = 0; i < 2; i++)
        if (end > first_unread_byte(rounds, &row->ends[i], part->round) &&
            begin < bytes_of(&row->ends[i]))
            return false;
    if (*slot >= row->user_slots)
        return end <= row->placement->buffer_bytes;
    if (rounds->groups == 1)
        return *slot + part->slots <= row->user_slots || end <= row->placement->buffer_bytes;
    return *slot + part->slots <=
           (part->round / rounds->per_group + 1) * rounds->fields * row->per_field;
}

/* The first slot behind all that the rounds read or write, and behind other fields' planes. */
static int64_t first_idle_slot(const slot_row *row) {
    int64_t bytes = 0;
    for (const wf_user_end *end = row->ends; end < row->ends + 2; end++)
        bytes = wf_max(bytes, end->has_rounds && end->is_writable ? bytes_of(end) : 0);
    int64_t slot = bytes / row->field_bytes * row->per_field +
                   wf_min(row->per_field, wf_divide_up(bytes % row->field_bytes, row->slot_bytes));
    return row->rounds->groups > 1 ? wf_max(slot, row->user_slots) : slot;
}

/* Blocks follow each other from the buffer's start. Where the array grows, those that would
 * overtake the rounds go behind the source instead. */
static void place_in_turn(const slot_row *row) {
    wf_placement *placement = row->placement;
    int64_t idle = first_idle_slot(row);
    int64_t low = 0, high = idle;
    for (int64_t round = 0; round < wf_round_count(row->rounds); round++) {
        block part = block_of(row, round);
        int64_t *next = NULL;
        if (fits(row, &part, &low) && (high == idle || low + part.slots <= idle))
            next = &low;
        else if (low <= idle && fits(row, &part, &high))
            next = &high;
        if (next) {
            placement->array.blocks[round] =
                (wf_position){placement->buffer, offset_of(row, *next)};
            *next += part.slots;
        } else {
            placement->array.blocks[round] = (wf_position){WF_SPARE, placement->spare_bytes};
            placement->spare_bytes += wf_round_up(part.bytes, WF_CACHE_LINE);
        }
    }
}

wefft_status wf_place_blocks(const wf_rounds *rounds, const wf_user_end ends[2],
                             const wf_region *region, wefft_type type, const wf_axis_order *order,
                             wf_placement *placement) {
    /* In place, only the pointer of a box that is not empty is sure to be the buffer's. */
    const wf_user_end *larger = &ends[!ends[0].is_writable || bytes_of(&ends[1]) > bytes_of(ends)];
    *placement = (wf_placement){
        .array = {*region, type, calloc((size_t)wf_round_count(rounds), sizeof(wf_position)),
                  .order = *order},
        .buffer = larger->array.buffer};
    if (!placement->array.blocks)
        return wf_out_of_memory("the schedule");
    if (wf_region_volume(region) == 0)
        return WEFFT_OK;
    for (const wf_user_end *end = ends; end < ends + 2; end++)
        if (end->is_writable && is_dense(&end->array.view))
            placement->buffer_bytes = wf_max(placement->buffer_bytes, bytes_of(end));
    slot_row row = {rounds, ends, .placement = placement};
    lay_out_blocks(&row, order);
    place_in_turn(&row);
    return WEFFT_OK;
}
