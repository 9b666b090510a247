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

/* Lists a run that has begun. */
void wf_flight_begin(wf_flight *flight, wf_runner *runner);

/* Advances every listed run that no other thread is advancing. */
void wf_flights_advance(void);

/* Comes before any other collective call of `team`, which may be NULL. It takes to their end the
 * runs that such a call could otherwise block for ever: those over the team's communicator, which a
 * peer may be waiting for, and those whose kernels wait for a peer's. All ranks have started them.
 */
void wf_flights_make_way(const wf_team *team);

bool wf_flights_are_over(void);

/* Whether a listed run has to be over before an unlisted one of this runner may go on. */
bool wf_flights_precede(const wf_runner *runner);

/* Returns the run's status. One that is not over is abandoned. */
wefft_status wf_flight_end(wf_flight *flight);

#endif
