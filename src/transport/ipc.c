/* The ipc transport: kernels store straight into the memory of the node's other ranks.
 *
 * A rank's stream writes the number of each exchange into shared host memory twice: when its
 * landing array may be written, and when its pieces are stored. Its peers' streams wait for that
 * number. The driver cannot see this order, so the hosts tell each other on the board when they
 * have issued a write, and no wait is ever issued before it. No host waits for a GPU.
 *
 * Interprocess events would do the same, but for them the driver makes a file in /dev/shm that
 * outlives the process. */
#include "comm/agree.h"
#include "core/sizes.h"
#include "cuda/device.h"
#include "transport/board.h"
#include "transport/segments.h"
#include "transport/transport.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef enum { EXPECTS, HAS_STORED, SIGNALS } signal_id;

/* The driver packs smaller allocations together, and a handle would export all of them. */
enum { EXPORT_UNIT = 2 << 20 };

/* The last exchange in which a rank's stream has given each signal. Waits compare cyclically. */
typedef struct {
    _Alignas(128) _Atomic uint32_t exchange[SIGNALS];
} progress;

typedef struct {
    const wf_team *team;
    wf_device *device;
    wf_board *board;

    wf_segments segments;
    progress *of_rank;            /* in the first of those, once it is registered; by node index */
    CUdeviceptr on_device;        /* the same memory */
    uint32_t (*awaited)[SIGNALS]; /* what this rank's stream has last waited for, by node index */
    uint32_t exchange;
    bool may_store;
} ipc_state;

static CUdeviceptr signal_address(const ipc_state *self, int node_index, signal_id signal) {
    return self->on_device + (size_t)node_index * sizeof(progress) + signal * sizeof(uint32_t);
}

/* The stream makes its earlier stores visible first. If it cannot write, the host does once the
 * stream is idle, or else the peers' GPUs would wait for ever. */
static wefft_status give_signal(ipc_state *self, signal_id signal) {
    int index = wf_team_node_index(self->team, self->team->rank);
    wefft_status status = WF_DRIVER(cuStreamWriteValue32, wf_device_stream(self->device),
                                    signal_address(self, index, signal), self->exchange,
                                    CU_STREAM_WRITE_VALUE_DEFAULT);
    if (status != WEFFT_OK) {
        wf_device_drain(self->device);
        self->of_rank[index].exchange[signal] = self->exchange;
    }
    return status;
}

static wefft_status issue_wait(const ipc_state *self, int node_index, signal_id signal) {
    return WF_DRIVER(cuStreamWaitValue32, wf_device_stream(self->device),
                     signal_address(self, node_index, signal), self->exchange,
                     CU_STREAM_WAIT_VALUE_GEQ);
}

static wefft_status await(ipc_state *self, int peer, signal_id signal) {
    int index = wf_team_node_index(self->team, peer);
    if (self->awaited[index][signal] == self->exchange)
        return WEFFT_OK;
    self->awaited[index][signal] = self->exchange;
    return issue_wait(self, index, signal);
}

static wefft_status await_receivers(ipc_state *self, const wf_step *step) {
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_DIRECT)
            WF_TRY(await(self, step->sweep.pieces[i].peer, EXPECTS));
    return WEFFT_OK;
}

static wefft_status await_senders(ipc_state *self, const wf_step *step) {
    for (int64_t i = 0; i < step->arrival_count; i++)
        if (step->arrivals[i].route == WF_ROUTE_DIRECT)
            WF_TRY(await(self, step->arrivals[i].peer, HAS_STORED));
    return WEFFT_OK;
}

/* A refusal by the driver is a reason to turn to messages; a lack of memory is not. */
static wefft_status agree_on_sharing(const wf_team *team, wefft_status status) {
    if (status == WEFFT_FAILED)
        status = wf_fail(WEFFT_UNSUPPORTED, "ranks cannot share GPU memory by CUDA IPC: %s",
                         wefft_error_message());
    return wf_agree(team->comm, status);
}

static wefft_status export_part(wf_allocation *allocation, const wf_device *device, size_t bytes,
                                CUipcMemHandle *handle) {
    size_t whole_units = (size_t)wf_round_up((int64_t)bytes, EXPORT_UNIT);
    WF_TRY(wf_device_allocate(device, whole_units, &allocation->memory));
    allocation->memory.bytes = bytes;
    return WF_DRIVER(cuIpcGetMemHandle, handle, wf_device_pointer(allocation->memory.address));
}

