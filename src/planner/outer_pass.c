/* The outer pass, window by window. Its tasks are listed for a pass that writes a user's array; one
 * that reads it has the same in reverse. */
#include "planner/outer_pass.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/evictions.h"

#include <stdlib.h>
#include <string.h>

/* The pieces of the evictions grow with the windows times the rounds. */
enum { MOST_EVICTED_WINDOWS = 24, WINDOW_SIZES = 2, STEPS_PER_SIZE = 3 };

typedef struct {
    const wf_planner_input *input;
    const wf_rounds *rounds;
    const wf_fused_step *fused;
    const wf_placement *placement;
    const wf_user_end *user; /* NULL: the gathered array is at both ends */
    bool reads_user;
    bool reads_pieces; /* the pass itself does, or writes them; and not a copy */
    int64_t per_group; /* windows */
    wf_schedule *schedule;
} outer_pass;

/* The steps for all windows of one size. */
typedef struct {
    wf_region region; /* of the first of them, in whose indices the steps are */
    int64_t first_group, groups;
    int step_count;
    int steps[STEPS_PER_SIZE];
} window_steps;

static int64_t element_bytes(const outer_pass *self) {
    return wf_element_bytes(self->placement->array.type);
}

static bool has_dense_blocks(const outer_pass *self) {
    return self->placement->array.has_dense_blocks;
}

static wf_region window_of(const outer_pass *self, const wf_region *region, int64_t window) {
    wf_region group = wf_group_of(self->rounds, region, window / self->per_group);
    return self->per_group == 1 ? group
                                : wf_region_part(&group, self->placement->window_axis,
                                                 self->per_group, window % self->per_group);
}

/* The bytes from the start of a view of one group to its part in the window. */
static int64_t window_offset(const outer_pass *self, const int64_t *stride, int64_t window) {
    const wf_region *region = &self->placement->array.region;
    int axis = self->placement->window_axis;
    wf_region part = window_of(self, region, window);
    return axis < 0 ? 0
                    : (part.start[axis] - region->start[axis]) * stride[axis] * element_bytes(self);
}

static wf_position user_position(const outer_pass *self, int64_t window) {
    const wf_location *array = &self->user->array;
    wf_region part = window_of(self, &array->view.region, window);
    return (wf_position){array->buffer,
                         wf_view_offset(&array->view, &part) * wf_element_bytes(self->user->type)};
}

/* What a window has of a dense block. */
static int64_t extent_bytes(const outer_pass *self, const wf_region *window, int64_t round) {
    wf_region part = wf_in_round(self->rounds, &self->placement->array.region, round);
    int axis = self->placement->window_axis;
    if (axis >= 0)
        part.count[axis] = window->count[axis];
    return wf_region_volume(&part) * element_bytes(self);
}

/* ---- The steps of one size of window ---- */

/* A window's extents of dense blocks have been collected, one behind the other. */
static wefft_status list_group(const outer_pass *self, const window_steps *size, int64_t group,
                               wf_piece_list *list) {
    const wf_rounds *rounds = self->rounds;
    const wf_gathered_array *array = &self->placement->array;
    int64_t first = list->count;
    wf_position collected = {WF_DESTINATION_0, 0};
    for (int64_t round = group * rounds->per_group; round < (group + 1) * rounds->per_group;
         round++) {
        wf_position where = has_dense_blocks(self) ? collected : array->blocks[round];
        if (!has_dense_blocks(self) && !self->reads_pieces)
            where.buffer = where.buffer == WF_SPARE ? WF_TASK_1 : WF_TASK_0;
        WF_TRY(wf_list_block(rounds, array, round, where, first, list));
        collected.offset += extent_bytes(self, &size->region, round);
    }
    for (wf_piece *piece = list->at + first; piece < list->at + list->count; piece++) {
        wf_region planes = size->region;
        planes.start[rounds->axis] = piece->view.region.start[rounds->axis];
        planes.count[rounds->axis] = piece->view.region.count[rounds->axis];
        piece->view.region = planes;
        piece->bytes = wf_view_span(&piece->view) * element_bytes(self);
    }
    return WEFFT_OK;
}

