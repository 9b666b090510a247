/* Plans that are made under log=on, and what the tuner said of them. */
#ifndef TESTS_TUNED_PLAN_H
#define TESTS_TUNED_PLAN_H

#include "trial.h"

typedef enum { FROM_PROGRAM, FROM_ENVIRONMENT, SOURCES } option_source;

typedef struct {
    wefft_status status;
    text options;
    wefft_box boxes[2];
    uint64_t digest;   /* of the forward result */
    char log[1 << 16]; /* rank 0's, on every rank */
} tuned_plan;

/* Collective. Plans the trial's problem, with few runs unless `words` ask for more, and checks the
 * results of the plan, if there is one. The outcome lasts until the next call. */
const tuned_plan *try_tuning(MPI_Comm comm, trial wanted, option_source source, const char *words);

/* The same, where planning must succeed. */
const tuned_plan *tune(MPI_Comm comm, trial wanted, option_source source, const char *words);

/* A complex array of 12x8x16. */
trial small_cube(const char *options);

/* The first turns whose lines contain `part`. */
int count_trials(const tuned_plan *made, const char *part);

#endif
