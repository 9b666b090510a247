/* The C interface of dtFFT 3.2, without compression, served by Wefft.
 *
 * Axes x, y and z are dims[0..2], and x is contiguous in the input. Blocks are dense. Their starts
 * and counts follow each layout's own order in memory, fastest first. Nothing is normalised.
 *
 * A call marked collective is made by all ranks of the plan's communicator, in one order. All other
 * calls are local. */
#ifndef DTFFT_H
#define DTFFT_H

#include "dtfft_config.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The version of the interface that is served. */
#define DTFFT_VERSION_MAJOR 3
#define DTFFT_VERSION_MINOR 2
#define DTFFT_VERSION_PATCH 0
#define DTFFT_VERSION(X, Y, Z) (100000 * (X) + 1000 * (Y) + (Z))
#define DTFFT_VERSION_CODE                                                                         \
    DTFFT_VERSION(DTFFT_VERSION_MAJOR, DTFFT_VERSION_MINOR, DTFFT_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    DTFFT_SUCCESS = 0,
    DTFFT_ERROR_MPI_FINALIZED = -1,
    DTFFT_ERROR_PLAN_NOT_CREATED = 1,
    DTFFT_ERROR_INVALID_TRANSPOSE_TYPE = 2,
    DTFFT_ERROR_INVALID_N_DIMENSIONS = 3,
    DTFFT_ERROR_INVALID_DIMENSION_SIZE = 4,
    DTFFT_ERROR_INVALID_COMM_TYPE = 5,
    DTFFT_ERROR_INVALID_PRECISION = 6,
    DTFFT_ERROR_INVALID_EFFORT = 7,
    DTFFT_ERROR_INVALID_EXECUTOR = 8,
    DTFFT_ERROR_INVALID_COMM_DIMS = 9,
    DTFFT_ERROR_INVALID_COMM_FAST_DIM = 10,
    DTFFT_ERROR_MISSING_R2R_KINDS = 11,
    DTFFT_ERROR_INVALID_R2R_KINDS = 12,
    DTFFT_ERROR_R2C_TRANSPOSE_PLAN = 13,
    DTFFT_ERROR_INPLACE_TRANSPOSE = 14,
    DTFFT_ERROR_INVALID_AUX = 15,
    DTFFT_ERROR_INVALID_LAYOUT = 16,
    DTFFT_ERROR_INVALID_USAGE = 17,
    DTFFT_ERROR_PLAN_IS_CREATED = 18,
    DTFFT_ERROR_ALLOC_FAILED = 19,
    DTFFT_ERROR_FREE_FAILED = 20,
    DTFFT_ERROR_INVALID_ALLOC_BYTES = 21,
    DTFFT_ERROR_DLOPEN_FAILED = 22,
    DTFFT_ERROR_DLSYM_FAILED = 23,
    DTFFT_ERROR_PENCIL_ARRAYS_SIZE_MISMATCH = 25,
    DTFFT_ERROR_PENCIL_ARRAYS_INVALID_SIZES = 26,
    DTFFT_ERROR_PENCIL_INVALID_COUNTS = 27,
    DTFFT_ERROR_PENCIL_INVALID_STARTS = 28,
    DTFFT_ERROR_PENCIL_SHAPE_MISMATCH = 29,
    DTFFT_ERROR_PENCIL_OVERLAP = 30,
    DTFFT_ERROR_PENCIL_NOT_CONTINUOUS = 31,
    DTFFT_ERROR_PENCIL_NOT_INITIALIZED = 32,
    DTFFT_ERROR_INVALID_MEASURE_WARMUP_ITERS = 33,
    DTFFT_ERROR_INVALID_MEASURE_ITERS = 34,
    DTFFT_ERROR_INVALID_REQUEST = 35,
    DTFFT_ERROR_TRANSPOSE_ACTIVE = 36,
    DTFFT_ERROR_TRANSPOSE_NOT_ACTIVE = 37,
    DTFFT_ERROR_INVALID_RESHAPE_TYPE = 38,
    DTFFT_ERROR_RESHAPE_ACTIVE = 39,
    DTFFT_ERROR_RESHAPE_NOT_ACTIVE = 40,
    DTFFT_ERROR_INPLACE_RESHAPE = 41,
    DTFFT_ERROR_INVALID_EXECUTE_TYPE = 43,
    DTFFT_ERROR_RESHAPE_NOT_SUPPORTED = 44,
    DTFFT_ERROR_R2C_EXECUTE_CALLED = 45,
    DTFFT_ERROR_INVALID_CART_COMM = 46,
    DTFFT_ERROR_INVALID_TRANSPOSE_MODE = 47,
    DTFFT_ERROR_INVALID_ACCESS_MODE = 48,
    DTFFT_ERROR_R2R_FFT_NOT_SUPPORTED = 101,
    DTFFT_ERROR_GPU_INVALID_STREAM = 201,
    DTFFT_ERROR_INVALID_BACKEND = 202,
    DTFFT_ERROR_GPU_NOT_SET = 203,
    DTFFT_ERROR_VKFFT_R2R_2D_PLAN = 204,
    DTFFT_ERROR_BACKENDS_DISABLED = 205,
    DTFFT_ERROR_NOT_DEVICE_PTR = 300,
    DTFFT_ERROR_NOT_NVSHMEM_PTR = 301,
    DTFFT_ERROR_INVALID_PLATFORM = 400,
    DTFFT_ERROR_INVALID_PLATFORM_EXECUTOR = 401,
    DTFFT_ERROR_INVALID_PLATFORM_BACKEND = 402,
    DTFFT_ERROR_COMPRESSION_CUDA_NOT_SUPPORTED = 500,
    DTFFT_ERROR_COMPRESSION_INVALID_RATE = 501,
    DTFFT_ERROR_COMPRESSION_INVALID_PRECISION = 502,
    DTFFT_ERROR_COMPRESSION_INVALID_TOLERANCE = 503,
    DTFFT_ERROR_COMPRESSION_INVALID_MODE = 504,
    DTFFT_ERROR_COMPRESSION_INVALID_LIBRARY = 505,
    DTFFT_ERROR_COMPRESSION_NOT_USED = 506
} dtfft_error_t;

