/* The ranks of the run: their place on a node, their cores, and waiting without using them. */
#ifndef BENCH_RANKS_H
#define BENCH_RANKS_H

#include "failure.h"

#include <sys/types.h>

/* Collective. Unbound ranks that have just one core for each are bound to them. */
void survey_ranks(void);

int rank_on_node(void);
int ranks_on_node(void);

/* Gives this rank's OpenMP regions one thread for each rank of the node, on that rank's cores. The
 * calling thread may use them all, so that libraries see them, and threads that it starts too. */
void borrow_cores(void);

/* Puts the calling thread back on this rank's core, lest it share one with a thread that it waits
 * for. It may still use them all: OpenMP replaces threads when a region is smaller than the last,
 * and the new ones inherit its cores. */
void visit_own_core(void);

/* Waits until those threads sleep, so that none spins into another entry's turn. */
void return_cores(void);

/* Moves a thread of this process (0: the caller) to the cores of a rank of the node. */
void lend_cores(int rank, pid_t thread);

/* Collective. The other ranks sleep until rank 0 calls it too. */
void sleep_until_rank_0_arrives(void);

/* Ends the whole run. */
_Noreturn void give_up(const char *action, const char *cause);

/* Passes on the result of an allocation, or gives up. */
void *must_have(void *memory) __attribute__((returns_nonnull));

#endif
