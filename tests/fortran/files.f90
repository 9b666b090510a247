! Saving and loading.
module files
    use, intrinsic :: iso_c_binding, only: c_loc
    use harness
    implicit none
    private
    public :: test_files
    integer, parameter :: n(3) = [4, 5, 6]

contains

    subroutine test_files()
        type(wefft_plan) :: plan, alone
        type(wefft_box) :: box
        complex(dp) :: whole(n(1), n(2), n(3), 2)
        complex(dp), allocatable, target :: mine(:, :, :, :)
        character(40) :: path
        character(200) :: message
        integer :: stat, unit
        write (path, "(*(g0))") "fortran_on_", ranks, ".npy"
        call plan%create(MPI_COMM_WORLD, n, WEFFT_C128)
        box = plan%box(WEFFT_OUT)
        allocate (mine(box%lo(1):box%hi(1), box%lo(2):box%hi(2), box%lo(3):box%hi(3), 2))
        mine(:, :, :, 1) = part(field(n, 1), box)
        mine(:, :, :, 2) = part(field(n, 2), box)
        call plan%save(WEFFT_OUT, mine, path)
        open (newunit=unit, file=path, access="stream", action="read")
        read (unit) message(:128), whole
        call check(index(message(:128), "(2, 6, 5, 4)") > 0, "the file's shape")
        call check(all(abs(whole(:, :, :, 2) - field(n, 2)) <= 0), "the file's values")
        close (unit)

        mine = 0
        call plan%load(WEFFT_OUT, c_loc(mine), path, fields=2)
        call check_part(mine(:, :, :, 2), field(n, 2), box, "loading at an address")
        call alone%create(n, WEFFT_C128, batch=2)
        whole = 0
        call alone%load(WEFFT_IN, whole, path)
        call check(all(abs(whole(:, :, :, 1) - field(n, 1)) <= 0), "loading on one rank")

        call plan%load(WEFFT_OUT, mine(:, :, :, 1), path, stat=stat, errmsg=message)
        call check(stat == WEFFT_INVALID .and. index(message, trim(path)//" has the shape") > 0, &
                   "a file with more fields")
        call plan%save(WEFFT_OUT, real(mine), path, stat=stat, errmsg=message)
        call check(stat == WEFFT_INVALID .and. index(message, "needs complex") > 0, "a real array")
        call plan%save(7, mine, path, stat=stat)
        call check(stat == WEFFT_INVALID, "saving on no side")
        if (rank == 0) open (newunit=unit, file=path)
        if (rank == 0) close (unit, status="delete")
        call alone%destroy()
        call plan%destroy()
    end subroutine

end module
