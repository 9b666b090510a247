/* What sweep_plan.c prepares and sweep.c runs. */
#ifndef WF_HOST_COMPILED_SWEEP_H
#define WF_HOST_COMPILED_SWEEP_H

#include "host/long_pass.h"
#include "host/sweep.h"
#include "host/sweep_views.h"

typedef struct {
    const wf_sweep *sweep;
    wf_sweep_views views;
    const wf_kernel *kernel;
    int threads;
    bool streams;
    wf_host_pass passes[2];
    wf_long_pass *long_pass; /* in place of passes[0] */

    /* Between two passes. Its region has a plane's counts: whole along both axes, and possibly
     * several planes thick along a third. */
    wf_view plane;
    int64_t plane_bytes;

    int64_t worker_bytes; /* of scratch: the plane, then each pass's */
} wf_compiled_sweep;

#endif
