/* Exchanges as series of all-to-alls. Every rank of a circle takes part in all its rounds, even
 * those past its own last chunk. */
#include "transport/collective.h"

#include "comm/requests.h"
#include "core/error.h"
#include "core/sizes.h"
#include "transport/circle.h"
#include "transport/gate.h"
#include "transport/unpacker.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Arrays that have moved so often will go on moving. Renewing their requests then gains nothing. */
enum { MOST_BINDINGS = 8 };

/* The rounds of one exchange. */
typedef struct {
    int chunks, rounds_per_chunk;
    int round_count; /* that have been made */
    wf_round *rounds;
    wf_buffer
        buffers[WF_ENDS]; /* WF_DESTINATION_0 stands for the whole workspace, which it begins */
    bool follows_arrays;  /* on some rank, one of those is the user's */
} series;

typedef struct {
    const wf_transport_setup *setup;
    wf_gate gate;
    wf_unpacker *unpacker;
    wf_circle circles[WF_MOST_FUSED_STEPS]; /* of the forward exchanges, in their order */
    series of_step[WF_MOST_STEPS];
    int bindings[2]; /* of each direction to the users' arrays */
    /* In the exchange at hand. */
    int started, complete; /* rounds */
    int64_t unpacked;      /* receives */
} collective;

/* ---- Setting up ---- */

typedef struct {
    const wf_transport_setup *setup;
    const wf_step *step;
    const wf_circle *circle;
    int *seen;        /* of each peer: its messages in the chunk so far */
    wf_block *blocks; /* for each peer: its message number `wanted`; may be NULL */
    int wanted, most;
} search;

static void meet(search *state, int peer, wf_block block) {
    int index = state->circle->index_of[peer];
    if (state->blocks && state->seen[index] == state->wanted)
        state->blocks[index] = block;
    state->most = (int)wf_max(state->most, ++state->seen[index]);
}

static void meet_pieces(search *state, int chunk) {
    const wf_sweep *sweep = &state->step->sweep;
    const wf_chunk *part = chunk < sweep->chunk_count ? &sweep->chunks[chunk] : NULL;
    memset(state->seen, 0, (size_t)state->circle->size * sizeof *state->seen);
    for (int64_t i = 0; part && i < part->piece_count; i++) {
        const wf_piece *piece = &sweep->pieces[part->first_piece + i];
        const wf_view *view = piece->route == WF_ROUTE_SOURCE ? &piece->view : NULL;
        if (wf_is_message(piece->route))
            meet(state, piece->peer, (wf_block){piece->offset, piece->bytes, view});
    }
}

static void meet_receives(search *state, int chunk) {
    const wf_transport_setup *setup = state->setup;
    const wf_step *step = state->step;
    memset(state->seen, 0, (size_t)state->circle->size * sizeof *state->seen);
    for (int64_t i = 0; i < step->receive_count && step->receives[i].chunk <= chunk; i++) {
        const wf_receive *receive = &step->receives[i];
        if (receive->chunk < chunk || !wf_is_message(receive->route))
            continue;
        wf_block block = {wf_receive_offset(setup, receive), receive->bytes, NULL};
        if (receive->packed_buffer == WF_TO ||
            (!receive->verbatim && receive->packed_buffer != WF_RECEIVE_BUFFER))
            block.view = &receive->view;
        meet(state, receive->peer, block);
    }
}

/* A transport here receives all of a step's messages into the target, or none. */
static void find_buffers(const wf_step *step, series *rounds) {
    rounds->buffers[WF_SENDING] = WF_SEND_BUFFER;
    rounds->buffers[WF_RECEIVING] = WF_DESTINATION_0;
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_SOURCE)
            rounds->buffers[WF_SENDING] = step->sweep.source_buffer;
    for (int64_t i = 0; i < step->receive_count; i++)
        if (wf_is_message(step->receives[i].route) && step->receives[i].packed_buffer == WF_TO)
            rounds->buffers[WF_RECEIVING] = WF_TO;
}

static bool uses_arrays(const series *rounds) {
    return (int)rounds->buffers[WF_SENDING] >= WF_WORKSPACE_BUFFERS ||
           (int)rounds->buffers[WF_RECEIVING] >= WF_WORKSPACE_BUFFERS;
}

