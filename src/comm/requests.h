/* Testing MPI's requests in their order. */
#ifndef WF_COMM_REQUESTS_H
#define WF_COMM_REQUESTS_H

#include "comm/agree.h"

/* Moves *first past the requests before `end` that are complete, or past one that has failed. */
static inline wefft_status wf_pass_completed(MPI_Request *requests, int64_t *first, int64_t end) {
    for (int is_complete = 1; is_complete && *first < end; *first += is_complete) {
        int code = MPI_Test(&requests[*first], &is_complete, MPI_STATUS_IGNORE);
        if (code != MPI_SUCCESS) {
            ++*first;
            return wf_mpi_status(code, "MPI_Test");
        }
    }
    return WEFFT_OK;
}

#endif
