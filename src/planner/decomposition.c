/* Finding the way from the input's layout to the output's with the fewest exchanges. Only a layout
 * that would leave ranks idle makes a longer way cheaper. */
#include "planner/decomposition.h"

#include "core/sizes.h"
#include "planner/balance.h"
#include "planner/nodes.h"

#include <math.h>

/* Costs per element of the largest region. A distribution's trip through memory costs 1. */
static const double pass_cost = 0.5;
static const double exchange_cost = 1.0;

/* A grid that keeps its neighbour's rows of ranks exchanges with fewer peers, which is worth this
 * much imbalance. */
static const double neighbour_advantage = 1.25;

/* And one that keeps an exchange inside the nodes is worth this much more. */
static const double node_advantage = 1.5;

typedef struct {
    const wf_problem *problem;
    const wf_layout *in, *out;
    int node_size;
} ends;

wf_axis_list wf_canonical_order(const wf_problem *problem) {
    wf_axis_list order = {0};
    bool is_real = problem->r2c_axis >= 0;
    for (int d = problem->ndim - 1; d >= 0; d--) {
        bool is_fourier = problem->kind[d] == WEFFT_FFT && problem->length[d] > 1;
        if (is_real && (is_fourier || d == problem->r2c_axis)) {
            order.axis[order.count++] = problem->r2c_axis;
            is_real = false;
        }
        if (is_fourier || wf_is_r2r_kind(problem->kind[d]))
            order.axis[order.count++] = d;
    }
    return order;
}

/* The shape that weighs on a distribution, given the axes that are done by then. Reals count in
 * pairs. */
static void weighed_shape(const wf_problem *problem, wf_axis_set done, int64_t shape[WF_AXES]) {
    for (int d = 0; d < WF_AXES; d++)
        shape[d] = problem->shape[wf_has_axis(done, d) ? WEFFT_OUT : WEFFT_IN][d];
    if (problem->r2c_axis >= 0 && !wf_has_axis(done, problem->r2c_axis))
        shape[problem->r2c_axis] = shape[problem->r2c_axis] / 2 + 1;
}

static wf_axis_set set_of(const wf_axis_list *list, int end) {
    wf_axis_set axes = 0;
    for (int i = 0; i < end; i++)
        axes |= 1U << list->axis[i];
    return axes;
}

static wf_axis_list slice(const wf_axis_list *list, int begin, int end) {
    wf_axis_list part = {0};
    for (int i = begin; i < end; i++)
        part.axis[part.count++] = list->axis[i];
    return part;
}

/* Moves each of the grid's cuts that lies on one of `axes` to the free axis that balances best.
 * Returns false if there are too few. */
