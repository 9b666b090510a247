/* MPI knows nothing of streams. A gate tells a transport how far the platform has really got with
 * an exchange, so that MPI is handed no memory that a kernel still uses. */
#ifndef WF_TRANSPORT_GATE_H
#define WF_TRANSPORT_GATE_H

#include "transport/transport.h"

/* Begins zeroed, but for `setup`. */
typedef struct {
    const wf_transport_setup *setup;
    wf_event expected, stored[WF_MOST_SEND_SLOTS];
    bool
        is_open; /* the earlier sweeps are done with the destination array and the receive buffer */
    int begun, complete; /* chunks; at most WF_MOST_SEND_SLOTS are in between */
} wf_gate;

/* For the transport's calls of the same names. */
wefft_status wf_gate_expect(wf_gate *gate);
wefft_status wf_gate_stored(wf_gate *gate);

/* Brings `is_open` and `complete` up to date. A failure moves them on too. */
wefft_status wf_gate_poll(wf_gate *gate);

void wf_gate_close(wf_gate *gate);

#endif
