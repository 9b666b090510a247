/* The staged transport: messages by way of pinned host memory, for an MPI that knows no GPU.
 *
 * A chunk's messages are downloaded, sent, received and uploaded together, as one parcel. Downloads
 * and uploads have streams of their own, so they overlap each other and the next chunk's sweep.
 * Each direction has two slots of pinned memory, which the parcels take in turn. */
#include "comm/requests.h"
#include "core/sizes.h"
#include "cuda/copier.h"
#include "planner/pieces.h"
#include "transport/transport.h"

#include <stdlib.h>

enum { SLOTS = 2 };

typedef struct {
    char *memory;
    MPI_Request *requests;
    int request_count;
    CUevent copied;     /* the download or upload is complete */
    int64_t first, end; /* the parcel's range of the step's pieces or arrivals */
    /* Sends are posted a few at a time, and `first` moves on with them. */
    char *unsent;      /* in `memory` */
    int64_t completed; /* leading requests */
} slot;

/* One direction. Its counters are of the parcels of this exchange that have passed each stage. */
typedef struct {
    CUstream stream;
    slot slots[SLOTS];
    int64_t slot_bytes, slot_messages;
    int begun;  /* the download is enqueued; the receives are posted */
    int handed; /* the sends are posted; the upload is enqueued */
} lane;

typedef struct {
    const wf_transport_setup *setup;
    wf_device *device;
    lane out, in;
    CUevent reached;                  /* a point on the plan's stream */
    wf_copier unpacks[WF_MOST_STEPS]; /* by step number; one move for each arrival that needs it */
    /* This exchange. */
    const wf_copier *unpack;
    int64_t next_arrival, next_move;
    int sent, sends_in_flight;
    wefft_status status;
} staged_state;

static int64_t padded(int64_t bytes) {
    return wf_round_up(bytes, WF_MESSAGE_ALIGNMENT);
}

static int64_t next_message(const wf_step *step, int64_t arrival) {
    while (arrival < step->arrival_count && step->arrivals[arrival].route != WF_ROUTE_MESSAGE)
        arrival++;
    return arrival;
}

/* The end of the arrivals that come from the same chunk as `first`. */
static int64_t parcel_end(const wf_step *step, int64_t first) {
    int64_t end = first;
    while (end < step->arrival_count && step->arrivals[end].chunk == step->arrivals[first].chunk)
        end++;
    return end;
}

/* ---- Setting up ---- */

static void make_room(lane *way, int64_t bytes, int64_t messages) {
    way->slot_bytes = wf_max(way->slot_bytes, bytes);
    way->slot_messages = wf_max(way->slot_messages, messages);
}

static void measure_sends(lane *out, const wf_sweep *sweep) {
    for (const wf_chunk *chunk = sweep->chunks; chunk < sweep->chunks + sweep->chunk_count;
         chunk++) {
        int64_t bytes = 0;
        for (int64_t i = chunk->first_piece; i < chunk->first_piece + chunk->piece_count; i++)
            if (sweep->pieces[i].route == WF_ROUTE_MESSAGE)
                bytes += padded(sweep->pieces[i].bytes);
        make_room(out, bytes, chunk->piece_count);
    }
}

/* The unpacking kernel reads pinned memory across the bus, so the GPU needs no buffer for it. */
static wefft_status prepare_arrivals(staged_state *self, const wf_step *step, wf_copier *unpack) {
    for (int64_t first = 0; first < step->arrival_count; first = parcel_end(step, first)) {
        int64_t end = parcel_end(step, first);
        int64_t bytes = 0;
        for (int64_t i = next_message(step, first); i < end; i = next_message(step, i + 1)) {
            const wf_arrival *arrival = &step->arrivals[i];
            if (!arrival->verbatim)
                WF_TRY(wf_copier_add(unpack, &arrival->packed, &arrival->view, 0));
            bytes += padded(arrival->bytes);
        }
        make_room(&self->in, bytes, end - first);
    }
    wefft_type type = step->sweep.target_type;
    return wf_copier_prepare(unpack, self->device, (wf_copy_task){type, type, 1, WF_STORE});
}

static wefft_status open_lane(lane *way) {
    WF_TRY(WF_DRIVER(cuStreamCreate, &way->stream, CU_STREAM_NON_BLOCKING));
    for (slot *each = way->slots; each < way->slots + SLOTS; each++) {
        WF_TRY(WF_DRIVER(cuEventCreate, &each->copied, CU_EVENT_DISABLE_TIMING));
        if (way->slot_bytes == 0)
            continue;
        WF_TRY(WF_DRIVER(cuMemAllocHost, (void **)&each->memory, (size_t)way->slot_bytes));
        each->requests = calloc((size_t)way->slot_messages, sizeof(MPI_Request));
        if (!each->requests)
            return wf_out_of_memory("the staged transport");
    }
    return WEFFT_OK;
}

