/* The factors of a pass's twiddle, in the form that suits a row batch.
 *
 * Each is the product of two: one for the start of a block of points, and one for the place in it.
 * So a line needs few of them, and they do not depend on its lane or its neighbours. Factor rows
 * hold them for neighbouring lines: first the places' rows, and then the starts'. */
#ifndef WF_HOST_FOURIER_FACTOR_ROWS_H
#define WF_HOST_FOURIER_FACTOR_ROWS_H

#include "platform/twiddles.h"

typedef struct {
    int64_t block, count; /* points in a block, and rows */
    int64_t pitch;        /* in bytes, with room for the kernel to read a whole vector anywhere */
    bool single;
    const void *table; /* for all lines; if NULL, each row batch fills its own */
} wf_factor_rows;

/* For `lines` of so many points. They have no table. */
wf_factor_rows wf_shape_factor_rows(int64_t points, int64_t lines, bool single);

/* For lines whose indices begin at `first`, and go up by `step`. */
void wf_fill_factor_rows(const wf_twiddles *twiddles, const wf_factor_rows *rows, int64_t first,
                         int64_t step, int64_t lines, char *to);

/* Gives the rows their table, of the lines from 0 on. */
wefft_status wf_acquire_factor_table(const wf_twiddles *twiddles, int64_t lines,
                                     wf_table_account *account, wf_factor_rows *rows,
                                     wf_table_reference **reference);

#endif
