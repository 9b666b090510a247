/* Exchanges as series of all-to-alls. Every rank of a subcommunicator takes part in all its calls,
 * even those past its own last chunk. */
#include "transport/mpi/collective.h"

#include "comm/requests.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/common/unpacker.h"
#include "transport/mpi/stream_sync.h"
#include "transport/mpi/subcomm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Arrays that have moved so often will go on moving. Renewing their requests then gains nothing. */
enum { MOST_BINDINGS = 8 };

/* The calls of one exchange. */
typedef struct {
    int chunks, calls_per_chunk;
    int call_count; /* that have been made */
    wf_alltoall_call *calls;
    wf_buffer
        buffers[WF_ENDS]; /* WF_DESTINATION_0 stands for the whole workspace, which it begins */
    bool follows_arrays;  /* on some rank, one of those is the user's */
} series;

typedef struct {
    const wf_transport_setup *setup;
    wf_stream_sync stream_sync;
    wf_unpacker *unpacker;
    wf_subcomm subcomms[WF_MOST_FUSED_STEPS]; /* of the forward exchanges, in their order */
    series of_step[WF_MOST_STEPS];
    int bindings[2]; /* of each direction to the users' arrays */
    /* In the exchange at hand. */
    int started, complete; /* calls */
    int64_t unpacked;      /* receives */
} collective;

/* ---- Setting up ---- */

typedef struct {
    const wf_transport_setup *setup;
    const wf_step *step;
    const wf_subcomm *subcomm;
    int *seen;              /* of each peer: its messages in the chunk so far */
    wf_subarray *subarrays; /* for each peer: its message number `wanted`; may be NULL */
    int wanted, most;
} search;

static void meet(search *state, int peer, wf_subarray subarray) {
    int index = state->subcomm->index_of[peer];
    if (state->subarrays && state->seen[index] == state->wanted)
        state->subarrays[index] = subarray;
    state->most = (int)wf_max(state->most, ++state->seen[index]);
}

static void meet_pieces(search *state, int chunk) {
    const wf_sweep *sweep = &state->step->sweep;
    const wf_chunk *part = chunk < sweep->chunk_count ? &sweep->chunks[chunk] : NULL;
    memset(state->seen, 0, (size_t)state->subcomm->size * sizeof *state->seen);
    for (int64_t i = 0; part && i < part->piece_count; i++) {
        const wf_piece *piece = &sweep->pieces[part->first_piece + i];
        const wf_view *view = piece->route == WF_ROUTE_SOURCE ? &piece->view : NULL;
        if (wf_is_message(piece->route))
            meet(state, piece->peer, (wf_subarray){piece->offset, piece->bytes, view});
    }
}

static void meet_receives(search *state, int chunk) {
    const wf_transport_setup *setup = state->setup;
    const wf_step *step = state->step;
    memset(state->seen, 0, (size_t)state->subcomm->size * sizeof *state->seen);
    for (int64_t i = 0; i < step->receive_count && step->receives[i].chunk <= chunk; i++) {
        const wf_receive *receive = &step->receives[i];
        if (receive->chunk < chunk || !wf_is_message(receive->route))
            continue;
        wf_subarray subarray = {wf_receive_offset(setup, receive), receive->bytes, NULL};
        if (receive->packed_buffer == WF_TO ||
            (!receive->verbatim && receive->packed_buffer != WF_RECEIVE_BUFFER))
            subarray.view = &receive->view;
        meet(state, receive->peer, subarray);
    }
}

/* A transport here receives all of a step's messages into the target, or none. */
static void find_buffers(const wf_step *step, series *calls) {
    calls->buffers[WF_SENDING] = WF_SEND_BUFFER;
    calls->buffers[WF_RECEIVING] = WF_DESTINATION_0;
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_SOURCE)
            calls->buffers[WF_SENDING] = step->sweep.source_buffer;
    for (int64_t i = 0; i < step->receive_count; i++)
        if (wf_is_message(step->receives[i].route) && step->receives[i].packed_buffer == WF_TO)
            calls->buffers[WF_RECEIVING] = WF_TO;
}

static bool uses_arrays(const series *calls) {
    return (int)calls->buffers[WF_SENDING] >= WF_WORKSPACE_BUFFERS ||
           (int)calls->buffers[WF_RECEIVING] >= WF_WORKSPACE_BUFFERS;
}

