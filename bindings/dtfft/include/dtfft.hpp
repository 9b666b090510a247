// The C++ interface of dtFFT 3.2, without compression, over dtfft.h, which describes each call.
// It needs C++14. A form that returns an Error never throws; one that returns a value does.
#ifndef DTFFT_HPP
#define DTFFT_HPP

#include "dtfft.h"

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// Both are blocks, so they need no semicolon after them.
#define DTFFT_THROW_EXCEPTION(error_code, msg)                                                     \
    { throw ::dtfft::Exception(static_cast<::dtfft::Error>(error_code), msg, __FILE__, __LINE__); }
#define DTFFT_CXX_CALL(...)                                                                        \
    { ::dtfft::wefft_detail::check((__VA_ARGS__), __FILE__, __LINE__); }

namespace dtfft {

enum class Error {
    SUCCESS = DTFFT_SUCCESS,
    MPI_FINALIZED = DTFFT_ERROR_MPI_FINALIZED,
    PLAN_NOT_CREATED = DTFFT_ERROR_PLAN_NOT_CREATED,
    INVALID_TRANSPOSE_TYPE = DTFFT_ERROR_INVALID_TRANSPOSE_TYPE,
    INVALID_N_DIMENSIONS = DTFFT_ERROR_INVALID_N_DIMENSIONS,
    INVALID_DIMENSION_SIZE = DTFFT_ERROR_INVALID_DIMENSION_SIZE,
    INVALID_COMM_TYPE = DTFFT_ERROR_INVALID_COMM_TYPE,
    INVALID_PRECISION = DTFFT_ERROR_INVALID_PRECISION,
    INVALID_EFFORT = DTFFT_ERROR_INVALID_EFFORT,
    INVALID_EXECUTOR = DTFFT_ERROR_INVALID_EXECUTOR,
    INVALID_COMM_DIMS = DTFFT_ERROR_INVALID_COMM_DIMS,
    INVALID_COMM_FAST_DIM = DTFFT_ERROR_INVALID_COMM_FAST_DIM,
    MISSING_R2R_KINDS = DTFFT_ERROR_MISSING_R2R_KINDS,
    INVALID_R2R_KINDS = DTFFT_ERROR_INVALID_R2R_KINDS,
    R2C_TRANSPOSE_PLAN = DTFFT_ERROR_R2C_TRANSPOSE_PLAN,
    INPLACE_TRANSPOSE = DTFFT_ERROR_INPLACE_TRANSPOSE,
    INVALID_AUX = DTFFT_ERROR_INVALID_AUX,
    INVALID_LAYOUT = DTFFT_ERROR_INVALID_LAYOUT,
    INVALID_USAGE = DTFFT_ERROR_INVALID_USAGE,
    PLAN_IS_CREATED = DTFFT_ERROR_PLAN_IS_CREATED,
    ALLOC_FAILED = DTFFT_ERROR_ALLOC_FAILED,
    FREE_FAILED = DTFFT_ERROR_FREE_FAILED,
    INVALID_ALLOC_BYTES = DTFFT_ERROR_INVALID_ALLOC_BYTES,
    DLOPEN_FAILED = DTFFT_ERROR_DLOPEN_FAILED,
    DLSYM_FAILED = DTFFT_ERROR_DLSYM_FAILED,
    PENCIL_ARRAYS_SIZE_MISMATCH = DTFFT_ERROR_PENCIL_ARRAYS_SIZE_MISMATCH,
    PENCIL_ARRAYS_INVALID_SIZES = DTFFT_ERROR_PENCIL_ARRAYS_INVALID_SIZES,
    PENCIL_INVALID_COUNTS = DTFFT_ERROR_PENCIL_INVALID_COUNTS,
    PENCIL_INVALID_STARTS = DTFFT_ERROR_PENCIL_INVALID_STARTS,
    PENCIL_SHAPE_MISMATCH = DTFFT_ERROR_PENCIL_SHAPE_MISMATCH,
    PENCIL_OVERLAP = DTFFT_ERROR_PENCIL_OVERLAP,
    PENCIL_NOT_CONTINUOUS = DTFFT_ERROR_PENCIL_NOT_CONTINUOUS,
    PENCIL_NOT_INITIALIZED = DTFFT_ERROR_PENCIL_NOT_INITIALIZED,
    INVALID_MEASURE_WARMUP_ITERS = DTFFT_ERROR_INVALID_MEASURE_WARMUP_ITERS,
    INVALID_MEASURE_ITERS = DTFFT_ERROR_INVALID_MEASURE_ITERS,
    INVALID_REQUEST = DTFFT_ERROR_INVALID_REQUEST,
    TRANSPOSE_ACTIVE = DTFFT_ERROR_TRANSPOSE_ACTIVE,
    TRANSPOSE_NOT_ACTIVE = DTFFT_ERROR_TRANSPOSE_NOT_ACTIVE,
    INVALID_RESHAPE_TYPE = DTFFT_ERROR_INVALID_RESHAPE_TYPE,
    RESHAPE_ACTIVE = DTFFT_ERROR_RESHAPE_ACTIVE,
    RESHAPE_NOT_ACTIVE = DTFFT_ERROR_RESHAPE_NOT_ACTIVE,
    INPLACE_RESHAPE = DTFFT_ERROR_INPLACE_RESHAPE,
    INVALID_EXECUTE_TYPE = DTFFT_ERROR_INVALID_EXECUTE_TYPE,
    RESHAPE_NOT_SUPPORTED = DTFFT_ERROR_RESHAPE_NOT_SUPPORTED,
    R2C_EXECUTE_CALLED = DTFFT_ERROR_R2C_EXECUTE_CALLED,
    INVALID_CART_COMM = DTFFT_ERROR_INVALID_CART_COMM,
    INVALID_TRANSPOSE_MODE = DTFFT_ERROR_INVALID_TRANSPOSE_MODE,
    INVALID_ACCESS_MODE = DTFFT_ERROR_INVALID_ACCESS_MODE,
    R2R_FFT_NOT_SUPPORTED = DTFFT_ERROR_R2R_FFT_NOT_SUPPORTED,
    GPU_INVALID_STREAM = DTFFT_ERROR_GPU_INVALID_STREAM,
    INVALID_BACKEND = DTFFT_ERROR_INVALID_BACKEND,
    GPU_NOT_SET = DTFFT_ERROR_GPU_NOT_SET,
    VKFFT_R2R_2D_PLAN = DTFFT_ERROR_VKFFT_R2R_2D_PLAN,
    BACKENDS_DISABLED = DTFFT_ERROR_BACKENDS_DISABLED,
    NOT_DEVICE_PTR = DTFFT_ERROR_NOT_DEVICE_PTR,
    NOT_NVSHMEM_PTR = DTFFT_ERROR_NOT_NVSHMEM_PTR,
    INVALID_PLATFORM = DTFFT_ERROR_INVALID_PLATFORM,
    INVALID_PLATFORM_EXECUTOR = DTFFT_ERROR_INVALID_PLATFORM_EXECUTOR,
    INVALID_PLATFORM_BACKEND = DTFFT_ERROR_INVALID_PLATFORM_BACKEND,
    COMPRESSION_CUDA_NOT_SUPPORTED = DTFFT_ERROR_COMPRESSION_CUDA_NOT_SUPPORTED,
    COMPRESSION_INVALID_RATE = DTFFT_ERROR_COMPRESSION_INVALID_RATE,
    COMPRESSION_INVALID_PRECISION = DTFFT_ERROR_COMPRESSION_INVALID_PRECISION,
    COMPRESSION_INVALID_TOLERANCE = DTFFT_ERROR_COMPRESSION_INVALID_TOLERANCE,
    COMPRESSION_INVALID_MODE = DTFFT_ERROR_COMPRESSION_INVALID_MODE,
    COMPRESSION_INVALID_LIBRARY = DTFFT_ERROR_COMPRESSION_INVALID_LIBRARY,
    COMPRESSION_NOT_USED = DTFFT_ERROR_COMPRESSION_NOT_USED,
};

enum class Execute {
    FORWARD = DTFFT_EXECUTE_FORWARD,
    BACKWARD = DTFFT_EXECUTE_BACKWARD,
};

enum class Transpose {
    X_TO_Y = DTFFT_TRANSPOSE_X_TO_Y,
    Y_TO_X = DTFFT_TRANSPOSE_Y_TO_X,
    Y_TO_Z = DTFFT_TRANSPOSE_Y_TO_Z,
    Z_TO_Y = DTFFT_TRANSPOSE_Z_TO_Y,
    X_TO_Z = DTFFT_TRANSPOSE_X_TO_Z,
    Z_TO_X = DTFFT_TRANSPOSE_Z_TO_X,
};

enum class Reshape {
    X_BRICKS_TO_PENCILS = DTFFT_RESHAPE_X_BRICKS_TO_PENCILS,
    X_PENCILS_TO_BRICKS = DTFFT_RESHAPE_X_PENCILS_TO_BRICKS,
    Z_PENCILS_TO_BRICKS = DTFFT_RESHAPE_Z_PENCILS_TO_BRICKS,
    Z_BRICKS_TO_PENCILS = DTFFT_RESHAPE_Z_BRICKS_TO_PENCILS,
    Y_PENCILS_TO_BRICKS = DTFFT_RESHAPE_Y_PENCILS_TO_BRICKS,
    Y_BRICKS_TO_PENCILS = DTFFT_RESHAPE_Y_BRICKS_TO_PENCILS,
};

enum class Layout {
    X_BRICKS = DTFFT_LAYOUT_X_BRICKS,
    X_PENCILS = DTFFT_LAYOUT_X_PENCILS,
    X_PENCILS_FOURIER = DTFFT_LAYOUT_X_PENCILS_FOURIER,
    Y_PENCILS = DTFFT_LAYOUT_Y_PENCILS,
    Z_PENCILS = DTFFT_LAYOUT_Z_PENCILS,
    Z_BRICKS = DTFFT_LAYOUT_Z_BRICKS,
};

enum class Precision {
    SINGLE = DTFFT_SINGLE,
    DOUBLE = DTFFT_DOUBLE,
};

enum class Effort {
    ESTIMATE = DTFFT_ESTIMATE,
    MEASURE = DTFFT_MEASURE,
    PATIENT = DTFFT_PATIENT,
    EXHAUSTIVE = DTFFT_EXHAUSTIVE,
};

enum class Executor {
    NONE = DTFFT_EXECUTOR_NONE,
    FFTW3 = DTFFT_EXECUTOR_FFTW3,
    MKL = DTFFT_EXECUTOR_MKL,
    CUFFT = DTFFT_EXECUTOR_CUFFT,
    VKFFT = DTFFT_EXECUTOR_VKFFT,
};

enum class R2RKind {
    DCT_1 = DTFFT_DCT_1,
    DCT_2 = DTFFT_DCT_2,
    DCT_3 = DTFFT_DCT_3,
    DCT_4 = DTFFT_DCT_4,
    DST_1 = DTFFT_DST_1,
    DST_2 = DTFFT_DST_2,
    DST_3 = DTFFT_DST_3,
    DST_4 = DTFFT_DST_4,
};

enum class Backend {
    MPI_DATATYPE = DTFFT_BACKEND_MPI_DATATYPE,
    MPI_P2P = DTFFT_BACKEND_MPI_P2P,
    MPI_A2A = DTFFT_BACKEND_MPI_A2A,
    NCCL = DTFFT_BACKEND_NCCL,
    CUFFTMP = DTFFT_BACKEND_CUFFTMP,
    MPI_P2P_PIPELINED = DTFFT_BACKEND_MPI_P2P_PIPELINED,
    NCCL_PIPELINED = DTFFT_BACKEND_NCCL_PIPELINED,
    CUFFTMP_PIPELINED = DTFFT_BACKEND_CUFFTMP_PIPELINED,
    MPI_RMA = DTFFT_BACKEND_MPI_RMA,
    MPI_RMA_PIPELINED = DTFFT_BACKEND_MPI_RMA_PIPELINED,
    MPI_P2P_SCHEDULED = DTFFT_BACKEND_MPI_P2P_SCHEDULED,
    MPI_P2P_FUSED = DTFFT_BACKEND_MPI_P2P_FUSED,
    MPI_RMA_FUSED = DTFFT_BACKEND_MPI_RMA_FUSED,
    MPI_P2P_COMPRESSED = DTFFT_BACKEND_MPI_P2P_COMPRESSED,
    MPI_RMA_COMPRESSED = DTFFT_BACKEND_MPI_RMA_COMPRESSED,
    ADAPTIVE = DTFFT_BACKEND_ADAPTIVE,
    NCCL_COMPRESSED = DTFFT_BACKEND_NCCL_COMPRESSED,
    NONE = DTFFT_BACKEND_NONE,
};

enum class TransposeMode {
    PACK = DTFFT_TRANSPOSE_MODE_PACK,
    UNPACK = DTFFT_TRANSPOSE_MODE_UNPACK,
};

enum class AccessMode {
    WRITE = DTFFT_ACCESS_MODE_WRITE,
    READ = DTFFT_ACCESS_MODE_READ,
};

#ifdef DTFFT_WITH_CUDA
enum class Platform {
    HOST = DTFFT_PLATFORM_HOST,
    CUDA = DTFFT_PLATFORM_CUDA,
};
#endif

inline std::string get_error_string(Error error) {
    return dtfft_get_error_string(static_cast<dtfft_error_t>(error));
}

inline std::string get_precision_string(Precision precision) {
    return dtfft_get_precision_string(static_cast<dtfft_precision_t>(precision));
}

inline std::string get_executor_string(Executor executor) {
    return dtfft_get_executor_string(static_cast<dtfft_executor_t>(executor));
}

inline std::string get_backend_string(Backend backend) {
    return dtfft_get_backend_string(static_cast<dtfft_backend_t>(backend));
}

inline bool get_backend_pipelined(Backend backend) {
    bool is_pipelined = false;
    dtfft_get_backend_pipelined(static_cast<dtfft_backend_t>(backend), &is_pipelined);
    return is_pipelined;
}

class Exception final : public std::exception {
  public:
    Exception(Error error_code, const std::string &msg, const char *file, int line)
        : code_(error_code), line_(line), message_(msg), file_(file ? file : ""),
          what_(file_ + ":" + std::to_string(line) + ": dtFFT error " +
                std::to_string(static_cast<int>(error_code)) + ": " + msg) {}

