/* Loads the CUDA driver, NVRTC and cuFFT, and words their errors. */
#include "cuda/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

wf_cuda_functions wf_cuda;

typedef struct {
    const char *name;
    void *member; /* of wf_cuda */
} symbol;

typedef struct {
    const char *title, *stem;
    int version;           /* of the interface that the headers describe */
    const symbol *symbols; /* up to one without a name */
    bool is_loaded;
} library;

#define QUOTED(name) #name
#define SYMBOL(name) {QUOTED(name), (void *)&wf_cuda.name},

static const symbol driver_symbols[] = {WF_DRIVER_FUNCTIONS(SYMBOL){0}};
static const symbol nvrtc_symbols[] = {WF_NVRTC_FUNCTIONS(SYMBOL){0}};
static const symbol cufft_symbols[] = {WF_CUFFT_FUNCTIONS(SYMBOL){0}};

static library driver = {"the NVIDIA driver", "cuda", 1, driver_symbols, false};
static library nvrtc = {"NVRTC", "nvrtc", CUDA_VERSION / 1000, nvrtc_symbols, false};
static library cufft = {"cuFFT", "cufft", CUFFT_VER_MAJOR, cufft_symbols, false};

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

/* NVRTC asks the loader for this library by name, and finds it outside its search only if open. */
static void open_builtins(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", WF_CUDA_LIBRARY_DIR,
             CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* The loader's own search comes first, then the toolkit that the build took its headers from. */
static wefft_status open_library(const library *wanted, void **handle) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib%s.so.%d", WF_CUDA_LIBRARY_DIR, wanted->stem,
             wanted->version);
    *handle = dlopen(strrchr(path, '/') + 1, RTLD_NOW | RTLD_LOCAL);
    if (*handle)
        return WEFFT_OK;
    char reason[WF_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", dlerror());
    if (wanted == &nvrtc)
        open_builtins();
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*handle)
        return WEFFT_OK;
    return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s cannot be loaded (%s)", wanted->title,
                   reason);
}

static wefft_status bind_symbols(const library *wanted) {
    void *handle = NULL;
    WF_TRY(open_library(wanted, &handle));
    for (const symbol *each = wanted->symbols; each->name; each++) {
        void *address = dlsym(handle, each->name);
        if (!address) {
            dlclose(handle);
            return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s is too old to have %s",
                           wanted->title, each->name);
        }
        memcpy(each->member, &address, sizeof address);
    }
    return WEFFT_OK;
}

static wefft_status load(library *wanted) {
    pthread_mutex_lock(&loading);
    wefft_status status = wanted->is_loaded ? WEFFT_OK : bind_symbols(wanted);
    wanted->is_loaded = status == WEFFT_OK;
    pthread_mutex_unlock(&loading);
    return status;
}

wefft_status wf_load_driver(void) {
    WF_TRY(load(&driver));
    if (WF_DRIVER(cuInit, 0) != WEFFT_OK)
        return wf_fail(WEFFT_UNSUPPORTED, "no usable GPU: %s", wefft_error_message());
    return WEFFT_OK;
}

wefft_status wf_load_nvrtc(void) {
    return load(&nvrtc);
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
