/* Unpacking the messages that were received into WF_INBOX, on either platform. */
#ifndef WF_TRANSPORT_INBOX_H
#define WF_TRANSPORT_INBOX_H

#include "transport/transport.h"

typedef struct wf_inbox wf_inbox;

/* Local. Whatever the status, *inbox is passed to wf_inbox_close. */
wefft_status wf_inbox_open(const wf_transport_setup *setup, wf_inbox **inbox);

/* Takes NULL. */
void wf_inbox_close(wf_inbox *inbox);

/* Copies those of the step's arrivals [first, end) that lie in WF_INBOX into the landing array. On
 * a GPU it puts that on the plan's stream. */
wefft_status wf_inbox_unpack(wf_inbox *inbox, const wf_step *step, int64_t first, int64_t end);

#endif
