/* Makes, shares and runs cuFFT plans. */
#include "cuda/cufft/transform.h"

#include "core/sizes.h"
#include "cuda/kernels/arguments.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(wf_line_kind) + sizeof(wefft_type) == offsetof(wf_transform_shape, axes),
               "shapes have no padding, and are compared as bytes");

struct wf_transform {
    wf_counted counted;
    wf_transform_shape shape;
    bool has_handle;
    cufftHandle handle;
    size_t work_bytes;
    wf_module *hermitian;
};

static cufftType cufft_type(const wf_transform_shape *shape) {
    static const cufftType types[][2] = {[WF_COMPLEX_LINES] = {CUFFT_Z2Z, CUFFT_C2C},
                                         [WF_REAL_TO_COMPLEX] = {CUFFT_D2Z, CUFFT_R2C},
                                         [WF_COMPLEX_TO_REAL] = {CUFFT_Z2D, CUFFT_C2R}};
    return types[shape->kind][wf_is_single(shape->type)];
}

/* cuFFT spells strides as the sizes of an enclosing array. */
static void find_embedding(const wf_transform_shape *shape, const wf_transform_side *side,
                           bool is_half_spectrum, long long sizes[WF_TRANSFORM_AXES]) {
    sizes[0] = is_half_spectrum && shape->axes == 1 ? shape->length[0] / 2 + 1 : shape->length[0];
    for (int axis = 1; axis < shape->axes; axis++)
        sizes[axis] = side->stride[axis - 1] / side->stride[axis];
}

static wefft_status make_plan(wf_transform *transform, const wf_transform_shape *shape) {
    long long lengths[WF_TRANSFORM_AXES];
    long long from_sizes[WF_TRANSFORM_AXES];
    long long to_sizes[WF_TRANSFORM_AXES];
    for (int axis = 0; axis < shape->axes; axis++)
        lengths[axis] = shape->length[axis];
    find_embedding(shape, &shape->from, shape->kind == WF_COMPLEX_TO_REAL, from_sizes);
    find_embedding(shape, &shape->to, shape->kind == WF_REAL_TO_COMPLEX, to_sizes);
    int64_t last = shape->axes - 1;

    WF_TRY(WF_CUFFT(cufftCreate, &transform->handle));
    transform->has_handle = true;
    WF_TRY(WF_CUFFT(cufftSetAutoAllocation, transform->handle, 0));
    return WF_CUFFT(cufftMakePlanMany64, transform->handle, (int)shape->axes, lengths, from_sizes,
                    shape->from.stride[last], shape->from.distance, to_sizes,
                    shape->to.stride[last], shape->to.distance, cufft_type(shape), shape->batch,
                    &transform->work_bytes);
}

static wefft_status prepare(wf_transform *transform, wf_device *device) {
    const wf_transform_shape *shape = &transform->shape;
    WF_TRY(make_plan(transform, shape));
    if (shape->kind != WF_COMPLEX_TO_REAL)
        return WEFFT_OK;
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_hermitian_source, shape->type);
    return wf_module_acquire(device, &kernel, &transform->hermitian);
}

static bool has_shape(const void *transform, const void *shape) {
    return memcmp(&((const wf_transform *)transform)->shape, shape, sizeof(wf_transform_shape)) ==
           0;
}

wefft_status wf_transform_acquire(wf_device *device, const wf_transform_shape *shape,
                                  wf_transform **transform) {
    *transform = wf_counted_share(device->transforms, has_shape, shape);
    if (*transform)
        return WEFFT_OK;
    *transform = malloc(sizeof **transform);
    if (!*transform)
        return wf_out_of_memory("a cuFFT plan");
    **transform = (wf_transform){.shape = *shape};
    wf_counted_add(&device->transforms, &(*transform)->counted);
    return prepare(*transform, device);
}

void wf_transform_release(wf_device *device, wf_transform *transform) {
    if (!transform || !wf_counted_drop(&device->transforms, &transform->counted))
        return;
    if (transform->has_handle)
        wf_cuda.cufftDestroy(transform->handle);
    wf_module_release(transform->hermitian);
    free(transform);
}

wefft_status wf_transform_replace(wf_device *device, const wf_transform_shape *shape,
                                  wf_transform **transform) {
    wf_transform *last = *transform;
    wefft_status status = wf_transform_acquire(device, shape, transform);
    wf_transform_release(device, last);
    return status;
}

size_t wf_transform_work_bytes(const wf_transform *transform) {
    return transform->work_bytes;
}

static wefft_status make_hermitian(const wf_transform *transform, CUstream stream, void *data) {
    const wf_transform_shape *shape = &transform->shape;
    int64_t r2c_axis = shape->axes - 1;
    wf_hermitian_arguments spectra = {
        .data = data,
        .batch = shape->batch,
        .distance = shape->from.distance,
        .length = {1, 1},
        .planes = shape->length[r2c_axis] % 2 == 0 ? 2 : 1,
        .plane_stride = shape->length[r2c_axis] / 2 * shape->from.stride[r2c_axis],
    };
    for (int axis = 0; axis < r2c_axis; axis++) {
        spectra.length[axis] = shape->length[axis];
        spectra.stride[axis] = shape->from.stride[axis];
    }
    int64_t threads = spectra.batch * spectra.length[0] * spectra.length[1] * spectra.planes;
    return wf_module_launch(transform->hermitian, stream, wf_divide_up(threads, WF_BLOCK_THREADS),
                            0, &spectra);
}

wefft_status wf_transform_run(const wf_transform *transform, CUstream stream,
                              wefft_direction direction, void *from, void *to, void *work) {
    cufftHandle handle = transform->handle;
    WF_TRY(WF_CUFFT(cufftSetStream, handle, stream));
    if (transform->work_bytes > 0)
        WF_TRY(WF_CUFFT(cufftSetWorkArea, handle, work));
    if (transform->hermitian)
        WF_TRY(make_hermitian(transform, stream, from));
    int sign = direction == WEFFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE;
    switch (cufft_type(&transform->shape)) {
    case CUFFT_C2C:
        return WF_CUFFT(cufftExecC2C, handle, from, to, sign);
    case CUFFT_R2C:
        return WF_CUFFT(cufftExecR2C, handle, from, to);
    case CUFFT_C2R:
        return WF_CUFFT(cufftExecC2R, handle, from, to);
    case CUFFT_Z2Z:
        return WF_CUFFT(cufftExecZ2Z, handle, from, to, sign);
    case CUFFT_D2Z:
        return WF_CUFFT(cufftExecD2Z, handle, from, to);
    default:
        return WF_CUFFT(cufftExecZ2D, handle, from, to);
    }
}