static wefft_status build(const wf_transport_setup *setup, void **state) {
    staged_state *self = calloc(1, sizeof *self);
    *state = self;
    if (!self)
        return wf_out_of_memory("the staged transport");
    self->setup = setup;
    self->device = setup->context;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        if (!step)
            continue;
        measure_sends(&self->out, &step->sweep);
        WF_TRY(prepare_arrivals(self, step, &self->unpacks[number]));
    }
    WF_TRY(open_lane(&self->out));
    WF_TRY(open_lane(&self->in));
    return WF_DRIVER(cuEventCreate, &self->reached, CU_EVENT_DISABLE_TIMING);
}

static wefft_status open_staged(const wf_transport_setup *setup, void **state) {
    return wf_agree(setup->team->comm, build(setup, state));
}

static void close_lane(lane *way) {
    if (!way->stream)
        return;
    wf_cuda.cuStreamSynchronize(way->stream);
    wf_cuda.cuStreamDestroy(way->stream);
    for (slot *each = way->slots; each < way->slots + SLOTS; each++) {
        wf_event_destroy(each->copied);
        if (each->memory)
            wf_cuda.cuMemFreeHost(each->memory);
        free(each->requests);
    }
}

static void close_staged(void *state) {
    staged_state *self = state;
    if (!self)
        return;
    close_lane(&self->out);
    close_lane(&self->in);
    wf_event_destroy(self->reached);
    for (int number = 0; number < WF_MOST_STEPS; number++)
        wf_copier_free(&self->unpacks[number]);
    free(self);
}

/* ---- Running. A failure is noted and the parcels move on, so that no peer waits for ever. ---- */

/* The later failure is the one that the message describes. */
static void note(staged_state *self, wefft_status status) {
    if (status != WEFFT_OK)
        self->status = status;
}

static void follow_plan(staged_state *self, const lane *way) {
    note(self, WF_DRIVER(cuEventRecord, self->reached, wf_device_stream(self->device)));
    note(self, WF_DRIVER(cuStreamWaitEvent, way->stream, self->reached, 0));
}

static void enqueue_copy(staged_state *self, const lane *way, void *to, const void *from,
                         int64_t bytes) {
    note(self, WF_DRIVER(cuMemcpyAsync, wf_device_pointer(to), wf_device_pointer(from),
                         (size_t)bytes, way->stream));
}

static bool is_copied(staged_state *self, const slot *parcel) {
    CUresult result = wf_cuda.cuEventQuery(parcel->copied);
    if (result == CUDA_ERROR_NOT_READY)
        return false;
    note(self, wf_driver_status(result, "cuEventQuery"));
    return true;
}

static bool has_arrived(staged_state *self, slot *parcel) {
    int done = 0;
    int code = MPI_Testall(parcel->request_count, parcel->requests, &done, MPI_STATUSES_IGNORE);
    note(self, wf_mpi_status(code, "MPI_Testall"));
    return done || code != MPI_SUCCESS;
}

static MPI_Request *new_request(slot *parcel) {
    parcel->requests[parcel->request_count] = MPI_REQUEST_NULL;
    return &parcel->requests[parcel->request_count++];
}

static void download(staged_state *self, const wf_sweep *sweep, int chunk) {
    slot *parcel = &self->out.slots[self->out.begun++ % SLOTS];
    parcel->first = sweep->chunks[chunk].first_piece;
    parcel->end = parcel->first + sweep->chunks[chunk].piece_count;
    parcel->completed = parcel->request_count = 0;
    char *place = parcel->unsent = parcel->memory;
    for (int64_t i = parcel->first; i < parcel->end; i++) {
        const wf_piece *piece = &sweep->pieces[i];
        if (piece->route != WF_ROUTE_MESSAGE)
            continue;
        if (place == parcel->memory)
            follow_plan(self, &self->out);
        enqueue_copy(self, &self->out, place, self->setup->buffers[WF_OUTBOX] + piece->offset,
                     piece->bytes);
        place += padded(piece->bytes);
    }
    if (place != parcel->memory)
        note(self, WF_DRIVER(cuEventRecord, parcel->copied, self->out.stream));
}

/* Returns whether all are posted. */
static bool post_sends(staged_state *self, const wf_sweep *sweep, slot *parcel) {
    const wf_team *team = self->setup->team;
    for (; parcel->first < parcel->end; parcel->first++) {
        const wf_piece *piece = &sweep->pieces[parcel->first];
        if (piece->route != WF_ROUTE_MESSAGE)
            continue;
        if (self->sends_in_flight == WF_MOST_SENDS_IN_FLIGHT)
            return false;
        self->sends_in_flight++;
        int code = (wf_sends_are_crowded(sweep) ? MPI_Issend : MPI_Isend)(
            parcel->unsent, (int)piece->bytes, MPI_BYTE, piece->peer, team->first_tag + WF_TAG_DATA,
            team->comm, new_request(parcel));
        note(self, wf_mpi_status(code, "MPI_Isend"));
        parcel->unsent += padded(piece->bytes);
    }
    return true;
}

