/* A list of strided copies on the GPU, and the kernel that suits their shapes. */
#ifndef WF_CUDA_COPY_COPIER_H
#define WF_CUDA_COPY_COPIER_H

#include "cuda/jit/modules.h"
#include "cuda/kernels/arguments.h"

typedef struct wf_move wf_move;

/* What happens to each element. The types may differ in precision. */
typedef struct {
    wefft_type from_type, to_type;
    double scale;
    wf_effect effect;
} wf_copy_operation;

/* What the copy kernel is specialised by. Of the scale it knows only whether it is 1. */
typedef struct {
    wf_copy_operation operation;
    int unit_elements; /* that a thread moves at once */
    int loops;
    bool transposes;
    wf_launch_shape shape; /* never auto */
} wf_copy_variant;

/* Starts zeroed. Moves are added, then it is prepared, and then any range of them may run. */
typedef struct {
    wf_move *moves;
    int64_t count, capacity;
    wf_copy_variant variant;
    bool collects; /* set first: moves go from a run's targets into its source */
    wf_module *module;
} wf_copier;

/* Adds the copy of what two views have in common, if anything. `from` begins at a run's source, and
 * `to` at its targets[target]; or the other way round, if the copier collects. */
wefft_status wf_copier_add(wf_copier *copier, const wf_view *from, const wf_view *to,
                           int64_t target);

/* Adds the copies between a view at the run's source and all of a chunk's pieces. */
wefft_status wf_copier_add_pieces(wf_copier *copier, const wf_view *source, const wf_sweep *sweep,
                                  const wf_chunk *chunk);

/* Takes the device's launch shape, and adds the moves to its workload. */
wefft_status wf_copier_prepare(wf_copier *copier, wf_device *device, wf_copy_operation operation);

/* Enqueues the moves from `first` up to `end`. Addresses need be aligned only to the scalar. */
wefft_status wf_copier_run(const wf_copier *copier, CUstream stream, int64_t first, int64_t end,
                           const void *source, void *const *targets);

/* Valid at any stage, once its runs are complete. */
void wf_copier_free(wf_copier *copier);

wf_cuda_kernel wf_copy_kernel(const wf_copy_variant *variant);

#endif
