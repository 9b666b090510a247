/* Cutting a region into portions of one size, but for those at its far ends. */
#ifndef WF_HOST_SWEEP_PORTIONS_H
#define WF_HOST_SWEEP_PORTIONS_H

#include "core/sizes.h"
#include "geometry/region.h"

/* Of a region that is not empty. */
static inline int64_t wf_portion_count(const wf_region *region, const int64_t size[WF_AXES]) {
    int64_t count = 1;
    for (int d = 0; d < WF_AXES; d++)
        if (region->count[d] > size[d])
            count *= wf_divide_up(region->count[d], size[d]);
    return count;
}

/* Portions are numbered in `order`. */
static inline wf_region wf_portion_at(const wf_region *region, const int64_t size[WF_AXES],
                                      const wf_axis_order *order, int64_t index) {
    wf_region portion = *region;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order->axis[i];
        if (region->count[d] <= size[d])
            continue;
        int64_t along = wf_divide_up(region->count[d], size[d]), skipped = index % along * size[d];
        portion.start[d] += skipped;
        portion.count[d] = wf_min(size[d], region->count[d] - skipped);
        index /= along;
    }
    return portion;
}

#endif
