/* A plan instance: one way to run a problem, with its platform opened and its transports chosen. A
 * plan has one, and the tuner makes one for each candidate. */
#ifndef WF_RUNNER_INSTANCE_H
#define WF_RUNNER_INSTANCE_H

#include "runner/runner.h"
#include "transport/workspace_reference.h"

/* What the user asked for, once the ranks have agreed on it. The arrays are indexed by wefft_side.
 */
typedef struct {
    wf_team team;
    wf_problem problem;
    wf_given_boxes given[2];
    wf_view given_view[2]; /* this rank's, where boxes are given */
    void *stream;
    wf_operator op;
} wf_request;

enum { WF_PRODUCTS = WF_CALLS_BACK + 1 + WEFFT_MAX_DIMS - WF_CONVOLVES };

/* It points into itself, so it stays where it was made. */
typedef struct {
    wf_team team;          /* the request's, with the node that the options give it */
    wf_global_plan global; /* its options say what was chosen */
    wf_view view[2];       /* by wefft_side */
    const wf_operator *op; /* the request's; NULL if it has none */
    const wf_platform *platform;
    void *context;
    int block_bytes;                     /* see wf_traits */
    const wf_allocator *array_allocator; /* for the arrays and workspaces of users */
    bool in_rounds;                      /* see planner/low_memory.h */
    int rounds;                          /* 0: by rule */
    bool is_dry_run;                     /* the team is imagined, and nothing is opened */
    wf_runner runner;
    wf_runner *products[WF_PRODUCTS]; /* by wf_call from WF_CONVOLVES on; NULL until wanted */
    size_t workspace_bytes;           /* that the runners' common workspace has */
    wf_workspace_reference reference; /* on that */
} wf_instance;

static inline wf_traits wf_instance_traits(const wf_instance *instance) {
    int threads = instance->global.options.threads; /* a dry run leaves auto as it is */
    wf_traits traits =
        instance->platform->traits(instance->global.options.engine, threads ? threads : 1);
    traits.block_bytes = instance->block_bytes;
    return traits;
}

/* Collective, with an agreed status. The options are the same on all ranks, and the request
 * outlives the instance. Whatever the status, that is passed to wf_instance_close. */
wefft_status wf_instance_open(const wf_request *request, const wf_options *options,
                              wf_instance *instance);

/* Local: chooses as wf_instance_open would for rank 0 of so many, with default boxes, on a machine
 * where all transports work. Whatever the status, the instance is passed to wf_instance_close. */
wefft_status wf_instance_open_dry(const wf_global_plan *begun, int ranks, wf_instance *instance,
                                  wf_transport_pair *pair);

/* Collective while MPI lives. Valid on a zeroed instance, and leaves it zeroed. */
void wf_instance_close(wf_instance *instance);

/* Whether that may wait for other ranks. */
bool wf_instance_close_waits(const wf_instance *instance);

/* The bytes that this rank's box spans. */
size_t wf_instance_bytes(const wf_instance *instance, wefft_side side);

/* Collective, with an agreed status: memory for an array, as wefft_allocate gives it. */
wefft_status wf_instance_allocate(const wf_instance *instance, size_t bytes,
                                  wf_allocation **allocation);

/* Collective: one whole run, which advances the pending runs while it waits. `status` says
 * whether this rank's arrays are fit for it. It enters and leaves the platform itself. */
wefft_status wf_instance_run(wf_instance *instance, wefft_direction direction, const void *from,
                             void *to, wefft_status status);

#endif
