! The arguments of create, all but the communicator.
class(wefft_plan), intent(inout) :: plan
integer, intent(in) :: shape(:)
integer, intent(in), optional :: type, kinds(:), points(:), modes(:), batch, norm, platform
type(wefft_box), intent(in), optional :: in, out
type(c_ptr), intent(in), optional :: stream
logical, intent(in), optional :: in_place, periodic(:)
character(*), intent(in), optional :: options
integer, intent(in), optional :: halo(:), halo_side
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
type(wefft_operator), intent(in), optional :: operator
