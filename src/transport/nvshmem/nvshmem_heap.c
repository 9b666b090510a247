/* Starts and ends NVSHMEM, and allocates from its heap. NVSHMEM answers most misuse by ending the
 * process, or on some PEs only, so all that can be is checked beforehand. */
#include "transport/nvshmem/nvshmem_heap.h"

#include "comm/agree.h"
#include "core/loader.h"
#include "core/sizes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 512, HEAP_GROWTH = 512 << 20 }; /* NVSHMEM's defaults */

/* What a start may take: a heap of the default size if that is fixed, and NVSHMEM's own share. */
enum { START_BYTES = 3 * HEAP_GROWTH };

wf_nvshmem_table wf_nvshmem;

#define SYMBOL(name) {#name, (void *)&wf_nvshmem.name, false},
static const wf_symbol symbols[] = {WF_NVSHMEM_FUNCTIONS(SYMBOL){0}};
static wf_library library = {
    "NVSHMEM", "nvshmem_host", NVSHMEM_VENDOR_MAJOR_VERSION, WF_NVSHMEM_LIBRARY_DIR,
    symbols,   false};

static struct {
    nvshmemx_uniqueid_t id; /* of the last set that was started here; zero for the program's own */
    CUcontext context;
    int teams, starts;
    bool has_failed;           /* its own start did, which cannot be undone or repeated */
    int64_t bytes, most_bytes; /* allocated now, and ever: the heap never shrinks */
} set;

/* Held from joining to the verdict. It is only tried, since threads may come in any order. */
static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;

wefft_status wf_nvshmem_load(wefft_platform platform) {
    WF_TRY(wf_probe_driver(platform));
    return wf_library_load(&library);
}

/* ---- The set of PEs ---- */

/* Where NVSHMEM is up on any rank, it must be up on all, with these ranks as its PEs. */
static wefft_status check_fit(const wf_team *team, const wf_device *device, bool *is_up) {
    int state = wf_nvshmem.nvshmemx_init_status();
    int is_up_anywhere = state != NVSHMEM_STATUS_NOT_INITIALIZED;
    nvshmemx_uniqueid_t first = set.id;
    int code = MPI_Allreduce(MPI_IN_PLACE, &is_up_anywhere, 1, MPI_INT, MPI_LOR, team->comm);
    WF_TRY(wf_mpi_status(code, "MPI_Allreduce"));
    WF_TRY(wf_mpi_status(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, team->comm), "MPI_Bcast"));
    *is_up = is_up_anywhere;
    if (set.has_failed)
        return wf_fail(WEFFT_UNSUPPORTED, "NVSHMEM has failed to start in this process before");
    if (*is_up &&
        (state == NVSHMEM_STATUS_NOT_INITIALIZED ||
         memcmp(first.internal, set.id.internal, sizeof first.internal) != 0 ||
         wf_nvshmem.nvshmem_n_pes() != team->size || wf_nvshmem.nvshmem_my_pe() != team->rank))
        return wf_fail(WEFFT_UNSUPPORTED,
                       "NVSHMEM serves one set of ranks in a process, and is in use for another "
                       "set or order than this communicator's");
    if (set.teams > 0 && set.context != device->context)
        return wf_fail(WEFFT_UNSUPPORTED, "NVSHMEM is in use on another GPU or CUDA context");
    return WEFFT_OK;
}

static wefft_status call_status(int code, const char *call) {
    if (code == 0)
        return WEFFT_OK;
    return wf_fail(WEFFT_UNSUPPORTED,
                   "NVSHMEM cannot start: %s failed with error %d (NVSHMEM_DEBUG=INFO says more)",
                   call, code);
}

/* A unique identifier, unlike an MPI communicator, serves whichever MPI NVSHMEM was built for. */
static wefft_status share_identifier(const wf_team *team, nvshmemx_init_attr_t *attributes) {
    set.id = (nvshmemx_uniqueid_t)NVSHMEMX_UNIQUEID_INITIALIZER;
    int code = team->rank == 0 ? wf_nvshmem.nvshmemx_get_uniqueid(&set.id) : 0;
    WF_TRY(wf_agree(team->comm, call_status(code, "nvshmemx_get_uniqueid")));
    WF_TRY(wf_mpi_status(MPI_Bcast(&set.id, sizeof set.id, MPI_BYTE, 0, team->comm), "MPI_Bcast"));
    code = wf_nvshmem.nvshmemx_set_attr_uniqueid_args(team->rank, team->size, &set.id, attributes);
    return call_status(code, "nvshmemx_set_attr_uniqueid_args");
}

