/* Transport "p2p": each chunk's pieces leave as messages while the next chunk is computed, and are
 * received straight into the landing array. One that is scattered there takes a datatype on the
 * host, and the inbox on a GPU, where datatypes are slow. */
#include "transport/transport.h"

#include "comm/requests.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/gate.h"
#include "transport/inbox.h"
#include "transport/view_type.h"

#include <stdlib.h>

typedef struct {
    const wf_transport_setup *setup;
    wf_gate gate;
    wf_inbox *inbox;
    /* For the exchange at hand, one for each piece and arrival; those of other routes stay null. */
    MPI_Request *sends, *receives;
    bool has_posted_receives;
    int64_t posted; /* the leading pieces whose requests are set */
    int in_flight;
    int64_t sent, received; /* the leading requests that are complete */
} p2p_state;

static wefft_status build(const wf_transport_setup *setup, void **state) {
    int64_t most_pieces = 1;
    int64_t most_arrivals = 1;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        most_pieces = wf_max(most_pieces, step ? step->sweep.piece_count : 0);
        most_arrivals = wf_max(most_arrivals, step ? step->arrival_count : 0);
    }
    p2p_state *self = *state = malloc(sizeof *self);
    if (!self)
        return wf_out_of_memory("a plan");
    *self = (p2p_state){.setup = setup,
                        .gate.setup = setup,
                        .sends = calloc((size_t)most_pieces, sizeof(MPI_Request)),
                        .receives = calloc((size_t)most_arrivals, sizeof(MPI_Request))};
    return self->sends && self->receives ? wf_inbox_open(setup, &self->inbox)
                                         : wf_out_of_memory("a plan");
}

static wefft_status open_p2p(const wf_transport_setup *setup, void **state) {
    return wf_agree(setup->team->comm, build(setup, state));
}

static void close_p2p(void *state) {
    p2p_state *self = state;
    if (!self)
        return;
    wf_gate_close(&self->gate);
    wf_inbox_close(self->inbox);
    free(self->sends);
    free(self->receives);
    free(self);
}

static int receive(const wf_transport_setup *setup, const wf_step *step, const wf_arrival *arrival,
                   MPI_Request *request) {
    const wf_team *team = setup->team;
    char *to = setup->buffers[arrival->packed_buffer] + arrival->packed_offset;
    int tag = team->first_tag + WF_TAG_DATA;
    if (arrival->verbatim || arrival->packed_buffer == WF_INBOX)
        return MPI_Irecv(to, (int)arrival->bytes, MPI_BYTE, arrival->peer, tag, team->comm,
                         request);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int code = wf_view_type(&arrival->view, &step->wire_order,
                            wf_element_bytes(step->sweep.target_type), &type);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Type_commit(&type);
    if (code == MPI_SUCCESS)
        code = MPI_Irecv(to, 1, type, arrival->peer, tag, team->comm, request);
    MPI_Type_free(&type);
    return code;
}

static wefft_status post_receives(p2p_state *self, const wf_step *step) {
    int code = MPI_SUCCESS;
    self->has_posted_receives = true;
    for (int64_t i = 0; i < step->arrival_count; i++) {
        self->receives[i] = MPI_REQUEST_NULL;
        if (step->arrivals[i].route == WF_ROUTE_MESSAGE && code == MPI_SUCCESS)
            code = receive(self->setup, step, &step->arrivals[i], &self->receives[i]);
    }
    return wf_mpi_status(code, "MPI_Irecv");
}

static wefft_status post_sends(p2p_state *self, const wf_step *step) {
    const wf_team *team = self->setup->team;
    const wf_sweep *sweep = &step->sweep;
    int64_t end = wf_pieces_before(sweep, self->gate.complete);
    while (self->posted < end && self->in_flight < WF_MOST_SENDS_IN_FLIGHT) {
        const wf_piece *piece = &sweep->pieces[self->posted];
        MPI_Request *request = &self->sends[self->posted++];
        *request = MPI_REQUEST_NULL;
        if (piece->route != WF_ROUTE_MESSAGE)
            continue;
        self->in_flight++;
        int code = (wf_sends_are_crowded(sweep) ? MPI_Issend : MPI_Isend)(
            self->setup->buffers[WF_OUTBOX] + piece->offset, (int)piece->bytes, MPI_BYTE,
            piece->peer, team->first_tag + WF_TAG_DATA, team->comm, request);
        WF_TRY(wf_mpi_status(code, "MPI_Isend"));
    }
    return WEFFT_OK;
}

static wefft_status test_sends(p2p_state *self, const wf_step *step) {
    int64_t first = self->sent;
    wefft_status status = wf_pass_completed(self->sends, &self->sent, self->posted);
    for (int64_t i = first; i < self->sent; i++)
        self->in_flight -= step->sweep.pieces[i].route == WF_ROUTE_MESSAGE;
    return status;
}

/* Posts what it may, and tests what is posted: MPI makes progress only in such calls. A failure
 * cuts it short, and the next call goes on behind what failed. */
static wefft_status advance(p2p_state *self, const wf_step *step) {
    WF_TRY(wf_gate_poll(&self->gate));
    if (!self->gate.is_open)
        return WEFFT_OK;
    if (!self->has_posted_receives)
        WF_TRY(post_receives(self, step));
    WF_TRY(post_sends(self, step));
    WF_TRY(test_sends(self, step));
    int64_t unpacked = self->received;
    WF_TRY(wf_pass_completed(self->receives, &self->received, step->arrival_count));
    return wf_inbox_unpack(self->inbox, step, unpacked, self->received);
}

static wefft_status expect(void *state, const wf_step *step) {
    p2p_state *self = state;
    self->has_posted_receives = false;
    self->posted = self->sent = self->received = 0;
    WF_TRY(wf_gate_expect(&self->gate));
    return advance(self, step);
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    p2p_state *self = state;
    wefft_status status = advance(self, step);
    *yes = self->sent >= wf_pieces_before(&step->sweep, chunk - step->outbox_slots + 1);
    return status;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    (void)chunk;
    p2p_state *self = state;
    WF_TRY(wf_gate_stored(&self->gate));
    return advance(self, step);
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    p2p_state *self = state;
    wefft_status status = advance(self, step);
    *yes = self->sent == step->sweep.piece_count && self->received == step->arrival_count;
    return status;
}

const wf_transport wf_p2p_transport = {
    .style.lands_anywhere = true,
    .open = open_p2p,
    .close = close_p2p,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};

const wf_transport wf_device_p2p_transport = {
    .style.uses_inbox = true,
    .reaches_arrays = true,
    .probe = wf_probe_mpi_memory,
    .open = open_p2p,
    .close = close_p2p,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
