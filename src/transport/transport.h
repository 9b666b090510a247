/* A transport moves pieces between ranks. A plan has up to two: a direct one, through which sweeps
 * store into the memory of their node's ranks, and one that sends messages to all other ranks.
 *
 * For each exchange the runner calls, on both and on every rank:
 *
 *     expect
 *     for each chunk:  may_store until it says yes; the sweep's chunk; stored
 *     finish until it says yes
 *
 * None of these waits for another rank. Each attends only to the pieces and arrivals of its own
 * route. On a GPU, "done" means that work put on the plan's stream from now on is ordered after it.
 * After a failure the runner goes on calling, so a transport keeps its peers from hanging for as
 * long as it can. All calls are made between the platform's enter and leave. */
#ifndef WF_TRANSPORT_TRANSPORT_H
#define WF_TRANSPORT_TRANSPORT_H

#include "comm/team.h"
#include "platform/platform.h"

/* Outlives the transport's state. */
typedef struct {
    const wf_team *team;
    void *context;                /* the platform's */
    const wf_schedule *schedules; /* indexed by wefft_direction */
    size_t workspace_bytes;       /* may be 0 */
    size_t buffer_offset[WF_WORKSPACE_BUFFERS];
    char *workspace; /* set by a direct transport's open, and before any other's */
} wf_transport_setup;

typedef struct {
    /* Local: why this transport cannot work on this machine, if it cannot. May be NULL. */
    wefft_status (*probe)(void);

    /* Collective, with an agreed status. A direct transport allocates and owns the workspace; it
     * gives WEFFT_UNSUPPORTED where ranks cannot map each other's, and the plan then turns to
     * messages. Whatever the status, *state is passed to close. */
    wefft_status (*open)(wf_transport_setup *setup, void **state);
    /* Collective while MPI lives. Takes NULL and half-built states. */
    void (*close)(void *state);

    /* Direct transports only: a peer's landing buffer, as this process sees it. */
    char *(*peer_buffer)(void *state, int peer, wf_buffer landing);
    /* Memory that the transport holds on the platform, beside the workspace. May be NULL. */
    size_t (*extra_bytes)(void *state);

    /* This rank's earlier sweeps are done with the step's landing array: peers may fill it. */
    wefft_status (*expect)(void *state, const wf_step *step);
    /* Whether the chunk's pieces may be written now. */
    wefft_status (*may_store)(void *state, const wf_step *step, int chunk, bool *yes);
    wefft_status (*stored)(void *state, const wf_step *step, int chunk);
    /* Whether all arrivals are in the landing array, and the outbox is free again. */
    wefft_status (*finish)(void *state, const wf_step *step, bool *yes);
} wf_transport;

#endif
