/* Offers: the short cut of a handshake among ranks that all share a machine.
 *
 * A rank whose arguments are good offers its topic and flags in shared memory, under the call's
 * number. Otherwise it declines. If all offer one topic, that is the verdict, after one look at
 * each rank. If not, every rank that offered sees so, and the handshake's messages decide. */
#ifndef WF_COMM_OFFERS_H
#define WF_COMM_OFFERS_H

#include "comm/team.h"

typedef struct wf_offers wf_offers;

/* An offer has room for so many bits of these. */
enum { WF_OFFERED_TOPIC_BITS = 20, WF_OFFERED_FLAG_BITS = 4 };

/* This rank's offer, and how far it has read the others'. */
typedef struct {
    wf_offers *offers; /* NULL once it is settled */
    uint64_t number;
    int topic, ranks_read;
    unsigned flags; /* that any of those has raised */
} wf_offer;

typedef enum { WF_OFFERS_PENDING, WF_OFFERS_AGREE, WF_OFFERS_DIFFER } wf_offers_outcome;

/* Collective. NULL on all ranks if they cannot all map the same memory. */
wf_offers *wf_offers_open(const wf_team *team);

/* Local. This and the next two take NULL. */
void wf_offers_close(wf_offers *offers);

/* A rank does one of these two for each call, whose numbers rise from 1. The first declines too,
 * and returns a settled offer, while a slow rank may still read the offer that it would replace. */
wf_offer wf_offers_make(wf_offers *offers, uint64_t number, int topic, unsigned flags);
void wf_offers_decline(wf_offers *offers, uint64_t number);

/* Of an offer that is not settled. Any outcome but the first settles it. */
wf_offers_outcome wf_offers_read(wf_offer *mine);

#endif
