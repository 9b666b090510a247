! Products, the callback, operators, and questions about plans.
module solvers
    use harness
    implicit none
    private
    public :: test_solvers
    integer, parameter :: n(3) = [6, 5, 7]

contains

    subroutine test_solvers()
        call test_products()
        call test_callback()
        call test_operator()
        call test_spectrum()
        call test_texts()
    end subroutine

    subroutine test_products()
        type(wefft_plan) :: plan
        type(wefft_box) :: in, out
        complex(dp), allocatable :: u(:, :, :), v(:, :, :)
        complex(dp) :: impulse(n(1), n(2), n(3))
        call plan%create(MPI_COMM_WORLD, n, type=WEFFT_C128)
        in = plan%box(WEFFT_IN)
        out = plan%box(WEFFT_OUT)
        impulse = 0
        impulse(2, 1, 3) = 1
        allocate (u, source=part(field(n, 1), in))
        call plan%convolve(u, part(direct(impulse, n, fourier, n), out), u)
        call check_part(u, cshift(cshift(field(n, 1), -1, 1), -2, 3), in, "a convolution")
        allocate (v, source=part(field(n, 1), out))
        call plan%modulate(part(direct(field(n, 1), n, fourier, n), out), &
                           real(part(field(n, 2), in)), v)
        call check_part(v, direct(field(n, 1)*real_field(n, 2), n, fourier, n), out, "a modulation")
        impulse = 0
        impulse(2, 1, 1) = 1
        impulse = direct(impulse, n, fourier, n)
        call plan%convolve(part(field(n, 1), in), impulse(out%lo(1):out%hi(1), 1:1, 1:1), u)
        call check_part(u, cshift(field(n, 1), -1, 1), in, "a repeated factor")
        call check(plan%factor_bytes(WEFFT_IN, WEFFT_F64) == 8*size(u), "a factor's bytes")
        call plan%destroy()
    end subroutine

    ! Shifts by one point along axis 1 and by two along axis 2, reverses axis 3, and scales.
    subroutine rearrange(tile)
        type(wefft_tile), intent(in) :: tile
        complex(dp), pointer :: v(:, :, :, :)
        integer :: i, j, f
        call tile%view(v)
        call check(tile%thread == 1 .and. size(v, 3) == n(3), "a tile is whole along its axis")
        select type (scale => tile%context)
        type is (real(dp))
            do f = lbound(v, 4), ubound(v, 4)
                do j = lbound(v, 2), ubound(v, 2)
                    do i = lbound(v, 1), ubound(v, 1)
                        v(i, j, :, f) = scale*f*v(i, j, n(3):1:-1, f) &
                                        *weight(WEFFT_FFT, n(1), n(1), i - 1, 1) &
                                        *weight(WEFFT_FFT, n(2), n(2), j - 1, 2)
                    end do
                end do
            end do
        end select
    end subroutine

    subroutine test_callback()
        type(wefft_plan) :: plan
        real(dp), pointer :: u(:, :, :, :)
        complex(dp) :: expected(n(1), n(2), n(3))
        character(200) :: message
        integer :: f, stat
        call plan%create(MPI_COMM_WORLD, n, kinds=[WEFFT_FFT, WEFFT_FFT, WEFFT_NONE], batch=2, &
                         options="threads=1")
        call plan%allocate(WEFFT_IN, u)
        do f = 1, 2
            u(:, :, :, f) = real(part(field(n, f), plan%box(WEFFT_IN)))
        end do
        call plan%convolve_with(u, rearrange, u, axis=merge(4, 3, rank == 0), stat=stat, &
                                errmsg=message)
        call check(stat == WEFFT_INVALID .and. index(message, "axis") > 0, trim(message))
        call plan%convolve_with(u, rearrange, u, axis=3, context=3.0_dp)
        do f = 1, 2
            expected = 3*f*cshift(cshift(real_field(n, f), -1, 1), -2, 2)
            call check_part(lifted(u(:, :, :, f)), expected(:, :, n(3):1:-1), plan%box(WEFFT_IN), &
                            "a callback")
        end do
        call wefft_free(u)
        call plan%destroy()
    end subroutine

    ! The product of two fields, and the first one times the index along axis 2 and the context.
    subroutine combine(points)
        type(wefft_points), intent(in) :: points
        real(dp), pointer :: u(:, :, :, :), v(:, :, :, :)
        integer :: j
        call points%from%view(u)
        call points%to%view(v)
        v(:, :, :, 1) = u(:, :, :, 2)*u(:, :, :, 3)
        select type (scale => points%context)
        type is (real(dp))
            do j = lbound(u, 2), ubound(u, 2)
                v(:, j, :, 2) = scale*j*u(:, j, :, 1)
            end do
        end select
    end subroutine

    subroutine test_operator()
        type(wefft_plan) :: plan
        type(wefft_operator) :: op
        type(wefft_box) :: out
        complex(dp), allocatable :: v(:, :, :, :)
        complex(dp) :: ramp(n(1), n(2), n(3))
        character(200) :: message
        integer :: f, j, stat
        op = wefft_operator(side=WEFFT_IN, from_fields=3, to_fields=2, source="to[0] = 0;")
        call plan%create(MPI_COMM_WORLD, n, operator=op, stat=stat, errmsg=message)
        call check(stat == WEFFT_INVALID .and. index(message, "no function") > 0, trim(message))
        op%function => combine
        call plan%create(MPI_COMM_WORLD, n, operator=op)
        out = plan%box(WEFFT_OUT)
        allocate (v(out%lo(1):out%hi(1), out%lo(2):out%hi(2), out%lo(3):out%hi(3), 3))
        do f = 1, 3
            v(:, :, :, f) = part(direct(real_field(n, f), n, fourier, n), out)
        end do
        call plan%apply(v, v, stat=stat, errmsg=message)
        call check(stat == WEFFT_INVALID .and. index(message, "shape") > 0, trim(message))
        call plan%apply(v, v(:, :, :, :2), context=3.0_dp)
        call check_part(v(:, :, :, 1), direct(real_field(n, 2)*real_field(n, 3), n, fourier, n), &
                        out, "an operator's product")
        ramp = real_field(n, 1)
        do j = 1, n(2)
            ramp(:, j, :) = 3*j*ramp(:, j, :)
        end do
        call check_part(v(:, :, :, 2), direct(ramp, n, fourier, n), out, "an operator's indices")
        call plan%destroy()
    end subroutine

    subroutine test_spectrum()
        real(dp), parameter :: signed(5) = [0, 1, 2, -2, -1], counted(4) = [1, 2, 2, 1]
        real(dp), parameter :: paired(4) = [0, 1, 2, 0]
        type(wefft_plan) :: plan
        type(wefft_box) :: out
        real(dp), allocatable :: values(:)
        integer :: stat
        call plan%create(MPI_COMM_WORLD, n)
        out = plan%box(WEFFT_OUT)
        call plan%wavenumbers(2, pi, values)
        call check(lbound(values, 1) == out%lo(2), "wavenumbers have global indices")
        call check(all(abs(values - 2*signed(out%lo(2):out%hi(2))) < 1e-14), "wavenumbers")
        call plan%wavenumbers(1, 2*pi, values, odd=.true.)
        call check(all(abs(values - paired(out%lo(1):out%hi(1))) <= 0), "odd wavenumbers")
        call plan%weights(1, values)
        call check(all(abs(values - counted(out%lo(1):out%hi(1))) <= 0), "weights")
        call plan%weights(0, values, stat=stat)
        call check(stat == WEFFT_INVALID, "there is no axis 0")
        call plan%destroy()
        call check(wefft_next_fast_size(13) == 14, "a fast size")
        call check(wefft_next_fast_size(15, WEFFT_RFFT) == 16, "a fast real size")
    end subroutine

    logical function has_line_with(unit, text)
        integer, intent(in) :: unit
        character(*), intent(in) :: text
        character(500) :: line
        integer :: ended
        rewind (unit)
        has_line_with = .false.
        do while (.not. has_line_with)
            read (unit, "(a)", iostat=ended) line
            if (ended /= 0) return
            has_line_with = index(line, text) > 0
        end do
    end function

    subroutine test_texts()
        type(wefft_plan) :: plan
        type(wefft_setup_time) :: time
        character(20) :: version
        integer :: unit
        write (version, "(*(g0))") WEFFT_VERSION_MAJOR, ".", WEFFT_VERSION_MINOR, ".", &
            WEFFT_VERSION_PATCH
        call check(wefft_version() == version, "the version")
        open (newunit=unit, status="scratch")
        call plan%create(MPI_COMM_WORLD, [16, 5, 7], kinds=[WEFFT_DCT2, WEFFT_FFT, WEFFT_NONE])
        time = plan%setup_time()
        call check(time%total > 0 .and. time%paging <= time%total, "the time of planning")
        call plan%report(unit)
        call plan%destroy()
        call plan%create(MPI_COMM_WORLD, n, halo=[1, 2, 3], periodic=[.true., .false., .false.])
        call plan%report(unit)
        call plan%destroy()
        call wefft_print_options(unit)
        call check(has_line_with(unit, "shape 16x5x7; type f64; kinds dct2,rfft,none;"), "a report")
        call check(has_line_with(unit, "dct2 along axis 1"), "its axes")
        call check(has_line_with(unit, "(1:16, 1:5, "), "its boxes")
        call check(has_line_with(unit, "halo 1x2x3,periodic,bounded,bounded,in"), "its halo")
        call check(has_line_with(unit, "| `effort` |"), "the options' table")
        close (unit)
    end subroutine

end module
