/* One plan's hold on a GPU: the context that the CUDA platform hands to engines and transports. */
#ifndef WF_CUDA_DRIVER_DEVICE_H
#define WF_CUDA_DRIVER_DEVICE_H

#include "cuda/copy/launch_model.h"
#include "cuda/driver/counted.h"
#include "cuda/driver/toolkit.h"
#include "platform/platform.h"

typedef struct wf_cuda_engine wf_cuda_engine;

typedef struct {
    CUcontext context;
    CUdevice ordinal;
    wf_target target;
    int most_shared_bytes; /* that a block can have */
    int multiprocessors;
    int l2_bytes;    /* or what the option cache_size says */
    CUstream stream; /* work is put on it through wf_device_stream */
    /* Marks the end of the plan's work, so that a stream which the caller has since destroyed is
     * never named again. */
    CUevent last_work;
    bool has_unmarked_work;
    CUgraph open_graph; /* that takes the launches while a run is recorded; else NULL */
    CUgraphNode last_node;
    const wf_cuda_engine *engine;
    wf_counted *transforms;    /* the cuFFT plans that its sweeps share */
    wf_counted *map_tables;    /* those of the passes that are not plain */
    wf_counted *shared_tables; /* those of the builtin engine */
    size_t table_bytes;
    wf_launch_shape launch_shape;
    wf_workload copies; /* all that have been prepared */
} wf_device;

/* Takes the thread's current context. Without one it makes the primary context of the process's GPU
 * current for good, as cudaSetDevice does. Follows wf_load_toolkit. Valid to close after a failure.
 */
wefft_status wf_device_open(wf_device *device, const wf_platform_request *request);
void wf_device_close(wf_device *device);

void wf_device_enter(wf_device *device);
void wf_device_leave(wf_device *device);

/* Fails while the program captures the stream in a graph of its own, which it leaves intact. */
wefft_status wf_refuse_capture(CUstream stream);

/* The stream for the plan's next piece of work. */
CUstream wf_device_stream(wf_device *device);
wefft_status wf_device_set_stream(wf_device *device, CUstream stream);

/* A stream for an exchange beside the plan's. Its kernels get the next blocks that fall free, and
 * so need not wait for all of a sweep's to start. */
wefft_status wf_create_exchange_stream(CUstream *stream);

/* Waits for all work of the plan, whatever became of its stream. */
void wf_device_drain(wf_device *device);

wefft_status wf_device_allocate(const wf_device *device, size_t bytes, wf_memory *memory);
/* Waits for the GPU. Valid on zeroed memory, and with any context current. */
void wf_device_release(wf_memory *memory);

/* Copies a table to the GPU, and counts it in table_bytes until it is dropped, as it is whatever
 * the status. */
wefft_status wf_device_add_table(wf_device *device, const void *table, int64_t bytes,
                                 wf_memory *memory);
void wf_device_drop_table(wf_device *device, wf_memory *memory);

wefft_status wf_device_check_array(const wf_device *device, const void *array, size_t bytes,
                                   const char *role);

wefft_status wf_device_limits(const wf_device *device, wf_gpu_limits *limits);

/* Takes NULL. */
void wf_cuda_event_destroy(CUevent event);

#endif
