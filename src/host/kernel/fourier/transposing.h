/* Between contiguous lines and vectors that have one point of each, a run of points at a time. */
#ifndef WF_HOST_KERNEL_FOURIER_TRANSPOSING_H
#define WF_HOST_KERNEL_FOURIER_TRANSPOSING_H

#include "host/kernel/fourier/loops.h"

/* The scalars of a line that one transposition moves. */
enum { RUN = 2 * QUARTER };

/* As many lines as a vector has numbers. */
typedef struct {
    char *first;
    int64_t lines[HALF]; /* bytes from `first`; spare lanes repeat the last line */
} line_group;

/* The groups of `count` lines are found in order. This one begins with line `done`. */
WF_INLINE void find_group(const contiguous_lines *lines, int64_t done, int64_t count,
                          line_group *group) {
    group->first = lines->first + done * lines->stride;
    if (done > 0 && done + HALF <= count)
        return;
    WF_UNROLL
    for (int lane = 0; lane < HALF; lane++)
        group->lines[lane] = wf_min(lane, count - done - 1) * lines->stride;
}

/* The run from scalar `first` on; or if `some` is not 0, so many scalars, which are all. */
WF_INLINE void load_run(const line_group *at, int64_t first, int some, vector x[QUARTER]) {
    const char *from = at->first + first * SCALAR_BYTES;
    WF_UNROLL
    for (int i = 0; i < QUARTER; i++) {
        const char *low = from + at->lines[i], *high = from + at->lines[(i + QUARTER) % HALF];
        x[i] = some ? load_some(low, some) : load_halves(low, high);
        if (some && HALF > 1) {
            vector other = load_some(high, some);
            swap_halves(&x[i], &other);
        }
    }
    transpose_number_halves(x);
}

/* A line that spare lanes repeat is stored last from its own. */
WF_INLINE void store_run(const line_group *at, int64_t first, int some, vector x[QUARTER]) {
    char *to = at->first + first * SCALAR_BYTES;
    transpose_number_halves(x);
    WF_UNROLL
    for (int lane = HALF - 1; lane >= 0; lane--) {
        vector low = x[lane % QUARTER], high = low;
        if (some && lane >= QUARTER)
            swap_halves(&low, &high);
        if (some)
            store_some(to + at->lines[lane], high, some);
        else
            store_half(to + at->lines[lane], low, lane >= QUARTER);
    }
}

#endif
