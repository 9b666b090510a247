/* A decomposition: the layouts that the forward direction visits, and the axes transformed in each.
 * It is the same on all ranks. Between two distributions lies one exchange. */
#ifndef WF_PLANNER_DECOMPOSITION_H
#define WF_PLANNER_DECOMPOSITION_H

#include "geometry/layout.h"
#include "planner/problem.h"

enum { WF_MOST_DISTRIBUTIONS = WF_AXES + 2 };

typedef struct {
    int count;
    int axis[WF_AXES];
} wf_axis_list;

typedef struct {
    wf_layout layout;
    wf_axis_list axes;   /* may be empty in the first and the last distribution */
    bool stays_in_nodes; /* the exchange after it goes through shared memory alone */
} wf_distribution;

typedef struct {
    int distribution_count;
    wf_distribution distributions[WF_MOST_DISTRIBUTIONS];
    double cost; /* of the slowest rank, in trips of one element through memory */
} wf_decomposition;

/* The transformed axes from last to first, except that the r2c axis comes before all other
 * Fourier axes. Fourier axes of length 1 need no work and are left out. Results have the same bits
 * wherever this order is kept. */
wf_axis_list wf_canonical_order(const wf_problem *problem);

/* What a distribution's sweeps cost, in trips through memory. */
double wf_distribution_trips(const wf_distribution *distribution);

/* The cheapest way from `in` to `out`. It keeps the canonical order unless `may_reorder` and
 * another is cheaper. Without `slabs`, a layout in between transforms only one axis. Where nodes
 * are runs of `node_size` ranks, and not 0, it prefers exchanges that stay inside them. */
wf_decomposition wf_find_decomposition(const wf_problem *problem, const wf_layout *in,
                                       const wf_layout *out, bool may_reorder, bool slabs,
                                       int node_size);

#endif
