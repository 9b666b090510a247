! Questions about a plan and about the library. All are local.

! A function has no `stat`, so it stops on a plan or a side that does not exist.
type(c_ptr) function handle_of(plan, side)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in), optional :: side
    integer(c_int) :: status
    status = WEFFT_OK
    handle_of = plan%c%handle
    if (.not. c_associated(handle_of)) call refuse("the plan has not been created", status)
    if (all(given(side, WEFFT_IN) /= [WEFFT_IN, WEFFT_OUT])) &
        call refuse("the side must be WEFFT_IN or WEFFT_OUT", status)
    call conclude(status)
end function

! This rank's box, or any rank's as a dense one.
type(wefft_box) function box_of(plan, side, rank)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side
    integer, intent(in), optional :: rank
    if (present(rank)) then
        box_of = fortran_box(c_box_of(handle_of(plan, side), side, rank), plan%c%ndim)
    else
        box_of = fortran_box(c_plan_box(handle_of(plan, side), side), plan%c%ndim)
    end if
end function

! Of a halo's plan: the box without its ghost cells, with the strides of the ghosted array.
type(wefft_box) function interior(plan)
    class(wefft_plan), intent(in) :: plan
    interior = fortran_box(c_interior(handle_of(plan), c_null_ptr), plan%c%ndim)
end function

! -1 if the index lies outside the array.
integer function owner(plan, side, index)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side, index(:)
    integer(c_int64_t) :: reversed(WEFFT_MAX_DIMS)
    integer(c_int) :: status
    type(c_ptr) :: handle
    handle = handle_of(plan, side)
    status = WEFFT_OK
    call reverse("index", wide(index) - 1, plan%c%ndim, reversed, status)
    call conclude(status)
    owner = c_owner(handle, side, reversed)
end function

! With the bounds of the output's box along the axis.
subroutine allocate_line(plan, axis, converted, values, status)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    integer(c_int), intent(out) :: converted, status
    real(c_double), allocatable, intent(out) :: values(:)
    type(c_box) :: box
    call convert_axis(plan, axis, converted, status)
    box = c_plan_box(plan%c%handle, WEFFT_OUT)
    associate (start => box%start(converted + 1))
        allocate (values(start + 1:start + box%count(converted + 1)))
    end associate
end subroutine

subroutine wavenumbers(plan, axis, length, values, stat, errmsg, odd)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), intent(in) :: length
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical, intent(in), optional :: odd
    integer(c_int) :: converted, status
    logical(c_bool) :: is_odd
    is_odd = .false.
    if (present(odd)) is_odd = odd
    call allocate_line(plan, axis, converted, values, status)
    if (status == WEFFT_OK) status = c_wavenumbers(plan%c%handle, converted, length, is_odd, values)
    call conclude(status, stat, errmsg, plan)
end subroutine

subroutine weights(plan, axis, values, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: converted, status
    call allocate_line(plan, axis, converted, values, status)
    if (status == WEFFT_OK) status = c_weights(plan%c%handle, converted, values)
    call conclude(status, stat, errmsg, plan)
end subroutine

integer(c_size_t) function bytes_of(plan, side)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side
    bytes_of = c_bytes(handle_of(plan, side), side)
end function

integer(c_size_t) function factor_bytes(plan, side, factor_type)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side, factor_type
    factor_bytes = c_factor_bytes(handle_of(plan, side), side, factor_type)
end function

integer(c_size_t) function workspace_bytes(plan)
    class(wefft_plan), intent(in) :: plan
    workspace_bytes = c_workspace_bytes(handle_of(plan))
end function

function options_of(plan) result(options)
    class(wefft_plan), intent(in) :: plan
    character(:), allocatable :: options
    call take_text(c_options(handle_of(plan)), options)
end function

type(wefft_setup_time) function setup_time(plan)
    class(wefft_plan), intent(in) :: plan
    setup_time = c_setup_time(handle_of(plan))
end function

subroutine report(plan, unit, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in), optional :: unit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: text
    integer(c_int) :: status
    status = c_report(plan%c, text)
    if (status == WEFFT_OK) call write_lines(text, unit)
    call conclude(status, stat, errmsg, plan)
end subroutine

function wefft_version() result(version)
    character(:), allocatable :: version
    call read_text(c_version(), version)
end function

subroutine wefft_print_info(unit)
    integer, intent(in), optional :: unit
    call write_lines(c_printed(c_funloc(c_print_info)), unit)
end subroutine

subroutine wefft_print_options(unit)
    integer, intent(in), optional :: unit
    call write_lines(c_printed(c_funloc(c_print_options)), unit)
end subroutine
