/* Planning a round as a small problem, whose arrays between the sweeps lie in the workspace. */
#include "planner/round_steps.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/exchange.h"
#include "planner/peer_pieces.h"

#include <stdlib.h>

typedef struct {
    const wf_planner_input *input;
    const wf_rounds *rounds;
    const wf_round_fused_steps *whole;
    const wf_gathered_array *array, *peers;
    wf_schedule *schedule;
} round_planner;

int64_t wf_field_bytes(const wf_round_fused_steps *fused_steps) {
    int64_t bytes = 0;
    for (const wf_fused_step *fused = fused_steps->fused_steps;
         fused < fused_steps->fused_steps + fused_steps->count; fused++)
        for (int end = 0; end < 2; end++) {
            const wf_array_type *array_type = end ? &fused->target : &fused->source;
            wf_region part = wf_layout_largest(fused->layout, array_type->shape);
            part.count[WF_BATCH_AXIS] = 1;
            bytes = wf_max(bytes, wf_region_volume(&part) * wf_element_bytes(array_type->type));
        }
    return bytes;
}

/* Counts the sizes that come before the round's. Only the last group can have fewer fields, and
 * then a group is one round. */
static int64_t size_number(const wf_rounds *rounds, int64_t round) {
    int64_t number = 0;
    for (int64_t k = 1; k <= round % rounds->per_group; k++)
        number += !wf_rounds_are_alike(rounds, k - 1, k);
    return number + !wf_rounds_are_alike(rounds, round % rounds->per_group, round);
}

int64_t wf_count_round_steps(const wf_rounds *rounds, const wf_round_fused_steps *fused_steps) {
    return (size_number(rounds, wf_round_count(rounds) - 1) + 1) * fused_steps->count;
}

/* The layout in a round's own indices. `regions` has room for every rank's. */
static wefft_status layout_in_round(const wf_rounds *rounds, const wf_fused_step *fused,
                                    int64_t round, wf_region *regions, wf_layout *layout) {
    *layout = *fused->layout;
    for (int rank = 0; rank < layout->ranks; rank++)
        regions[rank] = wf_layout_region(fused->layout, fused->source.shape, rank);
    WF_TRY(wf_all_in_round(rounds, round, layout->ranks, regions));
    wf_region largest = wf_layout_largest(fused->layout, fused->source.shape);
    largest.count[rounds->axis] = 0;
    for (int rank = 0; rank < layout->ranks; rank++)
        largest.count[rounds->axis] =
            wf_max(largest.count[rounds->axis], regions[rank].count[rounds->axis]);
    for (int d = 0; d < WF_AXES; d++)
        layout->widest[d] = largest.count[d];
    layout->regions = regions;
    return WEFFT_OK;
}

/* The layouts between the two `ends` are grids, which cut the round's planes as they do any. */
static void shrink_fused_steps(const round_planner *self, int64_t round, const wf_layout ends[2],
                               wf_fused_step *fused_steps) {
    const wf_round_fused_steps *whole = self->whole;
    wf_region all = wf_region_whole(whole->fused_steps->source.shape);
    all = wf_in_round(self->rounds, &all, round);
    for (int i = 0; i < whole->count; i++) {
        wf_fused_step *fused = &fused_steps[i];
        *fused = whole->fused_steps[i];
        for (int j = 0, d = self->rounds->axis; j < 2; j++, d = WF_BATCH_AXIS)
            fused->source.shape[d] = fused->target.shape[d] = all.count[d];
        if (fused->layout == whole->fused_steps[0].layout)
            fused->layout = &ends[0];
        else if (fused->layout == whole->fused_steps[whole->count - 1].layout)
            fused->layout = &ends[1];
    }
}

static wf_location user_end(const round_planner *self, int64_t round) {
    const wf_view *view = &self->input->view[self->whole->side];
    wf_region region = wf_in_round(self->rounds, &view->region, round);
    return (wf_location){self->whole->gathers ? WF_TASK_0 : WF_TASK_1,
                         wf_view_narrow(view, &region)};
}

static wf_location gathered_end(const round_planner *self, int64_t round) {
    return (wf_location){self->whole->gathers ? WF_TASK_1 : WF_TASK_0,
                         wf_block_view(self->rounds, self->array, round)};
}

static bool may_overwrite(const round_planner *self, const wf_location *source) {
    return source->buffer != WF_TASK_0 || !self->whole->gathers ||
           self->input->global->problem.in_place;
}

/* Whether this fused step's result can go to the user's target, for the `left` - 1 after it to work
 * on. */
static bool ends_in_place(const round_planner *self, const wf_fused_step *fused, int left,
                          const wf_location *source) {
    for (int i = 0; i < left; i++)
        if (fused[i].is_exchange || (i > 0 && !wf_keeps_array_type(&fused[i])) ||
            fused[i].pass_count == 0)
            return false;
    return !self->whole->gathers && source->buffer != WF_TASK_0;
}

