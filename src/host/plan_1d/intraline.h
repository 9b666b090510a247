/* Intraline tiles: SIMD within a line, for lines that are contiguous at both ends.
 *
 * A plain tile of such lines needs a transposition at either end, and is as many lines wide as a
 * vector. An intraline one holds two lines, each in half of the lanes. Its first stage takes
 * neighbouring elements as lanes, straight from memory. One small transposition then makes that
 * stage's results the lanes, so that the other stages are the usual ones, and the last stores
 * neighbouring frequencies. Every number sees the operations of a plain tile. */
#ifndef WF_HOST_PLAN_1D_INTRALINE_H
#define WF_HOST_PLAN_1D_INTRALINE_H

#include "host/plan_1d/plan_1d.h"

typedef struct {
    /* The first stage's. For each group of lanes / 2 butterflies, and each leg but the first: their
     * real and imaginary parts in turns, the kernel's `split_run` at a time. */
    void *twiddles;
    int32_t *places; /* bytes from a line's start to the results in each entry */
    /* In a long line, a butterfly's legs may lie in one set of the first-level cache, and evict
     * each other. The first stage then reads copies of them. The last leaves its results in the
     * tile, and they are stored in their own order: `order` lists the entries so. Of it and
     * `places`, one is NULL. */
    bool copies_legs;
    int32_t *order;
    int64_t line_bytes; /* of scratch for each line in a tile, and again for a spare real one */
    wf_table_reference *tables;
} wf_intraline;

/* Whether the lines suit such tiles, and gain by them. */
bool wf_intraline_suits(const wf_plan_1d *lines);

/* Whatever the status, the result is passed to wf_intraline_free. */
wefft_status wf_intraline_make(const wf_plan_1d *lines, int split_run, wf_intraline *intraline);
void wf_intraline_free(wf_intraline *intraline);

#endif
