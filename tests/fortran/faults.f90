! Wrong arguments, most of them on the last rank alone: all ranks fail, and the plan still works.
module faults
    use, intrinsic :: iso_c_binding
    use harness
    implicit none
    private
    public :: test_faults, test_without_mpi, fail_without_stat
    integer, parameter :: n(3) = [4, 5, 12]
    integer :: stat
    character(400) :: message

contains

    subroutine test_faults()
        call test_problems()
        call test_arrays()
        call test_memory()
    end subroutine

    subroutine expect(text)
        character(*), intent(in) :: text
        call check(stat == WEFFT_INVALID .and. index(message, text) > 0, &
                   "wanted '"//text//"', got '"//trim(message)//"'")
        message = ""
    end subroutine

    ! The fault is the last rank's alone.
    subroutine expect_of_last(text)
        character(*), intent(in) :: text
        character(20) :: culprit
        write (culprit, "(*(g0))") "rank ", ranks - 1, ":"
        call check(ranks == 1 .or. index(message, trim(culprit)) == 1, "unnamed: "//trim(message))
        call expect(text)
    end subroutine

    subroutine test_without_mpi()
        type(wefft_plan) :: plan
        call plan%create(MPI_COMM_WORLD, n, stat=stat, errmsg=message)
        call expect("after MPI_Init")
    end subroutine

    subroutine test_problems()
        type(wefft_plan) :: plan
        type(wefft_box) :: box
        real(dp) :: u(1)
        call plan%forward(u, u, stat, message)
        call expect("the plan has not been created")
        call plan%create(MPI_COMM_NULL, n, stat=stat, errmsg=message)
        call expect("MPI_COMM_NULL")
        call plan%create(MPI_COMM_WORLD, [0, 5, 6], stat=stat, errmsg=message)
        call expect("shape(1) is 0; axis 1 needs")
        call plan%create(MPI_COMM_WORLD, n, modes=[4, 5, 13], stat=stat, errmsg=message)
        call expect("modes(3) is 13, but axis 3 has length 12")
        call plan%create(MPI_COMM_WORLD, spread(2, 1, 9), stat=stat, errmsg=message)
        call expect("shape has 9 entries")
        call plan%create(MPI_COMM_WORLD, n, kinds=fourier(:merge(2, 3, rank == ranks - 1)), &
                         stat=stat, errmsg=message)
        call expect_of_last("kinds has 2 entries, but there are 3 axes")
        call plan%create(MPI_COMM_WORLD, n, options="grid=7x11", stat=stat, errmsg=message)
        call expect("the grid 7x11 does not")
        call plan%create(MPI_COMM_WORLD, n, options="engine='an axis 0 grid=1x2'", stat=stat, &
                         errmsg=message)
        call expect('"an axis 0 grid=1x2"')
        call plan%create(MPI_COMM_WORLD, n, in=box, stat=stat, errmsg=message)
        call expect("in lacks its lo or its hi")
        call plan%create(MPI_COMM_WORLD, n, in=wefft_box([0, 1, 1], n), stat=stat, errmsg=message)
        call expect("the bounds 0:4 on axis 1; indices begin at 1")
        box = wefft_box([2, 1, 1], merge(n, 0, rank == 0))
        call plan%create(MPI_COMM_WORLD, n, in=box, stat=stat, errmsg=message)
        call expect("rank 0 has (2:4, 1:5, 1:12)")
        message = "unchanged"
        call plan%create(MPI_COMM_WORLD, n, stat=stat, errmsg=message)
        call check(stat == 0 .and. message == "unchanged", "success leaves errmsg alone")
        call plan%create(MPI_COMM_WORLD, n, stat=stat, errmsg=message)
        call expect("created already")
        call plan%destroy()
        call plan%destroy()
    end subroutine

    ! With these, no rank's box is empty.
    character(20) function slabs()
        write (slabs, "(a, i0)") "grid=", ranks
    end function

    subroutine run_with(plan, wrong, text)
        type(wefft_plan), intent(in) :: plan
        type(*) :: wrong(..)
        character(*), intent(in) :: text
        real(dp), allocatable :: u(:, :, :)
        complex(dp), allocatable :: v(:, :, :)
        allocate (u, source=real(part(field(n, 1), plan%box(WEFFT_IN))))
        allocate (v, source=part(field([3, 5, 12], 1), plan%box(WEFFT_OUT)))
        if (rank == ranks - 1) then
            call plan%backward(v, wrong, stat, message)
        else
            call plan%backward(v, u, stat, message)
        end if
        call expect_of_last(text)
    end subroutine

    subroutine copy_from(plan, wrong, text)
        type(wefft_plan), intent(in) :: plan
        real(dp), intent(in) :: wrong(..)
        character(*), intent(in) :: text
        real(dp) :: few(3)
        call plan%copy(few, wrong, stat=stat, errmsg=message)
        call expect(text)
    end subroutine

    ! gfortran lets these reach a plan only by way of an assumed rank.
    subroutine run_with_assumed_size(plan, u, flat)
        type(wefft_plan), intent(in) :: plan
        real(dp) :: u(n(1), n(2), *), flat(*)
        call run_with(plan, u, "the output is of assumed size")
        call run_with(plan, flat, "the output is of assumed size")
        call copy_from(plan, flat, "the copy's source is of assumed size")
    end subroutine

    subroutine test_arrays()
        type(wefft_plan) :: plan
        real(dp), allocatable, target :: u(:, :, :), wide(:, :, :)
        complex(dp), allocatable, target :: v(:, :, :), absent(:, :, :)
        integer :: cut
        call plan%create(MPI_COMM_WORLD, n, options=slabs())
        allocate (u, source=real(part(field(n, 1), plan%box(WEFFT_IN))))
        allocate (v, source=part(field([3, 5, 12], 1), plan%box(WEFFT_OUT)))
        allocate (wide(8, 5, size(u, 3)), source=0.0_dp)
        call run_with(plan, real(u, sp), "is real(real32), but the plan needs real(real64)")
        call run_with(plan, cmplx(u, kind=sp), "the output is complex(real32)")
        call run_with(plan, int(u, c_int64_t), "the output is of another type")
        call run_with(plan, wide, "the output has the shape (8, 5, ")
        call run_with(plan, wide(::2, :, :), "the strides (2, 8, 40), but the box has (1, 4, 20)")
        call run_with(plan, u(4:1:-1, :, :), "the strides (-1, 4, 20)")
        call run_with(plan, u(:, 1, 1), "the output has 4 elements")
        call run_with(plan, u(1, 1, 1), "the output is a scalar")
        call run_with(plan, c_loc(u), "only arrays, or only type(c_ptr)")
        call run_with_assumed_size(plan, u, wide)
        call plan%forward(merge(c_null_ptr, c_loc(u), rank == ranks - 1), c_loc(v), stat, message)
        call expect_of_last("the input is c_null_ptr")
        call plan%forward(u, absent, stat, message)
        call expect("the output is missing, or not allocated")
        call plan%forward(u, stat=stat, errmsg=message)
        call expect("the output is missing")

        cut = merge(1, 0, rank == ranks - 1)
        call plan%start(WEFFT_FORWARD, u, v(1 + cut:, :, :))
        call plan%wait(stat, message)
        call expect_of_last("the output has the shape")
        call plan%convolve(u, v(1 + cut:, :, :), u, stat=stat, errmsg=message)
        call expect_of_last("the factor has the shape")
        call plan%convolve(c_loc(u), c_loc(v), c_loc(u), 8, stat, message)
        call expect("factor_type is 8")
        call plan%convolve(u, cmplx(v, kind=sp), u, stat=stat, errmsg=message)
        call expect("it needs that precision")

        call plan%forward(u, v)
        call check_part(v, direct(real_field(n, 1), n, halved, n), plan%box(WEFFT_OUT), "after")
        call plan%destroy()
    end subroutine

    subroutine test_memory()
        type(wefft_plan) :: plan
        real(dp), pointer :: flat(:), u(:, :, :)
        real(dp) :: few(3), more(6)
        call plan%create(MPI_COMM_WORLD, n, in_place=.true., options=slabs())
        call plan%allocate(WEFFT_OUT, u, stat, message)
        call expect("the pointer is real(real64), but the plan needs complex(real64)")
        call plan%allocate(WEFFT_IN, flat, stat, message)
        call expect("the pointer has rank 1, but the plan needs rank 3")
        more = 0
        call plan%copy(few, more, stat=stat, errmsg=message)
        call expect("the copy has 48 bytes, but its target has 24")
        call plan%copy(few, more(::2), stat=stat, errmsg=message)
        call expect("not contiguous")
        call plan%allocate(WEFFT_IN, u)
        u = 0
        call plan%forward(u, stat=stat, errmsg=message) ! nothing says that the spectrum fits
        call expect("the output is real(real64)")
        call wefft_free(u)
        call plan%destroy()
    end subroutine

    subroutine fail_without_stat()
        type(wefft_plan) :: plan
        real(dp), pointer :: u(:, :, :)
        complex(dp), pointer :: v(:, :, :)
        call plan%create(MPI_COMM_WORLD, n)
        call plan%allocate(WEFFT_IN, u)
        call plan%allocate(WEFFT_OUT, v)
        u = 0
        call plan%forward(u(:, :, merge(ubound(u, 3), lbound(u, 3), rank == ranks - 1):), v)
        print "(a)", "the program went on"
    end subroutine

end module
