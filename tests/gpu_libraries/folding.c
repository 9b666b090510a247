/* Collapses random regions for cuFFTMp, and compares with a walk over their elements. */
#include "../cuda/check.h"
#include "../mpi/chance.h"
#include "transport/nvshmem/cufftmp_boxes.h"

/* The element that is `number` in the region's memory has this place in the whole array's. */
static int64_t place_of(const wf_collapse *collapse, const wf_region *region, int64_t number) {
    int64_t place = 0;
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = collapse->order.axis[i];
        place += (region->start[d] + number % region->count[d]) * stride;
        number /= region->count[d];
        stride *= collapse->shape[d];
    }
    return place;
}

static void check_box(const wf_collapse *collapse, const wf_region *region) {
    wf_region all = wf_region_whole(collapse->shape);
    wf_collapsed_box whole = wf_collapse_region(collapse, &all);
    wf_collapsed_box box = wf_collapse_region(collapse, region);
    int64_t seen = 0;
    for (long long i = box.lower[0]; i < box.upper[0]; i++)
        for (long long j = box.lower[1]; j < box.upper[1]; j++)
            for (long long k = box.lower[2]; k < box.upper[2]; k++, seen++) {
                CHECK(seen == (i - box.lower[0]) * box.strides[0] +
                                  (j - box.lower[1]) * box.strides[1] +
                                  (k - box.lower[2]) * box.strides[2]);
                CHECK(place_of(collapse, region, seen) ==
                      (i * whole.upper[1] + j) * whole.upper[2] + k);
            }
    CHECK(seen == wf_region_volume(region));
}

/* Returns whether the regions could be collapsed. */
static bool check_case(uint64_t seed) {
    chance source = chance_for(seed, 0);
    int ndim = draw_between(&source, 1, WF_AXES);
    wf_collapse collapse;
    wf_region regions[2];
    int cut_axes = 0;
    draw_permutation(&source, WF_AXES, collapse.order.axis);
    for (int d = 0; d < WF_AXES; d++) {
        int64_t length = collapse.shape[d] = d < ndim ? draw_between(&source, 1, 4) : 1;
        bool is_cut = length > 1 && one_in(&source, 2);
        cut_axes += is_cut;
        for (wf_region *region = regions; region < regions + 2; region++) {
            region->start[d] = is_cut ? draw_between(&source, 0, length - 1) : 0;
            region->count[d] =
                is_cut ? draw_between(&source, 1, length - region->start[d]) : length;
        }
    }
    regions[1].count[0] *= !one_in(&source, 10);
    uint64_t ranges = wf_collapsible_ranges(&collapse, &regions[0]) &
                      wf_collapsible_ranges(&collapse, &regions[1]);
    if (!wf_choose_collapse(&collapse, ranges)) {
        CHECK(ndim > 3 && cut_axes > 2);
        return false;
    }
    check_box(&collapse, &regions[0]);
    check_box(&collapse, &regions[1]);
    return true;
}

int main(void) {
    enum { CASES = 5000 };
    int collapsed = 0;
    for (uint64_t seed = 0; seed < CASES; seed++)
        collapsed += check_case(seed);
    printf("%d of %d cases could be collapsed\n", collapsed, CASES);
    CHECK(collapsed < CASES);
    return 0;
}
