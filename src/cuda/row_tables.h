/* Tables by which the sweep kernel finds the elements of lines that lie in stacked pieces. A row is
 * one element of all lines. */
#ifndef WF_CUDA_ROW_TABLES_H
#define WF_CUDA_ROW_TABLES_H

#include "cuda/driver/device.h"
#include "cuda/kernels/arguments.h"

/* Starts zeroed. */
typedef struct {
    /* As in wf_sweep_rows. They count from piece 0, or in the second buffer from this piece. */
    wf_memory offsets;
    int64_t second_base;
} wf_row_table;

/* The builtin engine's wf_traits.sweeps_pieces. */
bool wf_row_tables_serve(const wf_pass *passes, int count, bool is_single, bool are_stacked);

/* Whether a run can tell all the pieces' addresses from two: they are the rank's own, and lie in at
 * most two buffers. */
bool wf_row_table_reaches(const wf_piece *pieces, int64_t count);

/* For such pieces, which tile `whole` and are stacked along `axis`. Whatever the status, the caller
 * drops table->offsets. */
wefft_status wf_row_table_make(wf_row_table *table, wf_device *device, const wf_piece *pieces,
                               int64_t count, const wf_region *whole, int axis, wefft_type type);

/* Takes the pieces' addresses in one run. A zeroed table gives no rows. */
wf_sweep_rows wf_row_table_bind(const wf_row_table *table, void *const *addresses);

#endif
