/* How the candidates rank. All of it is local, and the same on every rank. */
#ifndef WF_TUNER_RANKING_H
#define WF_TUNER_RANKING_H

#include "tuner/trials.h"

/* The best that is still in, of all or of those that keep the boxes; NULL if there is none. */
const wf_candidate *wf_leader(const wf_trials *trials, bool must_keep_boxes);

/* Lists the candidates: the leader, then the others by their times, and last the skipped. */
void wf_rank_candidates(const wf_trials *trials, const wf_candidate *ranked[WF_MOST_CANDIDATES]);

/* The leader that a candidate has to beat for any prize; NULL if there is none. */
const wf_candidate *wf_rival_of(const wf_trials *trials, bool keeps_boxes);

/* Leaves the best few in, and always the default: noise in its first trial would cost the most. */
void wf_choose_finalists(wf_trials *trials);

/* `seconds` has this iteration's time for each candidate that is in, and zero for the others. */
void wf_record_iteration(wf_trials *trials, const double *seconds);

/* Puts out the finalists that are clearly behind. Returns whether any prize is still contested. */
bool wf_thin_out(wf_trials *trials);

#endif
