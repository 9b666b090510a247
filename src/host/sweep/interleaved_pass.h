/* A pass along rows in which a few fields are interleaved.
 *
 * Where the fields would fill the vectors badly, the pass takes a bundle of rows at a time,
 * separates their fields in the first-level cache, transforms those as contiguous lines, and
 * interleaves the results. Otherwise it is an ordinary pass, on views that have the fields as an
 * axis again. */
#ifndef WF_HOST_SWEEP_INTERLEAVED_PASS_H
#define WF_HOST_SWEEP_INTERLEAVED_PASS_H

#include "host/pass/pass.h"
#include "host/sweep/sweep_views.h"

typedef struct {
    wf_host_pass lines; /* if it separates, from one buffer to the other */
    wf_interleaving interleaving;
    int row_axis;            /* a bundle's rows differ along it */
    wf_axis_order order;     /* of the bundles */
    int64_t bundle[WF_AXES]; /* the counts of a whole one */
    bool prefetches_source, prefetches_target;
    int64_t buffer_offsets[2], scratch_bytes;
} wf_interleaved_pass;

/* Whatever the status, *made is passed to wf_interleaved_pass_free, which takes NULL. */
wefft_status wf_interleaved_pass_make(const wf_pass_request *request, wf_interleaving interleaving,
                                      wf_interleaved_pass **made);
void wf_interleaved_pass_free(wf_interleaved_pass *pass);

/* A job's panels may be bundles. */
int64_t wf_interleaved_panel_count(const wf_interleaved_pass *pass, const wf_region *region);

void wf_interleaved_pass_run(const wf_interleaved_pass *pass, const wf_pass_job *job,
                             wf_worker *worker);

#endif
