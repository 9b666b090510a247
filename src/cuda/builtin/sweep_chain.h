/* The launches of a sweep of several passes, and where the data lies between those. */
#ifndef WF_CUDA_BUILTIN_SWEEP_CHAIN_H
#define WF_CUDA_BUILTIN_SWEEP_CHAIN_H

#include "cuda/builtin/sweep_launches.h"

/* Passes that are not plain come at most two to a sweep. `models` has one for each pass, as
 * wf_list_sweep_launches takes it. Needs no GPU. */
wefft_status wf_list_chain_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *models, const wf_plane_limits *limits,
                                    wf_sweep_launches *launches, size_t *scratch_bytes);

#endif
