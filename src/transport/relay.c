/* Orders the rounds of an exchange against the plan's stream. After a failure the rounds go on,
 * since the peers' GPUs wait for them. */
#include "transport/relay.h"

#include "comm/agree.h"
#include "core/sizes.h"

#include <stdlib.h>

static wefft_status count_rounds(wf_relay *self) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(self->setup, number);
        self->count[number] = step ? step->sweep.chunk_count : 0;
    }
    return wf_mpi_status(MPI_Allreduce(MPI_IN_PLACE, self->count, WF_MOST_STEPS, MPI_INT, MPI_MAX,
                                       self->setup->team->comm),
                         "MPI_Allreduce");
}

static wefft_status prepare(wf_relay *self) {
    WF_TRY(count_rounds(self));
    WF_TRY(WF_DRIVER(cuEventCreate, &self->reached, CU_EVENT_DISABLE_TIMING));
    for (int i = 0; i < WF_ROUNDS_UNDER_WAY; i++)
        WF_TRY(WF_DRIVER(cuEventCreate, &self->travelled[i], CU_EVENT_DISABLE_TIMING));
    return wf_unpacker_open(self->setup, &self->unpacker);
}

wefft_status wf_relay_open(const wf_transport_setup *setup, CUstream stream,
                           wf_relay_action *enqueue, size_t bytes, void **state) {
    MPI_Comm comm = setup->team->comm;
    wf_relay *self = calloc(1, bytes);
    wefft_status status = wf_agree(comm, self ? WEFFT_OK : wf_out_of_memory("a transport"));
    if (status != WEFFT_OK) {
        free(self);
        *state = NULL;
        return status;
    }
    *self = (wf_relay){.setup = setup, .stream = stream, .enqueue = enqueue};
    *state = self;
    return wf_agree(comm, prepare(self));
}

void wf_relay_close(void *state) {
    wf_relay *self = state;
    if (!self)
        return;
    wf_device_drain(self->setup->context);
    wf_unpacker_close(self->unpacker);
    wf_cuda_event_destroy(self->reached);
    for (int i = 0; i < WF_ROUNDS_UNDER_WAY; i++)
        wf_cuda_event_destroy(self->travelled[i]);
    free(self);
}

static int64_t receives_end(const wf_step *step, int64_t first, int round) {
    while (first < step->receive_count && step->receives[first].chunk <= round)
        first++;
    return first;
}

static wefft_status follow_plan(wf_relay *self) {
    WF_TRY(WF_DRIVER(cuEventRecord, self->reached, wf_device_stream(self->setup->context)));
    return WF_DRIVER(cuStreamWaitEvent, self->stream, self->reached, 0);
}

/* Makes the plan's stream wait for the rounds below `end`, and unpack what they brought. */
static wefft_status end_rounds(wf_relay *self, const wf_step *step, int end) {
    wefft_status status = WEFFT_OK;
    for (; self->ended < end; self->ended++) {
        int64_t first = self->receives_ended;
        self->receives_ended = receives_end(step, first, self->ended);
        wf_note(&status, WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->setup->context),
                                   self->travelled[self->ended % WF_ROUNDS_UNDER_WAY], 0));
        wf_note(&status, wf_unpack(self->unpacker, step, first, self->receives_ended));
    }
    return status;
}

static wefft_status begin_round(wf_relay *self, const wf_step *step) {
    wf_relay_round round = {.number = self->begun++, .step = step};
    if (round.number < step->sweep.chunk_count) {
        const wf_chunk *chunk = &step->sweep.chunks[round.number];
        round.pieces = step->sweep.pieces + chunk->first_piece;
        round.pieces_end = round.pieces + chunk->piece_count;
    }
    if (step->receive_count > 0) {
        round.receives = step->receives + self->receives_begun;
        self->receives_begun = receives_end(step, self->receives_begun, round.number);
        round.receives_end = step->receives + self->receives_begun;
    }
    wefft_status status = end_rounds(self, step, self->begun - WF_ROUNDS_UNDER_WAY);
    wf_note(&status, self->enqueue(self, &round));
    wf_note(&status, WF_DRIVER(cuEventRecord, self->travelled[round.number % WF_ROUNDS_UNDER_WAY],
                               self->stream));
    return status;
}

wefft_status wf_relay_expect(void *state, const wf_step *step) {
    (void)step;
    wf_relay *self = state;
    self->begun = self->ended = 0;
    self->receives_begun = self->receives_ended = 0;
    return follow_plan(self);
}

wefft_status wf_relay_may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    *yes = true;
    return end_rounds(state, step, chunk + 1 - (int)wf_max(step->send_slots, 1));
}

wefft_status wf_relay_stored(void *state, const wf_step *step, int chunk) {
    (void)chunk;
    wefft_status status = follow_plan(state);
    wf_note(&status, begin_round(state, step));
    return status;
}

wefft_status wf_relay_finish(void *state, const wf_step *step, bool *yes) {
    wf_relay *self = state;
    wefft_status status = WEFFT_OK;
    while (self->begun < self->count[step->number])
        wf_note(&status, begin_round(self, step));
    wf_note(&status, end_rounds(self, step, self->begun));
    *yes = true;
    return status;
}
