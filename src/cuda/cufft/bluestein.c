/* Keeps the tables of Bluestein's method on the GPU, and launches its kernel. */
#include "cuda/cufft/bluestein.h"

#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>

/* With cuFFT's transform of this length the error is twice that with the next power of two. */
enum { INACCURATE_LENGTH = 4096 };

struct wf_bluestein {
    wf_counted counted;
    int64_t length;
    wf_memory chirp, spectrum;
    wf_module *module;
};

bool wf_needs_bluestein(const wf_transform_shape *shape) {
    return shape->axes == 1 && !wf_has_small_factors(shape->length[0], WF_LARGEST_CUFFT_RADIX);
}

static int64_t padded_length(int64_t length) {
    int64_t padded = 1;
    while (padded < 2 * length - 1)
        padded *= 2;
    return padded == INACCURATE_LENGTH ? 2 * padded : padded;
}

wf_transform_shape wf_padded_shape(const wf_transform_shape *shape) {
    int64_t padded = padded_length(shape->length[0]);
    wf_transform_side dense = {.stride = {1}, .distance = padded};
    return (wf_transform_shape){.kind = WF_COMPLEX_LINES,
                                .type = WEFFT_C128,
                                .axes = 1,
                                .length = {padded},
                                .batch = shape->batch,
                                .from = dense,
                                .to = dense};
}

int64_t wf_padded_bytes(const wf_transform_shape *shape) {
    if (!wf_needs_bluestein(shape))
        return 0;
    return shape->batch * padded_length(shape->length[0]) * wf_element_bytes(WEFFT_C128);
}

static wefft_status make_tables(wf_bluestein *method, wf_device *device) {
    int64_t padded = padded_length(method->length);
    int64_t entry_bytes = wf_element_bytes(WEFFT_C128);
    void *chirp = NULL;
    void *spectrum = NULL;
    wefft_status status = wf_make_chirp(method->length, padded, false, &chirp, &spectrum);
    if (status == WEFFT_OK)
        status = wf_device_add_table(device, chirp, method->length * entry_bytes, &method->chirp);
    if (status == WEFFT_OK)
        status = wf_device_add_table(device, spectrum, padded * entry_bytes, &method->spectrum);
    free(chirp);
    free(spectrum);
    return status;
}

static bool has_length(const void *method, const void *length) {
    return ((const wf_bluestein *)method)->length == *(const int64_t *)length;
}

wefft_status wf_bluestein_acquire(wf_device *device, const wf_transform_shape *shape,
                                  wf_bluestein **method) {
    *method = wf_counted_share(device->bluesteins, has_length, &shape->length[0]);
    if (*method)
        return WEFFT_OK;
    *method = malloc(sizeof **method);
    if (!*method)
        return wf_out_of_memory("a chirp's tables");
    **method = (wf_bluestein){.length = shape->length[0]};
    wf_counted_add(&device->bluesteins, &(*method)->counted);
    WF_TRY(make_tables(*method, device));
    wf_cuda_kernel kernel = wf_scalar_kernel(&wf_bluestein_source, shape->type);
    return wf_module_acquire(device, &kernel, &(*method)->module);
}

void wf_bluestein_release(wf_device *device, wf_bluestein *method) {
    if (!method || !wf_counted_drop(&device->bluesteins, &method->counted))
        return;
    wf_device_drop_table(device, &method->chirp);
    wf_device_drop_table(device, &method->spectrum);
    wf_module_release(method->module);
    free(method);
}

wefft_status wf_bluestein_run(const wf_bluestein *method, CUstream stream, wf_bluestein_step step,
                              const wf_transform_shape *shape, wefft_direction direction,
                              void *lines, void *padded) {
    bool stores = step == WF_BLUESTEIN_STORE;
    const wf_transform_side *side = stores ? &shape->to : &shape->from;
    wf_bluestein_arguments arguments = {
        .step = step,
        .is_backward = direction == WEFFT_BACKWARD,
        .is_real = shape->kind == (stores ? WF_COMPLEX_TO_REAL : WF_REAL_TO_COMPLEX),
        .is_half_spectrum = shape->kind == (stores ? WF_REAL_TO_COMPLEX : WF_COMPLEX_TO_REAL),
        .data = lines,
        .padded = padded,
        .chirp = method->chirp.address,
        .spectrum = method->spectrum.address,
        .length = method->length,
        .padded_length = padded_length(method->length),
        .batch = shape->batch,
        .stride = side->stride[0],
        .distance = side->distance,
    };
    arguments.count = arguments.is_half_spectrum ? method->length / 2 + 1 : method->length;
    arguments.threads_per_line = stores ? arguments.count : arguments.padded_length;
    int64_t blocks = wf_divide_up(shape->batch * arguments.threads_per_line, WF_BLOCK_THREADS);
    return wf_module_launch(method->module, stream, blocks, 0, &arguments);
}