/* Every message has a sender, so the pieces alone give the counts. */
static wefft_status count_calls(search *state, series *calls) {
    const wf_sweep *sweep = &state->step->sweep;
    find_buffers(state->step, calls);
    for (int chunk = 0; chunk < sweep->chunk_count; chunk++)
        meet_pieces(state, chunk);
    int facts[3] = {sweep->chunk_count, state->most, uses_arrays(calls)};
    int code = MPI_Allreduce(MPI_IN_PLACE, facts, 3, MPI_INT, MPI_MAX, state->subcomm->comm);
    calls->chunks = facts[0];
    calls->calls_per_chunk = facts[1];
    calls->follows_arrays = facts[2];
    calls->calls = calloc((size_t)facts[0] * (size_t)facts[1] + 1, sizeof *calls->calls);
    return wf_agree(state->subcomm->comm, calls->calls ? wf_mpi_status(code, "MPI_Allreduce")
                                                       : wf_out_of_memory("a plan"));
}

static wefft_status add_call(search *state, wf_subarray *const subarrays[WF_ENDS],
                             wf_alltoall_variant preferred, series *calls) {
    const wf_step *step = state->step;
    const wf_subcomm *subcomm = state->subcomm;
    wf_alltoall_call_frame frame = {subcomm->comm, subcomm->size, &step->wire_order,
                                    wf_element_bytes(step->sweep.target_type)};
    int chunk = calls->call_count / calls->calls_per_chunk;
    state->wanted = calls->call_count % calls->calls_per_chunk;
    int suit = true;
    for (int end = 0; end < WF_ENDS; end++) {
        state->subarrays = memset(subarrays[end], 0, (size_t)subcomm->size * sizeof(wf_subarray));
        (end == WF_SENDING ? meet_pieces : meet_receives)(state, chunk);
        suit &= wf_subarrays_suit(&frame, subarrays[end], preferred);
    }
    wefft_status status = wf_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, &suit, 1, MPI_INT, MPI_LAND, subcomm->comm), "MPI_Allreduce");
    if (status == WEFFT_OK)
        status = wf_alltoall_call_make(&frame, subarrays, suit ? preferred : WF_ALLTOALLW,
                                       &calls->calls[calls->call_count++]);
    return wf_agree(subcomm->comm, status);
}

static void find_addresses(const collective *self, const series *calls, char *buffers[WF_ENDS]) {
    for (int end = 0; end < WF_ENDS; end++)
        buffers[end] = self->setup->buffers[calls->buffers[end]];
}

static wefft_status bind_series(const collective *self, series *calls) {
    char *buffers[WF_ENDS];
    find_addresses(self, calls, buffers);
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < calls->call_count; i++) {
        wefft_status bound = wf_alltoall_call_bind(&calls->calls[i], buffers);
        status = bound == WEFFT_OK ? status : bound;
    }
    return status;
}

/* Collective over the subcommunicator. */
static wefft_status make_series(collective *self, const wf_step *step, const wf_subcomm *subcomm,
                                wf_alltoall_variant preferred) {
    series *calls = &self->of_step[step->number];
    size_t size = (size_t)subcomm->size;
    search state = {.setup = self->setup, step, subcomm, calloc(size, sizeof(int))};
    wf_subarray *subarrays = calloc(WF_ENDS * size, sizeof *subarrays);
    wefft_status status =
        wf_agree(subcomm->comm, state.seen && subarrays ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK)
        status = count_calls(&state, calls);
    while (status == WEFFT_OK && calls->call_count < calls->chunks * calls->calls_per_chunk)
        status = add_call(&state, (wf_subarray *[]){subarrays, subarrays + size}, preferred, calls);
    free(state.seen);
    free(subarrays);
    return status == WEFFT_OK && !calls->follows_arrays ? bind_series(self, calls) : status;
}

/* The backward exchanges are the forward ones in reverse. */
wefft_status wf_collective_open(const wf_transport_setup *setup, wf_alltoall_variant preferred,
                                void **state) {
    const wf_team *team = setup->team;
    collective *self = *state = calloc(1, sizeof *self);
    if (self)
        self->setup = self->stream_sync.setup = setup;
    WF_TRY(wf_agree(team->comm,
                    self ? wf_unpacker_open(setup, &self->unpacker) : wf_out_of_memory("a plan")));
    wf_subcomm *subcomm = self->subcomms;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        bool is_forward = number < WF_MOST_FUSED_STEPS;
        if (!step)
            continue;
        if (is_forward)
            WF_TRY(wf_subcomm_open(team, step, subcomm));
        WF_TRY(wf_agree(team->comm,
                        make_series(self, step, is_forward ? subcomm++ : --subcomm, preferred)));
    }
    return WEFFT_OK;
}

