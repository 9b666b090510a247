/* Comparing the bits of one problem's results across settings. */
#ifndef TESTS_SAME_BITS_H
#define TESTS_SAME_BITS_H

#include "trial.h"

/* Each trial, under the built-in engine, must give the bits of the first. */
void compare_trials(const trial *trials, int count);

/* Each field of the batch must have the bits that it has alone. */
void compare_with_single_fields(wefft_problem problem, int ranks);

/* If so, it skips the test. */
bool lacks_the_engine(void);

#endif
