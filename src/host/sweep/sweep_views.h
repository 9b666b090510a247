/* A sweep's geometry, with the axes merged that are contiguous in all its arrays. Longer axes fill
 * tiles better: 16 rows of 129 lines are 258 full tiles of 8, where alone they are 272. */
#ifndef WF_HOST_SWEEP_SWEEP_VIEWS_H
#define WF_HOST_SWEEP_SWEEP_VIEWS_H

#include "planner/schedule.h"

typedef struct {
    wf_view source;
    wf_view *pieces, *sources; /* as in the sweep */
    wf_region *chunks;         /* their sources */
} wf_sweep_views;

/* Whatever the status, the views are passed to wf_sweep_views_free. */
wefft_status wf_sweep_views_make(const wf_sweep *sweep, wf_sweep_views *views);
void wf_sweep_views_free(wf_sweep_views *views);

#endif
