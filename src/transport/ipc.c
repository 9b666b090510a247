/* The ipc transport: kernels store straight into the memory of the node's other ranks.
 *
 * For each exchange of a run, a rank has two interprocess events: its landing array may be written,
 * and its pieces are stored. A wait sees only the records that were issued before it, so the hosts
 * tell each other on the board when they have issued theirs. No host ever waits for a GPU. The
 * handshake that closes a run keeps a wait from catching the next run's record. The next group of
 * fields needs none: it has the same pairs of ranks, and neither gets to its next record of an
 * event before the other has waited for the last. */
#include "comm/agree.h"
#include "core/sizes.h"
#include "cuda/device.h"
#include "transport/board.h"
#include "transport/transport.h"

#include <stdlib.h>

typedef enum { EXPECTS, HAS_STORED, SIGNALS } signal_id;

enum { EVENTS = SIGNALS * WF_MOST_LEGS };

/* The driver packs smaller allocations together, and a handle would export all of them. */
enum { EXPORT_UNIT = 2 << 20 };

/* What a rank tells its node. */
typedef struct {
    CUipcEventHandle events[EVENTS];
} calling_card;

/* A rank of the node. Only what the schedules need of it is opened. */
typedef struct {
    CUevent events[EVENTS];
    int64_t awaited_in[SIGNALS]; /* the last exchange in which the stream waited for each */
} neighbour;

typedef struct {
    const wf_transport_setup *setup;
    const wf_team *team;
    wf_device *device;
    wf_board *board;

    CUevent events[EVENTS];
    calling_card *cards; /* this and the next are indexed like the team's node_ranks */
    neighbour *neighbours;
    int64_t exchange;
    bool may_store;
} ipc_state;

/* The two directions share their events. */
static int event_of(const wf_step *step, signal_id signal) {
    int earlier_exchanges = 0;
    for (const wf_step *each = step - step->number % WF_MOST_LEGS; each < step; each++)
        earlier_exchanges += each->is_exchange;
    return earlier_exchanges * SIGNALS + (int)signal;
}

static wefft_status make_card(ipc_state *self, calling_card *card) {
    self->cards = calloc((size_t)self->team->node_size, sizeof *self->cards);
    self->neighbours = calloc((size_t)self->team->node_size, sizeof *self->neighbours);
    if (!self->cards || !self->neighbours)
        return wf_out_of_memory("the ipc transport");
    int count = 0;
    for (int number = 0; number < WF_MOST_LEGS; number++)
        count += wf_exchange_at(self->setup, number) ? SIGNALS : 0;
    for (int event = 0; event < count; event++) {
        WF_TRY(WF_DRIVER(cuEventCreate, &self->events[event],
                         CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
        WF_TRY(WF_DRIVER(cuIpcGetEventHandle, &card->events[event], self->events[event]));
    }
    return WEFFT_OK;
}

static wefft_status meet(ipc_state *self, int peer, int event) {
    int index = wf_team_node_index(self->team, peer);
    neighbour *other = &self->neighbours[index];
    if (other->events[event])
        return WEFFT_OK;
    return WF_DRIVER(cuIpcOpenEventHandle, &other->events[event], self->cards[index].events[event]);
}

static wefft_status await(ipc_state *self, int peer, int event) {
    neighbour *other = &self->neighbours[wf_team_node_index(self->team, peer)];
    if (other->awaited_in[event % SIGNALS] == self->exchange)
        return WEFFT_OK;
    other->awaited_in[event % SIGNALS] = self->exchange;
    return WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->device), other->events[event], 0);
}

typedef wefft_status peer_action(ipc_state *self, int peer, int event);

static wefft_status for_each_receiver(ipc_state *self, const wf_step *step, peer_action *action) {
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_DIRECT)
            WF_TRY(action(self, step->sweep.pieces[i].peer, event_of(step, EXPECTS)));
    return WEFFT_OK;
}

