/* The calls of the transport "p2p", which has a table for each platform. */
#ifndef WF_TRANSPORT_MPI_P2P_H
#define WF_TRANSPORT_MPI_P2P_H

#include "transport/transport.h"

wefft_status wf_p2p_open(const wf_transport_setup *setup, void **state);
void wf_p2p_close(void *state);
wefft_status wf_p2p_expect(void *state, const wf_step *step);
wefft_status wf_p2p_may_store(void *state, const wf_step *step, int chunk, bool *yes);
wefft_status wf_p2p_stored(void *state, const wf_step *step, int chunk);
wefft_status wf_p2p_finish(void *state, const wf_step *step, bool *yes);

#endif