/* Every message has a sender, so the pieces alone give the counts. */
static wefft_status count_rounds(search *state, series *rounds) {
    const wf_sweep *sweep = &state->step->sweep;
    find_buffers(state->step, rounds);
    for (int chunk = 0; chunk < sweep->chunk_count; chunk++)
        meet_pieces(state, chunk);
    int facts[3] = {sweep->chunk_count, state->most, uses_arrays(rounds)};
    int code = MPI_Allreduce(MPI_IN_PLACE, facts, 3, MPI_INT, MPI_MAX, state->circle->comm);
    rounds->chunks = facts[0];
    rounds->rounds_per_chunk = facts[1];
    rounds->follows_arrays = facts[2];
    rounds->rounds = calloc((size_t)facts[0] * (size_t)facts[1] + 1, sizeof *rounds->rounds);
    return wf_agree(state->circle->comm, rounds->rounds ? wf_mpi_status(code, "MPI_Allreduce")
                                                        : wf_out_of_memory("a plan"));
}

static wefft_status add_round(search *state, wf_block *const blocks[WF_ENDS],
                              wf_round_form preferred, series *rounds) {
    const wf_step *step = state->step;
    const wf_circle *circle = state->circle;
    wf_round_frame frame = {circle->comm, circle->size, &step->wire_order,
                            wf_element_bytes(step->sweep.target_type)};
    int chunk = rounds->round_count / rounds->rounds_per_chunk;
    state->wanted = rounds->round_count % rounds->rounds_per_chunk;
    int suit = true;
    for (int end = 0; end < WF_ENDS; end++) {
        state->blocks = memset(blocks[end], 0, (size_t)circle->size * sizeof(wf_block));
        (end == WF_SENDING ? meet_pieces : meet_receives)(state, chunk);
        suit &= wf_blocks_suit(&frame, blocks[end], preferred);
    }
    wefft_status status = wf_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, &suit, 1, MPI_INT, MPI_LAND, circle->comm), "MPI_Allreduce");
    if (status == WEFFT_OK)
        status = wf_round_make(&frame, blocks, suit ? preferred : WF_ALLTOALLW,
                               &rounds->rounds[rounds->round_count++]);
    return wf_agree(circle->comm, status);
}

static void find_addresses(const collective *self, const series *rounds, char *buffers[WF_ENDS]) {
    for (int end = 0; end < WF_ENDS; end++)
        buffers[end] = self->setup->buffers[rounds->buffers[end]];
}

static wefft_status bind_series(const collective *self, series *rounds) {
    char *buffers[WF_ENDS];
    find_addresses(self, rounds, buffers);
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < rounds->round_count; i++) {
        wefft_status bound = wf_round_bind(&rounds->rounds[i], buffers);
        status = bound == WEFFT_OK ? status : bound;
    }
    return status;
}

/* Collective over the circle. */
static wefft_status make_series(collective *self, const wf_step *step, const wf_circle *circle,
                                wf_round_form preferred) {
    series *rounds = &self->of_step[step->number];
    size_t size = (size_t)circle->size;
    search state = {.setup = self->setup, step, circle, calloc(size, sizeof(int))};
    wf_block *blocks = calloc(WF_ENDS * size, sizeof *blocks);
    wefft_status status =
        wf_agree(circle->comm, state.seen && blocks ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK)
        status = count_rounds(&state, rounds);
    while (status == WEFFT_OK && rounds->round_count < rounds->chunks * rounds->rounds_per_chunk)
        status = add_round(&state, (wf_block *[]){blocks, blocks + size}, preferred, rounds);
    free(state.seen);
    free(blocks);
    return status == WEFFT_OK && !rounds->follows_arrays ? bind_series(self, rounds) : status;
}