/* Gives the sweep a chunk for each group, with the gathered array's pieces as its own, as its
 * source pieces, or as both. Collected windows lie alike in all groups. */
static wefft_status add_chunks(const outer_pass *self, const window_steps *size, bool as_pieces,
                               bool as_sources, wf_sweep *sweep) {
    wf_chunk model = sweep->chunks[0];
    int count = has_dense_blocks(self) ? 1 : (int)size->groups;
    wf_chunk *chunks = realloc(sweep->chunks, (size_t)count * sizeof *chunks);
    if (!chunks)
        return wf_out_of_memory("the schedule");
    sweep->chunks = chunks;
    sweep->chunk_count = count;
    wf_piece_list pieces = {sweep->pieces, !as_pieces, 1}, sources = {0};
    wefft_status status = WEFFT_OK;
    for (int c = 0; c < count && status == WEFFT_OK; c++) {
        chunks[c] = model;
        chunks[c].first_piece = as_pieces ? pieces.count : 0;
        chunks[c].first_source = sources.count;
        if (as_pieces)
            status = list_group(self, size, size->first_group + c, &pieces);
        if (as_sources && status == WEFFT_OK)
            status = list_group(self, size, size->first_group + c, &sources);
        chunks[c].piece_count = pieces.count - chunks[c].first_piece;
        chunks[c].source_count = sources.count - chunks[c].first_source;
    }
    sweep->pieces = pieces.at;
    sweep->piece_count = pieces.count;
    sweep->sources = sources.at;
    sweep->source_count = sources.count;
    return status;
}

static wefft_status add_step(const outer_pass *self, const wf_fused_step *fused,
                             const wf_location *source, const wf_location *target,
                             window_steps *size, wf_sweep **sweep) {
    size->steps[size->step_count++] = self->schedule->step_count;
    wf_step *step = wf_begin_step(self->input, fused, source, target, self->schedule);
    *sweep = &step->sweep;
    step->sweep.source_is_spare = !self->reads_user || self->user->is_writable;
    step->sweep.target_is_hot = !self->reads_pieces || has_dense_blocks(self);
    return wf_store_locally(self->input, step);
}

static wf_location user_window(const outer_pass *self, const window_steps *size) {
    const wf_view *view = &self->user->array.view;
    wf_location window = {WF_TASK_0, wf_view_narrow(view, &size->region)};
    window.view.region.count[self->rounds->axis] = view->region.count[self->rounds->axis];
    return window;
}

static wefft_status add_pass_on_pieces(const outer_pass *self, window_steps *size) {
    wf_view block = wf_block_view(self->rounds, &self->placement->array, 0);
    wf_location pieces = {WF_TASK_1, wf_view_narrow(&block, &size->region)};
    wf_location other = self->user ? user_window(self, size) : pieces;
    wf_sweep *sweep = NULL;
    WF_TRY(add_step(self, self->fused, self->reads_user ? &other : &pieces,
                    self->reads_user ? &pieces : &other, size, &sweep));
    sweep->in_place = !has_dense_blocks(self) && (!self->user || self->user->is_writable);
    if (!has_dense_blocks(self))
        self->schedule->steps[size->steps[0]].idle = ~(1U << WF_SPARE);
    sweep->source_is_cold = !has_dense_blocks(self) || self->reads_user;
    return add_chunks(self, size, self->reads_user || !self->user, !self->reads_user, sweep);
}

static wefft_status add_copy(const outer_pass *self, const wf_location *window, wf_flow flow,
                             window_steps *size) {
    const wf_fused_step *fused = self->fused;
    wf_fused_step copy = wf_bare_fused_step(fused->layout, fused->direction,
                                            self->reads_user ? &fused->target : &fused->source);
    wf_sweep *sweep = NULL;
    WF_TRY(add_step(self, &copy, window, window, size, &sweep));
    sweep->flow = flow;
    sweep->in_place = false;
    return add_chunks(self, size, true, false, sweep);
}

