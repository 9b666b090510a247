/* What the kernel's files offer each other. */
#ifndef WF_HOST_KERNEL_PARTS_H
#define WF_HOST_KERNEL_PARTS_H

#include "host/kernel.h"
#include "host/kernel/flow.h"

#define load_tiles WF_OWN(load_tiles)
#define store_tile WF_OWN(store_tile)
#define load_through_first_stage WF_OWN(load_through_first_stage)
#define store_through_stages WF_OWN(store_through_stages)
#define run_stages WF_OWN(run_stages)
#define transform_fourier_panel WF_OWN(transform_fourier_panel)
#define transform_row_batch WF_OWN(transform_row_batch)
#define run_submatrices WF_OWN(run_submatrices)
#define load_through_submatrices WF_OWN(load_through_submatrices)
#define store_through_submatrices WF_OWN(store_through_submatrices)
#define store_zero_rows WF_OWN(store_zero_rows)
#define combine_runs WF_OWN(combine_runs)
#define r2c_step_ends WF_OWN(r2c_step_ends)
#define four_step_kernel WF_OWN(four_step_kernel)

/* Rows and submatrices go in groups of so many, with the traffic in between. */
enum { ROWS_TOGETHER = 16, SUBMATRICES_TOGETHER = 8 };

typedef struct {
    wf_line_array array;
    int64_t line_count;
    bool prefetches; /* the rows that are needed next */
} tile_source;

typedef struct {
    wf_line_target to;
    int64_t line_count;
    scalar scale;
} tile_target;

/* ---- load.c and store.c ---- */

/* Fills as many tiles as the lines need. Spare lanes hold copies or zeros. */
void load_tiles(const wf_plan_1d *lines, const tile_source *source, complex_vector *tiles,
                wf_traffic *traffic);
void store_tile(const wf_plan_1d *lines, const complex_vector *tile, const tile_target *target,
                wf_traffic *traffic);

/* ---- stages.c ---- */

void run_stages(const wf_plan_1d *lines, int first, complex_vector *tile, wf_traffic *traffic);

/* These are for lines with WF_WITH_STAGE. They take whole tiles, or one partial tile of a plain
 * pass, which is not stored non-temporally. The store runs the stages from `first` on. */
void load_through_first_stage(const wf_plan_1d *lines, const tile_source *source,
                              complex_vector *tiles, wf_traffic *traffic);
void store_through_stages(const wf_plan_1d *lines, int first, complex_vector *tiles,
                          const tile_target *target, wf_traffic *traffic);

/* ---- fourier/batches.c ---- */

void transform_fourier_panel(const wf_panel *panel, wf_traffic *traffic);

/* ---- row_batch.c ---- */

/* For a panel of at least one whole tile. */
void transform_row_batch(const wf_panel *panel, wf_traffic *traffic);

/* ---- submatrix.c and runs.c ---- */

/* One row of a submatrix. */
WF_INLINE vector dot_product(const vector *x, int size, const scalar *factors) {
    vector sum = x[0] * splat(factors[0]);
    WF_UNROLL
    for (int j = 1; j < size; j++)
        sum = multiply_add(x[j], splat(factors[j]), sum);
    return sum;
}

void run_submatrices(const wf_submatrix_end *end, vector *tile, wf_traffic *traffic);

/* For whole tiles of lines with WF_WITH_SUBMATRICES. They leave the zeros to the caller. */
void load_through_submatrices(const wf_plan_1d *lines, const tile_source *source,
                              complex_vector *tiles, wf_traffic *traffic);
void store_through_submatrices(const wf_plan_1d *lines, const complex_vector *tiles,
                               const tile_target *target, wf_traffic *traffic);

/* Of whole tiles: the rows that no fused store reaches. */
void store_zero_rows(const wf_plan_1d *lines, const tile_target *target);

void combine_runs(const wf_run_pair *runs, const void *from, void *to);

/* ---- four_step.c ---- */

/* The r2c step of a line of `points` pairs of reals, for its first and its last frequency. */
void r2c_step_ends(scalar *to, const scalar *from, int64_t points, wefft_direction direction);

extern const struct wf_four_step_kernel four_step_kernel;

#endif
