/* Passing FFTW's own wisdom between ranks, for the program's serial plans. */
#ifndef WEFFT_FFTW_WISDOM_H
#define WEFFT_FFTW_WISDOM_H

#include <mpi.h>

/* The names of one precision's functions. */
typedef struct {
    const char *export_to_string, *import_from_string;
} wisdom_calls;

/* Both are collective, and add to the wisdom that a rank has. */
void gather_wisdom(wisdom_calls calls, MPI_Comm comm);
void broadcast_wisdom(wisdom_calls calls, MPI_Comm comm);

#endif
