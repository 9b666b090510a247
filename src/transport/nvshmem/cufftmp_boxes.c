/* Collapses axes for cuFFTMp. */
#include "transport/nvshmem/cufftmp_boxes.h"

#include "core/sizes.h"

_Static_assert((WF_AXES + 1) * WF_AXES / 2 <= 64, "each range needs a bit");

static uint64_t range_bit(int first, int end) {
    return (uint64_t)1 << (end * (end - 1) / 2 + first);
}

uint64_t wf_collapsible_ranges(const wf_collapse *collapse, const wf_region *region) {
    if (wf_region_volume(region) == 0)
        return UINT64_MAX;
    uint64_t ranges = 0;
    for (int end = 1; end <= WF_AXES; end++) {
        bool is_cut = false;
        for (int first = end - 1; first >= 0; first--) {
            int axis = collapse->order.axis[first];
            if (is_cut && region->count[axis] > 1)
                break;
            is_cut |= region->count[axis] < collapse->shape[axis];
            ranges |= range_bit(first, end);
        }
    }
    return ranges;
}

/* The length of the longest collapsed axis, or INT64_MAX if one is not allowed. */
static int64_t longest_axis(const wf_collapse *collapse, uint64_t ranges) {
    int64_t longest = 1;
    for (int i = 0; i < WF_COLLAPSED_AXES; i++) {
        if (!(ranges & range_bit(collapse->first[i], collapse->first[i + 1])))
            return INT64_MAX;
        int64_t length = 1;
        for (int place = collapse->first[i]; place < collapse->first[i + 1]; place++)
            length *= collapse->shape[collapse->order.axis[place]];
        longest = wf_max(longest, length);
    }
    return longest;
}

bool wf_choose_collapse(wf_collapse *collapse, uint64_t ranges) {
    wf_collapse trial = *collapse;
    int64_t best = INT64_MAX;
    int *first = trial.first;
    first[0] = 0;
    first[3] = WF_AXES;
    for (first[1] = 1; first[1] < WF_AXES; first[1]++)
        for (first[2] = first[1] + 1; first[2] < WF_AXES; first[2]++) {
            int64_t longest = longest_axis(&trial, ranges);
            if (longest < best) {
                best = longest;
                *collapse = trial;
            }
        }
    return best < INT64_MAX;
}

wf_collapsed_box wf_collapse_region(const wf_collapse *collapse, const wf_region *region) {
    wf_collapsed_box box = {.strides = {1, 1, 1}};
    if (wf_region_volume(region) == 0)
        return box;
    int64_t stride = 1;
    for (int i = WF_COLLAPSED_AXES - 1; i >= 0; i--) {
        int64_t start = 0;
        int64_t count = 1;
        for (int place = collapse->first[i]; place < collapse->first[i + 1]; place++) {
            int axis = collapse->order.axis[place];
            start = start * collapse->shape[axis] + region->start[axis];
            count *= region->count[axis];
        }
        box.lower[i] = start;
        box.upper[i] = start + count;
        box.strides[i] = stride;
        stride *= count;
    }
    return box;
}
