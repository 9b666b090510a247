/* Outlines. */
#include "planner/outline.h"

#include "core/error.h"
#include "planner/default_grids.h"
#include "planner/split.h"

#include <stdlib.h>
#include <string.h>

wefft_status wf_outline_begin(const wefft_problem *problem, const wefft_halo *halo,
                              wf_outline *outline) {
    WF_TRY(wf_problem_check(problem, halo, &outline->problem));
    return wf_options_parse(problem->options, getenv("WEFFT_OPTIONS"), &outline->options);
}

wf_box_context wf_boxes_of(const wf_problem *problem, wefft_side side) {
    return (wf_box_context){problem->ndim, problem->shape[side],
                            side == WEFFT_IN ? "input" : "output", problem->batch,
                            problem->halo.width};
}

static void keep_halo_side(wf_outline *outline) {
    wf_problem *problem = &outline->problem;
    wefft_side side = problem->halo.side;
    memcpy(problem->shape[!side], problem->shape[side], sizeof problem->shape[side]);
    problem->type[!side] = problem->type[side];
    problem->in_place = true;
    outline->layout[!side] = outline->layout[side];
    outline->order[!side] = outline->order[side];
    wf_stage stage = {.layout = outline->layout[side]};
    outline->itinerary = (wf_itinerary){2, {stage, stage}, 0};
}

wefft_status wf_outline_complete(wf_outline *outline, int ranks, const wf_given_boxes given[2]) {
    const wf_problem *problem = &outline->problem;
    WF_TRY(wf_default_layouts(problem, &outline->options, ranks, outline->layout));
    wf_split split = wf_split_of(problem);
    outline->split = problem->transformed && !problem->halo.is_wanted ? split : (wf_split){0};
    outline->is_matrix = false;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        if (split.first && outline->options.grid.length == 0)
            outline->layout[side] = wf_aligned_runs(split, side, ranks, ranks);
        wf_region region = wf_region_whole(problem->shape[side]);
        wf_axis_order c_order = wf_c_order();
        wf_view whole = wf_view_dense(&region, &c_order);
        outline->order[side] = given[side].regions ? given[side].order : wf_view_order(&whole);
        if (given[side].regions)
            outline->layout[side] =
                wf_layout_of_list(given[side].regions, ranks, problem->shape[side]);
    }
    if (problem->halo.is_wanted) {
        keep_halo_side(outline);
        return WEFFT_OK;
    }
    outline->itinerary = wf_outline_itinerary(outline, 0);
    return WEFFT_OK;
}

wf_itinerary wf_outline_itinerary(const wf_outline *outline, int node_size) {
    if (outline->split.first) {
        wf_outline matrix = wf_matrix_outline(outline);
        return wf_outline_itinerary(&matrix, node_size);
    }
    const wf_layout *in = &outline->layout[WEFFT_IN], *out = &outline->layout[WEFFT_OUT];
    return wf_find_itinerary(&outline->problem, in, out, in->regions || out->regions,
                             outline->options.slab, node_size);
}

bool wf_is_interleaved(const wf_outline *outline, wefft_side side) {
    for (const int *axis = outline->order[side].axis; *axis != WF_BATCH_AXIS; axis++)
        if (outline->problem.shape[side][*axis] > 1)
            return true;
    return false;
}

wf_view wf_outline_view(const wf_outline *outline, wefft_side side, int rank) {
    wf_region region = wf_layout_region(&outline->layout[side], outline->problem.shape[side], rank);
    wf_box_context array = wf_boxes_of(&outline->problem, side);
    return wf_dense_view_of(&array, &region);
}
