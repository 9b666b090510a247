/* A handshake: all ranks learn whether any has failed, and why, without blocking.
 *
 * It takes log2(ranks) iterations of small messages. Being no MPI collective, the handshakes over
 * one communicator may run in any order, as long as their tags differ. */
#ifndef WF_COMM_HANDSHAKE_H
#define WF_COMM_HANDSHAKE_H

#include "comm/offers.h"
#include "core/error.h"

/* What a rank knows of some ranks. Merging the same knowledge twice changes nothing. */
typedef struct {
    int status;              /* of the lowest rank that failed */
    int rank;                /* that one */
    int is_uneven;           /* not all have that status and message */
    int64_t lowest, highest; /* of topic * 2^32 + rank */
    unsigned flags;          /* that any has raised */
    char message[WF_MESSAGE_SIZE];
} wf_verdict;

enum { WF_TOPIC_SHIFT = 32 };

typedef struct {
    MPI_Comm comm;
    int tag, rank, size;
    int64_t distance; /* of this iteration's peers */
    wf_offer offer;   /* no message goes until it is settled */
    MPI_Request requests[2];
    wf_verdict known, heard;
} wf_handshake;

/* A failing `status` is explained by this thread's error message. The `flags` of all ranks end up
 * in `known`, and so do the extremes of their `topic`, which is not negative. */
void wf_handshake_begin(wf_handshake *handshake, MPI_Comm comm, int tag, wefft_status status,
                        int topic, unsigned flags);

/* The same for a rank that has made this offer, and so has good arguments. */
void wf_handshake_begin_with_offer(wf_handshake *handshake, MPI_Comm comm, int tag, wf_offer offer);

/* Makes progress, and returns whether the handshake is over. */
bool wf_handshake_test(wf_handshake *handshake);

/* Of a handshake that is over: the status of the lowest rank that failed. This sets its message,
 * which names that rank unless all failed alike. */
wefft_status wf_handshake_result(const wf_handshake *handshake);

int wf_handshake_iterations(int ranks);

/* Takes part in a handshake without listening: iterations[i] begins iteration i at once, and passes
 * on nothing of other ranks. The others then need no further help from this rank. They may miss
 * some ranks, but each hears of one that has posted. So this suits a rank that fails, or whose
 * topic fails those who do not share it. */
void wf_handshake_post(wf_handshake *iterations, MPI_Comm comm, int tag, wefft_status status,
                       int topic);

/* Whether the messages of such iterations have all gone and come. Zeroed iterations have none. */
bool wf_handshake_test_posted(wf_handshake *iterations);

/* Call after each poll that found nothing to do; *polls starts at zero. It soon gives the core
 * away, for where ranks outnumber cores. */
void wf_idle(int *polls);

#endif
