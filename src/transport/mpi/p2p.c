/* Transport "p2p": each chunk's pieces leave as messages while the next chunk is computed, and are
 * received straight into the destination array. One that is scattered there takes a datatype on the
 * host, and the receive buffer on a GPU, where datatypes are slow. */
#include "transport/mpi/p2p.h"

#include "comm/agree.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/common/throttle.h"
#include "transport/common/unpacker.h"
#include "transport/mpi/stream_sync.h"
#include "transport/mpi/view_type.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const wf_transport_setup *setup;
    wf_stream_sync stream_sync;
    wf_unpacker *unpacker;
    wf_queues queues;
    /* The exchange at hand. */
    const wf_step *step;
    wf_throttle sends, receives;
} p2p_state;

static wefft_status build(const wf_transport_setup *setup, void **state) {
    p2p_state *self = *state = calloc(1, sizeof *self);
    if (!self)
        return wf_out_of_memory("a plan");
    self->setup = self->stream_sync.setup = setup;
    WF_TRY(wf_queues_open(setup, WF_EACH_MESSAGE, &self->queues));
    return wf_unpacker_open(setup, &self->unpacker);
}

wefft_status wf_p2p_open(const wf_transport_setup *setup, void **state) {
    return wf_agree(setup->team->comm, build(setup, state));
}

void wf_p2p_close(void *state) {
    p2p_state *self = state;
    if (!self)
        return;
    wf_stream_sync_close(&self->stream_sync);
    wf_unpacker_close(self->unpacker);
    wf_queues_close(&self->queues);
    free(self);
}

static int post_receive(void *state, const wf_throttle *throttle, const wf_message *message,
                        MPI_Request *request) {
    const p2p_state *self = state;
    const wf_step *step = self->step;
    const wf_receive *receive = &step->receives[message->index];
    char *to = self->setup->buffers[receive->packed_buffer] + receive->packed_offset;
    if (receive->verbatim || receive->packed_buffer == WF_RECEIVE_BUFFER)
        return wf_throttle_post(throttle, message, to, message->bytes, request);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int code = wf_view_type(&receive->view, &step->wire_order,
                            wf_element_bytes(step->sweep.target_type), &type);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Type_commit(&type);
    if (code == MPI_SUCCESS)
        code = MPI_Irecv(to, 1, type, message->peer, throttle->tag, throttle->team->comm, request);
    MPI_Type_free(&type);
    return code;
}

static int post_send(void *state, const wf_throttle *throttle, const wf_message *message,
                     MPI_Request *request) {
    const p2p_state *self = state;
    char *from =
        self->setup->buffers[WF_SEND_BUFFER] + self->step->sweep.pieces[message->index].offset;
    return wf_throttle_post(throttle, message, from, message->bytes, request);
}

/* A failure cuts it short, and the next call goes on behind what failed. */
static wefft_status advance(p2p_state *self) {
    WF_TRY(wf_stream_sync_poll(&self->stream_sync));
    if (!self->stream_sync.is_open)
        return WEFFT_OK;
    int64_t unpacked = self->receives.completed;
    WF_TRY(wf_throttle_advance(&self->receives, INT_MAX, post_receive, self));
    WF_TRY(wf_throttle_advance(&self->sends, self->stream_sync.complete, post_send, self));
    for (; unpacked < self->receives.completed; unpacked++) {
        int64_t index = self->receives.queue.at[unpacked].index;
        WF_TRY(wf_unpack(self->unpacker, self->step, index, index + 1));
    }
    return WEFFT_OK;
}

static bool has_sent(const p2p_state *self, int chunks) {
    return self->stream_sync.complete >= chunks && wf_throttle_has_passed(&self->sends, chunks);
}

wefft_status wf_p2p_expect(void *state, const wf_step *step) {
    p2p_state *self = state;
    const wf_team *team = self->setup->team;
    const wf_queue *queues = self->queues.of_step[step->number];
    self->step = step;
    wf_throttle_begin_sends(&self->sends, team, WF_TAG_DATA, queues[WF_OF_PIECES]);
    wf_throttle_begin_receives(&self->receives, team, WF_TAG_DATA, queues[WF_OF_RECEIVES]);
    WF_TRY(wf_stream_sync_expect(&self->stream_sync));
    return advance(self);
}

wefft_status wf_p2p_may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    wefft_status status = advance(state);
    *yes = has_sent(state, chunk - (int)wf_max(step->send_slots, 1) + 1);
    return status;
}

wefft_status wf_p2p_stored(void *state, const wf_step *step, int chunk) {
    (void)step, (void)chunk;
    p2p_state *self = state;
    WF_TRY(wf_stream_sync_stored(&self->stream_sync));
    return advance(self);
}

wefft_status wf_p2p_finish(void *state, const wf_step *step, bool *yes) {
    p2p_state *self = state;
    wefft_status status = advance(self);
    *yes = has_sent(self, step->sweep.chunk_count) && wf_throttle_is_done(&self->receives);
    return status;
}

static int arrived(void *state, const wf_step *step) {
    (void)step;
    const wf_throttle *receives = &((const p2p_state *)state)->receives;
    return wf_throttle_is_done(receives) ? INT_MAX : receives->queue.at[receives->completed].chunk;
}

const wf_transport wf_p2p_transport = {
    .capabilities.receives_anywhere = true,
    .open = wf_p2p_open,
    .close = wf_p2p_close,
    .expect = wf_p2p_expect,
    .may_store = wf_p2p_may_store,
    .stored = wf_p2p_stored,
    .finish = wf_p2p_finish,
    .arrived = arrived,
};
