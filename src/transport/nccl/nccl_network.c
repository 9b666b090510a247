/* Starting NCCL's communicators under a deadline, and aborting them. */
#include "transport/nccl/nccl_network.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "comm/handshake.h"
#include "cuda/driver/links.h"

#include <stdlib.h>
#include <string.h>

enum { PATTERN_BYTES = 256 << 10 }; /* beyond NCCL's protocol for small messages */

/* ---- Failing. Only an abort ends a kernel of NCCL's, and only on the rank that calls it. ---- */

static bool has_failed(const wf_network *self) {
    return self->finding.status != WEFFT_OK;
}

static void abort_here(wf_network *self) {
    if (!has_failed(self))
        wf_finding_keep(&self->finding, WEFFT_UNSUPPORTED);
    for (int id = 0; id < WF_NCCL_COMMS; id++) {
        if (self->comms[id])
            wf_nccl.ncclCommAbort(self->comms[id]);
        self->comms[id] = NULL;
    }
}

/* An abort may wait for the peers' aborts, so the notices go first. */
void wf_network_give_up(wf_network *network) {
    if (has_failed(network))
        return;
    for (int rank = 0; rank < network->size && wf_mpi_is_alive(); rank++)
        if (rank != network->rank)
            MPI_Send(NULL, 0, MPI_BYTE, rank, 0, network->notices);
    abort_here(network);
}

static wefft_status read_notice(const wf_network *self) {
    int is_found = 0;
    MPI_Status notice;
    if (self->has_notices && wf_mpi_is_alive())
        MPI_Iprobe(MPI_ANY_SOURCE, 0, self->notices, &is_found, &notice);
    if (!is_found)
        return WEFFT_OK;
    return wf_fail(WEFFT_FAILED,
                   "work on the GPU of rank %d has faulted, or its NCCL has failed, so the plan's "
                   "results are lost",
                   notice.MPI_SOURCE);
}

/* A wf_poll: whether all calls so far have taken effect. */
static wefft_status poll_calls(void *network, bool *is_done) {
    const wf_network *self = network;
    *is_done = true;
    for (int id = 0; id < WF_NCCL_COMMS; id++) {
        ncclResult_t result = ncclSuccess;
        if (self->comms[id])
            WF_TRY(WF_NCCL(ncclCommGetAsyncError, self->comms[id], &result));
        WF_TRY(wf_nccl_status(result, "NCCL"));
        *is_done &= result == ncclSuccess;
    }
    return WEFFT_OK;
}

static wefft_status listen_once(wf_network *self, bool *is_done) {
    if (!has_failed(self) && read_notice(self) != WEFFT_OK)
        abort_here(self);
    if (!has_failed(self) && poll_calls(self, is_done) != WEFFT_OK)
        wf_network_give_up(self);
    return wf_finding_recall(&self->finding) == WEFFT_OK ? WEFFT_OK : WEFFT_FAILED;
}

wefft_status wf_network_hear(wf_network *network) {
    bool is_done = false;
    return listen_once(network, &is_done);
}

wefft_status wf_network_complete(wf_network *network, wefft_status status) {
    if (status != WEFFT_OK)
        wf_network_give_up(network);
    bool is_done = false;
    for (int polls = 0; !is_done; wf_idle(&polls))
        WF_TRY(listen_once(network, &is_done));
    return WEFFT_OK;
}

void wf_network_await(wf_network *network, CUevent event) {
    for (int polls = 0; wf_cuda.cuEventQuery(event) == CUDA_ERROR_NOT_READY &&
                        wf_network_hear(network) == WEFFT_OK;)
        wf_idle(&polls);
}

void wf_network_drain(wf_network *network) {
    if (wf_cuda.cuEventRecord(network->end, network->stream) == CUDA_SUCCESS)
        wf_network_await(network, network->end);
}

/* ---- Connecting ---- */

