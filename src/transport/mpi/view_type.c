/* MPI datatypes for views: a run of bytes inside one vector for each remaining loop. */
#include "transport/mpi/view_type.h"

#include "geometry/copy_shape.h"

int wf_view_type(const wf_view *view, const wf_axis_order *order, int64_t element_bytes,
                 MPI_Datatype *type) {
    wf_view wire = wf_view_dense(&view->region, order);
    wf_copy_shape shape = wf_copy_shape_of(view->region.count, view->stride, wire.stride);
    bool has_runs = shape.from_stride[0] == 1;
    int code =
        MPI_Type_contiguous((int)(element_bytes * (has_runs ? shape.count[0] : 1)), MPI_BYTE, type);
    for (int i = has_runs; i < shape.loops && code == MPI_SUCCESS; i++) {
        MPI_Datatype inner = *type;
        code = MPI_Type_create_hvector((int)shape.count[i], 1, shape.from_stride[i] * element_bytes,
                                       inner, type);
        MPI_Type_free(&inner);
    }
    return code;
}