    const char *what() const noexcept override {
        return what_.c_str();
    }
    Error get_error_code() const noexcept {
        return code_;
    }
    const std::string &get_message() const noexcept {
        return message_;
    }
    const std::string &get_file() const noexcept {
        return file_;
    }
    int get_line() const noexcept {
        return line_;
    }

  private:
    Error code_;
    int line_;
    std::string message_, file_, what_;
};

namespace wefft_detail {

inline void check(Error error, const char *file, int line) {
    if (error != Error::SUCCESS)
        throw Exception(error, get_error_string(error), file, line);
}

// Before C++17, only a template's constants can be defined in a header.
template <typename Unused> struct version_numbers {
    static constexpr int32_t MAJOR = DTFFT_VERSION_MAJOR;
    static constexpr int32_t MINOR = DTFFT_VERSION_MINOR;
    static constexpr int32_t PATCH = DTFFT_VERSION_PATCH;
    static constexpr int32_t CODE = DTFFT_VERSION_CODE;
};
#if __cplusplus < 201703L
template <typename Unused> constexpr int32_t version_numbers<Unused>::MAJOR;
template <typename Unused> constexpr int32_t version_numbers<Unused>::MINOR;
template <typename Unused> constexpr int32_t version_numbers<Unused>::PATCH;
template <typename Unused> constexpr int32_t version_numbers<Unused>::CODE;
#endif

// The kinds of up to three axes. One that is not given is zero, which C refuses.
class kind_list {
  public:
    kind_list(const R2RKind *kinds, size_t count) : is_given_(kinds && count > 0) {
        for (size_t axis = 0; is_given_ && axis < count && axis < 3; axis++)
            kinds_[axis] = static_cast<dtfft_r2r_kind_t>(kinds[axis]);
    }
    const dtfft_r2r_kind_t *data() const {
        return is_given_ ? kinds_ : nullptr;
    }

