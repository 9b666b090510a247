/* Queues of messages, and the throttles on them. */
#include "transport/common/throttle.h"

#include "comm/requests.h"
#include "core/error.h"

#include <stdlib.h>

static int distance(const wf_team *team, int sender, int receiver) {
    return receiver > sender ? receiver - sender : team->size - (sender - receiver);
}

static void list_pieces(const wf_team *team, const wf_sweep *sweep, wf_queue *queue) {
    for (int chunk = 0; chunk < sweep->chunk_count; chunk++)
        for (int64_t i = wf_pieces_before(sweep, chunk); i < wf_pieces_before(sweep, chunk + 1);
             i++) {
            const wf_piece *piece = &sweep->pieces[i];
            if (piece->route == WF_ROUTE_MESSAGE)
                queue->at[queue->count++] = (wf_message){i, piece->bytes, piece->peer, chunk,
                                                         distance(team, team->rank, piece->peer)};
        }
}

static void list_receives(const wf_team *team, const wf_step *step, wf_queue *queue) {
    for (int64_t i = 0; i < step->receive_count; i++) {
        const wf_receive *receive = &step->receives[i];
        if (receive->route == WF_ROUTE_MESSAGE)
            queue->at[queue->count++] =
                (wf_message){i, receive->bytes, receive->peer, receive->chunk,
                             distance(team, receive->peer, team->rank)};
    }
}

/* The messages between two ranks keep their order, by which MPI matches them. */
static int compare_messages(const void *first, const void *second) {
    const wf_message *a = first, *b = second;
    if (a->chunk != b->chunk)
        return a->chunk - b->chunk;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    return (a->index > b->index) - (a->index < b->index);
}

static void sort(wf_queue *queue, wf_queue_kind kind) {
    for (int64_t i = 0; kind == WF_EACH_PEER && i < queue->count; i++)
        queue->at[i].chunk = 0;
    qsort(queue->at, (size_t)queue->count, sizeof *queue->at, compare_messages);
    if (kind == WF_EACH_MESSAGE)
        return;
    int64_t kept = 0;
    for (int64_t i = 0; i < queue->count; i++)
        if (kept == 0 || queue->at[i].peer != queue->at[kept - 1].peer)
            queue->at[kept++] = queue->at[i];
    queue->count = kept;
}

wefft_status wf_queues_open(const wf_transport_setup *setup, wf_queue_kind kind,
                            wf_queues *queues) {
    *queues = (wf_queues){0};
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        if (!step)
            continue;
        wf_queue *pieces = &queues->of_step[number][WF_OF_PIECES];
        wf_queue *receives = &queues->of_step[number][WF_OF_RECEIVES];
        pieces->at = calloc((size_t)step->sweep.piece_count + 1, sizeof(wf_message));
        receives->at = calloc((size_t)step->receive_count + 1, sizeof(wf_message));
        if (!pieces->at || !receives->at)
            return wf_out_of_memory("a plan");
        list_pieces(setup->team, &step->sweep, pieces);
        list_receives(setup->team, step, receives);
        sort(pieces, kind);
        sort(receives, kind);
    }
    return WEFFT_OK;
}

void wf_queues_close(wf_queues *queues) {
    for (int number = 0; number < WF_MOST_STEPS; number++)
        for (int list = 0; list < WF_MESSAGE_LISTS; list++)
            free(queues->of_step[number][list].at);
    *queues = (wf_queues){0};
}

void wf_throttle_begin_receives(wf_throttle *throttle, const wf_team *team, wf_tag tag,
                                wf_queue queue) {
    throttle->team = team;
    throttle->tag = team->first_tag + (int)tag;
    throttle->sends = false;
    throttle->queue = queue;
    throttle->posted = throttle->completed = 0;
}

void wf_throttle_begin_sends(wf_throttle *throttle, const wf_team *team, wf_tag tag,
                             wf_queue queue) {
    wf_throttle_begin_receives(throttle, team, tag, queue);
    throttle->sends = true;
}

/* A small send may complete long before it arrives, and so would free its place early. Where a
 * chunk has more messages than the throttle holds, sends therefore wait for their receivers. */
int wf_throttle_post(const wf_throttle *throttle, const wf_message *message, void *address,
                     int64_t bytes, MPI_Request *request) {
    MPI_Comm comm = throttle->team->comm;
    if (!throttle->sends)
        return MPI_Irecv(address, (int)bytes, MPI_BYTE, message->peer, throttle->tag, comm,
                         request);
    bool is_crowded =
        throttle->queue.count > (int64_t)WF_THROTTLE_SIZE * wf_queue_chunks(throttle->queue);
    return (is_crowded ? MPI_Issend : MPI_Isend)(address, (int)bytes, MPI_BYTE, message->peer,
                                                 throttle->tag, comm, request);
}

static bool may_post(const wf_throttle *throttle, int chunks) {
    return throttle->posted < throttle->queue.count &&
           throttle->posted - throttle->completed < WF_THROTTLE_SIZE &&
           throttle->queue.at[throttle->posted].chunk < chunks;
}

wefft_status wf_throttle_advance(wf_throttle *throttle, int chunks, wf_poster *post, void *state) {
    for (int64_t passed = 1; passed && !wf_throttle_is_done(throttle);) {
        while (may_post(throttle, chunks)) {
            MPI_Request *request = &throttle->requests[throttle->posted % WF_THROTTLE_SIZE];
            int code = post(state, throttle, &throttle->queue.at[throttle->posted++], request);
            if (code != MPI_SUCCESS)
                *request = MPI_REQUEST_NULL;
            WF_TRY(wf_mpi_status(code, throttle->sends ? "MPI_Isend" : "MPI_Irecv"));
        }
        passed = 0;
        wefft_status status =
            wf_pass_completed(&throttle->requests[throttle->completed % WF_THROTTLE_SIZE], &passed,
                              throttle->completed < throttle->posted);
        throttle->completed += passed;
        WF_TRY(status);
    }
    return WEFFT_OK;
}
