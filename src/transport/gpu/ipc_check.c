/* Each rank's kernel stores a pattern into all ranks of its node, and its stream signals that, just
 * as in a run. Where no NVLink joins two GPUs, such stores are timed against the way by the host.
 */
#include "transport/gpu/ipc_check.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/sizes.h"
#include "cuda/driver/links.h"
#include "cuda/jit/modules.h"
#include "cuda/kernels/arguments.h"
#include "transport/gpu/ipc_memory.h"
#include "transport/gpu/pattern.h"
#include "transport/gpu/signals.h"

#include <math.h>
#include <stdlib.h>

extern const wf_platform wf_cuda_platform;

enum { THREADS = 256, BLOCK_BYTES = 16 * THREADS, PATTERN_BYTES = BLOCK_BYTES };

/* PCIe takes ten times as long for this as a launch does. */
enum { TIMED_BYTES = WF_IPC_UNIT / 2, TIMINGS = 3 };

typedef enum { DIRECT, STAGED, WAYS } way;

/* What was found for one context, and one cut into nodes. */
typedef struct {
    CUcontext context;
    const int *node_ranks;
    int node_size;
    wf_finding finding;
    double seconds[WAYS]; /* for TIMED_BYTES, at the slowest; zero if nothing was timed */
} record;

typedef struct {
    const wf_team *team;
    wf_allocation *memory;
    wf_signals signals;
    wf_pattern pattern;
    wf_module *store;
    /* For the timing. */
    wf_pci_address *gpus; /* by node index */
    CUevent events[2];
    void *pinned;
} trial;

static wefft_status store(const trial *self, void *to, int64_t bytes) {
    wf_store_arguments arguments = {self->memory->memory.address, to};
    return wf_module_launch(self->store, self->pattern.stream, bytes / BLOCK_BYTES, 0, &arguments);
}

/* ---- The pattern ---- */

static wefft_status prepare(trial *self, wf_device *device) {
    const wf_team *team = self->team;
    WF_TRY(wf_pattern_open(team, device, &self->pattern));
    for (int i = 0; i < team->node_size; i++)
        self->pattern.peers[team->node_ranks[i]].is_heard_from = true;
    wf_cuda_kernel kernel = {.source = &wf_store_source, .threads = THREADS};
    WF_TRY(wf_module_acquire(device, &kernel, &self->store));
    return wf_pattern_fill(&self->pattern, PATTERN_BYTES, self->memory->memory.address);
}

/* All ranks of the node lay out their places alike. */
static wefft_status store_patterns(const trial *self) {
    int64_t offset = self->pattern.peers[self->team->rank].offset;
    for (int i = 0; i < self->team->node_size; i++)
        WF_TRY(store(self, self->memory->mappings[i] + offset, PATTERN_BYTES));
    return wf_signal_give(&self->signals, self->pattern.stream, WF_HAS_STORED, 1);
}

static wefft_status await_signals(trial *self) {
    for (int i = 0; i < self->team->node_size; i++)
        WF_TRY(wf_signal_await(&self->signals, self->pattern.stream, self->team->node_ranks[i],
                               WF_HAS_STORED, 1));
    return wf_pattern_mark_end(&self->pattern);
}

static wefft_status exchange_patterns(trial *self) {
    WF_TRY(wf_agree_on_check(self->team, store_patterns(self)));
    wefft_status status = wf_await_all(self->team, await_signals(self),
                                       "the wait for a signal from the node's other GPUs",
                                       wf_pattern_poll, &self->pattern);
    if (status == WEFFT_OK)
        return wf_pattern_verify(&self->pattern, "stores into this rank's GPU");
    wf_signal_give_from_host(&self->signals, WF_HAS_STORED, 1);
    return status;
}

/* ---- The timing. It overwrites the patterns. ---- */

static wefft_status copy(const trial *self, void *to, const void *from) {
    return WF_DRIVER(cuMemcpyAsync, wf_device_pointer(to), wf_device_pointer(from), TIMED_BYTES,
                     self->pattern.stream);
}

static wefft_status move(const trial *self, way taken, int node_index) {
    if (taken == DIRECT)
        return store(self, self->memory->mappings[node_index] + TIMED_BYTES, TIMED_BYTES);
    WF_TRY(copy(self, self->pinned, self->memory->memory.address));
    return copy(self, self->memory->memory.address, self->pinned);
}

/* Raises seconds[taken] to the best of a few timings. */
static wefft_status time_way(const trial *self, way taken, int node_index, double seconds[WAYS]) {
    double best = INFINITY;
    for (int i = 0; i < TIMINGS; i++) {
        float milliseconds = 0;
        WF_TRY(WF_DRIVER(cuEventRecord, self->events[0], self->pattern.stream));
        WF_TRY(move(self, taken, node_index));
        WF_TRY(WF_DRIVER(cuEventRecord, self->events[1], self->pattern.stream));
        WF_TRY(WF_DRIVER(cuEventSynchronize, self->events[1]));
        WF_TRY(WF_DRIVER(cuEventElapsedTime, &milliseconds, self->events[0], self->events[1]));
        best = fmin(best, 1e-3 * milliseconds);
    }
    seconds[taken] = fmax(seconds[taken], best);
    return WEFFT_OK;
}

