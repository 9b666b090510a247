/* Which candidates enter the contest, and in what order. */
#ifndef WF_TUNER_SEARCH_H
#define WF_TUNER_SEARCH_H

#include "tuner/contest.h"
#include "tuner/wisdom.h"

/* Collective, with an agreed status. The contest begins empty, and ends with its final. */
wefft_status wf_search(wf_contest *contest, const wf_depth *depth, bool moves_boxes);

#endif
