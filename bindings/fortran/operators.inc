! Operators: describing one to the library, applying it, and calling its function.

! The result points into `source`.
subroutine convert_operator(operator, converted, source)
    type(wefft_operator), intent(in) :: operator
    type(c_operator), intent(out) :: converted
    character(:, c_char), allocatable, target, intent(out) :: source
    converted%side = operator%side
    converted%from_fields = operator%from_fields
    converted%to_fields = operator%to_fields
    if (associated(operator%function)) converted%function = c_funloc(call_function)
    if (.not. allocated(operator%source)) return
    source = operator%source//c_null_char
    converted%source = c_loc(source)
end subroutine

subroutine apply_addresses(plan, from, to, context, device_context, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: from, to
    class(*), target, optional :: context
    type(c_ptr), intent(in), optional :: device_context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(apply(plan, address(from), address(to), context, device_context), stat, errmsg, &
                  plan)
end subroutine

! A function gets `context`, and source gets `device_context`.
integer(c_int) function apply(plan, from, to, context, device_context) result(status)
    class(wefft_plan), intent(in) :: plan
    type(*), target :: from(..)
    type(*), target, asynchronous :: to(..)
    class(*), target, optional :: context
    type(c_ptr), intent(in), optional :: device_context
    type(errand), target :: job
    type(c_ptr) :: passed
    job%function => plan%function
    job%tile%plan = plan%c
    job%tile%side = plan%c%operator_side
    if (present(context)) job%tile%context => context
    passed = c_null_ptr
    if (present(device_context)) passed = device_context
    if (associated(plan%function)) passed = c_loc(job)
    status = c_apply(plan%c, from, to, passed)
end function

recursive subroutine call_function(part, context) bind(c, name="")
    type(c_points), intent(in) :: part
    type(c_ptr), value :: context
    type(errand), pointer :: job
    type(c_tile), target :: ends(2)
    type(wefft_tile) :: tiles(2)
    integer :: i
    call c_f_pointer(context, job)
    do i = 1, 2
        tiles(i) = job%tile
        tiles(i)%plan%batch = job%tile%plan%fields(i)
        tiles(i)%thread = part%thread + 1
        tiles(i)%handle = c_loc(ends(i))
        ends(i) = c_tile(part%box, 0, tiles(i)%plan%batch, part%from, part%thread)
    end do
    ends(2)%data = part%to
    call job%function(wefft_points(tiles(1), tiles(2), part%thread + 1, job%tile%context))
end subroutine
