/* The planner's entry: it cuts a batch into groups, and plans one of them. */
#include "planner/planner.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/halo.h"
#include "planner/journey.h"
#include "planner/legs.h"

#include <stdlib.h>

/* So many fields go together at any size, where they share messages or cache lines. */
enum { FEW_FIELDS = 4 };

static int compare_ranks(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int wf_direct_index(const wf_planner_input *input, int peer) {
    const int *found = input->direct_count > 0
                           ? bsearch(&peer, input->direct_ranks, (size_t)input->direct_count,
                                     sizeof peer, compare_ranks)
                           : NULL;
    return found ? (int)(found - input->direct_ranks) : -1;
}

wf_route wf_route_to(const wf_planner_input *input, int peer) {
    if (peer == input->rank)
        return WF_ROUTE_OWN;
    return wf_direct_index(input, peer) >= 0 ? WF_ROUTE_DIRECT : WF_ROUTE_MESSAGE;
}

static bool is_interleaved(const wf_outline *outline, wefft_side side) {
    for (const int *axis = outline->order[side].axis; *axis != WF_BATCH_AXIS; axis++)
        if (outline->problem.shape[side][*axis] > 1)
            return true;
    return false;
}

/* The same on all ranks, and a divisor of the batch. In place, a group's result could overwrite the
 * fields of a later one, so all go together. */
static int64_t fields_per_group(const wf_planner_input *input) {
    const wf_outline *outline = input->outline;
    const wf_problem *problem = &outline->problem;
    if (problem->in_place)
        return problem->batch;
    int64_t field_bytes = 1;
    bool wants_few = input->sends_messages;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        wf_region largest = wf_layout_largest(&outline->layout[side], problem->shape[side]);
        field_bytes =
            wf_max(field_bytes, wf_region_volume(&largest) * wf_element_bytes(problem->type[side]));
        wants_few |= is_interleaved(outline, side);
    }
    int64_t fields = wf_max(wants_few ? FEW_FIELDS : 1, input->traits.group_bytes / field_bytes);
    for (fields = wf_min(fields, problem->batch); problem->batch % fields != 0;)
        fields--;
    return fields;
}

static int64_t group_bytes(const wf_planner_input *input, wefft_side side) {
    const wf_view *view = &input->view[side];
    if (wf_region_volume(&view->region) == 0 || input->fields == input->outline->problem.batch)
        return 0;
    return input->fields * view->stride[WF_BATCH_AXIS] *
           wf_element_bytes(input->outline->problem.type[side]);
}

wefft_status wf_plan_schedule(const wf_planner_input *whole_batch, wf_job job,
                              wf_schedule *schedule) {
    const wf_problem *problem = &whole_batch->outline->problem;
    wf_planner_input input = *whole_batch;
    input.fields = fields_per_group(whole_batch);
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        input.view[side].region.count[WF_BATCH_AXIS] = input.fields;
    wefft_side from = wf_side_before(job.direction);
    *schedule = (wf_schedule){.steps = calloc(WF_MOST_LEGS, sizeof *schedule->steps),
                              .groups = problem->batch / input.fields,
                              .fields = input.fields,
                              .from_bytes = group_bytes(&input, from),
                              .to_bytes = group_bytes(&input, job.turns ? from : !from)};
    if (!schedule->steps)
        return wf_out_of_memory("the schedule");
    return problem->halo.is_wanted ? wf_plan_halo(&input, job.direction, schedule)
                                   : wf_plan_journey(&input, job, schedule);
}
