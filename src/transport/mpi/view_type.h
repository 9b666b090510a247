/* MPI datatypes for views. */
#ifndef WF_TRANSPORT_MPI_VIEW_TYPE_H
#define WF_TRANSPORT_MPI_VIEW_TYPE_H

#include "geometry/region.h"

/* Makes a type of bytes, not yet committed, that visits the view's elements in `order`, from its
 * first one. They hold at most INT_MAX bytes. Returns MPI's code. */
int wf_view_type(const wf_view *view, const wf_axis_order *order, int64_t element_bytes,
                 MPI_Datatype *type);

#endif
