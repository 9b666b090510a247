/* The sequence of collective calls over a communicator. */
#include "comm/calls.h"

#include "core/notation.h"
#include "core/text.h"

#include <stdlib.h>

/* Room for one posted call. A sequence has a ring of them, which grows while this rank is ahead. */
typedef struct posting {
    struct posting *next; /* in age; after the newest comes the oldest */
    wf_handshake iterations[];
} posting;

struct wf_sequence {
    MPI_Comm comm;
    int iteration_count;
    _Atomic uint64_t call_count;
    _Atomic int64_t leaver; /* as a verdict has it; 0: none is known */
    bool is_leaving;
    wf_handshake leaving;
    posting *newest;
    wf_offers *offers; /* or NULL */
};

/* One of a verdict's extremes. The tags tell the plans apart, and are zero without a plan. */
typedef struct {
    int call, first_tag, rank;
} caller;

static int topic_of(int call, int first_tag) {
    return call * WF_TAG_COUNT + first_tag;
}

_Static_assert(WF_CREATES *WF_TAG_COUNT <= 1 << WF_OFFERED_TOPIC_BITS,
               "a run's topic fits an offer");

static caller caller_of(int64_t extreme) {
    int topic = (int)(extreme >> WF_TOPIC_SHIFT);
    return (caller){topic / WF_TAG_COUNT, topic % WF_TAG_COUNT, (int)(extreme & INT32_MAX)};
}

/* There are as many of these tags as there can be plans, and so pending runs. */
static int tag_of(uint64_t number) {
    int slot = 1 + (int)(number % (WF_TAG_SLOTS - 1));
    return slot * WF_TAGS_PER_PLAN + WF_TAG_HANDSHAKE;
}

/* For a call that goes straight to its messages. */
static int next_tag(wf_sequence *sequence) {
    uint64_t number = ++sequence->call_count;
    wf_offers_decline(sequence->offers, number);
    return tag_of(number);
}

/* It becomes the oldest. */
static bool add_posting(wf_sequence *sequence) {
    posting *made =
        calloc(1, sizeof *made + (size_t)sequence->iteration_count * sizeof *made->iterations);
    if (!made)
        return false;
    if (!sequence->newest)
        sequence->newest = made->next = made;
    made->next = sequence->newest->next;
    sequence->newest->next = made;
    return true;
}

wf_sequence *wf_sequence_create(MPI_Comm comm) {
    int size = 0;
    MPI_Comm_size(comm, &size);
    wf_sequence *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->comm = comm;
    made->iteration_count = wf_handshake_iterations(size);
    if (add_posting(made))
        return made;
    free(made);
    return NULL;
}

void wf_sequence_open_offers(const wf_team *team) {
    if (team->sequence)
        team->sequence->offers = wf_offers_open(team);
}

void wf_sequence_free(wf_sequence *sequence) {
    if (!sequence)
        return;
    posting *each = sequence->newest->next;
    sequence->newest->next = NULL;
    for (posting *next = NULL; each; each = next) {
        next = each->next;
        free(each);
    }
    wf_offers_close(sequence->offers);
    free(sequence);
}

/* A rank that posts is not leaving, and all hear of one such. So all end in the same handshake. */
static bool have_all_left(wf_sequence *sequence, wf_call call) {
    wf_handshake *handshake = &sequence->leaving;
    if (sequence->is_leaving && !wf_handshake_test(handshake))
        return false;
    if (sequence->is_leaving && caller_of(handshake->known.lowest).call >= WF_FREES_COMM)
        return true;
    sequence->is_leaving = true;
    wf_handshake_begin(handshake, sequence->comm, next_tag(sequence), WEFFT_OK,
                       topic_of((int)call, 0), 0);
    return false;
}

bool wf_sequence_leave(wf_sequence *sequence, wf_call call) {
    if (!have_all_left(sequence, call))
        return false;
    for (posting *each = sequence->newest->next; wf_handshake_test_posted(each->iterations);
         each = each->next)
        if (each == sequence->newest)
            return true;
    return false;
}

void wf_call_begin(const wf_team *team, wf_handshake *handshake, int call, wefft_status status,
                   unsigned flags) {
    wf_sequence *sequence = team->sequence;
    int topic = topic_of(call, team->first_tag);
    if (!sequence || status != WEFFT_OK || call >= WF_CREATES) {
        wf_handshake_begin(handshake, sequence ? sequence->comm : MPI_COMM_NULL,
                           sequence ? next_tag(sequence) : 0, status, topic, flags);
        return;
    }
    uint64_t number = ++sequence->call_count;
    wf_offer offer = wf_offers_make(sequence->offers, number, topic, flags);
    if (offer.offers)
        wf_handshake_begin_with_offer(handshake, sequence->comm, tag_of(number), offer);
    else
        wf_handshake_begin(handshake, sequence->comm, tag_of(number), status, topic, flags);
}

