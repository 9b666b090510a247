/* The transports that hand GPU memory to MPI, and their check. */
#include "comm/agree.h"
#include "comm/collectives.h"
#include "comm/requests.h"
#include "transport/gpu/ipc_check.h"
#include "transport/gpu/mpi_awareness.h"
#include "transport/gpu/pattern.h"
#include "transport/mpi/collective.h"
#include "transport/mpi/p2p.h"

#include <stdlib.h>

/* MPI copies a small message through the host, and takes other ways for a large one. */
enum { SMALL_BYTES = 64, PATTERN_BYTES = 512 << 10 };

enum { MOST_REQUESTS = 12 }; /* two sizes, to and from three neighbours */

typedef struct {
    wf_pattern pattern;
    MPI_Comm comm; /* its own, so that a late message meets no plan's */
    MPI_Request requests[MOST_REQUESTS];
    int64_t posted, completed;
} trial;

static wefft_status post_part(trial *self, int rank, int64_t offset, int bytes) {
    const wf_pattern_peer *peer = &self->pattern.peers[rank];
    char *part = self->pattern.memory + offset;
    if (peer->is_heard_from) {
        WF_TRY(wf_mpi_status(MPI_Irecv(part + peer->offset, bytes, MPI_BYTE, rank, 0, self->comm,
                                       &self->requests[self->posted]),
                             "MPI_Irecv"));
        self->posted++;
    }
    if (peer->is_sent_to) {
        WF_TRY(wf_mpi_status(
            MPI_Isend(part, bytes, MPI_BYTE, rank, 0, self->comm, &self->requests[self->posted]),
            "MPI_Isend"));
        self->posted++;
    }
    return WEFFT_OK;
}

static wefft_status post(trial *self) {
    for (int rank = 0; rank < self->pattern.team->size; rank++) {
        WF_TRY(post_part(self, rank, 0, SMALL_BYTES));
        WF_TRY(post_part(self, rank, SMALL_BYTES, PATTERN_BYTES - SMALL_BYTES));
    }
    return WEFFT_OK;
}

static wefft_status poll(void *state, bool *is_done) {
    trial *self = state;
    WF_TRY(wf_pass_completed(self->requests, &self->completed, self->posted));
    *is_done = self->completed == self->posted;
    return WEFFT_OK;
}

/* MPI cannot be relied on to cancel a message. After a failure it may yet use the memory and the
 * communicator, so both are left to it. */
static wefft_status exchange_patterns(trial *self) {
    const wf_team *team = self->pattern.team;
    WF_TRY(
        wf_agree(team->comm, wf_mpi_status(MPI_Comm_dup(team->comm, &self->comm), "MPI_Comm_dup")));
    wefft_status status = wf_await_all(team, post(self), "a message from GPU memory", poll, self);
    if (status == WEFFT_OK) {
        MPI_Comm_free(&self->comm);
        return wf_pattern_verify(&self->pattern, "MPI");
    }
    while (self->completed < self->posted)
        MPI_Request_free(&self->requests[self->completed++]);
    self->pattern.own_memory = (wf_memory){0};
    return status;
}

static wefft_status run_trial(trial *self, const wf_team *team, wf_device *device) {
    WF_TRY(wf_agree_on_check(team, wf_pattern_open(team, device, &self->pattern)));
    WF_TRY(wf_pattern_mark_neighbours(&self->pattern));
    WF_TRY(wf_agree_on_check(team, wf_pattern_fill(&self->pattern, PATTERN_BYTES, NULL)));
    return exchange_patterns(self);
}

/* Within a machine MPI uses CUDA IPC itself, whatever node_size says, and may end the job where
 * that fails. */
static wefft_status check_machine(const wf_team *team, void *context,
                                  wefft_status (*check_ipc)(const wf_team *, void *)) {
    wf_team machine = *team;
    machine.node_ranks -= team->host_rank - wf_team_node_index(team, team->rank);
    machine.node_size = team->host_size;
    int most_ranks = team->host_size;
    WF_TRY(wf_allreduce(team->comm, &most_ranks, 1, MPI_INT, MPI_MAX));
    wefft_status status = most_ranks > 1 ? check_ipc(&machine, context) : WEFFT_OK;
    if (status != WEFFT_UNSUPPORTED)
        return status;
    return wf_fail(status, "MPI relies on CUDA IPC within a machine: %s", wefft_error_message());
}

static wefft_status check(const wf_team *team, void *context) {
    void *attached = NULL;
    if (team->size == 1)
        return WEFFT_OK;
    WF_TRY(check_machine(team, context, wf_check_ipc));
    WF_TRY(wf_attach(team, WF_ATTACHED_DEVICE_MPI, sizeof(wf_finding), NULL, &attached));
    wf_finding *finding = attached;
    if (finding->is_known)
        return wf_finding_recall(finding);
    trial self = {0};
    wefft_status status = wf_finding_keep(finding, run_trial(&self, team, context));
    wf_pattern_close(&self.pattern);
    return status;
}

static wefft_status check_speed(const wf_team *team, void *context) {
    return check_machine(team, context, wf_check_ipc_speed);
}

const wf_transport wf_device_p2p_transport = {
    .capabilities.uses_receive_buffer = true,
    .reaches_arrays = true,
    .probe = wf_probe_mpi_awareness,
    .check = check,
    .check_speed = check_speed,
    .open = wf_p2p_open,
    .close = wf_p2p_close,
    .expect = wf_p2p_expect,
    .may_store = wf_p2p_may_store,
    .stored = wf_p2p_stored,
    .finish = wf_p2p_finish,
};

const wf_transport wf_device_alltoall_transport = {
    .capabilities.uses_receive_buffer = true,
    .probe = wf_probe_mpi_awareness,
    .check = check,
    .open = wf_alltoall_open,
    .close = wf_collective_close,
    .expect = wf_collective_expect,
    .may_store = wf_collective_may_store,
    .stored = wf_collective_stored,
    .finish = wf_collective_finish,
};
