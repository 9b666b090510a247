/* Bluestein's method, for the lengths on which cuFFT's own version of it is not accurate enough.
 *
 * Lines are loaded into longer, padded ones, which are transformed forward, filtered, transformed
 * backward, and stored. The transforms are the caller's. The padded lines are in double precision
 * whatever the type, which keeps any number of single-precision axes far below 5e-7. */
#ifndef WF_CUDA_CUFFT_BLUESTEIN_H
#define WF_CUDA_CUFFT_BLUESTEIN_H

#include "cuda/cufft/transform.h"
#include "cuda/kernels/arguments.h"

typedef struct wf_bluestein wf_bluestein;

/* Whether the shape needs the method. It then has one axis: the planner sees to that. */
bool wf_needs_bluestein(const wf_transform_shape *shape);

/* The transform of the padded lines, which are dense. */
wf_transform_shape wf_padded_shape(const wf_transform_shape *shape);

/* The size of the padded lines, a multiple of 256; 0 if the shape needs none. */
int64_t wf_padded_bytes(const wf_transform_shape *shape);

/* A plan's transforms of one length share its tables and its kernel. Whatever the status, *method
 * is passed to wf_bluestein_release. */
wefft_status wf_bluestein_acquire(wf_device *device, const wf_transform_shape *shape,
                                  wf_bluestein **method);

/* Takes NULL. */
void wf_bluestein_release(wf_device *device, wf_bluestein *method);

/* Enqueues a step. `lines` is the shape's source for a load, and its target for a store. */
wefft_status wf_bluestein_run(const wf_bluestein *method, CUstream stream, wf_bluestein_step step,
                              const wf_transform_shape *shape, wefft_direction direction,
                              void *lines, void *padded);

#endif
