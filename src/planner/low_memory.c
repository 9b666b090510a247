/* Finding the outer axis and the size of the rounds. Both directions get the same. */
#include "planner/low_memory.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/outer_pass.h"
#include "planner/round_steps.h"

#include <stdlib.h>

/* A block has an extent for each window, where an array's axes are swapped. */
enum { MOST_SWAPPED_ROUNDS = 48 };

/* Of fields that differ in their planes before and after the outer pass, and so go one by one. */
enum { MOST_LONE_FIELDS = 256 };

/* What the rounds' buffers leave of the bound on the workspace. */
enum { ARRAY_OVER_SCRATCH = 64, LEAST_SCRATCH_BYTES = 512 << 10 };

typedef struct {
    wf_round_legs before, after;
    wf_leg outer;
    int axis;
} division;

static wf_leg copy_of(const wf_leg *leg, const wf_form *form) {
    return wf_bare_leg(leg->layout, leg->direction, form);
}

/* Under wire=f32, the copies beside the outer pass do its casts. */
static wf_form in_full_precision(const wf_planner_input *input, wf_form form) {
    form.type =
        wf_type_of(wf_is_single(input->outline->problem.type[WEFFT_IN]), wf_is_complex(form.type));
    return form;
}

static void append(wf_round_legs *list, const wf_leg *legs, int count) {
    for (int i = 0; i < count; i++)
        list->legs[list->count++] = legs[i];
}

/* Ends the legs with a copy where they would end with an exchange, or work in place. */
static void end_locally(wf_round_legs *list, const wf_leg *next, const wf_form *form,
                        bool overlaps) {
    if (list->count == 0)
        return;
    const wf_leg *last = &list->legs[list->count - 1];
    if (!last->is_exchange && (list->count > 1 || !overlaps))
        return;
    wf_leg copy = copy_of(last->is_exchange ? next : last, &last->target);
    copy.target = *form;
    append(list, &copy, 1);
}

/* Without a pass along the axis, the outer pass is a copy on the output's side. */
static void divide(const wf_planner_input *input, const wf_leg *legs, int count, int axis,
                   division *parts) {
    wefft_direction direction = legs->direction;
    *parts = (division){.before = {.gathers = true, .side = wf_side_before(direction)},
                        .after.side = wf_side_after(direction),
                        .axis = axis};
    int at = 0;
    while (at < count && !(legs[at].pass_count > 0 && legs[at].passes->axis == axis))
        at++;
    bool has_pass = at < count;
    if (has_pass)
        parts->outer = legs[at];
    else if (direction == WEFFT_FORWARD)
        parts->outer = copy_of(&legs[count - 1], &legs[count - 1].target);
    else
        parts->outer = copy_of(&legs[at = 0], &legs->source);
    wf_leg *outer = &parts->outer;
    wf_leg departure = copy_of(outer, &outer->target);
    departure.is_exchange = outer->is_exchange;
    outer->is_exchange = false;
    outer->source = in_full_precision(input, outer->source);
    departure.source = outer->target = in_full_precision(input, outer->target);
    append(&parts->before, legs, at);
    end_locally(&parts->before, outer, &outer->source, input->outline->problem.in_place);
    append(&parts->after, &departure, departure.is_exchange);
    append(&parts->after, legs + at + has_pass, count - at - has_pass);
    end_locally(&parts->after, &legs[count - 1], &legs[count - 1].target, true);
}

static bool lies_along_axis(const wf_outline *outline, const wf_round_legs *legs, int axis) {
    return legs->count == 0 || wf_outermost_axis(outline, legs->side) == axis;
}

static bool find_division(const wf_planner_input *input, wefft_direction direction,
                          division *parts) {
    wf_leg legs[WF_MOST_LEGS];
    int count = wf_outline_legs(input, (wf_job){.direction = direction}, legs);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        int axis = wf_outermost_axis(input->outline, side);
        if (axis < 0)
            continue;
        divide(input, legs, count, axis, parts);
        bool has_both = parts->before.count > 0 && parts->after.count > 0;
        if (parts->before.count + parts->after.count > 0 &&
            lies_along_axis(input->outline, &parts->before, axis) &&
            lies_along_axis(input->outline, &parts->after, axis) &&
            (!has_both || wf_leg_keeps_form(&parts->outer)))
            return true;
    }
    return false;
}

static int64_t wanted_rounds(const wf_planner_input *input, const division *parts) {
    const wf_outline *outline = input->outline;
    int64_t bytes = wf_max(wf_field_bytes(&parts->before), wf_field_bytes(&parts->after));
    int64_t rounds = wf_wanted_rounds(input, input->fields * bytes);
    bool is_swapped = wf_outermost_axis(outline, WEFFT_IN) != wf_outermost_axis(outline, WEFFT_OUT);
    return is_swapped && !outline->options.chunks ? wf_min(rounds, MOST_SWAPPED_ROUNDS) : rounds;
}

/* Interleaved fields stay together. Returns false if the others can go neither alone nor in groups.
 */
