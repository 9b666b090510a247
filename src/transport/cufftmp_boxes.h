/* Folds the axes of an exchange into the three that cuFFTMp's boxes have.
 *
 * Neighbours in memory become one axis if every box of every rank is one run of its indices. */
#ifndef WF_TRANSPORT_CUFFTMP_BOXES_H
#define WF_TRANSPORT_CUFFTMP_BOXES_H

#include "geometry/region.h"

enum { WF_FOLDED_AXES = 3 };

typedef struct {
    wf_axis_order order;
    int64_t shape[WF_AXES];
    int first[WF_FOLDED_AXES + 1]; /* folded axis i is [first[i], first[i + 1]) of the order */
} wf_folding;

/* Dense. The upper bounds are exclusive. */
typedef struct {
    long long lower[WF_FOLDED_AXES], upper[WF_FOLDED_AXES], strides[WF_FOLDED_AXES];
} wf_folded_box;

/* The ranges of the order that the region lets become one axis, a bit for each. Those that several
 * regions allow are the bitwise and. Needs the folding's order and shape. */
uint64_t wf_foldable_ranges(const wf_folding *folding, const wf_region *region);

/* Fills in `first` from those ranges, keeping the longest axis short, or returns false. */
bool wf_choose_folding(wf_folding *folding, uint64_t ranges);

wf_folded_box wf_fold(const wf_folding *folding, const wf_region *region);

#endif
