/* The ipc transport: kernels store straight into the workspaces of the node's other ranks.
 *
 * Each rank has two interprocess events: its landing array may be written, and its pieces are
 * stored. A wait sees only the records that were issued before it, so the hosts tell each other on
 * the board when they have issued theirs. No host ever waits for a GPU. A wait may catch a later
 * record than the one it was meant for; that one follows it in the same rank's work. */
#include "comm/agree.h"
#include "core/sizes.h"
#include "cuda/device.h"
#include "transport/board.h"
#include "transport/transport.h"

#include <stdlib.h>

typedef enum { EXPECTS, HAS_STORED, SIGNALS } signal_id;

/* The driver packs smaller allocations together, and a handle would export all of them. */
enum { EXPORT_UNIT = 2 << 20 };

/* What a rank tells its node. */
typedef struct {
    CUipcMemHandle workspace;
    CUipcEventHandle events[SIGNALS];
    size_t landing_offset[WF_LANDINGS];
} calling_card;

/* A rank of the node. Only what the schedules need of it is opened. */
typedef struct {
    CUdeviceptr workspace;
    CUevent events[SIGNALS];
    int64_t awaited_in[SIGNALS]; /* the last exchange in which the stream waited for each */
} neighbour;

typedef struct {
    const wf_team *team;
    wf_device *device;
    wf_board *board;
    wf_memory workspace;
    CUevent events[SIGNALS];
    calling_card *cards; /* this and the next are indexed like the team's node_ranks */
    neighbour *neighbours;
    int64_t exchange;
    bool may_store;
} ipc_state;

static wefft_status make_card(ipc_state *self, wf_transport_setup *setup, calling_card *card) {
    self->cards = calloc((size_t)self->team->node_size, sizeof *self->cards);
    self->neighbours = calloc((size_t)self->team->node_size, sizeof *self->neighbours);
    if (!self->cards || !self->neighbours)
        return wf_out_of_memory("the ipc transport");
    if (setup->workspace_bytes > 0) {
        size_t bytes = (size_t)wf_round_up((int64_t)setup->workspace_bytes, EXPORT_UNIT);
        WF_TRY(wf_device_allocate(self->device, bytes, &self->workspace));
        WF_TRY(WF_DRIVER(cuIpcGetMemHandle, &card->workspace,
                         wf_device_pointer(self->workspace.address)));
    }
    for (int signal = 0; signal < SIGNALS; signal++) {
        WF_TRY(WF_DRIVER(cuEventCreate, &self->events[signal],
                         CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
        WF_TRY(WF_DRIVER(cuIpcGetEventHandle, &card->events[signal], self->events[signal]));
    }
    for (int landing = 0; landing < WF_LANDINGS; landing++)
        card->landing_offset[landing] = setup->buffer_offset[landing];
    return WEFFT_OK;
}

/* A rank that is awaited for EXPECTS is then written to, so its workspace is opened too. */
static wefft_status meet(ipc_state *self, int peer, signal_id signal) {
    int index = wf_team_node_index(self->team, peer);
    neighbour *other = &self->neighbours[index];
    if (other->events[signal])
        return WEFFT_OK;
    WF_TRY(
        WF_DRIVER(cuIpcOpenEventHandle, &other->events[signal], self->cards[index].events[signal]));
    if (signal != EXPECTS)
        return WEFFT_OK;
    return WF_DRIVER(cuIpcOpenMemHandle, &other->workspace, self->cards[index].workspace,
                     CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
}

static wefft_status await(ipc_state *self, int peer, signal_id signal) {
    neighbour *other = &self->neighbours[wf_team_node_index(self->team, peer)];
    if (other->awaited_in[signal] == self->exchange)
        return WEFFT_OK;
    other->awaited_in[signal] = self->exchange;
    return WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->device), other->events[signal], 0);
}

typedef wefft_status peer_action(ipc_state *self, int peer, signal_id signal);

static wefft_status for_each_receiver(ipc_state *self, const wf_step *step, peer_action *action) {
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_DIRECT)
            WF_TRY(action(self, step->sweep.pieces[i].peer, EXPECTS));
    return WEFFT_OK;
}

static wefft_status for_each_sender(ipc_state *self, const wf_step *step, peer_action *action) {
    for (int64_t i = 0; i < step->arrival_count; i++)
        if (step->arrivals[i].route == WF_ROUTE_DIRECT)
            WF_TRY(action(self, step->arrivals[i].peer, HAS_STORED));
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

static wefft_status open_ipc(wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    ipc_state *self = calloc(1, sizeof *self);
    wefft_status status =
        wf_agree(team->comm, self ? WEFFT_OK : wf_out_of_memory("the ipc transport"));
    if (status != WEFFT_OK) {
        free(self); /* closing is collective, so all ranks have a state or none has */
        *state = NULL;
        return status;
    }
    *self = (ipc_state){.team = team, .device = setup->context};
    *state = self;
    WF_TRY(wf_board_open(team, &self->board));

    calling_card card = {0};
    WF_TRY(agree_on_sharing(team, make_card(self, setup, &card)));
    WF_TRY(wf_agree(team->comm, wf_team_gather_node(team, &card, sizeof card, self->cards)));
    WF_TRY(agree_on_sharing(team, meet_neighbours(self, setup->schedules)));
    setup->workspace = self->workspace.address;
    return WEFFT_OK;
}

static void close_ipc(void *state) {
    ipc_state *self = state;
    if (!self)
        return;
    wf_device_drain(self->device);
    for (int i = 0; self->neighbours && i < self->team->node_size; i++) {
        if (self->neighbours[i].workspace)
            wf_cuda.cuIpcCloseMemHandle(self->neighbours[i].workspace);
        for (int signal = 0; signal < SIGNALS; signal++)
            wf_event_destroy(self->neighbours[i].events[signal]);
    }
    /* What was exported must outlive its last import. */
    if (wf_mpi_is_alive())
        MPI_Barrier(self->team->host_comm);
    for (int signal = 0; signal < SIGNALS; signal++)
        wf_event_destroy(self->events[signal]);
    wf_device_release(&self->workspace);
    wf_board_close(self->board);
    free(self->neighbours);
    free(self->cards);
    free(self);
}

static char *peer_buffer(void *state, int peer, wf_buffer landing) {
    const ipc_state *self = state;
    int index = wf_team_node_index(self->team, peer);
    return wf_device_address(self->neighbours[index].workspace +
                             self->cards[index].landing_offset[landing]);
}

static wefft_status record(ipc_state *self, signal_id signal) {
    return WF_DRIVER(cuEventRecord, self->events[signal], wf_device_stream(self->device));
}

static wefft_status expect(void *state, const wf_step *step) {
    (void)step;
    ipc_state *self = state;
    self->exchange++;
    self->may_store = false;
    wefft_status status = record(self, EXPECTS);
    wf_board_expect(self->board);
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
    wefft_status status = record(self, HAS_STORED);
    wf_board_stored(self->board);
    return status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    ipc_state *self = state;
    *yes = wf_board_all_stored(self->board, step);
    return *yes ? for_each_sender(self, step, await) : WEFFT_OK;
}

const wf_transport wf_ipc_transport = {
    .probe = wf_load_driver,
    .open = open_ipc,
    .close = close_ipc,
    .peer_buffer = peer_buffer,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
