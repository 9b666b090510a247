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

#endif
