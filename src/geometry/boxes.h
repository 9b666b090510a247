/* Users' boxes: checking them, and turning them into views and back. */
#ifndef WF_GEOMETRY_BOXES_H
#define WF_GEOMETRY_BOXES_H

#include "geometry/region.h"

/* The array that boxes belong to. `name` stands for it in messages. */
typedef struct {
    int ndim;
    const int64_t *shape; /* WF_AXES entries */
    const char *name;
    int64_t batch;
    const int64_t *margin; /* WF_AXES widths of ghost cells */
} wf_box_context;

/* Checks that the box lies inside the array and that its strides do not overlap. The region is that
 * of one field; the view has all fields, and the margin. */
wefft_status wf_view_of_box(const wf_box_context *array, const wefft_box *box, wf_region *region,
                            wf_view *view);

/* The view of a box that has only this region. */
wf_view wf_dense_view_of(const wf_box_context *array, const wf_region *region);

wefft_box wf_box_of_view(const wf_view *view, int ndim);

/* One rank's share of checking that the regions tile the array, in time linear in their number.
 * They do if this passes for every rank. */
wefft_status wf_check_tiling(const wf_box_context *array, const wf_region *regions, int ranks,
                             int rank);

#endif