typedef void *dtfft_plan_t;
typedef void *dtfft_request_t;

typedef enum { DTFFT_EXECUTE_FORWARD = 11, DTFFT_EXECUTE_BACKWARD = 12 } dtfft_execute_t;

/* Between x and z only under a z-slab. */
typedef enum {
    DTFFT_TRANSPOSE_X_TO_Y = 1,
    DTFFT_TRANSPOSE_Y_TO_X = -1,
    DTFFT_TRANSPOSE_Y_TO_Z = 2,
    DTFFT_TRANSPOSE_Z_TO_Y = -2,
    DTFFT_TRANSPOSE_X_TO_Z = 3,
    DTFFT_TRANSPOSE_Z_TO_X = -3
} dtfft_transpose_t;

typedef enum {
    DTFFT_RESHAPE_X_BRICKS_TO_PENCILS = 11,
    DTFFT_RESHAPE_X_PENCILS_TO_BRICKS = 12,
    DTFFT_RESHAPE_Z_PENCILS_TO_BRICKS = 13,
    DTFFT_RESHAPE_Z_BRICKS_TO_PENCILS = 14,
    DTFFT_RESHAPE_Y_PENCILS_TO_BRICKS = 13, /* the same two, by their names in 2-D */
    DTFFT_RESHAPE_Y_BRICKS_TO_PENCILS = 14
} dtfft_reshape_t;

/* In memory, X layouts run x, y, z; Y pencils y, z, x; and Z layouts z, x, y, or in 2-D y, x. */
typedef enum {
    DTFFT_LAYOUT_X_BRICKS = 1,
    DTFFT_LAYOUT_X_PENCILS = 2,
    DTFFT_LAYOUT_X_PENCILS_FOURIER = 3, /* of a real-to-complex plan, once x is halved */
    DTFFT_LAYOUT_Y_PENCILS = 4,
    DTFFT_LAYOUT_Z_PENCILS = 5,
    DTFFT_LAYOUT_Z_BRICKS = 6
} dtfft_layout_t;

