/* The planner's entry: it cuts a batch into groups, and plans one of them. */
#include "planner/planner.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/text.h"
#include "planner/buffer_assignment.h"
#include "planner/four_step.h"
#include "planner/fused_steps.h"
#include "planner/halo.h"
#include "planner/lifetimes.h"
#include "planner/low_memory.h"
#include "planner/shared_arrays.h"
#include "planner/split.h"

#include <stdlib.h>

/* So many fields go together at any size, where they share small messages or cache lines. */
enum { FEW_FIELDS = 4, SMALL_MESSAGE_BYTES = 1 << 20 };

/* Groups divide the batch, unless others would be this many times larger. */
enum { UNEVEN_GAIN = 8 };

/* A process's address space. The mere list of a larger part's messages could fill the memory. */
static const int64_t most_rank_bytes = (int64_t)1 << 47;

static int64_t largest_part_bytes(const wf_problem *problem, const wf_layout *layout,
                                  const wf_array_type *array_type) {
    wf_region part = wf_layout_largest(layout, array_type->shape);
    part = wf_region_widened(&part, problem->halo.width);
    return wf_region_volume(&part) * wf_element_bytes(array_type->type);
}

/* The most that any rank holds of one field, anywhere on the way. Where one axis grows before
 * another shrinks, that is far more than at either end. */
static int64_t peak_field_bytes(const wf_global_plan *global) {
    if (global->split.first) {
        wf_global_plan matrix = wf_matrix_global_plan(global);
        return peak_field_bytes(&matrix);
    }
    const wf_problem *problem = &global->problem;
    const wf_decomposition *decomposition = &global->decomposition;
    wf_array_type array_type =
        wf_array_type_of_side(&(wf_planner_input){global, .fields = 1}, WEFFT_IN);
    int64_t bytes = 1;
    for (int i = 0; i < decomposition->distribution_count; i++) {
        const wf_distribution *distribution = &decomposition->distributions[i];
        bytes = wf_max(bytes, largest_part_bytes(problem, &distribution->layout, &array_type));
        for (int j = 0; j < distribution->axes.count; j++) {
            wf_array_type_transform(problem, distribution->axes.axis[j], &array_type);
            bytes = wf_max(bytes, largest_part_bytes(problem, &distribution->layout, &array_type));
        }
    }
    return bytes;
}

/* A split line passes through the workspace even where its result takes its source's very place. */
static bool fields_keep_their_places(const wf_planner_input *input) {
    const wf_global_plan *global = input->global;
    return global->split.first && global->problem.r2c_axis < 0 && wf_split_parts(global) == 1 &&
           wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
}

/* The same on all ranks. */
static int most_steps(wf_planner_input input, wf_job job, int64_t fields) {
    wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
    wf_narrow_to_group(&input, fields);
    return wf_list_fused_steps(&input, job, fused_steps) + 1;
}

/* Whether a schedule has room for the steps of a shorter last group too. */
static bool can_end_short(const wf_planner_input *input, wf_job job, int64_t fields) {
    int64_t rest = input->global->problem.batch % fields;
    return !input->global->split.first &&
           most_steps(*input, job, fields) + most_steps(*input, job, rest) <= WF_MOST_FUSED_STEPS;
}

/* The same on all ranks of an exchange. In place, a group's result could overwrite the fields of a
 * later one, so all go together unless they keep their places, and then in groups that divide the
 * batch. A job with a pointwise step must meet each field once, so a shorter last group has a task
 * of its own.
 */
static int64_t fields_per_group(const wf_planner_input *input, wf_job job, int64_t field_bytes) {
    const wf_global_plan *global = input->global;
    int64_t batch = global->problem.batch;
    if (input->in_rounds || (global->problem.in_place && !fields_keep_their_places(input)))
        return batch;
    bool has_small_messages =
        input->sends_messages && field_bytes / global->layout[WEFFT_IN].ranks < SMALL_MESSAGE_BYTES;
    bool is_interleaved =
        wf_is_interleaved(global, WEFFT_IN) || wf_is_interleaved(global, WEFFT_OUT);
    if (batch <= WF_MOST_INTERLEAVED_FIELDS &&
        global->order[WEFFT_IN].axis[WF_AXES - 1] == WF_BATCH_AXIS &&
        global->order[WEFFT_OUT].axis[WF_AXES - 1] == WF_BATCH_AXIS)
        return batch;
    int64_t most = wf_max(has_small_messages || is_interleaved ? FEW_FIELDS : 1,
                          input->traits.group_bytes / field_bytes);
    most = wf_min(most, batch);
    int64_t divisor = most;
    while (batch % divisor != 0)
        divisor--;
    if (global->problem.in_place || divisor * UNEVEN_GAIN > most)
        return divisor;
    int64_t fields = wf_divide_up(batch, wf_divide_up(batch, most));
    return !job.has_pointwise || can_end_short(input, job, fields) ? fields : divisor;
}

static int64_t field_distance(const wf_planner_input *input, wefft_side side) {
    const wf_view *view = &input->view[side];
    if (wf_region_volume(&view->region) == 0 || input->fields == input->global->problem.batch)
        return 0;
    return view->stride[WF_BATCH_AXIS] * wf_element_bytes(input->global->problem.type[side]);
}

