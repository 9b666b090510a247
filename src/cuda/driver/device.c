/* Chooses a plan's GPU, and looks after its stream and its memory. */
#include "cuda/driver/device.h"

#include "cuda/driver/gpu_choice.h"

/* The context is never released: the program may have begun to use it through the runtime API. */
static wefft_status adopt_primary_context(const wf_platform_request *request, CUcontext *context) {
    int count = 0;
    WF_TRY(WF_DRIVER(cuDeviceGetCount, &count));
    CUdevice ordinal = 0;
    WF_TRY(WF_DRIVER(cuDeviceGet, &ordinal, wf_choose_gpu(request, count)));
    WF_TRY(WF_DRIVER(cuDevicePrimaryCtxRetain, context, ordinal));
    return WF_DRIVER(cuCtxSetCurrent, *context);
}

/* The legacy stream is unusable while any stream that it would wait for is captured. */
wefft_status wf_refuse_capture(CUstream stream) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = wf_cuda.cuStreamIsCapturing(stream, &capture);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
        (result == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE))
        return wf_fail(WEFFT_UNSUPPORTED, "the stream is being captured, but a plan has work on "
                                          "the host that a graph would not repeat");
    return wf_driver_status(result, "cuStreamIsCapturing");
}

wefft_status wf_device_open(wf_device *device, const wf_platform_request *request) {
    WF_TRY(WF_DRIVER(cuCtxGetCurrent, &device->context));
    if (!device->context)
        WF_TRY(adopt_primary_context(request, &device->context));
    WF_TRY(wf_refuse_capture(device->stream));
    WF_TRY(WF_DRIVER(cuCtxGetDevice, &device->ordinal));
    WF_TRY(wf_choose_target(device->ordinal, &device->target));
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &device->most_shared_bytes,
                     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device->ordinal));
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &device->multiprocessors,
                     CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device->ordinal));
    device->l2_bytes = (int)request->cache_bytes;
    if (device->l2_bytes == 0)
        WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &device->l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                         device->ordinal));
    return WF_DRIVER(cuEventCreate, &device->last_work, CU_EVENT_DISABLE_TIMING);
}

void wf_device_close(wf_device *device) {
    wf_cuda_event_destroy(device->last_work);
}

static void mark_work(wf_device *device) {
    if (device->has_unmarked_work)
        wf_cuda.cuEventRecord(device->last_work, device->stream);
    device->has_unmarked_work = false;
}

void wf_device_enter(wf_device *device) {
    wf_cuda.cuCtxPushCurrent(device->context);
}

void wf_device_leave(wf_device *device) {
    mark_work(device);
    CUcontext popped = NULL;
    wf_cuda.cuCtxPopCurrent(&popped);
}

CUstream wf_device_stream(wf_device *device) {
    device->has_unmarked_work = true;
    return device->stream;
}

wefft_status wf_device_set_stream(wf_device *device, CUstream stream) {
    WF_TRY(wf_refuse_capture(stream));
    mark_work(device);
    WF_TRY(WF_DRIVER(cuStreamWaitEvent, stream, device->last_work, 0));
    device->stream = stream;
    return WEFFT_OK;
}

wefft_status wf_create_exchange_stream(CUstream *stream) {
    enum { HIGHEST_PRIORITY = -100 }; /* the driver takes the nearest that it has */
    return WF_DRIVER(cuStreamCreateWithPriority, stream, CU_STREAM_NON_BLOCKING, HIGHEST_PRIORITY);
}

void wf_device_drain(wf_device *device) {
    mark_work(device);
    wf_cuda.cuEventSynchronize(device->last_work);
}

wefft_status wf_device_allocate(const wf_device *device, size_t bytes, wf_memory *memory) {
    CUdeviceptr pointer = 0;
    wefft_status status = WF_DRIVER(cuMemAlloc, &pointer, bytes);
    if (status != WEFFT_OK)
        return wf_fail(status, "cannot allocate %zu bytes of memory on GPU %d: %s", bytes,
                       device->ordinal, wefft_error_message());
    *memory = (wf_memory){wf_device_address(pointer), bytes, device->context};
    return WEFFT_OK;
}

void wf_device_release(wf_memory *memory) {
    if (memory->address && wf_cuda.cuCtxPushCurrent(memory->owner) == CUDA_SUCCESS) {
        wf_cuda.cuCtxSynchronize();
        wf_cuda.cuMemFree(wf_device_pointer(memory->address));
        CUcontext popped = NULL;
        wf_cuda.cuCtxPopCurrent(&popped);
    }
    *memory = (wf_memory){0};
}

/* The copy has a stream of its own, so that planning does not wait for the user's. */
wefft_status wf_device_add_table(wf_device *device, const void *table, int64_t bytes,
                                 wf_memory *memory) {
    WF_TRY(wf_device_allocate(device, (size_t)bytes, memory));
    device->table_bytes += memory->bytes;
    CUstream stream = NULL;
    WF_TRY(WF_DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    wefft_status status = WF_DRIVER(cuMemcpyAsync, wf_device_pointer(memory->address),
                                    wf_device_pointer(table), memory->bytes, stream);
    if (status == WEFFT_OK)
        status = WF_DRIVER(cuStreamSynchronize, stream);
    wf_cuda.cuStreamDestroy(stream);
    return status;
}

void wf_device_drop_table(wf_device *device, wf_memory *memory) {
    device->table_bytes -= memory->bytes;
    wf_device_release(memory);
}

wefft_status wf_device_check_array(const wf_device *device, const void *array, size_t bytes,
                                   const char *role) {
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&type, &is_managed, &ordinal, &start, &size};
    WF_TRY(WF_DRIVER(cuPointerGetAttributes, sizeof names / sizeof *names, names, values,
                     wf_device_pointer(array)));

    if (type != CU_MEMORYTYPE_DEVICE && !is_managed)
        return wf_fail(WEFFT_INVALID,
                       "the %s is a host pointer, but a CUDA plan needs device memory", role);
    if (ordinal != device->ordinal && !is_managed)
        return wf_fail(WEFFT_INVALID, "the %s is on GPU %d, but the plan is on GPU %d", role,
                       ordinal, device->ordinal);
    size_t left = start + size - wf_device_pointer(array);
    if (left < bytes)
        return wf_fail(WEFFT_INVALID,
                       "the %s needs %zu bytes, but its device allocation ends after %zu", role,
                       bytes, left);
    return WEFFT_OK;
}

wefft_status wf_device_limits(const wf_device *device, wf_gpu_limits *limits) {
    const struct {
        CUdevice_attribute name;
        int *value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &limits->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &limits->threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &limits->blocks},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &limits->registers},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &limits->shared_bytes}};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        WF_TRY(WF_DRIVER(cuDeviceGetAttribute, attributes[i].value, attributes[i].name,
                         device->ordinal));
    return WEFFT_OK;
}

void wf_cuda_event_destroy(CUevent event) {
    if (event)
        wf_cuda.cuEventDestroy(event);
}
