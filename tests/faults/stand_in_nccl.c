/* The stand-in for NCCL. Its communicators are non-blocking: a call takes effect at the next poll.
 * A send is appended to a pipe in shared memory, and a receive keeps the GPU busy until then. */
#include "stand_in_nccl.h"

#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_ins.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

stand_in_nccl_state stand_in_nccl;

#ifdef WF_HAVE_NCCL
#include <nccl.h>

typedef struct {
    _Atomic size_t written;
    size_t read;
    char bytes[64 << 20];
} pipe_memory;

typedef struct {
    bool is_used;
    shared_block block;
    pipe_memory *pipes; /* from each rank to each */
    int rank, size;
    ncclResult_t state, next_state;
} communicator;

typedef struct {
    communicator *comm;
    pipe_memory *pipe;
    char *memory;
    size_t bytes;
    bool sends;
} message;

static communicator communicators[8];
static message messages[1024];
static int message_count, group_start;

static int get_id(ncclUniqueId *id) {
    size_t size = (size_t)size_of(MPI_COMM_WORLD);
    shared_block block = make_shared_block(size * size * sizeof(pipe_memory));
    memcpy(id, &block, sizeof block);
    return ncclSuccess;
}

static ncclResult_t outcome(nccl_mishap failure, nccl_mishap hang) {
    if (stand_in_nccl.sound_groups > 0)
        return ncclSuccess;
    if (stand_in_nccl.mishap == failure)
        return ncclSystemError;
    return stand_in_nccl.mishap == hang ? ncclInProgress : ncclSuccess;
}

static int start(communicator **comm, int size, ncclUniqueId id, int rank,
                 const ncclConfig_t *config) {
    expect(config->blocking == 0, "NCCL was started in its blocking mode");
    communicator *made = communicators;
    while (made->is_used)
        made++;
    *made = (communicator){true, .rank = rank, .size = size, .state = ncclInProgress,
                           .next_state = outcome(START_FAILS, START_HANGS)};
    memcpy(&made->block, &id, sizeof made->block);
    made->pipes = (pipe_memory *)map_shared_block(made->block, true);
    stand_in_nccl.starts++;
    *comm = made;
    return ncclInProgress;
}

static int destroy(communicator *comm) {
    int kept = 0;
    for (int i = 0; i < message_count; i++)
        if (messages[i].comm != comm)
            messages[kept++] = messages[i];
    message_count = kept;
    unmap_shared_block((char *)comm->pipes, comm->block.bytes);
    if (comm->rank == 0)
        close(comm->block.file);
    comm->is_used = false;
    return ncclSuccess;
}

static int abort_comm(communicator *comm) {
    stand_in_nccl.aborts++;
    return destroy(comm);
}

static void write_to_pipe(const message *sent) {
    bool is_hit = stand_in_nccl.sound_groups < 0;
    if (has_faulted() || (is_hit && stand_in_nccl.mishap == SENDS_ARE_LOST))
        return;
    char *end = sent->pipe->bytes + sent->pipe->written;
    memcpy(end, sent->memory, sent->bytes);
    if (is_hit && stand_in_nccl.mishap == SENDS_ARE_GARBLED)
        end[sent->bytes - 1]++;
    sent->pipe->written += sent->bytes;
}

static bool read_from_pipe(const message *awaited) {
    pipe_memory *pipe = awaited->pipe;
    if (pipe->written < pipe->read + awaited->bytes)
        return false;
    memcpy(awaited->memory, pipe->bytes + pipe->read, awaited->bytes);
    pipe->read += awaited->bytes;
    return true;
}

bool nccl_is_busy(void) {
    int kept = 0;
    for (int i = 0; i < message_count; i++) {
        bool is_enqueued = messages[i].comm->state == ncclSuccess;
        if (is_enqueued && messages[i].sends)
            write_to_pipe(&messages[i]);
        else if (!is_enqueued || kept > 0 || !read_from_pipe(&messages[i]))
            messages[kept++] = messages[i];
    }
    message_count = kept;
    return kept > 0;
}

static int poll_comm(communicator *comm, ncclResult_t *result) {
    *result = comm->state;
    comm->state = comm->next_state;
    if (comm->state == ncclInProgress)
        skip_a_second();
    nccl_is_busy();
    return ncclSuccess;
}

static int add(message added) {
    if (added.comm->state != ncclSuccess)
        return ncclInvalidUsage;
    if (message_count == LENGTH(messages))
        abort();
    messages[message_count++] = added;
    return ncclSuccess;
}

static int add_send(const void *from, size_t bytes, int type, int peer, communicator *comm) {
    (void)type;
    return add(
        (message){comm, &comm->pipes[comm->rank * comm->size + peer], reach(from), bytes, true});
}

static int add_receive(void *to, size_t bytes, int type, int peer, communicator *comm) {
    (void)type;
    return add(
        (message){comm, &comm->pipes[peer * comm->size + comm->rank], reach(to), bytes, false});
}

static int begin_group(void) {
    group_start = message_count;
    return ncclSuccess;
}

static int end_group(void) {
    if (message_count == group_start)
        return ncclSuccess;
    communicator *comm = messages[group_start].comm;
    comm->state = ncclInProgress;
    comm->next_state = outcome(CONNECTION_FAILS, CONNECTION_HANGS);
    stand_in_nccl.sound_groups--;
    return ncclInProgress;
}

const stand_in nccl_stand_ins[] = {STAND_IN(ncclGetErrorString, get_library_text),
                                   STAND_IN(ncclGetLastError, get_library_text),
                                   STAND_IN(ncclMemAlloc, take_device_memory),
                                   STAND_IN(ncclMemFree, give_back_device_memory),
                                   STAND_IN(ncclGetUniqueId, get_id),
                                   STAND_IN(ncclCommInitRankConfig, start),
                                   STAND_IN(ncclCommGetAsyncError, poll_comm),
                                   STAND_IN(ncclCommDestroy, destroy),
                                   STAND_IN(ncclCommAbort, abort_comm),
                                   STAND_IN(ncclGroupStart, begin_group),
                                   STAND_IN(ncclGroupEnd, end_group),
                                   STAND_IN(ncclSend, add_send),
                                   STAND_IN(ncclRecv, add_receive),
                                   {0}};
#else
bool nccl_is_busy(void) {
    return false;
}

const stand_in nccl_stand_ins[] = {{0}};
#endif
