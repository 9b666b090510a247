/* Choosing sections, and finding them in memory. */
#include "planner/sections.h"

#include "core/sizes.h"
#include "planner/pieces.h"

/* The reader's work on the last one overlaps nothing. */
enum { MOST_SECTIONS = 8 };

/* The sweeps on both sides meet their other arrays in runs of one section. */
enum { LEAST_RUN_BYTES = 256 };

/* The elements in one index of `axis` that lie together, in the users' arrays of both sides. */
static int64_t run_length(const wf_global_plan *global, const wf_region *held, int axis) {
    int64_t least = INT64_MAX;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        int64_t length = 1;
        for (const int *d = &global->order[side].axis[WF_AXES - 1]; *d != axis; d--)
            length *= held->count[*d];
        least = wf_min(least, length);
    }
    return wf_max(1, least);
}

wf_sections wf_choose_sections(const wf_global_plan *global, const wf_layout *from,
                               const wf_layout *to, const wf_array_type *array_type,
                               wf_axis_set whole, int chunks) {
    wf_region made = wf_layout_largest(from, array_type->shape);
    wf_region held = wf_layout_largest(to, array_type->shape);
    wf_region typical = wf_region_intersect(&made, &held);
    int64_t element_bytes = wf_element_bytes(array_type->type);
    wf_sections best = {0};
    int most = 1;
    for (int i = 0; i < WF_AXES; i++) {
        int axis = global->order[WEFFT_IN].axis[i];
        if (wf_has_axis(whole, axis) || made.count[axis] != held.count[axis])
            continue;
        int64_t run_bytes = run_length(global, &typical, axis) * element_bytes;
        int64_t thickness = wf_max(wf_divide_up(held.count[axis], wf_min(chunks, MOST_SECTIONS)),
                                   wf_divide_up(LEAST_RUN_BYTES, run_bytes));
        wf_sections sections = {axis,
                                wf_round_up(thickness, wf_divide_up(WF_CACHE_LINE, run_bytes))};
        if (wf_section_count(sections, &held) > most) {
            best = sections;
            most = wf_section_count(sections, &held);
        }
    }
    return best;
}

int wf_section_count(wf_sections sections, const wf_region *region) {
    if (sections.thickness == 0)
        return 1;
    return (int)wf_max(1, wf_divide_up(region->count[sections.axis], sections.thickness));
}

wf_region wf_section_of(wf_sections sections, const wf_region *region, int index) {
    wf_region section = *region;
    if (sections.thickness == 0)
        return section;
    int64_t before = index * sections.thickness;
    section.start[sections.axis] += before;
    section.count[sections.axis] =
        wf_min(sections.thickness, region->count[sections.axis] - before);
    return section;
}

int wf_section_index(wf_sections sections, const wf_region *region, const wf_region *part) {
    if (sections.thickness == 0)
        return 0;
    return (int)((part->start[sections.axis] - region->start[sections.axis]) / sections.thickness);
}

int64_t wf_section_stride(wf_sections sections, const wf_view *array) {
    wf_region first = wf_section_of(sections, &array->region, 0);
    int64_t stride = 0;
    for (int d = 0; d < WF_AXES; d++)
        stride = wf_max(stride, first.count[d] * array->stride[d]);
    return stride;
}

int64_t wf_section_shift(wf_sections sections, const wf_view *array, const wf_region *part) {
    return wf_section_index(sections, &array->region, part) *
           (wf_section_stride(sections, array) - sections.thickness * array->stride[sections.axis]);
}

wf_chunk_cut wf_cut_chunks(wf_sections sections, const wf_region *region,
                           const wf_axis_order *order, wf_axis_set whole, int chunks) {
    int count = wf_section_count(sections, region);
    int axis = wf_outermost_cut(region, order, whole | (wf_axis_set)(count > 1) << sections.axis);
    int parts = axis < 0 ? 1 : (int)wf_min(wf_max(1, chunks / count), region->count[axis]);
    return (wf_chunk_cut){sections, axis, parts, count * parts};
}

wf_region wf_chunk_region(const wf_chunk_cut *cut, const wf_region *region, int chunk) {
    wf_region section = wf_section_of(cut->sections, region, chunk / cut->parts);
    return cut->parts == 1 ? section
                           : wf_region_part(&section, cut->axis, cut->parts, chunk % cut->parts);
}
