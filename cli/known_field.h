/* A pseudo-random field whose spectrum is known in closed form, to verify transforms of any size.
 *
 * The field depends on the problem's shape and type alone, and no element of it or of its spectrum
 * is zero by design. Kinds may be Fourier or none. Memory is the host's, and a box may have any
 * strides (all zero: dense), so the layouts of other libraries can be checked too. */
#ifndef WEFFT_CLI_KNOWN_FIELD_H
#define WEFFT_CLI_KNOWN_FIELD_H

#include <wefft.h>

/* Writes the box's part of the input. Returns false if memory runs out. */
bool known_field_fill(const wefft_problem *problem, const wefft_box *box, void *memory);

/* Collective. The relative L2 distance, over all ranks' boxes, from what the problem's norm gives:
 * for WEFFT_OUT after forward, for WEFFT_IN after forward and backward. NaN if memory runs out. */
double known_field_error(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                         const wefft_box *box, const void *memory);

/* The largest error that counts as right: some ten times what rounding gives a good transform. */
double known_field_tolerance(const wefft_problem *problem);

#endif
