/* The nccl transport: each round is one group of sends and receives.
 *
 * The plans and allocations over one MPI communicator share one NCCL communicator. The allocator's
 * memory is registered with it, which lets NCCL skip its own buffers. */
#include "comm/agree.h"
#include "core/loader.h"
#include "transport/relay.h"

#include <nccl.h>
#include <stdlib.h>
#include <string.h>

/* ---- The library ---- */

#define FUNCTIONS(F)                                                                               \
    F(ncclGetVersion)                                                                              \
    F(ncclGetErrorString)                                                                          \
    F(ncclGetLastError)                                                                            \
    F(ncclGetUniqueId)                                                                             \
    F(ncclCommInitRank)                                                                            \
    F(ncclCommDestroy)                                                                             \
    F(ncclCommAbort)                                                                               \
    F(ncclMemAlloc)                                                                                \
    F(ncclMemFree)                                                                                 \
    F(ncclCommRegister)                                                                            \
    F(ncclCommDeregister)                                                                          \
    F(ncclGroupStart)                                                                              \
    F(ncclGroupEnd)                                                                                \
    F(ncclSend)                                                                                    \
    F(ncclRecv)

static struct { FUNCTIONS(WF_FUNCTION_MEMBER) } nccl;

#define SYMBOL(name) {#name, (void *)&nccl.name, false},
static const wf_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
static wf_library library = {"NCCL", "nccl", NCCL_MAJOR, WF_NCCL_LIBRARY_DIR, symbols, false};

static wefft_status nccl_status(ncclResult_t result, const char *call) {
    if (result == ncclSuccess)
        return WEFFT_OK;
    const char *detail = nccl.ncclGetLastError(NULL);
    return wf_fail(WEFFT_FAILED, "%s failed: %s%s%s", call, nccl.ncclGetErrorString(result),
                   *detail ? ": " : "", detail);
}

#define NCCL(function, ...) nccl_status(nccl.function(__VA_ARGS__), #function)

static wefft_status probe(wefft_platform platform) {
    (void)platform;
    WF_TRY(wf_load_driver());
    return wf_library_load(&library);
}

/* ---- Ranks that share a GPU. NCCL fails on those alone, and leaves the others waiting. ---- */

/* What NCCL tells the GPUs of a machine apart by. */
typedef struct {
    int bus[3];
    char host[256];
} seat;

static bool lets_ranks_share(void) {
    int version = 0;
    nccl.ncclGetVersion(&version);
    const char *setting = getenv("NCCL_MULTI_RANK_GPU_ENABLE");
    return version >= NCCL_VERSION(2, 30, 0) && setting && strcmp(setting, "1") == 0;
}

static wefft_status find_seat(const wf_device *device, seat *mine) {
    static const CUdevice_attribute parts[] = {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
                                               CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                                               CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID};
    for (int i = 0; i < 3; i++)
        WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &mine->bus[i], parts[i], device->ordinal));
    const char *host = getenv("NCCL_HOSTID");
    (void)snprintf(mine->host, sizeof mine->host, "%s", host ? host : "");
    return WEFFT_OK;
}

static wefft_status compare_seats(const wf_team *team, const seat *mine, seat *all) {
    WF_TRY(wf_mpi_status(
        MPI_Allgather(mine, sizeof *mine, MPI_BYTE, all, sizeof *mine, MPI_BYTE, team->host_comm),
        "MPI_Allgather"));
    for (int i = 0; i < team->host_size; i++)
        if (i != team->host_rank && memcmp(&all[i], mine, sizeof *mine) == 0 && !lets_ranks_share())
            return wf_fail(WEFFT_UNSUPPORTED, "ranks share a GPU, and NCCL needs one for each");
    return WEFFT_OK;
}

static wefft_status check_seats(const wf_team *team, const wf_device *device) {
    seat mine = {0};
    seat *all = calloc((size_t)team->host_size, sizeof *all);
    wefft_status status =
        wf_agree(team->comm, all ? find_seat(device, &mine) : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK)
        status = wf_agree(team->comm, compare_seats(team, &mine, all));
    free(all);
    return status;
}

/* ---- Communicators ---- */

typedef struct {
    CUcontext context;
    CUstream stream;
    ncclComm_t comm;
    /* Has no registered memory, for the plans that would mix that with other memory, which NCCL
     * forbids. Made when the first of them is. */
    ncclComm_t bare_comm;
} network;

static network *network_of(const wf_team *team) {
    return wf_team_attachment(team, WF_ATTACHED_NCCL)->value;
}

