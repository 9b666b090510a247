/* The Hermitian step, between a split real line's matrix and its half spectrum.
 *
 * Element (k2, k1) of the matrix is frequency k1 + first * k2, for k1 up to first / 2. The upper
 * half of the k2 are the conjugates of the frequencies that the lower half lacks. The second pass
 * interleaves the halves, so rows 2 b and 2 b + 1 hold the frequencies from first * b up to
 * first * (b + 1): the even row from below, and the odd row, conjugated, from above.
 *
 * An odd row's element 0 repeats the next even row's, which may lie on another rank. Backward it is
 * zero, and the even row's counts twice: the first pass takes only the real part of that column.
 *
 * A GPU that has all the rows leaves them in the order of k2, and its step finds them there. */
#ifndef WF_PLANNER_HERMITIAN_H
#define WF_PLANNER_HERMITIAN_H

#include "planner/pass.h"

/* The frequency of a row's element 0. Those of an even row rise from it, and of an odd one fall. */
static inline int64_t wf_row_frequency(wf_split split, int64_t row) {
    return (row + 1) / 2 * split.first;
}

#endif
