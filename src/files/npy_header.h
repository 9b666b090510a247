/* The header of NumPy's .npy format, read from and written to memory. No files, and no MPI. */
#ifndef WF_FILES_NPY_HEADER_H
#define WF_FILES_NPY_HEADER_H

#include "files/npy_values.h"

enum {
    WF_NPY_AXES = WEFFT_MAX_DIMS + 1, /* one more, for fields */
    WF_NPY_TEXT_LIMIT = 65535, /* the most that version 1 can state; numbers need under 300 */
    WF_NPY_HEADER_LIMIT = WF_NPY_TEXT_LIMIT + 12,
    WF_NPY_WRITTEN_HEADER_SIZE = 320,
    WF_NPY_COMPLAINT_SIZE = 256
};

typedef struct {
    wf_npy_element element;
    bool fortran_order;
    int ndim;
    int64_t shape[WF_NPY_AXES];
    int64_t data_offset, file_bytes; /* where the values start and end */
} wf_npy_header;

/* Reads a file's first bytes: all of them, or WF_NPY_HEADER_LIMIT. Accepts only arrays that can be
 * transformed; otherwise returns false, with a complaint that reads on from the file's name. */
bool wf_npy_parse_header(const char *bytes, size_t length, wf_npy_header *header,
                         char complaint[WF_NPY_COMPLAINT_SIZE]);

/* Writes the header of an array in C order, and returns what wf_npy_parse_header would read there.
 */
wf_npy_header wf_npy_format_header(wefft_type type, int ndim, const int64_t *shape,
                                   char bytes[WF_NPY_WRITTEN_HEADER_SIZE]);

#endif
