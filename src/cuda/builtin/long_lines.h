/* Lines that go through several kernels, slice by slice; see kernels/transform.cuh. */
#ifndef WF_CUDA_BUILTIN_LONG_LINES_H
#define WF_CUDA_BUILTIN_LONG_LINES_H

#include "cuda/builtin/sweep_launches.h"

/* As wf_list_sweep_launches, for a sweep of one pass of any length. A line takes one kernel unless
 * it is too long for a tile, or several are faster. Raises *scratch_bytes to what those need. */
wefft_status wf_list_line_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                   const wf_sweep_launch *model, const wf_plane_limits *limits,
                                   wf_sweep_launches *launches, size_t *scratch_bytes);

#endif