bool wf_call_post(const wf_team *team, int call, wefft_status status) {
    wf_sequence *sequence = team->sequence;
    if (!sequence)
        return true;
    if (!wf_handshake_test_posted(sequence->newest->next->iterations) && !add_posting(sequence))
        return false;
    sequence->newest = sequence->newest->next;
    wf_handshake_post(sequence->newest->iterations, sequence->comm, next_tag(sequence), status,
                      topic_of(call, team->first_tag));
    return true;
}

wefft_status wf_check_plan_is_whole(const wf_team *team) {
    int destroyer = team->plan ? team->plan->destroyer : -1;
    if (destroyer < 0)
        return WEFFT_OK;
    return wf_fail(WEFFT_FAILED, "rank %d has destroyed the plan", destroyer);
}

wefft_status wf_check_none_has_left(const wf_team *team) {
    if (!team->sequence || !team->sequence->leaver)
        return WEFFT_OK;
    caller leaver = caller_of(team->sequence->leaver);
    return wf_fail(WEFFT_FAILED, "rank %d has %s", leaver.rank,
                   leaver.call == WF_FINALIZES ? "called MPI_Finalize" : "freed the communicator");
}

static void append_call(char *text, size_t size, caller who, int ndim) {
    static const char *const calls[] = {[WF_RUNS_FORWARD] = "runs the plan forward",
                                        [WF_RUNS_BACKWARD] = "runs it backward",
                                        [WF_CONVOLVES] = "convolves",
                                        [WF_MODULATES] = "modulates",
                                        [WF_APPLIES] = "applies the operator",
                                        [WF_CALLS_BACK] = "convolves with a callback",
                                        [WF_CREATES] = "creates a plan",
                                        [WF_SAVES] = "saves an array",
                                        [WF_LOADS] = "loads an array",
                                        [WF_ALLOCATES] = "allocates",
                                        [WF_TAKES_WORKSPACE] = "gives a plan a workspace",
                                        [WF_FREES] = "frees an allocation",
                                        [WF_DESTROYS] = "destroys a plan"};
    bool has_axis = who.call > WF_CALLS_BACK && who.call < WF_CREATES;
    wf_append(text, size, "rank %d %s", who.rank, calls[has_axis ? WF_CALLS_BACK : who.call]);
    if (has_axis)
        wf_append(text, size, " along axis %d", wf_axis_number(wf_callback_axis(who.call), ndim));
}

static wefft_status report_difference(const wf_team *team, caller low, caller high) {
    if (low.first_tag != high.first_tag && low.call < WF_CREATES && high.call < WF_CREATES)
        return wf_fail(WEFFT_INVALID,
                       "the ranks disagree on the plan: rank %d runs one, and rank %d another",
                       low.rank, high.rank);
    char calls[2][80] = {"", ""};
    int ndim = team->plan ? team->plan->ndim : 0;
    append_call(calls[0], sizeof calls[0], low, ndim);
    append_call(calls[1], sizeof calls[1], high, ndim);
    const char *subject = high.call == WF_RUNS_BACKWARD ? "direction" : "call";
    return wf_fail(WEFFT_INVALID, "the ranks disagree on the %s: %s, and %s",
                   low.call == high.call ? "plan" : subject, calls[0], calls[1]);
}

wefft_status wf_call_result(const wf_team *team, const wf_handshake *handshake) {
    const wf_verdict *verdict = &handshake->known;
    if (verdict->lowest >> WF_TOPIC_SHIFT == verdict->highest >> WF_TOPIC_SHIFT)
        return wf_handshake_result(handshake);
    caller high = caller_of(verdict->highest);
    if (high.call >= WF_FREES_COMM) {
        team->sequence->leaver = verdict->highest;
        return wf_check_none_has_left(team);
    }
    if (high.call == WF_DESTROYS && high.first_tag == team->first_tag) {
        team->plan->destroyer = high.rank;
        return wf_check_plan_is_whole(team);
    }
    WF_TRY(wf_handshake_result(handshake));
    return report_difference(team, caller_of(verdict->lowest), high);
}
