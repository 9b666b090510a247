/* A sliding window over an exchange's sends, or over its receives. It bounds the requests that a
 * rank has posted, since a network card can match only so many.
 *
 * Both ends queue their messages by chunk, and then by the distance from sender to receiver. That
 * is one order for the whole job. Its first unfinished message is therefore inside the windows of
 * both its ranks, and windows cannot deadlock. */
#ifndef WF_TRANSPORT_WINDOW_H
#define WF_TRANSPORT_WINDOW_H

#include "transport/transport.h"

enum { WF_WINDOW_SIZE = 64 };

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
    MPI_Request requests[WF_WINDOW_SIZE];
} wf_window;

/* Nothing is posted yet. A zeroed window is one that has finished. */
void wf_window_begin_sends(wf_window *window, const wf_team *team, wf_tag tag, wf_queue queue);
void wf_window_begin_receives(wf_window *window, const wf_team *team, wf_tag tag, wf_queue queue);

/* Posts one message, most simply by wf_window_post. Returns MPI's code. */
typedef int wf_poster(void *state, const wf_window *window, const wf_message *message,
                      MPI_Request *request);

/* Sends or receives, as the window does. */
int wf_window_post(const wf_window *window, const wf_message *message, void *address, int64_t bytes,
                   MPI_Request *request);

/* Posts what fits of the first `chunks` chunks, and tests what is posted: MPI makes progress only
 * in such calls. A message that fails counts as complete. */
wefft_status wf_window_advance(wf_window *window, int chunks, wf_poster *post, void *state);

/* Whether the messages of the first `chunks` chunks are complete. */
static inline bool wf_window_has_passed(const wf_window *window, int chunks) {
    return window->completed == window->queue.count ||
           window->queue.at[window->completed].chunk >= chunks;
}

static inline bool wf_window_is_done(const wf_window *window) {
    return window->completed == window->queue.count;
}

/* The chunks up to the last that has a message. */
static inline int wf_queue_chunks(wf_queue queue) {
    return queue.count > 0 ? queue.at[queue.count - 1].chunk + 1 : 0;
}

#endif