/* Begins the schedule of one group of fields, and narrows the input to that. */
static wefft_status begin_schedule(wf_planner_input *group, wf_job job, wf_schedule *schedule) {
    const wf_problem *problem = &group->global->problem;
    int64_t field_bytes = peak_field_bytes(group->global);
    wf_narrow_to_group(group, fields_per_group(group, job, field_bytes));
    wefft_side from = wf_side_before(job.direction);
    *schedule = (wf_schedule){.steps = calloc(WF_MOST_FUSED_STEPS, sizeof *schedule->steps),
                              .batch = problem->batch,
                              .groups = wf_divide_up(problem->batch, group->fields),
                              .fields = group->fields,
                              .from_bytes = field_distance(group, from),
                              .to_bytes = field_distance(group, job.has_pointwise ? from : !from)};
    int64_t most_bytes = (job.op ? wf_most_fields(job.op) : group->fields) * field_bytes;
    if (job.op) /* its fields are no batch, and go together */
        wf_narrow_to_group(group, job.op->fields[WF_FIELDS_BEFORE]);
    if (most_bytes > most_rank_bytes)
        return wf_fail(WEFFT_NO_MEMORY, "one rank would hold %s at once, which no memory can",
                       wf_format_bytes((double)most_bytes).text);
    return schedule->steps ? WEFFT_OK : wf_out_of_memory("the schedule");
}

/* A way to plan one direction that serves only some boxes. */
typedef wefft_status special_planner(const wf_planner_input *input, wefft_direction direction,
                                     wf_schedule *schedule, bool *suits);

static wefft_status try_planner(special_planner *plan, wf_planner_input input, wf_job job,
                                wf_schedule *schedule, bool *suits) {
    WF_TRY(begin_schedule(&input, job, schedule));
    WF_TRY(plan(&input, job.direction, schedule, suits));
    if (!*suits)
        wf_schedule_free(schedule);
    return WEFFT_OK;
}

/* Of the steps from `first` on. */
static wefft_status add_task_from(int first, wf_schedule *schedule) {
    return wf_add_task(schedule,
                       &(wf_task){first, schedule->step_count - first, .chunk = WF_ALL_CHUNKS});
}

static wefft_status add_short_group(wf_planner_input input, wf_job job, wf_schedule *schedule) {
    int first = schedule->step_count;
    input.in_rounds = false;
    wf_narrow_to_group(&input, schedule->batch % schedule->fields);
    WF_TRY(wf_assign_buffers(&input, job, schedule));
    return add_task_from(first, schedule);
}

/* The room for steps would be most of a small plan's memory. */
static wefft_status free_unused_steps(wf_schedule *schedule) {
    wf_step *steps =
        realloc(schedule->steps, (size_t)wf_max(1, schedule->step_count) * sizeof *steps);
    if (!steps)
        return wf_out_of_memory("the schedule");
    schedule->steps = steps;
    return WEFFT_OK;
}

static wefft_status plan_steps(wf_planner_input input, wf_job job, wf_schedule *schedule) {
    bool is_halo = input.global->problem.halo.is_wanted, is_split = input.global->split.first;
    bool is_planned = false;
    if (!job.has_pointwise && !is_halo && !is_split &&
        (input.in_rounds || wf_shares_arrays(&input)))
        WF_TRY(try_planner(input.in_rounds ? wf_plan_in_rounds : wf_plan_on_shared_arrays, input,
                           job, schedule, &is_planned));
    if (is_planned)
        return WEFFT_OK;
    input.in_rounds = false;
    WF_TRY(begin_schedule(&input, job, schedule));
    return is_halo ? wf_plan_halo(&input, job.direction, schedule)
                   : (is_split ? wf_plan_four_step : wf_assign_buffers)(&input, job, schedule);
}

wefft_status wf_plan_schedule(const wf_planner_input *whole_batch, wf_job job,
                              wf_schedule *schedule) {
    WF_TRY(plan_steps(*whole_batch, job, schedule));
    if (schedule->task_count == 0)
        WF_TRY(add_task_from(0, schedule));
    if (job.has_pointwise && schedule->batch % schedule->fields != 0)
        WF_TRY(add_short_group(*whole_batch, job, schedule));
    for (int i = 0; i < schedule->step_count && whole_batch->global->options.saves_memory; i++)
        schedule->steps[i].sweep.scratch_budget_bytes =
            wf_scratch_budget(&schedule->steps[i].sweep);
    return free_unused_steps(schedule);
}

/* Each worker holds a plane between the passes of a sweep. */
static int64_t plane_bytes(const wf_planner_input *input, const wf_sweep *sweep) {
    int64_t elements = sweep->pass_count > 1 ? input->traits.workers : 0;
    for (int i = 0; i < sweep->pass_count; i++)
        elements *= sweep->source.region.count[sweep->passes[i].axis];
    return wf_min(elements, wf_region_volume(&sweep->source.region)) *
           wf_element_bytes(sweep->source_type);
}

wefft_status wf_estimate_workspace(const wf_planner_input *input, int64_t *bytes) {
    wf_schedule schedules[2] = {0};
    wefft_status status = WEFFT_OK;
    for (int direction = 0; direction < 2 && status == WEFFT_OK; direction++)
        status = wf_plan_schedule(input, (wf_job){.direction = direction}, &schedules[direction]);
    wf_workspace_layout layout = wf_begin_layout(schedules);
    wf_place_buffers(&layout);
    for (int direction = 0; direction < 2; direction++) {
        const wf_step *steps = schedules[direction].steps;
        for (int i = 0; i < schedules[direction].step_count; i++)
            wf_place_scratch(&layout, direction, &steps[i], plane_bytes(input, &steps[i].sweep));
        wf_schedule_free(&schedules[direction]);
    }
    *bytes = layout.end;
    return status;
}
