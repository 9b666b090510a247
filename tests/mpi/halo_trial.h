/* Runs a halo's plan in both directions, and checks all that the library promises of it. */
#ifndef TESTS_HALO_TRIAL_H
#define TESTS_HALO_TRIAL_H

#include "trial.h"

/* Collective. The values are whole numbers, so fills and sums must be exact, and the sum must be
 * the fill's adjoint exactly. The array starts `shift` bytes after a well aligned address. */
void check_halo(MPI_Comm comm, wefft_plan *plan, const trial *wanted, int turn, size_t shift);

#endif
