/* For one-sided transports: where each message is to be put at its receiver. */
#ifndef WF_TRANSPORT_ADDRESSES_H
#define WF_TRANSPORT_ADDRESSES_H

#include "transport/transport.h"

/* The receiver's packed_buffer and packed_offset. */
typedef struct {
    int64_t buffer;
    int64_t offset; /* from the start of its workspace, or of its target for WF_TO */
} wf_destination;

typedef struct {
    wf_destination *of_piece[WF_MOST_STEPS]; /* by step number, and then like the step's pieces */
} wf_addresses;

/* Collective, with an agreed status. Whatever that is, they are passed to wf_addresses_free. */
wefft_status wf_addresses_exchange(const wf_transport_setup *setup, wf_addresses *addresses);

/* Valid on zeroed addresses. */
void wf_addresses_free(wf_addresses *addresses);

#endif
