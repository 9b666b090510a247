/* cuFFT's own plan for the whole array, on one rank. */
#include "contender.h"

#include "device.h"
#include "ranks.h"

#include <cufftXt.h>
#include <dlfcn.h>
#include <stdlib.h>

static struct {
    __typeof__(cufftGetVersion) *cufftGetVersion;
    __typeof__(cufftCreate) *cufftCreate;
    __typeof__(cufftMakePlanMany64) *cufftMakePlanMany64;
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
                  LOAD_FUNCTION(cufft, library, cufftXtExec) &&
                  LOAD_FUNCTION(cufft, library, cufftDestroy);
    return loaded ? NULL : dlerror();
}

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
    return cufft.cufftMakePlanMany64(handle, self->problem.ndim, shape, NULL, 1, 0, NULL, 1, 0,
                                     types[self->problem.type][direction], 1, &work_bytes);
}

static void create(entry *self) {
    const char *missing = self->problem.ndim > 3 ? "cuFFT plans at most three axes" : load();
    if (missing) {
        set_remark(self, ENTRY_MISSING, "%s", missing);
        return;
    }
    lay_out_whole_arrays(self);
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
    if (cufft.cufftXtExec(*handle, self->arrays[forward ? WEFFT_IN : WEFFT_OUT],
                          self->arrays[forward ? WEFFT_OUT : WEFFT_IN],
                          forward ? CUFFT_FORWARD : CUFFT_INVERSE) != CUFFT_SUCCESS)
        give_up("running cuFFT", "it failed");
}

static void destroy(entry *self) {
    for (int direction = 0; direction < 2; direction++) {
        if (self->plans[direction])
            cufft.cufftDestroy(*(cufftHandle *)self->plans[direction]);
        free(self->plans[direction]);
    }
}

const contender cufft_contender = {
    .alone = true, .both_places = true, .create = create, .run = run, .destroy = destroy};
