/* Making a global plan from a problem, its options and its boxes. */
#include "planner/global_plan.h"

#include "core/error.h"
#include "planner/default_grids.h"
#include "planner/split.h"

#include <stdlib.h>
#include <string.h>

wefft_status wf_global_plan_begin(const wefft_problem *problem, const wefft_halo *halo,
                                  wf_global_plan *global) {
    WF_TRY(wf_problem_check(problem, halo, &global->problem));
    return wf_options_parse(problem->options, getenv("WEFFT_OPTIONS"), &global->options);
}

wf_box_context wf_boxes_of(const wf_problem *problem, wefft_side side) {
    return (wf_box_context){problem->ndim, problem->shape[side],
                            side == WEFFT_IN ? "input" : "output", problem->batch,
                            problem->halo.width};
}

static void keep_halo_side(wf_global_plan *global) {
    wf_problem *problem = &global->problem;
    wefft_side side = problem->halo.side;
    memcpy(problem->shape[!side], problem->shape[side], sizeof problem->shape[side]);
    problem->type[!side] = problem->type[side];
    problem->in_place = true;
    global->layout[!side] = global->layout[side];
    global->order[!side] = global->order[side];
    wf_distribution distribution = {.layout = global->layout[side]};
    global->decomposition = (wf_decomposition){2, {distribution, distribution}, 0};
}

wefft_status wf_global_plan_complete(wf_global_plan *global, int ranks,
                                     const wf_given_boxes given[2]) {
    const wf_problem *problem = &global->problem;
    WF_TRY(wf_default_layouts(problem, &global->options, ranks, global->layout));
    wf_split split = wf_split_of(problem);
    global->split = problem->transformed && !problem->halo.is_wanted ? split : (wf_split){0};
    global->is_matrix = false;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        if (split.first && global->options.grid.length == 0)
            global->layout[side] =
                wf_aligned_runs(split, side, wf_default_parts(split, ranks), ranks);
        wf_region region = wf_region_whole(problem->shape[side]);
        wf_axis_order c_order = wf_c_order();
        wf_view whole = wf_view_dense(&region, &c_order);
        global->order[side] = given[side].regions ? given[side].order : wf_view_order(&whole);
        if (given[side].regions)
            global->layout[side] =
                wf_layout_of_list(given[side].regions, ranks, problem->shape[side]);
    }
    if (problem->halo.is_wanted) {
        keep_halo_side(global);
        return WEFFT_OK;
    }
    global->decomposition = wf_global_decomposition(global, 0);
    return WEFFT_OK;
}

wf_decomposition wf_global_decomposition(const wf_global_plan *global, int node_size) {
    if (global->split.first) {
        wf_global_plan matrix = wf_matrix_global_plan(global);
        return wf_global_decomposition(&matrix, node_size);
    }
    const wf_layout *in = &global->layout[WEFFT_IN], *out = &global->layout[WEFFT_OUT];
    return wf_find_decomposition(&global->problem, in, out, in->regions || out->regions,
                                 global->options.slab, node_size);
}

bool wf_is_interleaved(const wf_global_plan *global, wefft_side side) {
    for (const int *axis = global->order[side].axis; *axis != WF_BATCH_AXIS; axis++)
        if (global->problem.shape[side][*axis] > 1)
            return true;
    return false;
}

wf_view wf_global_plan_view(const wf_global_plan *global, wefft_side side, int rank) {
    wf_region region = wf_layout_region(&global->layout[side], global->problem.shape[side], rank);
    wf_box_context array = wf_boxes_of(&global->problem, side);
    return wf_dense_view_of(&array, &region);
}
