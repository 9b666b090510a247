/* Puts this rank to sleep at random moments. */
#include "naps.h"

#include "../mpi/chance.h"
#include "../mpi/harness.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>

enum { MICROSECONDS_BETWEEN_NAPS = 900, LONGEST_NAP = 100 };

static _Atomic uint64_t naps;

static void nap(int signal_number) {
    (void)signal_number;
    nanosleep(&(struct timespec){.tv_nsec = (long)(scramble(++naps) % LONGEST_NAP) * 1000}, NULL);
}

/* A timer's signal stops the rank wherever it is, even between two stores. */
static void nap_every(int microseconds) {
    struct timeval period = {.tv_usec = microseconds};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = nap, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static uint64_t first_nap(void) {
    return (uint64_t)rank_in(MPI_COMM_WORLD) << 32;
}

void begin_naps(void) {
    naps = first_nap();
    nap_every(MICROSECONDS_BETWEEN_NAPS + 37 * rank_in(MPI_COMM_WORLD));
}

void end_naps(void) {
    nap_every(0);
    expect(naps > first_nap(), "the rank was never delayed");
}
