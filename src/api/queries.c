/* Questions about plans and problems. */
#include "api/plan.h"

#include "core/sizes.h"
#include "geometry/boxes.h"

#include <limits.h>

static bool has_side(const wefft_plan *plan, wefft_side side) {
    return plan && (side == WEFFT_IN || side == WEFFT_OUT);
}

wefft_box wefft_plan_box(const wefft_plan *plan, wefft_side side) {
    if (!has_side(plan, side))
        return (wefft_box){0};
    return wf_box_of_view(&plan->instance.view[side], plan->request.problem.ndim);
}

static wf_region region_of(const wefft_plan *plan, wefft_side side, int rank) {
    const wf_global_plan *global = &plan->instance.global;
    return wf_layout_region(&global->layout[side], global->problem.shape[side], rank);
}

wefft_box wefft_halo_interior(const wefft_plan *plan, int64_t *offset) {
    if (offset)
        *offset = 0;
    if (!plan)
        return (wefft_box){0};
    const wf_view *ghosted = &plan->instance.view[WEFFT_IN];
    wf_region region = region_of(plan, WEFFT_IN, plan->request.team.rank);
    wf_view interior = wf_view_narrow(ghosted, &region);
    if (offset && wf_region_volume(&region) > 0)
        *offset = wf_view_offset(ghosted, &region);
    return wf_box_of_view(&interior, plan->request.problem.ndim);
}

wefft_box wefft_plan_box_of(const wefft_plan *plan, wefft_side side, int rank) {
    if (!has_side(plan, side) || rank < 0 || rank >= plan->request.team.size)
        return (wefft_box){0};
    wf_view view = wf_global_plan_view(&plan->instance.global, side, rank);
    return wf_box_of_view(&view, plan->request.problem.ndim);
}

int wefft_plan_owner(const wefft_plan *plan, wefft_side side, const int64_t *index) {
    if (!has_side(plan, side) || !index)
        return -1;
    const wf_global_plan *global = &plan->instance.global;
    int64_t cell[WF_AXES] = {0};
    for (int d = 0; d < global->problem.ndim; d++) {
        cell[d] = index[d];
        if (index[d] < 0 || index[d] >= global->problem.shape[side][d])
            return -1;
    }
    return wf_layout_owner(&global->layout[side], global->problem.shape[side], cell);
}

size_t wefft_plan_bytes(const wefft_plan *plan, wefft_side side) {
    return has_side(plan, side) ? wf_instance_bytes(&plan->instance, side) : 0;
}

size_t wefft_plan_factor_bytes(const wefft_plan *plan, wefft_side side, wefft_type factor_type) {
    if (!has_side(plan, side) || (int)factor_type < 0 || factor_type > WEFFT_C64)
        return 0;
    wf_view field = plan->instance.view[side];
    field.region.count[WF_BATCH_AXIS] = 1;
    return (size_t)(wf_view_span(&field) * wf_element_bytes(factor_type));
}

const char *wefft_plan_options(const wefft_plan *plan) {
    return plan ? plan->options_text : "";
}

wefft_setup_time wefft_plan_setup_time(const wefft_plan *plan) {
    return plan ? plan->setup_time : (wefft_setup_time){0};
}

wefft_status wefft_problem_output(const wefft_problem *problem, wefft_type *type, int64_t *shape) {
    wf_problem checked;
    WF_TRY(wf_problem_check(problem, NULL, &checked));
    if (type)
        *type = checked.type[WEFFT_OUT];
    for (int d = 0; d < checked.ndim && shape; d++)
        shape[d] = checked.shape[WEFFT_OUT][d];
    return WEFFT_OK;
}

wefft_box wefft_split(int ndim, const int64_t *shape, const int *grid, int rank) {
    if (ndim < 1 || ndim > WEFFT_MAX_DIMS || !shape || !grid || rank < 0)
        return (wefft_box){0};
    int64_t lengths[WF_AXES];
    int parts[WF_AXES];
    int64_t elements = 1;
    int64_t ranks = 1;
    for (int d = 0; d < WF_AXES; d++) {
        lengths[d] = d < ndim ? shape[d] : 1;
        parts[d] = d < ndim ? grid[d] : 1;
        if (lengths[d] < 0 || parts[d] < 1)
            return (wefft_box){0};
        elements = wf_capped_product(elements, wf_max(1, lengths[d]));
        ranks = wf_capped_product(ranks, parts[d]);
    }
    if (elements > WF_MAX_ELEMENTS || ranks > INT_MAX)
        return (wefft_box){0};
    wf_grid cuts = wf_grid_in_c_order(parts);
    wf_layout layout = wf_layout_of_grid(&cuts, (int)ranks);
    wf_region region = wf_layout_region(&layout, lengths, rank);
    wf_axis_order order = wf_c_order();
    wf_view view = wf_view_dense(&region, &order);
    return wf_box_of_view(&view, ndim);
}