  private:
    bool is_given_;
    dtfft_r2r_kind_t kinds_[3] = {};
};

} // namespace wefft_detail

struct Version : wefft_detail::version_numbers<void> {
    static int32_t get() noexcept {
        return dtfft_get_version();
    }
    static constexpr int32_t get(int32_t major, int32_t minor, int32_t patch) noexcept {
        return DTFFT_VERSION(major, minor, patch);
    }
};

class Plan;

// One rank's block: one that the program describes, or one that a plan has given.
struct Pencil {
    Pencil() : pencil_(), is_from_plan_(false) {}

    explicit Pencil(int32_t n_dims, const int32_t *starts, const int32_t *counts) : Pencil() {
        require(n_dims == 2 || n_dims == 3, "a pencil has 2 or 3 dimensions");
        require(starts && counts, "a pencil needs a start and a count for each dimension");
        pencil_.ndims = static_cast<uint8_t>(n_dims);
        for (int32_t axis = 0; axis < n_dims; axis++) {
            pencil_.starts[axis] = starts[axis];
            pencil_.counts[axis] = counts[axis];
        }
    }

    explicit Pencil(const std::vector<int32_t> &starts, const std::vector<int32_t> &counts)
        : Pencil(static_cast<int32_t>(starts.size()), starts.data(),
                 counts.size() < starts.size() ? nullptr : counts.data()) {}

