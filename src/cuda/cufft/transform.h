/* A batch of unscaled transforms over up to three axes: one cuFFT plan. */
#ifndef WF_CUDA_CUFFT_TRANSFORM_H
#define WF_CUDA_CUFFT_TRANSFORM_H

#include "cuda/jit/modules.h"

typedef struct wf_transform wf_transform;

enum { WF_TRANSFORM_AXES = 3 };

/* In the side's own elements. Each stride is a multiple of the next. */
typedef struct {
    int64_t stride[WF_TRANSFORM_AXES];
    int64_t distance; /* between the members of the batch */
} wf_transform_side;

/* Unused entries are zero. A real transform halves the last axis. */
typedef struct {
    wf_line_kind kind;
    wefft_type type; /* the complex one */
    int64_t axes, length[WF_TRANSFORM_AXES], batch;
    wf_transform_side from, to;
} wf_transform_shape;

/* The sweeps of a plan share the transforms of equal shape, in both directions. Whatever the
 * status, *transform is passed to wf_transform_release. */
wefft_status wf_transform_acquire(wf_device *device, const wf_transform_shape *shape,
                                  wf_transform **transform);

/* Takes NULL. */
void wf_transform_release(wf_device *device, wf_transform *transform);

/* Acquires one transform in the place of another, or of NULL. */
wefft_status wf_transform_replace(wf_device *device, const wf_transform_shape *shape,
                                  wf_transform **transform);

size_t wf_transform_work_bytes(const wf_transform *transform);

/* Both addresses are aligned to the complex type, even on a real side. A complex transform may be
 * in place. A complex-to-real one takes any spectrum, and may destroy it. */
wefft_status wf_transform_run(const wf_transform *transform, CUstream stream,
                              wefft_direction direction, void *from, void *to, void *work);

#endif
