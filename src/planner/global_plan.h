/* A global plan: all about a plan that is the same on every rank and needs no platform. */
#ifndef WF_PLANNER_GLOBAL_PLAN_H
#define WF_PLANNER_GLOBAL_PLAN_H

#include "core/options.h"
#include "geometry/boxes.h"
#include "planner/decomposition.h"

/* The arrays of two entries are indexed by wefft_side. */
typedef struct {
    wf_problem problem;
    wf_options options;
    wf_layout layout[2];
    wf_axis_order order[2];         /* of the users' arrays in memory; a hint, where ranks differ */
    wf_decomposition decomposition; /* if the line is split, its matrix's */
    wf_split split;                 /* zeroed unless it is; see planner/split.h */
    bool is_matrix;                 /* this is the global plan of such a matrix */
} wf_global_plan;

/* Users' boxes on one side. */
typedef struct {
    const wf_region *regions; /* every rank's, tiling the array; NULL: the library chooses */
    wf_axis_order order;
} wf_given_boxes;

/* Checks the problem and parses its options, with those of the environment. */
wefft_status wf_global_plan_begin(const wefft_problem *problem, const wefft_halo *halo,
                                  wf_global_plan *global);

/* For the boxes of one side. It borrows from the problem. */
wf_box_context wf_boxes_of(const wf_problem *problem, wefft_side side);

/* Chooses the missing layouts and the decomposition. The global plan borrows the regions. A halo's
 * problem becomes one that is in place, and has the halo's side on both. */
wefft_status wf_global_plan_complete(wf_global_plan *global, int ranks,
                                     const wf_given_boxes given[2]);

/* The way between its two layouts; see wf_find_decomposition. */
wf_decomposition wf_global_decomposition(const wf_global_plan *global, int node_size);

/* Whether exchanges carry single precision in place of double. A transpose keeps its bits. */
static inline bool wf_narrows_wire(const wf_global_plan *global) {
    return global->options.has_single_wire && wf_canonical_order(&global->problem).count > 0 &&
           !global->problem.halo.is_wanted;
}

static inline bool wf_output_holds_whole(const wf_global_plan *global, int axis) {
    return wf_has_axis(global->layout[WEFFT_OUT].whole, axis) ||
           global->problem.shape[WEFFT_OUT][axis] == 1;
}

/* Whether some axis lies outside the batch's in memory. */
bool wf_is_interleaved(const wf_global_plan *global, wefft_side side);

/* A rank's box, if it is dense. */
wf_view wf_global_plan_view(const wf_global_plan *global, wefft_side side, int rank);

#endif
