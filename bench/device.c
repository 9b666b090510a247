/* GPU memory through CUDA's runtime, which is loaded on first use. */
#include "device.h"

#include "ranks.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

static struct {
    __typeof__(cudaGetErrorString) *cudaGetErrorString;
    __typeof__(cudaGetDeviceCount) *cudaGetDeviceCount;
    __typeof__(cudaSetDevice) *cudaSetDevice;
    __typeof__(cudaMalloc) *cudaMalloc;
    __typeof__(cudaFree) *cudaFree;
    __typeof__(cudaMemcpy) *cudaMemcpy;
    __typeof__(cudaDeviceSynchronize) *cudaDeviceSynchronize;
} runtime;

const char *device_open(void) {
    char name[32];
    (void)snprintf(name, sizeof name, "libcudart.so.%d", CUDART_VERSION / 1000);
    void *library = dlopen(name, RTLD_NOW);
    if (!library || !LOAD_FUNCTION(runtime, library, cudaGetErrorString) ||
        !LOAD_FUNCTION(runtime, library, cudaGetDeviceCount) ||
        !LOAD_FUNCTION(runtime, library, cudaSetDevice) ||
        !LOAD_FUNCTION(runtime, library, cudaMalloc) ||
        !LOAD_FUNCTION(runtime, library, cudaFree) ||
        !LOAD_FUNCTION(runtime, library, cudaMemcpy) ||
        !LOAD_FUNCTION(runtime, library, cudaDeviceSynchronize))
        return dlerror();
    int count = 0;
    cudaError_t error = runtime.cudaGetDeviceCount(&count);
    if (error == cudaSuccess)
        error = runtime.cudaSetDevice(rank_on_node() % count);
    return error == cudaSuccess ? NULL : runtime.cudaGetErrorString(error);
}

static void check(cudaError_t error, const char *action) {
    if (error != cudaSuccess)
        give_up(action, runtime.cudaGetErrorString(error));
}

void *device_allocate(size_t bytes) {
    void *memory = NULL;
    check(runtime.cudaMalloc(&memory, bytes), "allocating on the GPU");
    return memory;
}

void device_free(void *memory) {
    check(runtime.cudaFree(memory), "freeing on the GPU");
}

void device_copy(void *to, const void *from, size_t bytes) {
    check(runtime.cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying on the GPU");
}

void device_wait(void) {
    check(runtime.cudaDeviceSynchronize(), "waiting for the GPU");
}
