! Wefft for Fortran: the constants, the types and their procedures. docs/fortran.md is the manual.
!
! Axes are in Fortran's order, indices begin at 1, and a batch is a trailing axis. A subroutine that
! can fail takes `stat` and `errmsg`; without `stat`, a failure prints its message and stops all
! ranks. The parts are included, so that there is one module file to install.
module wefft
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: output_unit
    use mpi_f08, only: MPI_Comm
    implicit none
    private

    public :: wefft_split, wefft_problem_output, wefft_next_fast_size, wefft_free
    public :: wefft_version, wefft_print_info, wefft_print_options, wefft_callback, wefft_pointwise

    include "version.inc"
    integer, parameter, public :: WEFFT_MAX_DIMS = 8
    integer, parameter, public :: WEFFT_F64 = 0, WEFFT_F32 = 1, WEFFT_C128 = 2, WEFFT_C64 = 3
    integer, parameter, public :: WEFFT_FFT = 1, WEFFT_NONE = 2, WEFFT_RFFT = 3, &
        WEFFT_DCT1 = 4, WEFFT_DCT2 = 5, WEFFT_DCT3 = 6, WEFFT_DCT4 = 7, &
        WEFFT_DST1 = 8, WEFFT_DST2 = 9, WEFFT_DST3 = 10, WEFFT_DST4 = 11, WEFFT_DHT = 12
    integer, parameter, public :: WEFFT_NORM_BACKWARD = 0, WEFFT_NORM_NONE = 1, &
        WEFFT_NORM_FORWARD = 2, WEFFT_NORM_ORTHO = 3
    integer, parameter, public :: WEFFT_HOST = 0, WEFFT_CUDA = 1
    integer, parameter, public :: WEFFT_IN = 0, WEFFT_OUT = 1
    integer, parameter, public :: WEFFT_FORWARD = 0, WEFFT_BACKWARD = 1
    integer, parameter, public :: WEFFT_OK = 0, WEFFT_INVALID = 1, WEFFT_UNSUPPORTED = 2, &
        WEFFT_NO_MEMORY = 3, WEFFT_BUSY = 4, WEFFT_FAILED = 5

    type, bind(c), public :: wefft_setup_time
        real(c_double) :: total, paging ! seconds in create, and the part spent on page faults
    end type

    include "c_interface.inc"

    ! One rank's part of a global array. Without a margin or strides its array is dense.
    type, public :: wefft_box
        integer, allocatable :: lo(:), hi(:)
        integer, allocatable :: margin(:) ! spare cells on each end of an axis; replaces the strides
        integer(c_int64_t), allocatable :: stride(:) ! in elements
        integer(c_int64_t) :: field_stride = 0
    end type

    ! A handle, like MPI's: a copy names the same plan.
    type, public :: wefft_plan
        private
        type(c_plan) :: c
        procedure(wefft_pointwise), pointer, nopass :: function => null()
    contains
        private
        generic, public :: create => create_f08, create_integer, create_local
        generic, public :: forward => forward_addresses
        generic, public :: backward => backward_addresses
        generic, public :: start => start_addresses
        generic, public :: convolve => convolve_addresses
        generic, public :: modulate => modulate_addresses
        generic, public :: convolve_with => convolve_with_addresses
        generic, public :: apply => apply_addresses
        generic, public :: copy => copy_addresses
        generic, public :: save => save_address
        generic, public :: load => load_address
        generic, public :: allocate => allocate_bytes
        generic, public :: set_stream => set_stream_address, set_stream_integer
        include "typed_plan.inc" ! the runs and copy, for arrays
        include "ranked_plan.inc" ! allocate and view, for pointers
        procedure, public :: test => test_run, wait => wait_for_run, synchronize, destroy
        procedure, public :: box => box_of, interior, owner, wavenumbers, weights
        procedure, public :: bytes => bytes_of, factor_bytes, workspace_bytes
        procedure, public :: options => options_of, setup_time, report
        procedure, public :: set_workspace, share_workspace
        procedure :: create_f08, create_integer, create_local
        procedure :: forward_addresses, backward_addresses
        procedure :: start_addresses, convolve_addresses, modulate_addresses
        procedure :: convolve_with_addresses, apply_addresses, copy_addresses, allocate_bytes
        procedure :: save_address, load_address
        procedure :: set_stream_address, set_stream_integer
    end type

    ! Part of the spectrum, for a wefft_callback to read and change through `view`.
    type, public :: wefft_tile
        integer :: thread = 1 ! from 1 to the option threads; calls on different threads run at once
        class(*), pointer :: context => null()
        type(c_plan), private :: plan
        type(c_ptr), private :: handle = c_null_ptr
        integer, private :: side = WEFFT_OUT
    contains
        private
        include "ranked_tile.inc" ! view
    end type

    ! Some points of all an operator's fields, for a wefft_pointwise. It reads those of `from`, and
    ! sets all those of `to`, each through its `view`.
    type, public :: wefft_points
        type(wefft_tile) :: from, to
        integer :: thread = 1
        class(*), pointer :: context => null()
    end type

    ! For `create`. The function serves the host, and the source a GPU.
    type, public :: wefft_operator
        integer :: side = WEFFT_IN, from_fields = 1, to_fields = 1
        procedure(wefft_pointwise), pointer, nopass :: function => null()
        character(:), allocatable :: source
    end type

    abstract interface
        ! Like a wefft_callback, it calls neither MPI nor Wefft.
        subroutine wefft_pointwise(points)
            import :: wefft_points
            type(wefft_points), intent(in) :: points
        end subroutine

        ! It must not call MPI, or Wefft but for the tile's view.
        subroutine wefft_callback(tile)
            import :: wefft_tile
            type(wefft_tile), intent(in) :: tile
        end subroutine
    end interface

    ! Collective over the ranks that allocated together.
    interface wefft_free
        module procedure free_address, free_f64, free_f32, free_c128, free_c64
    end interface

    ! What convolve_with and apply hand through the library, to call_back and call_function.
    type :: errand
        procedure(wefft_callback), pointer, nopass :: callback => null()
        procedure(wefft_pointwise), pointer, nopass :: function => null()
        type(wefft_tile) :: tile
    end type

contains

    include "conversions.inc"
    include "plans.inc"
    include "runs.inc"
    include "operators.inc"
    include "queries.inc"
    include "memory.inc"
    include "files.inc"
    include "typed.inc"
    include "ranked.inc"

end module
