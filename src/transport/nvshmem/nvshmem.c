/* The nvshmem transport: puts into the symmetric heap, between barriers on the stream.
 *
 * A user's target lies anywhere in the heap, and elsewhere on each rank and in each run. Where an
 * exchange lands there, the receivers first tell their senders where, in small MPI messages. */
#include "comm/agree.h"
#include "transport/common/addresses.h"
#include "transport/gpu/pipeline.h"
#include "transport/nvshmem/nvshmem_heap.h"

#include <stdlib.h>

typedef struct {
    wf_pipeline pipeline;
    wf_addresses addresses;
    int is_unpacked[WF_MOST_STEPS]; /* by step number: on any rank */
    /* Targets, as distances from the heap's origin. */
    int64_t own_target;
    int64_t *targets; /* by rank */
    wf_queues peers;
    wf_throttle sends, receives; /* of those */
} nvshmem_state;

static char *symmetric_address(const nvshmem_state *self, wf_address address, int peer) {
    char *start = address.buffer == WF_TO ? wf_nvshmem.origin + self->targets[peer]
                                          : self->pipeline.setup->workspace;
    return start + address.offset;
}

/* Unless someone unpacks a transfer, nobody needs it before the last one has arrived as well. */
static wefft_status enqueue(void *state, const wf_pipeline_transfer *transfer) {
    const nvshmem_state *self = state;
    const wf_transport_setup *setup = self->pipeline.setup;
    int number = transfer->step->number;
    const wf_address *destinations = self->addresses.of_step[number];
    for (const wf_piece *piece = transfer->pieces; piece != transfer->pieces_end; piece++)
        if (piece->route == WF_ROUTE_MESSAGE)
            wf_nvshmem.nvshmemx_putmem_nbi_on_stream(
                symmetric_address(self, destinations[piece - transfer->step->sweep.pieces],
                                  piece->peer),
                setup->buffers[piece->buffer] + piece->offset, (size_t)piece->bytes, piece->peer,
                wf_nvshmem.stream);
    if (self->is_unpacked[number] || transfer->number == self->pipeline.count[number] - 1)
        wf_nvshmem.nvshmemx_barrier_all_on_stream(wf_nvshmem.stream);
    else
        wf_nvshmem.nvshmemx_quiet_on_stream(wf_nvshmem.stream);
    return WEFFT_OK;
}

static wefft_status prepare(nvshmem_state *self) {
    const wf_transport_setup *setup = self->pipeline.setup;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        for (int64_t i = 0; step && i < step->receive_count; i++)
            self->is_unpacked[number] |= step->receives[i].packed_buffer == WF_RECEIVE_BUFFER;
    }
    WF_TRY(wf_mpi_status(MPI_Allreduce(MPI_IN_PLACE, self->is_unpacked, WF_MOST_STEPS, MPI_INT,
                                       MPI_LOR, setup->team->comm),
                         "MPI_Allreduce"));
    self->targets = calloc((size_t)setup->team->size, sizeof *self->targets);
    return self->targets ? wf_queues_open(setup, WF_EACH_PEER, &self->peers)
                         : wf_out_of_memory("the nvshmem transport");
}

static wefft_status open_nvshmem(const wf_transport_setup *setup, void **state) {
    WF_TRY(wf_pipeline_open(setup, wf_nvshmem.stream, enqueue, sizeof(nvshmem_state), state));
    nvshmem_state *self = *state;
    WF_TRY(wf_agree(setup->team->comm, prepare(self)));
    return wf_addresses_exchange(setup, WF_OF_PIECES, &self->addresses);
}

static void close_nvshmem(void *state) {
    nvshmem_state *self = state;
    if (!self)
        return;
    wf_addresses_free(&self->addresses);
    free(self->targets);
    wf_queues_close(&self->peers);
    wf_pipeline_close(self);
}

static int post_target(void *state, const wf_throttle *throttle, const wf_message *message,
                       MPI_Request *request) {
    nvshmem_state *self = state;
    int64_t *target = throttle->sends ? &self->own_target : &self->targets[message->peer];
    return wf_throttle_post(throttle, message, target, sizeof *target, request);
}

static wefft_status test_targets(nvshmem_state *self, bool *are_told) {
    wefft_status status = wf_throttle_advance(&self->receives, 1, post_target, self);
    wf_note(&status, wf_throttle_advance(&self->sends, 1, post_target, self));
    *are_told = wf_throttle_is_done(&self->receives) && wf_throttle_is_done(&self->sends);
    return status;
}

static wefft_status tell_targets(nvshmem_state *self, const wf_step *step) {
    const wf_transport_setup *setup = self->pipeline.setup;
    const wf_queue *peers = self->peers.of_step[step->number];
    self->own_target = (intptr_t)setup->buffers[WF_TO] - (intptr_t)wf_nvshmem.origin;
    wf_throttle_begin_sends(&self->sends, setup->team, WF_TAG_READY, peers[WF_OF_RECEIVES]);
    wf_throttle_begin_receives(&self->receives, setup->team, WF_TAG_READY, peers[WF_OF_PIECES]);
    bool are_told = false;
    return test_targets(self, &are_told);
}

/* Past the barrier, every rank's destination array and receive buffer are free. */
static wefft_status expect(void *state, const wf_step *step) {
    nvshmem_state *self = state;
    wefft_status told = step->destination == WF_TO ? tell_targets(self, step) : WEFFT_OK;
    wefft_status status = wf_pipeline_expect(state, step);
    wf_nvshmem.nvshmemx_sync_all_on_stream(wf_nvshmem.stream);
    return status == WEFFT_OK ? told : status;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    wefft_status told = test_targets(state, yes);
    wefft_status status = *yes ? wf_pipeline_may_store(state, step, chunk, yes) : WEFFT_OK;
    return status == WEFFT_OK ? told : status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    wefft_status told = test_targets(state, yes);
    wefft_status status = *yes ? wf_pipeline_finish(state, step, yes) : WEFFT_OK;
    return status == WEFFT_OK ? told : status;
}

const wf_transport wf_nvshmem_transport = {
    .capabilities = {.uses_receive_buffer = true},
    .allocator = &wf_symmetric_allocator,
    .needs_allocator = true,
    .is_symmetric = true,
    .reaches_arrays = true,
    .keeps_start_order = true,
    .probe = wf_nvshmem_load,
    .check = wf_nvshmem_join,
    .open = open_nvshmem,
    .close = close_nvshmem,
    .expect = expect,
    .may_store = may_store,
    .stored = wf_pipeline_stored,
    .finish = finish,
};
