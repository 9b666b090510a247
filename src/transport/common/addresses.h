/* For one-sided transports: where each message lies at its other end. */
#ifndef WF_TRANSPORT_COMMON_ADDRESSES_H
#define WF_TRANSPORT_COMMON_ADDRESSES_H

#include "transport/common/throttle.h"

/* A receiver's packed_buffer and packed_offset, or a sender's place in its send buffer. */
typedef struct {
    int64_t buffer;
    int64_t offset; /* from the start of its workspace, or of its target for WF_TO */
} wf_address;

typedef struct {
    wf_address *of_step[WF_MOST_STEPS]; /* by step number, and then like that list */
} wf_addresses;

/* Collective, with an agreed status. A rank learns where its pieces go, or where its receives come
 * from. Whatever the status, the addresses are passed to wf_addresses_free. */
wefft_status wf_addresses_exchange(const wf_transport_setup *setup, wf_message_list list,
                                   wf_addresses *addresses);

/* Valid on zeroed addresses. */
void wf_addresses_free(wf_addresses *addresses);

#endif
