/* Unpacking the messages that were received into WF_RECEIVE_BUFFER, on either platform. */
#ifndef WF_TRANSPORT_COMMON_UNPACKER_H
#define WF_TRANSPORT_COMMON_UNPACKER_H

#include "transport/transport.h"

typedef struct wf_unpacker wf_unpacker;

/* Local. Whatever the status, *unpacker is passed to wf_unpacker_close. */
wefft_status wf_unpacker_open(const wf_transport_setup *setup, wf_unpacker **unpacker);

/* Takes NULL. */
void wf_unpacker_close(wf_unpacker *unpacker);

/* Copies those of the step's receives [first, end) that lie in WF_RECEIVE_BUFFER into the
 * destination array. On a GPU it puts that on the plan's stream. */
wefft_status wf_unpack(wf_unpacker *unpacker, const wf_step *step, int64_t first, int64_t end);

#endif
