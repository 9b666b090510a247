/* cuFFT's own plan for the whole array, on one rank.
 *
 * The one problem here that drops modes is a real cube. Kernels truncate and pad its spectrum. */
#include "contender.h"

#include "device.h"
#include "loading.h"
#include "ranks.h"

#include <cufftXt.h>
#include <stdlib.h>

static struct {
    __typeof__(cufftGetVersion) *cufftGetVersion;
    __typeof__(cufftCreate) *cufftCreate;
    __typeof__(cufftMakePlanMany64) *cufftMakePlanMany64;
    __typeof__(cufftSetAutoAllocation) *cufftSetAutoAllocation;
    __typeof__(cufftSetWorkArea) *cufftSetWorkArea;
    __typeof__(cufftXtExec) *cufftXtExec;
    __typeof__(cufftDestroy) *cufftDestroy;
} cufft;

/* Returns NULL, or why cuFFT cannot run. */
static const char *load(void) {
    const char *no_device = device_open();
    if (no_device)
        return no_device;
    char name[32];
    (void)snprintf(name, sizeof name, "libcufft.so.%d", CUFFT_VER_MAJOR);
    void *library = dlopen(name, RTLD_NOW);
    bool loaded = library && LOAD_FUNCTION(cufft, library, cufftGetVersion) &&
                  LOAD_FUNCTION(cufft, library, cufftCreate) &&
                  LOAD_FUNCTION(cufft, library, cufftMakePlanMany64) &&
                  LOAD_FUNCTION(cufft, library, cufftSetAutoAllocation) &&
                  LOAD_FUNCTION(cufft, library, cufftSetWorkArea) &&
                  LOAD_FUNCTION(cufft, library, cufftXtExec) &&
                  LOAD_FUNCTION(cufft, library, cufftDestroy);
    return loaded ? NULL : dlerror();
}

/* The plans take turns, so they share their work area. */
static cufftResult make_plan(entry *self, wefft_direction direction) {
    static const cufftType types[][2] = {[WEFFT_F64] = {CUFFT_D2Z, CUFFT_Z2D},
                                         [WEFFT_F32] = {CUFFT_R2C, CUFFT_C2R},
                                         [WEFFT_C128] = {CUFFT_Z2Z},
                                         [WEFFT_C64] = {CUFFT_C2C}};
    cufftHandle handle = 0;
    cufftResult result = cufft.cufftCreate(&handle);
    if (result != CUFFT_SUCCESS)
        return result;
    self->plans[direction] = must_have(malloc(sizeof handle));
    *(cufftHandle *)self->plans[direction] = handle;
    long long shape[WEFFT_MAX_DIMS];
    for (int d = 0; d < self->problem.ndim; d++)
        shape[d] = self->problem.shape[d];
    size_t work_bytes = 0;
    result = cufft.cufftSetAutoAllocation(handle, false);
    if (result == CUFFT_SUCCESS)
        result = cufft.cufftMakePlanMany64(handle, self->problem.ndim, shape, NULL, 1, 0, NULL, 1,
                                           0, types[self->problem.type][direction], 1, &work_bytes);
    if (result != CUFFT_SUCCESS)
        return result;
    return cufft.cufftSetWorkArea(handle, lend_array(MEMORY_DEVICE, ROLE_WORK, work_bytes));
}

static int64_t half_cube(int64_t length) {
    return length * length * (length / 2 + 1);
}

/* In place, the input becomes the whole spectrum. The modes always have an array of their own. */
static void take_padded_arrays(entry *self) {
    int64_t length = self->problem.shape[0];
    size_t whole_bytes = (size_t)half_cube(length) * bytes_per_element(self, WEFFT_OUT);
    self->memory = MEMORY_DEVICE;
    self->arrays[WEFFT_OUT] = lend_array(MEMORY_DEVICE, WEFFT_OUT, self->bytes[WEFFT_OUT]);
    self->arrays[WEFFT_IN] = self->padded = lend_array(MEMORY_DEVICE, ROLE_PADDED, whole_bytes);
    if (self->problem.in_place) {
        lay_out_rows(&self->boxes[WEFFT_IN], 3, 2 * (length / 2 + 1));
        self->bytes[WEFFT_IN] = whole_bytes;
    } else {
        self->arrays[WEFFT_IN] = lend_array(MEMORY_DEVICE, WEFFT_IN, self->bytes[WEFFT_IN]);
    }
}

static void resize_spectrum(const entry *self, bool pads) {
    void *arrays[2] = {self->padded, self->arrays[WEFFT_OUT]};
    long long lengths[2] = {self->problem.shape[0], self->problem.modes[0]};
    char definitions[96];
    (void)snprintf(definitions, sizeof definitions, "-DREAL=%s -DTO=%lld -DFROM=%lld",
                   is_single_precision(self) ? "float" : "double", lengths[!pads], lengths[pads]);
    struct {
        void *to, *from;
    } job = {arrays[!pads], arrays[pads]};
    device_launch(resize_spectrum_kernel, definitions, streaming_blocks(half_cube(lengths[!pads])),
                  &job);
}

static void create(entry *self) {
    const char *missing = self->problem.ndim > 3 ? "cuFFT plans at most three axes" : load();
    if (missing) {
        set_remark(self, ENTRY_MISSING, "%s", missing);
        return;
    }
    lay_out_whole_arrays(self);
    if (self->problem.modes[0])
        take_padded_arrays(self);
    else
        take_arrays(self, MEMORY_DEVICE);
    cufftResult result = make_plan(self, WEFFT_FORWARD);
    if (result == CUFFT_SUCCESS && has_real_input(self))
        result = make_plan(self, WEFFT_BACKWARD);
    int version = 0;
    cufft.cufftGetVersion(&version);
    if (result == CUFFT_SUCCESS)
        set_remark(self, ENTRY_READY, "cuFFT %d", version);
    else
        set_remark(self, ENTRY_FAILED, "planning gave cuFFT's error %d", result);
}

static void run(entry *self, wefft_direction direction) {
    const cufftHandle *handle = self->plans[has_real_input(self) ? direction : WEFFT_FORWARD];
    bool forward = direction == WEFFT_FORWARD;
    void *field = self->arrays[WEFFT_IN];
    void *spectrum = self->padded ? self->padded : self->arrays[WEFFT_OUT];
    if (self->padded && !forward)
        resize_spectrum(self, true);
    if (cufft.cufftXtExec(*handle, forward ? field : spectrum, forward ? spectrum : field,
                          forward ? CUFFT_FORWARD : CUFFT_INVERSE) != CUFFT_SUCCESS)
        give_up("running cuFFT", "it failed");
    if (self->padded && forward)
        resize_spectrum(self, false);
}

static void destroy(entry *self) {
    for (int direction = 0; direction < 2; direction++) {
        if (self->plans[direction])
            cufft.cufftDestroy(*(cufftHandle *)self->plans[direction]);
        free(self->plans[direction]);
    }
}

const contender cufft_contender = {
    .alone = true, .is_peer = true, .create = create, .run = run, .destroy = destroy};
