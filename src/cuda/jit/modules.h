/* Kernels, compiled by NVRTC when a plan needs them, and cached for as long as any plan does. */
#ifndef WF_CUDA_JIT_MODULES_H
#define WF_CUDA_JIT_MODULES_H

#include "cuda/driver/device.h"
#include "cuda/jit/disk_cache.h"

/* A file of kernels/. Each .cu file has one entry point, wf_kernel, with one argument. */
typedef struct {
    const char *name, *text;
} wf_kernel_source;

extern const wf_kernel_source wf_copy_source, wf_four_step_source, wf_hermitian_source,
    wf_map_source, wf_plane_source, wf_pointwise_source, wf_pointwise_sweep_source, wf_store_source,
    wf_sweep_source;

enum { WF_DEFINITIONS_SIZE = 2560 };

/* What those may include. The list ends with a NULL name. */
extern const wf_kernel_source wf_kernel_headers[];

/* A source, and the words for NVRTC, such as "-DNAME=VALUE", that specialise it. */
typedef struct {
    const wf_kernel_source *source;
    char definitions[WF_DEFINITIONS_SIZE];
    int threads;      /* in a block; they follow from the definitions */
    int shared_bytes; /* likewise; 0 if each launch says how many, up to 48 KiB */
    /* An operator's source, or NULL. It sees only the definitions that begin with WF_, and an error
     * in such a kernel is the user's. */
    const char *statements;
    bool starts_early; /* it calls await_earlier_kernel */
} wf_cuda_kernel;

typedef struct wf_module wf_module;

/* Needs NVRTC to be loaded, but no GPU. The caller frees binary->bytes, whatever the status. */
wefft_status wf_kernel_compile(const wf_cuda_kernel *kernel, wf_target target, wf_binary *binary);

/* The same through the cache on disk, by one thread at a time. */
wefft_status wf_kernel_fetch(const wf_cuda_kernel *kernel, wf_target target, wf_binary *binary);

/* Plans on one CUDA context share a module. Thread-safe. */
wefft_status wf_module_acquire(const wf_device *device, const wf_cuda_kernel *kernel,
                               wf_module **module);

/* Takes NULL. The caller's launches are complete. */
void wf_module_release(wf_module *module);

/* How many modules the process holds. */
int wf_module_count(void);

/* Enqueues at most INT_MAX blocks. */
wefft_status wf_module_launch(const wf_module *module, CUstream stream, int64_t blocks,
                              unsigned shared_bytes, void *argument);

/* The same launch, as the next node of the device's open graph. */
wefft_status wf_module_record(const wf_module *module, wf_device *device, int64_t blocks,
                              void *argument);

/* Records it while the device has an open graph, and else launches it. */
wefft_status wf_module_enqueue(const wf_module *module, wf_device *device, CUstream stream,
                               int64_t blocks, void *argument);

/* The C name of the type's scalar. */
const char *wf_scalar_name(wefft_type type);

/* The kernel of a source whose only definition is SCALAR. */
wf_cuda_kernel wf_scalar_kernel(const wf_kernel_source *source, wefft_type type);

#endif
