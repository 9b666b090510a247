/* The host as a platform, and its table of engines. */
#include "platform/platform.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/pages.h"
#include "core/text.h"
#include "host/kernel.h"
#include "host/plan_1d/plan_1d.h"
#include "host/processor.h"
#include "host/sweep/sweep.h"
#include "host/threads.h"
#include "host/traits.h"
#include "platform/engines.h"

#include <stdlib.h>
#include <string.h>

#define DECLARE_ROW(id, name, tables) tables
#define DECLARE(table, needs) extern const wf_foreign_engine table;
WF_ENGINES(DECLARE_ROW, DECLARE, WF_SKIP)

static const wf_engine_entry engines[WF_ENGINE_COUNT] = {
    WF_ENGINES(WF_ENGINE_ENTRY_ROW, WF_ENGINE_ENTRY, WF_SKIP)};

/* It needs no calls. */
const wf_foreign_engine wf_host_builtin_engine = {0};

static void describe_engine(const void *engine, FILE *file) {
    const wf_foreign_engine *table = engine;
    if (table->version)
        (void)fprintf(file, "available (%s)\n", table->version());
    else
        (void)fputs("available\n", file);
}

static void describe(FILE *file) {
    const wf_host_kernel *kernel = NULL;
    bool has_kernel = wf_choose_kernel(false, &kernel) == WEFFT_OK;
    (void)fprintf(file, "vector set: %s\n", has_kernel ? kernel->name : wefft_error_message());
    (void)fprintf(file, "cache per core: %s\n",
                  wf_format_bytes((double)wf_private_cache_bytes()).text);
    wf_describe_engines(WEFFT_HOST, engines, describe_engine, NULL, file);
}

static void identify(void *context, char *text, size_t size) {
    (void)context;
    const wf_host_kernel *kernel = NULL;
    wf_append_processor_model(text, size);
    wf_append(text, size, " (%s)",
              wf_choose_kernel(false, &kernel) == WEFFT_OK ? kernel->name : "");
}

static wefft_status open_host(const wf_platform_request *request, void **context,
                              wf_engine_id *engine) {
    wf_engine_id id = request->engine;
    WF_TRY(wf_settle_engine(WEFFT_HOST, engines, &id));
    const wf_foreign_engine *table = engines[id].table;
    if (request->stream)
        return wf_fail(WEFFT_INVALID, "a stream needs the platform WEFFT_CUDA");
    wf_host_context *host = malloc(sizeof *host);
    if (!host)
        return wf_out_of_memory("a plan");
    *engine = id;
    *host = (wf_host_context){
        request->threads, request->cache_bytes ? request->cache_bytes : wf_private_cache_bytes(),
        .engine = table->plan ? table : NULL};
    host->strategy = request->strategy;
    host->shared_cache_bytes =
        request->cache_bytes ? 0 : wf_shared_cache_bytes() / wf_max(1, request->host_size);
    *context = host;
    return WEFFT_OK;
}

static void change_nothing(void *context) {
    (void)context;
}

static wefft_status set_stream(void *context, void *stream) {
    (void)context;
    return stream ? wf_fail(WEFFT_INVALID, "a stream needs the platform WEFFT_CUDA") : WEFFT_OK;
}

static wefft_status synchronize(void *context) {
    (void)context;
    return WEFFT_OK;
}

static wefft_status copy(void *context, void *to, const void *from, size_t bytes) {
    (void)context;
    memmove(to, from, bytes);
    return WEFFT_OK;
}

static wefft_status record_event(void *context, wf_event *event) {
    (void)context;
    event->seconds = wf_seconds();
    return WEFFT_OK;
}

static wefft_status test_event(const wf_event *event, bool *is_passed) {
    (void)event;
    *is_passed = true;
    return WEFFT_OK;
}

static wefft_status time_events(const wf_event *earlier, const wf_event *later, double *seconds) {
    *seconds = later->seconds - earlier->seconds;
    return WEFFT_OK;
}

static void drop_event(wf_event *event) {
    *event = (wf_event){0};
}

static wefft_status allocate(void *context, size_t bytes, wf_memory *memory) {
    (void)context;
    *memory = (wf_memory){.bytes = bytes};
    return wf_pages_map(-1, bytes, &memory->address);
}

static void release(wf_memory *memory) {
    wf_pages_unmap(memory->address, memory->bytes);
}

static void keep_threads(void *context, void (*sweeps)(void *argument), void *argument) {
    wf_keep_threads(((const wf_host_context *)context)->threads, sweeps, argument);
}

const wf_platform wf_host_platform = {.uses_host_memory = true,
                                      .describe = describe,
                                      .traits = wf_host_traits,
                                      .identify = identify,
                                      .open = open_host,
                                      .close = free,
                                      .enter = change_nothing,
                                      .leave = change_nothing,
                                      .set_stream = set_stream,
                                      .synchronize = synchronize,
                                      .drain = change_nothing,
                                      .copy = copy,
                                      .record_event = record_event,
                                      .test_event = test_event,
                                      .time_events = time_events,
                                      .drop_event = drop_event,
                                      .allocate = allocate,
                                      .release = release,
                                      .compile = wf_host_compile,
                                      .discard = wf_host_discard,
                                      .print_sweep = wf_host_print_sweep,
                                      .table_bytes = wf_host_table_bytes,
                                      .run = wf_host_run,
                                      .keep_threads = keep_threads};
