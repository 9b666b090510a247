! Running a plan on addresses, and ending runs. typed.inc has the same calls for arrays.

integer(c_int) function run_addresses(plan, direction, waits, from, to) result(status)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in) :: direction
    logical, intent(in) :: waits
    type(c_ptr), intent(in) :: from
    type(c_ptr), intent(in), optional :: to
    if (present(to)) then
        status = c_run(plan%c, direction, logical(waits, c_bool), address(from), address(to))
    else
        status = c_run(plan%c, direction, logical(waits, c_bool), address(from))
    end if
end function

subroutine forward_addresses(plan, from, to, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from
    type(c_ptr), intent(in), optional :: to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(run_addresses(plan, WEFFT_FORWARD, .true., from, to), stat, errmsg, plan)
end subroutine

subroutine backward_addresses(plan, from, to, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from
    type(c_ptr), intent(in), optional :: to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(run_addresses(plan, WEFFT_BACKWARD, .true., from, to), stat, errmsg, plan)
end subroutine

subroutine start_addresses(plan, direction, from, to, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: direction
    type(c_ptr), intent(in) :: from
    type(c_ptr), intent(in), optional :: to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(run_addresses(plan, direction, .false., from, to), stat, errmsg, plan)
end subroutine

subroutine convolve_addresses(plan, from, factor, to, factor_type, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from, factor, to
    integer, intent(in) :: factor_type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_multiply(plan%c, WEFFT_IN, address(from), address(factor), factor_type, &
                             address(to)), stat, errmsg, plan)
end subroutine

subroutine modulate_addresses(plan, from, factor, to, factor_type, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from, factor, to
    integer, intent(in) :: factor_type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_multiply(plan%c, WEFFT_OUT, address(from), address(factor), factor_type, &
                             address(to)), stat, errmsg, plan)
end subroutine

! For an array of components, as in cells%pressure, gfortran gives a pointer dummy the descriptor of
! the whole cells. Passing it on as type(*) keeps their type in it, so that it is refused.
integer(c_int) function begin(plan, direction, from, to)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in) :: direction
    type(*), target, asynchronous :: from(..)
    type(*), target, asynchronous, optional :: to(..)
    begin = c_run(plan%c, direction, .false._c_bool, from, to)
end function

subroutine convolve_with_addresses(plan, from, callback, to, axis, context, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from, to
    procedure(wefft_callback) :: callback
    integer, intent(in), optional :: axis
    class(*), target, optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call convolve_with(plan, address(from), callback, address(to), axis, context, stat, errmsg)
end subroutine

! The tiles are whole along `axis`, and carry `context`.
subroutine convolve_with(plan, from, callback, to, axis, context, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(*), target :: from(..)
    procedure(wefft_callback) :: callback
    type(*), target, asynchronous :: to(..)
    integer, intent(in), optional :: axis
    class(*), target, optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(errand), target :: job
    integer(c_int) :: whole_axis, status
    job%callback => callback
    job%tile%plan = plan%c
    if (present(context)) job%tile%context => context
    whole_axis = -1
    if (present(axis)) call convert_axis(plan, axis, whole_axis, status)
    ! It passes a fault on to all ranks.
    status = c_convolve_with(plan%c, from, whole_axis, c_funloc(call_back), c_loc(job), to)
    call conclude(status, stat, errmsg, plan)
end subroutine

recursive subroutine call_back(part, context) bind(c, name="")
    type(c_tile), intent(in), target :: part
    type(c_ptr), value :: context
    type(errand), pointer :: job
    type(wefft_tile) :: tile
    call c_f_pointer(context, job)
    tile = job%tile
    tile%handle = c_loc(part)
    tile%thread = part%thread + 1
    call job%callback(tile)
end subroutine

subroutine test_run(plan, done, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool) :: is_done
    call conclude(c_end(plan%c, is_done), stat, errmsg, plan)
    done = is_done
end subroutine

subroutine wait_for_run(plan, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_end(plan%c), stat, errmsg, plan)
end subroutine

subroutine synchronize(plan, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_synchronize(plan%c%handle), stat, errmsg, plan)
end subroutine

subroutine set_stream_address(plan, stream, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_set_stream(plan%c%handle, stream), stat, errmsg, plan)
end subroutine

! A stream as CUDA Fortran and OpenACC give it.
subroutine set_stream_integer(plan, stream, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer(c_intptr_t), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_stream_address(plan, transfer(stream, c_null_ptr), stat, errmsg)
end subroutine
