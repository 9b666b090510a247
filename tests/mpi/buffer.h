/* One rank's array in the platform's memory, with NaN in its gaps and guards on either side. */
#ifndef TESTS_BUFFER_H
#define TESTS_BUFFER_H

#include "field.h"

typedef struct {
    wefft_plan *plan;
    void *memory; /* the platform's, guards included */
    char *image;  /* the same on the host: `memory` itself, or a copy */
    size_t total_bytes, offset;
    uint32_t filler;
    void *pointer; /* what the library is given; NULL if the array has no bytes */
} buffer;

typedef struct {
    double error;    /* relative, in the L2 norm over all ranks */
    uint64_t digest; /* a sum over the elements' bits, indices and seeds, so whatever the split */
} comparison;

/* Collective. The array starts `shift` bytes after a well aligned address. */
wefft_status open_buffer(buffer *array, wefft_plan *plan, size_t bytes, size_t shift);

/* Collective. Takes a buffer that is all zero, or failed to open. */
void close_buffer(buffer *array);

/* Between the image and the platform's memory. All that follows works on the image. */
void upload(const buffer *array);
void download(const buffer *array);

/* The element so many from the pointer. */
static inline char *element_at(const buffer *array, int64_t offset, wefft_type type) {
    return array->image + array->offset + offset * (int64_t)element_bytes(type);
}

void fill_box(const buffer *array, const wefft_box *box, const field *whole);

/* Collective. Expects each element to be right to rounding; those of FIELD_BITS, bit for bit. */
comparison compare_box(MPI_Comm comm, const buffer *array, const wefft_box *box,
                       const field *whole);

/* Puts the filler back in the box's elements. */
void wipe_box(const buffer *array, const wefft_box *box, const field *whole);

/* The same for all between the guards. */
void wipe_array(const buffer *array);

void expect_only_filler(const buffer *array);

uint64_t digest_of_buffer(const buffer *array);

#endif
