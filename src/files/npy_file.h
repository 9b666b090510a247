/* Saves a distributed array as one .npy file, and loads it. */
#ifndef WF_FILES_NPY_FILE_H
#define WF_FILES_NPY_FILE_H

#include "files/transfer.h"

/* Both are collective, with an agreed status. The file has a first axis for the fields if
 * `has_field_axis`; for one field, loading takes either. It takes another type if it `converts`. */
wefft_status wf_npy_save(const wf_distributed_array *values, bool has_field_axis, const char *path);
wefft_status wf_npy_load(const wf_distributed_array *values, bool has_field_axis, bool converts,
                         const char *path);

#endif