static wefft_status make_comm(const wf_team *team, ncclComm_t *comm) {
    ncclUniqueId id = {0};
    wefft_status status =
        wf_agree(team->comm, team->rank == 0 ? NCCL(ncclGetUniqueId, &id) : WEFFT_OK);
    if (status == WEFFT_OK)
        status =
            wf_agree(team->comm, wf_mpi_status(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, team->comm),
                                               "MPI_Bcast"));
    ncclComm_t made = NULL;
    if (status == WEFFT_OK)
        status = wf_agree(team->comm, NCCL(ncclCommInitRank, &made, team->size, id, team->rank));
    if (status == WEFFT_OK) {
        *comm = made;
        return WEFFT_OK;
    }
    if (made)
        nccl.ncclCommAbort(made);
    return wf_fail(WEFFT_UNSUPPORTED, "NCCL cannot connect these ranks: %s", wefft_error_message());
}

/* Aborting is the way to free a communicator that waits for no other rank. */
static void free_comm(ncclComm_t comm) {
    if (comm)
        (wf_mpi_is_alive() ? nccl.ncclCommDestroy : nccl.ncclCommAbort)(comm);
}

static void free_network(void *value) {
    network *self = value;
    if (self && wf_cuda.cuCtxPushCurrent(self->context) == CUDA_SUCCESS) {
        free_comm(self->bare_comm);
        free_comm(self->comm);
        if (self->stream)
            wf_cuda.cuStreamDestroy(self->stream);
        wf_cuda.cuCtxPopCurrent(&self->context);
    }
    free(self);
}

static wefft_status make_network(const wf_team *team, const wf_device *device) {
    network *self = calloc(1, sizeof *self);
    if (self)
        self->context = device->context;
    wefft_status status =
        wf_agree(team->comm, self ? WF_DRIVER(cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING)
                                  : wf_out_of_memory("the nccl transport"));
    if (status == WEFFT_OK)
        status = make_comm(team, &self->comm);
    if (status == WEFFT_OK)
        *wf_team_attachment(team, WF_ATTACHED_NCCL) = (wf_attachment){self, free_network};
    else
        free_network(self);
    return status;
}

static wefft_status check(const wf_team *team, void *context) {
    const wf_device *device = context;
    const network *shared = network_of(team);
    if (!shared) {
        WF_TRY(check_seats(team, device));
        return make_network(team, device);
    }
    return wf_agree(team->comm, shared->context == device->context
                                    ? WEFFT_OK
                                    : wf_fail(WEFFT_UNSUPPORTED,
                                              "NCCL serves this communicator on another GPU or "
                                              "CUDA context; give this plan a duplicate of it"));
}

/* ---- Memory ---- */

static wefft_status allocate_here(wf_allocation *allocation, size_t bytes) {
    const network *shared = network_of(&allocation->team);
    void *address = NULL;
    if (NCCL(ncclMemAlloc, &address, bytes) != WEFFT_OK)
        return wf_fail(WEFFT_NO_MEMORY, "cannot allocate %zu bytes of memory on the GPU: %s", bytes,
                       wefft_error_message());
    allocation->memory = (wf_memory){address, bytes, shared->context};
    return NCCL(ncclCommRegister, shared->comm, address, bytes, &allocation->state);
}

static wefft_status allocate(wf_allocation *allocation, void *context, size_t bytes) {
    (void)context;
    return wf_agree(allocation->team.comm, allocate_here(allocation, bytes));
}

static void release(wf_allocation *allocation) {
    wf_memory *memory = &allocation->memory;
    if (!memory->address || wf_cuda.cuCtxPushCurrent(memory->owner) != CUDA_SUCCESS)
        return;
    wf_cuda.cuCtxSynchronize();
    /* Deregistering talks to the peers, which after MPI_Finalize may have ended. */
    if (allocation->state && wf_mpi_is_alive())
        nccl.ncclCommDeregister(network_of(&allocation->team)->comm, allocation->state);
    nccl.ncclMemFree(memory->address);
    CUcontext popped = NULL;
    wf_cuda.cuCtxPopCurrent(&popped);
}

static const wf_allocator allocator = {allocate, release};

/* ---- Plans ---- */

typedef struct {
    wf_relay relay;
    ncclComm_t comm;
} nccl_state;

static wefft_status add_messages(const nccl_state *self, const wf_relay_round *round) {
    char *const *buffers = self->relay.setup->buffers;
    for (const wf_piece *piece = round->pieces; piece != round->pieces_end; piece++)
        if (piece->route == WF_ROUTE_MESSAGE)
            WF_TRY(NCCL(ncclSend, buffers[piece->buffer] + piece->offset, (size_t)piece->bytes,
                        ncclChar, piece->peer, self->comm, self->relay.stream));
    for (const wf_arrival *arrival = round->arrivals; arrival != round->arrivals_end; arrival++)
        if (arrival->route == WF_ROUTE_MESSAGE)
            WF_TRY(NCCL(ncclRecv, buffers[arrival->packed_buffer] + arrival->packed_offset,
                        (size_t)arrival->bytes, ncclChar, arrival->peer, self->comm,
                        self->relay.stream));
    return WEFFT_OK;
}

