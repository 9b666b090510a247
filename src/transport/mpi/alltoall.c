/* Transport "alltoall": the sweep packs each chunk, and MPI_Alltoallv moves contiguous subarrays.
 * Those that are scattered over the destination array are unpacked while the next chunk travels. */
#include "transport/mpi/collective.h"

wefft_status wf_alltoall_open(const wf_transport_setup *setup, void **state) {
    return wf_collective_open(setup, WF_ALLTOALLV, state);
}

const wf_transport wf_alltoall_transport = {
    .capabilities.uses_receive_buffer = true,
    .open = wf_alltoall_open,
    .close = wf_collective_close,
    .expect = wf_collective_expect,
    .may_store = wf_collective_may_store,
    .stored = wf_collective_stored,
    .finish = wf_collective_finish,
    .arrived = wf_collective_arrived,
};
