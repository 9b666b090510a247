/* NVSHMEM's library, its start and its symmetric heap, for the nvshmem and cufftmp transports.
 *
 * A process has one set of PEs at a time. It lives as long as a plan or an allocation over any
 * communicator that has joined it. */
#ifndef WF_TRANSPORT_NVSHMEM_NVSHMEM_HEAP_H
#define WF_TRANSPORT_NVSHMEM_NVSHMEM_HEAP_H

#include "cuda/driver/device.h"
#include "transport/allocation.h"
#include "transport/nvshmem/nvshmem_api.h"

#define WF_NVSHMEM_FUNCTIONS(F)                                                                    \
    F(nvshmemx_get_uniqueid)                                                                       \
    F(nvshmemx_set_attr_uniqueid_args)                                                             \
    F(nvshmemx_hostlib_init_attr)                                                                  \
    F(nvshmemx_hostlib_finalize)                                                                   \
    F(nvshmemx_init_status)                                                                        \
    F(nvshmem_my_pe)                                                                               \
    F(nvshmem_n_pes)                                                                               \
    F(nvshmem_malloc)                                                                              \
    F(nvshmem_free)                                                                                \
    F(nvshmemx_putmem_nbi_on_stream)                                                               \
    F(nvshmemx_quiet_on_stream)                                                                    \
    F(nvshmemx_sync_all_on_stream)                                                                 \
    F(nvshmemx_barrier_all_on_stream)

typedef struct {
    WF_NVSHMEM_FUNCTIONS(WF_FUNCTION_MEMBER)
    /* While a team has joined: the stream for all work, since no two barriers may run at once. */
    CUstream stream;
    /* Likewise: a symmetric address. Distances from it mean the same on every PE. */
    char *origin;
} wf_nvshmem_table;

extern wf_nvshmem_table wf_nvshmem;

/* As wf_transport's probe and check. After those, each rank of the team is the PE of its number. */
wefft_status wf_nvshmem_load(wefft_platform platform);
wefft_status wf_nvshmem_join(const wf_team *team, void *context);

/* Every rank gets as much as the one that asks for most. */
extern const wf_allocator wf_symmetric_allocator;

#endif
