/* The runs in flight. The lock guards the list and the claims, and is never held during work. */
#include "runner/flights.h"

#include "comm/agree.h"

#include <pthread.h>

static wf_flight *flights;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t claim_ended = PTHREAD_COND_INITIALIZER;

static wf_flight **link_to(const wf_flight *flight) {
    wf_flight **link = &flights;
    while (*link != flight)
        link = &(*link)->next;
    return link;
}

static void advance(wf_flight *flight) {
    wf_runner *runner = flight->runner;
    runner->setup.platform->enter(runner->setup.context);
    bool is_over = wf_run_advance(runner);
    runner->setup.platform->leave(runner->setup.context);
    flight->is_over = is_over;
}

static bool keeps_start_order(const wf_runner *runner) {
    const wf_transport *messages = runner->transports.of_sort[WF_MESSAGES];
    return messages && messages->keeps_start_order;
}

/* Whether the runner has to wait for a run that is listed before `end`. */
static bool is_held_back(const wf_runner *runner, const wf_flight *end) {
    for (const wf_flight *each = flights; keeps_start_order(runner) && each != end;
         each = each->next)
        if (!each->is_over && keeps_start_order(each->runner))
            return true;
    return false;
}

static bool must_wait_for_flights(const wf_runner *runner) {
    pthread_mutex_lock(&lock);
    bool is_held = is_held_back(runner, NULL);
    pthread_mutex_unlock(&lock);
    return is_held;
}

static bool are_all_over(void) {
    pthread_mutex_lock(&lock);
    const wf_flight *each = flights;
    while (each && each->is_over)
        each = each->next;
    pthread_mutex_unlock(&lock);
    return !each;
}

void wf_flights_advance(void) {
    pthread_mutex_lock(&lock);
    for (wf_flight *each = flights; each; each = each->next) {
        if (each->is_claimed || each->is_over || is_held_back(each->runner, each))
            continue;
        each->is_claimed = true;
        pthread_mutex_unlock(&lock);
        advance(each);
        pthread_mutex_lock(&lock);
        each->is_claimed = false;
        pthread_cond_broadcast(&claim_ended);
    }
    pthread_mutex_unlock(&lock);
}

void wf_flight_begin(wf_flight *flight, wf_runner *runner) {
    *flight = (wf_flight){.runner = runner};
    bool is_local = wf_team_is_local(runner->setup.team);
    if (is_local)
        advance(flight);
    pthread_mutex_lock(&lock);
    *link_to(NULL) = flight;
    pthread_mutex_unlock(&lock);
    if (!is_local)
        wf_flights_advance();
}

/* The run is not listed among the flights, so other threads leave its work to this one. */
wefft_status wf_run_to_end(wf_runner *runner, wf_run_request request) {
    request.may_wait = are_all_over();
    wf_run_begin(runner, &request);
    for (int polls = 0; must_wait_for_flights(runner) || !wf_run_advance(runner); wf_idle(&polls))
        wf_flights_advance();
    return wf_run_status(runner);
}

wefft_status wf_flights_meet(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    WF_TRY(wf_mpi_status(MPI_Ibarrier(comm, &request), "MPI_Ibarrier"));
    for (int polls = 0;; wf_idle(&polls)) {
        int have_met = 0;
        WF_TRY(wf_mpi_status(MPI_Test(&request, &have_met, MPI_STATUS_IGNORE), "MPI_Test"));
        if (have_met)
            return WEFFT_OK;
        wf_flights_advance();
    }
}

static bool is_in_the_way(const wf_team *team) {
    pthread_mutex_lock(&lock);
    const wf_flight *each = flights;
    while (each && (each->is_over || !(keeps_start_order(each->runner) ||
                                       team->shared == each->runner->setup.team->shared)))
        each = each->next;
    pthread_mutex_unlock(&lock);
    return each;
}

void wf_flights_make_way(const wf_team *team) {
    for (int polls = 0; !wf_team_is_local(team) && is_in_the_way(team); wf_idle(&polls))
        wf_flights_advance();
}

wefft_status wf_flights_open_call(const wf_team *team, bool may_wait) {
    if (wf_team_is_local(team) || !wf_mpi_is_alive())
        return WEFFT_OK;
    wefft_status status = may_wait ? wf_flights_meet(team->comm) : WEFFT_OK;
    wf_flights_make_way(team);
    return status;
}

wefft_status wf_flight_end(wf_flight *flight) {
    pthread_mutex_lock(&lock);
    while (flight->is_claimed)
        pthread_cond_wait(&claim_ended, &lock);
    *link_to(flight) = flight->next;
    pthread_mutex_unlock(&lock);
    const wf_runner *runner = flight->runner;
    flight->runner = NULL;
    return wf_run_status(runner);
}
