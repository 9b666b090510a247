/* Stand-ins for NVIDIA's libraries. A function that is not listed here does nothing, and succeeds.
 */
#include "stand_ins.h"

#include "../mpi/harness.h"
#include "system_calls.h"

#include <cuda.h>
#include <cufft.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

WRAP(dlopen);
WRAP(dlsym);
WRAP(dlclose);

stand_in_state stand_ins;

static char current_library, old_library;

static int succeed(void) {
    return 0;
}

static int take_memory(void **memory, size_t bytes) {
    *memory = take_resource(bytes);
    return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static int take_handle(void **handle) {
    return take_memory(handle, 1);
}

static int take_device_memory(void **memory, size_t bytes) {
    return stand_ins.is_full ? CUDA_ERROR_OUT_OF_MEMORY : take_memory(memory, bytes);
}

static int give_back(void *resource) {
    free(resource);
    return CUDA_SUCCESS;
}

static void *cufft_plans[256];

static int take_cufft_plan(cufftHandle *plan) {
    cufftHandle unused = 1;
    while (unused < LENGTH(cufft_plans) && cufft_plans[unused])
        unused++;
    if (unused == LENGTH(cufft_plans) || take_handle(&cufft_plans[unused]) != CUDA_SUCCESS)
        return CUFFT_ALLOC_FAILED;
    *plan = unused;
    return CUFFT_SUCCESS;
}

static int give_back_cufft_plan(cufftHandle plan) {
    free(cufft_plans[plan]);
    cufft_plans[plan] = NULL;
    return CUFFT_SUCCESS;
}

static struct { void *address, *handle; } registered[64];

static int find_registration(const void *address) {
    int i = 0;
    while (i < LENGTH(registered) - 1 && registered[i].address != address)
        i++;
    return i;
}

static int register_memory(void *address) {
    int unused = find_registration(NULL), result = take_handle(&registered[unused].handle);
    registered[unused].address = result == CUDA_SUCCESS ? address : NULL;
    return result;
}

static int unregister_memory(void *address) {
    int found = find_registration(address);
    registered[found].address = NULL;
    return give_back(registered[found].handle);
}

static int get_context(void **context) {
    *context = &current_library;
    return CUDA_SUCCESS;
}

static int get_attribute(int *value, CUdevice_attribute attribute) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 96 << 10 : 8;
    if (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)
        *value = rank_in(MPI_COMM_WORLD);
    return CUDA_SUCCESS;
}

static int get_error_text(CUresult result, const char **words) {
    *words = result == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : NULL;
    return CUDA_SUCCESS;
}

static const char *get_library_text(void) {
    return "out of memory";
}

/* Any address is the start of all the GPU's memory. */
static int describe_pointer(unsigned count, const CUpointer_attribute *names, void **values,
                            CUdeviceptr pointer) {
    for (unsigned i = 0; i < count; i++)
        if (names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)values[i] = CU_MEMORYTYPE_DEVICE;
        else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)values[i] = pointer;
        else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)values[i] = PTRDIFF_MAX;
    return CUDA_SUCCESS;
}

