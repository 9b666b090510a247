/* Turning what each rank passed into one outline that all ranks share. */
#ifndef WF_API_CONSENSUS_H
#define WF_API_CONSENSUS_H

#include "api/plan.h"

/* Collective, with an agreed status. Fills in the plan's outline, views and regions. */
wefft_status wf_reach_consensus(wefft_plan *plan, const wefft_problem *problem);

#endif
