/* Offers. Each rank writes only to a board of its own, which keeps those of its latest calls. */
#include "comm/offers.h"

#include "comm/agree.h"
#include "comm/segments.h"
#include "core/error.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { KEPT_OFFERS = 64, NUMBER_SHIFT = WF_OFFERED_TOPIC_BITS + WF_OFFERED_FLAG_BITS };

/* The parts lie apart, as neighbouring cache lines are fetched in pairs. */
typedef struct {
    _Alignas(128) _Atomic uint64_t offers[KEPT_OFFERS];
    _Alignas(128) _Atomic uint64_t declined; /* the latest such call */
    _Alignas(128) _Atomic uint64_t finished; /* it reads no more offers of calls up to this one */
} board;

struct wf_offers {
    wf_segments segments;
    board *boards, *mine;
    int size;
    _Atomic int unsettled;
    uint64_t all_finished; /* as far as this rank knows */
};

wf_offers *wf_offers_open(const wf_team *team) {
    if (team->size == 1 || team->host_size < team->size)
        return NULL;
    wf_offers *made = calloc(1, sizeof *made);
    if (wf_agree(team->comm, made ? WEFFT_OK : wf_out_of_memory("a plan")) != WEFFT_OK ||
        wf_segments_open_one(team, (size_t)team->size * sizeof(board), &made->segments) !=
            WEFFT_OK) {
        wf_offers_close(made);
        return NULL;
    }
    made->boards = (board *)made->segments.of_rank[0].address;
    made->mine = &made->boards[team->rank];
    made->size = team->size;
    return made;
}

void wf_offers_close(wf_offers *offers) {
    if (offers)
        wf_segments_close(&offers->segments);
    free(offers);
}

static void finish_calls_before(wf_offers *offers, uint64_t number) {
    if (atomic_load(&offers->unsettled) == 0)
        atomic_store_explicit(&offers->mine->finished, number - 1, memory_order_release);
}

static bool has_room_for(wf_offers *offers, uint64_t number) {
    if (number <= offers->all_finished + KEPT_OFFERS)
        return true;
    offers->all_finished = number;
    for (int rank = 0; rank < offers->size; rank++) {
        uint64_t finished =
            atomic_load_explicit(&offers->boards[rank].finished, memory_order_acquire);
        offers->all_finished = finished < offers->all_finished ? finished : offers->all_finished;
    }
    return number <= offers->all_finished + KEPT_OFFERS;
}

void wf_offers_decline(wf_offers *offers, uint64_t number) {
    if (!offers)
        return;
    finish_calls_before(offers, number);
    atomic_store_explicit(&offers->mine->declined, number, memory_order_release);
}

wf_offer wf_offers_make(wf_offers *offers, uint64_t number, int topic, unsigned flags) {
    if (offers)
        finish_calls_before(offers, number);
    if (!offers || !has_room_for(offers, number)) {
        wf_offers_decline(offers, number);
        return (wf_offer){0};
    }
    atomic_fetch_add(&offers->unsettled, 1);
    atomic_store_explicit(&offers->mine->offers[number % KEPT_OFFERS],
                          number << NUMBER_SHIFT | (uint64_t)topic << WF_OFFERED_FLAG_BITS | flags,
                          memory_order_release);
    return (wf_offer){offers, number, topic, .flags = flags};
}

/* A rank that has declined a later call may have made this offer before, so that is read last. */
static wf_offers_outcome read_board(board *theirs, wf_offer *mine) {
    bool has_passed = atomic_load_explicit(&theirs->declined, memory_order_acquire) >= mine->number;
    uint64_t offer =
        atomic_load_explicit(&theirs->offers[mine->number % KEPT_OFFERS], memory_order_acquire);
    uint64_t rest = offer ^ mine->number << NUMBER_SHIFT;
    if (rest >> NUMBER_SHIFT != 0)
        return has_passed ? WF_OFFERS_DIFFER : WF_OFFERS_PENDING;
    if (rest >> WF_OFFERED_FLAG_BITS != (uint64_t)mine->topic)
        return WF_OFFERS_DIFFER;
    mine->flags |= (unsigned)rest % (1U << WF_OFFERED_FLAG_BITS);
    return WF_OFFERS_AGREE;
}

/* It looks past a rank that is late. Their cache lines then come together, and a refusal is seen at
 * once. */
wf_offers_outcome wf_offers_read(wf_offer *mine) {
    wf_offers *offers = mine->offers;
    wf_offers_outcome outcome = WF_OFFERS_AGREE;
    for (int rank = mine->ranks_read; rank < offers->size && outcome != WF_OFFERS_DIFFER; rank++) {
        wf_offers_outcome theirs = read_board(&offers->boards[rank], mine);
        outcome = theirs == WF_OFFERS_AGREE ? outcome : theirs;
        mine->ranks_read += outcome == WF_OFFERS_AGREE;
    }
    if (outcome != WF_OFFERS_PENDING) {
        mine->offers = NULL;
        atomic_fetch_sub(&offers->unsettled, 1);
    }
    return outcome;
}