/* NVSHMEM counts its starts, so one that is up already just gains a holder. */
static wefft_status start_here(nvshmemx_init_attr_t *attributes) {
    int code = wf_nvshmem.nvshmemx_hostlib_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, attributes);
    WF_TRY(call_status(code, "nvshmemx_hostlib_init_attr"));
    if (wf_nvshmem.nvshmemx_init_status() < NVSHMEM_STATUS_IS_INITIALIZED)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "NVSHMEM cannot start on this GPU (NVSHMEM_DEBUG=INFO says more)");
    return WEFFT_OK;
}

/* NVSHMEM 3.4 adds an exit handler at each start, and the second one crashes if it is still up.
 * This runs before them. Past MPI_Finalize all ranks are on their way here, so it may wait for
 * them. */
static void end_at_exit(void) {
    if (wf_mpi_is_alive() || wf_cuda.cuCtxPushCurrent(set.context) != CUDA_SUCCESS)
        return;
    while (wf_nvshmem.nvshmemx_init_status() >= NVSHMEM_STATUS_IS_INITIALIZED)
        wf_nvshmem.nvshmemx_hostlib_finalize();
    CUcontext popped = NULL;
    wf_cuda.cuCtxPopCurrent(&popped);
}

/* A start on a full GPU would be the process's last, so the memory is tried first. */
static wefft_status check_room_to_start(const wf_team *team, const wf_device *device) {
    wf_memory trial = {0};
    wefft_status status = wf_agree(team->comm, wf_device_allocate(device, START_BYTES, &trial));
    wf_device_release(&trial);
    return status;
}

static wefft_status start_library(const wf_team *team, const wf_device *device, bool is_up) {
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    if (!is_up) {
        WF_TRY(check_room_to_start(team, device));
        WF_TRY(wf_agree(team->comm, share_identifier(team, &attributes)));
    }
    set.has_failed = true;
    WF_TRY(wf_agree(team->comm, start_here(&attributes)));
    set.has_failed = false;
    set.context = device->context;
    set.bytes = set.most_bytes = 0;
    if (!is_up && ++set.starts > 1)
        (void)atexit(end_at_exit);
    return WEFFT_OK;
}

static void end_library(void) {
    wf_nvshmem.nvshmemx_hostlib_finalize();
    if (wf_nvshmem.nvshmemx_init_status() == NVSHMEM_STATUS_NOT_INITIALIZED)
        set.id = (nvshmemx_uniqueid_t){0};
}

static wefft_status take_origin(const wf_team *team) {
    wf_nvshmem.origin = wf_nvshmem.nvshmem_malloc(ALIGNMENT);
    wefft_status status =
        wf_agree(team->comm, wf_nvshmem.origin ? WEFFT_OK : wf_out_of_memory("NVSHMEM's heap"));
    if (status != WEFFT_OK)
        end_library();
    return status;
}

static wefft_status start(const wf_team *team, const wf_device *device, bool is_up) {
    CUstream stream = NULL;
    wefft_status status = wf_agree(team->comm, wf_create_exchange_stream(&stream));
    if (status == WEFFT_OK)
        status = start_library(team, device, is_up);
    if (status == WEFFT_OK)
        status = take_origin(team);
    if (status == WEFFT_OK)
        wf_nvshmem.stream = stream;
    else if (stream)
        wf_cuda.cuStreamDestroy(stream);
    return status;
}

/* Freeing and ending are barriers. After MPI_Finalize they are left to the end of the process. */
static bool enter_to_free(void) {
    if (!wf_mpi_is_alive() || wf_cuda.cuCtxPushCurrent(set.context) != CUDA_SUCCESS)
        return false;
    wf_cuda.cuCtxSynchronize();
    return true;
}

/* A team that is left alone counts for good, so all ranks know that the set is still up. */
static void leave_set(void *value) {
    (void)value;
    if (!wf_mpi_is_alive() || --set.teams > 0 || !enter_to_free())
        return;
    wf_nvshmem.nvshmem_free(wf_nvshmem.origin);
    end_library();
    wf_cuda.cuStreamDestroy(wf_nvshmem.stream);
    wf_cuda.cuCtxPopCurrent(&set.context);
}

