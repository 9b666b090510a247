/* How one rank's failure becomes everyone's. */
#include "comm/agree.h"

#include "comm/handshake.h"

/* No plan has this tag. */
enum { AGREEMENT_TAG = 0 };

wefft_status wf_agree_everywhere(MPI_Comm comm, wefft_status status) {
    wf_handshake handshake;
    wf_handshake_begin(&handshake, comm, AGREEMENT_TAG, status, 0, 0);
    for (int polls = 0; !wf_handshake_test(&handshake);)
        wf_idle(&polls);
    return wf_handshake_result(&handshake);
}

wefft_status wf_mpi_status(int code, const char *call) {
    if (code == MPI_SUCCESS)
        return WEFFT_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return wf_fail(WEFFT_FAILED, "%s failed: %s", call, text);
}
