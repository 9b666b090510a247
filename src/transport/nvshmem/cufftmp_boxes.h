/* Collapses the axes of an exchange into the three that cuFFTMp's boxes have.
 *
 * Neighbours in memory become one axis if every box of every rank is one run of its indices. */
#ifndef WF_TRANSPORT_NVSHMEM_CUFFTMP_BOXES_H
#define WF_TRANSPORT_NVSHMEM_CUFFTMP_BOXES_H

#include "geometry/region.h"

enum { WF_COLLAPSED_AXES = 3 };

typedef struct {
    wf_axis_order order;
    int64_t shape[WF_AXES];
    int first[WF_COLLAPSED_AXES +
              1]; /* collapsed axis i is [first[i], first[i + 1]) of the order */
} wf_collapse;

/* Dense. The upper bounds are exclusive. */
typedef struct {
    long long lower[WF_COLLAPSED_AXES], upper[WF_COLLAPSED_AXES], strides[WF_COLLAPSED_AXES];
} wf_collapsed_box;

/* The ranges of the order that the region lets become one axis, a bit for each. Those that several
 * regions allow are the bitwise and. Needs the collapse's order and shape. */
uint64_t wf_collapsible_ranges(const wf_collapse *collapse, const wf_region *region);

/* Fills in `first` from those ranges, keeping the longest axis short, or returns false. */
bool wf_choose_collapse(wf_collapse *collapse, uint64_t ranges);

wf_collapsed_box wf_collapse_region(const wf_collapse *collapse, const wf_region *region);

#endif
