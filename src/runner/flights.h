/* The runs in flight in this process. Ranks may wait for them in different orders, so whoever waits
 * for one advances them all. */
#ifndef WF_RUNNER_FLIGHTS_H
#define WF_RUNNER_FLIGHTS_H

#include "runner/runner.h"

#include <stdatomic.h>

typedef struct wf_flight {
    wf_runner *runner; /* NULL: no run is in flight */
    _Atomic bool is_over;
    bool is_claimed; /* a thread is advancing it */
    struct wf_flight *next;
} wf_flight;

/* Lists a run that has begun, and advances the listed runs. A local team's call may come from a
 * thread that must not call MPI, so here and below it advances no other run; its own never waits.
 */
void wf_flight_begin(wf_flight *flight, wf_runner *runner);

/* Advances every listed run that no other thread is advancing. */
void wf_flights_advance(void);

/* Collective: a whole run, which advances the listed ones while it waits. */
wefft_status wf_run_to_end(wf_runner *runner, wf_run_request request);

/* Opens any collective call of `team` that is no run. If the call may wait for other ranks, they
 * first meet; and then it makes way. It does nothing after MPI_Finalize. */
wefft_status wf_flights_open_call(const wf_team *team, bool may_wait);

/* The halves of that, for a call that has no team yet, or meets in a way of its own.
 *
 * The first advances the listed runs until all ranks are here, since a peer may first wait for a
 * run over some other communicator. The second takes to their end the runs over the team's
 * communicator, and those whose kernels wait for a peer's. All ranks have started them. */
wefft_status wf_flights_meet(MPI_Comm comm);
void wf_flights_make_way(const wf_team *team);

/* Returns the run's status. One that is not over is abandoned. */
wefft_status wf_flight_end(wf_flight *flight);

#endif
