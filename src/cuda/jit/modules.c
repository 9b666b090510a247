/* Compiles kernels, and counts the users of each module. */
#include "cuda/jit/modules.h"

#include "core/sizes.h"
#include "cuda/driver/graphs.h"
#include "cuda/kernels/arguments.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct wf_module {
    wf_counted counted;
    CUcontext context;
    wf_cuda_kernel kernel;
    CUmodule handle;
    CUfunction function;
};

static wf_counted *cache;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

enum { TARGET_OPTION_SIZE = 32, MOST_HEADERS = 32 };

static void spell_target(wf_target target, char option[TARGET_OPTION_SIZE]) {
    snprintf(option, TARGET_OPTION_SIZE, "-arch=%s_%d", target.is_ptx ? "compute" : "sm",
             target.architecture);
}

/* Quotes the line of the log's first error, or else its first line. */
static wefft_status explain_failure(nvrtcProgram program, const wf_cuda_kernel *kernel,
                                    const char *target_option) {
    size_t bytes = 0;
    WF_TRY(WF_NVRTC(nvrtcGetProgramLogSize, program, &bytes));
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return wf_out_of_memory("NVRTC's log");
    wf_cuda.nvrtcGetProgramLog(program, log);
    const char *error = strstr(log, "error"), *line = error ? error : log;
    while (line > log && line[-1] != '\n')
        line--;
    int length = (int)strcspn(line, "\n");
    if (kernel->statements)
        wf_set_message("the operator's source does not compile: %.*s", length, line);
    else
        wf_set_message("NVRTC cannot compile %s with %s: %.*s", kernel->source->name, target_option,
                       length, line);
    free(log);
    return kernel->statements ? WEFFT_INVALID : WEFFT_FAILED;
}

static wefft_status take_binary(nvrtcProgram program, bool is_ptx, wf_binary *binary) {
    WF_TRY(is_ptx ? WF_NVRTC(nvrtcGetPTXSize, program, &binary->size)
                  : WF_NVRTC(nvrtcGetCUBINSize, program, &binary->size));
    binary->bytes = malloc(binary->size);
    if (!binary->bytes)
        return wf_out_of_memory("a compiled kernel");
    return is_ptx ? WF_NVRTC(nvrtcGetPTX, program, binary->bytes)
                  : WF_NVRTC(nvrtcGetCUBIN, program, binary->bytes);
}

/* Whether the word is a definition that an operator's source must not see. */
static bool follows_statements(const wf_cuda_kernel *kernel, const char *word) {
    return kernel->statements && strncmp(word, "-D", 2) == 0 && strncmp(word, "-DWF_", 5) != 0;
}