    const dtfft_pencil_t &c_struct() const {
        require(pencil_.ndims != 0, "the pencil is empty");
        return pencil_;
    }
    uint8_t get_ndims() const {
        return c_struct().ndims;
    }

    // These four are for pencils from Plan::get_pencil.
    uint8_t get_dim() const {
        return from_plan().dim;
    }
    size_t get_size() const {
        return from_plan().size;
    }
    std::vector<int32_t> get_starts() const {
        return axes(from_plan().starts);
    }
    std::vector<int32_t> get_counts() const {
        return axes(from_plan().counts);
    }

  private:
    friend class Plan;

    static void require(bool condition, const char *message) {
        if (!condition)
            DTFFT_THROW_EXCEPTION(Error::INVALID_USAGE, message)
    }
    const dtfft_pencil_t &from_plan() const {
        require(is_from_plan_, "the pencil does not come from a plan");
        return pencil_;
    }
    std::vector<int32_t> axes(const int32_t *values) const {
        return std::vector<int32_t>(values, values + pencil_.ndims);
    }

    dtfft_pencil_t pencil_;
    bool is_from_plan_;
};

// It takes effect through set_config, which also checks it.
struct Config {
    explicit Config() {
        dtfft_create_config(&config_);
    }
    dtfft_config_t c_struct() const {
        return config_;
    }

