/* The header of NumPy's .npy format, read from and written to memory. No files, and no MPI. */
#ifndef WEFFT_CLI_NPY_HEADER_H
#define WEFFT_CLI_NPY_HEADER_H

#include "npy_values.h"

enum {
    NPY_TEXT_LIMIT = 65535, /* the most that version 1 can state; numbers need under 300 */
    NPY_HEADER_LIMIT = NPY_TEXT_LIMIT + 12,
    NPY_WRITTEN_HEADER_SIZE = 320,
    NPY_COMPLAINT_SIZE = 256
};

typedef struct {
    npy_element element;
    bool fortran_order;
    int ndim;
    int64_t shape[WEFFT_MAX_DIMS];
    int64_t data_offset, file_bytes; /* where the values start and end */
} npy_header;

/* Reads a file's first bytes: all of them, or NPY_HEADER_LIMIT. Accepts only arrays that can be
 * transformed; otherwise returns false, with a complaint that reads on from the file's name. */
bool npy_parse_header(const char *bytes, size_t length, npy_header *header,
                      char complaint[NPY_COMPLAINT_SIZE]);

/* Writes the header of an array in C order, and returns what npy_parse_header would read there. */
npy_header npy_format_header(wefft_type type, int ndim, const int64_t *shape,
                             char bytes[NPY_WRITTEN_HEADER_SIZE]);

#endif
