/* Loads the CUDA driver, NVRTC and cuFFT, and words their errors. */
#include "cuda/driver/libraries.h"

#include "core/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

wf_cuda_functions wf_cuda;

#define QUOTED(name) #name
#define SYMBOL(name) {QUOTED(name), (void *)&wf_cuda.name, false},

static const wf_symbol driver_symbols[] = {
    {"cuGraphAddDependencies_v2", (void *)&wf_cuda.add_graph_edges, true},
    WF_DRIVER_FUNCTIONS(SYMBOL){0}};
static const wf_symbol nvrtc_symbols[] = {WF_NVRTC_FUNCTIONS(SYMBOL){0}};
static const wf_symbol cufft_symbols[] = {WF_CUFFT_FUNCTIONS(SYMBOL){0}};

static wf_library driver = {"the NVIDIA driver", "cuda",         1,
                            WF_CUDA_LIBRARY_DIR, driver_symbols, false};
static wf_library nvrtc = {"NVRTC", "nvrtc", 0, WF_CUDA_LIBRARY_DIR, nvrtc_symbols, false};
static wf_library cufft = {"cuFFT", "cufft", 0, WF_CUDA_LIBRARY_DIR, cufft_symbols, false};

/* ---- Forks ---- */

static bool is_forked;

bool wf_is_forked_from_cuda(void) {
    return is_forked;
}

static wefft_status refuse_child(void) {
    return wf_fail(WEFFT_UNSUPPORTED,
                   "CUDA cannot be used in a process that was forked after CUDA had started; "
                   "spawn the process, or fork before the first use of a GPU");
}

static CUresult fail_call(void) {
    return CUDA_ERROR_NOT_INITIALIZED;
}

static void disable(const wf_symbol *symbols) {
    CUresult (*function)(void) = fail_call;
    for (const wf_symbol *symbol = symbols; symbol->name; symbol++)
        memcpy(symbol->pointer, (const void *)&function, sizeof function);
}

/* The child shares the parent's open devices, so not even a release may reach the driver. */
static void disable_in_child(void) {
    is_forked = true;
    disable(driver_symbols);
    disable(cufft_symbols);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, disable_in_child);
}

/* ---- Loading ---- */

static wefft_status start_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    WF_TRY(wf_library_load(&driver));
    CUresult result = wf_cuda.cuInit(0);
    if (result == CUDA_ERROR_NOT_INITIALIZED) /* another library had started it in the parent */
        return wf_fail(WEFFT_UNSUPPORTED,
                       "cuInit failed, as it does in a process that was forked "
                       "after CUDA had started (CUDA error %d)",
                       (int)result);
    WF_TRY(wf_driver_status(result, "cuInit"));
    pthread_once(&once, watch_forks);
    return WEFFT_OK;
}

wefft_status wf_load_driver(void) {
    if (is_forked)
        return refuse_child();
    if (start_driver() != WEFFT_OK)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
    return WEFFT_OK;
}

/* NVRTC asks the loader for this library by name, and finds it outside its search only if open. */
static void open_builtins(void) {
    int major = 0, minor = 0;
    wf_cuda.nvrtcVersion(&major, &minor);
    char folder[PATH_MAX], path[2 * PATH_MAX];
    if (!wf_find_objects_folder((const void *)wf_cuda.nvrtcVersion, folder, sizeof folder))
        return;
    snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

wefft_status wf_load_nvrtc(int cuda_major) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    WF_TRY(wf_library_load_version(&nvrtc, cuda_major));
    pthread_once(&once, open_builtins);
    return WEFFT_OK;
}

/* cuFFT's number is one behind CUDA's. It finds nvJitLink by its own run path. */
wefft_status wf_load_cufft(int cuda_major) {
    return wf_library_load_version(&cufft, cuda_major - 1);
}

/* ---- Errors ---- */

wefft_status wf_driver_status(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return WEFFT_OK;
    if (is_forked)
        return refuse_child();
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
    if (is_forked)
        return refuse_child();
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
