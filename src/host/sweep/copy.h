/* Bit-exact copies between strided arrays on the host. */
#ifndef WF_HOST_SWEEP_COPY_H
#define WF_HOST_SWEEP_COPY_H

#include "geometry/region.h"
#include "host/kernel.h"

/* A view and the address of its first element. */
typedef struct {
    char *first;
    const wf_view *view;
} wf_array;

/* Copies `region`, which lies in both arrays. With a `nontemporal_kernel`, long runs bypass the
 * cache, and the caller ends with its fence. */
void wf_copy_region(const wf_array *from, const wf_array *to, const wf_region *region,
                    int64_t element_bytes, const wf_host_kernel *nontemporal_kernel);

#endif
