/* GPU memory and kernels, through CUDA's driver and NVRTC, which are loaded on first use. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include <stddef.h>
#include <stdint.h>

/* Chooses this rank's GPU. Returns NULL, or why there is none; the rest may then not be called. */
const char *device_open(void);

void *device_allocate(size_t bytes);
void device_free(void *memory);

/* Between any two of host and device, on the default stream. Host memory is done with on return. */
void device_copy(void *to, const void *from, size_t bytes);

void device_wait(void);

/* A kernel that streams through memory has each thread move PER_THREAD elements. Kernels see both
 * of these as macros. */
enum { BLOCK_THREADS = 256, PER_THREAD = 4 };

/* The files of kernels/, as text. */
extern const char known_field_kernel[], multiply_kernel[], resize_spectrum_kernel[], terms_kernel[];

/* Launches the source's function `kernel`, which takes one structure, on the default stream. It is
 * compiled once for each set of definitions, which are NVRTC's options with spaces between them. */
void device_launch(const char *source, const char *definitions, int64_t blocks, void *argument);

static inline int64_t streaming_blocks(int64_t elements) {
    int64_t per_block = (int64_t)BLOCK_THREADS * PER_THREAD;
    return (elements + per_block - 1) / per_block;
}

#endif
