/* An engine runs the chunks of sweeps on a GPU. Each is one file, and one table of this kind. */
#ifndef WF_CUDA_ENGINE_H
#define WF_CUDA_ENGINE_H

#include "cuda/driver/device.h"

struct wf_cuda_engine {
    /* The size of a compiled chunk. The platform allocates it, zeroed. */
    size_t chunk_bytes;
    /* The device, the sweep and the chunk outlive the result. */
    wefft_status (*compile)(void *compiled, wf_device *device, const wf_sweep *sweep,
                            const wf_chunk *chunk, size_t *scratch_bytes);
    /* Called once the GPU is done with the chunk; also on a zeroed or half-compiled one. */
    void (*discard)(void *compiled);
    /* The arguments are those of the platform's run. */
    wefft_status (*run)(void *compiled, CUstream stream, void *const *sources, void *const *targets,
                        void *scratch);

    /* The rest is for the engines that have a row in core/backend_table.h. */
    const wf_traits *traits;
    /* Whether it takes this sweep of its plans. Other sweeps go to those below, and the plain
     * transforms among them to cuFFT. May be NULL. */
    bool (*serves)(const wf_device *device, const wf_sweep *sweep);
    /* Ends its line of wefft_print_info, once the toolkit is loaded. May be NULL. */
    void (*describe)(FILE *file);
};

/* These serve what the plan's engine does not: the sweeps that transform nothing,
 * those whose one pass is not plain, and a split line's Hermitian step. */
extern const wf_cuda_engine wf_copy_engine, wf_line_engine, wf_hermitian_engine;
/* These serve all sweeps with a pointwise step: with no pass before it, with one, and with two. */
extern const wf_cuda_engine wf_lone_pointwise_engine, wf_fused_pointwise_engine,
    wf_sliced_operator_engine;
extern const wf_cuda_engine wf_builtin_engine, wf_cufft_engine;

#endif
