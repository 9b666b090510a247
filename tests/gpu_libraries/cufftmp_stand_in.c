/* A stand-in for cuFFTMp's reshape: checks the arguments, and moves the data with NVSHMEM.
 *
 * With OLDER_FORM it exports what cuFFTMp did before 11.4, and asks for a work area. Otherwise it
 * exports both forms, as later versions do, and refuses the older one. It fetches from the other
 * PEs with no barrier of its own, so the caller's barriers are tested too. */
#define CUFFT_NO_INLINE
#include "transport/nvshmem/cufftmp_api.h"

#include "transport/nvshmem/nvshmem_api.h"

enum { AXES = 3, WORK_BYTES = OLDER_FORM ? 1000 : 0 };

typedef struct {
    long long lower[AXES], upper[AXES], strides[AXES];
} box;

struct cufftReshapeHandle_st {
    bool has_comm;
    size_t element_bytes;
    box to;
    box *from; /* by PE; NULL until it is made */
};

wf_attach_reshape_comm cufftMpAttachReshapeComm;
wf_make_older_reshape cufftMpMakeReshape;

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "cuFFTMp's stand-in: %s needs %s\n", __func__, #condition);            \
            return CUFFT_INVALID_VALUE;                                                            \
        }                                                                                          \
    } while (0)

static box box_of(const long long *lower, const long long *upper, const long long *strides) {
    box made;
    memcpy(made.lower, lower, sizeof made.lower);
    memcpy(made.upper, upper, sizeof made.upper);
    memcpy(made.strides, strides, sizeof made.strides);
    return made;
}

static bool is_valid(const box *given) {
    long long span = 1;
    for (int d = AXES - 1; d >= 0; d--) {
        long long count = given->upper[d] - given->lower[d];
        if (given->lower[d] < 0 || count < 0 || given->strides[d] < span)
            return false;
        span = given->strides[d] * (count > 1 ? count : 1);
    }
    return given->strides[AXES - 1] == 1;
}

/* Returns whether they have an element in common. */
static bool intersect(const box *a, const box *b, box *common) {
    for (int d = 0; d < AXES; d++) {
        common->lower[d] = a->lower[d] > b->lower[d] ? a->lower[d] : b->lower[d];
        common->upper[d] = a->upper[d] < b->upper[d] ? a->upper[d] : b->upper[d];
        if (common->lower[d] >= common->upper[d])
            return false;
    }
    return true;
}

static void gather(const box *mine, box *all) {
    long long values[sizeof(box) / sizeof(long long)];
    long long *symmetric = nvshmem_malloc(sizeof values);
    memcpy(values, mine, sizeof values);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        nvshmem_longlong_p(symmetric + i, values[i], nvshmem_my_pe());
    nvshmem_barrier_all();
    for (int pe = 0; pe < nvshmem_n_pes(); pe++) {
        for (size_t i = 0; i < sizeof values / sizeof *values; i++)
            values[i] = nvshmem_longlong_g(symmetric + i, pe);
        memcpy(&all[pe], values, sizeof values);
    }
    nvshmem_free(symmetric);
}

static cufftResult attach(cufftReshapeHandle handle, cufftMpCommType type, const void *comm) {
    REQUIRE(handle && !handle->from);
    REQUIRE(type == CUFFT_COMM_NONE && !comm);
    REQUIRE(nvshmemx_init_status() >= NVSHMEM_STATUS_IS_INITIALIZED);
    handle->has_comm = true;
    return CUFFT_SUCCESS;
}

static cufftResult make(cufftReshapeHandle handle, size_t element_bytes, box from, box to) {
    REQUIRE(handle && handle->has_comm && !handle->from);
    REQUIRE(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    handle->element_bytes = element_bytes;
    handle->to = to;
    handle->from = calloc((size_t)nvshmem_n_pes(), sizeof(box));
    REQUIRE(handle->from);
    gather(&from, handle->from);
    REQUIRE(is_valid(&from) && is_valid(&to));
    box common;
    for (int pe = 0; pe < nvshmem_n_pes(); pe++)
        REQUIRE(pe == nvshmem_my_pe() || !intersect(&from, &handle->from[pe], &common));
    return CUFFT_SUCCESS;
}

cufftResult cufftMpCreateReshape(cufftReshapeHandle *handle) {
    REQUIRE(handle);
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUFFT_SUCCESS : CUFFT_ALLOC_FAILED;
}

cufftResult cufftMpAttachReshapeComm(cufftReshapeHandle handle, cufftMpCommType comm_type,
                                     void *comm) {
    REQUIRE(OLDER_FORM);
    return attach(handle, comm_type, comm);
}

cufftResult cufftMpMakeReshape(cufftReshapeHandle handle, size_t element_bytes, int axes,
                               const long long *from_lower, const long long *from_upper,
                               const long long *to_lower, const long long *to_upper,
                               const long long *from_strides, const long long *to_strides) {
    REQUIRE(OLDER_FORM && axes == AXES);
    return make(handle, element_bytes, box_of(from_lower, from_upper, from_strides),
                box_of(to_lower, to_upper, to_strides));
}

#if !OLDER_FORM
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
cufftResult __cufftMpMakeReshape_11_4(cufftReshapeHandle handle, size_t element_size, int rank,
                                      const long long *lower_input, const long long *upper_input,
                                      const long long *strides_input, const long long *lower_output,
                                      const long long *upper_output,
                                      const long long *strides_output, void *comm_handle,
                                      cufftMpCommType comm_type) {
    REQUIRE(rank == AXES && attach(handle, comm_type, comm_handle) == CUFFT_SUCCESS);
    return make(handle, element_size, box_of(lower_input, upper_input, strides_input),
                box_of(lower_output, upper_output, strides_output));
}
#endif

cufftResult cufftMpGetReshapeSize(cufftReshapeHandle handle, size_t *workspace_size) {
    REQUIRE(handle && handle->from && workspace_size);
    *workspace_size = WORK_BYTES;
    return CUFFT_SUCCESS;
}

static size_t row_offset(const box *within, long long i, long long j, long long k) {
    return (size_t)((i - within->lower[0]) * within->strides[0] +
                    (j - within->lower[1]) * within->strides[1] + k - within->lower[2]);
}

static bool is_on_heap(const void *address) {
    return address && nvshmem_ptr(address, nvshmem_my_pe());
}

cufftResult cufftMpExecReshapeAsync(cufftReshapeHandle handle, void *data_out, const void *data_in,
                                    void *workspace, cudaStream_t stream) {
    REQUIRE(handle && handle->from);
    REQUIRE(is_on_heap(data_out) && is_on_heap(data_in) && data_in != data_out);
    REQUIRE(WORK_BYTES == 0 || is_on_heap(workspace));
    size_t size = handle->element_bytes;
    for (int pe = 0; pe < nvshmem_n_pes(); pe++) {
        box part;
        if (!intersect(&handle->from[pe], &handle->to, &part))
            continue;
        long long k = part.lower[2];
        for (long long i = part.lower[0]; i < part.upper[0]; i++)
            for (long long j = part.lower[1]; j < part.upper[1]; j++)
                nvshmemx_getmem_on_stream(
                    (char *)data_out + size * row_offset(&handle->to, i, j, k),
                    (const char *)data_in + size * row_offset(&handle->from[pe], i, j, k),
                    size * (size_t)(part.upper[2] - k), pe, stream);
    }
    return CUFFT_SUCCESS;
}

cufftResult cufftMpDestroyReshape(cufftReshapeHandle handle) {
    REQUIRE(handle);
    free(handle->from);
    free(handle);
    return CUFFT_SUCCESS;
}
