/* A list of strided copies on the GPU, and the kernel that suits their shapes. */
#ifndef WF_CUDA_COPIER_H
#define WF_CUDA_COPIER_H

#include "cuda/modules.h"

typedef struct wf_move wf_move;

/* What the copy kernel is specialised by. */
typedef struct {
    wefft_type type;
    int unit_elements; /* that a thread moves at once */
    int loops;
    bool transposes, scales;
    wf_launch_shape shape; /* never auto */
} wf_copy_form;

/* Starts zeroed. Moves are added, then it is prepared, and then any range of them may run. */
typedef struct {
    wf_move *moves;
    int64_t count, capacity;
    wf_copy_form form;
    double scale;
    wf_module *module;
} wf_copier;

/* Adds the copy of what two views have in common, if anything. `from` begins at a run's source, and
 * `to` at its targets[target]. */
wefft_status wf_copier_add(wf_copier *copier, const wf_view *from, const wf_view *to,
                           int64_t target);

/* Adds the copies from a view at the run's source into all of a chunk's pieces. */
wefft_status wf_copier_add_pieces(wf_copier *copier, const wf_view *from, const wf_sweep *sweep,
                                  const wf_chunk *chunk);

/* Takes the device's launch shape, and adds the moves to its workload. */
wefft_status wf_copier_prepare(wf_copier *copier, wf_device *device, wefft_type type, double scale);

/* Enqueues the moves from `first` up to `end`. Addresses need be aligned only to the scalar. */
wefft_status wf_copier_run(const wf_copier *copier, CUstream stream, int64_t first, int64_t end,
                           const void *source, void *const *targets);

/* Valid at any stage, once its runs are complete. */
void wf_copier_free(wf_copier *copier);

wf_kernel wf_copy_kernel(const wf_copy_form *form);

#endif
