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

/* The largest round that a worker's cache holds, over the size that suits it best. */
enum { CACHE_OVER_ROUND = 4 };

typedef struct {
    wf_round_fused_steps before, after;
    wf_fused_step outer;
    int axis;
} division;

static wf_fused_step copy_of(const wf_fused_step *fused, const wf_array_type *array_type) {
    return wf_bare_fused_step(fused->layout, fused->direction, array_type);
}

/* Under wire=f32, the copies beside the outer pass do its casts. */
static wf_array_type in_full_precision(const wf_planner_input *input, wf_array_type array_type) {
    array_type.type = wf_type_of(wf_is_single(input->global->problem.type[WEFFT_IN]),
                                 wf_is_complex(array_type.type));
    return array_type;
}

static void append(wf_round_fused_steps *list, const wf_fused_step *fused_steps, int count) {
    for (int i = 0; i < count; i++)
        list->fused_steps[list->count++] = fused_steps[i];
}

/* Ends the fused steps with a copy where they would end with an exchange, or work in place. */
static void end_locally(wf_round_fused_steps *list, const wf_fused_step *next,
                        const wf_array_type *array_type, bool overlaps) {
    if (list->count == 0)
        return;
    const wf_fused_step *last = &list->fused_steps[list->count - 1];
    if (!last->is_exchange && (list->count > 1 || !overlaps))
        return;
    wf_fused_step copy = copy_of(last->is_exchange ? next : last, &last->target);
    copy.target = *array_type;
    append(list, &copy, 1);
}

/* Without a pass along the axis, the outer pass is a copy on the output's side. */
static void divide(const wf_planner_input *input, const wf_fused_step *fused_steps, int count,
                   int axis, division *parts) {
    wefft_direction direction = fused_steps->direction;
    *parts = (division){.before = {.gathers = true, .side = wf_side_before(direction)},
                        .after.side = wf_side_after(direction),
                        .axis = axis};
    int at = 0;
    while (at < count && !(fused_steps[at].pass_count > 0 && fused_steps[at].passes->axis == axis))
        at++;
    bool has_pass = at < count;
    if (has_pass)
        parts->outer = fused_steps[at];
    else if (direction == WEFFT_FORWARD)
        parts->outer = copy_of(&fused_steps[count - 1], &fused_steps[count - 1].target);
    else
        parts->outer = copy_of(&fused_steps[at = 0], &fused_steps->source);
    wf_fused_step *outer = &parts->outer;
    wf_fused_step departure = copy_of(outer, &outer->target);
    departure.is_exchange = outer->is_exchange;
    outer->is_exchange = false;
    outer->source = in_full_precision(input, outer->source);
    departure.source = outer->target = in_full_precision(input, outer->target);
    append(&parts->before, fused_steps, at);
    end_locally(&parts->before, outer, &outer->source, input->global->problem.in_place);
    append(&parts->after, &departure, departure.is_exchange);
    append(&parts->after, fused_steps + at + has_pass, count - at - has_pass);
    end_locally(&parts->after, &fused_steps[count - 1], &fused_steps[count - 1].target, true);
}

static bool lies_along_axis(const wf_global_plan *global, const wf_round_fused_steps *fused_steps,
                            int axis) {
    return fused_steps->count == 0 || wf_outermost_axis(global, fused_steps->side) == axis;
}

static bool find_division(const wf_planner_input *input, wefft_direction direction,
                          division *parts) {
    wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
    int count = wf_list_fused_steps(input, (wf_job){.direction = direction}, fused_steps);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        int axis = wf_outermost_axis(input->global, side);
        if (axis < 0)
            continue;
        divide(input, fused_steps, count, axis, parts);
        bool has_both = parts->before.count > 0 && parts->after.count > 0;
        if (parts->before.count + parts->after.count > 0 &&
            lies_along_axis(input->global, &parts->before, axis) &&
            lies_along_axis(input->global, &parts->after, axis) &&
            (!has_both || wf_keeps_array_type(&parts->outer)))
            return true;
    }
    return false;
}

static int64_t field_bytes(const division *parts) {
    return wf_max(wf_field_bytes(&parts->before), wf_field_bytes(&parts->after));
}

static int64_t wanted_rounds(const wf_planner_input *input, const division *parts) {
    const wf_global_plan *global = input->global;
    int64_t rounds = wf_wanted_rounds(input, input->fields * field_bytes(parts));
    bool is_swapped = wf_outermost_axis(global, WEFFT_IN) != wf_outermost_axis(global, WEFFT_OUT);
    return is_swapped && !global->options.chunks ? wf_min(rounds, MOST_SWAPPED_ROUNDS) : rounds;
}

/* Interleaved fields stay together. Returns false if the others can go neither alone nor in groups.
 */
