/* Sharing an array evenly among ranks. */
#include "planner/balance.h"

#include "core/sizes.h"

#include <math.h>

/* Bounds the search where eight axes meet a rank count with many divisors. */
enum { MOST_SPLIT_AXES = 4 };

typedef struct {
    const int64_t *shape;
    wf_axis_set axes;
    int divisors[WF_MOST_DIVISORS];
    int parts[WF_AXES];
    double volume_from[WF_AXES + 1]; /* of each axis and those after it */
    wf_grid best;
    double least_load;
} search;

int wf_divisors(int number, int divisors[WF_MOST_DIVISORS]) {
    int count = 0;
    int small = 1;
    for (; (int64_t)small * small < number; small++)
        if (number % small == 0)
            divisors[count++] = number / small;
    if ((int64_t)small * small > number)
        small--;
    for (; small >= 1; small--)
        if (number % small == 0)
            divisors[count++] = small;
    return count;
}

static double cut_penalty(int axis) {
    return 1.05 + 0.05 * axis;
}

double wf_grid_load(const wf_grid *grid, const int64_t shape[WF_AXES]) {
    double load = 1;
    for (int d = 0; d < WF_AXES; d++) {
        load *= (double)wf_divide_up(shape[d], grid->parts[d]);
        if (grid->parts[d] > 1)
            load *= cut_penalty(d);
    }
    return load;
}

static void consider_parts(search *state) {
    wf_grid grid = wf_grid_in_c_order(state->parts);
    double load = wf_grid_load(&grid, state->shape);
    if (load < state->least_load) {
        state->best = grid;
        state->least_load = load;
    }
}

/* Loads that differ only by their rounding are left to wf_grid_load. */
static bool may_be_least(const search *state, double lower_bound) {
    return lower_bound * (1 - 1e-12) < state->least_load;
}

/* Branch and bound. `load` is that of the axes before `first_axis`. */
static void split_further(search *state, int first_axis, int ranks, int splits_left, double load) {
    if (ranks == 1) {
        if (may_be_least(state, load * state->volume_from[first_axis]))
            consider_parts(state);
        return;
    }
    for (int d = first_axis; d < WF_AXES; d++) {
        if (!may_be_least(state, load * cut_penalty(d) * state->volume_from[d] / ranks))
            return;
        /* The last split takes all the ranks that are left. */
        const int *parts = splits_left > 1 ? state->divisors : (const int[]){ranks, 1};
        for (; wf_has_axis(state->axes, d) && *parts > 1; parts++) {
            if (*parts > ranks || ranks % *parts != 0)
                continue;
            state->parts[d] = *parts;
            split_further(state, d + 1, ranks / *parts, splits_left - 1,
                          load * (double)wf_divide_up(state->shape[d], *parts) * cut_penalty(d));
        }
        state->parts[d] = 1;
        load *= (double)state->shape[d];
    }
}

wf_grid wf_balanced_grid(const int64_t shape[WF_AXES], wf_axis_set axes, int ranks) {
    search state = {.shape = shape, .axes = axes, .least_load = INFINITY};
    wf_divisors(ranks, state.divisors);
    state.volume_from[WF_AXES] = 1;
    for (int d = WF_AXES - 1; d >= 0; d--) {
        state.parts[d] = 1;
        state.volume_from[d] = state.volume_from[d + 1] * (double)shape[d];
    }
    state.best = wf_grid_in_c_order(state.parts);
    split_further(&state, 0, ranks, MOST_SPLIT_AXES, 1);
    return state.best;
}