/* Where a fused step that is not the last leaves its result. All ranks take the same buffer. */
static wf_location next_location(const round_planner *self, const wf_fused_step *fused,
                                 bool must_leave, const wf_destination_rule *rule,
                                 const wf_location *source) {
    if (!fused->is_exchange && wf_keeps_array_type(fused) && may_overwrite(self, source) &&
        !(must_leave && source->buffer == WF_TASK_0))
        return *source;
    wf_region region =
        wf_layout_region(fused[fused->is_exchange].layout, fused->target.shape, self->input->rank);
    return (wf_location){source->buffer == WF_DESTINATION_0 ? WF_DESTINATION_1 : WF_DESTINATION_0,
                         wf_destination_view(rule, &region)};
}

/* Whether the sweep beside the blocks reaches the peers' own, and so takes the place of a copy. */
static bool reaches_blocks(const round_planner *self) {
    const wf_round_fused_steps *whole = self->whole;
    const wf_fused_step *copy = &whole->fused_steps[whole->gathers ? whole->count - 1 : 0];
    if (!self->peers || whole->count < 3 || copy->pass_count > 0)
        return false;
    return whole->gathers ? copy[-1].is_exchange && copy[-1].pass_count > 0
                          : copy->is_exchange && !copy[1].is_exchange && copy[1].pass_count > 0;
}

static int steps_per_round(const round_planner *self) {
    return self->whole->count - reaches_blocks(self);
}

/* Whether the copy into a block fetches its parts from the peers' workspaces. Reading their lines
 * costs less than storing into them, and takes one buffer fewer. */
static bool fetches_blocks(const round_planner *self) {
    const wf_round_fused_steps *whole = self->whole;
    const wf_fused_step *copy = &whole->fused_steps[whole->count - 1];
    return whole->gathers && wf_reads_peers(self->input) && !reaches_blocks(self) &&
           whole->count > 1 && copy->pass_count == 0 && copy[-1].is_exchange;
}

/* A round's data between two steps. */
typedef struct {
    wf_location array;
    wf_destination_rule rule; /* that laid it out, if it is in the workspace */
} round_data;

/* Has the step read or write all ranks' blocks; or read what all ranks' `writer` has left in
 * `data`.
 */
static wefft_status reach_peers(const round_planner *self, const wf_fused_step *fused,
                                int64_t round, const wf_fused_step *writer, const round_data *data,
                                wf_step *step) {
    wf_piece_list parts = {0}, none = {0};
    wefft_status status = wf_store_locally(self->input, step);
    for (int peer = 0; peer < fused->layout->ranks && status == WEFFT_OK; peer++) {
        wf_location part = writer ? data->array : gathered_end(self, round);
        if (writer) {
            wf_region region = wf_layout_region(writer->layout, writer->target.shape, peer);
            part.view = wf_destination_view(&data->rule, &region);
        } else {
            part.view = wf_block_view(self->rounds, &self->peers[peer], round);
        }
        status =
            wf_list_array(&part, writer ? writer->target.type : self->array->type, peer, &parts);
    }
    if (status != WEFFT_OK) {
        free(parts.at);
        return status;
    }
    return self->whole->gathers && !writer
               ? wf_sweep_across_peers(self->input, fused, none, parts, step)
               : wf_sweep_across_peers(self->input, fused, parts, none, step);
}

/* One end of a sweep that reaches the peers' arrays there. It has a region, but no strides. */
static wf_location among_peers(const round_planner *self, const wf_fused_step *fused,
                               const wf_array_type *array_type, wf_buffer buffer) {
    return (wf_location){
        buffer, {.region = wf_layout_region(fused->layout, array_type->shape, self->input->rank)}};
}

/* Moves *data to where a fused step that has `left` - 1 after it leaves its result. */
static void move_data(const round_planner *self, const wf_fused_step *fused, int left,
                      bool reads_peers, int64_t round, round_data *data) {
    const wf_planner_input *input = self->input;
    if (!reads_peers && ends_in_place(self, fused, left, &data->array)) {
        data->array = user_end(self, round);
        return;
    }
    wf_fused_step reader = fused[1];
    reader.layout = fused[fused->is_exchange].layout;
    wf_destination_rule rule =
        wf_destination_rule_for(input, &input->global->order[self->whole->side], fused, &reader);
    wf_location next = next_location(self, fused, left == 2 || reads_peers, &rule, &data->array);
    if (next.buffer != data->array.buffer)
        *data = (round_data){next, rule};
}

static wf_step *begin_step(const round_planner *self, const wf_fused_step *fused,
                           const wf_location *source, const wf_location *target, bool is_first,
                           bool is_last) {
    wf_step *step = wf_begin_step(self->input, fused, source, target, self->schedule);
    step->sweep.source_is_spare = may_overwrite(self, source);
    step->sweep.source_is_cold = is_first;
    /* A copy in place writes where its round has just read. */
    step->sweep.target_is_hot =
        !self->whole->outgrows_cache &&
        (!is_last || (fused->pass_count == 0 && self->input->global->problem.in_place));
    step->sweep.target_is_cold = !step->sweep.target_is_hot;
    return step;
}