    Config &set_enable_log(bool value) noexcept {
        return set(config_.enable_log, value);
    }
    Config &set_enable_z_slab(bool value) noexcept {
        return set(config_.enable_z_slab, value);
    }
    Config &set_enable_y_slab(bool value) noexcept {
        return set(config_.enable_y_slab, value);
    }
    Config &set_enable_datatype_backend(bool value) noexcept {
        return set(config_.enable_datatype_backend, value);
    }
    Config &set_enable_mpi_backends(bool value) noexcept {
        return set(config_.enable_mpi_backends, value);
    }
    Config &set_enable_pipelined_backends(bool value) noexcept {
        return set(config_.enable_pipelined_backends, value);
    }
    Config &set_enable_rma_backends(bool value) noexcept {
        return set(config_.enable_rma_backends, value);
    }
    Config &set_enable_fused_backends(bool value) noexcept {
        return set(config_.enable_fused_backends, value);
    }
    Config &set_enable_kernel_autotune(bool value) noexcept {
        return set(config_.enable_kernel_autotune, value);
    }
    Config &set_enable_fourier_reshape(bool value) noexcept {
        return set(config_.enable_fourier_reshape, value);
    }
    Config &set_measure_warmup_iters(int32_t value) noexcept {
        return set(config_.n_measure_warmup_iters, value);
    }
    Config &set_measure_iters(int32_t value) noexcept {
        return set(config_.n_measure_iters, value);
    }
    Config &set_backend(Backend value) noexcept {
        return set(config_.backend, value);
    }
    Config &set_reshape_backend(Backend value) noexcept {
        return set(config_.reshape_backend, value);
    }
    Config &set_transpose_mode(TransposeMode value) noexcept {
        return set(config_.transpose_mode, value);
    }
    Config &set_access_mode(AccessMode value) noexcept {
        return set(config_.access_mode, value);
    }
#ifdef DTFFT_WITH_CUDA
    Config &set_enable_nccl_backends(bool value) noexcept {
        return set(config_.enable_nccl_backends, value);
    }
    Config &set_enable_nvshmem_backends(bool value) noexcept {
        return set(config_.enable_nvshmem_backends, value);
    }
    Config &set_platform(Platform value) noexcept {
        return set(config_.platform, value);
    }
    Config &set_stream(dtfft_stream_t value) noexcept {
        return set(config_.stream, value);
    }
#endif

  private:
    template <typename Field, typename Value> Config &set(Field &field, Value value) noexcept {
        field = static_cast<Field>(value);
        return *this;
    }

    dtfft_config_t config_;
};

inline Error set_config(const Config &config) noexcept {
    const dtfft_config_t settings = config.c_struct();
    return static_cast<Error>(dtfft_set_config(&settings));
}

// Copies share one plan. It lives until any of them calls destroy, or the last one is destructed.
class Plan {
  public:
    virtual ~Plan() noexcept = 0;

    Error destroy() noexcept {
        return static_cast<Error>(dtfft_destroy(&owner_->handle));
    }
    dtfft_plan_t c_struct() const noexcept {
        return owner_->handle;
    }
    Error report() const noexcept {
        return call(dtfft_report);
    }

    // ---- Running. The templates work in place, and return the buffer as Tr. ----

    Error execute(void *in, void *out, Execute type, void *aux = nullptr) const noexcept {
        return call(dtfft_execute, in, out, static_cast<dtfft_execute_t>(type), aux);
    }
    template <typename Tr> Tr *execute(void *inout, Execute type, void *aux = nullptr) const {
        return in_place<Tr>(inout, type, aux);
    }
    template <typename T, typename Tr = T>
    Tr *execute(T *inout, Execute type, void *aux = nullptr) const {
        return in_place<Tr>(inout, type, aux);
    }

    Error forward(void *in, void *out, void *aux) const noexcept {
        return execute(in, out, Execute::FORWARD, aux);
    }
    template <typename Tr> Tr *forward(void *inout, void *aux = nullptr) const {
        return in_place<Tr>(inout, Execute::FORWARD, aux);
    }
    template <typename T, typename Tr = T> Tr *forward(T *inout, void *aux = nullptr) const {
        return in_place<Tr>(inout, Execute::FORWARD, aux);
    }

    Error backward(void *in, void *out, void *aux) const noexcept {
        return execute(in, out, Execute::BACKWARD, aux);
    }
    template <typename Tr> Tr *backward(void *inout, void *aux = nullptr) const {
        return in_place<Tr>(inout, Execute::BACKWARD, aux);
    }
    template <typename T, typename Tr = T> Tr *backward(T *inout, void *aux = nullptr) const {
        return in_place<Tr>(inout, Execute::BACKWARD, aux);
    }

    Error transpose(void *in, void *out, Transpose type, void *aux = nullptr) const noexcept {
        return call(dtfft_transpose, in, out, static_cast<dtfft_transpose_t>(type), aux);
    }
    Error transpose_start(void *in, void *out, Transpose type, void *aux,
                          dtfft_request_t *request) const noexcept {
        return call(dtfft_transpose_start, in, out, static_cast<dtfft_transpose_t>(type), aux,
                    request);
    }
    Error transpose_start(void *in, void *out, Transpose type,
                          dtfft_request_t *request) const noexcept {
        return transpose_start(in, out, type, nullptr, request);
    }
    dtfft_request_t transpose_start(void *in, void *out, Transpose type,
                                    void *aux = nullptr) const {
        dtfft_request_t request = nullptr;
        DTFFT_CXX_CALL(transpose_start(in, out, type, aux, &request));
        return request;
    }
    Error transpose_end(dtfft_request_t request) const noexcept {
        return call(dtfft_transpose_end, request);
    }

