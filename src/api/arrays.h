/* Checking the arrays of a run. All calls are local, and made between enter and leave. */
#ifndef WF_API_ARRAYS_H
#define WF_API_ARRAYS_H

#include "api/plan.h"

/* Once the plan has its boxes, and before the other calls. */
void wf_measure_arrays(wefft_plan *plan);

wefft_status wf_check_arrays(wefft_plan *plan, wefft_direction direction, const void *from,
                             const void *to);

/* For a job with a pointwise step. Without an operator or a callback, it has a factor. */
wefft_status wf_check_product(wefft_plan *plan, wf_job job, const void *from,
                              const wf_pointwise_arguments *pointwise_arguments, const void *to);

/* For an array with this view that is saved, or else loaded. */
wefft_status wf_check_stored_array(wefft_plan *plan, wefft_side side, const wf_view *view,
                                   const void *address, bool is_loaded);

/* What a run on these arrays reads and writes. */
wf_accesses wf_accesses_of(const wefft_plan *plan, wefft_direction direction, const void *from,
                           const void *to);

#endif
