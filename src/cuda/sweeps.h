/* The platform's compiled sweeps. The calls are those of its table. */
#ifndef WF_CUDA_SWEEPS_H
#define WF_CUDA_SWEEPS_H

#include "platform/platform.h"

wefft_status wf_cuda_sweep_compile(void *context, const wf_sweep *sweep, void **compiled,
                                   size_t *scratch_bytes);
void wf_cuda_sweep_discard(void *compiled);
size_t wf_cuda_sweep_table_bytes(const void *compiled);
wefft_status wf_cuda_sweep_run(void *compiled, int chunk, void *const *sources,
                               void *const *targets, void *scratch);

#endif
