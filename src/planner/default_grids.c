/* The grids of the default boxes: the input's last axis is whole, and the output's first. */
#include "planner/default_grids.h"

#include "core/error.h"
#include "core/notation.h"
#include "core/sizes.h"
#include "core/text.h"
#include "planner/balance.h"
#include "planner/decomposition.h"

#include <math.h>

/* A later, less usual candidate has to be this much cheaper. */
static const double usual_advantage = 1.1;

/* A cut of the last axis leaves short runs. Their ends share cache lines with other ranks' runs,
 * and leave vectors partly empty. Runs of this length would double the cost, but no runs are worth
 * leaving most ranks idle. */
static const double short_run = 16, most_cost_of_runs = 1.7;

typedef struct {
    wf_problem problem;
    int ranks;
    bool slabs;
    wf_layout *best;
    double least_cost;
} choice;

/* The process grid's directions cut the axes from `first_axis` on. */
static wf_grid place_grid(const wf_process_grid *grid, int first_axis) {
    int parts[WF_AXES];
    for (int d = 0; d < WF_AXES; d++) {
        int direction = d - first_axis;
        parts[d] = direction >= 0 && direction < grid->length ? grid->parts[direction] : 1;
    }
    return wf_grid_in_c_order(parts);
}

static wefft_status follow_grid(const wf_problem *problem, wf_process_grid grid, int ranks,
                                wf_layout layouts[2]) {
    char text[WF_OPTIONS_TEXT_SIZE] = "";
    int64_t size = 1;
    for (int i = 0; i < grid.length; i++) {
        wf_append(text, sizeof text, "%s%d", i ? "x" : "",
                  grid.parts[wf_listed_entry(i, grid.length)]);
        size = wf_capped_product(size, grid.parts[i]);
    }
    if (size != ranks)
        return wf_fail(WEFFT_INVALID, "the grid %s does not multiply to the %d ranks", text, ranks);
    while (grid.length > 0 && grid.parts[grid.length - 1] == 1)
        grid.length--;
    if (grid.length > problem->ndim)
        return wf_fail(WEFFT_INVALID, "the grid %s has more directions than the array's %d axes",
                       text, problem->ndim);
    wf_grid in = place_grid(&grid, 0);
    wf_grid out = place_grid(&grid, grid.length < problem->ndim);
    layouts[WEFFT_IN] = wf_layout_of_grid(&in, ranks);
    layouts[WEFFT_OUT] = wf_layout_of_grid(&out, ranks);
    return WEFFT_OK;
}

static void consider(choice *state, const wf_grid *in, const wf_grid *out, double advantage) {
    wf_layout layouts[2] = {wf_layout_of_grid(in, state->ranks),
                            wf_layout_of_grid(out, state->ranks)};
    double cost =
        wf_find_decomposition(&state->problem, &layouts[0], &layouts[1], false, state->slabs, 0)
            .cost;
    if (cost * advantage < state->least_cost) {
        state->least_cost = cost;
        state->best[WEFFT_IN] = layouts[0];
        state->best[WEFFT_OUT] = layouts[1];
    }
}

static void consider_pencils(choice *state, int rows, double advantage) {
    wf_process_grid grid = {2, {rows, state->ranks / rows}};
    wf_grid in = place_grid(&grid, 0);
    wf_grid out = place_grid(&grid, 1);
    consider(state, &in, &out, advantage);
}

/* Of two axes, the output has no other to cut. */
static bool has_three_axes(const wf_problem *problem) {
    int count = 0;
    for (int d = 0; d < problem->ndim; d++)
        count += problem->length[d] > 1;
    return count >= 3;
}

static void consider_output_cuts(choice *state, const wf_grid *in, wf_axis_set axes) {
    const int64_t *shape = state->problem.shape[WEFFT_OUT];
    int last = state->problem.ndim - 1;
    wf_grid out = wf_balanced_grid(shape, axes, state->ranks);
    double shortness = out.parts[last] > 1 && has_three_axes(&state->problem)
                           ? short_run / (double)wf_divide_up(shape[last], out.parts[last])
                           : 0;
    consider(state, in, &out, usual_advantage * fmin(most_cost_of_runs, 1 + shortness * shortness));
}

/* The input splits the axes that are transformed late, and the output the early ones. */
static void consider_single_exchanges(choice *state) {
    const wf_problem *problem = &state->problem;
    wf_axis_list order = wf_canonical_order(problem);
    wf_axis_set last = 1U << (problem->ndim - 1);
    for (int early_count = order.count - 1; early_count >= 1; early_count--) {
        wf_axis_set early = 0;
        wf_axis_set late = 0;
        for (int i = 0; i < order.count; i++)
            *(i < early_count ? &early : &late) |= 1U << order.axis[i];
        late &= ~last;
        early &= ~1U;
        if (!early || !late)
            continue;
        wf_grid in = wf_balanced_grid(problem->shape[WEFFT_IN], late, state->ranks);
        if (early & ~last)
            consider_output_cuts(state, &in, early & ~last);
        if (early & last)
            consider_output_cuts(state, &in, early);
    }
}

/* From the squarest grid outward, since it has the fewest peers. */
static void consider_all_pencils(choice *state) {
    int divisors[WF_MOST_DIVISORS];
    int count = wf_divisors(state->ranks, divisors);
    for (int i = (count - 1) / 2; i > 0; i--) {
        consider_pencils(state, divisors[i], usual_advantage);
        consider_pencils(state, state->ranks / divisors[i], usual_advantage);
    }
}

wefft_status wf_default_layouts(const wf_problem *problem, const wf_options *options, int ranks,
                                wf_layout layouts[2]) {
    if (options->grid.length > 0)
        return follow_grid(problem, options->grid, ranks, layouts);
    if (problem->ndim == 1) {
        wf_grid undivided = wf_balanced_grid(problem->shape[WEFFT_IN], 0, ranks);
        layouts[WEFFT_IN] = layouts[WEFFT_OUT] = wf_layout_of_grid(&undivided, ranks);
        return WEFFT_OK;
    }
    /* Every axis counts as transformed, by a kind that suits any data, so that a transpose has the
     * boxes of a transform. */
    choice state = {*problem, ranks, options->slab, layouts, INFINITY};
    for (int d = 0; d < problem->ndim; d++) {
        if (problem->kind[d] == WEFFT_NONE && problem->length[d] > 1)
            state.problem.kind[d] = WEFFT_DCT2;
        /* All grids of an empty array would cost nothing, so it is cut like a flat one. */
        if (problem->length[d] == 0)
            state.problem.shape[WEFFT_IN][d] = state.problem.shape[WEFFT_OUT][d] = 1;
    }
    if (!options->slab && problem->ndim > 2)
        consider_all_pencils(&state);
    if (isinf(state.least_cost))
        consider_pencils(&state, ranks, 1);
    if (options->slab)
        consider_single_exchanges(&state);
    if (options->slab && problem->ndim > 2)
        consider_all_pencils(&state);
    return WEFFT_OK;
}
