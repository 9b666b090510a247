/* Layouts: who holds which region. */
#include "geometry/layout.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

wf_grid wf_grid_in_c_order(const int parts[WF_AXES]) {
    wf_grid grid;
    int stride = 1;
    for (int d = WF_AXES - 1; d >= 0; d--) {
        grid.parts[d] = parts[d];
        grid.rank_stride[d] = parts[d] > 1 ? stride : 1;
        stride *= parts[d];
    }
    return grid;
}

int64_t wf_grid_size(const wf_grid *grid) {
    int64_t size = 1;
    for (int d = 0; d < WF_AXES; d++)
        size *= grid->parts[d];
    return size;
}

wf_layout wf_layout_of_grid(const wf_grid *grid, int ranks) {
    wf_layout layout = {.ranks = ranks, .grid = *grid};
    for (int d = 0; d < WF_AXES; d++) {
        layout.whole |= (wf_axis_set)(grid->parts[d] == 1) << d;
        layout.slices[d] = layout.bundles[d] = grid->parts[d];
    }
    return layout;
}

/* Follows the ranks as a mixed-radix number: the axis that changes first is the fastest digit. The
 * result only steers the choice of neighbouring layouts, so it need not be exact. */
static wf_grid resembled_grid(const wf_region *regions, int ranks) {
    static const int ones[WF_AXES] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    wf_grid grid = wf_grid_in_c_order(ones);
    for (int64_t stride = 1; stride < ranks;) {
        int d = 0;
        while (d < WF_AXES && regions[stride].start[d] == regions[0].start[d])
            d++;
        if (d == WF_AXES || grid.parts[d] > 1)
            return wf_grid_in_c_order(ones);
        int parts = 2;
        while (parts * stride < ranks &&
               regions[parts * stride].start[d] > regions[(parts - 1) * stride].start[d])
            parts++;
        grid.parts[d] = parts;
        grid.rank_stride[d] = (int)stride;
        stride *= parts;
    }
    return wf_grid_size(&grid) == ranks ? grid : wf_grid_in_c_order(ones);
}

wf_layout wf_layout_of_list(const wf_region *regions, int ranks, const int64_t shape[WF_AXES]) {
    wf_grid resembled = resembled_grid(regions, ranks);
    wf_layout layout = wf_layout_of_grid(&resembled, ranks);
    layout.whole = (1U << WF_AXES) - 1;
    layout.regions = regions;
    int64_t most = 0;
    for (const wf_region *region = regions; region < regions + ranks; region++) {
        int64_t volume = wf_region_volume(region);
        for (int d = 0; d < WF_AXES && volume > 0; d++)
            layout.whole &= ~((wf_axis_set)(region->count[d] != shape[d]) << d);
        if (volume > most)
            memcpy(layout.widest, region->count, sizeof layout.widest);
        most = wf_max(most, volume);
    }
    return layout;
}

static int64_t granule_of(const wf_layout *layout, int d) {
    return d == 0 && layout->granule ? layout->granule : 1;
}

/* Where a grid's part begins along axis d. The first part has the most granules. */
static int64_t part_start(const wf_layout *layout, int64_t length, int d, int64_t part) {
    int64_t slices = layout->slices[d];
    int64_t slice = wf_divide_up(part * layout->bundles[d], layout->grid.parts[d]) *
                    (slices / layout->bundles[d]);
    int64_t granule = granule_of(layout, d);
    int64_t start = wf_even_start(length / granule, slices, slice);
    return start == length / granule ? length : start * granule;
}

static int64_t largest_part(const wf_layout *layout, int64_t length, int d) {
    int64_t granule = granule_of(layout, d);
    int64_t last = wf_max(1, length / granule / layout->slices[d]) * granule + length % granule;
    return wf_max(part_start(layout, length, d, 1), wf_min(last, length));
}

wf_region wf_layout_region(const wf_layout *layout, const int64_t shape[WF_AXES], int rank) {
    wf_region region = wf_region_whole(shape);
    if (layout->regions) {
        region = layout->regions[rank];
        bool is_empty = wf_region_volume(&region) == 0;
        for (int d = 0; d < WF_AXES && !is_empty; d++)
            if (wf_has_axis(layout->whole, d))
                region.count[d] = shape[d];
        return region;
    }
    const wf_grid *grid = &layout->grid;
    if (rank >= wf_grid_size(grid)) {
        region.start[0] = shape[0];
        region.count[0] = 0;
        return region;
    }
    for (int d = 0; d < WF_AXES; d++) {
        if (grid->parts[d] == 1)
            continue;
        int part = rank / grid->rank_stride[d] % grid->parts[d];
        region.start[d] = part_start(layout, shape[d], d, part);
        region.count[d] = part_start(layout, shape[d], d, part + 1) - region.start[d];
    }
    return region;
}

