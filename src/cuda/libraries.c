/* Loads the CUDA driver, NVRTC and cuFFT, and words their errors. */
#include "cuda/libraries.h"

#include "core/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

wf_cuda_functions wf_cuda;

#define QUOTED(name) #name
#define SYMBOL(name) {QUOTED(name), (void *)&wf_cuda.name, false},

static const wf_symbol driver_symbols[] = {WF_DRIVER_FUNCTIONS(SYMBOL){0}};
static const wf_symbol nvrtc_symbols[] = {WF_NVRTC_FUNCTIONS(SYMBOL){0}};
static const wf_symbol cufft_symbols[] = {WF_CUFFT_FUNCTIONS(SYMBOL){0}};

/* The versions are those of the interfaces that the headers describe. */
static wf_library driver = {"the NVIDIA driver", "cuda",         1,
                            WF_CUDA_LIBRARY_DIR, driver_symbols, false};
static wf_library nvrtc = {"NVRTC",       "nvrtc", CUDA_VERSION / 1000, WF_CUDA_LIBRARY_DIR,
                           nvrtc_symbols, false};
static wf_library cufft = {"cuFFT",       "cufft", CUFFT_VER_MAJOR, WF_CUDA_LIBRARY_DIR,
                           cufft_symbols, false};

/* NVRTC asks the loader for this library by name, and finds it outside its search only if open. */
static void open_builtins(void) {
    int major = 0, minor = 0;
    wf_cuda.nvrtcVersion(&major, &minor);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", WF_CUDA_LIBRARY_DIR, major, minor);
    if (!dlopen(strrchr(path, '/') + 1, RTLD_NOW | RTLD_LOCAL))
        dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static wefft_status load(wf_library *library) {
    if (wf_library_load(library) != WEFFT_OK)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
    return WEFFT_OK;
}

wefft_status wf_load_driver(void) {
    WF_TRY(load(&driver));
    if (WF_DRIVER(cuInit, 0) != WEFFT_OK)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
    return WEFFT_OK;
}

wefft_status wf_probe_driver(wefft_platform platform) {
    (void)platform;
    return wf_load_driver();
}

wefft_status wf_load_nvrtc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    WF_TRY(load(&nvrtc));
    pthread_once(&once, open_builtins);
    return WEFFT_OK;
}

wefft_status wf_load_cufft(void) {
    return load(&cufft);
}

wefft_status wf_driver_status(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return WEFFT_OK;
    const char *text = NULL;
    wf_cuda.cuGetErrorString(result, &text);
    return wf_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? WEFFT_NO_MEMORY : WEFFT_FAILED,
                   "%s failed: %s (CUDA error %d)", call, text ? text : "unknown cause",
                   (int)result);
}

wefft_status wf_nvrtc_status(nvrtcResult result, const char *call) {
    if (result == NVRTC_SUCCESS)
        return WEFFT_OK;
    return wf_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? WEFFT_NO_MEMORY : WEFFT_FAILED,
                   "%s failed: %s", call, wf_cuda.nvrtcGetErrorString(result));
}

wefft_status wf_cufft_status(cufftResult result, const char *call) {
    switch (result) {
    case CUFFT_SUCCESS:
        return WEFFT_OK;
    case CUFFT_ALLOC_FAILED:
        return wf_fail(WEFFT_NO_MEMORY, "%s failed: out of memory", call);
    case CUFFT_INVALID_SIZE:
    case CUFFT_NOT_SUPPORTED:
        return wf_fail(WEFFT_UNSUPPORTED, "%s failed: cuFFT does not support these sizes", call);
    default:
        return wf_fail(WEFFT_FAILED, "%s failed with cuFFT error %d", call, (int)result);
    }
}
