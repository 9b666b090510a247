! Between Fortran's and C's forms of statuses, texts, axes and boxes.

! Ends a call as Fortran's own statements do.
subroutine conclude(status, stat, errmsg, plan)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    class(wefft_plan), intent(in), optional :: plan
    character(:), allocatable :: message
    integer(c_int) :: unused
    if (present(stat)) stat = status
    if (status == WEFFT_OK) return
    if (present(plan)) then
        if (.not. c_associated(plan%c%handle)) call refuse("the plan has not been created", unused)
    end if
    if (.not. present(stat)) then
        flush (output_unit)
        call c_stop(status)
    end if
    call take_text(c_message(), message)
    if (present(errmsg)) errmsg = message
end subroutine

! Notes a fault in the arguments, for the call under way to report.
subroutine refuse(message, status)
    character(*), intent(in) :: message
    integer(c_int), intent(out) :: status
    status = c_refuse(message//c_null_char)
end subroutine

subroutine read_text(location, text)
    type(c_ptr), intent(in) :: location
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(location, letters, [c_strlen(location)])
    allocate (character(size(letters)) :: text)
    text(:) = transfer(letters, text)
end subroutine

! The same for a text that the shim has allocated.
subroutine take_text(location, text)
    type(c_ptr), intent(in) :: location
    character(:), allocatable, intent(out) :: text
    if (c_associated(location)) then
        call read_text(location, text)
        call c_free_text(location)
    else
        text = "out of memory for a text"
    end if
end subroutine

subroutine write_lines(location, unit)
    type(c_ptr), intent(in) :: location
    integer, intent(in), optional :: unit
    character(:), allocatable :: text
    integer :: first, length
    call take_text(location, text)
    first = 1
    do while (first <= len(text))
        length = index(text(first:)//c_new_line, c_new_line) - 1
        write (given(unit, output_unit), "(a)") text(first:first + length - 1)
        first = first + length + 1
    end do
end subroutine

integer function given(value, default)
    integer, intent(in), optional :: value
    integer, intent(in) :: default
    given = default
    if (present(value)) given = value
end function

! A value for each axis, in C's order and filled up with zeros. `status` changes only on a fault.
subroutine reverse(name, values, ndim, reversed, status)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: values(:)
    integer, intent(in) :: ndim
    integer(c_int64_t), intent(out) :: reversed(WEFFT_MAX_DIMS)
    integer(c_int), intent(inout) :: status
    character(100) :: message
    reversed = 0
    if (size(values) /= ndim) then
        write (message, "(*(g0))") name, " has ", size(values), " entries, but there are ", ndim, &
            " axes"
        call refuse(trim(message), status)
    else if (ndim < 1 .or. ndim > WEFFT_MAX_DIMS) then
        write (message, "(*(g0))") name, " has ", ndim, " entries; it needs 1 to ", WEFFT_MAX_DIMS
        call refuse(trim(message), status)
    else
        reversed(:ndim) = values(ndim:1:-1)
    end if
end subroutine

elemental integer(c_int64_t) function wide(value)
    integer, intent(in) :: value
    wide = value
end function

subroutine convert_axis(plan, axis, converted, status)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in) :: axis
    integer(c_int), intent(out) :: converted, status
    character(100) :: message
    status = WEFFT_OK
    converted = 0
    if (axis >= 1 .and. axis <= plan%c%ndim) then
        converted = plan%c%ndim - axis
    else if (c_associated(plan%c%handle)) then
        write (message, "(*(g0))") "there is no axis ", axis, "; the plan has 1 to ", plan%c%ndim
        call refuse(trim(message), status)
    end if
end subroutine

subroutine convert_box(name, box, ndim, converted, status)
    character(*), intent(in) :: name
    type(wefft_box), intent(in) :: box
    integer, intent(in) :: ndim
    type(c_box), intent(out) :: converted
    integer(c_int), intent(inout) :: status
    integer(c_int64_t), dimension(WEFFT_MAX_DIMS) :: last, margin
    integer :: d
    if (.not. (allocated(box%lo) .and. allocated(box%hi))) then
        call refuse(name//" lacks its lo or its hi", status)
        return
    end if
    call reverse(name//"%lo", wide(box%lo) - 1, ndim, converted%start, status)
    call reverse(name//"%hi", wide(box%hi), ndim, last, status)
    converted%count = max(0_c_int64_t, last - converted%start)
    where (converted%count == 0) converted%start = 0
    converted%field_stride = box%field_stride
    if (allocated(box%margin)) then
        call reverse(name//"%margin", wide(box%margin), ndim, margin, status)
        if (any(margin < 0)) call refuse(name//"%margin is negative", status)
        if (status /= WEFFT_OK) return
        converted%field_stride = 1
        do d = ndim, 1, -1
            converted%stride(d) = converted%field_stride
            converted%field_stride = converted%stride(d)*(converted%count(d) + 2*margin(d))
        end do
    else if (allocated(box%stride)) then
        call reverse(name//"%stride", box%stride, ndim, converted%stride, status)
    end if
end subroutine

function fortran_box(box, ndim) result(converted)
    type(c_box), intent(in) :: box
    integer, intent(in) :: ndim
    type(wefft_box) :: converted
    allocate (converted%lo(ndim), converted%hi(ndim), converted%stride(ndim))
    converted%lo(:) = int(box%start(ndim:1:-1) + 1)
    converted%hi(:) = int(box%start(ndim:1:-1) + box%count(ndim:1:-1))
    converted%stride(:) = box%stride(ndim:1:-1)
    converted%field_stride = box%field_stride
end function
