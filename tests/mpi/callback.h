/* A spectral callback that multiplies, and checks the tiles that it is given. */
#ifndef TESTS_CALLBACK_H
#define TESTS_CALLBACK_H

#include "field.h"

/* Collective. wefft_convolve_with, along none or one of the axes that the output's boxes have
 * whole, as the seed has it. The factor has the spectrum's type and fields. Each element must be
 * seen once. */
wefft_status convolve_by_callback(MPI_Comm comm, wefft_plan *plan, const void *from,
                                  const field *factor, uint64_t seed, void *to);

#endif