static bool size_rounds(const wf_planner_input *input, const division *parts, wf_rounds *rounds) {
    int64_t batch = rounds->batch = input->fields;
    int64_t wanted = wanted_rounds(input, parts);
    bool keeps_planes =
        parts->outer.source.shape[parts->axis] == parts->outer.target.shape[parts->axis];
    int64_t fields = keeps_planes ? wf_max(1, batch / wanted) : 1;
    if (wf_is_interleaved(input->global, WEFFT_IN) || wf_is_interleaved(input->global, WEFFT_OUT))
        fields = batch;
    wf_size_rounds(rounds, fields, wanted);
    return keeps_planes || rounds->groups <= MOST_LONE_FIELDS;
}

/* The fused step that has the user's array at one end. */
static const wf_fused_step *user_fused(const wf_round_fused_steps *list) {
    return &list->fused_steps[list->gathers ? 0 : list->count - 1];
}

static const wf_array_type *gathered_array_type(const division *parts) {
    return parts->before.count > 0 ? &parts->outer.source : &parts->outer.target;
}

static bool suits_rounds(const wf_planner_input *input, const division *parts, wf_rounds *rounds) {
    int64_t steps = WF_MOST_OUTER_STEPS;
    if (!wf_holds_ranges(rounds, parts->outer.layout, gathered_array_type(parts)->shape,
                         INT64_MAX) ||
        !size_rounds(input, parts, rounds))
        return false;
    for (int i = 0; i < 2; i++) {
        const wf_round_fused_steps *list = i ? &parts->after : &parts->before;
        if (list->count == 0)
            continue;
        if (!wf_holds_ranges(rounds, user_fused(list)->layout, user_fused(list)->source.shape, 1))
            return false;
        steps += wf_count_round_steps(rounds, list);
    }
    return steps <= WF_MOST_FUSED_STEPS;
}

/* Places the gathered array of the rank that has this input. */
static wefft_status place(const wf_planner_input *owner, const division *parts,
                          const wf_rounds *rounds, wf_user_end ends[2], wf_placement *placement) {
    const wf_array_type *array_type = gathered_array_type(parts);
    wf_describe_user_ends(owner, parts->outer.direction, parts->before.count > 0,
                          parts->after.count > 0, ends);
    wf_region region = wf_layout_region(parts->outer.layout, array_type->shape, owner->rank);
    wefft_side side = ends[0].has_rounds ? parts->before.side : parts->after.side;
    return wf_place_blocks(rounds, ends, &region, array_type->type, &owner->global->order[side],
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

/* It need not be so small that a GPU's launches outweigh the work. */
int64_t wf_scratch_budget(const wf_sweep *sweep) {
    enum { SHARE = 11, LEAST_BYTES = 2 << 20 };
    int64_t bytes = wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type);
    return sweep->scratch_budget_bytes ? sweep->scratch_budget_bytes
                                       : wf_max(bytes / SHARE, LEAST_BYTES);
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

/*
 * A round is at least a plane, so it may outgrow the cache. Fused passes then take a round of
 * scratch, which must keep the bound. Where the ranks share their arrays, separate passes spare a
 * copy.
 */
static bool gains_by_fusing(const wf_planner_input *input, const division *parts,
                            const wf_rounds *rounds) {
    int64_t cache_bytes = input->global->options.cache_size;
    return input->traits.round_bytes > 0 && input->traits.workers == 1 &&
           !wf_shares_arrays(input) && rounds->per_group >= ARRAY_OVER_SCRATCH &&
           rounds->fields * field_bytes(parts) / rounds->per_group >
               (cache_bytes ? cache_bytes : CACHE_OVER_ROUND * input->traits.round_bytes);
}

/* Each sweep of such a round is a trip through memory, so its passes share sweeps as usual. */
static void fuse_passes(const wf_planner_input *input, division *parts) {
    wf_planner_input usual = *input;
    usual.in_rounds = false;
    division fused;
    if (find_division(&usual, parts->outer.direction, &fused) && fused.axis == parts->axis &&
        fused.outer.pass_count == parts->outer.pass_count)
        *parts = fused;
    parts->before.outgrows_cache = parts->after.outgrows_cache = true;
}

wefft_status wf_plan_in_rounds(const wf_planner_input *input, wefft_direction direction,
                               wf_schedule *schedule, bool *suits) {
    division parts;
    *suits = find_division(input, direction, &parts);
    if (!*suits)
        return WEFFT_OK;
    const wf_fused_step *user = user_fused(parts.before.count > 0 ? &parts.before : &parts.after);
    wf_rounds rounds;
    wefft_status status = wf_find_ranges(user->layout, user->source.shape, parts.axis, &rounds);
    *suits = status == WEFFT_OK && suits_rounds(input, &parts, &rounds);
    if (*suits && gains_by_fusing(input, &parts, &rounds))
        fuse_passes(input, &parts);
    if (*suits)
        status = add_all(input, &parts, &rounds, schedule);
    free(rounds.starts);
    return status;
}
