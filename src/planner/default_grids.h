/* The grids of the default boxes. */
#ifndef WF_PLANNER_DEFAULT_GRIDS_H
#define WF_PLANNER_DEFAULT_GRIDS_H

#include "core/options.h"
#include "geometry/layout.h"
#include "planner/problem.h"

/* Fills `layouts`, which is indexed by wefft_side. They follow from the shapes, the rank count and
 * the options grid and slab alone. Fails if the grid option does not suit the problem. */
wefft_status wf_default_layouts(const wf_problem *problem, const wf_options *options, int ranks,
                                wf_layout layouts[2]);

#endif
