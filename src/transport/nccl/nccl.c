/* The nccl transport: each transfer is one group of sends and receives.
 *
 * The allocator's memory is registered with the main communicator, which lets NCCL skip its own
 * buffers. */
#include "comm/agree.h"
#include "comm/collectives.h"
#include "transport/gpu/pipeline.h"
#include "transport/gpu/watch.h"
#include "transport/nccl/nccl_network.h"

enum { GREETING_BYTES = 64 };

/* ---- Memory ---- */

static wefft_status allocate_here(wf_allocation *allocation, size_t bytes) {
    wf_network *network = wf_network_of(&allocation->team);
    void *address = NULL;
    WF_TRY(wf_network_hear(network));
    if (WF_NCCL(ncclMemAlloc, &address, bytes) != WEFFT_OK)
        return wf_fail(WEFFT_NO_MEMORY, "cannot allocate %zu bytes of memory on the GPU: %s", bytes,
                       wefft_error_message());
    allocation->memory = (wf_memory){address, bytes, network->context};
    WF_TRY(WF_NCCL(ncclCommRegister, network->comms[WF_MAIN_COMM], address, bytes,
                   &allocation->state));
    return wf_network_complete(network, WEFFT_OK);
}

static wefft_status allocate(wf_allocation *allocation, void *context, size_t bytes) {
    (void)context;
    return wf_agree(allocation->team.comm, allocate_here(allocation, bytes));
}

static void release(wf_allocation *allocation) {
    wf_network *network = wf_network_of(&allocation->team);
    wf_memory *memory = &allocation->memory;
    if (!memory->address || wf_cuda.cuCtxPushCurrent(memory->owner) != CUDA_SUCCESS)
        return;
    wf_network_drain(network);
    (void)wf_notice_fault(wf_driver_status(wf_cuda.cuCtxSynchronize(), "cuCtxSynchronize"));
    /* Deregistering talks to the peers, which after MPI_Finalize may have ended. */
    if (allocation->state && network->comms[WF_MAIN_COMM] && wf_mpi_is_alive())
        wf_nccl.ncclCommDeregister(network->comms[WF_MAIN_COMM], allocation->state);
    wf_nccl.ncclMemFree(memory->address);
    CUcontext popped = NULL;
    wf_cuda.cuCtxPopCurrent(&popped);
}

static const wf_allocator allocator = {allocate, release};

/* ---- Plans ---- */

typedef struct {
    wf_pipeline pipeline;
    wf_network *network;
    wf_nccl_comm_id comm;
    wf_watcher watcher;
} nccl_state;

static wefft_status add_messages(const nccl_state *self, const wf_pipeline_transfer *transfer) {
    char *const *buffers = self->pipeline.setup->buffers;
    ncclComm_t comm = self->network->comms[self->comm];
    for (const wf_piece *piece = transfer->pieces; piece != transfer->pieces_end; piece++)
        if (piece->route == WF_ROUTE_MESSAGE)
            WF_TRY(WF_NCCL(ncclSend, buffers[piece->buffer] + piece->offset, (size_t)piece->bytes,
                           ncclChar, piece->peer, comm, self->pipeline.stream));
    for (const wf_receive *receive = transfer->receives; receive != transfer->receives_end;
         receive++)
        if (receive->route == WF_ROUTE_MESSAGE)
            WF_TRY(WF_NCCL(ncclRecv, buffers[receive->packed_buffer] + receive->packed_offset,
                           (size_t)receive->bytes, ncclChar, receive->peer, comm,
                           self->pipeline.stream));
    return WEFFT_OK;
}

/* The transfer is on the stream only once its group has taken effect. */
static wefft_status enqueue(void *state, const wf_pipeline_transfer *transfer) {
    const nccl_state *self = state;
    WF_TRY(wf_network_hear(self->network));
    wf_nccl.ncclGroupStart();
    return wf_network_complete(self->network, wf_nccl_end_group(add_messages(self, transfer)));
}

