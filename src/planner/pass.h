/* A pass: the unscaled transforms of all lines along one axis. */
#ifndef WF_PLANNER_PASS_H
#define WF_PLANNER_PASS_H

#include <wefft.h>

/* What a line is before and after. */
typedef enum {
    WF_COMPLEX_LINES,
    WF_REAL_TO_COMPLEX,
    WF_COMPLEX_TO_REAL, /* ignores the imaginary parts of entry 0 and, if even, entry length/2 */
    WF_REAL_LINES       /* of a cosine or sine kind */
} wf_line_kind;

/* A long line's length as the product of those of two passes; see planner/split.h. */
typedef struct {
    int64_t first, second;
} wf_split;

/* The factors between those passes. Element k of the line that has index j along `axis` is
 * multiplied by w^(j k), where w is the direction's root of unity of this order. */
typedef struct {
    int64_t order; /* 0: there are none */
    int axis;
    bool precedes; /* they multiply the pass's source, and not its result */
} wf_twiddle;

enum { WF_LONGEST_TWIDDLED_PASS = 8192 }; /* unless the platform twiddles sources */

/* It is the same in both directions, but for `kind` and the twiddle. The five fields between those
 * are zero in a plain pass: one that is a whole Fourier transform. */
typedef struct {
    int axis;
    int64_t length;
    wf_line_kind kind;
    wefft_kind r2r_kind; /* the forward direction's cosine or sine (r2r) kind */
    bool is_orthogonal;  /* that has the weights at its ends that WEFFT_NORM_ORTHO needs */
    int64_t points;      /* as in wefft_problem, and below the length */
    int64_t modes;       /* likewise */
    bool interleaves;    /* its spectrum alternates between the ends: 0, n - 1, 1, n - 2, ... */
    wf_twiddle twiddle;
    bool is_lone; /* the whole problem, with its batch, has only one or two such lines */
} wf_pass;

static inline bool wf_pass_is_plain(const wf_pass *pass) {
    return !pass->r2r_kind && !pass->points && !pass->modes && !pass->interleaves;
}

static inline bool wf_pass_is_r2c(const wf_pass *pass) {
    return pass->kind == WF_REAL_TO_COMPLEX || pass->kind == WF_COMPLEX_TO_REAL;
}

/* The elements that a line holds on one side. */
static inline int64_t wf_pass_count(const wf_pass *pass, wefft_side side) {
    if (side == WEFFT_IN)
        return pass->points ? pass->points : pass->length;
    int64_t modes = pass->modes ? pass->modes : pass->length;
    return wf_pass_is_r2c(pass) ? modes / 2 + 1 : modes;
}

/* 2 if the real and the imaginary parts of the pass's lines are transformed apart, or else 1. */
static inline int wf_pass_parts(const wf_pass *pass) {
    return pass->r2r_kind && pass->kind == WF_COMPLEX_LINES ? 2 : 1;
}

static inline wefft_side wf_side_before(wefft_direction direction) {
    return direction == WEFFT_FORWARD ? WEFFT_IN : WEFFT_OUT;
}

static inline wefft_side wf_side_after(wefft_direction direction) {
    return direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN;
}

static inline wefft_direction wf_opposite(wefft_direction direction) {
    return direction == WEFFT_FORWARD ? WEFFT_BACKWARD : WEFFT_FORWARD;
}

/* The scalars in an element, before and after. */
static inline int wf_width_before(const wf_pass *pass) {
    return pass->kind == WF_REAL_TO_COMPLEX || pass->kind == WF_REAL_LINES ? 1 : 2;
}

static inline int wf_width_after(const wf_pass *pass) {
    return pass->kind == WF_COMPLEX_TO_REAL || pass->kind == WF_REAL_LINES ? 1 : 2;
}

#endif