static wefft_status for_each_sender(ipc_state *self, const wf_step *step, peer_action *action) {
    for (int64_t i = 0; i < step->arrival_count; i++)
        if (step->arrivals[i].route == WF_ROUTE_DIRECT)
            WF_TRY(action(self, step->arrivals[i].peer, event_of(step, HAS_STORED)));
    return WEFFT_OK;
}

static wefft_status meet_neighbours(ipc_state *self, const wf_schedule *schedules) {
    for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++) {
        for (int i = 0; i < schedules[direction].step_count; i++) {
            WF_TRY(for_each_receiver(self, &schedules[direction].steps[i], meet));
            WF_TRY(for_each_sender(self, &schedules[direction].steps[i], meet));
        }
    }
    return WEFFT_OK;
}

/* A refusal by the driver is a reason to turn to messages; a lack of memory is not. */
static wefft_status agree_on_sharing(const wf_team *team, wefft_status status) {
    if (status == WEFFT_FAILED)
        status = wf_fail(WEFFT_UNSUPPORTED, "ranks cannot share GPU memory by CUDA IPC: %s",
                         wefft_error_message());
    return wf_agree(team->comm, status);
}

/* What was exported must outlive its last import. */
static void await_importers(const wf_team *team) {
    if (wf_mpi_is_alive())
        MPI_Barrier(team->host_comm);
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
    await_importers(team);
    wf_device_release(&allocation->memory);
}

static wefft_status open_ipc(const wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    ipc_state *self = calloc(1, sizeof *self);
    wefft_status status =
        wf_agree(team->comm, self ? WEFFT_OK : wf_out_of_memory("the ipc transport"));
    if (status != WEFFT_OK) {
        free(self); /* closing is collective, so all ranks have a state or none has */
        *state = NULL;
        return status;
    }
    *self = (ipc_state){.setup = setup, .team = team, .device = setup->context};
    *state = self;
    WF_TRY(wf_board_open(setup, &self->board));

    calling_card card = {0};
    WF_TRY(agree_on_sharing(team, make_card(self, &card)));
    WF_TRY(wf_agree(team->comm, wf_team_gather_node(team, &card, sizeof card, self->cards)));
    return agree_on_sharing(team, meet_neighbours(self, setup->schedules));
}

static void close_ipc(void *state) {
    ipc_state *self = state;
    if (!self)
        return;
    wf_device_drain(self->device);
    for (int i = 0; self->neighbours && i < self->team->node_size; i++)
        for (int event = 0; event < EVENTS; event++)
            wf_event_destroy(self->neighbours[i].events[event]);
    await_importers(self->team);
    for (int event = 0; event < EVENTS; event++)
        wf_event_destroy(self->events[event]);

    wf_board_close(self->board);
    free(self->neighbours);
    free(self->cards);
    free(self);
}

static char *peer_landing(void *state, int peer) {
    const ipc_state *self = state;
    return wf_board_landing(self->board, peer);
}

static wefft_status record(ipc_state *self, const wf_step *step, signal_id signal) {
    return WF_DRIVER(cuEventRecord, self->events[event_of(step, signal)],
                     wf_device_stream(self->device));
}

static wefft_status expect(void *state, const wf_step *step) {
    ipc_state *self = state;
    self->exchange++;
    self->may_store = false;
    wefft_status status = record(self, step, EXPECTS);
    wf_board_expect(self->board, step);
    return status;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    (void)chunk;
    ipc_state *self = state;
    bool was_allowed = self->may_store;
    *yes = self->may_store = was_allowed || wf_board_all_expect(self->board, step);
    return *yes && !was_allowed ? for_each_receiver(self, step, await) : WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    if (chunk < step->sweep.chunk_count - 1)
        return WEFFT_OK;
    ipc_state *self = state;
    wefft_status status = record(self, step, HAS_STORED);
    wf_board_stored(self->board);
    return status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    ipc_state *self = state;
    *yes = wf_board_all_stored(self->board, step);
    return *yes ? for_each_sender(self, step, await) : WEFFT_OK;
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