static wefft_status start(wf_network *self, const wf_team *team, ncclComm_t *comm) {
    ncclUniqueId id = {0};
    WF_TRY(wf_agree_on_check(team, team->rank == 0 ? WF_NCCL(ncclGetUniqueId, &id) : WEFFT_OK));
    WF_TRY(wf_agree(team->comm, wf_broadcast(team->comm, &id, sizeof id, 0)));
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    wefft_status status =
        WF_NCCL(ncclCommInitRankConfig, comm, team->size, id, team->rank, &config);
    return wf_await_all(team, status, "its start", poll_calls, self);
}

static wefft_status add_patterns(const wf_pattern *pattern, ncclComm_t comm) {
    size_t bytes = (size_t)pattern->bytes;
    for (int rank = 0; rank < pattern->team->size; rank++) {
        const wf_pattern_peer *peer = &pattern->peers[rank];
        if (peer->is_sent_to)
            WF_TRY(
                WF_NCCL(ncclSend, pattern->memory, bytes, ncclChar, rank, comm, pattern->stream));
        if (peer->is_heard_from)
            WF_TRY(WF_NCCL(ncclRecv, pattern->memory + peer->offset, bytes, ncclChar, rank, comm,
                           pattern->stream));
    }
    return WEFFT_OK;
}

static wefft_status poll_patterns(void *pattern, bool *is_done) {
    WF_TRY(poll_calls(wf_network_of(((const wf_pattern *)pattern)->team), is_done));
    return wf_pattern_poll(pattern, is_done);
}

static wefft_status exchange_patterns(wf_network *self, ncclComm_t *comm, wf_pattern *pattern) {
    const wf_team *team = pattern->team;
    if (!*comm)
        WF_TRY(start(self, team, comm));
    wf_nccl.ncclGroupStart();
    WF_TRY(wf_await_all(team, wf_nccl_end_group(add_patterns(pattern, *comm)), "a connection",
                        poll_calls, self));
    WF_TRY(wf_await_all(team, wf_pattern_mark_end(pattern), "a message", poll_patterns, pattern));
    return wf_pattern_verify(pattern, "NCCL");
}

wefft_status wf_network_connect(wf_network *network, wf_nccl_comm_id id, wf_pattern *pattern,
                                int64_t bytes) {
    wf_network_drain(network);
    wefft_status status = wf_network_hear(network);
    WF_TRY(wf_agree_on_check(pattern->team,
                             status == WEFFT_OK ? wf_pattern_fill(pattern, bytes, NULL) : status));
    status = exchange_patterns(network, &network->comms[id], pattern);
    if (status == WEFFT_OK)
        return WEFFT_OK;
    wf_set_message("NCCL cannot connect these ranks: %s", wefft_error_message());
    abort_here(network);
    /* It may have taken the whole deadline, so it is remembered beyond the network. */
    return wf_finding_keep(wf_team_attachment(pattern->team, WF_ATTACHED_NCCL_FAILURE)->value,
                           status);
}

/* ---- Ranks that share a GPU. NCCL fails on those alone, and leaves the others waiting. ---- */

/* What NCCL tells the GPUs of a machine apart by. */
typedef struct {
    wf_pci_address gpu;
    char host[256];
} seat;

static bool lets_ranks_share(void) {
    int version = 0;
    wf_nccl.ncclGetVersion(&version);
    const char *setting = getenv("NCCL_MULTI_RANK_GPU_ENABLE");
    return version >= NCCL_VERSION(2, 30, 0) && setting && strcmp(setting, "1") == 0;
}

static wefft_status compare_seats(const wf_team *team, const seat *mine, seat *all) {
    WF_TRY(wf_allgather(team->host_comm, mine, sizeof *mine, all));
    for (int i = 0; i < team->host_size; i++)
        if (i != team->host_rank && memcmp(&all[i], mine, sizeof *mine) == 0 && !lets_ranks_share())
            return wf_fail(WEFFT_UNSUPPORTED, "ranks share a GPU, and NCCL needs one for each");
    return WEFFT_OK;
}

static wefft_status check_seats(const wf_team *team, const wf_device *device) {
    seat mine = {0};
    const char *host = getenv("NCCL_HOSTID");
    (void)snprintf(mine.host, sizeof mine.host, "%s", host ? host : "");
    seat *all = calloc((size_t)team->host_size, sizeof *all);
    wefft_status status = wf_agree(team->comm, all ? wf_find_pci_address(device->ordinal, &mine.gpu)
                                                   : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK && all)
        status = wf_agree(team->comm, compare_seats(team, &mine, all));
    free(all);
    return status;
}