/* A window that has been emptied serves as the pass's own array. */
static wefft_status add_pass_between_copies(const outer_pass *self, window_steps *size) {
    wf_location collected = {WF_DESTINATION_1,
                             wf_view_dense(&size->region, &self->placement->array.order)};
    wf_location other = self->user ? user_window(self, size) : collected;
    if (has_dense_blocks(self) && wf_keeps_array_type(self->fused))
        collected = other;
    wf_sweep *sweep = NULL;
    WF_TRY(add_copy(self, &collected, self->reads_user ? WF_SCATTERS : WF_GATHERS, size));
    if (self->fused->pass_count > 0 || collected.buffer != other.buffer)
        WF_TRY(add_step(self, self->fused, self->reads_user ? &other : &collected,
                        self->reads_user ? &collected : &other, size, &sweep));
    return self->user ? WEFFT_OK : add_copy(self, &collected, WF_SCATTERS, size);
}

/* ---- Evictions ---- */

static wefft_status list_extents(const outer_pass *self, wf_evictions *evictions) {
    const wf_rounds *rounds = self->rounds;
    const wf_gathered_array *array = &self->placement->array;
    for (int64_t window = 0; window < rounds->groups * self->per_group; window++) {
        wf_region region = window_of(self, &array->region, window);
        wf_extent extent = {.window = window};
        for (int64_t k = 0; k < rounds->per_group; k++, extent.offset += extent.bytes) {
            int64_t round = window / self->per_group * rounds->per_group + k;
            wf_view block = wf_block_view(rounds, array, round);
            extent.where = array->blocks[round];
            extent.where.offset += window_offset(self, block.stride, window);
            extent.bytes = extent_bytes(self, &region, round);
            WF_TRY(wf_list_extent(&evictions->live, extent));
        }
    }
    return wf_find_holes(evictions, self->placement->buffer_bytes);
}

/* A step that copies between an array of scalars and pieces of it, in chunks that are yet to come.
 */
typedef struct {
    int step;
    wf_piece_list pieces;
} scalar_copy;

static wefft_status begin_scalar_copy(const outer_pass *self, wf_buffer buffer, int64_t bytes,
                                      bool gathers, scalar_copy *copy) {
    wf_fused_step fused =
        wf_bare_fused_step(self->fused->layout, self->fused->direction, &self->fused->source);
    fused.source.type = fused.target.type = wf_type_of(wf_is_single(self->user->type), false);
    wf_location array = {buffer,
                         wf_view_of_scalars(0, bytes / wf_element_bytes(fused.source.type))};
    copy->step = self->schedule->step_count;
    wf_sweep *sweep = &wf_begin_step(self->input, &fused, &array, &array, self->schedule)->sweep;
    sweep->flow = gathers != self->reads_user ? WF_GATHERS : WF_SCATTERS;
    sweep->target_is_hot = true;
    sweep->chunks = calloc((size_t)(self->rounds->groups * self->per_group), sizeof(wf_chunk));
    return sweep->chunks ? WEFFT_OK : wf_out_of_memory("the schedule");
}

/* Makes a chunk and a task of the pieces that have been listed since the last, if any. */
static wefft_status add_scalar_chunk(const outer_pass *self, const scalar_copy *copy,
                                     wefft_status status) {
    wf_sweep *sweep = &self->schedule->steps[copy->step].sweep;
    int64_t first = sweep->piece_count;
    sweep->pieces = copy->pieces.at;
    sweep->piece_count = copy->pieces.count;
    if (status != WEFFT_OK || first == sweep->piece_count)
        return status;
    sweep->chunks[sweep->chunk_count] =
        (wf_chunk){sweep->source.region, sweep->source.region, first,
                   .piece_count = sweep->piece_count - first};
    return wf_add_task(self->schedule, &(wf_task){copy->step, 1, .chunk = sweep->chunk_count++});
}

typedef struct {
    wf_evictions evictions;
    scalar_copy collecting, evicting;
} emptying;

