/* The ranks of the run: their place on a node, their cores, and waiting without using them. */
#ifndef BENCH_RANKS_H
#define BENCH_RANKS_H

#include "failure.h"

/* Collective. */
void survey_ranks(void);

int rank_on_node(void);
int ranks_on_node(void);

/* Gives this rank's OpenMP regions one thread for each rank of the node, on that rank's cores. */
void borrow_cores(void);

/* Ends those threads, so that none spins into another entry's turn. */
void return_cores(void);

/* A barrier in which those that wait sleep. */
void sleep_until_all_arrive(void);

/* Ends the whole run. */
_Noreturn void give_up(const char *action, const char *cause);

/* Passes on the result of an allocation, or gives up. */
void *must_have(void *memory) __attribute__((returns_nonnull));

#endif
