/* Which CUDA's NVRTC and cuFFT serve the driver and GPUs at hand, and what NVRTC compiles for. */
#ifndef WF_CUDA_DRIVER_TOOLKIT_H
#define WF_CUDA_DRIVER_TOOLKIT_H

#include "cuda/driver/libraries.h"

/* Loads the driver, NVRTC and cuFFT. Succeeds only if they can serve one of the GPUs. */
wefft_status wf_load_toolkit(void);

typedef struct {
    int architecture; /* 90 for sm_90 or compute_90 */
    bool is_ptx;      /* which the driver compiles further; if not, a cubin */
} wf_target;

/* Gives WEFFT_UNSUPPORTED where the loaded libraries cannot serve the GPU. */
wefft_status wf_choose_target(CUdevice ordinal, wf_target *target);

/* Prints the versions and one line for each GPU, or else why there are none. Returns whether a GPU
 * can be used. */
bool wf_describe_toolkit(FILE *file);

#endif
