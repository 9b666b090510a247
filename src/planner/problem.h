/* A problem that has been checked, with everything that follows from it alone. */
#ifndef WF_PLANNER_PROBLEM_H
#define WF_PLANNER_PROBLEM_H

#include "geometry/region.h"
#include "planner/pass.h"

typedef struct {
    bool is_wanted; /* the plan is this halo's, and transforms nothing */
    wefft_side side;
    int64_t width[WF_AXES];
    wf_axis_set periodic;
} wf_halo;

/* The arrays of two entries are indexed by wefft_side. Shapes are those of one field. */
typedef struct {
    int ndim;
    int64_t length[WF_AXES];
    int64_t modes[WF_AXES];    /* 0: all */
    wefft_kind kind[WF_AXES];  /* never unset; WEFFT_RFFT on the r2c axis */
    int64_t shape[2][WF_AXES]; /* that each side holds */
    int64_t batch;
    wefft_type type[2];
    wf_axis_set transformed;
    int r2c_axis; /* the axis, or -1 */
    wefft_norm norm;
    wefft_platform platform;
    bool in_place;
    wf_halo halo;
} wf_problem;

/* Checks all but the boxes, the options and the stream. `halo` may be NULL. */
wefft_status wf_problem_check(const wefft_problem *given, const wefft_halo *halo,
                              wf_problem *problem);

/* For a field of an enumeration's type that ends with `last`, and for a structure's `reserved`. */
wefft_status wf_check_enum(const char *field, int value, int last);
wefft_status wf_check_reserved(const char *structure, const int64_t *reserved, size_t bytes);

static inline bool wf_is_r2r_kind(wefft_kind kind) {
    return kind >= WEFFT_DCT1;
}

/* The forward pass along a transformed axis, for data that is real or complex by then. */
wf_pass wf_problem_pass(const wf_problem *problem, int axis, bool is_real);

double wf_problem_scale(const wf_problem *problem, wefft_direction direction);

#endif