static wefft_status add_last_step(const round_planner *self, const wf_fused_step *fused,
                                  int64_t round, const round_data *data) {
    bool gathers = self->whole->gathers, fetches = fetches_blocks(self);
    bool reaches = gathers && reaches_blocks(self);
    wf_location source =
        fetches ? among_peers(self, fused, &fused->source, data->array.buffer) : data->array;
    wf_location target = reaches ? among_peers(self, fused, &fused->target, WF_TASK_1)
                                 : (gathers ? gathered_end : user_end)(self, round);
    wf_step *step = begin_step(self, fused, &source, &target, steps_per_round(self) == 1, true);
    if (fetches || reaches)
        return reach_peers(self, fused, round, fetches ? fused - 1 : NULL, data, step);
    return wf_store_locally(self->input, step);
}

static wefft_status add_steps(const round_planner *self, wf_fused_step *fused_steps,
                              int64_t round) {
    bool gathers = self->whole->gathers, reads_blocks = !gathers && reaches_blocks(self);
    int count = steps_per_round(self);
    round_data data = {.array = (gathers ? user_end : gathered_end)(self, round)};
    fused_steps += reads_blocks;
    if (reads_blocks)
        data.array = among_peers(self, fused_steps, &fused_steps->source, WF_TASK_0);
    if (fetches_blocks(self))
        fused_steps[count - 2].is_exchange = false;
    for (int i = 0; i + 1 < count; i++) {
        const wf_fused_step *fused = &fused_steps[i];
        wf_location source = data.array;
        move_data(self, fused, count - i, reads_blocks && i == 0, round, &data);
        wf_step *step = begin_step(self, fused, &source, &data.array, i == 0, false);
        if (reads_blocks && i == 0)
            WF_TRY(reach_peers(self, fused, round, NULL, NULL, step));
        else if (fused->is_exchange)
            WF_TRY(wf_plan_exchange(self->input, fused, fused + 1, &data.rule, step,
                                    self->schedule->buffer_bytes));
        else
            WF_TRY(wf_store_locally(self->input, step));
    }
    return add_last_step(self, &fused_steps[count - 1], round, &data);
}

static wefft_status add_size(const round_planner *self, int64_t round) {
    const wf_round_fused_steps *whole = self->whole;
    int ranks = whole->fused_steps->layout->ranks;
    wf_region *regions = malloc(2 * (size_t)ranks * sizeof *regions);
    if (!regions)
        return wf_out_of_memory("the schedule");
    wf_layout ends[2];
    wefft_status status = layout_in_round(self->rounds, whole->fused_steps, round, regions, ends);
    if (status == WEFFT_OK)
        status = layout_in_round(self->rounds, &whole->fused_steps[whole->count - 1], round,
                                 regions + ranks, &ends[1]);
    if (status == WEFFT_OK) {
        wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
        shrink_fused_steps(self, round, ends, fused_steps);
        status = add_steps(self, fused_steps, round);
    }
    free(regions);
    return status;
}

static wefft_status add_task(const round_planner *self, int64_t round, int first_step) {
    const wf_round_fused_steps *whole = self->whole;
    const wf_view *view = &self->input->view[whole->side];
    wf_region taken = wf_taken_by(self->rounds, &view->region, round);
    wf_position user = {whole->gathers ? WF_FROM : WF_TO, 0};
    if (wf_region_volume(&taken) > 0)
        user.offset = wf_view_offset(view, &taken) *
                      wf_element_bytes(self->input->global->problem.type[whole->side]);
    wf_task task = {first_step, steps_per_round(self), .chunk = WF_ALL_CHUNKS};
    task.positions[!whole->gathers] = user;
    task.positions[whole->gathers] = self->array->blocks[round];
    return wf_add_task(self->schedule, &task);
}

/* The sizes get their steps in the order of their first use. So the exchanges of one direction are
 * those of the other in reverse, as transports expect. */
wefft_status wf_plan_rounds(const wf_planner_input *input, const wf_rounds *rounds,
                            const wf_round_fused_steps *fused_steps, const wf_gathered_array *array,
                            const wf_gathered_array *peers, wf_schedule *schedule) {
    round_planner self = {input, rounds, fused_steps, array, peers, schedule};
    int64_t samples[WF_MOST_FUSED_STEPS]; /* a round of each size so far */
    int sizes = 0, first_step = schedule->step_count;
    for (int64_t i = 0, count = wf_round_count(rounds); i < count; i++) {
        int64_t round = fused_steps->gathers ? i : count - 1 - i;
        int size = 0;
        while (size < sizes && !wf_rounds_are_alike(rounds, samples[size], round))
            size++;
        if (size == sizes)
            WF_TRY(add_size(&self, samples[sizes++] = round));
        WF_TRY(add_task(&self, round, first_step + size * steps_per_round(&self)));
    }
    return WEFFT_OK;
}
