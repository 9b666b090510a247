! The library's memory, and workspaces.

! Collective.
subroutine allocate_bytes(plan, bytes, memory, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_allocate(plan%c%handle, bytes, memory), stat, errmsg, plan)
end subroutine

! In place, the memory serves both sides.
integer(c_int) function allocate_side(plan, side, memory) result(status)
    type(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(c_ptr), intent(out) :: memory
    integer(c_size_t) :: bytes
    bytes = c_bytes(plan%c%handle, side)
    if (plan%c%in_place) bytes = max(bytes, c_bytes(plan%c%handle, WEFFT_IN + WEFFT_OUT - side))
    status = c_allocate(plan%c%handle, bytes, memory)
end function

subroutine free_address(memory)
    type(c_ptr), intent(in) :: memory
    call c_free(memory)
end subroutine

subroutine copy_addresses(plan, to, from, bytes, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_copy(plan%c, address(to), address(from), max(0_c_size_t, bytes)), &
                  stat, errmsg, plan)
end subroutine

! Collective.
subroutine set_workspace(plan, memory, bytes, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: memory
    integer(c_size_t), intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_set_workspace(plan%c%handle, memory, max(0_c_size_t, bytes)), stat, &
                  errmsg, plan)
end subroutine

! Collective.
subroutine share_workspace(plan, other, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    type(wefft_plan), intent(in) :: other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(c_share_workspace(plan%c%handle, other%c%handle), stat, errmsg, plan)
end subroutine
