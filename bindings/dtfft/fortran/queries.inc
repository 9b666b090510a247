! What a plan says of itself. A query that fails gives zero, false or a null pointer.
integer(c_size_t) function ask_size(self, query, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    procedure(c_query) :: query
    integer(int32), optional, intent(out) :: error_code
    integer(c_size_t), target :: stored
    stored = 0
    call conclude(self, query(self%handle, c_loc(stored)), error_code)
    answer = stored
end function

integer(c_int) function ask_enum(self, query, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    procedure(c_query) :: query
    integer(int32), optional, intent(out) :: error_code
    integer(c_int), target :: stored
    stored = 0
    call conclude(self, query(self%handle, c_loc(stored)), error_code)
    answer = stored
end function

logical(c_bool) function ask_flag(self, query, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    procedure(c_query) :: query
    integer(int32), optional, intent(out) :: error_code
    logical(c_bool), target :: stored
    stored = .false.
    call conclude(self, query(self%handle, c_loc(stored)), error_code)
    answer = stored
end function

integer(int64) function get_element_size(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_element_size, error_code)
end function

integer(int64) function get_alloc_size(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_alloc_size, error_code)
end function

integer(int64) function get_alloc_bytes(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_alloc_bytes, error_code)
end function

integer(int64) function get_aux_size(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_size, error_code)
end function

integer(int64) function get_aux_bytes(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_bytes, error_code)
end function

integer(int64) function get_aux_size_transpose(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_size_transpose, error_code)
end function

integer(int64) function get_aux_bytes_transpose(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_bytes_transpose, error_code)
end function

integer(int64) function get_aux_size_reshape(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_size_reshape, error_code)
end function

integer(int64) function get_aux_bytes_reshape(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_size(self, c_get_aux_bytes_reshape, error_code)
end function

logical function get_z_slab_enabled(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_flag(self, c_get_z_slab_enabled, error_code)
end function

logical function get_y_slab_enabled(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer = ask_flag(self, c_get_y_slab_enabled, error_code)
end function

type(dtfft_executor_t) function get_executor(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer%val = ask_enum(self, c_get_executor, error_code)
end function

type(dtfft_precision_t) function get_precision(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer%val = ask_enum(self, c_get_precision, error_code)
end function

type(dtfft_backend_t) function get_backend(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer%val = ask_enum(self, c_get_backend, error_code)
end function

type(dtfft_backend_t) function get_reshape_backend(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer%val = ask_enum(self, c_get_reshape_backend, error_code)
end function

#ifdef DTFFT_WITH_CUDA
type(dtfft_platform_t) function get_platform(self, error_code) result(answer)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    answer%val = ask_enum(self, c_get_platform, error_code)
end function

subroutine get_stream_typed(self, stream, error_code)
    class(dtfft_plan_t), intent(in) :: self
    type(dtfft_stream_t), target, intent(out) :: stream
    integer(int32), optional, intent(out) :: error_code
    stream%stream = c_null_ptr
    call conclude(self, c_get_stream(self%handle, c_loc(stream)), error_code)
end subroutine

subroutine get_stream_integer(self, stream, error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int64), intent(out) :: stream
    integer(int32), optional, intent(out) :: error_code
    type(dtfft_stream_t) :: typed
    call get_stream_typed(self, typed, error_code)
    stream = dtfft_get_cuda_stream(typed)
end subroutine
#endif

subroutine ask_axes(self, query, values, error_code)
    class(dtfft_plan_t), intent(in) :: self
    procedure(c_axes_query) :: query
    integer(int32), pointer, intent(out) :: values(:)
    integer(int32), optional, intent(out) :: error_code
    integer(c_int8_t) :: ndims
    type(c_ptr) :: address
    ndims = 0
    address = c_null_ptr
    nullify (values)
    call conclude(self, query(self%handle, ndims, address), error_code)
    if (c_associated(address)) call c_f_pointer(address, values, [int(ndims)])
end subroutine

subroutine get_dims(self, dims, error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), pointer, intent(out) :: dims(:)
    integer(int32), optional, intent(out) :: error_code
    call ask_axes(self, c_get_dims, dims, error_code)
end subroutine

subroutine get_grid_dims(self, grid_dims, error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), pointer, intent(out) :: grid_dims(:)
    integer(int32), optional, intent(out) :: error_code
    call ask_axes(self, c_get_grid_dims, grid_dims, error_code)
end subroutine

type(dtfft_pencil_t) function get_pencil(self, layout, error_code) result(pencil)
    class(dtfft_plan_t), intent(in) :: self
    type(dtfft_layout_t), intent(in) :: layout
    integer(int32), optional, intent(out) :: error_code
    type(c_pencil) :: found
    call conclude(self, c_get_pencil(self%handle, layout%val, found), error_code)
    if (found%ndims == 0) return
    pencil = dtfft_pencil_t(found%starts(:found%ndims), found%counts(:found%ndims))
    pencil%dim = found%dim
    pencil%size = found%size
    pencil%is_constructed = .false.
end function

! C writes one entry for each axis, and leaves the rest negative. Those stay as the caller has them.
pure subroutine store_axes(values, found)
    integer(int32), optional, intent(inout) :: values(:)
    integer(int32), intent(in) :: found(3)
    integer :: entries
    if (.not. present(values)) return
    entries = min(size(values), count(found >= 0))
    values(:entries) = found(:entries)
end subroutine

subroutine get_local_sizes(self, in_starts, in_counts, out_starts, out_counts, alloc_size, &
                           error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: in_starts(:), in_counts(:), out_starts(:), &
        out_counts(:)
    integer(int64), optional, intent(out) :: alloc_size
    integer(int32), optional, intent(out) :: error_code
    integer(int32) :: found(3, 4), code
    integer(c_size_t) :: elements
    found = -1
    elements = 0
    code = DTFFT_ERROR_INVALID_USAGE
    if (present(in_starts) .or. present(in_counts) .or. present(out_starts) &
        .or. present(out_counts) .or. present(alloc_size)) &
        code = c_get_local_sizes(self%handle, found(:, 1), found(:, 2), found(:, 3), found(:, 4), &
                                 elements)
    call store_axes(in_starts, found(:, 1))
    call store_axes(in_counts, found(:, 2))
    call store_axes(out_starts, found(:, 3))
    call store_axes(out_counts, found(:, 4))
    if (present(alloc_size)) alloc_size = elements
    call conclude(self, code, error_code)
end subroutine

subroutine report(self, error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), optional, intent(out) :: error_code
    flush (output_unit) ! C prints the report, after what the program has printed
    call conclude(self, c_report(self%handle), error_code)
end subroutine
