/* What the kernel's files offer each other. */
#ifndef WF_HOST_KERNEL_PARTS_H
#define WF_HOST_KERNEL_PARTS_H

#include "core/sizes.h"
#include "host/kernel.h"
#include "host/kernel/vector.h"

#define move_owed_lines WF_OWN(move_owed_lines)
#define prefetch_all_but_run WF_OWN(prefetch_all_but_run)
#define stream_all_but_run WF_OWN(stream_all_but_run)
#define prefetch_rows WF_OWN(prefetch_rows)
#define drain WF_OWN(drain)
#define fence WF_OWN(fence)
#define load_tiles WF_OWN(load_tiles)
#define store_tile WF_OWN(store_tile)
#define load_through_first_stage WF_OWN(load_through_first_stage)
#define store_through_stages WF_OWN(store_through_stages)
#define run_stages WF_OWN(run_stages)
#define run_folded_stages WF_OWN(run_folded_stages)
#define transform_folded WF_OWN(transform_folded)
#define transform_band WF_OWN(transform_band)
#define stream_row WF_OWN(stream_row)
#define run_mixes WF_OWN(run_mixes)
#define load_through_mixes WF_OWN(load_through_mixes)
#define store_through_mixes WF_OWN(store_through_mixes)
#define store_zero_rows WF_OWN(store_zero_rows)
#define combine_runs WF_OWN(combine_runs)
#define scale_line WF_OWN(scale_line)
#define mix_real_line WF_OWN(mix_real_line)
#define long_kernel WF_OWN(long_kernel)

/* Rows and mixes go in groups of so many, with the traffic in between. */
enum { ROWS_TOGETHER = 16, MIXES_TOGETHER = 8 };

enum {
    IS_NARROW = sizeof(vector) < WF_CACHE_LINE,
    SCALAR_BYTES = sizeof(scalar),
    COMPLEX_BYTES = 2 * SCALAR_BYTES,
    SCALARS_PER_LINE = WF_CACHE_LINE / SCALAR_BYTES
};

/* ---- stream.c ---- */

void move_owed_lines(wf_traffic *traffic);

/* These move the wanted lines, but for a last run of at most `most` in the row at hand. They return
 * its length. */
int64_t prefetch_all_but_run(wf_prefetch *ahead, int64_t wanted, int64_t most);
int64_t stream_all_but_run(wf_stream *flow, int64_t wanted, int64_t most);

void prefetch_rows(wf_rows rows);
void drain(wf_stream *flow);
void fence(void);

/* The row's whole cache lines go past the cache, and its ragged ends through it. */
void stream_row(char *to, const char *from, int64_t bytes);

WF_INLINE int64_t owe(wf_pace *pace, int64_t entries) {
    return pace->owed += entries * pace->rate;
}

/* Takes the whole lines that are owed after so many more entries. */
WF_INLINE int64_t collect(wf_pace *pace, int64_t entries) {
    uint64_t owed = (uint64_t)owe(pace, entries);
    pace->owed = (int64_t)(owed % WF_WHOLE_LINE);
    return (int64_t)(owed / WF_WHOLE_LINE);
}

/* For work that runs no errands: the traffic then moves in short bursts. */
WF_INLINE void account(wf_traffic *traffic, int64_t entries) {
    enum { BURST_LINES = 8 };
    int64_t owed = owe(&traffic->source.pace, entries) | owe(&traffic->target.pace, entries) |
                   owe(&traffic->stream.pace, entries);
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
void load_tiles(const wf_lines *lines, const tile_source *source, entry *tiles,
                wf_traffic *traffic);
void store_tile(const wf_lines *lines, const entry *tile, const tile_target *target,
                wf_traffic *traffic);

/* ---- stages.c ---- */

void run_stages(const wf_lines *lines, int first, entry *tile, wf_traffic *traffic);

/* These are for lines with WF_WITH_STAGE. They take whole tiles, or one partial tile of a plain
 * pass, which is not streamed. The store runs the stages from `first` on. */
void load_through_first_stage(const wf_lines *lines, const tile_source *source, entry *tiles,
                              wf_traffic *traffic);
void store_through_stages(const wf_lines *lines, int first, entry *tiles, const tile_target *target,
                          wf_traffic *traffic);

/* Lines that go two by two into folded tiles. Those lie one after another. */
typedef struct {
    char *first;
    int64_t pairs;
    int64_t gap; /* bytes between lines; 0 for a lone line, which fills both halves of its tile */
} line_pairs;

typedef struct {
    line_pairs lines;
    const int32_t *places; /* NULL: the results stay in the tiles */
    scalar scale;
} folded_target;

/* Runs all stages but the first, and stores the results. Several tiles must fit in
 * WF_RESIDENT_BYTES. */
void run_folded_stages(const wf_lines *lines, entry *tile, const folded_target *target,
                       wf_traffic *traffic);

/* ---- fold.c ---- */

void transform_folded(const wf_panel *panel, wf_traffic *traffic);

/* ---- band.c ---- */

/* For a panel of at least one whole tile. */
void transform_band(const wf_panel *panel, wf_traffic *traffic);

/* ---- mix.c and runs.c ---- */

/* One row of a mix. */
WF_INLINE vector mixed(const vector *x, int size, const scalar *factors) {
    vector sum = x[0] * splat(factors[0]);
    WF_UNROLL
    for (int j = 1; j < size; j++)
        sum = multiply_add(x[j], splat(factors[j]), sum);
    return sum;
}

void run_mixes(const wf_mix_end *end, vector *tile, wf_traffic *traffic);

/* For whole tiles of lines with WF_WITH_MIXES. They leave the zeros to the caller. */
void load_through_mixes(const wf_lines *lines, const tile_source *source, entry *tiles,
                        wf_traffic *traffic);
void store_through_mixes(const wf_lines *lines, const entry *tiles, const tile_target *target,
                         wf_traffic *traffic);

/* Of whole tiles: the rows that no fused store reaches. */
void store_zero_rows(const wf_lines *lines, const tile_target *target);

void combine_runs(const wf_run_pair *runs, const void *from, void *to);

/* ---- long_line.c ---- */

void scale_line(void *line, int64_t scalars, double factor);

/* The mix_real of host/long_kernel.h, on a whole line of at least twice as many points as lanes. */
void mix_real_line(void *to, const void *from, int64_t points, const void *twiddles,
                   wefft_direction direction);

extern const struct wf_long_kernel long_kernel;

#endif