wf_region wf_layout_largest(const wf_layout *layout, const int64_t shape[WF_AXES]) {
    wf_region region = wf_region_whole(shape);
    for (int d = 0; d < WF_AXES; d++)
        if (!wf_has_axis(layout->whole, d))
            region.count[d] =
                layout->regions ? layout->widest[d] : largest_part(layout, shape[d], d);
    return region;
}

double wf_layout_imbalance(const wf_layout *layout, const int64_t shape[WF_AXES]) {
    wf_region whole = wf_region_whole(shape);
    if (wf_region_volume(&whole) == 0)
        return 1;
    wf_region largest = wf_layout_largest(layout, shape);
    return (double)wf_region_volume(&largest) * layout->ranks / (double)wf_region_volume(&whole);
}

bool wf_layout_equal(const wf_layout *a, const wf_layout *b, const int64_t shape[WF_AXES]) {
    if (!a->regions && !b->regions && !a->is_bundled && !b->is_bundled &&
        a->granule == b->granule && memcmp(&a->grid, &b->grid, sizeof a->grid) == 0)
        return true;
    wf_region whole = wf_region_whole(shape);
    int64_t unseen = wf_region_volume(&whole);
    for (int rank = 0; rank < a->ranks && unseen > 0; rank++) {
        wf_region in_a = wf_layout_region(a, shape, rank);
        wf_region in_b = wf_layout_region(b, shape, rank);
        if (!wf_region_equal(&in_a, &in_b))
            return false;
        unseen -= wf_region_volume(&in_a);
    }
    return true;
}

static int64_t part_holding(const wf_layout *layout, int64_t length, int d, int64_t index) {
    length /= granule_of(layout, d);
    index = wf_min(index / granule_of(layout, d), length - 1);
    int64_t base = length / layout->slices[d];
    int64_t larger = length % layout->slices[d];
    int64_t in_larger = larger * (base + 1);
    int64_t slice = index < in_larger ? index / (base + 1) : larger + (index - in_larger) / base;
    int64_t bundle = slice / (layout->slices[d] / layout->bundles[d]);
    return bundle * layout->grid.parts[d] / layout->bundles[d];
}

/* The parts that meet `region`, as a region of the grid. */
static wf_region parts_meeting(const wf_layout *layout, const int64_t shape[WF_AXES],
                               const wf_region *region) {
    wf_region parts;
    for (int d = 0; d < WF_AXES; d++) {
        int64_t last = region->start[d] + region->count[d] - 1;
        parts.start[d] = part_holding(layout, shape[d], d, region->start[d]);
        parts.count[d] = part_holding(layout, shape[d], d, last) - parts.start[d] + 1;
    }
    return parts;
}

static int rank_of_part(const wf_grid *grid, const wf_region *parts, int64_t index) {
    int64_t rank = 0;
    for (int d = WF_AXES - 1; d >= 0; d--) {
        rank += (parts->start[d] + index % parts->count[d]) * grid->rank_stride[d];
        index /= parts->count[d];
    }
    return (int)rank;
}

int wf_layout_owner(const wf_layout *layout, const int64_t shape[WF_AXES],
                    const int64_t index[WF_AXES]) {
    wf_region cell;
    for (int d = 0; d < WF_AXES; d++) {
        cell.start[d] = index[d];
        cell.count[d] = 1;
    }
    for (int rank = 0; layout->regions && rank < layout->ranks; rank++)
        if (wf_region_meets(&layout->regions[rank], &cell))
            return rank;
    wf_region part = parts_meeting(layout, shape, &cell);
    return rank_of_part(&layout->grid, &part, 0);
}

wefft_status wf_layout_owners(const wf_layout *layout, const int64_t shape[WF_AXES],
                              const wf_region *region, int **ranks, int *count) {
    *ranks = NULL;
    *count = 0;
    if (wf_region_volume(region) == 0)
        return WEFFT_OK;
    wf_region parts = parts_meeting(layout, shape, region);
    int64_t candidates = layout->regions ? layout->ranks : wf_region_volume(&parts);
    *ranks = malloc((size_t)candidates * sizeof **ranks);
    if (!*ranks)
        return wf_out_of_memory("the list of peers");
    for (int i = 0; i < candidates; i++) {
        int rank = layout->regions ? i : rank_of_part(&layout->grid, &parts, i);
        wf_region theirs = wf_layout_region(layout, shape, rank);
        if (wf_region_meets(&theirs, region))
            (*ranks)[(*count)++] = rank;
    }
    return WEFFT_OK;
}
