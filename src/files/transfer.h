/* Moves an array between the ranks' boxes and a .npy file. */
#ifndef WF_FILES_TRANSFER_H
#define WF_FILES_TRANSFER_H

#include "comm/team.h"
#include "files/descriptor.h"
#include "geometry/layout.h"
#include "host/sweep/copy.h"

typedef struct {
    const wf_team *team;
    const wf_layout *layout;
    const int64_t *shape; /* of one field, as the layout takes it */
    int ndim;
    int64_t fields;
    wefft_type type;
    wf_array array; /* this rank's, on the host; it holds all fields of its region */
} wf_distributed_array;

/* Collective, but the status is this rank's own. The header has the array's shape, after any axis
 * of the fields. A rank that has a part to transfer opens `path`, unless `file` is open already. */
wefft_status wf_transfer_values(const wf_distributed_array *values, const wf_npy_header *header,
                                wf_file *file, const char *path);

/* Collective, with an agreed status. Reads the file for its largest finite magnitude, and leaves
 * the array alone. The file's type is one that wf_npy_narrows. */
wefft_status wf_find_largest(const wf_distributed_array *values, const wf_npy_header *header,
                             wf_file *file, long double *largest);

#endif
