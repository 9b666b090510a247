/* Buffer assignment: choosing the memory that holds the data between sweeps. That makes the fused
 * steps into one rank's steps. */
#include "planner/buffer_assignment.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/exchange.h"
#include "planner/overlap.h"
#include "planner/peer_pieces.h"

#include <stdlib.h>

typedef struct {
    const wf_planner_input *input;
    wf_job job;
    wefft_side from_side, to_side;
    wf_ending ending;
    bool begins_in_workspace;
    int fused_count; /* a job that ends in the workspace has one more, which stands for the next */
    wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
    bool has_exchanges;
    int fused_step_into_target; /* the exchange that lands in the users' targets, or -1 */
    bool reads_peers;           /* the last step does, in place of the exchange before it */
    bool is_in_place;           /* the target is the source, which may be overwritten */
    bool ends_coincide;         /* and each element, or each row of reals, ends where it began */
    bool copies_real_rows;      /* see copy_real_rows */
    bool target_is_free;        /* until the last sweep */
} assignment;

static bool has_final_array_type(const assignment *self, const wf_array_type *array_type) {
    wf_array_type final = wf_array_type_of_side(self->input, self->to_side);
    return wf_array_type_equal(array_type, &final);
}

static wf_location target_of(const assignment *self) {
    wf_location target = {WF_TO, self->input->view[self->to_side]};
    if (self->job.op)
        target.view.region.count[WF_BATCH_AXIS] = wf_final_fields(self->input, self->job);
    return target;
}

/* The bytes of the user's target that can hold something else: none, if it has gaps. */
static int64_t free_target_bytes(const assignment *self) {
    wf_location target = target_of(self);
    if (!self->target_is_free ||
        wf_view_span(&target.view) != wf_region_volume(&target.view.region))
        return 0;
    return wf_location_bytes(&target, self->input->global->problem.type[self->to_side]);
}

/* Peers must know an exchange's buffer, but where a rank's first sweeps leave the data depends on
 * its own arrays. So those count back from the first exchange, which lands in WF_DESTINATION_0. */
static wf_buffer other_destination(const assignment *self, int fused, wf_buffer current) {
    int first = 0;
    while (first < self->fused_count && !self->fused_steps[first].is_exchange)
        first++;
    if (!self->has_exchanges || fused > first || self->begins_in_workspace)
        return current == WF_DESTINATION_0 ? WF_DESTINATION_1 : WF_DESTINATION_0;
    int moves = 0;
    for (int i = fused + 1; i <= first; i++)
        moves += i == first || !wf_keeps_array_type(&self->fused_steps[i]);
    return moves % 2 ? WF_DESTINATION_1 : WF_DESTINATION_0;
}

/* The user's target spares the first sweep a buffer. */
static void borrow_target(const assignment *self, const wf_destination_rule *rule,
                          wf_location *next) {
    const wf_array_type *array_type = &self->fused_steps[0].target;
    wf_location dense = {WF_TO, wf_view_dense(&next->view.region, &rule->order)};
    if (!self->target_is_free || (self->fused_step_into_target >= 0 &&
                                  self->input->global->decomposition.distribution_count == 2))
        return;
    if (!self->has_exchanges && has_final_array_type(self, array_type))
        *next = target_of(self);
    else if (self->has_exchanges &&
             wf_location_bytes(&dense, array_type->type) <= free_target_bytes(self))
        *next = dense;
}

static bool may_overwrite(const assignment *self, const wf_location *source) {
    return source->buffer != WF_FROM ||
           (self->is_in_place &&
            (self->has_exchanges || self->ends_coincide ||
             (self->copies_real_rows && self->job.direction == WEFFT_BACKWARD)));
}

static bool stores_densely(const assignment *self, int index) {
    return self->ending == WF_DENSE_IN_WORKSPACE && index + 1 == self->fused_count;
}