/* Returns NULL when out of memory. The caller frees the text. */
static char *program_text(const wf_cuda_kernel *kernel) {
    char *text = NULL, *rest = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return NULL;
    fputs(kernel->statements ? "#include \"operator.cuh\"\n" : "", file);
    wf_cuda_kernel words = *kernel;
    for (char *word = strtok_r(words.definitions, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        if (follows_statements(kernel, word))
            fprintf(file, "#define %.*s %s\n", (int)strcspn(word + 2, "="), word + 2,
                    strchr(word, '=') + 1);
    fputs(kernel->source->text, file);
    bool is_whole = !ferror(file);
    if (fclose(file) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

static wefft_status build(nvrtcProgram program, const wf_cuda_kernel *kernel, wf_target target,
                          wf_binary *binary) {
    char target_option[TARGET_OPTION_SIZE];
    spell_target(target, target_option);
    const char *options[WF_DEFINITIONS_SIZE] = {target_option, "-std=c++17"};
    int count = 2;
    wf_cuda_kernel words = *kernel;
    char *rest = NULL;
    for (char *word = strtok_r(words.definitions, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        if (!follows_statements(kernel, word))
            options[count++] = word;
    wefft_status status = WF_NVRTC(nvrtcCompileProgram, program, count, options);
    if (status == WEFFT_NO_MEMORY)
        return status;
    if (status != WEFFT_OK)
        return explain_failure(program, kernel, target_option);
    return take_binary(program, target.is_ptx, binary);
}

wefft_status wf_kernel_compile(const wf_cuda_kernel *kernel, wf_target target, wf_binary *binary) {
    *binary = (wf_binary){0};
    const char *texts[MOST_HEADERS] = {kernel->statements ? kernel->statements : ""};
    const char *names[MOST_HEADERS] = {"source"};
    int count = 1;
    for (const wf_kernel_source *header = wf_kernel_headers; header->name && count < MOST_HEADERS;
         header++) {
        texts[count] = header->text;
        names[count++] = header->name;
    }
    char *text = program_text(kernel);
    if (!text)
        return wf_out_of_memory("a kernel");
    nvrtcProgram program = NULL;
    wefft_status status =
        WF_NVRTC(nvrtcCreateProgram, &program, text, kernel->source->name, count, texts, names);
    free(text);
    WF_TRY(status);
    status = build(program, kernel, target, binary);
    wf_cuda.nvrtcDestroyProgram(&program);
    return status;
}

typedef struct {
    const wf_cuda_kernel *kernel;
    wf_target target;
} request;

static wefft_status compile_request(const void *context, wf_binary *binary) {
    const request *wanted = context;
    return wf_kernel_compile(wanted->kernel, wanted->target, binary);
}

/* Returns whether all of it was written. */
static bool print_key(const request *wanted, FILE *file) {
    char target_option[TARGET_OPTION_SIZE];
    spell_target(wanted->target, target_option);
    int version[2] = {0};
    wf_cuda.nvrtcVersion(&version[0], &version[1]);
    fprintf(file, "Wefft %s, NVRTC %d.%d, %s, %s\n%s", wefft_version(), version[0], version[1],
            target_option, wanted->kernel->definitions, wanted->kernel->source->text);
    for (const wf_kernel_source *header = wf_kernel_headers; header->name; header++)
        fputs(header->text, file);
    fputs(wanted->kernel->statements ? wanted->kernel->statements : "", file);
    bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole;
}

wefft_status wf_kernel_fetch(const wf_cuda_kernel *kernel, wf_target target, wf_binary *binary) {
    *binary = (wf_binary){0};
    request wanted = {kernel, target};
    char *key = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&key, &size);
    wefft_status status = file && print_key(&wanted, file)
                              ? wf_disk_cache_get(key, compile_request, &wanted, binary)
                              : wf_out_of_memory("a kernel");
    free(key);
    return status;
}

static void destroy(wf_module *module) {
    if (module->handle)
        wf_cuda.cuModuleUnload(module->handle);
    free((void *)module->kernel.statements);
    free(module);
}

static wefft_status add_to_cache(const wf_device *device, const wf_cuda_kernel *kernel,
                                 wf_module **added) {
    wf_module *module = malloc(sizeof *module);
    if (!module)
        return wf_out_of_memory("a kernel");
    *module = (wf_module){.context = device->context, .kernel = *kernel};
    wf_binary binary = {0};
    wefft_status status =
        kernel->statements && !(module->kernel.statements = strdup(kernel->statements))
            ? wf_out_of_memory("a kernel")
            : wf_kernel_fetch(kernel, device->target, &binary);
    if (status == WEFFT_OK)
        status = WF_DRIVER(cuModuleLoadData, &module->handle, binary.bytes);
    if (status == WEFFT_OK)
        status = WF_DRIVER(cuModuleGetFunction, &module->function, module->handle, "wf_kernel");
    if (status == WEFFT_OK && kernel->shared_bytes > 0)
        status = WF_DRIVER(cuFuncSetAttribute, module->function,
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->shared_bytes);
    free(binary.bytes);
    if (status != WEFFT_OK) {
        destroy(module);
        return status;
    }
    wf_counted_add(&cache, &module->counted);
    *added = module;
    return WEFFT_OK;
}

static bool is_like(const void *thing, const void *wanted) {
    const wf_module *module = thing, *model = wanted;
    const wf_cuda_kernel *a = &module->kernel, *b = &model->kernel;
    return module->context == model->context && a->source == b->source &&
           strcmp(a->definitions, b->definitions) == 0 &&
           (a->statements && b->statements ? strcmp(a->statements, b->statements) == 0
                                           : a->statements == b->statements);
}

wefft_status wf_module_acquire(const wf_device *device, const wf_cuda_kernel *kernel,
                               wf_module **module) {
    wf_module model = {.context = device->context, .kernel = *kernel};
    pthread_mutex_lock(&cache_lock);
    *module = wf_counted_share(cache, is_like, &model);
    wefft_status status = *module ? WEFFT_OK : add_to_cache(device, kernel, module);
    pthread_mutex_unlock(&cache_lock);
    return status;
}

/* In a forked child the lock may be held for good, by a thread that stayed in the parent. */
void wf_module_release(wf_module *module) {
    if (!module || wf_is_forked_from_cuda())
        return;
    pthread_mutex_lock(&cache_lock);
    if (wf_counted_drop(&cache, &module->counted))
        destroy(module);
    pthread_mutex_unlock(&cache_lock);
}

int wf_module_count(void) {
    int count = 0;
    pthread_mutex_lock(&cache_lock);
    for (const wf_counted *module = cache; module; module = module->next)
        count++;
    pthread_mutex_unlock(&cache_lock);
    return count;
}

wefft_status wf_module_launch(const wf_module *module, CUstream stream, int64_t blocks,
                              unsigned shared_bytes, void *argument) {
    return WF_DRIVER(cuLaunchKernel, module->function, (unsigned)blocks, 1, 1,
                     (unsigned)module->kernel.threads, 1, 1, shared_bytes, stream, &argument, NULL);
}

wefft_status wf_module_record(const wf_module *module, wf_device *device, int64_t blocks,
                              void *argument) {
    CUDA_KERNEL_NODE_PARAMS launch = {.func = module->function,
                                      .gridDimX = (unsigned)blocks,
                                      .gridDimY = 1,
                                      .gridDimZ = 1,
                                      .blockDimX = (unsigned)module->kernel.threads,
                                      .blockDimY = 1,
                                      .blockDimZ = 1,
                                      .sharedMemBytes = (unsigned)module->kernel.shared_bytes,
                                      .kernelParams = &argument};
    return wf_graph_add(device, &launch, module->kernel.starts_early);
}

wefft_status wf_module_enqueue(const wf_module *module, wf_device *device, CUstream stream,
                               int64_t blocks, void *argument) {
    return device->open_graph ? wf_module_record(module, device, blocks, argument)
                              : wf_module_launch(module, stream, blocks,
                                                 (unsigned)module->kernel.shared_bytes, argument);
}

const char *wf_scalar_name(wefft_type type) {
    return wf_is_single(type) ? "float" : "double";
}

wf_cuda_kernel wf_scalar_kernel(const wf_kernel_source *source, wefft_type type) {
    wf_cuda_kernel kernel = {.source = source, .threads = WF_BLOCK_THREADS};
    snprintf(kernel.definitions, sizeof kernel.definitions, "-DSCALAR=%s", wf_scalar_name(type));
    return kernel;
}
