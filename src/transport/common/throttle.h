/* A throttle on an exchange's sends, or on its receives. It bounds the requests that a rank has
 * posted, since a network card can match only so many.
 *
 * Both ends queue their messages by chunk, and then by the distance from sender to receiver. That
 * is one order for the whole job. Its first unfinished message is therefore let through by the
 * throttles of both its ranks, and throttles cannot deadlock. */
#ifndef WF_TRANSPORT_COMMON_THROTTLE_H
#define WF_TRANSPORT_COMMON_THROTTLE_H

#include "transport/transport.h"

enum { WF_THROTTLE_SIZE = 64 };

typedef enum { WF_OF_PIECES, WF_OF_RECEIVES, WF_MESSAGE_LISTS } wf_message_list;

typedef struct {
    int64_t index; /* among the step's pieces, or its receives */
    int64_t bytes;
    int peer, chunk;
    int distance; /* the receiver's rank less the sender's, modulo the team's size */
} wf_message;

typedef struct {
    int64_t count;
    wf_message *at;
} wf_queue;

typedef struct {
    wf_queue of_step[WF_MOST_STEPS][WF_MESSAGE_LISTS]; /* by step number */
} wf_queues;

/* For signals, a queue has one entry for each peer, and all count as chunk 0. */
typedef enum { WF_EACH_MESSAGE, WF_EACH_PEER } wf_queue_kind;

/* Local. Whatever the status, the queues are passed to wf_queues_close. */
wefft_status wf_queues_open(const wf_transport_setup *setup, wf_queue_kind kind, wf_queues *queues);

/* Valid on zeroed queues. */
void wf_queues_close(wf_queues *queues);

typedef struct {
    const wf_team *team;
    int tag;
    bool sends;
    wf_queue queue;
    int64_t posted, completed; /* leading messages */
    MPI_Request requests[WF_THROTTLE_SIZE];
} wf_throttle;

/* Nothing is posted yet. A zeroed throttle is one that has finished. */
void wf_throttle_begin_sends(wf_throttle *throttle, const wf_team *team, wf_tag tag,
                             wf_queue queue);
void wf_throttle_begin_receives(wf_throttle *throttle, const wf_team *team, wf_tag tag,
                                wf_queue queue);

/* Posts one message, most simply by wf_throttle_post. Returns MPI's code. */
typedef int wf_poster(void *state, const wf_throttle *throttle, const wf_message *message,
                      MPI_Request *request);

/* Sends or receives, as the throttle does. */
int wf_throttle_post(const wf_throttle *throttle, const wf_message *message, void *address,
                     int64_t bytes, MPI_Request *request);

/* Posts what fits of the first `chunks` chunks, and tests what is posted: MPI makes progress only
 * in such calls. A message that fails counts as complete. */
wefft_status wf_throttle_advance(wf_throttle *throttle, int chunks, wf_poster *post, void *state);

/* Whether the messages of the first `chunks` chunks are complete. */
static inline bool wf_throttle_has_passed(const wf_throttle *throttle, int chunks) {
    return throttle->completed == throttle->queue.count ||
           throttle->queue.at[throttle->completed].chunk >= chunks;
}

static inline bool wf_throttle_is_done(const wf_throttle *throttle) {
    return throttle->completed == throttle->queue.count;
}

/* The chunks up to the last that has a message. */
static inline int wf_queue_chunks(wf_queue queue) {
    return queue.count > 0 ? queue.at[queue.count - 1].chunk + 1 : 0;
}

#endif
