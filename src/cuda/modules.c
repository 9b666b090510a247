/* Compiles kernels, and counts the users of each module. */
#include "cuda/modules.h"

#include "core/sizes.h"
#include "cuda/kernels/arguments.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct wf_module {
    wf_module *next;
    int64_t users;
    CUcontext context;
    wf_kernel kernel;
    CUmodule handle;
    CUfunction function;
};

static wf_module *cache;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static wefft_status explain_failure(nvrtcProgram program, const wf_kernel *kernel,
                                    int architecture) {
    size_t bytes = 0;
    WF_TRY(WF_NVRTC(nvrtcGetProgramLogSize, program, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return wf_out_of_memory("NVRTC's log");
    wf_cuda.nvrtcGetProgramLog(program, log);
    wf_set_message("NVRTC cannot compile %s %s for sm_%d: %s", kernel->source->name,
                   kernel->definitions, architecture, log);
    free(log);
    return WEFFT_FAILED;
}

static wefft_status build(nvrtcProgram program, const wf_kernel *kernel, int architecture,
                          char **cubin) {
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    const char *options[WF_DEFINITIONS_SIZE] = {target, "-std=c++17"};
    int count = 2;
    wf_kernel words = *kernel;
    char *rest = NULL;
    for (char *word = strtok_r(words.definitions, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        options[count++] = word;
    if (wf_cuda.nvrtcCompileProgram(program, count, options) != NVRTC_SUCCESS)
        return explain_failure(program, kernel, architecture);

    size_t bytes = 0;
    WF_TRY(WF_NVRTC(nvrtcGetCUBINSize, program, &bytes));
    *cubin = malloc(bytes);
    if (!*cubin)
        return wf_out_of_memory("a compiled kernel");
    return WF_NVRTC(nvrtcGetCUBIN, program, *cubin);
}

wefft_status wf_kernel_compile(const wf_kernel *kernel, int architecture, char **cubin) {
    *cubin = NULL;
    nvrtcProgram program = NULL;
    WF_TRY(WF_NVRTC(nvrtcCreateProgram, &program, kernel->source->text, kernel->source->name, 1,
                    &wf_arguments_source.text, &wf_arguments_source.name));
    wefft_status status = build(program, kernel, architecture, cubin);
    wf_cuda.nvrtcDestroyProgram(&program);
    return status;
}

static void destroy(wf_module *module) {
    if (module->handle)
        wf_cuda.cuModuleUnload(module->handle);
    free(module);
}

static wefft_status add_to_cache(const wf_device *device, const wf_kernel *kernel,
                                 wf_module **added) {
    wf_module *module = malloc(sizeof *module);
    if (!module)
        return wf_out_of_memory("a kernel");
    *module = (wf_module){.next = cache, .context = device->context, .kernel = *kernel};
    char *cubin = NULL;
    wefft_status status = wf_kernel_compile(kernel, device->architecture, &cubin);
    if (status == WEFFT_OK)
        status = WF_DRIVER(cuModuleLoadData, &module->handle, cubin);
    if (status == WEFFT_OK)
        status = WF_DRIVER(cuModuleGetFunction, &module->function, module->handle, "wf_kernel");
    free(cubin);
    if (status == WEFFT_OK)
        *added = cache = module;
    else
        destroy(module);
    return status;
}

static wf_module *find(CUcontext context, const wf_kernel *kernel) {
    for (wf_module *module = cache; module; module = module->next)
        if (module->context == context && module->kernel.source == kernel->source &&
            strcmp(module->kernel.definitions, kernel->definitions) == 0)
            return module;
    return NULL;
}

wefft_status wf_module_acquire(const wf_device *device, const wf_kernel *kernel,
                               wf_module **module) {
    pthread_mutex_lock(&cache_lock);
    *module = find(device->context, kernel);
    wefft_status status = *module ? WEFFT_OK : add_to_cache(device, kernel, module);
    if (*module)
        (*module)->users++;
    pthread_mutex_unlock(&cache_lock);
    return status;
}

void wf_module_release(wf_module *module) {
    if (!module)
        return;
    pthread_mutex_lock(&cache_lock);
    if (--module->users == 0) {
        wf_module **link = &cache;
        while (*link != module)
            link = &(*link)->next;
        *link = module->next;
        destroy(module);
    }
    pthread_mutex_unlock(&cache_lock);
}

int wf_module_count(void) {
    int count = 0;
    pthread_mutex_lock(&cache_lock);
    for (const wf_module *module = cache; module; module = module->next)
        count++;
    pthread_mutex_unlock(&cache_lock);
    return count;
}

wefft_status wf_module_launch(const wf_module *module, CUstream stream, int64_t blocks,
                              unsigned shared_bytes, void *argument) {
    return WF_DRIVER(cuLaunchKernel, module->function, (unsigned)blocks, 1, 1,
                     (unsigned)module->kernel.threads, 1, 1, shared_bytes, stream, &argument, NULL);
}

const char *wf_scalar_name(wefft_type type) {
    return wf_is_single(type) ? "float" : "double";
}

wf_kernel wf_scalar_kernel(const wf_kernel_source *source, wefft_type type) {
    wf_kernel kernel = {.source = source, .threads = WF_BLOCK_THREADS};
    snprintf(kernel.definitions, sizeof kernel.definitions, "-DSCALAR=%s", wf_scalar_name(type));
    return kernel;
}
