/* What the kernel's files offer each other. */
#ifndef WF_HOST_KERNEL_PARTS_H
#define WF_HOST_KERNEL_PARTS_H

#include "core/sizes.h"
#include "host/kernel.h"
#include "host/kernel/vector.h"

#define move_bursts WF_OWN(move_bursts)
#define drain WF_OWN(drain)
#define fence WF_OWN(fence)
#define load_tiles WF_OWN(load_tiles)
#define store_tile WF_OWN(store_tile)
#define load_through_first_stage WF_OWN(load_through_first_stage)
#define run_stages WF_OWN(run_stages)
#define run_mixes WF_OWN(run_mixes)
#define map_line WF_OWN(map_line)
#define combine_runs WF_OWN(combine_runs)
#define multiply_line WF_OWN(multiply_line)
#define scale_line WF_OWN(scale_line)
#define mix_real_line WF_OWN(mix_real_line)
#define mirror_line WF_OWN(mirror_line)

/* Rows are moved in groups of so many, with the traffic in between. */
enum { ROWS_TOGETHER = 16 };

enum { SCALAR_BYTES = sizeof(scalar), SCALARS_PER_LINE = WF_CACHE_LINE / SCALAR_BYTES };

/* ---- stream.c ---- */

void move_bursts(wf_traffic *traffic);
void drain(wf_traffic *traffic);
void fence(void);

WF_INLINE void account(wf_traffic *traffic, int64_t entries) {
    traffic->credit -= entries;
    if (traffic->credit < 0)
        move_bursts(traffic);
}

/* Into the second-level cache: the first has no room to spare. */
WF_INLINE void prefetch(const char *address) {
    __builtin_prefetch(address, 0, 2);
}

typedef struct {
    wf_line_array array;
    int64_t line_count;
    bool prefetches; /* the rows that are needed next */
} tile_source;

typedef struct {
    wf_line_target to;
    int line_count;
    scalar scale;
} tile_target;

/* ---- load.c and store.c ---- */

/* Fills as many tiles as the lines need. Spare lanes hold copies or zeros. */
void load_tiles(const wf_lines *lines, const tile_source *source, entry *tiles,
                wf_traffic *traffic);
void store_tile(const wf_lines *lines, const entry *tile, const tile_target *target,
                wf_traffic *traffic);

/* ---- stages.c ---- */

/* For whole tiles of complex lines side by side, and a first stage of an unrolled radix. */
void load_through_first_stage(const wf_lines *lines, const tile_source *source, entry *tiles,
                              wf_traffic *traffic);

/* Runs the stages from `first` on. The last one stores to `target` unless that is NULL; it then
 * needs an unrolled radix, and a whole tile of complex lines side by side. */
void run_stages(const wf_lines *lines, int first, entry *tile, const tile_target *target,
                wf_traffic *traffic);

/* ---- mix.c and runs.c ---- */

void run_mixes(const wf_mix_list lists[WF_MIX_CLASSES], vector *tile, wf_traffic *traffic);
void map_line(const wf_line_map *map, const void *from, int from_step, void *to, int to_step);
void combine_runs(const wf_run_pair *runs, const void *from, void *to);

/* ---- long_line.c ---- */

void multiply_line(void *to, const void *from, const void *factors, int64_t count,
                   bool conjugates_before, bool conjugates_after);
void scale_line(void *line, int64_t scalars, double factor);
void mix_real_line(void *line, int64_t points, const void *twiddles, wefft_direction direction);
void mirror_line(void *line, int64_t points);

#endif
