/* The staged transport: messages by way of pinned host memory, for an MPI that knows no GPU.
 *
 * A chunk's messages are downloaded, sent, received and uploaded together, as one parcel. Downloads
 * and uploads have streams of their own, so they overlap each other and the next chunk's sweep.
 * Each direction has two slots of pinned memory, which the parcels take in turn. */
#include "comm/agree.h"
#include "core/sizes.h"
#include "cuda/copy/copier.h"
#include "cuda/driver/faults.h"
#include "planner/pieces.h"
#include "transport/common/throttle.h"

#include <stdlib.h>

enum { SLOTS = 2 };

typedef struct {
    char *memory;
    CUevent copied; /* the download or upload is complete */
    char *unposted; /* the place of the parcel's next message to be posted */
} slot;

/* One direction. Its counters are of the parcels of this exchange that have passed each stage. */
typedef struct {
    CUstream stream;
    slot slots[SLOTS];
    int64_t slot_bytes;
    wf_throttle throttle;
    int begun;      /* the download is enqueued; the slot may be received into */
    int handed;     /* the download is complete; the upload is enqueued */
    int64_t copied; /* leading messages whose copies are enqueued */
} lane;

typedef struct {
    const wf_transport_setup *setup;
    wf_device *device;
    wf_queues queues;
    lane out, in;
    CUevent reached;                  /* a point on the plan's stream */
    wf_copier unpacks[WF_MOST_STEPS]; /* by step number; one move for each receive that needs it */
    /* This exchange. */
    int64_t next_move;
    wefft_status status;
} staged_state;

static int64_t padded(int64_t bytes) {
    return wf_round_up(bytes, WF_MESSAGE_ALIGNMENT);
}

/* ---- Setting up ---- */

static void make_room(lane *way, wf_queue queue) {
    for (int64_t i = 0, bytes = 0; i < queue.count; i++) {
        bool is_first = i == 0 || queue.at[i].chunk != queue.at[i - 1].chunk;
        bytes = (is_first ? 0 : bytes) + padded(queue.at[i].bytes);
        way->slot_bytes = wf_max(way->slot_bytes, bytes);
    }
}

/* The unpacking kernel reads pinned memory across the bus, so the GPU needs no buffer for it. */
static wefft_status prepare_step(staged_state *self, const wf_step *step) {
    const wf_queue *queues = self->queues.of_step[step->number];
    wf_copier *unpack = &self->unpacks[step->number];
    make_room(&self->out, queues[WF_OF_PIECES]);
    make_room(&self->in, queues[WF_OF_RECEIVES]);
    for (int64_t i = 0; i < queues[WF_OF_RECEIVES].count; i++) {
        const wf_receive *receive = &step->receives[queues[WF_OF_RECEIVES].at[i].index];
        if (!receive->verbatim)
            WF_TRY(wf_copier_add(unpack, &receive->packed, &receive->view, 0));
    }
    wefft_type type = step->sweep.target_type;
    return wf_copier_prepare(unpack, self->device, (wf_copy_operation){type, type, 1, WF_STORE});
}

static wefft_status open_lane(lane *way) {
    WF_TRY(wf_create_exchange_stream(&way->stream));
    for (slot *each = way->slots; each < way->slots + SLOTS; each++) {
        WF_TRY(WF_DRIVER(cuEventCreate, &each->copied, CU_EVENT_DISABLE_TIMING));
        if (way->slot_bytes > 0)
            WF_TRY(WF_DRIVER(cuMemAllocHost, (void **)&each->memory, (size_t)way->slot_bytes));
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
    WF_TRY(wf_queues_open(setup, WF_EACH_MESSAGE, &self->queues));
    for (int number = 0; number < WF_MOST_STEPS; number++)
        if (wf_exchange_at(setup, number))
            WF_TRY(prepare_step(self, wf_exchange_at(setup, number)));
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
        wf_cuda_event_destroy(each->copied);
        if (each->memory)
            wf_cuda.cuMemFreeHost(each->memory);
    }
}

static void close_staged(void *state) {
    staged_state *self = state;
    if (!self)
        return;
    close_lane(&self->out);
    close_lane(&self->in);
    wf_cuda_event_destroy(self->reached);
    wf_queues_close(&self->queues);
    for (int number = 0; number < WF_MOST_STEPS; number++)
        wf_copier_free(&self->unpacks[number]);
    free(self);
}

/* ---- Running. A failure is noted and the parcels move on, so that no peer waits for ever. ---- */

/* Beside ipc, the ranks whose messages this one awaits may be held up by its fault. */
static void note(staged_state *self, wefft_status status) {
    wf_note(&self->status, wf_notice_fault(status));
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
    bool is_passed = false;
    note(self, wf_cuda_event_test(parcel->copied, &is_passed));
    return is_passed;
}

