/* A grid that cuts a sweep's lines among its threads, as one cuts an array among ranks. Each thread
 * then has as many lines as the others, whatever the size of panels and planes, and meets the same
 * ones in every run. */
#ifndef WF_HOST_SWEEP_THREAD_GRID_H
#define WF_HOST_SWEEP_THREAD_GRID_H

#include "geometry/region.h"

typedef struct {
    int shares; /* 0: there is no grid */
    int parts[WF_AXES];
    int granule[WF_AXES]; /* a share begins at a multiple of it */
} wf_thread_grid;

/* It cuts none of the axes `whole`, and keeps cache lines together in both views. */
wf_thread_grid wf_thread_grid_for(const wf_view *source, const wf_view *target, wf_axis_set whole,
                                  int64_t element_bytes, int threads);

/* It may be empty. */
wf_region wf_thread_share(const wf_thread_grid *grid, const wf_region *chunk, int64_t share);

#endif