/* Where a fused step leaves its result for the next. */
static wf_location next_place(const assignment *self, int index, const wf_destination_rule *rule,
                              const wf_location *source) {
    const wf_fused_step *fused = &self->fused_steps[index];
    if (self->copies_real_rows && fused->pass_count == 0)
        return target_of(self);
    if (!fused->is_exchange && wf_fits_its_source(fused) && may_overwrite(self, source) &&
        !stores_densely(self, index))
        return wf_result_in_place(fused, source);
    if (self->ends_coincide && !self->has_exchanges && fused->source.type != fused->target.type)
        return target_of(self);
    wf_region region = wf_layout_region(fused[1].layout, fused->target.shape, self->input->rank);
    wf_location next = {other_destination(self, index, source->buffer),
                        wf_destination_view(rule, &region)};
    if (index == 0 && !fused->is_exchange)
        borrow_target(self, rule, &next);
    return next;
}

wf_pointwise wf_pointwise_of(const wf_planner_input *input, wf_job job,
                             const wf_fused_step *fused) {
    wf_pointwise pointwise = {.happens = true,
                              .ndim = input->global->problem.ndim,
                              .passes_before = fused->passes_before_pointwise,
                              .scale = fused->scale_after_pointwise,
                              .whole = job.whole,
                              .op = job.op,
                              .factor = input->view[wf_side_after(job.direction)]};
    pointwise.factor.stride[WF_BATCH_AXIS] = 0;
    return pointwise;
}

/* A split line's matrix is transposed by the pass with the twiddle, which on the host keeps that
 * pass from loading or storing through a stage anyway. */
static wefft_side side_of_matrix(const assignment *self, int index) {
    for (const wf_fused_step *fused = self->fused_steps; fused <= self->fused_steps + index;
         fused++)
        if (fused->pass_count > 0 && fused->passes[0].twiddle.order)
            return self->to_side;
    return self->from_side;
}

/* A pass along the fastest axis changes the order for free, whereas a last sweep of planes would
 * gather them across the source's fastest axis. So such an exchange lands in the target's order. */
static const wf_axis_order *base_order(const assignment *self, int index) {
    const wf_axis_order *orders = self->input->global->order;
    if (self->input->global->is_matrix)
        return &orders[side_of_matrix(self, index)];
    const wf_fused_step *fused = &self->fused_steps[index];
    int fastest = orders[self->from_side].axis[WF_AXES - 1];
    bool reorders = fused->is_exchange && fused->pass_count == 1 &&
                    fused->passes[0].axis == fastest && index + 2 == self->fused_count &&
                    fused[1].pass_count > 1 && wf_storage_for(self->input, &fused[1]).is_padded;
    return &orders[reorders ? self->to_side : self->from_side];
}

/* The last step reads what the pointwise step has left in every rank's destination. */
static wefft_status read_peers(const assignment *self, wf_step *step) {
    const wf_fused_step *last = &self->fused_steps[self->fused_count - 1], *pointwise = last - 1;
    wf_destination_rule rule = wf_destination_rule_for(
        self->input, base_order(self, self->fused_count - 3), pointwise - 1, pointwise);
    wf_piece_list sources = {0};
    wefft_status status = WEFFT_OK;
    for (int peer = 0; peer < pointwise->layout->ranks && status == WEFFT_OK; peer++) {
        wf_region theirs = wf_layout_region(pointwise->layout, pointwise->source.shape, peer);
        wf_location result =
            wf_result_in_place(pointwise, &(wf_location){step->sweep.source_buffer,
                                                         wf_destination_view(&rule, &theirs)});
        status = wf_list_array(&result, last->source.type, peer, &sources);
    }
    if (status == WEFFT_OK)
        return wf_sweep_across_peers(self->input, last, sources, (wf_piece_list){0}, step);
    free(sources.at);
    return status;
}

