! The procedures that need no plan: configs, pencils, streams, versions and names.
pure subroutine dtfft_create_config(config)
    type(dtfft_config_t), intent(out) :: config
    type(c_older_config) :: older
    call c_create_config(config)
    call c_create_older_config(older)
    config%n_configs_to_test = older%n_configs_to_test
    config%enable_kernel_optimization = older%enable_kernel_optimization
    config%force_kernel_optimization = older%force_kernel_optimization
end subroutine

! For all of this process's later plans.
subroutine dtfft_set_config(config, error_code)
    type(dtfft_config_t), intent(in) :: config
    integer(int32), optional, intent(out) :: error_code
    integer(int32) :: code
    code = c_set_config(config, c_older_config(config%n_configs_to_test, &
                                               config%enable_kernel_optimization, &
                                               config%force_kernel_optimization))
    if (present(error_code)) error_code = code
end subroutine

pure subroutine set_flag(flag, given)
    logical(c_bool), intent(inout) :: flag
    logical, optional, intent(in) :: given
    if (present(given)) flag = logical(given, c_bool)
end subroutine

pure type(dtfft_config_t) function new_config( &
    enable_log, enable_z_slab, enable_y_slab, n_measure_warmup_iters, n_measure_iters, &
#ifdef DTFFT_WITH_CUDA
    platform, stream, &
#endif
    backend, reshape_backend, enable_datatype_backend, enable_mpi_backends, &
    enable_pipelined_backends, enable_rma_backends, enable_fused_backends, &
#ifdef DTFFT_WITH_CUDA
    enable_nccl_backends, enable_nvshmem_backends, &
#endif
    enable_kernel_autotune, enable_fourier_reshape, transpose_mode, access_mode, &
    enable_kernel_optimization, n_configs_to_test, force_kernel_optimization) result(config)
    logical, optional, intent(in) :: enable_log, enable_z_slab, enable_y_slab, &
        enable_datatype_backend, enable_mpi_backends, enable_pipelined_backends, &
        enable_rma_backends, enable_fused_backends, enable_kernel_autotune, &
        enable_fourier_reshape, enable_kernel_optimization, force_kernel_optimization
    integer(int32), optional, intent(in) :: n_measure_warmup_iters, n_measure_iters, &
        n_configs_to_test
    type(dtfft_backend_t), optional, intent(in) :: backend, reshape_backend
    type(dtfft_transpose_mode_t), optional, intent(in) :: transpose_mode
    type(dtfft_access_mode_t), optional, intent(in) :: access_mode
#ifdef DTFFT_WITH_CUDA
    type(dtfft_platform_t), optional, intent(in) :: platform
    type(dtfft_stream_t), optional, intent(in) :: stream
    logical, optional, intent(in) :: enable_nccl_backends, enable_nvshmem_backends
#endif
    call dtfft_create_config(config)
    call set_flag(config%enable_log, enable_log)
    call set_flag(config%enable_z_slab, enable_z_slab)
    call set_flag(config%enable_y_slab, enable_y_slab)
    if (present(n_measure_warmup_iters)) config%n_measure_warmup_iters = n_measure_warmup_iters
    if (present(n_measure_iters)) config%n_measure_iters = n_measure_iters
    if (present(backend)) config%backend = backend
    if (present(reshape_backend)) config%reshape_backend = reshape_backend
    call set_flag(config%enable_datatype_backend, enable_datatype_backend)
    call set_flag(config%enable_mpi_backends, enable_mpi_backends)
    call set_flag(config%enable_pipelined_backends, enable_pipelined_backends)
    call set_flag(config%enable_rma_backends, enable_rma_backends)
    call set_flag(config%enable_fused_backends, enable_fused_backends)
    call set_flag(config%enable_kernel_autotune, enable_kernel_autotune)
    call set_flag(config%enable_fourier_reshape, enable_fourier_reshape)
    if (present(transpose_mode)) config%transpose_mode = transpose_mode
    if (present(access_mode)) config%access_mode = access_mode
    call set_flag(config%enable_kernel_optimization, enable_kernel_optimization)
    if (present(n_configs_to_test)) config%n_configs_to_test = n_configs_to_test
    call set_flag(config%force_kernel_optimization, force_kernel_optimization)
#ifdef DTFFT_WITH_CUDA
    if (present(platform)) config%platform = platform
    if (present(stream)) config%stream = stream
    call set_flag(config%enable_nccl_backends, enable_nccl_backends)
    call set_flag(config%enable_nvshmem_backends, enable_nvshmem_backends)
#endif
end function

pure type(dtfft_pencil_t) function new_pencil(starts, counts) result(pencil)
    integer(int32), intent(in) :: starts(:), counts(:)
    allocate (pencil%starts, source=starts)
    allocate (pencil%counts, source=counts)
    pencil%ndims = axes_among(size(starts))
    pencil%is_constructed = .true.
end function

pure integer(int8) function axes_among(entries)
    integer, intent(in) :: entries
    axes_among = int(min(entries, int(huge(axes_among))), int8)
end function

! Its intent frees the arrays.
subroutine destroy_pencil(self)
    class(dtfft_pencil_t), intent(out) :: self
    self%ndims = 0
end subroutine

#ifdef DTFFT_WITH_CUDA
pure type(dtfft_stream_t) function stream_from_integer(cuda_stream) result(stream)
    integer(int64), intent(in) :: cuda_stream
    stream%stream = transfer(cuda_stream, c_null_ptr)
end function

pure integer(int64) function dtfft_get_cuda_stream(stream)
    type(dtfft_stream_t), intent(in) :: stream
    dtfft_get_cuda_stream = transfer(stream%stream, 0_int64)
end function
#endif

pure integer(int32) function own_version()
    own_version = version_code(DTFFT_VERSION_MAJOR, DTFFT_VERSION_MINOR, DTFFT_VERSION_PATCH)
end function

pure integer(int32) function version_code(major, minor, patch)
    integer(int32), intent(in) :: major, minor, patch
    version_code = 100000*major + 1000*minor + patch
end function

elemental logical function dtfft_get_backend_pipelined(param)
    type(dtfft_backend_t), intent(in) :: param
    dtfft_get_backend_pipelined = c_is_pipelined(param%val)
end function

pure subroutine read_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    integer(c_size_t) :: length
    length = c_strlen(address)
    allocate (character(length) :: text)
    call c_copy_text(text, address, length)
end subroutine

pure function dtfft_get_error_string(error_code) result(text)
    integer(int32), intent(in) :: error_code
    character(:), allocatable :: text
    call read_text(c_get_error_string(error_code), text)
end function

pure function dtfft_get_precision_string(precision) result(text)
    type(dtfft_precision_t), intent(in) :: precision
    character(:), allocatable :: text
    call read_text(c_get_precision_string(precision%val), text)
end function

pure function dtfft_get_executor_string(executor) result(text)
    type(dtfft_executor_t), intent(in) :: executor
    character(:), allocatable :: text
    call read_text(c_get_executor_string(executor%val), text)
end function

pure function dtfft_get_backend_string(backend) result(text)
    type(dtfft_backend_t), intent(in) :: backend
    character(:), allocatable :: text
    call read_text(c_get_backend_string(backend%val), text)
end function
