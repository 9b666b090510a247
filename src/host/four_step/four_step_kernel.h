/* The kernel's steps on one long line of interleaved complex entries. Threads take ranges of them,
 * and no result depends on where those begin or end. */
#ifndef WF_HOST_FOUR_STEP_FOUR_STEP_KERNEL_H
#define WF_HOST_FOUR_STEP_FOUR_STEP_KERNEL_H

#include "host/four_step/four_step_maps.h"
#include "host/shares.h"

/* A line in an array. */
typedef struct {
    char *first;
    int64_t stride; /* in scalars */
} wf_strided_line;

/* Entry k lies at k % rows * columns + k / rows, so a single column is the natural order. */
typedef struct {
    const char *first;
    int64_t rows, columns;
} wf_entry_matrix;

typedef struct wf_four_step_kernel {
    void (*multiply)(void *entries, const void *factors, wf_work_range range,
                     bool conjugates_before, bool conjugates_after);
    void (*scale)(void *line, int64_t scalars, double factor);
    /* From the transform of `points` pairs of reals to the half spectrum, or back; `to` may be
     * `from`. The range is of the frequencies up to points / 2, which take their opposites along,
     * and is longer than a vector. */
    void (*r2c_step)(const wf_four_step_maps *maps, int64_t points, const void *from, void *to,
                     wf_work_range range);
    void (*map_before)(const wf_four_step_map *map, wf_strided_line from, void *entries,
                       wf_work_range range);
    void (*map_after)(const wf_four_step_map *map, wf_entry_matrix from, wf_strided_line to,
                      double scale, wf_work_range range);
} wf_four_step_kernel;

#endif
