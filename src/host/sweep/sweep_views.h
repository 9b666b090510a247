/* A sweep's geometry, with the axes merged that are contiguous in all its arrays. Longer axes fill
 * tiles better: 16 rows of 129 lines are 258 full tiles of 8, where alone they are 272.
 *
 * A short fastest axis, such as that of interleaved fields, makes a pass an interleaved one. It
 * merges even with that pass's axis if it can, so that the sweep's other pass sees long rows. */
#ifndef WF_HOST_SWEEP_SWEEP_VIEWS_H
#define WF_HOST_SWEEP_SWEEP_VIEWS_H

#include "planner/schedule.h"

typedef struct {
    int axis;       /* of the pass; -1 if none is interleaved */
    int field_axis; /* the short one */
    int64_t fields;
    bool is_merged; /* with the pass's axis */
    bool separates; /* the pass copies the fields to lines of their own */
} wf_interleaving;

typedef struct {
    wf_view source;
    wf_view *pieces, *sources; /* as in the sweep */
    wf_region *chunks;         /* their sources */
    wf_interleaving interleaving;
} wf_sweep_views;

/* The elements that the views have for each point along an axis. */
static inline int64_t wf_elements_per_point(const wf_interleaving *interleaving, int axis) {
    return axis == interleaving->axis && interleaving->is_merged ? interleaving->fields : 1;
}

/* Whatever the status, the views are passed to wf_sweep_views_free. */
wefft_status wf_sweep_views_make(const wf_sweep *sweep, wf_sweep_views *views);
void wf_sweep_views_free(wf_sweep_views *views);

#endif
