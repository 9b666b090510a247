/* NCCL, as a table of functions that is loaded on first use. */
#ifndef WF_TRANSPORT_NCCL_NCCL_LIBRARY_H
#define WF_TRANSPORT_NCCL_NCCL_LIBRARY_H

#include "cuda/driver/libraries.h"

#include <nccl.h>

#define WF_NCCL_FUNCTIONS(F)                                                                       \
    F(ncclGetVersion)                                                                              \
    F(ncclGetErrorString)                                                                          \
    F(ncclGetLastError)                                                                            \
    F(ncclGetUniqueId)                                                                             \
    F(ncclCommInitRankConfig)                                                                      \
    F(ncclCommGetAsyncError)                                                                       \
    F(ncclCommDestroy)                                                                             \
    F(ncclCommAbort)                                                                               \
    F(ncclMemAlloc)                                                                                \
    F(ncclMemFree)                                                                                 \
    F(ncclCommRegister)                                                                            \
    F(ncclCommDeregister) F(ncclGroupStart) F(ncclGroupEnd) F(ncclSend) F(ncclRecv)

typedef struct {
    WF_NCCL_FUNCTIONS(WF_FUNCTION_MEMBER)
} wf_nccl_functions;

extern wf_nccl_functions wf_nccl;

/* The transport's probe. */
wefft_status wf_nccl_load(wefft_platform platform);

/* A call that is still in progress has not failed. */
wefft_status wf_nccl_status(ncclResult_t result, const char *call);

#define WF_NCCL(function, ...) wf_nccl_status(wf_nccl.function(__VA_ARGS__), #function)

/* Ends a group whose calls came to `status`. */
wefft_status wf_nccl_end_group(wefft_status status);

#endif
