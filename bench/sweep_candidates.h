/* Every combination of the options that the tuner chooses. */
#ifndef BENCH_SWEEP_CANDIDATES_H
#define BENCH_SWEEP_CANDIDATES_H

#include <wefft.h>

typedef struct {
    char words[256];
    double seconds;
} candidate;

/* Collective. Some may turn out not to work. The caller frees the list. */
wefft_status list_candidates(const wefft_problem *problem, candidate **list, int *count);

/* Sets the words to those of the plan's tuned options that are not auto. */
void describe_plan(const wefft_plan *plan, candidate *described);

#endif
