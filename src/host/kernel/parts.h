/* What the kernel's files offer each other. */
#ifndef WF_HOST_KERNEL_PARTS_H
#define WF_HOST_KERNEL_PARTS_H

#include "core/sizes.h"
#include "host/kernel.h"
#include "host/kernel/vector.h"

#define move_owed_lines WF_OWN(move_owed_lines)
#define prefetch_all_but_run WF_OWN(prefetch_all_but_run)
#define store_all_but_run WF_OWN(store_all_but_run)
#define prefetch_rows WF_OWN(prefetch_rows)
#define drain WF_OWN(drain)
#define fence WF_OWN(fence)
#define load_tiles WF_OWN(load_tiles)
#define store_tile WF_OWN(store_tile)
#define load_through_first_stage WF_OWN(load_through_first_stage)
#define store_through_stages WF_OWN(store_through_stages)
#define run_stages WF_OWN(run_stages)
#define run_intraline_stages WF_OWN(run_intraline_stages)
#define transform_intraline WF_OWN(transform_intraline)
#define transform_row_batch WF_OWN(transform_row_batch)
#define store_row_nontemporal WF_OWN(store_row_nontemporal)
#define run_submatrices WF_OWN(run_submatrices)
#define load_through_submatrices WF_OWN(load_through_submatrices)
#define store_through_submatrices WF_OWN(store_through_submatrices)
#define store_zero_rows WF_OWN(store_zero_rows)
#define combine_runs WF_OWN(combine_runs)
#define scale_line WF_OWN(scale_line)
#define r2c_step_line WF_OWN(r2c_step_line)
#define four_step_kernel WF_OWN(four_step_kernel)

/* Rows and submatrices go in groups of so many, with the traffic in between. */
enum { ROWS_TOGETHER = 16, SUBMATRICES_TOGETHER = 8 };

enum {
    IS_NARROW = sizeof(vector) < WF_CACHE_LINE,
    SCALAR_BYTES = sizeof(scalar),
    COMPLEX_BYTES = 2 * SCALAR_BYTES,
    SCALARS_PER_LINE = WF_CACHE_LINE / SCALAR_BYTES
};

/* ---- traffic.c ---- */

void move_owed_lines(wf_traffic *traffic);

/* These move the wanted lines, but for a last run of at most `most` in the row at hand. They return
 * its length. */
int64_t prefetch_all_but_run(wf_prefetch *ahead, int64_t wanted, int64_t most);
int64_t store_all_but_run(wf_nontemporal_flow *flow, int64_t wanted, int64_t most);

void prefetch_rows(wf_rows rows);
void drain(wf_nontemporal_flow *flow);
void fence(void);

/* The row's whole cache lines go past the cache, and its ragged ends through it. */
void store_row_nontemporal(char *to, const char *from, int64_t bytes);

WF_INLINE int64_t owe(wf_pace *pace, int64_t entries) {
    return pace->owed += entries * pace->rate;
}

/* Takes the whole lines that are owed after so many more entries. */
WF_INLINE int64_t collect(wf_pace *pace, int64_t entries) {
    uint64_t owed = (uint64_t)owe(pace, entries);
    pace->owed = (int64_t)(owed % WF_WHOLE_LINE);
    return (int64_t)(owed / WF_WHOLE_LINE);
}

/* For work that prefetches nothing between its legs: the traffic then moves in short bursts. */
WF_INLINE void account(wf_traffic *traffic, int64_t entries) {
    enum { BURST_LINES = 8 };
    int64_t owed = owe(&traffic->source.pace, entries) | owe(&traffic->target.pace, entries) |
                   owe(&traffic->stores.pace, entries);
    if (owed >= (int64_t)BURST_LINES * WF_WHOLE_LINE)
        move_owed_lines(traffic);
}

/* Into the second-level cache: the first has no room to spare. */
WF_INLINE void prefetch(const char *address) {
    __builtin_prefetch(address, 0, 2);
}

WF_INLINE void prefetch_ragged_ends(const char *row, int64_t bytes) {
    if ((uintptr_t)row % WF_CACHE_LINE != 0)
        prefetch(row);
    if ((uintptr_t)(row + bytes) % WF_CACHE_LINE != 0)
        prefetch(row + bytes);
}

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

/* Lines that go two by two into intraline tiles. Those lie one after another. */
typedef struct {
    char *first;
    int64_t pairs;
    int64_t gap; /* bytes between lines; 0 for a lone line, which fills both halves of its tile */
} line_pairs;

typedef struct {
    line_pairs lines;
    const int32_t *places; /* NULL: the results stay in the tiles */
    scalar scale;
} intraline_target;

/* Runs all stages but the first, and stores the results. Several tiles must fit in
 * WF_RESIDENT_BYTES. */
void run_intraline_stages(const wf_plan_1d *lines, complex_vector *tile,
                          const intraline_target *target, wf_traffic *traffic);

/* ---- intraline.c ---- */

void transform_intraline(const wf_panel *panel, wf_traffic *traffic);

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

void scale_line(void *line, int64_t scalars, double factor);

/* The r2c_step of host/four_step/four_step_kernel.h, on a whole line of at least twice as many
 * points as lanes. */
void r2c_step_line(void *to, const void *from, int64_t points, const void *twiddles,
                   wefft_direction direction);

extern const struct wf_four_step_kernel four_step_kernel;

#endif
