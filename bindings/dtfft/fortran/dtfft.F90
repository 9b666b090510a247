! The Fortran interface of dtFFT 3.2, without compression, over dtfft.h.
!
! Axes come fastest first, and starts count from 0. Every plan method takes an optional error_code
! last. A method that fails prints the error on rank 0 of the world, and returns.
#include "dtfft_config.h"
module dtfft
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int8, int32, int64, output_unit
    use mpi_f08, only: MPI_Comm
    implicit none
    private
    public :: operator(==), operator(/=)
    public :: dtfft_get_version, dtfft_get_error_string, dtfft_get_precision_string
    public :: dtfft_get_executor_string, dtfft_get_backend_string, dtfft_get_backend_pipelined
    public :: dtfft_create_config, dtfft_set_config

#include "enum_types.inc"

    type, bind(c), public :: dtfft_request_t
        type(c_ptr) :: val = c_null_ptr
    end type

#ifdef DTFFT_WITH_CUDA
    type, bind(c), public :: dtfft_stream_t
        type(c_ptr) :: stream
    end type

    interface dtfft_stream_t
        module procedure stream_from_integer
    end interface

    public :: dtfft_get_cuda_stream
#endif

    ! C's dtfft_config_t, and then the settings of dtFFT 2.2 that it has lost.
    type, bind(c), public :: dtfft_config_t
        logical(c_bool) :: enable_log, enable_z_slab, enable_y_slab
        integer(c_int32_t) :: n_measure_warmup_iters, n_measure_iters
#ifdef DTFFT_WITH_CUDA
        type(dtfft_platform_t) :: platform
        type(dtfft_stream_t) :: stream
#endif
        type(dtfft_backend_t) :: backend, reshape_backend
        logical(c_bool) :: enable_datatype_backend, enable_mpi_backends, enable_pipelined_backends
        logical(c_bool) :: enable_rma_backends, enable_fused_backends
#ifdef DTFFT_WITH_CUDA
        logical(c_bool) :: enable_nccl_backends, enable_nvshmem_backends
#endif
        logical(c_bool) :: enable_kernel_autotune, enable_fourier_reshape
        type(dtfft_transpose_mode_t) :: transpose_mode
        type(dtfft_access_mode_t) :: access_mode
        integer(c_int32_t) :: n_configs_to_test
        logical(c_bool) :: enable_kernel_optimization, force_kernel_optimization
    end type

    interface dtfft_config_t
        module procedure new_config
    end interface

    ! One rank's block. A plan takes only one that the constructor has made.
    type, public :: dtfft_pencil_t
        integer(int8) :: dim = -1, ndims = 0
        integer(int32), allocatable :: starts(:), counts(:)
        integer(int64) :: size = -1
        logical, private :: is_constructed = .false.
    contains
        procedure :: destroy => destroy_pencil
    end type

    interface dtfft_pencil_t
        module procedure new_pencil
    end interface

    interface dtfft_get_version
        module procedure own_version, version_code
    end interface

    type, abstract, public :: dtfft_plan_t
        type(c_ptr), private :: handle = c_null_ptr
    contains
        procedure :: execute, execute_ptr
        procedure :: transpose => transpose_arrays, transpose_ptr
        procedure :: transpose_start, transpose_start_ptr, transpose_end
        procedure :: reshape => reshape_arrays, reshape_ptr
        procedure :: reshape_start, reshape_start_ptr, reshape_end
        procedure :: get_local_sizes, get_pencil, get_dims, get_grid_dims
        procedure :: get_element_size, get_alloc_size, get_alloc_bytes
        procedure :: get_aux_size, get_aux_bytes
        procedure :: get_aux_size_transpose, get_aux_bytes_transpose
        procedure :: get_aux_size_reshape, get_aux_bytes_reshape
        procedure :: get_z_slab_enabled, get_y_slab_enabled
        procedure :: get_executor, get_precision, get_backend, get_reshape_backend
        procedure :: mem_alloc_ptr, mem_free_ptr, report, destroy
#include "memory_bindings.inc"
#ifdef DTFFT_WITH_CUDA
        procedure :: get_platform
        procedure, private :: get_stream_typed, get_stream_integer
        generic :: get_stream => get_stream_typed, get_stream_integer
#endif
    end type

    ! Each `create` takes the communicator of either of MPI's modules.
    type, abstract, extends(dtfft_plan_t) :: fourier_plan
    contains
        procedure, private :: from_dims, from_dims_handle, from_pencil, from_pencil_handle
        generic :: create => from_dims, from_dims_handle, from_pencil, from_pencil_handle
    end type

    type, extends(fourier_plan), public :: dtfft_plan_c2c_t
    end type

    type, extends(fourier_plan), public :: dtfft_plan_r2c_t
    end type

    type, extends(dtfft_plan_t), public :: dtfft_plan_r2r_t
    contains
        procedure, private :: r2r_dims, r2r_dims_handle, r2r_pencil, r2r_pencil_handle
        generic :: create => r2r_dims, r2r_dims_handle, r2r_pencil, r2r_pencil_handle
    end type

#include "c_interface.inc"

contains

#include "enum_operators.inc"
#include "values.inc"
#include "plans.inc"
#include "runs.inc"
#include "queries.inc"
#include "memory.inc"

end module
