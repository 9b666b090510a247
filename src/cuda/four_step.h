/* The elementwise work on a split line: the twiddle of a pass that the sweep kernel does not run,
 * and the Hermitian step. */
#ifndef WF_CUDA_FOUR_STEP_H
#define WF_CUDA_FOUR_STEP_H

#include "cuda/builtin/sweep_tables.h"

wf_cuda_kernel wf_four_step_kernel(wefft_type type, wf_four_step_task task, int fast_axis);

/* Starts zeroed. */
typedef struct {
    wf_device *device;
    const wf_sweep *sweep;
    wf_sweep_tables tables;
    wf_module *module;
} wf_separate_twiddle;

/* For a sweep whose pass has a twiddle. Whatever the status, it is freed, as a zeroed one may be.
 */
wefft_status wf_separate_twiddle_make(wf_separate_twiddle *twiddle, wf_device *device,
                                      const wf_sweep *sweep);
void wf_separate_twiddle_free(wf_separate_twiddle *twiddle);

/* Multiplies the chunk's part of the source in place. That is an earlier pass's result, and spare.
 */
wefft_status wf_separate_twiddle_run(const wf_separate_twiddle *twiddle, CUstream stream, int chunk,
                                     void *source);

#endif
