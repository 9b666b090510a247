/* The NCCL communicators that all plans and allocations over one MPI communicator share.
 *
 * They are non-blocking, so that a start or a connection that hangs can be aborted. A network that
 * has failed once is aborted for good. Calls are local unless they say otherwise. */
#ifndef WF_TRANSPORT_NCCL_NCCL_NETWORK_H
#define WF_TRANSPORT_NCCL_NCCL_NETWORK_H

#include "transport/gpu/pattern.h"
#include "transport/nccl/nccl_library.h"

/* NCCL forbids a mixture of registered and other memory. The second has none that is registered,
 * and is started for the first plan that would mix them. */
typedef enum { WF_MAIN_COMM, WF_BARE_COMM, WF_NCCL_COMMS } wf_nccl_comm_id;

typedef struct {
    CUcontext context;
    CUstream stream; /* of all plans' transfers */
    CUevent end;     /* of the work on that */
    ncclComm_t comms[WF_NCCL_COMMS];
    bool has_served;    /* the check has passed */
    wf_finding finding; /* why it has failed, if it has */
    bool has_notices;
    MPI_Comm notices; /* an empty message there says that its sender has aborted */
    int rank, size;
} wf_network;

/* The transport's check: starts the main communicator, and tries it on each kind of peer. */
wefft_status wf_network_check(const wf_team *team, void *context);

/* After a check that passed. */
static inline wf_network *wf_network_of(const wf_team *team) {
    return wf_team_attachment(team, WF_ATTACHED_NCCL)->value;
}

/* Collective, with an agreed status. Starts the communicator if need be, and sends patterns of
 * `bytes` between the marked peers. NCCL connects two ranks at their first message. */
wefft_status wf_network_connect(wf_network *network, wf_nccl_comm_id id, wf_pattern *pattern,
                                int64_t bytes);

/* Fails if the network has, here or on a rank whose notice has come. */
wefft_status wf_network_hear(wf_network *network);

/* Waits until the last call of NCCL's, which came to `status`, has taken effect. */
wefft_status wf_network_complete(wf_network *network, wefft_status status);

/* Wait for an event, or for the network's stream, unless the network fails. */
void wf_network_await(wf_network *network, CUevent event);
void wf_network_drain(wf_network *network);

/* Tells all ranks, and aborts. This thread's error message is the cause. */
void wf_network_give_up(wf_network *network);

#endif
