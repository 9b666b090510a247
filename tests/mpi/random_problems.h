/* Seeded random trials, around problems that a group draws in its own way. */
#ifndef TESTS_RANDOM_PROBLEMS_H
#define TESTS_RANDOM_PROBLEMS_H

#include "chance.h"

#include <wefft.h>

typedef void problem_drawer(chance *source, wefft_problem *problem);

/* Collective over the world. Runs the command line's count of trials, which draw their boxes,
 * halos, products and options. `draw` fills in the rest of a problem. */
void check_random_trials(problem_drawer *draw);

/* The same for problems of every sort, each with an operator. */
void check_random_operators(void);

#endif
