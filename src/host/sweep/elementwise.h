/* Arithmetic between two strided arrays on the host, element by element. */
#ifndef WF_HOST_SWEEP_ELEMENTWISE_H
#define WF_HOST_SWEEP_ELEMENTWISE_H

#include "host/sweep/copy.h"

typedef struct {
    wf_array array;
    wefft_type type;
} wf_typed_array;

/* Works on `region`, which lies in both arrays. The source may have strides of zero. The kernel has
 * the arrays' precision, or for a cast the higher one. */
void wf_combine_region(const wf_host_kernel *kernel, wf_operation operation,
                       const wf_typed_array *from, const wf_typed_array *to,
                       const wf_region *region);

#endif