typedef enum { DTFFT_SINGLE = 0, DTFFT_DOUBLE = 1 } dtfft_precision_t;

typedef enum {
    DTFFT_ESTIMATE = 0,
    DTFFT_MEASURE = 1,
    DTFFT_PATIENT = 2,
    DTFFT_EXHAUSTIVE = 3
} dtfft_effort_t;

/* A plan without an executor only moves data. The others all mean Wefft's engines. */
typedef enum {
    DTFFT_EXECUTOR_NONE = 0,
    DTFFT_EXECUTOR_FFTW3 = 1,
    DTFFT_EXECUTOR_MKL = 2,
    DTFFT_EXECUTOR_CUFFT = 3,
    DTFFT_EXECUTOR_VKFFT = 4
} dtfft_executor_t;

/* Backward swaps types 2 and 3. */
typedef enum {
    DTFFT_DCT_1 = 3,
    DTFFT_DCT_2 = 5,
    DTFFT_DCT_3 = 4,
    DTFFT_DCT_4 = 6,
    DTFFT_DST_1 = 7,
    DTFFT_DST_2 = 9,
    DTFFT_DST_3 = 8,
    DTFFT_DST_4 = 10
} dtfft_r2r_kind_t;

typedef enum {
    DTFFT_TRANSPOSE_MODE_PACK = 15,
    DTFFT_TRANSPOSE_MODE_UNPACK = 16
} dtfft_transpose_mode_t;

typedef enum { DTFFT_ACCESS_MODE_WRITE = -1, DTFFT_ACCESS_MODE_READ = 1 } dtfft_access_mode_t;

/* Each asks for one of Wefft's transports. Where that cannot work, Wefft takes another. */
typedef enum {
    DTFFT_BACKEND_MPI_DATATYPE = 21,
    DTFFT_BACKEND_MPI_P2P = 22,
    DTFFT_BACKEND_MPI_A2A = 23,
    DTFFT_BACKEND_NCCL = 24,
    DTFFT_BACKEND_CUFFTMP = 25,
    DTFFT_BACKEND_MPI_P2P_PIPELINED = 26,
    DTFFT_BACKEND_NCCL_PIPELINED = 27,
    DTFFT_BACKEND_CUFFTMP_PIPELINED = 28,
    DTFFT_BACKEND_MPI_RMA = 29,
    DTFFT_BACKEND_MPI_RMA_PIPELINED = 30,
    DTFFT_BACKEND_MPI_P2P_SCHEDULED = 31,
    DTFFT_BACKEND_MPI_P2P_FUSED = 32,
    DTFFT_BACKEND_MPI_RMA_FUSED = 33,
    DTFFT_BACKEND_MPI_P2P_COMPRESSED = 34,
    DTFFT_BACKEND_MPI_RMA_COMPRESSED = 35,
    DTFFT_BACKEND_ADAPTIVE = 36,
    DTFFT_BACKEND_NCCL_COMPRESSED = 37,
    DTFFT_BACKEND_NONE = -111
} dtfft_backend_t;

#ifdef DTFFT_WITH_CUDA
typedef void *dtfft_stream_t; /* a cudaStream_t */
typedef enum { DTFFT_PLATFORM_HOST = 1, DTFFT_PLATFORM_CUDA = 2 } dtfft_platform_t;
#endif

/* One rank's block. Creation reads only ndims, starts and counts. */
typedef struct {
    uint8_t dim; /* the contiguous axis, from 1 */
    uint8_t ndims;
    int32_t starts[3];
    int32_t counts[3];
    size_t size; /* the product of the counts */
} dtfft_pencil_t;

/* Start from dtfft_create_config. The DTFFT_* environment variables override the fields. */
typedef struct {
    bool enable_log;
    bool enable_z_slab;
    bool enable_y_slab;
    int32_t n_measure_warmup_iters;
    int32_t n_measure_iters;
#ifdef DTFFT_WITH_CUDA
    dtfft_platform_t platform;
    dtfft_stream_t stream; /* NULL: the legacy default stream */
#endif
    dtfft_backend_t backend;
    dtfft_backend_t reshape_backend;
    bool enable_datatype_backend;
    bool enable_mpi_backends;
    bool enable_pipelined_backends;
    bool enable_rma_backends;
    bool enable_fused_backends;
#ifdef DTFFT_WITH_CUDA
    bool enable_nccl_backends;
    bool enable_nvshmem_backends;
#endif
    bool enable_kernel_autotune;
    bool enable_fourier_reshape;
    dtfft_transpose_mode_t transpose_mode;
    dtfft_access_mode_t access_mode;
} dtfft_config_t;

