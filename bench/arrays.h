/* The arrays of one case. Entries take turns, so those that want one kind of memory share them. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include <wefft.h>

typedef enum {
    MEMORY_PLAIN,    /* from malloc */
    MEMORY_ALIGNED,  /* as FFTW likes it */
    MEMORY_THREADED, /* the same, its pages spread by all the node's threads */
    MEMORY_DEVICE
} memory_kind;

/* Arrays lent for different sides never overlap. */
void *lend_array(memory_kind memory, wefft_side side, size_t bytes);

void free_arrays(void);

/* Overwrites an array with random numbers of size one, at about the speed of a copy. */
void refresh_array(memory_kind memory, bool single, void *array, size_t bytes);

#endif
