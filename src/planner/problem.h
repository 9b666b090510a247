/* A problem that has been checked, with everything that follows from it alone. */
#ifndef WF_PLANNER_PROBLEM_H
#define WF_PLANNER_PROBLEM_H

#include "geometry/region.h"

/* The arrays of two entries are indexed by wefft_side. */
typedef struct {
    int ndim;
    int64_t shape[2][WF_AXES];
    wefft_type type[2];
    wf_axis_set transformed;
    int halved; /* the axis, or -1 */
    wefft_norm norm;
    wefft_platform platform;
    bool in_place;
} wf_problem;

/* Checks all but the boxes, the options and the stream. */
wefft_status wf_problem_check(const wefft_problem *given, wf_problem *problem);

double wf_problem_scale(const wf_problem *problem, wefft_direction direction);

/* Writes the problem as "name value" fields, separated by semicolons. Two problems are the same
 * if their texts are. */
enum { WF_PROBLEM_TEXT_SIZE = 384 };
void wf_problem_format(const wf_problem *problem, char text[WF_PROBLEM_TEXT_SIZE]);

#endif
