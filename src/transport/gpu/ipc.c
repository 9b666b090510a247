/* The ipc transport: kernels store straight into the memory of the node's other ranks.
 *
 * A rank's stream signals the number of each exchange twice: when its destination array may be
 * written, and when its pieces are stored. Its peers' streams wait for that number. The hosts tell
 * each other by the node flags when they have issued a signal, so no wait is ever issued before
 * it. No host waits for a GPU. */
#include "comm/agree.h"
#include "transport/gpu/ipc_check.h"
#include "transport/gpu/ipc_memory.h"
#include "transport/gpu/signals.h"
#include "transport/gpu/watch.h"
#include "transport/node/node_flags.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    const wf_team *team;
    wf_device *device;
    wf_node_flags *flags;
    wf_signals signals;
    wf_watcher watcher;
    /* What this rank's stream has last waited for, by node index. */
    uint32_t (*awaited)[WF_SIGNAL_KINDS];
    _Atomic uint32_t exchange; /* any thread may announce a fault */
    bool may_store;
} ipc_state;

/* If the stream cannot give it, the host does once the stream is idle, or else the peers' GPUs
 * would wait for ever. */
static wefft_status give_signal(ipc_state *self, wf_signal_kind kind) {
    wefft_status status =
        wf_signal_give(&self->signals, wf_device_stream(self->device), kind, self->exchange);
    if (status != WEFFT_OK) {
        wf_watched_drain(self->device);
        wf_signal_give_from_host(&self->signals, kind, self->exchange);
    }
    return status;
}

static wefft_status await(ipc_state *self, int peer, wf_signal_kind kind) {
    uint32_t *awaited = &self->awaited[wf_team_node_index(self->team, peer)][kind];
    if (*awaited == self->exchange)
        return WEFFT_OK;
    *awaited = self->exchange;
    return wf_signal_await(&self->signals, wf_device_stream(self->device), peer, kind, *awaited);
}

static wefft_status await_receivers(ipc_state *self, const wf_step *step) {
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_DIRECT)
            WF_TRY(await(self, step->sweep.pieces[i].peer, WF_EXPECTS));
    return WEFFT_OK;
}

static wefft_status await_senders(ipc_state *self, const wf_step *step) {
    for (int64_t i = 0; i < step->receive_count; i++)
        if (step->receives[i].route == WF_ROUTE_DIRECT)
            WF_TRY(await(self, step->receives[i].peer, WF_HAS_STORED));
    return WEFFT_OK;
}

static void announce_fault(void *state) {
    const ipc_state *self = state;
    wf_signals_announce_fault(&self->signals, self->exchange);
}

static wefft_status hear_of_faults(void *state) {
    return wf_signals_hear_of_faults(&((const ipc_state *)state)->signals);
}

static wefft_status open_ipc(const wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    ipc_state *self = *state = calloc(1, sizeof *self);
    if (self)
        self->awaited = calloc((size_t)team->node_size, sizeof *self->awaited);
    WF_TRY(wf_agree(team->comm,
                    self && self->awaited ? WEFFT_OK : wf_out_of_memory("the ipc transport")));
    self->team = team;
    self->device = setup->context;
    WF_TRY(wf_node_flags_open(setup, &self->flags));
    WF_TRY(wf_signals_open(team, &self->signals));
    self->watcher = (wf_watcher){self->device, self, announce_fault, .hear = hear_of_faults};
    wf_watch_for_faults(&self->watcher);
    return WEFFT_OK;
}

static void close_ipc(void *state) {
    ipc_state *self = state;
    if (!self)
        return;
    if (self->watcher.device)
        wf_watched_drain(self->device);
    wf_watcher_remove(&self->watcher);
    wf_signals_close(&self->signals);
    wf_node_flags_close(self->flags);
    free(self->awaited);
    free(self);
}

static char *peer_buffer(void *state, int peer, wf_buffer buffer) {
    const ipc_state *self = state;
    return wf_node_flags_buffer(self->flags, peer, buffer);
}

static wefft_status expect(void *state, const wf_step *step) {
    ipc_state *self = state;
    self->exchange++;
    self->may_store = false;
    wefft_status status = give_signal(self, WF_EXPECTS);
    wf_node_flags_expect(self->flags, step);
    return status;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    (void)chunk;
    ipc_state *self = state;
    bool was_allowed = self->may_store;
    *yes = self->may_store = was_allowed || wf_node_flags_all_expect(self->flags, step);
    return *yes && !was_allowed ? await_receivers(self, step) : WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    if (chunk < step->sweep.chunk_count - 1)
        return WEFFT_OK;
    ipc_state *self = state;
    wefft_status status = give_signal(self, WF_HAS_STORED);
    wf_node_flags_stored(self->flags);
    return status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    ipc_state *self = state;
    *yes = wf_node_flags_all_stored(self->flags, step);
    return *yes ? await_senders(self, step) : WEFFT_OK;
}

const wf_transport wf_ipc_transport = {
    .allocator = &wf_ipc_allocator,
    .needs_allocator = true,
    .reaches_arrays = true,
    .probe = wf_probe_driver,
    .check = wf_check_ipc,
    .check_speed = wf_check_ipc_speed,
    .open = open_ipc,
    .close = close_ipc,
    .peer_buffer = peer_buffer,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
