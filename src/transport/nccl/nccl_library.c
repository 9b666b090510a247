/* Loads NCCL, and words its errors. */
#include "transport/nccl/nccl_library.h"

#include "core/loader.h"

wf_nccl_functions wf_nccl;

#define SYMBOL(name) {#name, (void *)&wf_nccl.name, false},
static const wf_symbol symbols[] = {WF_NCCL_FUNCTIONS(SYMBOL){0}};
static wf_library library = {"NCCL", "nccl", NCCL_MAJOR, WF_NCCL_LIBRARY_DIR, symbols, false};

wefft_status wf_nccl_load(wefft_platform platform) {
    WF_TRY(wf_probe_driver(platform));
    return wf_library_load(&library);
}

wefft_status wf_nccl_status(ncclResult_t result, const char *call) {
    if (result == ncclSuccess || result == ncclInProgress)
        return WEFFT_OK;
    const char *detail = wf_nccl.ncclGetLastError(NULL);
    return wf_fail(WEFFT_FAILED, "%s failed: %s%s%s", call, wf_nccl.ncclGetErrorString(result),
                   *detail ? ": " : "", detail);
}

wefft_status wf_nccl_end_group(wefft_status status) {
    ncclResult_t result = wf_nccl.ncclGroupEnd();
    return status == WEFFT_OK ? wf_nccl_status(result, "ncclGroupEnd") : status;
}