/* ---- The check ---- */

/* Aborting is the way to free a communicator that waits for no other rank. A notice is never
 * received, and would reach the next communicator to take the place of its own, so that one stays.
 */
static void release(void *value) {
    wf_network *self = value;
    bool is_sound = wf_mpi_is_alive() && !has_failed(self) && read_notice(self) == WEFFT_OK;
    if (self->context && wf_cuda.cuCtxPushCurrent(self->context) == CUDA_SUCCESS) {
        for (int id = WF_NCCL_COMMS - 1; id >= 0; id--)
            if (self->comms[id])
                (is_sound ? wf_nccl.ncclCommDestroy : wf_nccl.ncclCommAbort)(self->comms[id]);
        if (self->stream)
            wf_cuda.cuStreamDestroy(self->stream);
        wf_cuda_event_destroy(self->end);
        wf_cuda.cuCtxPopCurrent(&self->context);
    }
    if (self->has_notices && wf_mpi_is_alive() && (is_sound || !self->has_served))
        MPI_Comm_free(&self->notices);
    free(self);
}

/* An earlier call may have got part of the way, and then lacked memory. */
static wefft_status prepare(wf_network *self, const wf_team *team, const wf_device *device) {
    if (!self->has_notices)
        WF_TRY(wf_mpi_status(MPI_Comm_dup(team->comm, &self->notices), "MPI_Comm_dup"));
    self->has_notices = true;
    self->rank = team->rank;
    self->size = team->size;
    if (self->context && self->context != device->context)
        return wf_fail(WEFFT_UNSUPPORTED, "NCCL serves this communicator on another GPU or CUDA "
                                          "context; give this plan a duplicate of it");
    self->context = device->context;
    if (!self->stream)
        WF_TRY(wf_create_exchange_stream(&self->stream));
    return self->end ? WEFFT_OK : WF_DRIVER(cuEventCreate, &self->end, CU_EVENT_DISABLE_TIMING);
}

static wefft_status try_neighbours(wf_network *self, const wf_team *team, wf_device *device) {
    wf_pattern pattern;
    wefft_status status = wf_agree_on_check(team, wf_pattern_open(team, device, &pattern));
    if (status == WEFFT_OK)
        status = wf_pattern_mark_neighbours(&pattern);
    if (status == WEFFT_OK)
        status = wf_network_connect(self, WF_MAIN_COMM, &pattern, PATTERN_BYTES);
    wf_pattern_close(&pattern);
    return status;
}

/* A rank that destroys its last plan alone takes its part of the network with it. */
static wefft_status check_whole(wf_network *self, const wf_team *team) {
    int any[2] = {self->has_notices, !self->has_notices};
    WF_TRY(wf_agree(team->comm, wf_allreduce(team->comm, any, 2, MPI_INT, MPI_LOR)));
    if (!any[0] || !any[1])
        return WEFFT_OK;
    wf_set_message("only some ranks have destroyed this communicator's plans, and their NCCL");
    if (self->has_notices)
        abort_here(self);
    return WEFFT_UNSUPPORTED;
}

wefft_status wf_network_check(const wf_team *team, void *context) {
    void *failure = NULL, *attached = NULL;
    WF_TRY(wf_attach(team, WF_ATTACHED_NCCL_FAILURE, sizeof(wf_finding), NULL, &failure));
    WF_TRY(wf_finding_recall(failure));
    WF_TRY(wf_attach(team, WF_ATTACHED_NCCL, sizeof(wf_network), release, &attached));
    wf_network *self = attached;
    WF_TRY(check_whole(self, team));
    WF_TRY(wf_agree(team->comm, prepare(self, team, context)));
    WF_TRY(wf_agree_on_check(team, wf_network_hear(self)));
    if (self->has_served)
        return WEFFT_OK;
    WF_TRY(check_seats(team, context));
    WF_TRY(try_neighbours(self, team, context));
    self->has_served = true;
    return WEFFT_OK;
}
