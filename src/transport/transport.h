/* A transport moves pieces between ranks. A plan has up to two: a direct one, through which sweeps
 * store into the memory of their node's ranks, and one that sends messages to all other ranks.
 *
 * For each exchange the runner calls, on both and on every rank:
 *
 *     expect
 *     for each chunk:  may_store until it says yes; the sweep's chunk; stored
 *     finish until it says yes
 *
 * Ranks differ in their number of chunks, and may have none. None of these calls waits for another
 * rank. Each attends only to the pieces and receives of its own route. On a GPU, "done" means that
 * work put on the plan's stream from now on is ordered after it. After a failure the runner goes on
 * calling, so a transport keeps its peers from hanging for as long as it can. All calls are made
 * between the platform's enter and leave. */
#ifndef WF_TRANSPORT_TRANSPORT_H
#define WF_TRANSPORT_TRANSPORT_H

#include "planner/fused_steps.h"
#include "transport/allocation.h"

/* Outlives the transport's state. */
typedef struct {
    const wf_team *team;
    const wf_platform *platform;
    void *context;                /* the platform's */
    const wf_schedule *schedules; /* indexed by wefft_direction */
    char *workspace;
    size_t workspace_bytes;             /* may be 0 */
    const wf_allocation *allocation;    /* that holds the workspace; NULL for the user's memory */
    char *buffers[WF_BUFFERS];          /* WF_FROM and WF_TO are those of the run at hand */
    const wf_allocation *to_allocation; /* that holds WF_TO, under buffers=library */
    bool is_bound; /* all ranks have the arrays of this direction's last bind */
} wf_transport_setup;

typedef struct wf_transport {
    wf_capabilities capabilities;
    /* The memory that serves it best. May be NULL. */
    const wf_allocator *allocator;
    /* It works on no other memory. Then one that sends messages cannot join a direct one. */
    bool needs_allocator;
    /* Each buffer has the same offset in all ranks' workspaces, and they in their allocation. */
    bool is_symmetric;
    /* Under buffers=library, a step's destination may be WF_TO. */
    bool reaches_arrays;
    /* All ranks must put the exchanges of all plans with such a transport in one order. */
    bool keeps_start_order;
    /* Closing it waits for other ranks. On a GPU that is taken for granted. */
    bool waits_to_close;
    /* It sends a GPU's data by way of the host, and so is the rival in check_speed. */
    bool goes_through_host;
    /* Serves halos in its place, if it takes only boxes that tile. May be NULL. */
    const struct wf_transport *for_halos;

    /* Local: why this transport cannot work on this machine, if it cannot. May be NULL. */
    wefft_status (*probe)(wefft_platform platform);
    /* Collective, with an agreed status, after all probes have passed: WEFFT_UNSUPPORTED if it
     * cannot work among these ranks. Comes before any use of the allocator. May be NULL. */
    wefft_status (*check)(const wf_team *team, void *context);
    /* Likewise, after that has passed: WEFFT_UNSUPPORTED if messages by way of the host are faster.
     * May be NULL. */
    wefft_status (*check_speed)(const wf_team *team, void *context);

    /* Collective, with an agreed status. The workspace is there. Whatever the status, *state is
     * passed to close. */
    wefft_status (*open)(const wf_transport_setup *setup, void **state);
    /* Collective while MPI lives. Takes NULL and half-built states. */
    void (*close)(void *state);

    /* Direct transports only: a buffer that a peer exposes, as this process sees it. Asked only
     * after may_store has said yes. */
    char *(*peer_buffer)(void *state, int peer, wf_buffer buffer);
    /* Memory that the transport holds on the platform, beside the workspace. May be NULL. */
    size_t (*extra_bytes)(void *state);
    /* Collective, with an agreed status, and may wait: ties requests to the arrays of the run that
     * is about to begin. The runner calls it when one has moved and all ranks can afford to wait.
     * May be NULL. */
    wefft_status (*bind)(void *state, wefft_direction direction);

    /* This rank's earlier sweeps are done with the step's destination array: peers may fill it. */
    wefft_status (*expect)(void *state, const wf_step *step);
    /* Whether the chunk's pieces may be written now. */
    wefft_status (*may_store)(void *state, const wf_step *step, int chunk, bool *yes);
    wefft_status (*stored)(void *state, const wf_step *step, int chunk);
    /* Whether all receives are in the destination array, and the send buffer is free again. */
    wefft_status (*finish)(void *state, const wf_step *step, bool *yes);
    /* How many leading chunks have all their receives in the destination array; INT_MAX for all.
     * Asked after may_store or finish has said no. May be NULL: then none counts before the end. */
    int (*arrived)(void *state, const wf_step *step);
} wf_transport;

/* For work that goes on after a failure. The later one is the one that the message describes. */
static inline void wf_note(wefft_status *status, wefft_status latest) {
    if (latest != WEFFT_OK)
        *status = latest;
}

/* A step's number says where it stands among the steps of both directions. */
enum { WF_MOST_STEPS = 2 * WF_MOST_FUSED_STEPS };

/* Where a receive's bytes go: from the start of the target if that is its packed_buffer,
 * and else of the workspace. */
static inline int64_t wf_receive_offset(const wf_transport_setup *setup,
                                        const wf_receive *receive) {
    if (receive->packed_buffer == WF_TO)
        return receive->packed_offset;
    return setup->buffers[receive->packed_buffer] - setup->workspace + receive->packed_offset;
}

/* The step of that number, if there is one and it is an exchange; or else NULL. */
static inline const wf_step *wf_exchange_at(const wf_transport_setup *setup, int number) {
    const wf_schedule *schedule = &setup->schedules[number / WF_MOST_FUSED_STEPS];
    int index = number % WF_MOST_FUSED_STEPS;
    return index < schedule->step_count && schedule->steps[index].is_exchange
               ? &schedule->steps[index]
               : NULL;
}

#endif
