/* The steps of slabs that stay where they are. The spectrum, here, is the array on the far side of
 * the sweep across the peers: the output, or the source of the way back. */
#include "planner/shared_arrays.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/peer_pieces.h"
#include "planner/placement.h"
#include "planner/round_steps.h"

#include <stdlib.h>

typedef struct {
    const wf_planner_input *input;
    wf_round_fused_steps local; /* on the slabs */
    wf_fused_step across;
    wefft_side spectrum_side;
    wf_rounds rounds; /* zeroed unless the local fused steps go in rounds */
} shared_job;

static bool has_work(const wf_fused_step *fused_steps, int count) {
    return count > 1 || (count == 1 && fused_steps->pass_count > 0);
}

/* The fused steps must be local ones on one layout, one on another, and at most a copy; or the
 * reverse. */
static bool divide(const wf_planner_input *input, wefft_direction direction, shared_job *job) {
    wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
    int count = wf_list_fused_steps(input, (wf_job){.direction = direction}, fused_steps);
    int head = 1, tail = 1;
    while (head < count && fused_steps[head].layout == fused_steps->layout)
        head++;
    while (tail < count && fused_steps[count - 1 - tail].layout == fused_steps[count - 1].layout)
        tail++;
    bool is_first =
        count - head - tail == 1 ? has_work(fused_steps, head) : direction == WEFFT_FORWARD;
    int local = is_first ? head : tail, rest = count - local - 1;
    int at = is_first ? head : rest;
    if (rest < 0 || rest > 1 || has_work(&fused_steps[is_first ? count - 1 : 0], rest))
        return false;
    *job = (shared_job){input,
                        {local, .gathers = is_first},
                        fused_steps[at],
                        .spectrum_side = (is_first ? wf_side_after : wf_side_before)(direction)};
    job->local.side = !job->spectrum_side;
    for (int i = 0; i < local; i++) {
        job->local.fused_steps[i] = fused_steps[is_first ? i : at + 1 + i];
        job->local.fused_steps[i].is_exchange = false;
    }
    return job->across.pass_count > 0;
}

/* Of the slabs, next to the sweep across the peers. */
static const wf_array_type *slab_array_type(const shared_job *job) {
    return job->local.gathers ? &job->across.source : &job->across.target;
}

/* The sweep across the peers overwrites the spectrum's own slabs, unless it only reads those. */
static bool suits_boxes(const shared_job *job) {
    const wf_global_plan *global = job->input->global;
    if (!job->local.gathers && !global->problem.in_place)
        return true;
    return wf_keeps_array_type(&job->across) &&
           wf_layout_equal(job->local.fused_steps->layout, &global->layout[job->spectrum_side],
                           slab_array_type(job)->shape);
}

/* Whether the slabs can lie in the user's target as its elements do, all along. */
static bool stays_in_target(const shared_job *job) {
    const wf_planner_input *input = job->input;
    bool in_place = input->global->problem.in_place;
    for (int i = job->local.gathers && !in_place; i < job->local.count; i++)
        if (!wf_keeps_array_type(&job->local.fused_steps[i]))
            return false;
    for (int peer = 0; in_place && peer < input->direct_count; peer++)
        if (!wf_view_equal(&input->direct_views[peer][WEFFT_IN],
                           &input->direct_views[peer][WEFFT_OUT]))
            return false;
    return true;
}

static wf_location user_array(const wf_planner_input *input, wf_buffer buffer,
                              wefft_direction direction) {
    return (wf_location){
        buffer, input->view[(buffer == WF_FROM ? wf_side_before : wf_side_after)(direction)]};
}

/* Whatever the status, the caller frees its blocks. */
static wefft_status place_slab(const shared_job *job, const wf_planner_input *owner,
                               wf_placement *placement) {
    wf_user_end ends[2];
    wf_describe_user_ends(owner, job->across.direction, job->local.gathers, !job->local.gathers,
                          ends);
    wf_region region =
        wf_layout_region(job->local.fused_steps->layout, slab_array_type(job)->shape, owner->rank);
    return wf_place_blocks(&job->rounds, ends, &region, slab_array_type(job)->type,
                           &owner->global->order[job->local.side], placement);
}

/* Adds a rank's slab as the local fused steps leave or find it. Clears *suits if its blocks would
 * have to be evicted. */
static wefft_status list_slab(const shared_job *job, const wf_planner_input *owner,
                              wf_piece_list *list, bool *suits) {
    if (!job->rounds.starts) {
        wf_location target = user_array(owner, WF_TO, job->across.direction);
        return wf_list_array(&target, slab_array_type(job)->type, owner->rank, list);
    }
    wf_placement placement;
    wefft_status status = place_slab(job, owner, &placement);
    const wf_gathered_array *slab = &placement.array;
    int64_t first = list->count;
    *suits &= !slab->has_dense_blocks;
    for (int64_t round = 0; status == WEFFT_OK && wf_region_volume(&slab->region) > 0 &&
                            round < wf_round_count(&job->rounds);
         round++)
        status = wf_list_block(&job->rounds, slab, round, slab->blocks[round], first, list);
    for (int64_t i = first; i < list->count; i++)
        list->at[i].peer = owner->rank;
    free(slab->blocks);
    return status;
}

static wefft_status list_all(const shared_job *job, wf_piece_list *slabs, wf_piece_list *spectrum,
                             bool *suits) {
    const wf_planner_input *input = job->input;
    for (int peer = 0; peer < input->direct_count; peer++) {
        wf_planner_input owner = wf_input_of_peer(input, peer);
        wf_location array =
            user_array(&owner, job->local.gathers ? WF_TO : WF_FROM, job->across.direction);
        WF_TRY(list_slab(job, &owner, slabs, suits));
        WF_TRY(
            wf_list_array(&array, input->global->problem.type[job->spectrum_side], peer, spectrum));
    }
    return WEFFT_OK;
}

