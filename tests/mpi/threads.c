/* Planning and running from several threads at once, beside an FFTW plan of the program's own. */
#include "groups.h"
#include "trial.h"

#include <pthread.h>

#ifdef HAVE_FFTW
#include <fftw3.h>
#endif

enum { THREADS = 4, PLANS = 8 };

typedef struct {
    pthread_t thread;
    MPI_Comm comm;
    int number;
    bool use_fftw;
} worker;

static void *plan_and_run(void *argument) {
    const worker *self = argument;
    for (int round = 0; round < PLANS; round += settings.every) {
        wefft_problem problem = {.ndim = 3,
                                 .shape = {6 + self->number, 5 + round, 12},
                                 .type = (wefft_type)((self->number + round / 2) % 4),
                                 .options = self->use_fftw && round % 2 ? "engine=fftw" : ""};
        check_trial_on(self->comm, &(trial){.problem = problem});
        text cause = {0};
        problem.shape[1] = -1 - self->number;
        append(&cause, "%d", -1 - self->number);
        wefft_plan *plan = NULL;
        expect_refusal(self->comm, create_plan(self->comm, problem, &plan), WEFFT_INVALID,
                       cause.characters);
    }
    return NULL;
}

static void run_workers(void) {
    worker workers[THREADS];
    bool use_fftw =
        settings.platform == WEFFT_HOST && try_options("engine=fftw") != WEFFT_UNSUPPORTED;
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .use_fftw = use_fftw};
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    }
    int started = 0;
    while (started < THREADS &&
           pthread_create(&workers[started].thread, NULL, plan_and_run, &workers[started]) == 0)
        started++;
    expect(started == THREADS, "a thread did not start");
    for (int i = 0; i < THREADS; i++) {
        if (i < started)
            pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

static void planning_from_threads(void) {
    int level = 0;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE) {
        skip_test("it needs MPI_THREAD_MULTIPLE");
        return;
    }
#ifdef HAVE_FFTW
    fftw_complex values[12] = {0};
    fftw_plan own = fftw_plan_dft_1d(12, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
    run_workers();
    values[1] = 1;
    fftw_execute(own);
    expect(cabs(values[3] + I) < 1e-15, "the program's own FFTW plan no longer works");
    fftw_destroy_plan(own);
#else
    note("  skipped the program's own plan: FFTW was not found");
    run_workers();
#endif
}

const test thread_tests[] = {{"planning_from_threads", planning_from_threads}, {0}};