static int get_capture(const void *stream, CUstreamCaptureStatus *capture) {
    bool is_captured = stream && stream == stand_ins.captured_stream;
    *capture = is_captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

static int use_value(void) {
    return stand_ins.refuses_values ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

static int wait_for_event(void) {
    stand_ins.waits_for_events++;
    return CUDA_SUCCESS;
}

/* NVSHMEM's PEs are the world's ranks. A start on a full GPU leaves it half built for good. */
enum { NOT_STARTED, HALF_BUILT, STARTED };
static int nvshmem_status = NOT_STARTED;

static int start_nvshmem(void) {
    nvshmem_status = stand_ins.is_full || nvshmem_status == HALF_BUILT ? HALF_BUILT : STARTED;
    return 0;
}

static void end_nvshmem(void) {
    nvshmem_status = NOT_STARTED;
}

static int get_nvshmem_status(void) {
    return nvshmem_status;
}

static int get_pe(void) {
    return rank_in(MPI_COMM_WORLD);
}

static int count_pes(void) {
    return size_of(MPI_COMM_WORLD);
}

static void *take_symmetric_memory(size_t bytes) {
    void *memory = take_resource(bytes);
    int is_everywhere = memory != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &is_everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (is_everywhere)
        return memory;
    free(memory);
    return NULL;
}

static int get_binary_size(void *program, size_t *size) {
    (void)program;
    *size = 1;
    return 0;
}

static void inspect(const char *compiled) {
    stand_ins.tainted_compilations +=
        stand_ins.users_text && strstr(compiled, stand_ins.users_text) != NULL;
}

static int create_program(void **program, const char *source, const char *name, int count,
                          const char *const *headers) {
    (void)program;
    inspect(source);
    inspect(name);
    for (int i = 0; i < count; i++)
        inspect(headers[i]);
    return 0;
}

static int compile_program(void *program, int count, const char *const *options) {
    (void)program;
    stand_ins.compilations++;
    for (int i = 0; i < count; i++)
        inspect(options[i]);
    void *volatile own_memory = malloc(1);
    bool has_memory = own_memory;
    free(own_memory);
    return has_memory ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

typedef void any_function(void);

#define STAND_IN(name, function)                                                                   \
    { #name, (any_function *)(function) }

static const struct {
    const char *name;
    any_function *function;
} functions[] = {STAND_IN(cuCtxGetCurrent, get_context),
                 STAND_IN(cuDeviceGetAttribute, get_attribute),
                 STAND_IN(cuGetErrorString, get_error_text),
                 STAND_IN(cuMemAlloc, take_device_memory),
                 STAND_IN(cuMemFree, give_back),
                 STAND_IN(cuPointerGetAttributes, describe_pointer),
                 STAND_IN(cuMemAllocHost, take_memory),
                 STAND_IN(cuMemFreeHost, give_back),
                 STAND_IN(cuMemHostRegister, register_memory),
                 STAND_IN(cuMemHostUnregister, unregister_memory),
                 STAND_IN(cuIpcOpenMemHandle, take_handle),
                 STAND_IN(cuIpcCloseMemHandle, give_back),
                 STAND_IN(cuEventCreate, take_handle),
                 STAND_IN(cuEventDestroy, give_back),
                 STAND_IN(cuEventSynchronize, wait_for_event),
                 STAND_IN(cuStreamWaitValue32, use_value),
                 STAND_IN(cuStreamWriteValue32, use_value),
                 STAND_IN(cuStreamCreate, take_handle),
                 STAND_IN(cuStreamDestroy, give_back),
                 STAND_IN(cuStreamIsCapturing, get_capture),
                 STAND_IN(cuModuleLoadData, take_handle),
                 STAND_IN(cuModuleUnload, give_back),
                 STAND_IN(cufftCreate, take_cufft_plan),
                 STAND_IN(cufftDestroy, give_back_cufft_plan),
                 STAND_IN(nvrtcCreateProgram, create_program),
                 STAND_IN(nvrtcCompileProgram, compile_program),
                 STAND_IN(nvrtcGetCUBINSize, get_binary_size),
                 STAND_IN(nvrtcGetErrorString, get_library_text),
                 STAND_IN(ncclGetErrorString, get_library_text),
                 STAND_IN(ncclGetLastError, get_library_text),
                 STAND_IN(ncclMemAlloc, take_device_memory),
                 STAND_IN(ncclMemFree, give_back),
                 STAND_IN(nvshmemx_hostlib_init_attr, start_nvshmem),
                 STAND_IN(nvshmemx_hostlib_finalize, end_nvshmem),
                 STAND_IN(nvshmemx_init_status, get_nvshmem_status),
                 STAND_IN(nvshmem_my_pe, get_pe),
                 STAND_IN(nvshmem_n_pes, count_pes),
                 STAND_IN(nvshmem_malloc, take_symmetric_memory),
                 STAND_IN(nvshmem_free, give_back)};

void *wrapped_dlopen(const char *file, int flags) {
    if (!stand_ins.are_used)
        return real_dlopen(file, flags);
    if (stand_ins.missing && strstr(file, stand_ins.missing))
        return real_dlopen(formatted("/dev/null/%s", file).characters, flags);
    return stand_ins.too_old && strstr(file, stand_ins.too_old) ? &old_library : &current_library;
}

/* The driver's names may end with a version, as in cuMemAlloc_v2. */
void *wrapped_dlsym(void *library, const char *name) {
    if (library != &current_library)
        return library == &old_library ? NULL : real_dlsym(library, name);
    const char *version = strstr(name, "_v");
    text bare = formatted("%.*s", (int)(version ? (size_t)(version - name) : strlen(name)), name);
    for (int i = 0; i < LENGTH(functions); i++)
        if (strcmp(bare.characters, functions[i].name) == 0)
            return (void *)functions[i].function;
    return (void *)succeed;
}

int wrapped_dlclose(void *library) {
    return library == &current_library || library == &old_library ? 0 : real_dlclose(library);
}