static wefft_status begin_emptying(const outer_pass *self, emptying *work) {
    const wf_placement *placement = self->placement;
    wf_region largest = window_of(self, &placement->array.region, 0);
    work->evictions =
        (wf_evictions){placement->buffer, .scalar_bytes = wf_scalar_bytes(placement->array.type)};
    WF_TRY(list_extents(self, &work->evictions));
    WF_TRY(begin_scalar_copy(self, WF_DESTINATION_0,
                             wf_region_volume(&largest) * element_bytes(self), true,
                             &work->collecting));
    return begin_scalar_copy(self, placement->buffer, placement->buffer_bytes, false,
                             &work->evicting);
}

static wefft_status empty_window(const outer_pass *self, int64_t window, emptying *work) {
    wf_region part = window_of(self, &self->user->array.view.region, window);
    int64_t end = user_position(self, window).offset +
                  wf_region_volume(&part) * wf_element_bytes(self->user->type);
    WF_TRY(add_scalar_chunk(self, &work->collecting,
                            wf_collect_window(&work->evictions, window, &work->collecting.pieces)));
    return add_scalar_chunk(self, &work->evicting,
                            wf_evict_before(&work->evictions, end, &work->evicting.pieces));
}

/* ---- Tasks ---- */

static wefft_status add_tasks(const outer_pass *self, const window_steps *size, int64_t window) {
    const wf_placement *placement = self->placement;
    for (int i = 0; i < size->step_count; i++) {
        const wf_sweep *sweep = &self->schedule->steps[size->steps[i]].sweep;
        wf_task task = {size->steps[i], 1, .chunk = 0};
        if (sweep->chunk_count > 1)
            task.chunk = (int)(window / self->per_group - size->first_group);
        if (self->user)
            task.positions[0] = user_position(self, window);
        if (!self->reads_pieces && !has_dense_blocks(self) && i != 1) {
            int64_t offset = window_offset(self, placement->array.stride, window);
            task.positions[0] = (wf_position){placement->buffer, offset};
            task.positions[1] = (wf_position){WF_SPARE, offset};
        }
        WF_TRY(wf_add_task(self->schedule, &task));
    }
    return WEFFT_OK;
}

/* Either the last group is smaller, or the later windows of every group are. */
static wefft_status add_sizes(const outer_pass *self, window_steps sizes[WINDOW_SIZES]) {
    const wf_region *region = &self->placement->array.region;
    int64_t groups = self->rounds->groups;
    sizes[0] = (window_steps){window_of(self, region, 0), .groups = groups};
    sizes[1] =
        (window_steps){window_of(self, region, groups * self->per_group - 1), .groups = groups};
    bool are_alike = wf_region_volume(&sizes[0].region) == wf_region_volume(&sizes[1].region);
    if (!are_alike && self->per_group == 1) {
        sizes[1].first_group = --sizes[0].groups;
        sizes[1].groups = 1;
    }
    for (int i = 0; i <= !are_alike; i++)
        WF_TRY(
            (self->reads_pieces ? add_pass_on_pieces : add_pass_between_copies)(self, &sizes[i]));
    return WEFFT_OK;
}

static wefft_status add_windows(const outer_pass *self, emptying *work) {
    window_steps sizes[WINDOW_SIZES];
    if (has_dense_blocks(self))
        WF_TRY(begin_emptying(self, work));
    WF_TRY(add_sizes(self, sizes));
    for (int64_t i = 0, count = self->rounds->groups * self->per_group; i < count; i++) {
        int64_t window = has_dense_blocks(self) ? i : count - 1 - i;
        wf_region region = window_of(self, &self->placement->array.region, window);
        if (has_dense_blocks(self))
            WF_TRY(empty_window(self, window, work));
        WF_TRY(add_tasks(
            self, &sizes[wf_region_volume(&region) != wf_region_volume(&sizes->region)], window));
    }
    return WEFFT_OK;
}

static void reverse_tasks(wf_task *first, wf_task *last) {
    for (; first < last; first++, last--) {
        wf_task task = *first;
        *first = *last;
        *last = task;
    }
}

