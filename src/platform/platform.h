/* What the runner needs from a platform. host/ and cuda/ each fill in one table. All calls are
 * local. Every call that takes a context or a compiled sweep is made between enter and leave. */
#ifndef WF_PLATFORM_PLATFORM_H
#define WF_PLATFORM_PLATFORM_H

#include "planner/global_plan.h"
#include "planner/schedule.h"
#include "planner/traits.h"

typedef struct {
    wf_engine_id engine; /* may be WF_ENGINE_AUTO */
    int threads;
    int host_rank, host_size; /* among the plan's ranks on this machine */
    void *stream;
    int64_t cache_bytes; /* of a host thread or a GPU; 0: as the processor says */
    wf_launch_shape launch_shape;
    wf_sweep_strategy strategy;
} wf_platform_request;

/* An allocation. It may outlive the context that made it. */
typedef struct {
    void *address;
    size_t bytes;
    void *owner; /* whatever the platform needs to release it */
} wf_memory;

/* A point in a plan's work. Zeroed, it has never been recorded. */
typedef struct {
    void *handle;   /* on a GPU */
    double seconds; /* on the host */
} wf_event;

typedef struct {
    /* Whether a sweep can fail. If so, the ranks agree on their status after each run as well. */
    bool runs_can_fail;
    /* If so, the runner checks that the workspace fits the machine, and faults it in. */
    bool uses_host_memory;

    /* Prints this platform's lines of wefft_print_info. */
    void (*describe)(FILE *file);
    /* The engine may be WF_ENGINE_AUTO. */
    wf_traits (*traits)(wf_engine_id engine, int threads);
    /* The most shared memory that a block can have on the context's GPU. NULL on the host. */
    int (*block_bytes)(void *context);
    /* Appends the model of the context's processor or GPU, on one line. */
    void (*identify)(void *context, char *text, size_t size);

    /* Makes one plan's context, and says which engine it took. On failure nothing is left open. */
    wefft_status (*open)(const wf_platform_request *request, void **context, wf_engine_id *engine);
    /* Called outside enter and leave. */
    void (*close)(void *context);
    /* Leave restores whatever enter changed in the calling thread. */
    void (*enter)(void *context);
    void (*leave)(void *context);

    wefft_status (*set_stream)(void *context, void *stream);
    wefft_status (*synchronize)(void *context);
    /* Waits for all the context's work, even if its stream has been destroyed. */
    void (*drain)(void *context);
    wefft_status (*copy)(void *context, void *to, const void *from, size_t bytes);

    /* Orders the context's later work after all that `other` has been given. May be NULL. */
    wefft_status (*follow)(void *context, void *other);

    /* Records the event, anew, behind the work given so far. */
    wefft_status (*record_event)(void *context, wf_event *event);
    /* Whether the work before the event is complete. A failure says yes. */
    wefft_status (*test_event)(const wf_event *event, bool *is_passed);
    /* Waits until both events are passed. */
    wefft_status (*time_events)(const wf_event *earlier, const wf_event *later, double *seconds);
    /* Valid on a zeroed event. */
    void (*drop_event)(wf_event *event);

    /* Ranges for a profiler, which may overlap. Both may be NULL. */
    uint64_t (*begin_range)(const char *name);
    void (*end_range)(uint64_t range);

    /* Fills `best` with up to `most` shapes for the kernels that the context has compiled, the most
     * promising first, and returns their number: 0 where no kernel has a shape. May be NULL. */
    int (*rank_launch_shapes)(void *context, wf_launch_shape *best, int most);

    /* `bytes` is above zero. The memory is aligned to 256 bytes or more. */
    wefft_status (*allocate)(void *context, size_t bytes, wf_memory *memory);
    /* Waits for the work that still uses the memory. Needs no context, and no enter. */
    void (*release)(wf_memory *memory);
    /* Refuses a user's array that sweeps cannot reach now. `role` names it in the message. Empty
     * arrays come here too, so that a rank without data refuses what the others do. May be NULL. */
    wefft_status (*check_array)(void *context, const void *array, size_t bytes, const char *role);

    /* Prepares a sweep that has chunks. The sweep outlives the result. A plan's sweeps run one
     * after another, and a scratch area keeps nothing from one chunk to the next. */
    wefft_status (*compile)(void *context, const wf_sweep *sweep, void **compiled,
                            size_t *scratch_bytes);
    void (*discard)(void *compiled);
    /* Ends its line of the report with its strategy. May be NULL. */
    void (*print_sweep)(const void *compiled, FILE *file);
    /* Large tables that a compiled sweep holds. May be NULL. */
    size_t (*table_bytes)(const void *compiled);
    /* Runs or enqueues one chunk. sources[i] is the first element of the chunk's source piece i,
     * or without any, of the sweep's source. targets[i] is that of the chunk's piece i, or NULL for
     * WF_ROUTE_SOURCE. Both arrays are reused after the call. In the workspace, buffers and scratch
     * begin at multiples of 256 bytes; the user's arrays are aligned only to their scalar type. */
    wefft_status (*run)(void *compiled, int chunk, void *const *sources, void *const *targets,
                        void *scratch);

    /* Calls `sweeps`, which waits for nothing but its calls of `run`, with the threads for those at
     * the ready. It may be called on another thread. May be NULL. */
    void (*keep_threads)(void *context, void (*sweeps)(void *argument), void *argument);

    /* Graphs pay where no sweep reads more than this. All four calls may be NULL. */
    int64_t most_graph_bytes;
    /* Between these two, `run` adds to a graph and does no work; it fails where it cannot.
     * The result is NULL unless the graph is whole and could be made. */
    wefft_status (*begin_graph)(void *context);
    void *(*end_graph)(void *context, bool is_whole);
    /* Enqueues all that was recorded, or else nothing, and says which. */
    bool (*launch_graph)(void *context, void *graph);
    void (*drop_graph)(void *graph);
} wf_platform;

#endif
