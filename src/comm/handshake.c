/* The handshake, by dissemination: in each round a rank tells all it knows to one twice as far. */
#include "comm/handshake.h"

#include "comm/mpi_status.h"
#include "core/sizes.h"
#include "core/text.h"

#include <sched.h>
#include <string.h>

enum { POLLS_BEFORE_YIELDING = 64, PAUSES_PER_POLL = 32, CALL_SHIFT = 32 };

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

static void begin_round(wf_handshake *handshake) {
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

void wf_handshake_begin(wf_handshake *handshake, MPI_Comm comm, int tag, wefft_status status,
                        int call, unsigned flags) {
    handshake->comm = comm;
    handshake->tag = tag;
    handshake->distance = 1;
    handshake->rank = 0;
    handshake->size = 1;
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_rank(comm, &handshake->rank);
        MPI_Comm_size(comm, &handshake->size);
    }
    handshake->known.is_uneven = false;
    handshake->known.flags = flags;
    handshake->known.lowest = handshake->known.highest =
        (int64_t)call << CALL_SHIFT | handshake->rank;
    record(&handshake->known, status, handshake->rank);
    begin_round(handshake);
}

bool wf_handshake_test(wf_handshake *handshake) {
    while (handshake->distance < handshake->size) {
        int is_complete = 0;
        MPI_Status statuses[2];
        int code = MPI_Testall(2, handshake->requests, &is_complete, statuses);
        if (code != MPI_SUCCESS) {
            give_up(handshake, code);
            break;
        }
        if (!is_complete)
            return false;
        merge(&handshake->known, &handshake->heard);
        handshake->distance *= 2;
        begin_round(handshake);
    }
    return true;
}

static void append_call(char *text, size_t size, int64_t call_and_rank) {
    static const char *const calls[] = {"runs the plan forward", "runs it backward", "convolves",
                                        "modulates", "convolves with a callback"};
    int call = (int)(call_and_rank >> CALL_SHIFT);
    wf_append(text, size, "rank %d %s", (int)(call_and_rank & INT32_MAX),
              calls[wf_min(call, WF_CALLS_BACK)]);
    if (call >= WF_CALLS_BACK)
        wf_append(text, size, " along axis %d", wf_callback_axis(call));
}

wefft_status wf_handshake_result(const wf_handshake *handshake) {
    const wf_verdict *verdict = &handshake->known;
    if (verdict->lowest >> CALL_SHIFT != verdict->highest >> CALL_SHIFT &&
        verdict->status == WEFFT_OK) {
        char calls[2][80] = {"", ""};
        append_call(calls[0], sizeof calls[0], verdict->lowest);
        append_call(calls[1], sizeof calls[1], verdict->highest);
        return wf_fail(WEFFT_INVALID, "the ranks disagree on the %s: %s, and %s",
                       verdict->highest >> CALL_SHIFT == WF_RUNS_BACKWARD ? "direction" : "call",
                       calls[0], calls[1]);
    }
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
#ifdef __x86_64__
    /* Polling would slow a busy rank on the core's other hardware thread. */
    for (int i = 0; i < PAUSES_PER_POLL; i++)
        __builtin_ia32_pause();
#endif
    sched_yield();
}
