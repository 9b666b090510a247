! The structures and functions of wefft.h and shim.h.

type, bind(c) :: c_box
    integer(c_int64_t), dimension(WEFFT_MAX_DIMS) :: start = 0, count = 0, stride = 0
    integer(c_int64_t) :: field_stride = 0
end type

type, bind(c) :: c_problem
    integer(c_int) :: ndim = 0
    integer(c_int64_t) :: shape(WEFFT_MAX_DIMS) = 0
    integer(c_int) :: type = 0, kind(WEFFT_MAX_DIMS) = 0
    integer(c_int64_t) :: points(WEFFT_MAX_DIMS) = 0, modes(WEFFT_MAX_DIMS) = 0, batch = 0
    type(c_ptr) :: in = c_null_ptr, out = c_null_ptr
    integer(c_int) :: norm = 0, platform = 0
    type(c_ptr) :: stream = c_null_ptr
    logical(c_bool) :: in_place = .false.
    type(c_ptr) :: options = c_null_ptr
    integer(c_int64_t) :: reserved(32) = 0
end type

type, bind(c) :: c_halo
    integer(c_int64_t) :: width(WEFFT_MAX_DIMS) = 0
    logical(c_bool) :: periodic(WEFFT_MAX_DIMS) = .false.
    integer(c_int) :: side = 0
    integer(c_int64_t) :: reserved(16) = 0
end type

type, bind(c) :: c_tile
    type(c_box) :: box
    integer(c_int64_t) :: first_field, fields
    type(c_ptr) :: data
    integer(c_int) :: thread
end type

type, bind(c) :: c_operator
    integer(c_int) :: side = 0, from_fields = 0, to_fields = 0
    type(c_funptr) :: function = c_null_funptr
    type(c_ptr) :: source = c_null_ptr
    integer(c_int64_t) :: reserved(16) = 0
end type

type, bind(c) :: c_points
    type(c_box) :: box
    integer(c_int64_t) :: size
    type(c_ptr) :: from, to
    integer(c_int) :: thread
end type

type, bind(c) :: c_plan
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t) :: batch = 0
    integer(c_int) :: ndim = 0, type(2) = 0, operator_side = 0, fields(2) = 0
    logical(c_bool) :: in_place = .false.
end type

! A type(c_ptr) in the place of an array. A bare one would not do: gfortran's descriptor holds its
! value or its address, depending on where it was declared.
type, bind(c) :: address
    type(c_ptr) :: value
end type