static wefft_status join_set(const wf_team *team, const wf_device *device) {
    wf_attachment *attachment = wf_team_attachment(team, WF_ATTACHED_NVSHMEM);
    bool is_up = false;
    WF_TRY(wf_agree(team->comm, check_fit(team, device, &is_up)));
    if (attachment->value)
        return WEFFT_OK;
    if (set.teams == 0)
        WF_TRY(start(team, device, is_up));
    set.teams++;
    *attachment = (wf_attachment){&set, leave_set};
    return WEFFT_OK;
}

wefft_status wf_nvshmem_join(const wf_team *team, void *context) {
    bool is_alone = pthread_mutex_trylock(&joining) == 0;
    wefft_status status = wf_agree(
        team->comm,
        is_alone ? WEFFT_OK : wf_fail(WEFFT_UNSUPPORTED, "NVSHMEM serves one thread at a time"));
    if (status == WEFFT_OK)
        status = join_set(team, context);
    if (is_alone)
        pthread_mutex_unlock(&joining);
    return status;
}

/* ---- The heap ---- */

/* Without CUDA's virtual memory, the heap is one plain allocation. Gives 0 for a heap that grows.
 */
static wefft_status measure_fixed_heap(int64_t *room) {
    unsigned is_plain = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&is_plain, &start, &size};
    CUdeviceptr origin = wf_device_pointer(wf_nvshmem.origin);
    WF_TRY(WF_DRIVER(cuPointerGetAttributes, sizeof names / sizeof *names, names, values, origin));
    *room = is_plain ? (int64_t)(start + size - origin) - ALIGNMENT : 0;
    return WEFFT_OK;
}

/* Where the heap has to grow, `trial` holds as much as it will take. */
static wefft_status check_room(const wf_device *device, int64_t bytes, wf_memory *trial) {
    int64_t room = 0;
    WF_TRY(measure_fixed_heap(&room));
    if (room > 0 && set.bytes + bytes > room)
        return wf_fail(WEFFT_NO_MEMORY,
                       "NVSHMEM's heap has %lld bytes left, and %lld are needed; raise "
                       "NVSHMEM_SYMMETRIC_SIZE",
                       (long long)(room - set.bytes), (long long)bytes);
    if (room > 0 || set.bytes + bytes <= set.most_bytes)
        return WEFFT_OK;
    return wf_device_allocate(device, (size_t)wf_round_up(bytes, HEAP_GROWTH), trial);
}

static wefft_status allocate(wf_allocation *allocation, void *context, size_t wanted) {
    MPI_Comm comm = allocation->team.comm;
    int64_t bytes = wf_round_up((int64_t)wanted, ALIGNMENT);
    int code = MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_MAX, comm);
    WF_TRY(wf_agree(comm, wf_mpi_status(code, "MPI_Allreduce")));
    wf_memory trial = {0};
    wefft_status status = wf_agree(comm, check_room(context, bytes, &trial));
    wf_device_release(&trial);
    WF_TRY(status);
    WF_TRY(wf_agree(comm, WF_DRIVER(cuStreamSynchronize, wf_nvshmem.stream)));

    void *address = wf_nvshmem.nvshmem_malloc((size_t)bytes);
    WF_TRY(wf_agree(comm, address
                              ? WEFFT_OK
                              : wf_fail(WEFFT_NO_MEMORY,
                                        "cannot allocate %lld bytes of memory on NVSHMEM's heap",
                                        (long long)bytes)));
    allocation->memory = (wf_memory){address, (size_t)bytes, set.context};
    set.bytes += bytes;
    set.most_bytes = wf_max(set.most_bytes, set.bytes);
    return WEFFT_OK;
}

static void release(wf_allocation *allocation) {
    if (!allocation->memory.address || !enter_to_free())
        return;
    wf_nvshmem.nvshmem_free(allocation->memory.address);
    set.bytes -= (int64_t)allocation->memory.bytes;
    CUcontext popped = NULL;
    wf_cuda.cuCtxPopCurrent(&popped);
}

const wf_allocator wf_symmetric_allocator = {allocate, release};
