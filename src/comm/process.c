/* Whether this process can still communicate. */
#include "comm/process.h"

#include <pthread.h>

static bool is_inherited;
static _Atomic bool has_ended;
static _Thread_local bool thread_is_alone;

bool wf_mpi_is_running(void) {
    if (is_inherited)
        return false;
    int is_initialized = 0;
    int is_finalized = 0;
    MPI_Initialized(&is_initialized);
    MPI_Finalized(&is_finalized);
    return is_initialized && !is_finalized;
}

bool wf_mpi_is_alive(void) {
    return !has_ended && !thread_is_alone && wf_mpi_is_running();
}

void wf_mpi_set_alone(bool is_alone) {
    thread_is_alone = is_alone;
}

void wf_mpi_note_end(void) {
    has_ended = true;
}

static void note_fork(void) {
    is_inherited = true;
}

static void register_fork_handler(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

void wf_mpi_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
}

bool wf_mpi_is_inherited(void) {
    return is_inherited;
}
