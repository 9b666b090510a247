/* A split line's job is a chain of ordinary ones, each of which begins where the last has left the
 * data. Forward, they are a transpose from the user's boxes to aligned runs, the matrix's
 * transform, the Hermitian step of real data, and a transpose to the user's boxes. Default boxes
 * need neither transpose. A product goes all that way and back, so that it meets the line as the
 * user sees it. */
#include "planner/four_step.h"

#include "core/error.h"
#include "planner/buffer_assignment.h"
#include "planner/split.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    wf_planner_input line;
    wf_global_plan matrix;
    wf_layout runs[2];  /* by side, as is the next */
    bool is_aligned[2]; /* the user's boxes are those runs */
    wf_location data;
    wf_schedule *schedule;
} chain;

static wf_region run_of(const chain *self, wefft_side side) {
    wf_array_type array_type = wf_array_type_of_side(&self->line, side);
    return wf_layout_region(&self->runs[side], array_type.shape, self->line.rank);
}

/* Once the data has left the user's array, a job in place has that free like any other target. */
static wefft_status add_job(chain *self, wf_global_plan *global, wf_planner_input input,
                            wefft_direction direction, wf_ending ending) {
    global->problem.in_place &= self->data.buffer == WF_FROM && ending == WF_IN_TARGET;
    input.global = global;
    input.view[wf_side_before(direction)] = self->data.view;
    return wf_assign_buffers_from(&input, (wf_job){.direction = direction}, ending, &self->data,
                                  self->schedule);
}

/* Between the user's boxes and the aligned runs of one side. */
static wefft_status add_transpose(chain *self, wefft_side side, wefft_direction direction,
                                  wf_ending ending) {
    wf_global_plan global = *self->line.global;
    wf_problem *problem = &global.problem;
    global.split = (wf_split){0};
    global.layout[!side] = self->runs[side];
    global.order[!side] = global.order[side];
    memcpy(problem->shape[!side], problem->shape[side], sizeof problem->shape[side]);
    problem->type[!side] = problem->type[side];
    problem->kind[0] = WEFFT_NONE;
    problem->r2c_axis = -1;
    global.decomposition = wf_global_decomposition(&global, 0);
    return add_job(self, &global, self->line, direction, ending);
}

/* The views of the target's side count only where the job ends there. */
static wefft_status add_matrix(chain *self, wefft_direction direction, wf_ending ending) {
    wf_planner_input input = self->line;
    wf_global_plan matrix = self->matrix;
    wefft_side to = wf_side_after(direction);
    int count = input.direct_views && input.reach != WF_REACHES_NO_TARGET ? input.direct_count : 0;
    wf_view(*views)[2] = calloc((size_t)count + 1, sizeof *views);
    if (!views)
        return wf_out_of_memory("the schedule");
    for (int i = 0; i < count; i++)
        views[i][to] =
            wf_matrix_view(&matrix, to, input.direct_ranks[i], &input.direct_views[i][to]);
    input.direct_views = (const wf_view(*)[2])views;
    input.view[to] = wf_matrix_view(&matrix, to, input.rank, &input.view[to]);
    wefft_status status = add_job(self, &matrix, input, direction, ending);
    free(views);
    return status;
}

/* The matrix's array is dense, so the run's neighbours lie as those of its fastest axis do. */
static void see_as_run(chain *self, wefft_side side) {
    wf_view *view = &self->data.view;
    view->region = run_of(self, side);
    view->stride[0] = view->stride[side == WEFFT_OUT];
}

static wf_location in_other_destination(const chain *self, const wf_region *region,
                                        wefft_side side) {
    return (wf_location){self->data.buffer == WF_DESTINATION_0 ? WF_DESTINATION_1
                                                               : WF_DESTINATION_0,
                         wf_view_dense(region, &self->line.global->order[side])};
}

