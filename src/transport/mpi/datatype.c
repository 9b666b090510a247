/* Transport "datatype": MPI's derived datatypes do the packing and the unpacking, so a transpose
 * goes from the user's source to the user's target without a sweep or a workspace. Even subarrays
 * take MPI_Alltoall, and others MPI_Alltoallw. */
#include "transport/mpi/collective.h"

static wefft_status open_datatype(const wf_transport_setup *setup, void **state) {
    return wf_collective_open(setup, WF_ALLTOALL, state);
}

const wf_transport wf_datatype_transport = {
    .capabilities.sends_from_source = true,
    .open = open_datatype,
    .close = wf_collective_close,
    .bind = wf_collective_bind,
    .expect = wf_collective_expect,
    .may_store = wf_collective_may_store,
    .stored = wf_collective_stored,
    .finish = wf_collective_finish,
    .arrived = wf_collective_arrived,
};
