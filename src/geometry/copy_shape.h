/* A strided copy, reduced to the fewest loops. */
#ifndef WF_GEOMETRY_COPY_SHAPE_H
#define WF_GEOMETRY_COPY_SHAPE_H

#include "geometry/region.h"

/* Loop 0 is the innermost, and has the smallest target stride. Strides count elements. Loops past
 * `loops` have count 1. */
typedef struct {
    int loops; /* at least 1 */
    int64_t count[WF_AXES], from_stride[WF_AXES], to_stride[WF_AXES];
} wf_copy_shape;

/* Drops the axes of count 1 and merges those that are contiguous on both sides. */
wf_copy_shape wf_copy_shape_of(const int64_t count[WF_AXES], const int64_t from_stride[WF_AXES],
                               const int64_t to_stride[WF_AXES]);

/* A place in a copy's loops, and its offsets in elements. */
typedef struct {
    int64_t index[WF_AXES];
    int64_t from, to;
} wf_copy_cursor;

/* Counts on in the loops from `first_loop` outward. */
static inline void wf_copy_advance(const wf_copy_shape *shape, int first_loop, wf_copy_cursor *at) {
    for (int i = first_loop; i < shape->loops; i++) {
        int64_t step = ++at->index[i] < shape->count[i] ? 1 : 1 - shape->count[i];
        at->from += step * shape->from_stride[i];
        at->to += step * shape->to_stride[i];
        if (step == 1)
            return;
        at->index[i] = 0;
    }
}

#endif