/* The parcel's next message to be copied, or NULL. */
static const wf_message *next_to_copy(lane *way, int chunk) {
    wf_queue queue = way->throttle.queue;
    bool exists = way->copied < queue.count && queue.at[way->copied].chunk == chunk;
    return exists ? &queue.at[way->copied++] : NULL;
}

static slot *begin_parcel(lane *way) {
    slot *parcel = &way->slots[way->begun++ % SLOTS];
    parcel->unposted = parcel->memory;
    return parcel;
}

static int post(void *state, const wf_throttle *throttle, const wf_message *message,
                MPI_Request *request) {
    slot *parcel = &((lane *)state)->slots[message->chunk % SLOTS];
    char *place = parcel->unposted;
    parcel->unposted += padded(message->bytes);
    return wf_throttle_post(throttle, message, place, message->bytes, request);
}

static void download(staged_state *self, const wf_sweep *sweep, int chunk) {
    slot *parcel = begin_parcel(&self->out);
    char *place = parcel->memory;
    for (const wf_message *message; (message = next_to_copy(&self->out, chunk));) {
        if (place == parcel->memory)
            follow_plan(self, &self->out);
        enqueue_copy(self, &self->out, place,
                     self->setup->buffers[WF_SEND_BUFFER] + sweep->pieces[message->index].offset,
                     message->bytes);
        place += padded(message->bytes);
    }
    if (place != parcel->memory)
        note(self, WF_DRIVER(cuEventRecord, parcel->copied, self->out.stream));
}

static void upload(staged_state *self, const wf_step *step, int chunk) {
    slot *parcel = &self->in.slots[chunk % SLOTS];
    const char *place = parcel->memory;
    for (const wf_message *message; (message = next_to_copy(&self->in, chunk));) {
        const wf_receive *receive = &step->receives[message->index];
        void *target = self->setup->buffers[step->destination] + receive->offset;
        if (receive->verbatim) {
            enqueue_copy(self, &self->in, target, place, receive->bytes);
        } else {
            int64_t move = self->next_move++;
            note(self, wf_copier_run(&self->unpacks[step->number], self->in.stream, move, move + 1,
                                     place, &target));
        }
        place += padded(receive->bytes);
    }
    note(self, WF_DRIVER(cuEventRecord, parcel->copied, self->in.stream));
}

/* Moves every parcel on as far as it can go without waiting. */
static void advance(staged_state *self, const wf_step *step) {
    lane *out = &self->out;
    lane *in = &self->in;
    while (out->handed < out->begun && is_copied(self, &out->slots[out->handed % SLOTS]))
        out->handed++;
    note(self, wf_throttle_advance(&out->throttle, out->handed, post, out));
    while (in->begun < wf_min(wf_queue_chunks(in->throttle.queue), in->handed + SLOTS) &&
           is_copied(self, &in->slots[in->begun % SLOTS]))
        begin_parcel(in);
    note(self, wf_throttle_advance(&in->throttle, in->begun, post, in));
    while (in->handed < in->begun && wf_throttle_has_passed(&in->throttle, in->handed + 1))
        upload(self, step, in->handed++);
}

static bool has_sent(const lane *out, int chunks) {
    return out->handed >= chunks && wf_throttle_has_passed(&out->throttle, chunks);
}

static wefft_status expect(void *state, const wf_step *step) {
    staged_state *self = state;
    const wf_team *team = self->setup->team;
    const wf_queue *queues = self->queues.of_step[step->number];
    wf_throttle_begin_sends(&self->out.throttle, team, WF_TAG_DATA, queues[WF_OF_PIECES]);
    wf_throttle_begin_receives(&self->in.throttle, team, WF_TAG_DATA, queues[WF_OF_RECEIVES]);
    self->out.begun = self->out.handed = self->in.begun = self->in.handed = 0;
    self->out.copied = self->in.copied = self->next_move = 0;
    self->status = WEFFT_OK;
    follow_plan(self, &self->in);
    advance(self, step);
    return self->status;
}

/* The chunk needs its part of the send buffer, and then a slot. */
static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    staged_state *self = state;
    advance(self, step);
    *yes = has_sent(&self->out, chunk - SLOTS + 1) &&
           chunk < self->out.handed + wf_max(step->send_slots, 1);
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
    *yes =
        has_sent(&self->out, self->out.begun) && in->handed == wf_queue_chunks(in->throttle.queue);
    if (*yes && in->handed > 0)
        note(self, WF_DRIVER(cuStreamWaitEvent, wf_device_stream(self->device),
                             in->slots[(in->handed - 1) % SLOTS].copied, 0));
    return self->status;
}

const wf_transport wf_staged_transport = {
    .goes_through_host = true,
    .probe = wf_probe_driver,
    .open = open_staged,
    .close = close_staged,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
