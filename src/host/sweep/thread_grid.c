/* Cutting a sweep's lines among its threads. */
#include "host/sweep/thread_grid.h"

#include "core/sizes.h"
#include "planner/balance.h"

/* A balanced grid prefers to cut the early axes, so it sees them in the source's order. */
wf_thread_grid wf_thread_grid_for(const wf_view *source, const wf_view *target, wf_axis_set whole,
                                  int64_t element_bytes, int threads) {
    wf_thread_grid grid = {.shares = threads};
    wf_axis_order order = wf_view_order(source);
    int64_t granules[WF_AXES];
    wf_axis_set cuttable = 0;
    for (int i = 0; i < WF_AXES; i++) {
        int d = order.axis[i];
        bool is_fastest = source->stride[d] == 1 || target->stride[d] == 1;
        grid.granule[d] = is_fastest ? (int)(WF_CACHE_LINE / element_bytes) : 1;
        granules[i] = wf_divide_up(source->region.count[d], grid.granule[d]);
        cuttable |= (wf_axis_set)(!wf_has_axis(whole, d) && granules[i] > 1) << i;
    }
    if (!cuttable)
        return (wf_thread_grid){0};
    wf_grid balanced = wf_balanced_grid(granules, cuttable, threads);
    for (int i = 0; i < WF_AXES; i++)
        grid.parts[order.axis[i]] = balanced.parts[i];
    return grid;
}

wf_region wf_thread_share(const wf_thread_grid *grid, const wf_region *chunk, int64_t share) {
    wf_region mine = *chunk;
    for (int d = WF_AXES - 1; d >= 0; d--) {
        int64_t parts = grid->parts[d], granule = grid->granule[d], count = chunk->count[d];
        if (parts == 1)
            continue;
        int64_t granules = wf_divide_up(count, granule), part = share % parts;
        int64_t begin = wf_min(count, wf_even_start(granules, parts, part) * granule);
        mine.start[d] += begin;
        mine.count[d] = wf_min(count, wf_even_start(granules, parts, part + 1) * granule) - begin;
        share /= parts;
    }
    return mine;
}
