/* Transport "p2p": each chunk's pieces leave as messages while the next chunk is computed, and are
 * received straight into the landing array. */
#include "transport/transport.h"

#include "comm/agree.h"
#include "core/error.h"
#include "core/sizes.h"
#include "geometry/copy_shape.h"

#include <stdlib.h>

typedef struct {
    const wf_transport_setup *setup;
    /* For the exchange at hand, one for each piece and arrival; those of other routes stay null. */
    MPI_Request *sends, *receives;
    int64_t first_open_receive;
} p2p_state;

static wefft_status open_p2p(wf_transport_setup *setup, void **state) {
    int64_t most_pieces = 1;
    int64_t most_arrivals = 1;
    for (int direction = 0; direction < 2; direction++)
        for (int i = 0; i < setup->schedules[direction].step_count; i++) {
            const wf_step *step = &setup->schedules[direction].steps[i];
            most_pieces = wf_max(most_pieces, step->sweep.piece_count);
            most_arrivals = wf_max(most_arrivals, step->arrival_count);
        }
    p2p_state *p2p = *state = calloc(1, sizeof *p2p);
    if (p2p)
        *p2p = (p2p_state){setup, calloc((size_t)most_pieces, sizeof(MPI_Request)),
                           calloc((size_t)most_arrivals, sizeof(MPI_Request)), 0};
    bool has_memory = p2p && p2p->sends && p2p->receives;
    return wf_agree(setup->team->comm, has_memory ? WEFFT_OK : wf_out_of_memory("a plan"));
}

static void close_p2p(void *state) {
    p2p_state *p2p = state;
    if (!p2p)
        return;
    free(p2p->sends);
    free(p2p->receives);
    free(p2p);
}

/* For a message that is scattered over the landing array. It has at most INT_MAX bytes, so every
 * count fits. */
static int scattering_type(const wf_arrival *arrival, int64_t element_bytes, MPI_Datatype *type) {
    wf_copy_shape shape =
        wf_copy_shape_of(arrival->view.region.count, arrival->packed.stride, arrival->view.stride);
    bool has_runs = shape.to_stride[0] == 1;
    int code =
        MPI_Type_contiguous((int)(element_bytes * (has_runs ? shape.count[0] : 1)), MPI_BYTE, type);
    for (int i = has_runs; i < shape.loops && code == MPI_SUCCESS; i++) {
        MPI_Datatype inner = *type;
        code = MPI_Type_create_hvector((int)shape.count[i], 1, shape.to_stride[i] * element_bytes,
                                       inner, type);
        MPI_Type_free(&inner);
    }
    return code == MPI_SUCCESS ? MPI_Type_commit(type) : code;
}

static int receive(const wf_transport_setup *setup, const wf_step *step, const wf_arrival *arrival,
                   MPI_Request *request) {
    const wf_team *team = setup->team;
    char *to = setup->workspace + setup->buffer_offset[step->landing] + arrival->offset;
    int tag = team->first_tag + WF_TAG_DATA;
    if (arrival->verbatim)
        return MPI_Irecv(to, (int)arrival->bytes, MPI_BYTE, arrival->peer, tag, team->comm,
                         request);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int code = scattering_type(arrival, wf_element_bytes(step->sweep.target_type), &type);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Irecv(to, 1, type, arrival->peer, tag, team->comm, request);
    MPI_Type_free(&type);
    return code;
}

static wefft_status expect(void *state, const wf_step *step) {
    p2p_state *p2p = state;
    int code = MPI_SUCCESS;
    p2p->first_open_receive = 0;
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        p2p->sends[i] = MPI_REQUEST_NULL;
    for (int64_t i = 0; i < step->arrival_count; i++) {
        p2p->receives[i] = MPI_REQUEST_NULL;
        if (step->arrivals[i].route == WF_ROUTE_MESSAGE && code == MPI_SUCCESS)
            code = receive(p2p->setup, step, &step->arrivals[i], &p2p->receives[i]);
    }
    return wf_mpi_status(code, "MPI_Irecv");
}

/* Moves *first past the requests that are complete. MPI makes progress only in such calls. */
static wefft_status pass_completed(MPI_Request *requests, int64_t *first, int64_t end) {
    for (int is_complete = 1; *first < end; ++*first) {
        int code = MPI_Test(&requests[*first], &is_complete, MPI_STATUS_IGNORE);
        if (code != MPI_SUCCESS || !is_complete)
            return wf_mpi_status(code, "MPI_Test");
    }
    return WEFFT_OK;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    p2p_state *p2p = state;
    *yes = true;
    WF_TRY(pass_completed(p2p->receives, &p2p->first_open_receive, step->arrival_count));
    if (chunk < step->outbox_slots)
        return WEFFT_OK;
    const wf_chunk *earlier = &step->sweep.chunks[chunk - step->outbox_slots];
    int64_t first = earlier->first_piece;
    int64_t end = first + earlier->piece_count;
    WF_TRY(pass_completed(p2p->sends, &first, end));
    *yes = first == end;
    return WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    p2p_state *p2p = state;
    const wf_transport_setup *setup = p2p->setup;
    const wf_chunk *part = &step->sweep.chunks[chunk];
    for (int64_t i = part->first_piece; i < part->first_piece + part->piece_count; i++) {
        const wf_piece *piece = &step->sweep.pieces[i];
        if (piece->route != WF_ROUTE_MESSAGE)
            continue;
        int code =
            MPI_Isend(setup->workspace + setup->buffer_offset[WF_OUTBOX] + piece->offset,
                      (int)piece->bytes, MPI_BYTE, piece->peer,
                      setup->team->first_tag + WF_TAG_DATA, setup->team->comm, &p2p->sends[i]);
        WF_TRY(wf_mpi_status(code, "MPI_Isend"));
    }
    return WEFFT_OK;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    p2p_state *p2p = state;
    int64_t first_open_send = 0;
    *yes = true;
    WF_TRY(pass_completed(p2p->receives, &p2p->first_open_receive, step->arrival_count));
    if (p2p->first_open_receive == step->arrival_count)
        WF_TRY(pass_completed(p2p->sends, &first_open_send, step->sweep.piece_count));
    *yes = p2p->first_open_receive == step->arrival_count &&
           first_open_send == step->sweep.piece_count;
    return WEFFT_OK;
}

const wf_transport wf_p2p_transport = {.open = open_p2p,
                                       .close = close_p2p,
                                       .expect = expect,
                                       .may_store = may_store,
                                       .stored = stored,
                                       .finish = finish};