    Error reshape(void *in, void *out, Reshape type, void *aux = nullptr) const noexcept {
        return call(dtfft_reshape, in, out, static_cast<dtfft_reshape_t>(type), aux);
    }
    Error reshape_start(void *in, void *out, Reshape type, void *aux,
                        dtfft_request_t *request) const noexcept {
        return call(dtfft_reshape_start, in, out, static_cast<dtfft_reshape_t>(type), aux, request);
    }
    Error reshape_start(void *in, void *out, Reshape type,
                        dtfft_request_t *request) const noexcept {
        return reshape_start(in, out, type, nullptr, request);
    }
    dtfft_request_t reshape_start(void *in, void *out, Reshape type, void *aux = nullptr) const {
        dtfft_request_t request = nullptr;
        DTFFT_CXX_CALL(reshape_start(in, out, type, aux, &request));
        return request;
    }
    Error reshape_end(dtfft_request_t request) const noexcept {
        return call(dtfft_reshape_end, request);
    }

    // ---- Sizes and layouts ----

    Error get_local_sizes(int32_t *in_starts = nullptr, int32_t *in_counts = nullptr,
                          int32_t *out_starts = nullptr, int32_t *out_counts = nullptr,
                          size_t *alloc_size = nullptr) const noexcept {
        return call(dtfft_get_local_sizes, in_starts, in_counts, out_starts, out_counts,
                    alloc_size);
    }

    // No vector is resized: each gets as many entries as it has room for.
    Error get_local_sizes(std::vector<int32_t> &in_starts, std::vector<int32_t> &in_counts,
                          std::vector<int32_t> &out_starts, std::vector<int32_t> &out_counts,
                          size_t *alloc_size) const noexcept {
        std::vector<int32_t> *const wanted[] = {&in_starts, &in_counts, &out_starts, &out_counts};
        int32_t found[4][3] = {}, *into[4];
        for (int i = 0; i < 4; i++)
            into[i] = wanted[i]->empty() ? nullptr : found[i];
        const Error error = get_local_sizes(into[0], into[1], into[2], into[3], alloc_size);
        int8_t ndims = 0;
        get_dims(&ndims, nullptr);
        for (int i = 0; i < 4; i++)
            for (size_t axis = 0; axis < wanted[i]->size() && axis < size_t(ndims); axis++)
                (*wanted[i])[axis] = found[i][axis];
        return error;
    }

    Error get_pencil(Layout layout, Pencil &pencil) const noexcept {
        const Error error =
            call(dtfft_get_pencil, static_cast<dtfft_layout_t>(layout), &pencil.pencil_);
        pencil.is_from_plan_ |= error == Error::SUCCESS;
        return error;
    }
    Pencil get_pencil(Layout layout) const {
        Pencil pencil;
        DTFFT_CXX_CALL(get_pencil(layout, pencil));
        return pencil;
    }

    Error get_dims(int8_t *ndims, const int32_t **dims) const noexcept {
        return call(dtfft_get_dims, ndims, dims);
    }
    std::vector<int32_t> get_dims() const {
        return axes(dtfft_get_dims);
    }

    Error get_grid_dims(int8_t *ndims, const int32_t **grid_dims) const noexcept {
        return call(dtfft_get_grid_dims, ndims, grid_dims);
    }
    std::vector<int32_t> get_grid_dims() const {
        return axes(dtfft_get_grid_dims);
    }

    Error get_element_size(size_t *value) const noexcept {
        return call(dtfft_get_element_size, value);
    }
    size_t get_element_size() const {
        return answer<size_t>(&Plan::get_element_size);
    }

    Error get_alloc_size(size_t *value) const noexcept {
        return call(dtfft_get_alloc_size, value);
    }
    size_t get_alloc_size() const {
        return answer<size_t>(&Plan::get_alloc_size);
    }

    Error get_alloc_bytes(size_t *value) const noexcept {
        return call(dtfft_get_alloc_bytes, value);
    }
    size_t get_alloc_bytes() const {
        return answer<size_t>(&Plan::get_alloc_bytes);
    }

    Error get_aux_size(size_t *value) const noexcept {
        return call(dtfft_get_aux_size, value);
    }
    size_t get_aux_size() const {
        return answer<size_t>(&Plan::get_aux_size);
    }

    Error get_aux_bytes(size_t *value) const noexcept {
        return call(dtfft_get_aux_bytes, value);
    }
    size_t get_aux_bytes() const {
        return answer<size_t>(&Plan::get_aux_bytes);
    }

    Error get_aux_size_transpose(size_t *value) const noexcept {
        return call(dtfft_get_aux_size_transpose, value);
    }
    size_t get_aux_size_transpose() const {
        return answer<size_t>(&Plan::get_aux_size_transpose);
    }

    Error get_aux_bytes_transpose(size_t *value) const noexcept {
        return call(dtfft_get_aux_bytes_transpose, value);
    }
    size_t get_aux_bytes_transpose() const {
        return answer<size_t>(&Plan::get_aux_bytes_transpose);
    }

    Error get_aux_size_reshape(size_t *value) const noexcept {
        return call(dtfft_get_aux_size_reshape, value);
    }
    size_t get_aux_size_reshape() const {
        return answer<size_t>(&Plan::get_aux_size_reshape);
    }

