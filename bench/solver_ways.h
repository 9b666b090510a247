/* The ways in which wefft_solvers does a row's work. */
#ifndef BENCH_SOLVER_WAYS_H
#define BENCH_SOLVER_WAYS_H

#include "term_ways.h"
#include "transform.h"

typedef enum {
    ROUND_TRIP,
    CALL_PER_FIELD, /* round trips of a batch's fields, by a plan for one */
    CONVOLVE,
    APPLY,
    THREE_STEPS, /* one way, a plain loop or kernel, and back */
    FFTW_MPI,
    CUFFT /* with kernels that pad and truncate, or that multiply if the peer convolves */
} method;

typedef struct {
    const char *name;
    method how;
    wefft_problem problem;
    wefft_type factor_type;
    bool has_term; /* its work is one of terms.h */

    term_way term;
    transform made;
    wefft_plan *field_plan;
    void *factor;
    double error; /* the largest that verification found */
    entry peer;   /* FFTW's or cuFFT's; not ready if that is missing */
} way;

/* All are collective. A way is destroyed even if its creation failed. Creation verifies. */
wefft_status way_create(way *self);
void way_destroy(way *self);

/* The seconds that the slowest rank needs for one of `trips` in a row, after one untimed. */
double way_time(way *self, int trips);

#endif