static wefft_status import_parts(wf_allocation *allocation, const CUipcMemHandle *handles) {
    const wf_team *team = &allocation->team;
    for (int i = 0; i < team->node_size; i++) {
        CUdeviceptr part = wf_device_pointer(allocation->memory.address);
        if (team->node_ranks[i] != team->rank)
            WF_TRY(WF_DRIVER(cuIpcOpenMemHandle, &part, handles[i],
                             CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
        allocation->mappings[i] = wf_device_address(part);
    }
    return WEFFT_OK;
}

static wefft_status allocate(wf_allocation *allocation, void *context, size_t bytes) {
    const wf_team *team = &allocation->team;
    CUipcMemHandle mine = {0};
    CUipcMemHandle *handles = calloc((size_t)team->node_size, sizeof mine);
    wefft_status status =
        agree_on_sharing(team, handles ? export_part(allocation, context, bytes, &mine)
                                       : wf_out_of_memory("an allocation"));
    if (status == WEFFT_OK)
        status = wf_agree(team->comm, wf_team_gather_node(team, &mine, sizeof mine, handles));
    if (status == WEFFT_OK)
        status = agree_on_sharing(team, import_parts(allocation, handles));
    free(handles);
    return status;
}

static void release(wf_allocation *allocation) {
    const wf_team *team = &allocation->team;
    if (allocation->memory.address &&
        wf_cuda.cuCtxPushCurrent(allocation->memory.owner) == CUDA_SUCCESS) {
        wf_cuda.cuCtxSynchronize();
        for (int i = 0; i < team->node_size; i++)
            if (allocation->mappings[i] && team->node_ranks[i] != team->rank)
                wf_cuda.cuIpcCloseMemHandle(wf_device_pointer(allocation->mappings[i]));
        CUcontext popped = NULL;
        wf_cuda.cuCtxPopCurrent(&popped);
    }
    if (wf_mpi_is_alive()) /* what was exported must outlive its last import */
        MPI_Barrier(team->host_comm);
    wf_device_release(&allocation->memory);
}

static wefft_status register_progress(ipc_state *self) {
    self->awaited = calloc((size_t)self->team->node_size, sizeof *self->awaited);
    if (!self->awaited)
        return wf_out_of_memory("the ipc transport");
    const wf_segment *first = &self->segments.of_rank[0];
    WF_TRY(
        WF_DRIVER(cuMemHostRegister, first->address, first->bytes, CU_MEMHOSTREGISTER_DEVICEMAP));
    self->of_rank = (progress *)first->address;
    WF_TRY(WF_DRIVER(cuMemHostGetDevicePointer, &self->on_device, self->of_rank, 0));
    /* Not every device can wait for a value. This one, zero, is there already. */
    return issue_wait(self, wf_team_node_index(self->team, self->team->rank), EXPECTS);
}

static wefft_status open_ipc(const wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    ipc_state *self = *state = calloc(1, sizeof *self);
    WF_TRY(wf_agree(team->comm, self ? WEFFT_OK : wf_out_of_memory("the ipc transport")));
    *self = (ipc_state){.team = team, .device = setup->context};
    WF_TRY(wf_board_open(setup, &self->board));
    WF_TRY(wf_segments_open_one(team, (size_t)team->node_size * sizeof(progress), &self->segments));
    return agree_on_sharing(team, register_progress(self));
}

static void close_ipc(void *state) {
    ipc_state *self = state;
    if (!self)
        return;
    if (self->of_rank) {
        wf_device_drain(self->device);
        wf_cuda.cuMemHostUnregister(self->of_rank);
    }
    wf_segments_close(&self->segments);
    wf_board_close(self->board);
    free(self->awaited);
    free(self);
}

static char *peer_landing(void *state, int peer) {
    const ipc_state *self = state;
    return wf_board_landing(self->board, peer);
}

static wefft_status expect(void *state, const wf_step *step) {
    ipc_state *self = state;
    self->exchange++;
    self->may_store = false;
    wefft_status status = give_signal(self, EXPECTS);
    wf_board_expect(self->board, step);
    return status;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    (void)chunk;
    ipc_state *self = state;
    bool was_allowed = self->may_store;
    *yes = self->may_store = was_allowed || wf_board_all_expect(self->board, step);
    return *yes && !was_allowed ? await_receivers(self, step) : WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    if (chunk < step->sweep.chunk_count - 1)
        return WEFFT_OK;
    ipc_state *self = state;
    wefft_status status = give_signal(self, HAS_STORED);
    wf_board_stored(self->board);
    return status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    ipc_state *self = state;
    *yes = wf_board_all_stored(self->board, step);
    return *yes ? await_senders(self, step) : WEFFT_OK;
}

static const wf_allocator allocator = {allocate, release};

const wf_transport wf_ipc_transport = {
    .allocator = &allocator,
    .needs_allocator = true,
    .reaches_arrays = true,
    .probe = wf_probe_driver,
    .open = open_ipc,
    .close = close_ipc,
    .peer_landing = peer_landing,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