    Error get_aux_bytes_reshape(size_t *value) const noexcept {
        return call(dtfft_get_aux_bytes_reshape, value);
    }
    size_t get_aux_bytes_reshape() const {
        return answer<size_t>(&Plan::get_aux_bytes_reshape);
    }

    // ---- Settings ----

    Error get_z_slab_enabled(bool *value) const noexcept {
        return call(dtfft_get_z_slab_enabled, value);
    }
    bool get_z_slab_enabled() const {
        return answer<bool>(&Plan::get_z_slab_enabled);
    }

    Error get_y_slab_enabled(bool *value) const noexcept {
        return call(dtfft_get_y_slab_enabled, value);
    }
    bool get_y_slab_enabled() const {
        return answer<bool>(&Plan::get_y_slab_enabled);
    }

    Error get_executor(Executor *value) const noexcept {
        return ask_enum(dtfft_get_executor, value);
    }
    Executor get_executor() const {
        return answer<Executor>(&Plan::get_executor);
    }

    Error get_precision(Precision *value) const noexcept {
        return ask_enum(dtfft_get_precision, value);
    }
    Precision get_precision() const {
        return answer<Precision>(&Plan::get_precision);
    }

    Error get_backend(Backend &value) const noexcept {
        return ask_enum(dtfft_get_backend, &value);
    }
    Backend get_backend() const {
        return answer<Backend>(&Plan::get_backend);
    }

    Error get_reshape_backend(Backend &value) const noexcept {
        return ask_enum(dtfft_get_reshape_backend, &value);
    }
    Backend get_reshape_backend() const {
        return answer<Backend>(&Plan::get_reshape_backend);
    }

#ifdef DTFFT_WITH_CUDA
    Error get_platform(Platform &value) const noexcept {
        return ask_enum(dtfft_get_platform, &value);
    }
    Platform get_platform() const {
        return answer<Platform>(&Plan::get_platform);
    }

    Error get_stream(dtfft_stream_t *value) const noexcept {
        return call(dtfft_get_stream, value);
    }
    dtfft_stream_t get_stream() const {
        return answer<dtfft_stream_t>(&Plan::get_stream);
    }
#endif

    // ---- Memory of the plan's platform, which the caller frees ----

    Error mem_alloc(size_t bytes, void **memory) const noexcept {
        return call(dtfft_mem_alloc, bytes, memory);
    }
    void *mem_alloc(size_t bytes) const {
        void *memory = nullptr;
        DTFFT_CXX_CALL(mem_alloc(bytes, &memory));
        return memory;
    }
    template <typename T> T *mem_alloc(size_t count) const {
        DTFFT_CXX_CALL(count > SIZE_MAX / sizeof(T) ? Error::ALLOC_FAILED : Error::SUCCESS);
        return static_cast<T *>(mem_alloc(count * sizeof(T)));
    }
    Error mem_free(void *memory) const noexcept {
        return call(dtfft_mem_free, memory);
    }

  protected:
    Plan() = default;
    Plan(const Plan &) = default;
    Plan &operator=(const Plan &) = default;

    // `first` are the arguments that come before the communicator in C.
    template <typename Function, typename... First>
    void create(Function function, MPI_Comm comm, Precision precision, Effort effort,
                Executor executor, First... first) {
        DTFFT_CXX_CALL(
            static_cast<Error>(function(first..., comm, static_cast<dtfft_precision_t>(precision),
                                        static_cast<dtfft_effort_t>(effort),
                                        static_cast<dtfft_executor_t>(executor), &owner_->handle)));
    }

    static int8_t axes_of(const std::vector<int32_t> &dims) {
        return static_cast<int8_t>(dims.size() < INT8_MAX ? dims.size() : INT8_MAX);
    }

  private:
    struct owner {
        dtfft_plan_t handle = nullptr;
        ~owner() {
            dtfft_destroy(&handle);
        }
    };

    template <typename Function, typename... Arguments>
    Error call(Function function, Arguments... arguments) const noexcept {
        return static_cast<Error>(function(owner_->handle, arguments...));
    }

    template <typename Tr> Tr *in_place(void *inout, Execute type, void *aux) const {
        DTFFT_CXX_CALL(execute(inout, inout, type, aux));
        return static_cast<Tr *>(inout);
    }

    template <typename CEnum, typename Enum>
    Error ask_enum(dtfft_error_t (*query)(dtfft_plan_t, CEnum *), Enum *value) const noexcept {
        CEnum found = CEnum();
        const Error error = call(query, value ? &found : nullptr);
        if (value && error == Error::SUCCESS)
            *value = static_cast<Enum>(found);
        return error;
    }

    template <typename Value> Value answer(Error (Plan::*query)(Value *) const) const {
        Value value = Value();
        DTFFT_CXX_CALL((this->*query)(&value));
        return value;
    }
    template <typename Value> Value answer(Error (Plan::*query)(Value &) const) const {
        Value value = Value();
        DTFFT_CXX_CALL((this->*query)(value));
        return value;
    }