static wefft_status end_group(wefft_status status) {
    ncclResult_t result = nccl.ncclGroupEnd();
    return status == WEFFT_OK ? nccl_status(result, "ncclGroupEnd") : status;
}

static wefft_status enqueue(void *state, const wf_relay_round *round) {
    WF_TRY(nccl_status(nccl.ncclGroupStart(), "ncclGroupStart"));
    return end_group(add_messages(state, round));
}

static bool receives_into_target(const wf_transport_setup *setup) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        for (int64_t i = 0; step && i < step->arrival_count; i++)
            if (step->arrivals[i].route == WF_ROUTE_MESSAGE &&
                step->arrivals[i].packed_buffer == WF_TO)
                return true;
    }
    return false;
}

/* The workspaces may be any memory, and a target that takes messages may be the allocator's. */
static wefft_status choose_comm(nccl_state *self) {
    const wf_transport_setup *setup = self->relay.setup;
    const wf_allocation *home = setup->allocation;
    network *shared = network_of(setup->team);
    bool is_registered = home && home->allocator == &allocator && network_of(&home->team) == shared;
    int meets[2] = {is_registered || receives_into_target(setup), !is_registered};
    int code = MPI_Allreduce(MPI_IN_PLACE, meets, 2, MPI_INT, MPI_LOR, setup->team->comm);
    WF_TRY(wf_agree(setup->team->comm, wf_mpi_status(code, "MPI_Allreduce")));
    bool is_mixed = meets[0] && meets[1];
    if (is_mixed && !shared->bare_comm)
        WF_TRY(make_comm(setup->team, &shared->bare_comm));
    self->comm = is_mixed ? shared->bare_comm : shared->comm;
    return WEFFT_OK;
}

enum { IS_SENT_TO = 1, IS_HEARD_FROM = 2 };

static void mark_peers(const wf_transport_setup *setup, unsigned char *roles) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        for (int64_t i = 0; step && i < step->sweep.piece_count; i++)
            if (step->sweep.pieces[i].route == WF_ROUTE_MESSAGE)
                roles[step->sweep.pieces[i].peer] |= IS_SENT_TO;
        for (int64_t i = 0; step && i < step->arrival_count; i++)
            if (step->arrivals[i].route == WF_ROUTE_MESSAGE)
                roles[step->arrivals[i].peer] |= IS_HEARD_FROM;
    }
}

/* `bytes` has one for each rank, and one to send. */
static wefft_status add_greetings(const nccl_state *self, const unsigned char *roles, char *bytes) {
    int size = self->relay.setup->team->size;
    CUstream stream = self->relay.stream;
    for (int peer = 0; peer < size; peer++) {
        if (roles[peer] & IS_SENT_TO)
            WF_TRY(NCCL(ncclSend, bytes + size, 1, ncclChar, peer, self->comm, stream));
        if (roles[peer] & IS_HEARD_FROM)
            WF_TRY(NCCL(ncclRecv, bytes + peer, 1, ncclChar, peer, self->comm, stream));
    }
    return WEFFT_OK;
}

/* NCCL connects two ranks at their first message, and blocks meanwhile. That must not be in a run.
 */
static wefft_status greet_peers(const nccl_state *self) {
    const wf_transport_setup *setup = self->relay.setup;
    size_t size = (size_t)setup->team->size;
    wf_memory bytes = {0};
    unsigned char *roles = calloc(size, 1);
    wefft_status status =
        wf_agree(setup->team->comm, roles ? wf_device_allocate(setup->context, size + 1, &bytes)
                                          : wf_out_of_memory("the nccl transport"));
    if (status == WEFFT_OK) {
        mark_peers(setup, roles);
        nccl.ncclGroupStart();
        status = wf_agree(setup->team->comm, end_group(add_greetings(self, roles, bytes.address)));
    }
    wf_device_release(&bytes);
    free(roles);
    return status;
}

static wefft_status open_nccl(const wf_transport_setup *setup, void **state) {
    WF_TRY(
        wf_relay_open(setup, network_of(setup->team)->stream, enqueue, sizeof(nccl_state), state));
    WF_TRY(choose_comm(*state));
    return greet_peers(*state);
}

const wf_transport wf_nccl_transport = {
    .style = {.uses_inbox = true},
    .allocator = &allocator,
    .reaches_arrays = true,
    .keeps_start_order = true,
    .probe = probe,
    .check = check,
    .open = open_nccl,
    .close = wf_relay_close,
    .expect = wf_relay_expect,
    .may_store = wf_relay_may_store,
    .stored = wf_relay_stored,
    .finish = wf_relay_finish,
};