/* Adds the step for a fused step, and moves *data to where it leaves the result. */
static wefft_status add_step(const assignment *self, int index, wf_location *data,
                             wf_schedule *schedule) {
    const wf_planner_input *input = self->input;
    const wf_fused_step *fused = &self->fused_steps[index];
    wf_location source = *data;
    bool is_last = index + 1 == self->fused_count && self->ending == WF_IN_TARGET;
    wf_destination_rule rule = {input->global->order[self->to_side],
                                .element_bytes = wf_element_bytes(fused->target.type)};
    if (!is_last && index != self->fused_step_into_target) {
        if (!stores_densely(self, index))
            rule = wf_destination_rule_for(input, base_order(self, index), fused, fused + 1);
        if (fused->is_exchange && index + 2 == self->fused_count && self->ending == WF_IN_TARGET &&
            self->fused_step_into_target < 0)
            rule.sections = wf_sections_for(input, fused, fused + 1);
        *data = next_place(self, index, &rule, data);
    } else {
        *data = target_of(self);
    }
    if (is_last && self->reads_peers)
        source.view.region = wf_layout_region(fused->layout, fused->source.shape, input->rank);
    wf_step *step = wf_begin_step(input, fused, &source, data, schedule);
    step->sweep.source_is_spare |= self->is_in_place;
    if (fused->has_pointwise)
        step->sweep.pointwise = wf_pointwise_of(input, self->job, fused);
    if (input->traits.borrows_scratch && step->sweep.source_buffer != WF_TO &&
        data->buffer != WF_TO)
        step->sweep.free_scratch_bytes = wf_max(0, free_target_bytes(self) - WF_SCRATCH_ALIGNMENT);
    if (fused->is_exchange)
        return wf_plan_exchange(input, fused, fused + 1, &rule, step, schedule->buffer_bytes);
    WF_TRY(wf_store_locally(input, step));
    step->sweep.in_place |= source.buffer == WF_FROM && data->buffer == WF_TO && self->is_in_place;
    return is_last && self->reads_peers ? read_peers(self, step) : WEFFT_OK;
}

/* The sweeps after such an exchange work in place, and a mere copy is left out. */
static void end_in_target(assignment *self) {
    int last = self->fused_count - 1;
    while (last >= 0 && !self->fused_steps[last].is_exchange)
        last--;
    if (last < 0 || !self->target_is_free ||
        !has_final_array_type(self, &self->fused_steps[last].target))
        return;
    bool is_copy = self->fused_steps[last + 1].pass_count == 0;
    if (self->input->reach < (is_copy ? WF_REACHES_TARGET_OF_COPY : WF_REACHES_TARGET))
        return;
    /* Slabs whose way back cannot do the same need their one buffer anyway. */
    if (!is_copy && self->input->global->decomposition.distribution_count == 2 &&
        !wf_has_one_array_type(self->input) && !wf_shares_large_arrays(self->input))
        return;
    self->fused_step_into_target = last;
    self->fused_count -= is_copy;
}

/* A pointwise step between two exchanges can stay in place, and so spare a destination buffer. */
static void end_by_reading_peers(assignment *self) {
    if (self->fused_count < 3 || !wf_reads_peers(self->input))
        return;
    wf_fused_step *pointwise = &self->fused_steps[self->fused_count - 2];
    self->reads_peers = pointwise->has_pointwise && pointwise->is_exchange &&
                        pointwise[-1].is_exchange && wf_fits_its_source(pointwise) &&
                        pointwise[1].pass_count > 0;
    pointwise->is_exchange &= !self->reads_peers;
}

static void append_copy(assignment *self) {
    const wf_fused_step *last = &self->fused_steps[self->fused_count - 1];
    self->fused_steps[self->fused_count++] =
        wf_bare_fused_step(last->layout, last->direction, &last->target);
}

/* The copy that would take the result to the target is left out. */
static void end_in_workspace(assignment *self) {
    const wf_fused_step *last = &self->fused_steps[self->fused_count - 1];
    if (last->pass_count > 0 || !wf_keeps_array_type(last))
        append_copy(self);
    self->fused_count--;
}

/* Whether each row of reals begins where its half spectrum does, as padded rows do. */
static bool real_rows_coincide(const wf_planner_input *input) {
    const wf_view *in = &input->view[WEFFT_IN], *out = &input->view[WEFFT_OUT];
    int axis = input->global->problem.r2c_axis;
    if (axis < 0 || !input->traits.overwrites_real_rows || input->global->is_matrix)
        return false;
    for (int d = 0; d < WF_AXES; d++)
        if (d == axis ? in->stride[d] != 1 || out->stride[d] != 1
                      : in->region.count[d] != out->region.count[d] ||
                            (in->region.count[d] > 1 && in->stride[d] != 2 * out->stride[d]))
            return false;
    return true;
}

