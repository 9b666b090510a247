/* Finding the way from the input's layout to the output's with the fewest exchanges. Only a layout
 * that would leave ranks idle makes a longer way cheaper. */
#include "planner/itinerary.h"

#include "core/sizes.h"
#include "planner/balance.h"

#include <math.h>

/* Costs per element of the largest region. A stage's trip through memory costs 1. */
static const double pass_cost = 0.5;
static const double exchange_cost = 1.0;

/* A grid that keeps its neighbour's rows of ranks exchanges with fewer peers, which is worth this
 * much imbalance. */
static const double neighbour_advantage = 1.25;

typedef struct {
    const wf_problem *problem;
    const wf_layout *in, *out;
} ends;

wf_axis_list wf_canonical_order(const wf_problem *problem) {
    wf_axis_list order = {0};
    if (problem->halved >= 0)
        order.axis[order.count++] = problem->halved;
    for (int d = problem->ndim - 1; d >= 0; d--)
        if (wf_has_axis(problem->transformed, d) && d != problem->halved &&
            problem->shape[WEFFT_IN][d] > 1)
            order.axis[order.count++] = d;
    return order;
}

static wf_axis_list slice(const wf_axis_list *list, int begin, int end) {
    wf_axis_list part = {0};
    for (int i = begin; i < end; i++)
        part.axis[part.count++] = list->axis[i];
    return part;
}

/* Moves each of the grid's cuts that lies on one of `axes` to the free axis that balances best.
 * Returns false if there are too few. */
static bool move_cuts(wf_grid *grid, wf_axis_set axes, const wf_problem *problem) {
    const int64_t *shape = problem->shape[WEFFT_OUT];
    for (int from = 0; from < problem->ndim; from++) {
        if (!wf_has_axis(axes, from) || grid->parts[from] == 1)
            continue;
        wf_grid best = *grid;
        double least_load = INFINITY;
        for (int to = 0; to < problem->ndim; to++) {
            if (wf_has_axis(axes, to) || grid->parts[to] > 1)
                continue;
            wf_grid moved = *grid;
            moved.parts[to] = grid->parts[from];
            moved.rank_stride[to] = grid->rank_stride[from];
            moved.parts[from] = moved.rank_stride[from] = 1;
            if (wf_grid_load(&moved, shape) < least_load) {
                least_load = wf_grid_load(&moved, shape);
                best = moved;
            }
        }
        if (isinf(least_load))
            return false;
        *grid = best;
    }
    return true;
}

/* A layout in which `axes` are whole. */
static wf_layout layout_between(const ends *way, const wf_layout *previous,
                                const wf_axis_list *axes) {
    const wf_problem *problem = way->problem;
    const int64_t *shape = problem->shape[WEFFT_OUT];
    wf_axis_set whole = 0;
    for (int i = 0; i < axes->count; i++)
        whole |= 1U << axes->axis[i];
    int ranks = previous->ranks;
    wf_grid best = wf_balanced_grid(shape, ((1U << problem->ndim) - 1) & ~whole, ranks);
    double least_load = wf_grid_load(&best, shape) * neighbour_advantage;
    const wf_layout *neighbours[] = {previous, way->out};
    for (int i = 0; i < 2; i++) {
        wf_grid moved = neighbours[i]->grid;
        if (wf_grid_size(&moved) == ranks && move_cuts(&moved, whole, problem) &&
            wf_grid_load(&moved, shape) < least_load) {
            best = moved;
            least_load = wf_grid_load(&moved, shape);
        }
    }
    return wf_layout_of_grid(&best, ranks);
}

static double total_cost(const wf_itinerary *itinerary, const wf_problem *problem) {
    double cost = 0;
    double previous_load = 0;
    for (int i = 0; i < itinerary->stage_count; i++) {
        const wf_stage *stage = &itinerary->stages[i];
        wf_region largest = wf_layout_largest(&stage->layout, problem->shape[WEFFT_OUT]);
        double load = (double)wf_region_volume(&largest);
        cost += load * (1 + pass_cost * stage->axes.count);
        cost += i > 0 ? exchange_cost * fmax(load, previous_load) : 0;
        previous_load = load;
    }
    return cost;
}

static bool is_whole(const wf_layout *layout, const int64_t *shape, int axis) {
    return wf_has_axis(layout->whole, axis) || (!layout->regions && shape[axis] == 1);
}

/* The ends take the axes that are whole there. The others go in groups of up to `group_size`. */
static wf_itinerary build(const ends *way, const wf_axis_list *order, int group_size) {
    const wf_problem *problem = way->problem;
    const int64_t *shape = problem->shape[WEFFT_IN];
    int begin = 0;
    while (begin < order->count && is_whole(way->in, shape, order->axis[begin]))
        begin++;
    int end = order->count;
    while (end > begin && is_whole(way->out, shape, order->axis[end - 1]))
        end--;
    wf_itinerary itinerary = {.stage_count = 1, .stages = {{*way->in, slice(order, 0, begin)}}};
    for (int first = begin; first < end; first += group_size) {
        wf_stage *stage = &itinerary.stages[itinerary.stage_count++];
        stage->axes = slice(order, first, (int)wf_min(end, first + group_size));
        stage->layout = layout_between(way, &stage[-1].layout, &stage->axes);
    }
    const wf_layout *last = &itinerary.stages[itinerary.stage_count - 1].layout;
    if (end < order->count || !wf_layout_equal(last, way->out, problem->shape[WEFFT_OUT]))
        itinerary.stages[itinerary.stage_count++] =
            (wf_stage){*way->out, slice(order, end, order->count)};
    itinerary.cost = total_cost(&itinerary, problem);
    return itinerary;
}

/* After the halved axis: the axes whole in the input, those whole at neither end, and those whole
 * in the output. */
static wf_axis_list order_by_ends(const ends *way, const wf_axis_list *canonical) {
    int halved = way->problem->halved;
    const int64_t *shape = way->problem->shape[WEFFT_IN];
    bool starts_in_input = halved < 0 || is_whole(way->in, shape, halved);
    wf_axis_list order = slice(canonical, 0, halved >= 0);
    for (int place = 0; place < 3; place++)
        for (int i = halved >= 0; i < canonical->count; i++) {
            int d = canonical->axis[i];
            int later_place = is_whole(way->out, shape, d) ? 2 : 1;
            if (place == (starts_in_input && is_whole(way->in, shape, d) ? 0 : later_place))
                order.axis[order.count++] = d;
        }
    return order;
}

wf_itinerary wf_find_itinerary(const wf_problem *problem, const wf_layout *in, const wf_layout *out,
                               bool may_reorder, bool slabs) {
    ends way = {problem, in, out};
    wf_axis_list orders[2] = {wf_canonical_order(problem)};
    orders[1] = order_by_ends(&way, &orders[0]);
    wf_itinerary best = {.cost = INFINITY};
    for (int i = 0; i <= may_reorder; i++)
        for (int size = slabs ? (int)wf_max(1, orders[i].count) : 1; size >= 1; size--) {
            wf_itinerary candidate = build(&way, &orders[i], size);
            if (candidate.cost < best.cost)
                best = candidate;
        }
    return best;
}
