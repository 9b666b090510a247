! Creating and destroying plans, their errors, and their untyped memory.

! Without a plan that is the error, whatever else is wrong with the call.
subroutine conclude(self, code, error_code)
    class(dtfft_plan_t), intent(in) :: self
    integer(int32), intent(in) :: code
    integer(int32), optional, intent(out) :: error_code
    call tell(merge(code, DTFFT_ERROR_PLAN_NOT_CREATED, c_associated(self%handle)), error_code)
end subroutine

subroutine tell(code, error_code)
    integer(int32), intent(in) :: code
    integer(int32), optional, intent(out) :: error_code
    if (code /= DTFFT_SUCCESS) call c_print_error(code)
    if (present(error_code)) error_code = code
end subroutine

pure integer(int32) function fault_of(pencil) result(code)
    type(dtfft_pencil_t), intent(in) :: pencil
    if (.not. (pencil%is_constructed .and. allocated(pencil%starts) &
               .and. allocated(pencil%counts))) then
        code = DTFFT_ERROR_PENCIL_NOT_INITIALIZED
    else if (size(pencil%starts) /= size(pencil%counts)) then
        code = DTFFT_ERROR_PENCIL_ARRAYS_SIZE_MISMATCH
    else if (size(pencil%starts) < 2 .or. size(pencil%starts) > 3) then
        code = DTFFT_ERROR_PENCIL_ARRAYS_INVALID_SIZES
    else
        code = DTFFT_SUCCESS
    end if
end function

! Three entries, as C takes them. Missing ones are zero, which C refuses as a size and as a kind.
pure function padded(values)
    integer(int32), intent(in) :: values(:)
    integer(int32) :: padded(3)
    padded = reshape(values, [3], pad=[0])
end function

! It has `dims` or a `pencil`. A faulty pencil goes to C as an empty one, so that all ranks fail.
subroutine create_plan(self, dims, pencil, kinds, comm, handle, precision, effort, executor, &
                       error_code)
    class(dtfft_plan_t), intent(inout) :: self
    integer(int32), optional, intent(in) :: dims(:), handle
    type(dtfft_pencil_t), optional, intent(in) :: pencil
    type(dtfft_r2r_kind_t), optional, intent(in) :: kinds(:)
    type(MPI_Comm), optional, intent(in) :: comm
#include "create_arguments.inc"
    type(order) :: wanted
    integer(int32) :: fault, code
    if (c_associated(self%handle)) then
        call tell(DTFFT_ERROR_PLAN_IS_CREATED, error_code)
        return
    end if
    select type (self)
    class is (dtfft_plan_r2c_t)
        wanted%transform = r2c
    class is (dtfft_plan_r2r_t)
        wanted%transform = r2r
    end select
    fault = DTFFT_SUCCESS
    wanted%is_from_dims = logical(present(dims), c_bool)
    if (present(dims)) then
        wanted%pencil = c_pencil(ndims=axes_among(size(dims)), counts=padded(dims))
    else
        fault = fault_of(pencil)
        if (fault == DTFFT_SUCCESS) wanted%pencil = c_pencil( &
            0, axes_among(size(pencil%starts)), padded(pencil%starts), padded(pencil%counts))
    end if
    wanted%has_kinds = logical(present(kinds), c_bool)
    if (present(kinds)) wanted%kinds = padded([kinds%val])
    if (present(precision)) wanted%precision = precision
    if (present(effort)) wanted%effort = effort
    if (present(executor)) wanted%executor = executor
    if (present(comm)) then
        code = c_create(wanted, comm%MPI_VAL, self%handle)
    else
        code = c_create(wanted, handle, self%handle)
    end if
    call tell(merge(code, fault, fault == DTFFT_SUCCESS .or. code == DTFFT_ERROR_MPI_FINALIZED), &
              error_code)
end subroutine

subroutine from_dims(self, dims, comm, precision, effort, executor, error_code)
    class(fourier_plan), intent(inout) :: self
    integer(int32), intent(in) :: dims(:)
    type(MPI_Comm), optional, intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, dims=dims, comm=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine from_dims_handle(self, dims, comm, precision, effort, executor, error_code)
    class(fourier_plan), intent(inout) :: self
    integer(int32), intent(in) :: dims(:)
    integer(int32), intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, dims=dims, handle=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine from_pencil(self, pencil, comm, precision, effort, executor, error_code)
    class(fourier_plan), intent(inout) :: self
    type(dtfft_pencil_t), intent(in) :: pencil
    type(MPI_Comm), optional, intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, pencil=pencil, comm=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine from_pencil_handle(self, pencil, comm, precision, effort, executor, error_code)
    class(fourier_plan), intent(inout) :: self
    type(dtfft_pencil_t), intent(in) :: pencil
    integer(int32), intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, pencil=pencil, handle=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine r2r_dims(self, dims, kinds, comm, precision, effort, executor, error_code)
    class(dtfft_plan_r2r_t), intent(inout) :: self
    integer(int32), intent(in) :: dims(:)
    type(dtfft_r2r_kind_t), optional, intent(in) :: kinds(:)
    type(MPI_Comm), optional, intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, dims=dims, kinds=kinds, comm=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine r2r_dims_handle(self, dims, kinds, comm, precision, effort, executor, error_code)
    class(dtfft_plan_r2r_t), intent(inout) :: self
    integer(int32), intent(in) :: dims(:)
    type(dtfft_r2r_kind_t), optional, intent(in) :: kinds(:)
    integer(int32), intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, dims=dims, kinds=kinds, handle=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine r2r_pencil(self, pencil, kinds, comm, precision, effort, executor, error_code)
    class(dtfft_plan_r2r_t), intent(inout) :: self
    type(dtfft_pencil_t), intent(in) :: pencil
    type(dtfft_r2r_kind_t), optional, intent(in) :: kinds(:)
    type(MPI_Comm), optional, intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, pencil=pencil, kinds=kinds, comm=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine r2r_pencil_handle(self, pencil, kinds, comm, precision, effort, executor, error_code)
    class(dtfft_plan_r2r_t), intent(inout) :: self
    type(dtfft_pencil_t), intent(in) :: pencil
    type(dtfft_r2r_kind_t), optional, intent(in) :: kinds(:)
    integer(int32), intent(in) :: comm
#include "create_arguments.inc"
    call create_plan(self, pencil=pencil, kinds=kinds, handle=comm, precision=precision, &
                     effort=effort, executor=executor, error_code=error_code)
end subroutine

subroutine destroy(self, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    integer(int32), optional, intent(out) :: error_code
    call tell(c_destroy(self%handle), error_code)
end subroutine

type(c_ptr) function mem_alloc_ptr(self, alloc_bytes, error_code) result(memory)
    class(dtfft_plan_t), intent(inout) :: self
    integer(int64), intent(in) :: alloc_bytes
    integer(int32), optional, intent(out) :: error_code
    memory = c_null_ptr
    call conclude(self, c_mem_alloc(self%handle, max(alloc_bytes, 0_int64), memory), error_code)
end function

subroutine mem_free_ptr(self, ptr, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: ptr
    integer(int32), optional, intent(out) :: error_code
    call conclude(self, c_mem_free(self%handle, ptr), error_code)
end subroutine

! It saturates, so that an absurd count fails to be allocated.
pure integer(int64) function bytes_of(elements, bits)
    integer(int64), intent(in) :: elements
    integer, intent(in) :: bits
    bytes_of = max(0_int64, min(elements, huge(elements)/bits))*(bits/8)
end function
