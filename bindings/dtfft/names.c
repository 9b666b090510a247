/* The names of errors, precisions and executors. */
#include "common.h"

static const struct {
    dtfft_error_t code;
    const char *text;
} errors[] = {
    {DTFFT_SUCCESS, "success"},
    {DTFFT_ERROR_MPI_FINALIZED, "MPI has not been initialised, or has been finalised"},
    {DTFFT_ERROR_PLAN_NOT_CREATED,
     "there is no plan: it is NULL, has failed or has been destroyed"},
    {DTFFT_ERROR_INVALID_TRANSPOSE_TYPE,
     "the transpose is unknown, names z in 2-D, or joins x and z without a z-slab"},
    {DTFFT_ERROR_INVALID_N_DIMENSIONS, "a plan has 2 or 3 dimensions"},
    {DTFFT_ERROR_INVALID_DIMENSION_SIZE, "an axis needs 1 point or more, and 2 under DTFFT_DCT_1"},
    {DTFFT_ERROR_INVALID_COMM_TYPE,
     "the communicator is neither a plain nor a Cartesian intracommunicator"},
    {DTFFT_ERROR_INVALID_PRECISION, "the precision is unknown"},
    {DTFFT_ERROR_INVALID_EFFORT, "the effort is unknown"},
    {DTFFT_ERROR_INVALID_EXECUTOR, "the executor is unknown"},
    {DTFFT_ERROR_INVALID_COMM_DIMS,
     "the Cartesian grid has more directions than the plan has axes"},
    {DTFFT_ERROR_INVALID_COMM_FAST_DIM, "the Cartesian grid splits x"},
    {DTFFT_ERROR_MISSING_R2R_KINDS, "a real-to-real plan with an executor needs kinds"},
    {DTFFT_ERROR_INVALID_R2R_KINDS, "a real-to-real kind is unknown"},
    {DTFFT_ERROR_R2C_TRANSPOSE_PLAN, "a real-to-complex plan needs an executor"},
    {DTFFT_ERROR_INPLACE_TRANSPOSE, "a transpose needs two different buffers"},
    {DTFFT_ERROR_INVALID_AUX, "aux is the input or the output"},
    {DTFFT_ERROR_INVALID_LAYOUT, "the layout is unknown, or this plan lacks it"},
    {DTFFT_ERROR_INVALID_USAGE,
     "a pointer that the call needs is NULL, or Wefft has refused the call"},
    {DTFFT_ERROR_PLAN_IS_CREATED, "the plan exists already"},
    {DTFFT_ERROR_ALLOC_FAILED, "there is not enough memory"},
    {DTFFT_ERROR_FREE_FAILED, "the memory could not be freed"},
    {DTFFT_ERROR_INVALID_ALLOC_BYTES, "an allocation has 4 bytes or more"},
    {DTFFT_ERROR_DLOPEN_FAILED, "a library could not be loaded"},
    {DTFFT_ERROR_DLSYM_FAILED, "a library lacks a function"},
    {DTFFT_ERROR_PENCIL_ARRAYS_SIZE_MISMATCH, "a block's starts and counts differ in number"},
    {DTFFT_ERROR_PENCIL_ARRAYS_INVALID_SIZES, "a block has 2 or 3 starts and counts"},
    {DTFFT_ERROR_PENCIL_INVALID_COUNTS, "a block has a negative count"},
    {DTFFT_ERROR_PENCIL_INVALID_STARTS, "a block has a negative start"},
    {DTFFT_ERROR_PENCIL_SHAPE_MISMATCH, "the blocks do not line up as a grid"},
    {DTFFT_ERROR_PENCIL_OVERLAP, "two blocks overlap"},
    {DTFFT_ERROR_PENCIL_NOT_CONTINUOUS, "the blocks leave a gap"},
    {DTFFT_ERROR_PENCIL_NOT_INITIALIZED,
     "a block's ndims is neither 2 nor 3, or in Fortran its constructor has not made it"},
    {DTFFT_ERROR_INVALID_MEASURE_WARMUP_ITERS, "n_measure_warmup_iters is negative"},
    {DTFFT_ERROR_INVALID_MEASURE_ITERS, "n_measure_iters is below 1"},
    {DTFFT_ERROR_INVALID_REQUEST,
     "the request is null, or belongs to another plan or to the other kind of call"},
    {DTFFT_ERROR_TRANSPOSE_ACTIVE, "an operation has been started, and must be ended first"},
    {DTFFT_ERROR_TRANSPOSE_NOT_ACTIVE,
     "the operation has not been started, or has been ended already"},
    {DTFFT_ERROR_INVALID_RESHAPE_TYPE, "the reshape is unknown"},
    {DTFFT_ERROR_RESHAPE_ACTIVE, "a reshape has been started, and must be ended first"},
    {DTFFT_ERROR_RESHAPE_NOT_ACTIVE, "the reshape has not been started"},
    {DTFFT_ERROR_INPLACE_RESHAPE, "a reshape needs two different buffers"},
    {DTFFT_ERROR_INVALID_EXECUTE_TYPE, "the direction is unknown"},
    {DTFFT_ERROR_RESHAPE_NOT_SUPPORTED, "only a plan made from bricks has reshapes"},
    {DTFFT_ERROR_R2C_EXECUTE_CALLED, "a real-to-complex plan without an executor cannot execute"},
    {DTFFT_ERROR_INVALID_CART_COMM, "the Cartesian grid does not refine the bricks' grid"},
    {DTFFT_ERROR_INVALID_TRANSPOSE_MODE, "the transpose mode is unknown"},
    {DTFFT_ERROR_INVALID_ACCESS_MODE, "the access mode is unknown"},
    {DTFFT_ERROR_R2R_FFT_NOT_SUPPORTED, "the executor has no real-to-real transforms"},
    {DTFFT_ERROR_GPU_INVALID_STREAM, "the configured stream cannot be used"},
    {DTFFT_ERROR_INVALID_BACKEND, "the backend is unknown"},
    {DTFFT_ERROR_GPU_NOT_SET, "several ranks have the same GPU"},
    {DTFFT_ERROR_VKFFT_R2R_2D_PLAN, "the two axes of a slab differ in kind"},
    {DTFFT_ERROR_BACKENDS_DISABLED, "no backend is left to choose from"},
    {DTFFT_ERROR_NOT_DEVICE_PTR, "a buffer is not memory of the plan's GPU, or is too small"},
    {DTFFT_ERROR_NOT_NVSHMEM_PTR, "a buffer is not on the symmetric heap"},
    {DTFFT_ERROR_INVALID_PLATFORM, "the platform is unknown, or cannot work on this machine"},
    {DTFFT_ERROR_INVALID_PLATFORM_EXECUTOR, "the executor does not suit the platform"},
    {DTFFT_ERROR_INVALID_PLATFORM_BACKEND, "the backend does not suit the platform"},
    {DTFFT_ERROR_COMPRESSION_CUDA_NOT_SUPPORTED, "there is no compression on a GPU"},
    {DTFFT_ERROR_COMPRESSION_INVALID_RATE, "the rate of compression is wrong"},
    {DTFFT_ERROR_COMPRESSION_INVALID_PRECISION, "the precision of compression is wrong"},
    {DTFFT_ERROR_COMPRESSION_INVALID_TOLERANCE, "the tolerance of compression is wrong"},
    {DTFFT_ERROR_COMPRESSION_INVALID_MODE, "the mode of compression is unknown"},
    {DTFFT_ERROR_COMPRESSION_INVALID_LIBRARY, "the compression library is unknown"},
    {DTFFT_ERROR_COMPRESSION_NOT_USED, "the plan does not compress"},
};

const char *dtfft_get_error_string(dtfft_error_t error) {
    for (int i = 0; i < WD_LENGTH(errors); i++)
        if (errors[i].code == error)
            return errors[i].text;
    return "Unknown";
}

const char *dtfft_get_precision_string(dtfft_precision_t precision) {
    static const char *const names[] = {"Single", "Double"};
    return wd_is_between(precision, DTFFT_SINGLE, DTFFT_DOUBLE) ? names[precision] : "Unknown";
}

const char *dtfft_get_executor_string(dtfft_executor_t executor) {
    static const char *const names[] = {"None", "FFTW3", "MKL", "CUFFT", "VKFFT"};
    return wd_is_between(executor, DTFFT_EXECUTOR_NONE, DTFFT_EXECUTOR_VKFFT) ? names[executor]
                                                                              : "Unknown";
}

int32_t dtfft_get_version(void) {
    return DTFFT_VERSION_CODE;
}
