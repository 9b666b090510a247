/* The Hermitian step on the host; see planner/hermitian.h. */
#ifndef WF_HOST_SWEEP_HERMITIAN_H
#define WF_HOST_SWEEP_HERMITIAN_H

#include "host/shares.h"
#include "host/sweep/copy.h"
#include "planner/schedule.h"

/* Does a thread's share of the rows of a sweep that is such a step. */
void wf_run_hermitian_step(const wf_sweep *sweep, const wf_array *source, const wf_array *target,
                           wf_sharer *sharer);

#endif
