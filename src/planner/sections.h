/* A destination array in sections, each of which its reader can begin as soon as that has arrived.
 *
 * Sections cut an axis that neither the writer nor the reader transforms, and the writer's chunks
 * fill them in turn. Each is laid out as an array of its own, so messages stay contiguous. One view
 * gives the strides of them all, and holds for a section once that section's shift is added. */
#ifndef WF_PLANNER_SECTIONS_H
#define WF_PLANNER_SECTIONS_H

#include "planner/fused_steps.h"

/* For the exchange of an array of this type, in at most so many chunks. The sweeps on its two sides
 * keep the axes `whole`. The same on all ranks. */
wf_sections wf_choose_sections(const wf_global_plan *global, const wf_layout *from,
                               const wf_layout *to, const wf_array_type *array_type,
                               wf_axis_set whole, int chunks);

/* A region without sections is its own only one. */
int wf_section_count(wf_sections sections, const wf_region *region);
wf_region wf_section_of(wf_sections sections, const wf_region *region, int index);

/* The section of `region` in which `part` begins. */
int wf_section_index(wf_sections sections, const wf_region *region, const wf_region *part);

/* Elements from one section's start to the next one's. */
int64_t wf_section_stride(wf_sections sections, const wf_view *array);

/* Elements to add to the view's offsets, for a part of one section. */
int64_t wf_section_shift(wf_sections sections, const wf_view *array, const wf_region *part);

/* A cut into chunks: each section into equally many, along the outermost axis that allows it. */
typedef struct {
    wf_sections sections;
    int axis, parts; /* of each section */
    int count;
} wf_chunk_cut;

/* Into about `chunks`, of which the first is the largest. */
wf_chunk_cut wf_cut_chunks(wf_sections sections, const wf_region *region,
                           const wf_axis_order *order, wf_axis_set whole, int chunks);
wf_region wf_chunk_region(const wf_chunk_cut *cut, const wf_region *region, int chunk);

#endif