interface
    integer(c_int) function c_refuse(text) bind(c, name="wefft_f_refuse_text")
        import
        character(kind=c_char), intent(in) :: text(*)
    end function
    type(c_ptr) function c_message() bind(c, name="wefft_f_message")
        import
    end function
    subroutine c_stop(status) bind(c, name="wefft_f_stop")
        import
        integer(c_int), value :: status
    end subroutine
    integer(c_int) function c_report(plan, text) bind(c, name="wefft_f_report")
        import
        type(c_plan), intent(in) :: plan
        type(c_ptr), intent(out) :: text
    end function
    type(c_ptr) function c_options(plan) bind(c, name="wefft_f_options")
        import
        type(c_ptr), value :: plan
    end function
    type(c_ptr) function c_printed(printer) bind(c, name="wefft_f_printed")
        import
        type(c_funptr), value :: printer
    end function
    integer(c_int) function c_create(comm, problem, halo, op, options, plan) &
        bind(c, name="wefft_f_create")
        import
        integer(c_int), intent(in), optional :: comm
        type(c_problem), intent(in) :: problem
        type(c_ptr), value :: halo, op
        character(kind=c_char), intent(inout) :: options(*)
        type(c_plan), intent(inout) :: plan
    end function
    subroutine c_destroy(plan) bind(c, name="wefft_f_destroy")
        import
        type(c_plan), intent(inout) :: plan
    end subroutine
    type(c_ptr) function c_address(array) bind(c, name="wefft_f_address")
        import
        type(*), target :: array(..)
    end function
    integer(c_int) function c_copy(plan, to, from, bytes) bind(c, name="wefft_f_copy")
        import
        type(c_plan), intent(in) :: plan
        type(*), target :: to(..), from(..)
        integer(c_int64_t), value :: bytes
    end function
    integer(c_int) function c_run(plan, direction, waits, from, to) bind(c, name="wefft_f_run")
        import
        type(c_plan), intent(in) :: plan
        integer(c_int), value :: direction
        logical(c_bool), value :: waits
        type(*), target :: from(..)
        type(*), target, optional :: to(..)
    end function
    integer(c_int) function c_end(plan, done) bind(c, name="wefft_f_end")
        import
        type(c_plan), intent(in) :: plan
        logical(c_bool), intent(out), optional :: done
    end function
    integer(c_int) function c_multiply(plan, side, from, factor, factor_type, to) &
        bind(c, name="wefft_f_multiply")
        import
        type(c_plan), intent(in) :: plan
        integer(c_int), value :: side, factor_type
        type(*), target :: from(..), factor(..), to(..)
    end function
    integer(c_int) function c_convolve_with(plan, from, axis, callback, context, to) &
        bind(c, name="wefft_f_convolve_with")
        import
        type(c_plan), intent(in) :: plan
        type(*), target :: from(..), to(..)
        integer(c_int), value :: axis
        type(c_funptr), value :: callback
        type(c_ptr), value :: context
    end function
    integer(c_int) function c_apply(plan, from, to, context) bind(c, name="wefft_f_apply")
        import
        type(c_plan), intent(in) :: plan
        type(*), target :: from(..), to(..)
        type(c_ptr), value :: context
    end function
    type(c_box) function c_plan_box(plan, side) bind(c, name="wefft_plan_box")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: side
    end function
    type(c_box) function c_box_of(plan, side, rank) bind(c, name="wefft_plan_box_of")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: side, rank
    end function
    type(c_box) function c_interior(plan, offset) bind(c, name="wefft_halo_interior")
        import
        type(c_ptr), value :: plan, offset
    end function
    integer(c_int) function c_owner(plan, side, index) bind(c, name="wefft_plan_owner")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: side
        integer(c_int64_t), intent(in) :: index(*)
    end function
    integer(c_int) function c_wavenumbers(plan, axis, length, odd, values) &
        bind(c, name="wefft_f_wavenumbers")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: axis
        real(c_double), value :: length
        logical(c_bool), value :: odd
        real(c_double), intent(out) :: values(*)
    end function
    integer(c_int) function c_weights(plan, axis, values) bind(c, name="wefft_plan_weights")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: axis
        real(c_double), intent(out) :: values(*)
    end function
    integer(c_size_t) function c_bytes(plan, side) bind(c, name="wefft_plan_bytes")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: side
    end function
    integer(c_size_t) function c_factor_bytes(plan, side, type) &
        bind(c, name="wefft_plan_factor_bytes")
        import
        type(c_ptr), value :: plan
        integer(c_int), value :: side, type
    end function
    integer(c_size_t) function c_workspace_bytes(plan) bind(c, name="wefft_plan_workspace_bytes")
        import
        type(c_ptr), value :: plan
    end function
    type(wefft_setup_time) function c_setup_time(plan) bind(c, name="wefft_plan_setup_time")
        import
        type(c_ptr), value :: plan
    end function
    integer(c_int) function c_set_stream(plan, stream) bind(c, name="wefft_plan_set_stream")
        import
        type(c_ptr), value :: plan, stream
    end function
    integer(c_int) function c_synchronize(plan) bind(c, name="wefft_synchronize")
        import
        type(c_ptr), value :: plan
    end function
    integer(c_int) function c_allocate(plan, bytes, memory) bind(c, name="wefft_allocate")
        import
        type(c_ptr), value :: plan
        integer(c_size_t), value :: bytes
        type(c_ptr), intent(out) :: memory
    end function
    subroutine c_free(memory) bind(c, name="wefft_free")
        import
        type(c_ptr), value :: memory
    end subroutine
    integer(c_int) function c_set_workspace(plan, memory, bytes) &
        bind(c, name="wefft_plan_set_workspace")
        import
        type(c_ptr), value :: plan, memory
        integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_share_workspace(plan, other) &
        bind(c, name="wefft_plan_share_workspace")
        import
        type(c_ptr), value :: plan, other
    end function
    integer(c_int) function c_problem_output(problem, type, shape) &
        bind(c, name="wefft_f_problem_output")
        import
        type(c_problem), intent(in) :: problem
        integer(c_int), intent(out) :: type
        integer(c_int64_t), intent(out) :: shape(*)
    end function
    integer(c_int64_t) function c_next_fast_size(least, kind) bind(c, name="wefft_next_fast_size")
        import
        integer(c_int64_t), value :: least
        integer(c_int), value :: kind
    end function
    type(c_box) function c_split(ndim, shape, grid, rank) bind(c, name="wefft_split")
        import
        integer(c_int), value :: ndim, rank
        integer(c_int64_t), intent(in) :: shape(*)
        integer(c_int), intent(in) :: grid(*)
    end function
    subroutine c_print_info(file) bind(c, name="wefft_print_info")
        import
        type(c_ptr), value :: file
    end subroutine
    subroutine c_print_options(file) bind(c, name="wefft_print_options")
        import
        type(c_ptr), value :: file
    end subroutine
    type(c_ptr) function c_version() bind(c, name="wefft_version")
        import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
    end function
    subroutine c_free_text(text) bind(c, name="free")
        import
        type(c_ptr), value :: text
    end subroutine
end interface