/* Between the output's aligned run and its box of the matrix. */
static wefft_status add_hermitian_step(chain *self, wefft_direction direction, wf_ending ending) {
    const wf_planner_input *line = &self->line;
    wf_array_type array_type = wf_array_type_of_side(line, WEFFT_OUT);
    wf_fused_step fused = wf_bare_fused_step(&self->runs[WEFFT_OUT], direction, &array_type);
    wf_region run = run_of(self, WEFFT_OUT);
    wf_location target = in_other_destination(self, &run, WEFFT_OUT);
    if (direction == WEFFT_BACKWARD) {
        wf_region box = wf_matrix_view(&self->matrix, WEFFT_OUT, line->rank, &target.view).region;
        /* A GPU's step transposes at no cost, so the next pass finds its lines contiguous. */
        bool transposes = line->global->problem.platform == WEFFT_CUDA;
        target.view = wf_view_dense(&box, &self->matrix.order[transposes ? WEFFT_IN : WEFFT_OUT]);
    } else if (ending == WF_IN_TARGET) {
        target = (wf_location){WF_TO, line->view[WEFFT_OUT]};
    }
    wf_step *step = wf_begin_step(line, &fused, &self->data, &target, self->schedule);
    step->sweep.hermitian = line->global->split;
    self->data = target;
    return wf_store_locally(line, step);
}

/* From the user's boxes of one side to those of the other. */
static wefft_status add_direction(chain *self, wefft_direction direction, wf_ending ending) {
    wefft_side from = wf_side_before(direction), to = wf_side_after(direction);
    bool is_real = self->matrix.problem.r2c_axis >= 0;
    wf_ending at_runs = self->is_aligned[to] ? ending : WF_IN_WORKSPACE;
    if (!self->is_aligned[from])
        WF_TRY(add_transpose(self, from, direction, WF_IN_WORKSPACE));
    if (is_real && from == WEFFT_OUT)
        WF_TRY(add_hermitian_step(self, direction, WF_IN_WORKSPACE));
    else
        self->data.view = wf_matrix_view(&self->matrix, from, self->line.rank, &self->data.view);
    if (is_real && to == WEFFT_OUT) {
        WF_TRY(add_matrix(self, direction, WF_IN_WORKSPACE));
        WF_TRY(add_hermitian_step(self, direction, at_runs));
    } else if (at_runs == WF_IN_TARGET) {
        WF_TRY(add_matrix(self, direction, WF_IN_TARGET));
    } else {
        WF_TRY(add_matrix(self, direction, WF_DENSE_IN_WORKSPACE));
        see_as_run(self, to);
    }
    return self->is_aligned[to] ? WEFFT_OK : add_transpose(self, to, direction, ending);
}

static wefft_status add_pointwise(chain *self, wf_job job) {
    const wf_planner_input *line = &self->line;
    wefft_side side = wf_side_after(job.direction);
    wf_array_type array_type = wf_array_type_of_side(line, side);
    wf_fused_step fused =
        wf_bare_pointwise_step(line, job, &line->global->layout[side], &array_type);
    wf_location target = wf_result_in_place(&fused, &self->data);
    if (!wf_fits_its_source(&fused))
        target = in_other_destination(self, &target.view.region, side);
    wf_step *step = wf_begin_step(line, &fused, &self->data, &target, self->schedule);
    step->sweep.pointwise = wf_pointwise_of(line, job, &fused);
    self->data = target;
    wf_narrow_to_group(&self->line, wf_final_fields(line, job));
    return wf_store_locally(line, step);
}

static wefft_status add_product(chain *self, wf_job job) {
    self->line.reach = WF_REACHES_NO_TARGET; /* no product's exchange lands in its target */
    WF_TRY(add_direction(self, job.direction, WF_IN_WORKSPACE));
    WF_TRY(add_pointwise(self, job));
    return add_direction(self, wf_opposite(job.direction), WF_IN_TARGET);
}

static wefft_status plan_unsplit(wf_planner_input input, wf_job job, wf_schedule *schedule) {
    wf_global_plan global = *input.global;
    global.split = (wf_split){0};
    global.decomposition = wf_global_decomposition(&global, 0);
    input.global = &global;
    return wf_assign_buffers(&input, job, schedule);
}

wefft_status wf_plan_four_step(const wf_planner_input *input, wf_job job, wf_schedule *schedule) {
    const wf_global_plan *global = input->global;
    int parts = wf_split_parts(global);
    if (parts == 1 && input->traits.keeps_lines_whole)
        return plan_unsplit(*input, job, schedule);
    chain self = {*input, wf_matrix_global_plan(global),
                  .data = {WF_FROM, input->view[wf_side_before(job.direction)]},
                  .schedule = schedule};
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        const wf_layout *given = &global->layout[side];
        self.runs[side] = wf_aligned_runs(global->split, side, parts, given->ranks);
        self.is_aligned[side] =
            wf_layout_equal(given, &self.runs[side], global->problem.shape[side]);
    }
    return job.has_pointwise ? add_product(&self, job)
                             : add_direction(&self, job.direction, WF_IN_TARGET);
}