static wefft_status begin_timing(trial *self, double seconds[WAYS]) {
    for (int i = 0; i < 2; i++)
        WF_TRY(WF_DRIVER(cuEventCreate, &self->events[i], CU_EVENT_DEFAULT));
    WF_TRY(WF_DRIVER(cuMemAllocHost, &self->pinned, TIMED_BYTES));
    return time_way(self, STAGED, 0, seconds);
}

/* Each rank begins with the peer after itself, so that no link has two senders. */
static wefft_status time_own_links(trial *self, double seconds[WAYS]) {
    const wf_team *team = self->team;
    for (int shift = 1; shift < team->node_size; shift++) {
        int index = (wf_team_node_index(team, team->rank) + shift) % team->node_size;
        if (wf_is_closely_linked(self->pattern.device->ordinal, self->gpus[index]))
            continue;
        if (!self->pinned)
            WF_TRY(begin_timing(self, seconds));
        WF_TRY(time_way(self, DIRECT, index, seconds));
    }
    return WEFFT_OK;
}

static wefft_status time_links(trial *self, double seconds[WAYS]) {
    const wf_team *team = self->team;
    wf_pci_address mine = {0};
    self->gpus = calloc((size_t)team->node_size, sizeof mine);
    WF_TRY(wf_agree_on_check(team, self->gpus
                                       ? wf_find_pci_address(self->pattern.device->ordinal, &mine)
                                       : wf_out_of_memory("a transport's check")));
    WF_TRY(wf_agree(team->comm, wf_team_gather_node(team, &mine, sizeof mine, self->gpus)));
    WF_TRY(wf_agree_on_check(team, time_own_links(self, seconds)));
    return wf_allreduce(team->comm, seconds, WAYS, MPI_DOUBLE, MPI_MAX);
}

/* ---- The whole check ---- */

static wefft_status run_trial(trial *self, wf_device *device, double seconds[WAYS]) {
    const wf_team *team = self->team;
    int64_t bytes = wf_max(WF_IPC_UNIT, (int64_t)(team->node_size + 1) * PATTERN_BYTES);
    WF_TRY(wf_allocate(team, &wf_cuda_platform, device, &wf_ipc_allocator, (size_t)bytes,
                       "a transport's check", &self->memory));
    WF_TRY(wf_signals_open(team, &self->signals));
    WF_TRY(wf_agree_on_check(team, prepare(self, device)));
    WF_TRY(exchange_patterns(self));
    return time_links(self, seconds);
}

static void end_trial(trial *self) {
    wf_pattern_close(&self->pattern);
    wf_signals_close(&self->signals);
    wf_allocation_drop(self->memory);
    wf_module_release(self->store);
    if (self->pinned)
        wf_cuda.cuMemFreeHost(self->pinned);
    wf_cuda_event_destroy(self->events[0]);
    wf_cuda_event_destroy(self->events[1]);
    free(self->gpus);
}

/* There is a record for the whole machine, and one for the last node that was less. */
enum { RECORDS = 2 };

static record *record_of(const wf_team *team) {
    record *records = wf_team_attachment(team, WF_ATTACHED_IPC)->value;
    return records ? &records[team->node_size < team->host_size] : NULL;
}

wefft_status wf_check_ipc(const wf_team *team, void *context) {
    wf_device *device = context;
    void *records = NULL;
    if (team->size == 1)
        return WEFFT_OK;
    WF_TRY(wf_attach(team, WF_ATTACHED_IPC, RECORDS * sizeof(record), NULL, &records));
    record *kept = record_of(team);
    bool is_ruled_out = kept == records && kept->finding.status != WEFFT_OK;
    int is_known = is_ruled_out ||
                   (kept->finding.is_known && kept->context == device->context &&
                    kept->node_ranks == team->node_ranks && kept->node_size == team->node_size);
    WF_TRY(wf_allreduce(team->comm, &is_known, 1, MPI_INT, MPI_LAND));
    if (is_known)
        return wf_agree(team->comm, wf_finding_recall(&kept->finding));
    *kept = (record){device->context, team->node_ranks, .node_size = team->node_size};
    trial self = {.team = team};
    wefft_status status = wf_finding_keep(&kept->finding, run_trial(&self, device, kept->seconds));
    end_trial(&self);
    return status;
}

wefft_status wf_check_ipc_speed(const wf_team *team, void *context) {
    (void)context;
    const record *kept = record_of(team);
    wefft_status status = WEFFT_OK;
    if (kept && kept->seconds[DIRECT] > kept->seconds[STAGED])
        status = wf_fail(WEFFT_UNSUPPORTED,
                         "stores between a node's GPUs move %.3g GB/s, and copies by way of the "
                         "host %.3g GB/s",
                         1e-9 * TIMED_BYTES / kept->seconds[DIRECT],
                         1e-9 * TIMED_BYTES / kept->seconds[STAGED]);
    return wf_agree(team->comm, status);
}

/* What fails on part of a machine fails on all of it. */
wefft_status wf_note_ipc_outcome(const wf_team *team, wefft_status status) {
    record *records = wf_team_attachment(team, WF_ATTACHED_IPC)->value;
    if (records && status == WEFFT_UNSUPPORTED) {
        wf_finding_keep(&records[0].finding, status);
        wf_finding_keep(&record_of(team)->finding, status);
    }
    return status;
}