/* ---- The choice among these ---- */

/* Whether the blocks are the user's array itself, with its planes in order, as on one rank. */
static bool is_in_order(const outer_pass *self) {
    const wf_placement *placement = self->placement;
    if (!self->user || !self->user->is_writable || has_dense_blocks(self) ||
        !wf_keeps_array_type(self->fused))
        return false;
    for (int64_t round = 0; round < wf_round_count(self->rounds); round++) {
        const wf_view *view = &self->user->array.view;
        wf_region taken = wf_taken_by(self->rounds, &view->region, round);
        if (placement->array.blocks[round].buffer != placement->buffer ||
            placement->array.blocks[round].offset !=
                wf_view_offset(view, &taken) * element_bytes(self))
            return false;
    }
    int64_t first = wf_range_at(self->rounds, placement->array.region.start[self->rounds->axis]);
    return self->rounds->starts[first + 1] - self->rounds->starts[first] ==
           placement->array.region.count[self->rounds->axis];
}

static wefft_status add_pass_in_place(const outer_pass *self) {
    const wf_location *array = &self->user->array;
    wf_task task = {self->schedule->step_count, 1, .chunk = WF_ALL_CHUNKS};
    wf_step *step = wf_begin_step(self->input, self->fused, array, array, self->schedule);
    step->sweep.source_is_spare = true;
    step->idle = ~0U;
    WF_TRY(wf_store_locally(self->input, step));
    return wf_add_task(self->schedule, &task);
}

/* Dense blocks have the same strides only if they have as many planes. */
static bool are_blocks_stacked(const outer_pass *self) {
    wf_view first = wf_block_view(self->rounds, &self->placement->array, 0);
    for (int64_t round = 1; round < wf_round_count(self->rounds); round++) {
        wf_view block = wf_block_view(self->rounds, &self->placement->array, round);
        if (memcmp(block.stride, first.stride, sizeof first.stride) != 0)
            return false;
    }
    return true;
}

static bool can_sweep_pieces(const outer_pass *self) {
    const wf_traits *traits = &self->input->traits;
    const wf_fused_step *fused = self->fused;
    return fused->pass_count > 0 && traits->sweeps_pieces &&
           traits->sweeps_pieces(fused->passes, fused->pass_count, wf_is_single(fused->source.type),
                                 are_blocks_stacked(self));
}

static int64_t windows_per_group(const outer_pass *self) {
    const wf_rounds *rounds = self->rounds;
    int axis = self->placement->window_axis;
    if (axis < 0 || (self->reads_pieces && !has_dense_blocks(self)))
        return 1;
    int64_t count = wf_min(rounds->per_group, self->placement->array.region.count[axis]);
    return has_dense_blocks(self)
               ? wf_min(count, wf_divide_up(MOST_EVICTED_WINDOWS, rounds->groups))
               : count;
}

wefft_status wf_plan_outer_pass(const wf_planner_input *input, const wf_rounds *rounds,
                                const wf_fused_step *fused, const wf_user_end ends[2],
                                const wf_placement *placement, wf_schedule *schedule) {
    const wf_user_end *user = &ends[ends[0].has_rounds];
    outer_pass self = {input,
                       rounds,
                       fused,
                       placement,
                       .user = user->has_rounds ? NULL : user,
                       .reads_user = !ends[0].has_rounds,
                       .schedule = schedule};
    if (wf_region_volume(&placement->array.region) == 0)
        return WEFFT_OK;
    if (is_in_order(&self))
        return fused->pass_count > 0 ? add_pass_in_place(&self) : WEFFT_OK;
    self.reads_pieces = can_sweep_pieces(&self);
    self.per_group = windows_per_group(&self);
    int64_t first_task = schedule->task_count;
    emptying work = {0};
    wefft_status status = add_windows(&self, &work);
    wf_evictions_free(&work.evictions);
    if (status == WEFFT_OK && self.reads_user)
        reverse_tasks(schedule->tasks + first_task, schedule->tasks + schedule->task_count - 1);
    return status;
}