/* The backward exchanges are the forward ones in reverse. */
wefft_status wf_collective_open(const wf_transport_setup *setup, wf_round_form preferred,
                                void **state) {
    const wf_team *team = setup->team;
    collective *self = *state = calloc(1, sizeof *self);
    if (self)
        self->setup = self->gate.setup = setup;
    WF_TRY(wf_agree(team->comm,
                    self ? wf_unpacker_open(setup, &self->unpacker) : wf_out_of_memory("a plan")));
    wf_circle *circle = self->circles;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        bool is_forward = number < WF_MOST_FUSED_STEPS;
        if (!step)
            continue;
        if (is_forward)
            WF_TRY(wf_circle_open(team, step, circle));
        WF_TRY(wf_agree(team->comm,
                        make_series(self, step, is_forward ? circle++ : --circle, preferred)));
    }
    return WEFFT_OK;
}

void wf_collective_close(void *state) {
    collective *self = state;
    if (!self)
        return;
    for (series *rounds = self->of_step; rounds < self->of_step + WF_MOST_STEPS; rounds++) {
        for (int i = 0; i < rounds->round_count; i++)
            wf_round_free(&rounds->rounds[i]);
        free(rounds->rounds);
    }
    for (int i = 0; i < WF_MOST_FUSED_STEPS; i++)
        wf_circle_close(&self->circles[i]);
    wf_gate_close(&self->gate);
    wf_unpacker_close(self->unpacker);
    free(self);
}

wefft_status wf_collective_bind(void *state, wefft_direction direction) {
    collective *self = state;
    series *first = &self->of_step[(ptrdiff_t)direction * WF_MOST_FUSED_STEPS];
    bool renews = self->bindings[direction] < MOST_BINDINGS;
    self->bindings[direction] += renews;
    wefft_status status = WEFFT_OK;
    for (series *rounds = first; rounds < first + WF_MOST_FUSED_STEPS; rounds++) {
        if (!rounds->follows_arrays)
            continue;
        for (int i = 0; i < rounds->round_count; i++)
            wf_round_unbind(&rounds->rounds[i]);
        wefft_status bound = renews ? bind_series(self, rounds) : WEFFT_OK;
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
    series *rounds = series_of(self, step);
    WF_TRY(wf_gate_poll(&self->gate));
    if (!self->gate.is_open || rounds->round_count == 0)
        return WEFFT_OK;
    char *buffers[WF_ENDS];
    find_addresses(self, rounds, buffers);
    int ready =
        self->gate.complete == step->sweep.chunk_count ? rounds->chunks : self->gate.complete;
    while (self->started < ready * rounds->rounds_per_chunk)
        WF_TRY(wf_round_start(&rounds->rounds[self->started++], buffers,
                              self->setup->is_bound || !rounds->follows_arrays));
    for (int64_t passed = 1; passed && self->complete < self->started;) {
        passed = 0;
        wefft_status status =
            wf_pass_completed(&rounds->rounds[self->complete].request, &passed, 1);
        self->complete += (int)passed;
        WF_TRY(status);
    }
    int64_t first = self->unpacked;
    while (self->unpacked < step->receive_count &&
           step->receives[self->unpacked].chunk < self->complete / rounds->rounds_per_chunk)
        self->unpacked++;
    return wf_unpack(self->unpacker, step, first, self->unpacked);
}

wefft_status wf_collective_expect(void *state, const wf_step *step) {
    collective *self = state;
    self->started = self->complete = 0;
    self->unpacked = 0;
    WF_TRY(wf_gate_expect(&self->gate));
    return advance(self, step);
}

wefft_status wf_collective_may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    collective *self = state;
    wefft_status status = advance(self, step);
    *yes =
        self->complete >= (chunk - step->send_slots + 1) * series_of(self, step)->rounds_per_chunk;
    return status;
}

wefft_status wf_collective_stored(void *state, const wf_step *step, int chunk) {
    (void)chunk;
    collective *self = state;
    WF_TRY(wf_gate_stored(&self->gate));
    return advance(self, step);
}

wefft_status wf_collective_finish(void *state, const wf_step *step, bool *yes) {
    collective *self = state;
    wefft_status status = advance(self, step);
    *yes = self->complete == series_of(self, step)->round_count;
    return status;
}

int wf_collective_arrived(void *state, const wf_step *step) {
    collective *self = state;
    const series *rounds = series_of(self, step);
    return self->complete == rounds->round_count ? INT_MAX
                                                 : self->complete / rounds->rounds_per_chunk;
}
