/* Compiles multiply.cu with NVRTC on first use, and launches it. */
#include "multiply.h"

#include "device.h"
#include "ranks.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>

enum { THREADS = 256 };

static const char source[] = {
#include "multiply_source.inc"
};

static struct {
    __typeof__(cuCtxGetDevice) *cuCtxGetDevice;
    __typeof__(cuDeviceGetAttribute) *cuDeviceGetAttribute;
    __typeof__(cuModuleLoadData) *cuModuleLoadData;
    __typeof__(cuModuleGetFunction) *cuModuleGetFunction;
    __typeof__(cuLaunchKernel) *cuLaunchKernel;
    __typeof__(nvrtcCreateProgram) *nvrtcCreateProgram;
    __typeof__(nvrtcCompileProgram) *nvrtcCompileProgram;
    __typeof__(nvrtcGetCUBINSize) *nvrtcGetCUBINSize;
    __typeof__(nvrtcGetCUBIN) *nvrtcGetCUBIN;
    __typeof__(nvrtcDestroyProgram) *nvrtcDestroyProgram;
} cuda;

static void load(void) {
    char name[32];
    (void)snprintf(name, sizeof name, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *nvrtc = driver ? dlopen(name, RTLD_NOW) : NULL;
    if (!nvrtc || !LOAD_FUNCTION(cuda, driver, cuCtxGetDevice) ||
        !LOAD_FUNCTION(cuda, driver, cuDeviceGetAttribute) ||
        !LOAD_FUNCTION(cuda, driver, cuModuleLoadData) ||
        !LOAD_FUNCTION(cuda, driver, cuModuleGetFunction) ||
        !LOAD_FUNCTION(cuda, driver, cuLaunchKernel) ||
        !LOAD_FUNCTION(cuda, nvrtc, nvrtcCreateProgram) ||
        !LOAD_FUNCTION(cuda, nvrtc, nvrtcCompileProgram) ||
        !LOAD_FUNCTION(cuda, nvrtc, nvrtcGetCUBINSize) ||
        !LOAD_FUNCTION(cuda, nvrtc, nvrtcGetCUBIN) ||
        !LOAD_FUNCTION(cuda, nvrtc, nvrtcDestroyProgram))
        give_up("loading CUDA", dlerror());
}

static void check(int result, const char *action) {
    if (result == 0)
        return;
    char cause[32];
    (void)snprintf(cause, sizeof cause, "error %d", result);
    give_up(action, cause);
}

static int device_attribute(CUdevice_attribute attribute) {
    CUdevice device = 0;
    int value = 0;
    check(cuda.cuCtxGetDevice(&device), "finding the GPU");
    check(cuda.cuDeviceGetAttribute(&value, attribute, device), "asking about the GPU");
    return value;
}

static CUfunction compile(wefft_type type) {
    load();
    char target[48], threads[32];
    (void)snprintf(target, sizeof target, "-arch=sm_%d%d",
                   device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                   device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    (void)snprintf(threads, sizeof threads, "-DTHREADS=%d", THREADS);
    const char *options[] = {
        target, "-std=c++17", threads,
        type == WEFFT_F64 || type == WEFFT_C128 ? "-DREAL=double" : "-DREAL=float",
        type == WEFFT_F64 || type == WEFFT_F32 ? "-DCOMPLEX_FACTOR=0" : "-DCOMPLEX_FACTOR=1"};
    nvrtcProgram program = NULL;
    size_t bytes = 0;
    const char *action = "compiling the multiplication";
    check(cuda.nvrtcCreateProgram(&program, source, "multiply.cu", 0, NULL, NULL), action);
    check(cuda.nvrtcCompileProgram(program, sizeof options / sizeof *options, options), action);
    check(cuda.nvrtcGetCUBINSize(program, &bytes), action);
    char *cubin = must_have(malloc(bytes));
    check(cuda.nvrtcGetCUBIN(program, cubin), action);
    cuda.nvrtcDestroyProgram(&program);
    CUmodule module = NULL;
    CUfunction function = NULL;
    check(cuda.cuModuleLoadData(&module, cubin), "loading the multiplication");
    check(cuda.cuModuleGetFunction(&function, module, "multiply"), "finding the multiplication");
    free(cubin);
    return function;
}

void multiply_on_gpu(void *spectrum, const void *factor, wefft_type factor_type, int64_t count) {
    static CUfunction kernels[WEFFT_C64 + 1];
    if (count == 0)
        return;
    if (!kernels[factor_type])
        kernels[factor_type] = compile(factor_type);
    void *arguments[] = {&spectrum, &factor, &count};
    check(cuda.cuLaunchKernel(kernels[factor_type], (unsigned)((count + THREADS - 1) / THREADS), 1,
                              1, THREADS, 1, 1, 0, NULL, arguments, NULL),
          "launching the multiplication");
}