static bool size_rounds(const wf_planner_input *input, const division *parts, wf_rounds *rounds) {
    int64_t batch = rounds->batch = input->fields;
    int64_t wanted = wanted_rounds(input, parts);
    bool keeps_planes =
        parts->outer.source.shape[parts->axis] == parts->outer.target.shape[parts->axis];
    int64_t fields = keeps_planes ? wf_max(1, batch / wanted) : 1;
    if (wf_is_interleaved(input->outline, WEFFT_IN) || wf_is_interleaved(input->outline, WEFFT_OUT))
        fields = batch;
    wf_size_rounds(rounds, fields, wanted);
    return keeps_planes || rounds->groups <= MOST_LONE_FIELDS;
}

/* The leg that has the user's array at one end. */
static const wf_leg *user_leg(const wf_round_legs *list) {
    return &list->legs[list->gathers ? 0 : list->count - 1];
}

static const wf_form *gathered_form(const division *parts) {
    return parts->before.count > 0 ? &parts->outer.source : &parts->outer.target;
}

static bool suits_rounds(const wf_planner_input *input, const division *parts, wf_rounds *rounds) {
    int64_t steps = WF_MOST_OUTER_STEPS;
    if (!wf_holds_ranges(rounds, parts->outer.layout, gathered_form(parts)->shape, INT64_MAX) ||
        !size_rounds(input, parts, rounds))
        return false;
    for (int i = 0; i < 2; i++) {
        const wf_round_legs *list = i ? &parts->after : &parts->before;
        if (list->count == 0)
            continue;
        if (!wf_holds_ranges(rounds, user_leg(list)->layout, user_leg(list)->source.shape, 1))
            return false;
        steps += wf_count_round_steps(rounds, list);
    }
    return steps <= WF_MOST_LEGS;
}

/* Places the gathered array of the rank that has this input. */
static wefft_status place(const wf_planner_input *owner, const division *parts,
                          const wf_rounds *rounds, wf_user_end ends[2], wf_placement *placement) {
    const wf_form *form = gathered_form(parts);
    wf_describe_user_ends(owner, parts->outer.direction, parts->before.count > 0,
                          parts->after.count > 0, ends);
    wf_region region = wf_layout_region(parts->outer.layout, form->shape, owner->rank);
    wefft_side side = ends[0].has_rounds ? parts->before.side : parts->after.side;
    return wf_place_blocks(rounds, ends, &region, form->type, &owner->outline->order[side],
                           placement);
}

/* How each rank lays out its blocks, without their places. The caller frees *all. */
static wefft_status describe_peers(const wf_planner_input *input, const division *parts,
                                   const wf_rounds *rounds, wf_gathered_array **all) {
    *all = calloc((size_t)input->direct_count, sizeof **all);
    wefft_status status = *all ? WEFFT_OK : wf_out_of_memory("the schedule");
    for (int peer = 0; peer < input->direct_count && status == WEFFT_OK; peer++) {
        wf_planner_input owner = wf_input_of_peer(input, peer);
        wf_user_end ends[2];
        wf_placement placement;
        status = place(&owner, parts, rounds, ends, &placement);
        free(placement.array.blocks);
        placement.array.blocks = NULL;
        (*all)[peer] = placement.array;
    }
    return status;
}

static void budget_scratch(const wf_user_end ends[2], wf_schedule *schedule) {
    int64_t bytes = LEAST_SCRATCH_BYTES;
    for (const wf_user_end *end = ends; end < ends + 2; end++)
        bytes = wf_max(bytes, wf_region_volume(&end->array.view.region) *
                                  wf_element_bytes(end->type) / ARRAY_OVER_SCRATCH);
    for (int i = 0; i < schedule->step_count; i++)
        schedule->steps[i].sweep.scratch_budget_bytes = bytes;
}

static wefft_status add_all(const wf_planner_input *input, const division *parts,
                            const wf_rounds *rounds, wf_schedule *schedule) {
    wf_user_end ends[2];
    wf_placement placement;
    wf_gathered_array *peers = NULL;
    wefft_status status = place(input, parts, rounds, ends, &placement);
    schedule->buffer_bytes[WF_SPARE] = placement.spare_bytes;
    if (status == WEFFT_OK && wf_shares_arrays(input))
        status = describe_peers(input, parts, rounds, &peers);
    if (status == WEFFT_OK && ends[0].has_rounds)
        status = wf_plan_rounds(input, rounds, &parts->before, &placement.array, peers, schedule);
    if (status == WEFFT_OK)
        status = wf_plan_outer_pass(input, rounds, &parts->outer, ends, &placement, schedule);
    if (status == WEFFT_OK && ends[1].has_rounds)
        status = wf_plan_rounds(input, rounds, &parts->after, &placement.array, peers, schedule);
    budget_scratch(ends, schedule);
    free(placement.array.blocks);
    free(peers);
    return status;
}

wefft_status wf_plan_in_rounds(const wf_planner_input *input, wefft_direction direction,
                               wf_schedule *schedule, bool *suits) {
    division parts;
    *suits = find_division(input, direction, &parts);
    if (!*suits)
        return WEFFT_OK;
    const wf_leg *user = user_leg(parts.before.count > 0 ? &parts.before : &parts.after);
    wf_rounds rounds;
    wefft_status status = wf_find_ranges(user->layout, user->source.shape, parts.axis, &rounds);
    *suits = status == WEFFT_OK && suits_rounds(input, &parts, &rounds);
    if (*suits)
        status = add_all(input, &parts, &rounds, schedule);
    free(rounds.starts);
    return status;
}
