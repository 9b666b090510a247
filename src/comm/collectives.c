/* MPI's blocking collectives, for teams with and without MPI. */
#include "comm/collectives.h"

#include "comm/mpi_status.h"
#include "comm/process.h"

#include <string.h>

wefft_status wf_allreduce(MPI_Comm comm, void *values, int count, MPI_Datatype type,
                          MPI_Op operation) {
    if (wf_comm_is_local(comm))
        return WEFFT_OK;
    return wf_mpi_status(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, comm),
                         "MPI_Allreduce");
}

wefft_status wf_broadcast(MPI_Comm comm, void *data, int bytes, int root) {
    if (wf_comm_is_local(comm))
        return WEFFT_OK;
    return wf_mpi_status(MPI_Bcast(data, bytes, MPI_BYTE, root, comm), "MPI_Bcast");
}

wefft_status wf_allgather(MPI_Comm comm, const void *mine, int bytes, void *all) {
    if (wf_comm_is_local(comm)) {
        memcpy(all, mine, (size_t)bytes);
        return WEFFT_OK;
    }
    return wf_mpi_status(MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm),
                         "MPI_Allgather");
}
