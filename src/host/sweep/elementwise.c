/* Element by element: the loops over runs, whose arithmetic is in kernel/runs.c. */
#include "host/sweep/elementwise.h"

#include "core/sizes.h"
#include "geometry/copy_shape.h"

/* The hardware does not foresee short runs that lie far apart. */
enum { RUNS_AHEAD = 8, LONGEST_PREFETCHED_RUN = 2048 };

void wf_combine_region(const wf_host_kernel *kernel, wf_operation operation,
                       const wf_typed_array *from, const wf_typed_array *to,
                       const wf_region *region) {
    int64_t from_bytes = wf_element_bytes(from->type);
    int64_t to_bytes = wf_element_bytes(to->type);
    wf_copy_shape shape =
        wf_copy_shape_of(region->count, from->array.view->stride, to->array.view->stride);
    wf_run_pair runs = {operation,      from->type,           to->type,
                        shape.count[0], shape.from_stride[0], shape.to_stride[0]};
    int64_t run_bytes = runs.from_stride == 1 ? runs.count * from_bytes : 0;
    int64_t ahead = RUNS_AHEAD * shape.from_stride[1] * from_bytes;
    wf_copy_cursor at = {.from = wf_view_offset(from->array.view, region),
                         .to = wf_view_offset(to->array.view, region)};
    for (int64_t left = wf_region_volume(region); left > 0; left -= runs.count) {
        const char *source = from->array.first + at.from * from_bytes;
        for (int64_t i = 0; run_bytes <= LONGEST_PREFETCHED_RUN && i < run_bytes;
             i += WF_CACHE_LINE)
            __builtin_prefetch(source + ahead + i, 0, 2);
        kernel->combine(&runs, source, to->array.first + at.to * to_bytes);
        wf_copy_advance(&shape, 1, &at);
    }
}
