/* Sharing an array evenly among ranks. */
#ifndef WF_PLANNER_BALANCE_H
#define WF_PLANNER_BALANCE_H

#include "geometry/layout.h"

/* No int has more divisors. */
enum { WF_MOST_DIVISORS = 1600 };

/* Lists the divisors from the largest down, and returns their number. */
int wf_divisors(int number, int divisors[WF_MOST_DIVISORS]);

/* The elements of the grid's largest region, raised a little for each split axis and for each
 * step inward: fewer and outer cuts give longer runs of memory. */
double wf_grid_load(const wf_grid *grid, const int64_t shape[WF_AXES]);

/* The grid of least load that splits only `axes`. With no axes, rank 0 has everything. */
wf_grid wf_balanced_grid(const int64_t shape[WF_AXES], wf_axis_set axes, int ranks);

#endif
