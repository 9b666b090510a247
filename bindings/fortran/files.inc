! Saving and loading at an address. typed.inc has the same calls for arrays.

subroutine use_file(plan, saves, side, array, path, fields, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    logical, intent(in) :: saves
    integer, intent(in) :: side
    type(*), target :: array(..)
    character(*), intent(in) :: path
    integer, intent(in), optional :: fields
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    interface
        integer(c_int) function c_use_file(plan, saves, side, array, path, fields) &
            bind(c, name="wefft_f_use_file")
            import
            type(c_plan), intent(in) :: plan
            logical(c_bool), value :: saves
            integer(c_int), value :: side
            type(*), target :: array(..)
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int), intent(in), optional :: fields
        end function
    end interface
    call conclude(c_use_file(plan%c, logical(saves, c_bool), side, array, trim(path)//c_null_char, &
                             fields), stat, errmsg, plan)
end subroutine

subroutine save_address(plan, side, array, path, fields, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(c_ptr), intent(in) :: array
    character(*), intent(in) :: path
    integer, intent(in), optional :: fields
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call use_file(plan, .true., side, address(array), path, fields, stat, errmsg)
end subroutine

subroutine load_address(plan, side, array, path, fields, stat, errmsg)
    class(wefft_plan), intent(in) :: plan
    integer, intent(in) :: side
    type(c_ptr), intent(in) :: array
    character(*), intent(in) :: path
    integer, intent(in), optional :: fields
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call use_file(plan, .false., side, address(array), path, fields, stat, errmsg)
end subroutine
