/* GPU memory through CUDA's runtime, which is loaded on first use. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stddef.h>

/* Chooses this rank's GPU. Returns NULL, or why there is none; the rest may then not be called. */
const char *device_open(void);

void *device_allocate(size_t bytes);
void device_free(void *memory);

/* Between any two of host and device, on the default stream. Host memory is done with on return. */
void device_copy(void *to, const void *from, size_t bytes);

void device_wait(void);

/* Sets table.name to the function `name` of a loaded library; true if it is there. */
#define LOAD_FUNCTION(table, library, name) ((*(void **)&(table).name = dlsym(library, #name)))

#endif
