/* The calls of one precision that take no communicator. Those that take a plan pass FFTW's plans on
 * to FFTW. The prototypes are in FFTW's headers, with typed pointers. */
#include "plan.h"
#include "precision.h"
#include "real_fftw.h"

#include <string.h>

/* FFTW's own function of that name. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        (__typeof__(&FFTW(name)))require_of_fftw(FFTW_NAME(name), &cache);                         \
    })

_Atomic int planner_threads = 1;

/* A program that has not checked its plan would crash in FFTW without a word. */
static bool serves(const void *plan) {
    if (!plan)
        end_job(FFTW_NAME(execute), "the plan is NULL, so its planner has refused it");
    return is_served(plan);
}

#pragma GCC visibility push(default)

/* FFTW takes a wisdom file only with the same solvers as its writer had, MPI's among them. */
void FFTW(mpi_init)(void) {
    void (*init)(void) =
        find_in_fftw_mpi(FFTW_NAME(mpi_init), FFTW_MPI_FILE, FFTW_NAME(import_wisdom));
    if (init)
        init();
}

void FFTW(mpi_cleanup)(void) {
    void (*cleanup)(void) = find_in_fftw(FFTW_NAME(mpi_cleanup));
    if (!cleanup)
        cleanup = find_in_fftw(FFTW_NAME(cleanup));
    if (cleanup)
        cleanup();
    planner_threads = 1;
}

void FFTW(plan_with_nthreads)(int threads) {
    enum { MOST_THREADS = 1024 };
    void (*tell_fftw)(int) = find_in_fftw(FFTW_NAME(plan_with_nthreads));
    if (tell_fftw)
        tell_fftw(threads);
    planner_threads = threads < 1 ? 1 : threads > MOST_THREADS ? MOST_THREADS : threads;
}

void FFTW(execute)(void *plan) {
    if (serves(plan))
        plan_run_as_planned(plan);
    else
        REAL(execute)(plan);
}

#define EXECUTE_ON_ARRAYS(name)                                                                    \
    void FFTW(name)(void *plan, void *in, void *out) {                                             \
        if (serves(plan))                                                                          \
            plan_run(plan, in, out);                                                               \
        else                                                                                       \
            REAL(name)(plan, in, out);                                                             \
    }

EXECUTE_ON_ARRAYS(mpi_execute_dft)
EXECUTE_ON_ARRAYS(mpi_execute_dft_r2c)
EXECUTE_ON_ARRAYS(mpi_execute_dft_c2r)
EXECUTE_ON_ARRAYS(mpi_execute_r2r)

/* FFTW's manual forbids these on MPI plans, but some of them work there. */
EXECUTE_ON_ARRAYS(execute_dft)
EXECUTE_ON_ARRAYS(execute_dft_r2c)
EXECUTE_ON_ARRAYS(execute_dft_c2r)
EXECUTE_ON_ARRAYS(execute_r2r)

void FFTW(destroy_plan)(void *plan) {
    if (is_served(plan))
        plan_destroy(plan);
    else if (plan)
        REAL(destroy_plan)(plan);
}

/* Three fifths of an FFT's operations are additions. */
void FFTW(flops)(void *plan, double *additions, double *multiplications, double *fused) {
    if (!is_served(plan)) {
        REAL(flops)(plan, additions, multiplications, fused);
        return;
    }
    *additions = 0.6 * plan_operations(plan);
    *multiplications = 0.4 * plan_operations(plan);
    *fused = 0;
}

double FFTW(estimate_cost)(void *plan) {
    return is_served(plan) ? plan_operations(plan) : REAL(estimate_cost)(plan);
}

double FFTW(cost)(void *plan) {
    return is_served(plan) ? plan_operations(plan) : REAL(cost)(plan);
}

void FFTW(fprint_plan)(void *plan, FILE *file) {
    if (is_served(plan))
        fprintf(file, "(wefft: %s)", plan_description(plan));
    else
        REAL(fprint_plan)(plan, file);
}

void FFTW(print_plan)(void *plan) {
    FFTW(fprint_plan)(plan, stdout);
}

char *FFTW(sprint_plan)(void *plan) {
    if (!is_served(plan))
        return REAL(sprint_plan)(plan);
    char *text = NULL;
    return asprintf(&text, "(wefft: %s)", plan_description(plan)) < 0 ? NULL : text;
}

/* Fortran programs mix these older calls with the MPI planners. */
void FORTRAN_77(execute)(void **plan) {
    FFTW(execute)(*plan);
}

void FORTRAN_77(execute_r2r)(void **plan, void *in, void *out) {
    FFTW(execute_r2r)(*plan, in, out);
}

void FORTRAN_77(destroy_plan)(void **plan) {
    FFTW(destroy_plan)(*plan);
}

void FORTRAN_77(plan_with_nthreads)(const int *threads) {
    FFTW(plan_with_nthreads)(*threads);
}

#pragma GCC visibility pop
