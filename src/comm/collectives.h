/* MPI's blocking collectives, over one of a team's communicators. They take the MPI_COMM_NULL of a
 * local team as one rank, and then make no call to MPI. Their status is this rank's own. */
#ifndef WF_COMM_COLLECTIVES_H
#define WF_COMM_COLLECTIVES_H

#include <wefft.h>

/* In place. */
wefft_status wf_allreduce(MPI_Comm comm, void *values, int count, MPI_Datatype type,
                          MPI_Op operation);

wefft_status wf_broadcast(MPI_Comm comm, void *data, int bytes, int root);

/* `bytes` are those of one rank. */
wefft_status wf_allgather(MPI_Comm comm, const void *mine, int bytes, void *all);

#endif
