/* Orders the transfers of an exchange against the plan's stream. After a failure the transfers go
 * on, since the peers' GPUs wait for them. */
#include "transport/gpu/pipeline.h"

#include "comm/agree.h"
#include "core/sizes.h"

#include <stdlib.h>

static wefft_status count_transfers(wf_pipeline *self) {
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(self->setup, number);
        self->count[number] = step ? step->sweep.chunk_count : 0;
    }
    return wf_mpi_status(MPI_Allreduce(MPI_IN_PLACE, self->count, WF_MOST_STEPS, MPI_INT, MPI_MAX,
                                       self->setup->team->comm),
                         "MPI_Allreduce");
}

static wefft_status prepare(wf_pipeline *self) {
    WF_TRY(count_transfers(self));
    WF_TRY(WF_DRIVER(cuEventCreate, &self->reached, CU_EVENT_DISABLE_TIMING));
    for (int i = 0; i < WF_TRANSFERS_UNDER_WAY; i++)
        WF_TRY(WF_DRIVER(cuEventCreate, &self->travelled[i], CU_EVENT_DISABLE_TIMING));
    return wf_unpacker_open(self->setup, &self->unpacker);
}

wefft_status wf_pipeline_open(const wf_transport_setup *setup, CUstream stream,
                              wf_pipeline_action *enqueue, size_t bytes, void **state) {
    MPI_Comm comm = setup->team->comm;
    wf_pipeline *self = calloc(1, bytes);
    wefft_status status = wf_agree(comm, self ? WEFFT_OK : wf_out_of_memory("a transport"));
    if (status != WEFFT_OK) {
        free(self);
        *state = NULL;
        return status;
    }
    *self = (wf_pipeline){.setup = setup, .stream = stream, .enqueue = enqueue};
    *state = self;
    return wf_agree(comm, prepare(self));
}

void wf_pipeline_close(void *state) {
    wf_pipeline *self = state;
    if (!self)
        return;
    wf_device_drain(self->setup->context);
    wf_unpacker_close(self->unpacker);
    wf_cuda_event_destroy(self->reached);
    for (int i = 0; i < WF_TRANSFERS_UNDER_WAY; i++)
        wf_cuda_event_destroy(self->travelled[i]);
    free(self);
}

static int64_t receives_end(const wf_step *step, int64_t first, int transfer) {
    while (first < step->receive_count && step->receives[first].chunk <= transfer)
        first++;
    return first;
}

static wefft_status follow_plan(wf_pipeline *self) {
    WF_TRY(WF_DRIVER(cuEventRecord, self->reached, wf_device_stream(self->setup->context)));
    return WF_DRIVER(cuStreamWaitEvent, self->stream, self->reached, 0);
}

/* Makes the plan's stream wait for the transfers below `end`, and unpack what they brought. */
static wefft_status end_transfers(wf_pipeline *self, const wf_step *step, int end) {
    wefft_status status = WEFFT_OK;
    for (; self->ended < end; self->ended++) {
        int64_t first = self->receives_ended;
        self->receives_ended = receives_end(step, first, self->ended);
        wf_note(&status, WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->setup->context),
                                   self->travelled[self->ended % WF_TRANSFERS_UNDER_WAY], 0));
        wf_note(&status, wf_unpack(self->unpacker, step, first, self->receives_ended));
    }
    return status;
}

static wefft_status begin_transfer(wf_pipeline *self, const wf_step *step) {
    wf_pipeline_transfer transfer = {.number = self->begun++, .step = step};
    if (transfer.number < step->sweep.chunk_count) {
        const wf_chunk *chunk = &step->sweep.chunks[transfer.number];
        transfer.pieces = step->sweep.pieces + chunk->first_piece;
        transfer.pieces_end = transfer.pieces + chunk->piece_count;
    }
    if (step->receive_count > 0) {
        transfer.receives = step->receives + self->receives_begun;
        self->receives_begun = receives_end(step, self->receives_begun, transfer.number);
        transfer.receives_end = step->receives + self->receives_begun;
    }
    wefft_status status = end_transfers(self, step, self->begun - WF_TRANSFERS_UNDER_WAY);
    wf_note(&status, self->enqueue(self, &transfer));
    wf_note(&status,
            WF_DRIVER(cuEventRecord, self->travelled[transfer.number % WF_TRANSFERS_UNDER_WAY],
                      self->stream));
    return status;
}

wefft_status wf_pipeline_expect(void *state, const wf_step *step) {
    (void)step;
    wf_pipeline *self = state;
    self->begun = self->ended = 0;
    self->receives_begun = self->receives_ended = 0;
    return follow_plan(self);
}

wefft_status wf_pipeline_may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    *yes = true;
    return end_transfers(state, step, chunk + 1 - (int)wf_max(step->send_slots, 1));
}

wefft_status wf_pipeline_stored(void *state, const wf_step *step, int chunk) {
    (void)chunk;
    wefft_status status = follow_plan(state);
    wf_note(&status, begin_transfer(state, step));
    return status;
}

wefft_status wf_pipeline_finish(void *state, const wf_step *step, bool *yes) {
    wf_pipeline *self = state;
    wefft_status status = WEFFT_OK;
    while (self->begun < self->count[step->number])
        wf_note(&status, begin_transfer(self, step));
    wf_note(&status, end_transfers(self, step, self->begun));
    *yes = true;
    return status;
}