void wf_collective_close(void *state) {
    collective *self = state;
    if (!self)
        return;
    for (series *calls = self->of_step; calls < self->of_step + WF_MOST_STEPS; calls++) {
        for (int i = 0; i < calls->call_count; i++)
            wf_alltoall_call_free(&calls->calls[i]);
        free(calls->calls);
    }
    for (int i = 0; i < WF_MOST_FUSED_STEPS; i++)
        wf_subcomm_close(&self->subcomms[i]);
    wf_stream_sync_close(&self->stream_sync);
    wf_unpacker_close(self->unpacker);
    free(self);
}

wefft_status wf_collective_bind(void *state, wefft_direction direction) {
    collective *self = state;
    series *first = &self->of_step[(ptrdiff_t)direction * WF_MOST_FUSED_STEPS];
    bool renews = self->bindings[direction] < MOST_BINDINGS;
    self->bindings[direction] += renews;
    wefft_status status = WEFFT_OK;
    for (series *calls = first; calls < first + WF_MOST_FUSED_STEPS; calls++) {
        if (!calls->follows_arrays)
            continue;
        for (int i = 0; i < calls->call_count; i++)
            wf_alltoall_call_unbind(&calls->calls[i]);
        wefft_status bound = renews ? bind_series(self, calls) : WEFFT_OK;
        status = bound == WEFFT_OK ? status : bound;
    }
    return renews ? wf_agree(self->setup->team->comm, status) : WEFFT_OK;
}

/* ---- Running ---- */

static series *series_of(collective *self, const wf_step *step) {
    return &self->of_step[step->number];
}

/* Starts what it may, and tests what is started: MPI makes progress only in such calls. A failure
 * cuts it short, and the next call goes on behind what failed. */
static wefft_status advance(collective *self, const wf_step *step) {
    series *calls = series_of(self, step);
    WF_TRY(wf_stream_sync_poll(&self->stream_sync));
    if (!self->stream_sync.is_open || calls->call_count == 0)
        return WEFFT_OK;
    char *buffers[WF_ENDS];
    find_addresses(self, calls, buffers);
    int ready = self->stream_sync.complete == step->sweep.chunk_count ? calls->chunks
                                                                      : self->stream_sync.complete;
    while (self->started < ready * calls->calls_per_chunk)
        WF_TRY(wf_alltoall_call_start(&calls->calls[self->started++], buffers,
                                      self->setup->is_bound || !calls->follows_arrays));
    for (int64_t passed = 1; passed && self->complete < self->started;) {
        passed = 0;
        wefft_status status = wf_pass_completed(&calls->calls[self->complete].request, &passed, 1);
        self->complete += (int)passed;
        WF_TRY(status);
    }
    int64_t first = self->unpacked;
    while (self->unpacked < step->receive_count &&
           step->receives[self->unpacked].chunk < self->complete / calls->calls_per_chunk)
        self->unpacked++;
    return wf_unpack(self->unpacker, step, first, self->unpacked);
}

wefft_status wf_collective_expect(void *state, const wf_step *step) {
    collective *self = state;
    self->started = self->complete = 0;
    self->unpacked = 0;
    WF_TRY(wf_stream_sync_expect(&self->stream_sync));
    return advance(self, step);
}

wefft_status wf_collective_may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    collective *self = state;
    wefft_status status = advance(self, step);
    *yes =
        self->complete >= (chunk - step->send_slots + 1) * series_of(self, step)->calls_per_chunk;
    return status;
}

wefft_status wf_collective_stored(void *state, const wf_step *step, int chunk) {
    (void)chunk;
    collective *self = state;
    WF_TRY(wf_stream_sync_stored(&self->stream_sync));
    return advance(self, step);
}

wefft_status wf_collective_finish(void *state, const wf_step *step, bool *yes) {
    collective *self = state;
    wefft_status status = advance(self, step);
    *yes = self->complete == series_of(self, step)->call_count;
    return status;
}

int wf_collective_arrived(void *state, const wf_step *step) {
    collective *self = state;
    const series *calls = series_of(self, step);
    return self->complete == calls->call_count ? INT_MAX : self->complete / calls->calls_per_chunk;
}
