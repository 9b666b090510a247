/* A slow link, counted in polls and not in time. */
#ifndef TESTS_OVERLAP_H
#define TESTS_OVERLAP_H

#include <stdbool.h>

/* For each MPI_Test: whether it is to say no without looking. */
bool link_holds_back(void);

#endif