static wefft_status add_local_steps(const shared_job *job, wf_schedule *schedule) {
    const wf_planner_input *input = job->input;
    wefft_direction direction = job->across.direction;
    bool in_place = input->global->problem.in_place;
    wf_location target = user_array(input, WF_TO, direction);
    wf_location source =
        job->local.gathers && !in_place ? user_array(input, WF_FROM, direction) : target;
    for (const wf_fused_step *fused = job->local.fused_steps;
         fused < job->local.fused_steps + job->local.count; fused++) {
        if (fused->pass_count > 0 || source.buffer == WF_FROM)
            WF_TRY(
                wf_store_locally(input, wf_begin_step(input, fused, &source, &target, schedule)));
        source = target;
    }
    return WEFFT_OK;
}

static wefft_status add_local_rounds(const shared_job *job, wf_schedule *schedule) {
    wf_placement placement;
    wefft_status status = place_slab(job, job->input, &placement);
    schedule->buffer_bytes[WF_SPARE] = placement.spare_bytes;
    if (status == WEFFT_OK)
        status =
            wf_plan_rounds(job->input, &job->rounds, &job->local, &placement.array, NULL, schedule);
    free(placement.array.blocks);
    return status;
}

/* Takes both lists. */
static wefft_status add_step_across(const shared_job *job, wf_piece_list slabs,
                                    wf_piece_list spectrum, wf_schedule *schedule) {
    const wf_planner_input *input = job->input;
    const wf_fused_step *fused = &job->across;
    wf_location ends[2] = {{.buffer = WF_FROM}, {.buffer = WF_TO}};
    ends[0].view.region = wf_layout_region(fused->layout, fused->source.shape, input->rank);
    ends[1].view.region = wf_layout_region(fused->layout, fused->target.shape, input->rank);
    wf_task task = {schedule->step_count, 1, .chunk = WF_ALL_CHUNKS};
    wf_step *step = wf_begin_step(input, fused, &ends[0], &ends[1], schedule);
    wefft_status status = wf_store_locally(input, step);
    if (status != WEFFT_OK) {
        free(slabs.at);
        free(spectrum.at);
        return status;
    }
    step->idle = ~(1U << WF_SPARE);
    step->sweep.in_place = job->local.gathers || input->global->problem.in_place;
    WF_TRY(wf_sweep_across_peers(input, fused, job->local.gathers ? slabs : spectrum,
                                 job->local.gathers ? spectrum : slabs, step));
    return job->rounds.starts ? wf_add_task(schedule, &task) : WEFFT_OK;
}

static wefft_status add_all(const shared_job *job, wf_schedule *schedule, bool *suits) {
    wefft_status (*add_local)(const shared_job *, wf_schedule *) =
        job->rounds.starts ? add_local_rounds : add_local_steps;
    wf_piece_list slabs = {0}, spectrum = {0};
    wefft_status status = list_all(job, &slabs, &spectrum, suits);
    if (status == WEFFT_OK && *suits && job->local.gathers)
        status = add_local(job, schedule);
    if (status != WEFFT_OK || !*suits) {
        free(slabs.at);
        free(spectrum.at);
        return status;
    }
    WF_TRY(add_step_across(job, slabs, spectrum, schedule));
    return job->local.gathers ? WEFFT_OK : add_local(job, schedule);
}

/* The rounds go along the one axis that the sweep across the peers transforms, with all fields. */
static wefft_status cut_into_rounds(shared_job *job, bool *suits) {
    const wf_planner_input *input = job->input;
    wf_round_fused_steps *local = &job->local;
    const wf_fused_step *last = &local->fused_steps[local->count - 1];
    int axis = job->across.passes->axis;
    *suits = job->across.pass_count == 1 && wf_outermost_axis(input->global, local->side) == axis &&
             (input->fields == 1 || wf_is_interleaved(input->global, local->side));
    if (!*suits)
        return WEFFT_OK;
    if (local->count == 1)
        local->fused_steps[local->count++] =
            wf_bare_fused_step(last->layout, last->direction, &last->target);
    WF_TRY(wf_find_ranges(last->layout, last->source.shape, axis, &job->rounds));
    job->rounds.batch = input->fields;
    wf_size_rounds(&job->rounds, input->fields,
                   wf_wanted_rounds(input, input->fields * wf_field_bytes(local)));
    *suits = wf_holds_ranges(&job->rounds, last->layout, last->source.shape, 1) &&
             wf_count_round_steps(&job->rounds, local) < WF_MOST_FUSED_STEPS;
    return WEFFT_OK;
}

wefft_status wf_plan_on_shared_arrays(const wf_planner_input *input, wefft_direction direction,
                                      wf_schedule *schedule, bool *suits) {
    wf_planner_input single_passes = *input;
    single_passes.in_rounds = true;
    shared_job job;
    *suits = wf_shares_arrays(input) && divide(input, direction, &job) && suits_boxes(&job);
    if (!*suits)
        return WEFFT_OK;
    if (stays_in_target(&job))
        return add_all(&job, schedule, suits);
    *suits = wf_shares_large_arrays(input) && divide(&single_passes, direction, &job);
    wefft_status status = *suits ? cut_into_rounds(&job, suits) : WEFFT_OK;
    if (status == WEFFT_OK && *suits)
        status = add_all(&job, schedule, suits);
    free(job.rounds.starts);
    return status;
}
