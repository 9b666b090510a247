/* The runs in flight. The lock guards the list and the claims, and is never held during work. */
#include "runner/flights.h"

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

void wf_flight_begin(wf_flight *flight, wf_runner *runner) {
    *flight = (wf_flight){.runner = runner};
    pthread_mutex_lock(&lock);
    *link_to(NULL) = flight;
    pthread_mutex_unlock(&lock);
}

static void advance(wf_flight *flight) {
    wf_runner *runner = flight->runner;
    runner->platform->enter(runner->setup.context);
    bool is_over = wf_run_advance(runner);
    runner->platform->leave(runner->setup.context);
    flight->is_over = is_over;
}

void wf_flights_advance(void) {
    pthread_mutex_lock(&lock);
    for (wf_flight *each = flights; each; each = each->next) {
        if (each->is_claimed || each->is_over)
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