#pragma GCC visibility push(default)

/* ---- Plans ---- */

/* Collective. A fault on any rank fails the call on all, and leaves *plan NULL. The plan stays
 * valid if `comm` is freed. `kinds` has one entry for each axis, and may be NULL without an
 * executor. */
dtfft_error_t dtfft_create_plan_c2c(int8_t ndims, const int32_t *dims, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan);
dtfft_error_t dtfft_create_plan_r2c(int8_t ndims, const int32_t *dims, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan);
dtfft_error_t dtfft_create_plan_r2r(int8_t ndims, const int32_t *dims,
                                    const dtfft_r2r_kind_t *kinds, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan);

/* Collective. The same from each rank's block of the input. Blocks that split x are bricks. */
dtfft_error_t dtfft_create_plan_c2c_pencil(const dtfft_pencil_t *pencil, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan);
dtfft_error_t dtfft_create_plan_r2c_pencil(const dtfft_pencil_t *pencil, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan);
dtfft_error_t dtfft_create_plan_r2r_pencil(const dtfft_pencil_t *pencil,
                                           const dtfft_r2r_kind_t *kinds, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan);

/* Collective. Sets *plan to NULL. */
dtfft_error_t dtfft_destroy(dtfft_plan_t *plan);

/* ---- Running ---- */

/* Collective. Both buffers have alloc_size elements, and `in` may be overwritten. Only
 * dtfft_execute takes one buffer as both. `aux` may be NULL, and is never touched. On a GPU the
 * work is queued on the plan's stream. */
dtfft_error_t dtfft_execute(dtfft_plan_t plan, void *in, void *out, dtfft_execute_t type,
                            void *aux);
dtfft_error_t dtfft_transpose(dtfft_plan_t plan, void *in, void *out, dtfft_transpose_t type,
                              void *aux);
dtfft_error_t dtfft_reshape(dtfft_plan_t plan, void *in, void *out, dtfft_reshape_t type,
                            void *aux);

/* Collective. A start waits for no other rank, and the buffers belong to the operation until its
 * end, which also reports any fault in them. The work advances only inside this interface's calls.
 * So while one rank is in an end, no other may wait for it in a call of MPI's. */
dtfft_error_t dtfft_transpose_start(dtfft_plan_t plan, void *in, void *out, dtfft_transpose_t type,
                                    void *aux, dtfft_request_t *request);
dtfft_error_t dtfft_transpose_end(dtfft_plan_t plan, dtfft_request_t request);
dtfft_error_t dtfft_reshape_start(dtfft_plan_t plan, void *in, void *out, dtfft_reshape_t type,
                                  void *aux, dtfft_request_t *request);
dtfft_error_t dtfft_reshape_end(dtfft_plan_t plan, dtfft_request_t request);

/* ---- Sizes and layouts ---- */

/* The two ends of dtfft_execute, ndims entries each. All pointers but one may be NULL. */
dtfft_error_t dtfft_get_local_sizes(dtfft_plan_t plan, int32_t *in_starts, int32_t *in_counts,
                                    int32_t *out_starts, int32_t *out_counts, size_t *alloc_size);
dtfft_error_t dtfft_get_pencil(dtfft_plan_t plan, dtfft_layout_t layout, dtfft_pencil_t *pencil);