static bool receives_into_target(const wf_transport_setup *setup) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        for (int64_t i = 0; step && i < step->receive_count; i++)
            if (step->receives[i].route == WF_ROUTE_MESSAGE &&
                step->receives[i].packed_buffer == WF_TO)
                return true;
    }
    return false;
}

/* The workspaces may be any memory, and a target that takes messages may be the allocator's. */
static wefft_status choose_comm(nccl_state *self) {
    const wf_transport_setup *setup = self->pipeline.setup;
    const wf_allocation *home = setup->allocation;
    bool is_registered =
        home && home->allocator == &allocator && wf_network_of(&home->team) == self->network;
    int meets[2] = {is_registered || receives_into_target(setup), !is_registered};
    wefft_status status = wf_allreduce(setup->team->comm, meets, 2, MPI_INT, MPI_LOR);
    self->comm = meets[0] && meets[1] ? WF_BARE_COMM : WF_MAIN_COMM;
    return wf_agree(setup->team->comm, status);
}

static void mark_peers(const wf_transport_setup *setup, wf_pattern_peer *peers) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        for (int64_t i = 0; step && i < step->sweep.piece_count; i++)
            if (step->sweep.pieces[i].route == WF_ROUTE_MESSAGE)
                peers[step->sweep.pieces[i].peer].is_sent_to = true;
        for (int64_t i = 0; step && i < step->receive_count; i++)
            if (step->receives[i].route == WF_ROUTE_MESSAGE)
                peers[step->receives[i].peer].is_heard_from = true;
    }
}

/* A connection may wait, or fail, and neither must happen in a run. */
static wefft_status greet_peers(const nccl_state *self) {
    const wf_transport_setup *setup = self->pipeline.setup;
    wf_pattern pattern;
    wefft_status status =
        wf_agree(setup->team->comm, wf_pattern_open(setup->team, setup->context, &pattern));
    if (status == WEFFT_OK) {
        mark_peers(setup, pattern.peers);
        status = wf_network_connect(self->network, self->comm, &pattern, GREETING_BYTES);
    }
    wf_pattern_close(&pattern);
    return status;
}

static void announce_fault(void *state) {
    wf_set_message("work on this rank's GPU has faulted");
    wf_network_give_up(((nccl_state *)state)->network);
}

static wefft_status hear_of_faults(void *state) {
    return wf_network_hear(((nccl_state *)state)->network);
}

static void await_transfers(void *state) {
    const nccl_state *self = state;
    for (int i = 0; i < WF_TRANSFERS_UNDER_WAY; i++)
        wf_network_await(self->network, self->pipeline.travelled[i]);
}

static wefft_status open_nccl(const wf_transport_setup *setup, void **state) {
    wf_network *network = wf_network_of(setup->team);
    WF_TRY(wf_pipeline_open(setup, network->stream, enqueue, sizeof(nccl_state), state));
    nccl_state *self = *state;
    self->network = network;
    WF_TRY(choose_comm(self));
    WF_TRY(greet_peers(self));
    self->watcher = (wf_watcher){setup->context, self, announce_fault, hear_of_faults,
                                 .await = await_transfers};
    wf_watch_for_faults(&self->watcher);
    return WEFFT_OK;
}

static void close_nccl(void *state) {
    nccl_state *self = state;
    if (!self)
        return;
    wf_watched_drain(self->pipeline.setup->context);
    wf_watcher_remove(&self->watcher);
    wf_pipeline_close(self);
}

const wf_transport wf_nccl_transport = {
    .capabilities = {.uses_receive_buffer = true},
    .allocator = &allocator,
    .reaches_arrays = true,
    .keeps_start_order = true,
    .probe = wf_nccl_load,
    .check = wf_network_check,
    .open = open_nccl,
    .close = close_nccl,
    .expect = wf_pipeline_expect,
    .may_store = wf_pipeline_may_store,
    .stored = wf_pipeline_stored,
    .finish = wf_pipeline_finish,
};
