/* The runner holds all that a plan needs to run: schedules, compiled sweeps, workspace and
 * transports. All its calls are made between the platform's enter and leave. */
#ifndef WF_RUNNER_RUNNER_H
#define WF_RUNNER_RUNNER_H

#include "comm/calls.h"
#include "planner/lifetimes.h"
#include "runner/backends.h"
#include "runner/graph_cache.h"
#include "runner/stopwatch.h"

enum { WF_IN_USERS_TARGET = -1 };

enum { WF_DIRECT, WF_MESSAGES, WF_TRANSPORT_SORTS };

/* Each may be NULL. */
typedef struct {
    const wf_transport *of_sort[WF_TRANSPORT_SORTS];
} wf_transport_pair;

typedef enum {
    WF_OPENING, /* the handshake that checks everyone's arrays */
    WF_OPENED,
    WF_STEP_BEGINS,
    WF_SWEEPING,
    WF_AWAITING_RECEIVES,
    WF_CLOSING, /* the handshake after sweeps that can fail */
    WF_DONE
} wf_phase;

/* The deferred steps [step, end) of one group, which have yet to be finished. */
typedef struct {
    int64_t group;
    int step, end, chunk;
    char *buffers[WF_BUFFERS]; /* as they were in that group */
} wf_deferred;

typedef struct {
    wf_phase phase;
    wefft_direction direction;
    int call; /* a wf_call */
    int64_t group, task;
    int step, chunk;
    wf_deferred deferred;
    wefft_status status;           /* the first failure */
    char message[WF_MESSAGE_SIZE]; /* and its cause */
    wf_handshake handshake;
} wf_run;

/* What a rank brings to a run. */
typedef struct {
    int call; /* a wf_call */
    const void *from;
    void *to;
    wefft_status status; /* whether these are fit for it */
    bool may_wait;       /* the caller has nothing to do but this run */
} wf_run_request;

typedef struct {
    const void *from, *to;
    bool is_bound;
} wf_persistent_arrays;

/* A workspace, and the transports that are open on it. */
typedef struct {
    bool has_workspace;
    char *workspace;
    const wf_allocation *allocation;
    bool is_open[WF_TRANSPORT_SORTS];
    void *states[WF_TRANSPORT_SORTS];
    wf_persistent_arrays persistent[2]; /* by direction */
} wf_workspace_binding;

typedef struct {
    wf_transport_setup setup;
    wf_job job; /* with a pointwise step, it has the first schedule, and there is no second */
    wf_pointwise_arguments pointwise_arguments;
    wf_schedule schedules[2];
    void *compiled[2][WF_MOST_FUSED_STEPS];         /* by direction and step; NULL without chunks */
    int64_t scratch_offset[2][WF_MOST_FUSED_STEPS]; /* likewise; or WF_IN_USERS_TARGET */
    wf_workspace_layout layout;
    size_t table_bytes;
    void **sources, **targets; /* room for any chunk's, in one block */
    bool has_library_buffers;
    wf_transport_pair transports;

    wf_workspace_binding binding;

    wf_run run;
    wf_stopwatch stopwatch;
    wf_graph_cache graphs;
} wf_runner;

/* Collective, with an agreed status. It makes the schedules and their sweeps, and so learns the
 * workspace's size, but allocates nothing large. Whatever the status, the runner is passed to
 * wf_runner_close. */
wefft_status wf_runner_open(wf_runner *runner, const wf_team *team, const wf_platform *platform,
                            void *context, const wf_planner_input *input, wf_job job,
                            wf_transport_pair transports);

/* The transport whose allocator the workspace should come from, or NULL. */
const wf_transport *wf_memory_owner(wf_transport_pair transports);

/* Collective, with an agreed status. Opens the transports of a runner without a workspace on this
 * workspace, whose allocation may be NULL. After a failure it still has none. */
wefft_status wf_runner_bind_workspace(wf_runner *runner, char *workspace,
                                      const wf_allocation *allocation);

/* Local. Swaps the runner's binding for one of its own that was set aside, or a zeroed one. */
void wf_runner_swap(wf_runner *runner, wf_workspace_binding *aside);

/* Both are collective while MPI lives, and valid on a zeroed runner. */
void wf_runner_unbind_workspace(wf_runner *runner);
void wf_runner_close(wf_runner *runner);

/* What it holds on the platform beside the workspace. */
size_t wf_runner_extra_bytes(const wf_runner *runner);

/* Unless the request's status is a failure, the runner has a workspace. */
void wf_run_begin(wf_runner *runner, const wf_run_request *request);

/* Works until it would have to wait for another rank. Returns whether the run is over. */
bool wf_run_advance(wf_runner *runner);

/* Of a run that is over. Sets this thread's error message again. */
wefft_status wf_run_status(const wf_runner *runner);

#endif
