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

double wf_grid_load(const wf_grid *grid, const int64_t shape[WF_AXES]) {
    double load = 1;
    for (int d = 0; d < WF_AXES; d++) {
        load *= (double)wf_divide_up(shape[d], grid->parts[d]);
        if (grid->parts[d] > 1)
            load *= 1.05 + 0.05 * d;
    }
    return load;
}

static void split_further(search *state, int first_axis, int ranks, int splits_left) {
    if (ranks == 1) {
        wf_grid grid = wf_grid_in_c_order(state->parts);
        double load = wf_grid_load(&grid, state->shape);
        if (load < state->least_load) {
            state->best = grid;
            state->least_load = load;
        }
        return;
    }
    for (int d = first_axis; d < WF_AXES && splits_left > 0; d++) {
        for (int i = 0; wf_has_axis(state->axes, d) && state->divisors[i] > 1; i++) {
            if (ranks % state->divisors[i] != 0)
                continue;
            state->parts[d] = state->divisors[i];
            split_further(state, d + 1, ranks / state->parts[d], splits_left - 1);
        }
        state->parts[d] = 1;
    }
}

wf_grid wf_balanced_grid(const int64_t shape[WF_AXES], wf_axis_set axes, int ranks) {
    search state = {.shape = shape, .axes = axes, .least_load = INFINITY};
    wf_divisors(ranks, state.divisors);
    for (int d = 0; d < WF_AXES; d++)
        state.parts[d] = 1;
    state.best = wf_grid_in_c_order(state.parts);
    split_further(&state, 0, ranks, MOST_SPLIT_AXES);
    return state.best;
}
