! Executing, transposing and reshaping. Of an array only the address counts, and none is copied.
type(c_ptr) function address_of(array)
    type(*), optional, target, intent(in) :: array(..)
    address_of = c_null_ptr
    if (present(array)) address_of = c_loc(array)
end function

subroutine execute(self, in, out, execute_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(*), target, intent(inout) :: in(..), out(..)
    type(dtfft_execute_t), intent(in) :: execute_type
    type(*), optional, target, intent(inout) :: aux(..)
    integer(int32), optional, intent(out) :: error_code
    call execute_ptr(self, c_loc(in), c_loc(out), execute_type, address_of(aux), error_code)
end subroutine

subroutine execute_ptr(self, in, out, execute_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: in, out, aux
    type(dtfft_execute_t), intent(in) :: execute_type
    integer(int32), optional, intent(out) :: error_code
    call conclude(self, c_execute(self%handle, in, out, execute_type%val, aux), error_code)
end subroutine

subroutine transpose_arrays(self, in, out, transpose_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(*), target, intent(inout) :: in(..), out(..)
    type(dtfft_transpose_t), intent(in) :: transpose_type
    type(*), optional, target, intent(inout) :: aux(..)
    integer(int32), optional, intent(out) :: error_code
    call transpose_ptr(self, c_loc(in), c_loc(out), transpose_type, address_of(aux), error_code)
end subroutine

subroutine transpose_ptr(self, in, out, transpose_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: in, out, aux
    type(dtfft_transpose_t), intent(in) :: transpose_type
    integer(int32), optional, intent(out) :: error_code
    call conclude(self, c_transpose(self%handle, in, out, transpose_type%val, aux), error_code)
end subroutine

function transpose_start(self, in, out, transpose_type, aux, error_code) result(request)
    class(dtfft_plan_t), intent(inout) :: self
    type(*), target, intent(inout) :: in(..), out(..)
    type(dtfft_transpose_t), intent(in) :: transpose_type
    type(*), optional, target, intent(inout) :: aux(..)
    integer(int32), optional, intent(out) :: error_code
    type(dtfft_request_t) :: request
    request = transpose_start_ptr(self, c_loc(in), c_loc(out), transpose_type, address_of(aux), &
                                  error_code)
end function

function transpose_start_ptr(self, in, out, transpose_type, aux, error_code) result(request)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: in, out, aux
    type(dtfft_transpose_t), intent(in) :: transpose_type
    integer(int32), optional, intent(out) :: error_code
    type(dtfft_request_t) :: request
    call conclude(self, c_transpose_start(self%handle, in, out, transpose_type%val, aux, &
                                          request%val), error_code)
end function

subroutine reshape_arrays(self, in, out, reshape_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(*), target, intent(inout) :: in(..), out(..)
    type(dtfft_reshape_t), intent(in) :: reshape_type
    type(*), optional, target, intent(inout) :: aux(..)
    integer(int32), optional, intent(out) :: error_code
    call reshape_ptr(self, c_loc(in), c_loc(out), reshape_type, address_of(aux), error_code)
end subroutine

subroutine reshape_ptr(self, in, out, reshape_type, aux, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: in, out, aux
    type(dtfft_reshape_t), intent(in) :: reshape_type
    integer(int32), optional, intent(out) :: error_code
    call conclude(self, c_reshape(self%handle, in, out, reshape_type%val, aux), error_code)
end subroutine

function reshape_start(self, in, out, reshape_type, aux, error_code) result(request)
    class(dtfft_plan_t), intent(inout) :: self
    type(*), target, intent(inout) :: in(..), out(..)
    type(dtfft_reshape_t), intent(in) :: reshape_type
    type(*), optional, target, intent(inout) :: aux(..)
    integer(int32), optional, intent(out) :: error_code
    type(dtfft_request_t) :: request
    request = reshape_start_ptr(self, c_loc(in), c_loc(out), reshape_type, address_of(aux), &
                                error_code)
end function

function reshape_start_ptr(self, in, out, reshape_type, aux, error_code) result(request)
    class(dtfft_plan_t), intent(inout) :: self
    type(c_ptr), intent(in) :: in, out, aux
    type(dtfft_reshape_t), intent(in) :: reshape_type
    integer(int32), optional, intent(out) :: error_code
    type(dtfft_request_t) :: request
    call conclude(self, c_reshape_start(self%handle, in, out, reshape_type%val, aux, request%val), &
                  error_code)
end function

subroutine end_request(self, c_end, request, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    procedure(c_release) :: c_end
    type(dtfft_request_t), intent(inout) :: request
    integer(int32), optional, intent(out) :: error_code
    integer(int32) :: code
    code = DTFFT_ERROR_INVALID_REQUEST
    if (c_associated(request%val)) code = c_end(self%handle, request%val)
    if (code == DTFFT_SUCCESS) request%val = c_null_ptr
    call conclude(self, code, error_code)
end subroutine

subroutine transpose_end(self, request, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(dtfft_request_t), intent(inout) :: request
    integer(int32), optional, intent(out) :: error_code
    call end_request(self, c_transpose_end, request, error_code)
end subroutine

subroutine reshape_end(self, request, error_code)
    class(dtfft_plan_t), intent(inout) :: self
    type(dtfft_request_t), intent(inout) :: request
    integer(int32), optional, intent(out) :: error_code
    call end_request(self, c_reshape_end, request, error_code)
end subroutine
