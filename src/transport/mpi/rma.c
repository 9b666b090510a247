/* Transport "rma": each chunk's pieces are put into the peers' workspaces while the next chunk is
 * computed. The window stays locked, since MPI's other epochs begin or end by waiting. Empty
 * messages say that a workspace is ready, and that the puts into it are done. */
#include "comm/requests.h"
#include "comm/rma_windows.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/common/addresses.h"
#include "transport/common/unpacker.h"

#include <stdlib.h>

typedef struct {
    const wf_transport_setup *setup;
    wf_addresses addresses;
    wf_unpacker *unpacker;
    wf_rma_window *window;
    wf_queues peers;
    /* For the exchange at hand. */
    MPI_Request *puts;
    int64_t put;
    wf_throttle ready_sends, ready_receives, done_sends, done_receives;
    bool has_flushed;
} rma_state;

static wefft_status build(const wf_transport_setup *setup, void **state) {
    int64_t most = 1;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        most = wf_max(most, step ? step->sweep.piece_count : 0);
    }
    rma_state *self = *state = malloc(sizeof *self);
    if (!self)
        return wf_out_of_memory("a plan");
    *self = (rma_state){.setup = setup,
                        .window = wf_rma_window_add(),
                        .puts = calloc((size_t)most, sizeof(MPI_Request))};
    if (!self->window || !self->puts)
        return wf_out_of_memory("a plan");
    WF_TRY(wf_queues_open(setup, WF_EACH_PEER, &self->peers));
    return wf_unpacker_open(setup, &self->unpacker);
}

static wefft_status open_window(rma_state *self) {
    const wf_transport_setup *setup = self->setup;
    int code = MPI_Win_create(setup->workspace, (MPI_Aint)setup->workspace_bytes, 1, MPI_INFO_NULL,
                              setup->team->comm, &self->window->handle);
    if (wf_mpi_status(code, "MPI_Win_create") != WEFFT_OK) {
        self->window->handle = MPI_WIN_NULL;
        return wf_fail(WEFFT_UNSUPPORTED,
                       "transport rma cannot work here: this MPI makes no window on ordinary "
                       "memory (with Open MPI 4, try OMPI_MCA_osc=pt2pt): %s",
                       wefft_error_message());
    }
    MPI_Win_set_errhandler(self->window->handle, MPI_ERRORS_RETURN);
    code = MPI_Win_lock_all(MPI_MODE_NOCHECK, self->window->handle);
    self->window->is_locked = code == MPI_SUCCESS;
    return wf_mpi_status(code, "MPI_Win_lock_all");
}

static wefft_status open_rma(const wf_transport_setup *setup, void **state) {
    WF_TRY(wf_agree(setup->team->comm, build(setup, state)));
    rma_state *self = *state;
    WF_TRY(wf_addresses_exchange(setup, WF_OF_PIECES, &self->addresses));
    return wf_agree(setup->team->comm, open_window(self));
}

static void close_rma(void *state) {
    rma_state *self = state;
    if (!self)
        return;
    wf_rma_window_free(self->window);
    wf_addresses_free(&self->addresses);
    wf_unpacker_close(self->unpacker);
    wf_queues_close(&self->peers);
    free(self->puts);
    free(self);
}

static int post_signal(void *state, const wf_throttle *throttle, const wf_message *message,
                       MPI_Request *request) {
    (void)state;
    return wf_throttle_post(throttle, message, NULL, 0, request);
}

static wefft_status advance_signals(rma_state *self) {
    WF_TRY(wf_throttle_advance(&self->ready_receives, 1, post_signal, NULL));
    WF_TRY(wf_throttle_advance(&self->ready_sends, 1, post_signal, NULL));
    WF_TRY(wf_throttle_advance(&self->done_sends, self->has_flushed, post_signal, NULL));
    return wf_throttle_advance(&self->done_receives, wf_throttle_is_done(&self->ready_receives),
                               post_signal, NULL);
}

/* Ready goes from receivers to senders, and done the other way. */
static wefft_status expect(void *state, const wf_step *step) {
    rma_state *self = state;
    const wf_team *team = self->setup->team;
    wf_queue receivers = self->peers.of_step[step->number][WF_OF_PIECES];
    wf_queue senders = self->peers.of_step[step->number][WF_OF_RECEIVES];
    wf_throttle_begin_sends(&self->ready_sends, team, WF_TAG_READY, senders);
    wf_throttle_begin_receives(&self->ready_receives, team, WF_TAG_READY, receivers);
    wf_throttle_begin_sends(&self->done_sends, team, WF_TAG_DATA, receivers);
    wf_throttle_begin_receives(&self->done_receives, team, WF_TAG_DATA, senders);
    self->put = 0;
    self->has_flushed = false;
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        self->puts[i] = MPI_REQUEST_NULL;
    MPI_Win_sync(self->window->handle);
    return advance_signals(self);
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    rma_state *self = state;
    int64_t needed = wf_pieces_before(&step->sweep, chunk - step->send_slots + 1);
    wefft_status status = advance_signals(self);
    if (status == WEFFT_OK)
        status = wf_pass_completed(self->puts, &self->put, wf_pieces_before(&step->sweep, chunk));
    *yes = wf_throttle_is_done(&self->ready_receives) && self->put >= needed;
    return status;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    rma_state *self = state;
    const wf_sweep *sweep = &step->sweep;
    const wf_address *places = self->addresses.of_step[step->number];
    for (int64_t i = wf_pieces_before(sweep, chunk); i < wf_pieces_before(sweep, chunk + 1); i++) {
        const wf_piece *piece = &sweep->pieces[i];
        if (piece->route != WF_ROUTE_MESSAGE)
            continue;
        int code = MPI_Rput(self->setup->buffers[WF_SEND_BUFFER] + piece->offset, (int)piece->bytes,
                            MPI_BYTE, piece->peer, places[i].offset, (int)piece->bytes, MPI_BYTE,
                            self->window->handle, &self->puts[i]);
        WF_TRY(wf_mpi_status(code, "MPI_Rput"));
    }
    return WEFFT_OK;
}

/* MPI has no flush that returns at once. It comes when the puts have left, so it is short. */
static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    rma_state *self = state;
    *yes = false;
    WF_TRY(wf_pass_completed(self->puts, &self->put, step->sweep.piece_count));
    if (self->put == step->sweep.piece_count && !self->has_flushed) {
        self->has_flushed = true;
        WF_TRY(wf_mpi_status(MPI_Win_flush_all(self->window->handle), "MPI_Win_flush_all"));
    }
    WF_TRY(advance_signals(self));
    *yes = self->has_flushed && wf_throttle_is_done(&self->ready_sends) &&
           wf_throttle_is_done(&self->done_sends) && wf_throttle_is_done(&self->done_receives);
    if (!*yes)
        return WEFFT_OK;
    MPI_Win_sync(self->window->handle);
    return wf_unpack(self->unpacker, step, 0, step->receive_count);
}

const wf_transport wf_rma_transport = {
    .capabilities.uses_receive_buffer = true,
    .waits_to_close = true,
    .open = open_rma,
    .close = close_rma,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
