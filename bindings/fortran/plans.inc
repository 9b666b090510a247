! Problems, and creating and destroying their plans.

subroutine convert_problem(shape, type, kinds, points, modes, problem, status)
    integer, intent(in) :: shape(:)
    integer, intent(in), optional :: type, kinds(:), points(:), modes(:)
    type(c_problem), intent(out) :: problem
    integer(c_int), intent(out) :: status
    integer(c_int64_t) :: reversed(WEFFT_MAX_DIMS)
    status = WEFFT_OK
    problem%ndim = size(shape)
    problem%type = given(type, WEFFT_F64)
    call reverse("shape", wide(shape), size(shape), problem%shape, status)
    if (present(points)) call reverse("points", wide(points), size(shape), problem%points, status)
    if (present(modes)) call reverse("modes", wide(modes), size(shape), problem%modes, status)
    if (present(kinds)) then
        call reverse("kinds", wide(kinds), size(shape), reversed, status)
        problem%kind = int(reversed, c_int)
    end if
end subroutine

subroutine convert_halo(width, periodic, side, ndim, halo, status)
    integer, intent(in) :: width(:), ndim
    logical, intent(in), optional :: periodic(:)
    integer, intent(in), optional :: side
    type(c_halo), intent(out) :: halo
    integer(c_int), intent(inout) :: status
    integer(c_int64_t) :: reversed(WEFFT_MAX_DIMS)
    call reverse("halo", wide(width), ndim, halo%width, status)
    halo%side = given(side, WEFFT_IN)
    if (.not. present(periodic)) return
    call reverse("periodic", wide(merge(1, 0, periodic)), ndim, reversed, status)
    halo%periodic = reversed == 1
end subroutine

! With `halo`, the plan fills ghost cells of those widths and transforms nothing.
subroutine create_any(plan, comm, shape, type, kinds, points, modes, batch, in, out, norm, &
                      platform, stream, in_place, options, halo, periodic, halo_side, stat, &
                      errmsg, operator)
    integer, intent(in), optional :: comm
    include "create_arguments.inc"
    type(c_problem) :: problem
    type(c_box), target :: in_box, out_box
    type(c_halo), target :: ghosts
    type(c_operator), target :: op
    character(:, c_char), allocatable, target :: source
    type(c_ptr) :: wanted_halo, wanted_op
    character(:), allocatable :: words
    integer(c_int) :: status
    call convert_problem(shape, type, kinds, points, modes, problem, status)
    problem%batch = given(batch, 0)
    if (given(batch, 1) == 0) call refuse("batch is 0; it must be 1 or more", status)
    problem%norm = given(norm, WEFFT_NORM_BACKWARD)
    problem%platform = given(platform, WEFFT_HOST)
    if (present(stream)) problem%stream = stream
    if (present(in_place)) problem%in_place = in_place
    if (present(in)) then
        call convert_box("in", in, size(shape), in_box, status)
        problem%in = c_loc(in_box)
    end if
    if (present(out)) then
        call convert_box("out", out, size(shape), out_box, status)
        problem%out = c_loc(out_box)
    end if
    wanted_halo = c_null_ptr
    if (present(halo)) then
        call convert_halo(halo, periodic, halo_side, size(shape), ghosts, status)
        wanted_halo = c_loc(ghosts)
    else if (present(periodic) .or. present(halo_side)) then
        call refuse("periodic and halo_side need a halo", status)
    end if
    wanted_op = c_null_ptr
    if (present(operator)) then
        if (present(halo)) call refuse("a plan has an operator or a halo, but not both", status)
        call convert_operator(operator, op, source)
        wanted_op = c_loc(op)
    end if
    words = c_null_char
    if (present(options)) words = trim(options)//c_null_char
    ! It passes a fault on to all ranks.
    status = c_create(comm, problem, wanted_halo, wanted_op, words, plan%c)
    if (present(operator) .and. status == WEFFT_OK .and. problem%platform == WEFFT_HOST) &
        plan%function => operator%function
    call conclude(status, stat, errmsg)
