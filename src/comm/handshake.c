/* The handshake, by dissemination: in each iteration a rank tells all it knows to one twice as far.
 */
#include "comm/handshake.h"

#include "comm/mpi_status.h"
#include "comm/process.h"
#include "core/idle.h"
#include "core/sizes.h"
#include "core/text.h"

#include <sched.h>
#include <string.h>

enum { POLLS_BEFORE_YIELDING = 64, PAUSES_PER_POLL = 32 };

static void record(wf_verdict *verdict, wefft_status status, int rank) {
    verdict->status = (int)status;
    verdict->rank = rank;
    verdict->message[0] = '\0';
    if (status != WEFFT_OK)
        wf_append(verdict->message, sizeof verdict->message, "%s", wefft_error_message());
}

static void merge(wf_verdict *known, const wf_verdict *heard) {
    known->lowest = wf_min(known->lowest, heard->lowest);
    known->highest = wf_max(known->highest, heard->highest);
    known->flags |= heard->flags;
    known->is_uneven |= heard->is_uneven || heard->status != known->status ||
                        strcmp(heard->message, known->message) != 0;
    if (heard->status != WEFFT_OK && (known->status == WEFFT_OK || heard->rank < known->rank)) {
        known->status = heard->status;
        known->rank = heard->rank;
        memcpy(known->message, heard->message, sizeof known->message);
    }
}

/* When MPI itself fails, no peer can be told. */
static void give_up(wf_handshake *handshake, int code) {
    record(&handshake->known, wf_mpi_status(code, "a handshake's message"), handshake->rank);
    handshake->distance = handshake->size;
}

static void begin_iteration(wf_handshake *handshake) {
    if (handshake->distance >= handshake->size)
        return;
    int to = (int)((handshake->rank + handshake->distance) % handshake->size);
    int from = (int)((handshake->rank + handshake->size - handshake->distance) % handshake->size);
    size_t bytes = offsetof(wf_verdict, message) + strlen(handshake->known.message) + 1;
    int code = MPI_Irecv(&handshake->heard, sizeof handshake->heard, MPI_BYTE, from, handshake->tag,
                         handshake->comm, &handshake->requests[0]);
    if (code == MPI_SUCCESS)
        code = MPI_Isend(&handshake->known, (int)bytes, MPI_BYTE, to, handshake->tag,
                         handshake->comm, &handshake->requests[1]);
    if (code != MPI_SUCCESS)
        give_up(handshake, code);
}

static void prepare(wf_handshake *handshake, MPI_Comm comm, int tag, wefft_status status, int topic,
                    unsigned flags) {
    handshake->comm = comm;
    handshake->tag = tag;
    handshake->distance = 1;
    handshake->offer = (wf_offer){0};
    handshake->rank = 0;
    handshake->size = 1;
    if (!wf_comm_is_local(comm)) {
        MPI_Comm_rank(comm, &handshake->rank);
        MPI_Comm_size(comm, &handshake->size);
    }
    handshake->known.is_uneven = false;
    handshake->known.flags = flags;
    handshake->known.lowest = handshake->known.highest =
        (int64_t)topic << WF_TOPIC_SHIFT | handshake->rank;
    record(&handshake->known, status, handshake->rank);
}

void wf_handshake_begin(wf_handshake *handshake, MPI_Comm comm, int tag, wefft_status status,
                        int topic, unsigned flags) {
    prepare(handshake, comm, tag, status, topic, flags);
    begin_iteration(handshake);
}

void wf_handshake_begin_with_offer(wf_handshake *handshake, MPI_Comm comm, int tag,
                                   wf_offer offer) {
    prepare(handshake, comm, tag, WEFFT_OK, offer.topic, offer.flags);
    handshake->offer = offer;
}

/* Returns whether the offer is settled. */
static bool test_offer(wf_handshake *handshake) {
    wf_offers_outcome outcome = wf_offers_read(&handshake->offer);
    if (outcome == WF_OFFERS_AGREE) {
        handshake->known.flags = handshake->offer.flags;
        handshake->distance = handshake->size;
    } else if (outcome == WF_OFFERS_DIFFER) {
        begin_iteration(handshake);
    }
    return outcome != WF_OFFERS_PENDING;
}

/* Whether this iteration's messages have gone and come. */
static bool test_iteration(wf_handshake *handshake) {
    int is_complete = 0;
    MPI_Status statuses[2];
    int code = MPI_Testall(2, handshake->requests, &is_complete, statuses);
    if (code != MPI_SUCCESS)
        give_up(handshake, code);
    return code == MPI_SUCCESS && is_complete;
}

bool wf_handshake_test(wf_handshake *handshake) {
    if (handshake->offer.offers && !test_offer(handshake))
        return false;
    while (handshake->distance < handshake->size && test_iteration(handshake)) {
        merge(&handshake->known, &handshake->heard);
        handshake->distance *= 2;
        begin_iteration(handshake);
    }
    return handshake->distance >= handshake->size;
}

int wf_handshake_iterations(int ranks) {
    int iterations = 0;
    while ((int64_t)1 << iterations < ranks)
        iterations++;
    return iterations;
}

void wf_handshake_post(wf_handshake *iterations, MPI_Comm comm, int tag, wefft_status status,
                       int topic) {
    prepare(iterations, comm, tag, status, topic, 0);
    for (int i = wf_handshake_iterations(iterations->size) - 1; i >= 0; i--) {
        iterations[i] = iterations[0];
        iterations[i].distance = (int64_t)1 << i;
        begin_iteration(&iterations[i]);
    }
}

bool wf_handshake_test_posted(wf_handshake *iterations) {
    bool is_over = true;
    for (int i = 0; i < wf_handshake_iterations(iterations->size); i++) {
        if (iterations[i].distance < iterations[i].size && test_iteration(&iterations[i]))
            iterations[i].distance = iterations[i].size;
        is_over &= iterations[i].distance >= iterations[i].size;
    }
    return is_over;
}

wefft_status wf_handshake_result(const wf_handshake *handshake) {
    const wf_verdict *verdict = &handshake->known;
    if (verdict->status == WEFFT_OK)
        return WEFFT_OK;
    if (verdict->is_uneven)
        return wf_fail(verdict->status, "rank %d: %s", verdict->rank, verdict->message);
    return wf_fail(verdict->status, "%s", verdict->message);
}

void wf_idle(int *polls) {
    if (*polls < POLLS_BEFORE_YIELDING) {
        ++*polls;
        return;
    }
    for (int i = 0; i < PAUSES_PER_POLL; i++)
        wf_pause();
    sched_yield();
}
