/* Which candidates enter the trials, and in what order. */
#ifndef WF_TUNER_SEARCH_H
#define WF_TUNER_SEARCH_H

#include "tuner/trials.h"
#include "tuner/wisdom.h"

/* Collective, with an agreed status. The trials begin empty, and end with the final. */
wefft_status wf_search(wf_trials *trials, const wf_depth *depth, bool moves_boxes);

#endif
