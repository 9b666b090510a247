/* Row batches, for lines that lie side by side at both ends.
 *
 * A row batch is a panel whose tiles are interleaved: its row k has entry k of each. A butterfly
 * then runs along whole rows, so its addresses are found once and memory is met in long runs.
 * Non-temporal stores take the finished rows at once, one after another, whatever their alignment.
 * The last tile ends with the rows, and may overlap the one before. Every number sees the
 * operations of a plain tile. */
#ifndef WF_HOST_PLAN_1D_ROW_BATCH_H
#define WF_HOST_PLAN_1D_ROW_BATCH_H

#include "host/plan_1d/plan_1d.h"

/* After the transform's rows come one of zeros, and two for the results of a submatrix. */
enum { WF_SPARE_ROW_BATCH_ROWS = 3 };

/* Cosine and sine kinds. The parts of complex numbers then count as lines of their own. */
static inline bool wf_has_real_rows(const wf_plan_1d *lines) {
    return lines->from_width == lines->parts && lines->to_width == lines->parts;
}

static inline bool wf_row_batch_suits(const wf_plan_1d *lines) {
    if (!wf_has_real_rows(lines))
        return lines->load_fusion == WF_WITH_STAGE && lines->store_fusion == WF_WITH_STAGE;
    return lines->stage_count > 0 && !lines->kernel_spectrum &&
           lines->stages[lines->stage_count - 1].radix <= WF_LARGEST_UNROLLED_RADIX;
}

/* What a line adds to each row of a row batch. */
static inline int64_t wf_row_batch_line_bytes(const wf_plan_1d *lines) {
    return (lines->format.single ? 8 : 16) * wf_max(1, lines->parts);
}

/* The bytes between the rows of a row batch: whole entries, in an odd number of cache lines. */
static inline int64_t wf_row_batch_pitch(const wf_plan_1d *lines, int64_t line_count) {
    int64_t bytes = wf_round_up(line_count, lines->format.lanes) * wf_row_batch_line_bytes(lines);
    return (wf_divide_up(bytes, WF_CACHE_LINE) | 1) * WF_CACHE_LINE;
}

#endif
