/* Turning what each rank passed into one request that all ranks share. */
#ifndef WF_API_CONSENSUS_H
#define WF_API_CONSENSUS_H

#include "runner/instance.h"

/* Collective, with an agreed status. Fills in all but the request's team. Whatever the status, the
 * caller frees the given regions. */
wefft_status wf_reach_consensus(const wefft_problem *problem, const wefft_halo *halo,
                                const wefft_operator *op, wf_request *request, wf_options *options);

#endif
