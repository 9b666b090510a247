/* Progress of this process's pending runs: those that were started and not yet waited for. Ranks
 * may wait for them in different orders, so whoever waits for one advances them all. */
#ifndef WF_RUNNER_PROGRESS_H
#define WF_RUNNER_PROGRESS_H

#include "runner/runner.h"

#include <stdatomic.h>

/* The memory from an array's first element to its last. */
typedef struct {
    const void *address;
    size_t bytes;
    bool has_gaps;
} wf_span;

typedef struct {
    wf_span read, written;
} wf_accesses;

typedef struct wf_pending_run {
    wf_runner *runner; /* NULL: no run is pending */
    wf_accesses arrays;
    _Atomic bool is_over;
    bool is_claimed; /* a thread is advancing it */
    struct wf_pending_run *next;
} wf_pending_run;

/* Lists a run that has begun, and advances the listed runs. A local team's call may come from a
 * thread that must not call MPI, so here and below it advances no other run. One rank's run never
 * waits. */
void wf_progress_begin(wf_pending_run *pending, wf_runner *runner, wf_accesses arrays);

/* Whether a run on these arrays and a listed one would race. Arrays with gaps may interleave, so
 * they count only where an element is certain to be common. */
bool wf_progress_race_with(const wf_accesses *arrays);

/* Takes to their end the listed runs that use this memory. It does nothing after MPI_Finalize. */
void wf_progress_vacate(wf_span memory);

/* Advances every listed run that no other thread is advancing. */
void wf_progress_advance(void);

/* Collective: a whole run, which advances the listed ones while it waits. */
wefft_status wf_run_to_end(wf_runner *runner, wf_run_request request);

/* Collective: the opening handshake of a call that is no run, or of one that this rank cannot make.
 * It advances the listed runs until all ranks are here, since a peer may first wait for one of
 * them. If all are fit for the call, it makes way. */
wefft_status wf_progress_open_call(const wf_team *team, int call, wefft_status status);

/* The same for a call that needs no answer; see wf_call_post. It does not make way. */
void wf_progress_post_call(const wf_team *team, int call, wefft_status status);

/* Takes to their end the runs over the team's communicator, and those whose kernels wait for a
 * peer's. All ranks have started them. It does nothing after MPI_Finalize. */
void wf_progress_make_way(const wf_team *team);

/* Collective: advances the listed runs until all ranks of a communicator without a team are here.
 */
wefft_status wf_progress_meet(MPI_Comm comm);

/* From now on, MPI_Finalize takes the listed runs to their end, and leaves all communicators. */
void wf_progress_watch_finalize(void);

/* Returns the run's status. One that is not over is abandoned. */
wefft_status wf_progress_end(wf_pending_run *pending);

#endif
