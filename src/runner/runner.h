/* The runner holds all that a plan needs to run: schedules, compiled sweeps, workspace and
 * transports. All its calls are made between the platform's enter and leave. */
#ifndef WF_RUNNER_RUNNER_H
#define WF_RUNNER_RUNNER_H

#include "comm/handshake.h"
#include "planner/legs.h"
#include "runner/backends.h"

typedef struct {
    const wf_transport *table; /* NULL: none */
    void *state;
} wf_open_transport;

typedef enum {
    WF_OPENING, /* the handshake that checks everyone's arrays */
    WF_STEP_BEGINS,
    WF_SWEEPING,
    WF_ARRIVING,
    WF_CLOSING, /* the handshake after sweeps that can fail */
    WF_DONE
} wf_phase;

typedef struct {
    wf_phase phase;
    wefft_direction direction;
    char *buffers[WF_BUFFERS];
    int step, chunk;
    wefft_status status;           /* the first failure */
    char message[WF_MESSAGE_SIZE]; /* and its cause */
    wf_handshake handshake;
} wf_run;

enum { WF_DIRECT, WF_MESSAGES };

typedef struct {
    const wf_platform *platform;
    wf_transport_setup setup;
    wf_schedule schedules[2];
    void *compiled[2][WF_MOST_LEGS]; /* by direction and step; NULL without chunks */
    bool borrows[2][WF_MOST_LEGS];   /* likewise: its scratch lies in the user's target */
    wf_open_transport transports[2]; /* WF_DIRECT and WF_MESSAGES */
    wf_memory own_workspace;         /* unless a direct transport owns it */
    size_t scratch_offset, table_bytes;
    void **targets; /* room for any chunk's */
    double paging_seconds;
    wf_run run;
} wf_runner;

/* Collective, with an agreed status. It fills in the input's direct ranks. Whatever the status,
 * the runner is passed to wf_runner_close. WEFFT_UNSUPPORTED may mean that the direct transport
 * cannot work here. */
wefft_status wf_runner_open(wf_runner *runner, const wf_team *team, const wf_platform *platform,
                            void *context, wf_planner_input input, wf_transport_pair transports);

/* Collective while MPI lives. Valid on a zeroed runner. */
void wf_runner_close(wf_runner *runner);

size_t wf_runner_bytes(const wf_runner *runner);

/* Begins a run. `status` says whether this rank's arrays are fit for it. */
void wf_run_begin(wf_runner *runner, wefft_direction direction, const void *from, void *to,
                  wefft_status status);

/* Works until it would have to wait for another rank. Returns whether the run is over. */
bool wf_run_advance(wf_runner *runner);

/* Of a run that is over. Sets this thread's error message again. */
wefft_status wf_run_status(const wf_runner *runner);

#endif
