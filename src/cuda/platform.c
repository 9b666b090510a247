/* The CUDA platform's table: what it tells the planner, and the calls on a plan's GPU. */
#include "core/sizes.h"
#include "core/text.h"
#include "cuda/driver/faults.h"
#include "cuda/driver/graphs.h"
#include "cuda/driver/ranges.h"
#include "cuda/engine.h"
#include "cuda/jit/disk_cache.h"
#include "cuda/sweeps.h"
#include "platform/engines.h"

#include <stdlib.h>

#define DECLARE_ROW(id, name, tables) tables
#define DECLARE(table, needs) extern const wf_cuda_engine table;
WF_ENGINES(DECLARE_ROW, WF_SKIP, DECLARE) /* NOLINT(readability-redundant-declaration) */

static const wf_engine_entry engines[WF_ENGINE_COUNT] = {
    WF_ENGINES(WF_ENGINE_ENTRY_ROW, WF_SKIP, WF_ENGINE_ENTRY)};

static void describe_engine(const void *engine, FILE *file) {
    const wf_cuda_engine *table = engine;
    if (table->describe)
        table->describe(file);
    else
        fputs("available\n", file);
}

static void describe(FILE *file) {
    bool has_gpu = wf_describe_toolkit(file);
    wf_describe_engines(WEFFT_CUDA, engines, describe_engine, has_gpu ? NULL : "no GPU can be used",
                        file);
    if (has_gpu)
        wf_disk_cache_describe(file);
}

/* A dry run may name an engine that runs elsewhere. */
static wf_traits traits(wf_engine_id id, int threads) {
    (void)threads;
    const wf_cuda_engine *engine = engines[engines[id].table ? id : WF_ENGINE_BUILTIN].table;
    return *engine->traits;
}

static int block_bytes(void *context) {
    const wf_device *device = context;
    return device->most_shared_bytes;
}

static void identify(void *context, char *text, size_t size) {
    const wf_device *device = context;
    char name[128] = "unknown GPU";
    wf_cuda.cuDeviceGetName(name, sizeof name, device->ordinal);
    wf_append(text, size, "%s", name);
}

static void close_platform(void *context) {
    wf_device_close(context);
    free(context);
}

static wefft_status open_platform(const wf_platform_request *request, void **context,
                                  wf_engine_id *engine) {
    wf_engine_id chosen = request->engine;
    WF_TRY(wf_settle_engine(WEFFT_CUDA, engines, &chosen));
    WF_TRY(wf_load_toolkit());
    wf_device *device = malloc(sizeof *device);
    if (!device)
        return wf_out_of_memory("a plan");
    *device = (wf_device){.stream = request->stream,
                          .engine = engines[chosen].table,
                          .launch_shape = request->launch_shape};
    wefft_status status = wf_device_open(device, request);
    if (status != WEFFT_OK) {
        close_platform(device);
        return status;
    }
    *context = device;
    *engine = chosen;
    return WEFFT_OK;
}

static void enter(void *context) {
    wf_device_enter(context);
}

static void leave(void *context) {
    wf_device_leave(context);
}

static wefft_status set_stream(void *context, void *stream) {
    return wf_notice_fault(wf_device_set_stream(context, stream));
}

static wefft_status synchronize(void *context) {
    wf_device *device = context;
    WF_TRY(wf_notice_fault(wf_refuse_capture(device->stream)));
    return wf_watched_synchronize(device);
}

static void drain(void *context) {
    wf_watched_drain(context);
}

static wefft_status copy(void *context, void *to, const void *from, size_t bytes) {
    /* The driver copies between two host arrays at once, without regard to the stream. */
    WF_TRY(synchronize(context));
    WF_TRY(WF_DRIVER(cuMemcpyAsync, wf_device_pointer(to), wf_device_pointer(from), bytes,
                     wf_device_stream(context)));
    return synchronize(context);
}

static wefft_status follow(void *context, void *other) {
    const wf_device *device = context, *earlier = other;
    WF_TRY(wf_notice_fault(wf_refuse_capture(device->stream)));
    return WF_DRIVER(cuStreamWaitEvent, wf_device_stream(context), earlier->last_work, 0);
}

static wefft_status record_event(void *context, wf_event *event) {
    if (!event->handle)
        WF_TRY(WF_DRIVER(cuEventCreate, (CUevent *)&event->handle, CU_EVENT_DEFAULT));
    return WF_DRIVER(cuEventRecord, event->handle, wf_device_stream(context));
}

static wefft_status test_event(const wf_event *event, bool *is_passed) {
    return wf_notice_fault(wf_cuda_event_test(event->handle, is_passed));
}

static wefft_status time_events(const wf_event *earlier, const wf_event *later, double *seconds) {
    float milliseconds = 0;
    WF_TRY(wf_notice_fault(WF_DRIVER(cuEventSynchronize, later->handle)));
    WF_TRY(WF_DRIVER(cuEventElapsedTime, &milliseconds, earlier->handle, later->handle));
    *seconds = 1e-3 * milliseconds;
    return WEFFT_OK;
}

static void drop_event(wf_event *event) {
    wf_cuda_event_destroy(event->handle);
    *event = (wf_event){0};
}

static wefft_status allocate(void *context, size_t bytes, wf_memory *memory) {
    return wf_device_allocate(context, bytes, memory);
}

static wefft_status check_array(void *context, const void *array, size_t bytes, const char *role) {
    const wf_device *device = context;
    WF_TRY(wf_notice_fault(wf_refuse_capture(device->stream)));
    WF_TRY(wf_hear_of_faults(device));
    return bytes > 0 ? wf_notice_fault(wf_device_check_array(device, array, bytes, role))
                     : WEFFT_OK;
}

static wefft_status run(void *compiled, int chunk, void *const *sources, void *const *targets,
                        void *scratch) {
    return wf_notice_fault(wf_cuda_sweep_run(compiled, chunk, sources, targets, scratch));
}

static int rank_launch_shapes(void *context, wf_launch_shape *best, int most) {
    const wf_device *device = context;
    wf_gpu_limits limits;
    if (wf_device_limits(device, &limits) != WEFFT_OK)
        return 0;
    return wf_rank_launch_shapes(&limits, &device->copies, best, most);
}

const wf_platform wf_cuda_platform = {
    .runs_can_fail = true,
    .describe = describe,
    .traits = traits,
    .block_bytes = block_bytes,
    .identify = identify,
    .open = open_platform,
    .close = close_platform,
    .enter = enter,
    .leave = leave,
    .set_stream = set_stream,
    .synchronize = synchronize,
    .drain = drain,
    .copy = copy,
    .follow = follow,
    .record_event = record_event,
    .test_event = test_event,
    .time_events = time_events,
    .drop_event = drop_event,
    .begin_range = wf_range_begin,
    .end_range = wf_range_end,
    .rank_launch_shapes = rank_launch_shapes,
    .allocate = allocate,
    .release = wf_device_release,
    .check_array = check_array,
    .compile = wf_cuda_sweep_compile,
    .discard = wf_cuda_sweep_discard,
    .table_bytes = wf_cuda_sweep_table_bytes,
    .run = run,
    /* A graph saves 10 to 15 microseconds, which is 2% of three such sweeps. */
    .most_graph_bytes = 500L * 1000 * 1000,
    .begin_graph = wf_graph_begin,
    .end_graph = wf_graph_end,
    .launch_graph = wf_graph_launch,
    .drop_graph = wf_graph_drop,
};