/* Sizes count elements, which are complex only in a complex-to-complex plan. */
dtfft_error_t dtfft_get_element_size(dtfft_plan_t plan, size_t *bytes);
dtfft_error_t dtfft_get_alloc_size(dtfft_plan_t plan, size_t *size);
dtfft_error_t dtfft_get_alloc_bytes(dtfft_plan_t plan, size_t *bytes);
dtfft_error_t dtfft_get_aux_size(dtfft_plan_t plan, size_t *size);
dtfft_error_t dtfft_get_aux_bytes(dtfft_plan_t plan, size_t *bytes);
dtfft_error_t dtfft_get_aux_size_transpose(dtfft_plan_t plan, size_t *size);
dtfft_error_t dtfft_get_aux_bytes_transpose(dtfft_plan_t plan, size_t *bytes);
dtfft_error_t dtfft_get_aux_size_reshape(dtfft_plan_t plan, size_t *size);
dtfft_error_t dtfft_get_aux_bytes_reshape(dtfft_plan_t plan, size_t *bytes);

/* The plan owns the array; one of the two pointers may be NULL. A real-to-complex plan that was
 * made from dims reports x as halved. */
dtfft_error_t dtfft_get_dims(dtfft_plan_t plan, int8_t *ndims, const int32_t **dims);
dtfft_error_t dtfft_get_grid_dims(dtfft_plan_t plan, int8_t *ndims, const int32_t **grid_dims);

/* ---- A plan's settings ---- */

dtfft_error_t dtfft_get_z_slab_enabled(dtfft_plan_t plan, bool *is_enabled);
dtfft_error_t dtfft_get_y_slab_enabled(dtfft_plan_t plan, bool *is_enabled);
dtfft_error_t dtfft_get_executor(dtfft_plan_t plan, dtfft_executor_t *executor);
dtfft_error_t dtfft_get_precision(dtfft_plan_t plan, dtfft_precision_t *precision);

/* The backend that was asked for. dtfft_report names the transport that serves it. */
dtfft_error_t dtfft_get_backend(dtfft_plan_t plan, dtfft_backend_t *backend);
dtfft_error_t dtfft_get_reshape_backend(dtfft_plan_t plan, dtfft_backend_t *backend);

#ifdef DTFFT_WITH_CUDA
/* The configured stream, or else cudaStreamLegacy. */
dtfft_error_t dtfft_get_stream(dtfft_plan_t plan, dtfft_stream_t *stream);
dtfft_error_t dtfft_get_platform(dtfft_plan_t plan, dtfft_platform_t *platform);
#endif

/* Rank 0 of MPI_COMM_WORLD prints the plan to standard output. */
dtfft_error_t dtfft_report(dtfft_plan_t plan);

/* ---- Memory of the plan's platform ---- */

dtfft_error_t dtfft_mem_alloc(dtfft_plan_t plan, size_t bytes, void **memory);
dtfft_error_t dtfft_mem_free(dtfft_plan_t plan, void *memory);

/* ---- Without a plan ---- */

/* Fills in the defaults. */
dtfft_error_t dtfft_create_config(dtfft_config_t *config);

/* For all of this process's later plans. MPI must be initialised. */
dtfft_error_t dtfft_set_config(const dtfft_config_t *config);

dtfft_error_t dtfft_get_backend_pipelined(dtfft_backend_t backend, bool *is_pipelined);

/* DTFFT_VERSION_CODE, as the library has it. */
int32_t dtfft_get_version(void);

/* The texts stay valid. */
const char *dtfft_get_error_string(dtfft_error_t error);
const char *dtfft_get_precision_string(dtfft_precision_t precision);
const char *dtfft_get_executor_string(dtfft_executor_t executor);
const char *dtfft_get_backend_string(dtfft_backend_t backend);

#pragma GCC visibility pop

/* Ends the job if the call fails. It is a block, so it needs no semicolon after it. */
#define DTFFT_CALL(call)                                                                           \
    {                                                                                              \
        dtfft_error_t dtfft_call_error = (dtfft_error_t)(call);                                    \
        if (dtfft_call_error != DTFFT_SUCCESS) {                                                   \
            fprintf(stderr, "%s:%d: dtFFT error %d: %s\n", __FILE__, __LINE__,                     \
                    (int)dtfft_call_error, dtfft_get_error_string(dtfft_call_error));              \
            MPI_Abort(MPI_COMM_WORLD, (int)dtfft_call_error);                                      \
        }                                                                                          \
    }

#ifdef __cplusplus
}
#endif

#endif