    template <typename Query> std::vector<int32_t> axes(Query query) const {
        int8_t ndims = 0;
        const int32_t *values = nullptr;
        DTFFT_CXX_CALL(call(query, &ndims, &values));
        return std::vector<int32_t>(values, values + ndims);
    }

    std::shared_ptr<owner> owner_ = std::make_shared<owner>();
};

inline Plan::~Plan() noexcept = default;

class PlanC2C final : public Plan {
  public:
    explicit PlanC2C(int8_t ndims, const int32_t *dims, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE) {
        create(dtfft_create_plan_c2c, comm, precision, effort, executor, ndims, dims);
    }
    explicit PlanC2C(const std::vector<int32_t> &dims, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE)
        : PlanC2C(axes_of(dims), dims.data(), comm, precision, effort, executor) {}
    explicit PlanC2C(const std::vector<int32_t> &dims, Precision precision,
                     Effort effort = Effort::ESTIMATE)
        : PlanC2C(dims, MPI_COMM_WORLD, precision, effort) {}
    explicit PlanC2C(const Pencil &pencil, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE) {
        create(dtfft_create_plan_c2c_pencil, comm, precision, effort, executor, &pencil.c_struct());
    }
    explicit PlanC2C(const Pencil &pencil, Precision precision, Effort effort = Effort::ESTIMATE)
        : PlanC2C(pencil, MPI_COMM_WORLD, precision, effort) {}
};

class PlanR2C final : public Plan {
  public:
    explicit PlanR2C(int8_t ndims, const int32_t *dims, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2c, comm, precision, effort, executor, ndims, dims);
    }
    explicit PlanR2C(const std::vector<int32_t> &dims, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE)
        : PlanR2C(axes_of(dims), dims.data(), comm, precision, effort, executor) {}
    explicit PlanR2C(const std::vector<int32_t> &dims, Precision precision,
                     Effort effort = Effort::ESTIMATE)
        : PlanR2C(dims, MPI_COMM_WORLD, precision, effort) {}
    explicit PlanR2C(const Pencil &pencil, MPI_Comm comm = MPI_COMM_WORLD,
                     Precision precision = Precision::DOUBLE, Effort effort = Effort::ESTIMATE,
                     Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2c_pencil, comm, precision, effort, executor, &pencil.c_struct());
    }
    explicit PlanR2C(const Pencil &pencil, Precision precision, Effort effort = Effort::ESTIMATE)
        : PlanR2C(pencil, MPI_COMM_WORLD, precision, effort) {}
};

// Empty kinds are none, which only a plan without an executor may have.
class PlanR2R final : public Plan {
  public:
    explicit PlanR2R(int8_t ndims, const int32_t *dims, const R2RKind *kinds = nullptr,
                     MPI_Comm comm = MPI_COMM_WORLD, Precision precision = Precision::DOUBLE,
                     Effort effort = Effort::ESTIMATE, Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2r, comm, precision, effort, executor, ndims, dims,
               kind_list(kinds, ndims == 2 || ndims == 3 ? size_t(ndims) : 0).data());
    }
    explicit PlanR2R(const std::vector<int32_t> &dims,
                     const std::vector<R2RKind> &kinds = std::vector<R2RKind>(),
                     MPI_Comm comm = MPI_COMM_WORLD, Precision precision = Precision::DOUBLE,
                     Effort effort = Effort::ESTIMATE, Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2r, comm, precision, effort, executor, axes_of(dims), dims.data(),
               kind_list(kinds.data(), kinds.size()).data());
    }
    explicit PlanR2R(const std::vector<int32_t> &dims, Precision precision,
                     Effort effort = Effort::ESTIMATE)
        : PlanR2R(dims, std::vector<R2RKind>(), MPI_COMM_WORLD, precision, effort) {}
    explicit PlanR2R(const Pencil &pencil, const R2RKind *kinds = nullptr,
                     MPI_Comm comm = MPI_COMM_WORLD, Precision precision = Precision::DOUBLE,
                     Effort effort = Effort::ESTIMATE, Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2r_pencil, comm, precision, effort, executor, &pencil.c_struct(),
               kind_list(kinds, pencil.get_ndims()).data());
    }
    explicit PlanR2R(const Pencil &pencil, const std::vector<R2RKind> &kinds,
                     MPI_Comm comm = MPI_COMM_WORLD, Precision precision = Precision::DOUBLE,
                     Effort effort = Effort::ESTIMATE, Executor executor = Executor::NONE) {
        create(dtfft_create_plan_r2r_pencil, comm, precision, effort, executor, &pencil.c_struct(),
               kind_list(kinds.data(), kinds.size()).data());
    }
    explicit PlanR2R(const Pencil &pencil, Precision precision, Effort effort = Effort::ESTIMATE)
        : PlanR2R(pencil, nullptr, MPI_COMM_WORLD, precision, effort) {}

  private:
    using kind_list = wefft_detail::kind_list;
};

} // namespace dtfft

#endif
