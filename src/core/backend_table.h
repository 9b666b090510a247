/* The one list of transports and engines. The options, the platforms, the tuner, `wefft info`, the
 * tests and the benchmarks each expand it into what they need.
 *
 * A row has an id, the name that users write, and for each platform that it serves
 * ON_PLATFORM(its table of calls, what it needs). What it needs is the platform alone, or one of
 * the later WF_WITH_ below. The tables are only named here, so any folder may include this. */
#ifndef WF_CORE_BACKEND_TABLE_H
#define WF_CORE_BACKEND_TABLE_H

#include <wefft.h>

/* clang-format off */

/* In the order in which a plan prefers them, so a platform's direct transport is its first. The
 * third column says whether transport=mpi includes it. */
#define WF_TRANSPORTS(ROW, ON_HOST, ON_CUDA)                                                       \
    ROW(SHARED,   "shared",   false, ON_HOST(wf_shared_transport, HOST))                           \
    ROW(IPC,      "ipc",      false, ON_CUDA(wf_ipc_transport, CUDA))                              \
    ROW(P2P,      "p2p",      true,  ON_HOST(wf_p2p_transport, HOST)                               \
                                     ON_CUDA(wf_device_p2p_transport, CUDA_AWARE_MPI))             \
    ROW(NCCL,     "nccl",     false, ON_CUDA(wf_nccl_transport, NCCL))                             \
    ROW(STAGED,   "staged",   true,  ON_CUDA(wf_staged_transport, CUDA))                           \
    ROW(ALLTOALL, "alltoall", true,  ON_HOST(wf_alltoall_transport, HOST)                          \
                                     ON_CUDA(wf_device_alltoall_transport, CUDA_AWARE_MPI))        \
    ROW(DATATYPE, "datatype", true,  ON_HOST(wf_datatype_transport, HOST))                         \
    ROW(RMA,      "rma",      true,  ON_HOST(wf_rma_transport, HOST))                              \
    ROW(NVSHMEM,  "nvshmem",  false, ON_CUDA(wf_nvshmem_transport, NVSHMEM))                       \
    ROW(CUFFTMP,  "cufftmp",  false, ON_CUDA(wf_cufftmp_transport, CUFFTMP))

#define WF_ENGINES(ROW, ON_HOST, ON_CUDA)                                                          \
    ROW(BUILTIN, "builtin", ON_HOST(wf_host_builtin_engine, HOST)                                  \
                            ON_CUDA(wf_builtin_engine, CUDA))                                      \
    ROW(FFTW,    "fftw",    ON_HOST(wf_fftw_engine, FFTW))                                         \
    ROW(CUFFT,   "cufft",   ON_CUDA(wf_cufft_engine, CUDA))

/* clang-format on */

/* Each gives the table's address, or NULL if the build lacks what it needs; and a name for that. */
#define WF_WITH_HOST(table) &(table), "the host"
#define WF_WITH_CUDA_AWARE_MPI WF_WITH_CUDA /* whether MPI is, shows only at run time */

#ifdef WF_HAVE_FFTW
#define WF_WITH_FFTW(table) &(table), "FFTW"
#else
#define WF_WITH_FFTW(table) NULL, "FFTW"
#endif

#ifdef WF_HAVE_CUDA
#define WF_WITH_CUDA(table) &(table), "CUDA"
#else
#define WF_WITH_CUDA(table) NULL, "CUDA"
#endif

#ifdef WF_HAVE_NCCL
#define WF_WITH_NCCL(table) &(table), "NCCL"
#else
#define WF_WITH_NCCL(table) NULL, "NCCL"
#endif

#ifdef WF_HAVE_NVSHMEM
#define WF_WITH_NVSHMEM(table) &(table), "NVSHMEM"
#else
#define WF_WITH_NVSHMEM(table) NULL, "NVSHMEM"
#endif

#ifdef WF_HAVE_CUFFTMP
#define WF_WITH_CUFFTMP(table) &(table), "cuFFTMp or NVSHMEM"
#else
#define WF_WITH_CUFFTMP(table) NULL, "cuFFTMp or NVSHMEM"
#endif

/* For a column that an expansion has no use for. */
#define WF_SKIP(...)

#define WF_TRANSPORT_ID(id, ...) WF_TRANSPORT_##id,
#define WF_ENGINE_ID(id, ...) WF_ENGINE_##id,
typedef enum { WF_TRANSPORTS(WF_TRANSPORT_ID, , ) WF_TRANSPORT_COUNT } wf_transport_id;
typedef enum { WF_ENGINE_AUTO, WF_ENGINES(WF_ENGINE_ID, , ) WF_ENGINE_COUNT } wf_engine_id;

/* What a row says, whatever the build holds. */
typedef struct {
    const char *name;
    bool is_mpi;
    const char *needs[2]; /* by wefft_platform, as the row spells it; NULL where it does not run */
} wf_backend_row;

#define WF_TRANSPORT_ROW(id, name, is_mpi, platforms) {name, is_mpi, {platforms}},
#define WF_ENGINE_ROW(id, name, platforms) {name, false, {platforms}},
#define WF_HOST_NEEDS(table, needs) [WEFFT_HOST] = #needs,
#define WF_CUDA_NEEDS(table, needs) [WEFFT_CUDA] = #needs,

static inline const wf_backend_row *wf_transport_row(int id) {
    static const wf_backend_row rows[] = {
        WF_TRANSPORTS(WF_TRANSPORT_ROW, WF_HOST_NEEDS, WF_CUDA_NEEDS)};
    return &rows[id];
}

/* That of WF_ENGINE_AUTO runs nowhere. */
static inline const wf_backend_row *wf_engine_row(int id) {
    static const wf_backend_row rows[] = {{.name = "auto"},
                                          WF_ENGINES(WF_ENGINE_ROW, WF_HOST_NEEDS, WF_CUDA_NEEDS)};
    return &rows[id];
}

#endif
