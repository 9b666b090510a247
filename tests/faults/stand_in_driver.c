/* The stand-in for the CUDA driver's devices, contexts and modules. */
#include "stand_in_driver.h"

#include "../mpi/harness.h"
#include "stand_ins.h"

#include <cuda.h>
#include <string.h>

stand_in_driver_state stand_in_driver;

void reset_stand_in_driver(void) {
    stand_in_driver = (stand_in_driver_state){
        .version = 13000, .device_count = size_of(MPI_COMM_WORLD), .architecture = 80};
    reset_stand_in_streams();
}

static int get_version(int *version) {
    *version = stand_in_driver.version;
    return CUDA_SUCCESS;
}

static int get_error_text(CUresult result, const char **words) {
    *words = result == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : NULL;
    return CUDA_SUCCESS;
}

/* ---- Devices ---- */

static int count_devices(int *count) {
    *count = stand_in_driver.device_count;
    return CUDA_SUCCESS;
}

static int get_device(CUdevice *device, int index) {
    *device = index;
    bool exists = index >= 0 && index < stand_in_driver.device_count && index < MOST_STAND_IN_GPUS;
    return exists ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static int get_name(char *name, int size) {
    (void)snprintf(name, (size_t)size, "Stand-in");
    return CUDA_SUCCESS;
}

static int get_uuid(CUuuid *uuid, CUdevice device) {
    memset(uuid, device + 1, sizeof *uuid);
    return CUDA_SUCCESS;
}

static int get_total_memory(size_t *bytes) {
    *bytes = (size_t)16 << 30;
    return CUDA_SUCCESS;
}

static int attribute_of(CUdevice device, CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return stand_in_driver.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return stand_in_driver.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return 96 << 10;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
        return device;
    default:
        return 8;
    }
}

static int get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute_of(device, attribute);
    return CUDA_SUCCESS;
}

static int get_link_attribute(int *value, CUdevice_P2PAttribute attribute) {
    *value =
        attribute != CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED || stand_in_driver.has_nvlink;
    return CUDA_SUCCESS;
}

/* ---- Contexts: one for each device, and a stack of them in each thread ---- */

static char contexts[MOST_STAND_IN_GPUS];
static _Thread_local char *stack[16];
static _Thread_local int top;

int current_stand_in_device(void) {
    return stack[top] ? (int)(stack[top] - contexts) : -1;
}

static int retain_context(char **context, CUdevice device) {
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

static int get_context(char **context) {
    *context = stack[top];
    return CUDA_SUCCESS;
}

static int set_context(char *context) {
    stack[top] = context;
    return CUDA_SUCCESS;
}

static int push_context(char *context) {
    if (!context || top == LENGTH(stack) - 1)
        return CUDA_ERROR_INVALID_CONTEXT;
    stack[++top] = context;
    return CUDA_SUCCESS;
}

static int pop_context(char **context) {
    if (top == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    *context = stack[top--];
    return CUDA_SUCCESS;
}

static int get_context_device(CUdevice *device) {
    *device = current_stand_in_device();
    return *device < 0 ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

static int load_module(void **module, const char *image) {
    (void)snprintf(stand_in_driver.last_module, sizeof stand_in_driver.last_module, "%s", image);
    int result = take_handle(module);
    if (result == CUDA_SUCCESS)
        *(bool *)*module = strcmp(image, STORE_BINARY) == 0;
    return result;
}

const stand_in driver_stand_ins[] = {STAND_IN(cuDriverGetVersion, get_version),
                                     STAND_IN(cuDeviceGetCount, count_devices),
                                     STAND_IN(cuDeviceGet, get_device),
                                     STAND_IN(cuDeviceGetName, get_name),
                                     STAND_IN(cuDeviceGetUuid, get_uuid),
                                     STAND_IN(cuDeviceTotalMem, get_total_memory),
                                     STAND_IN(cuDevicePrimaryCtxRetain, retain_context),
                                     STAND_IN(cuCtxSetCurrent, set_context),
                                     STAND_IN(cuCtxPushCurrent, push_context),
                                     STAND_IN(cuCtxPopCurrent, pop_context),
                                     STAND_IN(cuCtxGetDevice, get_context_device),
                                     STAND_IN(cuCtxGetCurrent, get_context),
                                     STAND_IN(cuDeviceGetAttribute, get_attribute),
                                     STAND_IN(cuGetErrorString, get_error_text),
                                     STAND_IN(cuDeviceGetP2PAttribute, get_link_attribute),
                                     STAND_IN(cuModuleLoadData, load_module),
                                     STAND_IN(cuModuleUnload, give_back),
                                     {0}};
