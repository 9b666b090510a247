/* What the transports over MPI's all-to-alls share. Each chunk of an exchange is one call, or
 * several where the message limit cuts its subarrays. */
#ifndef WF_TRANSPORT_MPI_COLLECTIVE_H
#define WF_TRANSPORT_MPI_COLLECTIVE_H

#include "transport/mpi/alltoall_call.h"
#include "transport/transport.h"

/* A call takes the `preferred` variant if all its ranks' subarrays suit that, and else
 * WF_ALLTOALLW. */
wefft_status wf_collective_open(const wf_transport_setup *setup, wf_alltoall_variant preferred,
                                void **state);

/* The same for the transport "alltoall", which has a table for each platform. */
wefft_status wf_alltoall_open(const wf_transport_setup *setup, void **state);

/* The other calls of a wf_transport. */
void wf_collective_close(void *state);
wefft_status wf_collective_bind(void *state, wefft_direction direction);
wefft_status wf_collective_expect(void *state, const wf_step *step);
wefft_status wf_collective_may_store(void *state, const wf_step *step, int chunk, bool *yes);
wefft_status wf_collective_stored(void *state, const wf_step *step, int chunk);
wefft_status wf_collective_finish(void *state, const wf_step *step, bool *yes);
int wf_collective_arrived(void *state, const wf_step *step);

#endif
