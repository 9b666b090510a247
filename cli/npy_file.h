/* Moves each rank's part of an array between a .npy file and a plan's memory. */
#ifndef WEFFT_CLI_NPY_FILE_H
#define WEFFT_CLI_NPY_FILE_H

#include "draft.h"
#include "npy_header.h"
#include "shared_file.h"

typedef struct {
    npy_header header;
    shared_file shared;
    draft unfinished; /* of an output, on rank 0 */
} npy_file;

/* All calls but npy_box are collective. A file starts as zeros, and is closed whatever happened. */
wefft_status npy_open(const char *name, npy_file *file);
wefft_status npy_create(const char *name, wefft_type type, int ndim, const int64_t *shape,
                        npy_file *file);
void npy_close(npy_file *file);

/* This rank's part: one stretch of the file, with the strides of the file's order. */
wefft_box npy_box(const npy_header *header);

/* What the values of a whole file came to as they were read. */
typedef struct {
    long double largest; /* finite magnitude in the file, if reading narrowed its type; else 0 */
    bool is_finite;      /* they all are, as they were stored */
} npy_range;

/* Reads that part into `array` as `type`. */
wefft_status npy_read(const npy_file *file, wefft_plan *plan, wefft_type type, void *array,
                      npy_range *range);

/* Writes that part from `array`, and tells whether all ranks' values are finite. */
wefft_status npy_write(npy_file *file, wefft_plan *plan, const void *array, bool *is_finite);

/* Makes the written file appear under its name. */
wefft_status npy_publish(npy_file *file);

#endif