end subroutine

! Collective.
subroutine create_integer(plan, comm, shape, type, kinds, points, modes, batch, in, out, norm, &
                          platform, stream, in_place, options, halo, periodic, halo_side, stat, &
                          errmsg, operator)
    integer, intent(in) :: comm
    include "create_arguments.inc"
    call create_any(plan, comm, shape, type, kinds, points, modes, batch, in, out, norm, &
                    platform, stream, in_place, options, halo, periodic, halo_side, stat, errmsg, &
                    operator)
end subroutine

! For this process alone, without MPI.
subroutine create_local(plan, shape, type, kinds, points, modes, batch, in, out, norm, platform, &
                        stream, in_place, options, halo, periodic, halo_side, stat, errmsg, &
                        operator)
    include "create_arguments.inc"
    integer, pointer :: no_comm
    nullify (no_comm)
    call create_any(plan, no_comm, shape, type, kinds, points, modes, batch, in, out, norm, &
                    platform, stream, in_place, options, halo, periodic, halo_side, stat, errmsg, &
                    operator)
end subroutine

subroutine create_f08(plan, comm, shape, type, kinds, points, modes, batch, in, out, norm, &
                      platform, stream, in_place, options, halo, periodic, halo_side, stat, &
                      errmsg, operator)
    type(MPI_Comm), intent(in) :: comm
    include "create_arguments.inc"
    call create_integer(plan, comm%MPI_VAL, shape, type, kinds, points, modes, batch, in, out, &
                        norm, platform, stream, in_place, options, halo, periodic, halo_side, &
                        stat, errmsg, operator)
end subroutine

! Collective, and never done by a finalizer, which ranks could reach in different orders.
subroutine destroy(plan)
    class(wefft_plan), intent(inout) :: plan
    call c_destroy(plan%c)
    nullify (plan%function)
end subroutine

subroutine wefft_problem_output(shape, out_shape, out_type, type, kinds, modes, stat, errmsg)
    integer, intent(in) :: shape(:)
    integer, allocatable, intent(out) :: out_shape(:)
    integer, intent(out), optional :: out_type
    integer, intent(in), optional :: type, kinds(:), modes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_problem) :: problem
    integer(c_int64_t) :: lengths(WEFFT_MAX_DIMS)
    integer(c_int) :: status, result_type
    call convert_problem(shape, type, kinds, modes=modes, problem=problem, status=status)
    if (status == WEFFT_OK) status = c_problem_output(problem, result_type, lengths)
    if (status == WEFFT_OK) then
        out_shape = int(lengths(size(shape):1:-1))
        if (present(out_type)) out_type = result_type
    end if
    call conclude(status, stat, errmsg)
end subroutine

! The box of `rank` when axis d is cut into grid(d) parts. Ranks run in Fortran's order over the
! grid, and one outside it has an empty box.
function wefft_split(shape, grid, rank) result(box)
    integer, intent(in) :: shape(:), grid(:), rank
    type(wefft_box) :: box
    integer(c_int64_t), dimension(WEFFT_MAX_DIMS) :: lengths, parts
    integer(c_int) :: status
    status = WEFFT_OK
    call reverse("shape", wide(shape), size(shape), lengths, status)
    call reverse("grid", wide(grid), size(shape), parts, status)
    call conclude(status)
    box = fortran_box(c_split(size(shape), lengths, int(parts, c_int), rank), size(shape))
    ! It stays dense if the caller moves its bounds.
    deallocate (box%stride)
    box%field_stride = 0
end function

integer function wefft_next_fast_size(least, kind) result(length)
    integer, intent(in) :: least
    integer, intent(in), optional :: kind
    integer(c_int64_t) :: found
    found = c_next_fast_size(wide(least), given(kind, WEFFT_FFT))
    length = int(merge(found, 0_c_int64_t, found <= huge(length)))
end function
