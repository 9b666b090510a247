/* MPI knows nothing of streams. This synchronisation tells a transport how far the platform has
 * really got with an exchange, so that MPI is handed no memory that a kernel still uses. */
#ifndef WF_TRANSPORT_MPI_STREAM_SYNC_H
#define WF_TRANSPORT_MPI_STREAM_SYNC_H

#include "transport/transport.h"

/* Begins zeroed, but for `setup`. */
typedef struct {
    const wf_transport_setup *setup;
    wf_event expected, stored[WF_MOST_SEND_SLOTS];
    bool
        is_open; /* the earlier sweeps are done with the destination array and the receive buffer */
    int begun, complete; /* chunks; at most WF_MOST_SEND_SLOTS are in between */
} wf_stream_sync;

/* For the transport's calls of the same names. */
wefft_status wf_stream_sync_expect(wf_stream_sync *stream_sync);
wefft_status wf_stream_sync_stored(wf_stream_sync *stream_sync);

/* Brings `is_open` and `complete` up to date. A failure moves them on too. */
wefft_status wf_stream_sync_poll(wf_stream_sync *stream_sync);

void wf_stream_sync_close(wf_stream_sync *stream_sync);

#endif