/* Returns whether all that are posted are complete. */
static bool test_sends(staged_state *self, slot *parcel) {
    int64_t earlier = parcel->completed;
    note(self, wf_pass_completed(parcel->requests, &parcel->completed, parcel->request_count));
    self->sends_in_flight -= (int)(parcel->completed - earlier);
    return parcel->completed == parcel->request_count;
}

static void post_receives(staged_state *self, const wf_step *step) {
    const wf_team *team = self->setup->team;
    slot *parcel = &self->in.slots[self->in.begun++ % SLOTS];
    parcel->first = self->next_arrival;
    parcel->end = parcel_end(step, parcel->first);
    parcel->request_count = 0;
    self->next_arrival = next_message(step, parcel->end);
    char *place = parcel->memory;
    for (int64_t i = parcel->first; i < parcel->end; i = next_message(step, i + 1)) {
        const wf_arrival *arrival = &step->arrivals[i];
        int code = MPI_Irecv(place, (int)arrival->bytes, MPI_BYTE, arrival->peer,
                             team->first_tag + WF_TAG_DATA, team->comm, new_request(parcel));
        note(self, wf_mpi_status(code, "MPI_Irecv"));
        place += padded(arrival->bytes);
    }
}

static void upload(staged_state *self, const wf_step *step) {
    slot *parcel = &self->in.slots[self->in.handed++ % SLOTS];
    const char *place = parcel->memory;
    for (int64_t i = parcel->first; i < parcel->end; i = next_message(step, i + 1)) {
        const wf_arrival *arrival = &step->arrivals[i];
        void *target = self->setup->buffers[step->landing] + arrival->offset;
        if (arrival->verbatim) {
            enqueue_copy(self, &self->in, target, place, arrival->bytes);
        } else {
            int64_t move = self->next_move++;
            note(self,
                 wf_copier_run(self->unpack, self->in.stream, move, move + 1, place, &target));
        }
        place += padded(arrival->bytes);
    }
    note(self, WF_DRIVER(cuEventRecord, parcel->copied, self->in.stream));
}

/* Moves every parcel on as far as it can go without waiting. */
static void advance(staged_state *self, const wf_step *step) {
    lane *out = &self->out;
    lane *in = &self->in;
    while (out->handed < out->begun && is_copied(self, &out->slots[out->handed % SLOTS]) &&
           post_sends(self, &step->sweep, &out->slots[out->handed % SLOTS]))
        out->handed++;
    /* A parcel that is partly posted is tested too, which makes room for its other sends. */
    while (self->sent < out->begun && test_sends(self, &out->slots[self->sent % SLOTS]) &&
           self->sent < out->handed)
        self->sent++;
    while (in->handed < in->begun && has_arrived(self, &in->slots[in->handed % SLOTS]))
        upload(self, step);
    while (self->next_arrival < step->arrival_count && in->begun < in->handed + SLOTS &&
           is_copied(self, &in->slots[in->begun % SLOTS]))
        post_receives(self, step);
}

static wefft_status expect(void *state, const wf_step *step) {
    staged_state *self = state;
    self->out.begun = self->out.handed = self->in.begun = self->in.handed = self->sent = 0;
    self->unpack = &self->unpacks[step->number];
    self->next_arrival = next_message(step, 0);
    self->next_move = 0;
    self->status = WEFFT_OK;
    follow_plan(self, &self->in);
    advance(self, step);
    return self->status;
}

/* The chunk needs its part of the outbox, and then a slot. */
static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    staged_state *self = state;
    advance(self, step);
    *yes = chunk < self->sent + SLOTS && chunk < self->out.handed + wf_max(step->outbox_slots, 1);
    return self->status;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    staged_state *self = state;
    download(self, &step->sweep, chunk);
    advance(self, step);
    return self->status;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    staged_state *self = state;
    const lane *in = &self->in;
    advance(self, step);
    *yes = self->sent == self->out.begun && self->next_arrival == step->arrival_count &&
           in->handed == in->begun;
    if (*yes && in->handed > 0)
        note(self, WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->device),
                             in->slots[(in->handed - 1) % SLOTS].copied, 0));
    return self->status;
}

const wf_transport wf_staged_transport = {
    .probe = wf_probe_driver,
    .open = open_staged,
    .close = close_staged,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