static bool ends_coincide(const assignment *self) {
    const wf_planner_input *input = self->input;
    if (!has_final_array_type(self, &self->fused_steps[0].source))
        return !self->has_exchanges && real_rows_coincide(input);
    return wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
}

/* Whether several threads hold one field of several axes in their caches. */
static bool threads_hold_array(const wf_planner_input *input) {
    int64_t bytes = wf_region_volume(&input->view[WEFFT_OUT].region) *
                    wf_element_bytes(input->global->problem.type[WEFFT_OUT]);
    return input->traits.workers > 1 && input->fields == 1 && !input->global->is_matrix &&
           bytes <= input->traits.resident_bytes * input->traits.workers;
}

/* Real rows without padding cannot be transformed in place. If the sweep across them then passed
 * between the workspace and the user's array, both would move between the threads' caches. A copy
 * of each thread's own rows costs less, and lets that sweep work in place. */
static void copy_real_rows(assignment *self) {
    wf_fused_step *first = self->fused_steps, *last = first + self->fused_count - 1;
    bool is_forward = self->job.direction == WEFFT_FORWARD;
    if (self->has_exchanges || self->ends_coincide || !threads_hold_array(self->input) ||
        self->fused_count < 2 || wf_keeps_array_type(first) == is_forward ||
        wf_keeps_array_type(last) != is_forward)
        return;
    self->copies_real_rows = true;
    append_copy(self);
    if (is_forward) {
        wf_fused_step across = last[0];
        last[0] = last[1];
        last[1] = across;
    }
}

/* The target of a job with a pointwise step may or may not be its source, so it spares both. */
static void list_job_steps(const wf_planner_input *input, wf_job job, wf_buffer source,
                           wf_ending ending, assignment *self) {
    const wf_problem *problem = &input->global->problem;
    *self = (assignment){
        .input = input,
        .job = job,
        .from_side = wf_side_before(job.direction),
        .to_side = (job.has_pointwise ? wf_side_before : wf_side_after)(job.direction),
        .ending = ending,
        .begins_in_workspace = source != WF_FROM,
        .has_exchanges = input->global->decomposition.distribution_count > 1,
        .fused_step_into_target = -1,
        .is_in_place = problem->in_place && !job.has_pointwise,
        .target_is_free = !problem->in_place && !job.has_pointwise && ending == WF_IN_TARGET};
    self->fused_count = wf_list_fused_steps(input, job, self->fused_steps);
    if (ending != WF_IN_TARGET)
        end_in_workspace(self);
    self->ends_coincide = self->is_in_place && ends_coincide(self);
    end_in_target(self);
    if (self->is_in_place)
        copy_real_rows(self);
    end_by_reading_peers(self);
    if (!self->is_in_place || self->fused_count > 1)
        return;
    /* A lone sweep in place would overwrite what it has yet to read, unless nothing moves. */
    if (!self->ends_coincide)
        append_copy(self);
    else if (self->fused_steps[0].pass_count == 0)
        self->fused_count = 0;
}

wefft_status wf_assign_buffers_from(const wf_planner_input *input, wf_job job, wf_ending ending,
                                    wf_location *data, wf_schedule *schedule) {
    assignment self;
    list_job_steps(input, job, data->buffer, ending, &self);
    for (int i = 0; i < self.fused_count; i++)
        WF_TRY(add_step(&self, i, data, schedule));
    return WEFFT_OK;
}

wefft_status wf_assign_buffers(const wf_planner_input *input, wf_job job, wf_schedule *schedule) {
    wf_location data = {WF_FROM, input->view[wf_side_before(job.direction)]};
    int first = schedule->step_count;
    WF_TRY(wf_assign_buffers_from(input, job, WF_IN_TARGET, &data, schedule));
    return wf_plan_overlap(input, job, first, schedule);
}