static bool move_cuts(wf_grid *grid, wf_axis_set axes, const wf_problem *problem,
                      const int64_t *shape) {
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

/* Hands each cut on one of `axes` to the axis of the next slower ranks, so that only neighbours in
 * rank exchange. Returns false if there is none. */
static bool merge_cuts(wf_grid *grid, wf_axis_set axes) {
    for (int from = WF_AXES - 1; from >= 0; from--) {
        if (!wf_has_axis(axes, from) || grid->parts[from] == 1)
            continue;
        int to = 0;
        while (to < WF_AXES &&
               (wf_has_axis(axes, to) || grid->parts[to] == 1 ||
                grid->rank_stride[to] != grid->rank_stride[from] * grid->parts[from]))
            to++;
        if (to == WF_AXES)
            return false;
        grid->parts[to] *= grid->parts[from];
        grid->rank_stride[to] = grid->rank_stride[from];
        grid->parts[from] = grid->rank_stride[from] = 1;
    }
    return true;
}

/* The search for the grid that follows `previous`. */
typedef struct {
    const ends *way;
    const wf_layout *previous;
    int64_t shape[WF_AXES];
    wf_grid best;
    double least_load;
} grid_search;

static void consider(grid_search *search, const wf_grid *grid, double handicap) {
    const ends *way = search->way;
    wf_layout layout = wf_layout_of_grid(grid, search->previous->ranks);
    bool stays =
        way->node_size > 1 && (wf_stays_in_nodes(search->previous, &layout, way->node_size) ||
                               wf_stays_in_nodes(&layout, way->out, way->node_size));
    double load = wf_grid_load(grid, search->shape) / (stays ? node_advantage : 1) * handicap;
    if (load < search->least_load) {
        search->best = *grid;
        search->least_load = load;
    }
}

/* A layout in which some axes are whole. */
static wf_layout layout_between(const ends *way, const wf_layout *previous, wf_axis_set whole,
                                wf_axis_set done) {
    const wf_problem *problem = way->problem;
    int ranks = previous->ranks;
    grid_search search = {way, previous, .least_load = INFINITY};
    weighed_shape(problem, done, search.shape);
    wf_grid balanced = wf_balanced_grid(search.shape, ((1U << problem->ndim) - 1) & ~whole, ranks);
    consider(&search, &balanced, neighbour_advantage);
    const wf_layout *neighbours[] = {previous, way->out};
    for (int i = 0; i < 2; i++) {
        wf_grid moved = neighbours[i]->grid;
        if (wf_grid_size(&moved) == ranks && move_cuts(&moved, whole, problem, search.shape))
            consider(&search, &moved, 1);
    }
    for (int i = 0; i < 2 && way->node_size > 1; i++) {
        wf_grid merged = neighbours[i]->grid;
        if (wf_grid_size(&merged) == ranks && merge_cuts(&merged, whole))
            consider(&search, &merged, neighbour_advantage);
    }
    return wf_layout_of_grid(&search.best, ranks);
}

double wf_distribution_trips(const wf_distribution *distribution) {
    return 1 + pass_cost * distribution->axes.count;
}

static double total_cost(const wf_decomposition *decomposition, const wf_problem *problem) {
    double cost = 0;
    double previous_load = 0;
    wf_axis_set done = 0;
    for (int i = 0; i < decomposition->distribution_count; i++) {
        const wf_distribution *distribution = &decomposition->distributions[i];
        int64_t shape[WF_AXES];
        weighed_shape(problem, done, shape);
        done |= set_of(&distribution->axes, distribution->axes.count);
        wf_region largest = wf_layout_largest(&distribution->layout, shape);
        double load = (double)wf_region_volume(&largest);
        cost += load * wf_distribution_trips(distribution);
        cost += i > 0 ? exchange_cost * fmax(load, previous_load) : 0;
        previous_load = load;
    }
    return cost;
}

static bool is_whole(const wf_layout *layout, const int64_t *shape, int axis) {
    return wf_has_axis(layout->whole, axis) || (!layout->regions && shape[axis] == 1);
}

/* The ends take the axes that are whole there. The others go in groups of up to `group_size`. */
static wf_decomposition build(const ends *way, const wf_axis_list *order, int group_size) {
    const wf_problem *problem = way->problem;
    const int64_t *shape = problem->length;
    int begin = 0;
    while (begin < order->count && is_whole(way->in, shape, order->axis[begin]))
        begin++;
    int end = order->count;
    while (end > begin && is_whole(way->out, shape, order->axis[end - 1]))
        end--;
    wf_decomposition decomposition = {
        .distribution_count = 1, .distributions = {{*way->in, .axes = slice(order, 0, begin)}}};
    for (int first = begin; first < end; first += group_size) {
        wf_distribution *distribution =
            &decomposition.distributions[decomposition.distribution_count++];
        distribution->axes = slice(order, first, (int)wf_min(end, first + group_size));
        distribution->layout = layout_between(way, &distribution[-1].layout,
                                              set_of(&distribution->axes, distribution->axes.count),
                                              set_of(order, first));
    }
    const wf_layout *last =
        &decomposition.distributions[decomposition.distribution_count - 1].layout;
    if (end < order->count || !wf_layout_equal(last, way->out, problem->shape[WEFFT_OUT]))
        decomposition.distributions[decomposition.distribution_count++] =
            (wf_distribution){*way->out, .axes = slice(order, end, order->count)};
    decomposition.cost = total_cost(&decomposition, problem);
    return decomposition;
}

/* The axes that are whole in the input, those whole at neither end, and those whole in the output.
 * The r2c axis comes as early as it can, and before all other Fourier axes. */
static wf_axis_list order_by_ends(const ends *way, const wf_axis_list *canonical) {
    const wf_problem *problem = way->problem;
    int r2c_axis = problem->r2c_axis;
    bool starts_in_input = r2c_axis < 0 || is_whole(way->in, problem->length, r2c_axis);
    wf_axis_list order = {0};
    for (int place = 0; place < 5; place++)
        for (int i = 0; i < canonical->count; i++) {
            int d = canonical->axis[i];
            int own_place = is_whole(way->out, problem->length, d) ? 4 : 3;
            if (d == r2c_axis)
                own_place = 1;
            else if (is_whole(way->in, problem->length, d) && starts_in_input)
                own_place = 2;
            else if (is_whole(way->in, problem->length, d) && wf_is_r2r_kind(problem->kind[d]))
                own_place = 0;
            if (place == own_place)
                order.axis[order.count++] = d;
        }
    return order;
}

wf_decomposition wf_find_decomposition(const wf_problem *problem, const wf_layout *in,
                                       const wf_layout *out, bool may_reorder, bool slabs,
                                       int node_size) {
    ends way = {problem, in, out, node_size};
    wf_axis_list orders[2] = {wf_canonical_order(problem)};
    orders[1] = order_by_ends(&way, &orders[0]);
    wf_decomposition best = {.cost = INFINITY};
    for (int i = 0; i <= may_reorder; i++)
        for (int size = slabs ? (int)wf_max(1, orders[i].count) : 1; size >= 1; size--) {
            wf_decomposition candidate = build(&way, &orders[i], size);
            if (candidate.cost < best.cost)
                best = candidate;
        }
    return best;
}
