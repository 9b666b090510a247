! Plans without a communicator. The program calls this before MPI_Init and after MPI_Finalize.
module local_plans
    use harness
    implicit none
    private
    public :: test_local_plans
    integer, parameter :: n(3) = [4, 5, 6]

contains

    subroutine test_local_plans()
        type(wefft_plan) :: plan
        complex(dp) :: u(n(1), n(2), n(3)), v(n(1), n(2), n(3))
        real(dp) :: line(0:4)
        integer :: stat
        character(100) :: message
        u = field(n, 1)
        call plan%create(n, WEFFT_C128, options="threads=2")
        call plan%forward(u, v)
        call check_part(v, direct(u, n, fourier, n), plan%box(WEFFT_OUT), "a local plan")
        call plan%forward(u(2:, :, :), v, stat, message)
        call check(stat == WEFFT_INVALID .and. index(message, "the input has the shape") == 1, &
                   "a local plan's fault")
        call plan%destroy()
        call plan%create(shape=[3], halo=[1], periodic=[.true.])
        line = [0, 1, 2, 3, 0]
        call plan%forward(line)
        call check(all(nint(line) == [3, 1, 2, 3, 1]), "a local halo")
        call plan%destroy()
    end subroutine

end module
