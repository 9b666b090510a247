/* A strided copy, reduced to the fewest loops. */
#include "geometry/copy_shape.h"

wf_copy_shape wf_copy_shape_of(const int64_t count[WF_AXES], const int64_t from_stride[WF_AXES],
                               const int64_t to_stride[WF_AXES]) {
    wf_copy_shape shape = {0};
    wf_view target = {0};
    for (int d = 0; d < WF_AXES; d++) {
        target.region.count[d] = count[d];
        target.stride[d] = to_stride[d];
        shape.count[d] = shape.from_stride[d] = shape.to_stride[d] = 1;
    }
    wf_axis_order order = wf_view_order(&target);
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        int inner = shape.loops - 1;
        if (count[d] == 1)
            continue;
        if (inner >= 0 && from_stride[d] == shape.from_stride[inner] * shape.count[inner] &&
            to_stride[d] == shape.to_stride[inner] * shape.count[inner]) {
            shape.count[inner] *= count[d];
            continue;
        }
        shape.count[shape.loops] = count[d];
        shape.from_stride[shape.loops] = from_stride[d];
        shape.to_stride[shape.loops++] = to_stride[d];
    }
    shape.loops += shape.loops == 0;
    return shape;
}
