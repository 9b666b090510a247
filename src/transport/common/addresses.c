/* One end of every message tells the other its address, in the messages' own order. */
#include "transport/common/addresses.h"

#include "comm/agree.h"
#include "comm/handshake.h"
#include "core/error.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const wf_transport_setup *setup;
    const wf_step *step;
    wf_message_list list;
    wf_address *learnt;
    wf_address told[WF_THROTTLE_SIZE]; /* like the throttle's requests */
} exchange;

static wf_address own_address(const exchange *self, int64_t index) {
    const wf_transport_setup *setup = self->setup;
    if (self->list == WF_OF_PIECES) {
        const wf_receive *receive = &self->step->receives[index];
        return (wf_address){receive->packed_buffer, wf_receive_offset(setup, receive)};
    }
    return (wf_address){WF_SEND_BUFFER, setup->buffers[WF_SEND_BUFFER] - setup->workspace +
                                            self->step->sweep.pieces[index].offset};
}

static int post(void *state, const wf_throttle *throttle, const wf_message *message,
                MPI_Request *request) {
    exchange *self = state;
    wf_address *address =
        throttle->sends ? &self->told[request - throttle->requests] : &self->learnt[message->index];
    if (throttle->sends)
        *address = own_address(self, message->index);
    return wf_throttle_post(throttle, message, address, sizeof *address, request);
}

static wefft_status run_exchange(exchange *self, const wf_queue queues[WF_MESSAGE_LISTS]) {
    const wf_team *team = self->setup->team;
    wf_throttle sends, receives;
    wf_throttle_begin_sends(&sends, team, WF_TAG_READY, queues[!self->list]);
    wf_throttle_begin_receives(&receives, team, WF_TAG_READY, queues[self->list]);
    wefft_status status = WEFFT_OK;
    for (int polls = 0; !wf_throttle_is_done(&sends) || !wf_throttle_is_done(&receives);
         wf_idle(&polls)) {
        wf_note(&status, wf_throttle_advance(&receives, INT_MAX, post, self));
        wf_note(&status, wf_throttle_advance(&sends, INT_MAX, post, self));
    }
    return status;
}

static wefft_status make_room(const wf_transport_setup *setup, wf_message_list list,
                              wf_addresses *addresses) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        if (!step)
            continue;
        int64_t length = list == WF_OF_PIECES ? step->sweep.piece_count : step->receive_count;
        addresses->of_step[number] = calloc((size_t)length + 1, sizeof(wf_address));
        if (!addresses->of_step[number])
            return wf_out_of_memory("a plan");
    }
    return WEFFT_OK;
}

wefft_status wf_addresses_exchange(const wf_transport_setup *setup, wf_message_list list,
                                   wf_addresses *addresses) {
    MPI_Comm comm = setup->team->comm;
    wf_queues queues;
    *addresses = (wf_addresses){0};
    wefft_status status = wf_queues_open(setup, WF_EACH_MESSAGE, &queues);
    status = wf_agree(comm, status == WEFFT_OK ? make_room(setup, list, addresses) : status);
    for (int number = 0; number < WF_MOST_STEPS && status == WEFFT_OK; number++) {
        exchange self = {setup, wf_exchange_at(setup, number), list,
                         .learnt = addresses->of_step[number]};
        if (self.step)
            status = wf_agree(comm, run_exchange(&self, queues.of_step[number]));
    }
    wf_queues_close(&queues);
    return status;
}

void wf_addresses_free(wf_addresses *addresses) {
    for (int number = 0; number < WF_MOST_STEPS; number++)
        free(addresses->of_step[number]);
    *addresses = (wf_addresses){0};
}
