! A Fortran program for dtFFT: dtfft_from_fortran host|cuda|abort. It needs an even rank count.
#include "dtfft_config.h"
#include "dtfft.f03"
#define EXPECT(condition) call expect(condition, __LINE__)

module support
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use dtfft
    use mpi_f08
    implicit none
    real(real64), parameter :: pi = acos(-1.0_real64)
    integer, parameter :: n(3) = [6, 5, 4]
    integer :: rank, ranks, failures = 0
    logical :: on_gpu = .false.

    interface
        ! The driver's copy, which follows the legacy default stream. False if there is no GPU.
        logical(c_bool) function copy_on_gpu(to, from, bytes) bind(c)
            import
            type(c_ptr), value :: to, from
            integer(c_size_t), value :: bytes
        end function
    end interface

contains

    subroutine expect(holds, line)
        logical, intent(in) :: holds
        integer, intent(in) :: line
        if (holds) return
        print "(*(g0))", "rank ", rank, " FAILED at line ", line
        failures = failures + 1
    end subroutine

    subroutine configure(config)
        type(dtfft_config_t), value :: config
        integer(int32) :: ierr
#ifdef DTFFT_WITH_CUDA
        if (on_gpu) config%platform = DTFFT_PLATFORM_CUDA
#endif
        call dtfft_set_config(config, ierr); DTFFT_CHECK(ierr)
    end subroutine

    subroutine copy(to, from, reals)
        type(c_ptr), intent(in) :: to, from
        integer, intent(in) :: reals
        real(real64), pointer :: source(:), destination(:)
        if (on_gpu) then
            EXPECT(logical(copy_on_gpu(to, from, 8_c_size_t*reals)))
        else
            call c_f_pointer(from, source, [reals])
            call c_f_pointer(to, destination, [reals])
            destination = source
        end if
    end subroutine

    ! The reals of a pencil's part of the whole array, in the pencil's own order of axes.
    function part(whole, pencil, is_real) result(reals)
        complex(real64), intent(in) :: whole(0:, 0:, 0:)
        type(dtfft_pencil_t), intent(in) :: pencil
        logical, intent(in) :: is_real
        real(real64), allocatable :: reals(:)
        integer :: i, j, k, at(3)
        allocate (reals(0))
        do k = 0, pencil%counts(3) - 1
            do j = 0, pencil%counts(2) - 1
                do i = 0, pencil%counts(1) - 1
                    at = cshift(pencil%starts + [i, j, k], 1 - pencil%dim)
                    reals = [reals, whole(at(1), at(2), at(3))%re]
                    if (.not. is_real) reals = [reals, whole(at(1), at(2), at(3))%im]
                end do
            end do
        end do
    end function

    subroutine put(address, reals)
        type(c_ptr), intent(in) :: address
        real(real64), target, intent(in) :: reals(:)
        if (size(reals) > 0) call copy(address, c_loc(reals), size(reals))
    end subroutine

    logical function holds(address, reals)
        type(c_ptr), intent(in) :: address
        real(real64), intent(in) :: reals(:)
        real(real64), target :: found(size(reals))
        if (size(reals) > 0) call copy(c_loc(found), address, size(reals))
        holds = all(abs(found - reals) < 1e-10_real64)
    end function

    function field(is_real)
        logical, intent(in) :: is_real
        complex(real64) :: field(n(1), n(2), n(3))
        integer :: i
        field = reshape([(cmplx(sin(0.7_real64*i*i), cos(1.3_real64*i*i), real64), &
                          i=1, product(n))], n)
        if (is_real) field%im = 0
    end function

    ! By direct sums: Fourier's, or with `has_walls` DCT-2, DST-1 and DCT-2.
    function spectrum(values, has_walls) result(sums)
        complex(real64), intent(in) :: values(:, :, :)
        logical, intent(in) :: has_walls
        complex(real64), allocatable :: sums(:, :, :), next(:, :, :)
        complex(real64) :: weight
        integer :: d, m, j
        allocate (sums, source=values)
        do d = 1, 3 ! each round moves its axis from the front to the back
            allocate (next(size(sums, 2), size(sums, 3), n(d)), source=(0.0_real64, 0.0_real64))
            do m = 0, n(d) - 1
                do j = 0, n(d) - 1
                    weight = exp(cmplx(0, -2*pi*j*m/n(d), real64))
                    if (has_walls) weight = 2*cos(pi*m*(j + 0.5_real64)/n(d))
                    if (has_walls .and. d == 2) weight = 2*sin(pi*(m + 1)*(j + 1)/(n(d) + 1))
                    next(:, :, m + 1) = next(:, :, m + 1) + weight*sums(j + 1, :, :)
                end do
            end do
            call move_alloc(next, sums)
        end do
    end function

    ! Bricks: x in two halves, and z among the pairs of ranks.
    type(dtfft_pencil_t) function my_brick()
        integer :: depth
        depth = n(3)/(ranks/2)
        my_brick = dtfft_pencil_t([3*mod(rank, 2), 0, depth*(rank/2)], [3, n(2), depth])
    end function

end module

module groups
    use support
    implicit none

contains

    subroutine constants()
        type(dtfft_r2r_kind_t), parameter :: kinds(3) = [DTFFT_DCT_2, DTFFT_DCT_3, DTFFT_DST_4]
        type(dtfft_request_t) :: request
        logical :: pipelined(2)
        EXPECT(all(kinds%val == [5, 4, 10]) .and. count(kinds == DTFFT_DCT_3) == 1)
        EXPECT(dtfft_transpose_t(-2) == DTFFT_TRANSPOSE_Z_TO_Y .and. DTFFT_SINGLE /= DTFFT_DOUBLE)
        EXPECT(DTFFT_RESHAPE_Y_PENCILS_TO_BRICKS == DTFFT_RESHAPE_Z_PENCILS_TO_BRICKS)
        EXPECT(DTFFT_SUCCESS == 0 .and. DTFFT_ERROR_MPI_FINALIZED == -1)
        EXPECT(DTFFT_ERROR_INVALID_PLATFORM_BACKEND == 402 .and. .not. c_associated(request%val))
        EXPECT(DTFFT_VERSION_MAJOR == 3 .and. DTFFT_VERSION_MINOR == 2 .and. DTFFT_VERSION_PATCH == 0)
        EXPECT(dtfft_get_version() == 302000)
        EXPECT(dtfft_get_version(major=1, minor=2, patch=3) == 102003)
        EXPECT(dtfft_get_precision_string(precision=DTFFT_SINGLE)//"." == "Single.")
        EXPECT(dtfft_get_executor_string(executor=DTFFT_EXECUTOR_NONE) == "None")
        EXPECT(dtfft_get_backend_string(backend=DTFFT_BACKEND_MPI_A2A) == "MPI_A2A")
        EXPECT(index(dtfft_get_error_string(error_code=3), "2 or 3") > 0)
        pipelined = dtfft_get_backend_pipelined(param=[DTFFT_BACKEND_MPI_RMA_PIPELINED, &
                                                       DTFFT_BACKEND_ADAPTIVE])
        EXPECT(pipelined(1) .and. .not. pipelined(2))
#ifdef DTFFT_WITH_CUDA
        EXPECT(dtfft_get_cuda_stream(stream=dtfft_stream_t(cuda_stream=77_int64)) == 77)
        EXPECT(dtfft_get_cuda_stream(dtfft_stream_t(c_null_ptr)) == 0)
        EXPECT(DTFFT_BACKEND_NCCL%val == 24 .and. DTFFT_PLATFORM_CUDA%val == 2)
#endif
    end subroutine

    subroutine configs()
        type(dtfft_config_t) :: config
        type(dtfft_plan_c2c_t) :: plan
        integer(int32) :: ierr
        call dtfft_create_config(config)
        EXPECT(logical(config%enable_z_slab .and. config%enable_fused_backends))
        EXPECT(config%n_measure_warmup_iters == 2 .and. config%n_measure_iters == 5)
        EXPECT(config%access_mode == DTFFT_ACCESS_MODE_WRITE .and. config%n_configs_to_test == 5)
        EXPECT(logical(config%enable_kernel_optimization .and. .not. config%force_kernel_optimization))
        call dtfft_set_config(dtfft_config_t(n_measure_iters=0), ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_MEASURE_ITERS)
        call dtfft_set_config(dtfft_config_t(access_mode=dtfft_access_mode_t(0)), error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_ACCESS_MODE)
        call configure(dtfft_config_t(.false., .false., .true., backend=DTFFT_BACKEND_MPI_P2P))
        call plan%create([256, 256, 4], MPI_COMM_WORLD%MPI_VAL, DTFFT_SINGLE)
        EXPECT(plan%get_y_slab_enabled())
        EXPECT(.not. plan%get_z_slab_enabled())
        EXPECT(plan%get_backend() == DTFFT_BACKEND_MPI_P2P)
        EXPECT(plan%get_precision() == DTFFT_SINGLE)
        EXPECT(plan%get_executor() == DTFFT_EXECUTOR_NONE)
        call plan%destroy()
        call configure(dtfft_config_t())
    end subroutine

    ! On a GPU, only the third plan times launch shapes. The test's caller reads that in the log.
    subroutine older_keywords()
        integer(int32), parameter :: candidates(3) = [0, 5, 2]
        type(dtfft_plan_c2c_t) :: plan
        integer(int32) :: i, ierr
        do i = 1, 3
            call configure(dtfft_config_t(enable_kernel_optimization=i /= 2, enable_log=on_gpu, &
                                          n_configs_to_test=candidates(i), &
                                          force_kernel_optimization=.true.))
            call plan%create([64, 64], error_code=ierr); DTFFT_CHECK(ierr)
            call plan%destroy()
        end do
        call configure(dtfft_config_t(n_configs_to_test=1000))
        call plan%create([8, 8], error_code=ierr); DTFFT_CHECK(ierr)
        call plan%report()
        call plan%destroy()
        call configure(dtfft_config_t())
    end subroutine

    subroutine round_trip(plan, first, is_real, has_walls)
        class(dtfft_plan_t), intent(inout) :: plan
        type(dtfft_layout_t), intent(in) :: first
        logical, intent(in) :: is_real, has_walls
        type(dtfft_pencil_t) :: near, far
        real(real64), pointer :: in(:, :, :)
        complex(real64), pointer :: out(:)
        integer(int32) :: ierr, starts(3), counts(3), scale
        integer(int64) :: alloc_size, reals
        near = plan%get_pencil(first)
        far = plan%get_pencil(DTFFT_LAYOUT_Z_PENCILS, ierr); DTFFT_CHECK(ierr)
        call plan%get_local_sizes(starts, counts, alloc_size=alloc_size)
        EXPECT(all(starts == near%starts) .and. all(counts == near%counts))
        EXPECT(far%dim == 3 .and. far%ndims == 3 .and. far%size == product(far%counts))
        reals = plan%get_alloc_bytes()/8
        EXPECT(reals*8 == alloc_size*plan%get_element_size())
        call plan%mem_alloc(reals, in, counts, lbounds=starts, error_code=ierr); DTFFT_CHECK(ierr)
        call plan%mem_alloc(reals/2 + 1, out, 0)
        EXPECT(all(lbound(in) == starts) .and. all(shape(in) == counts))
        EXPECT(lbound(out, 1) == 0 .and. size(out) == reals/2 + 1)
        call put(c_loc(in), part(field(is_real), near, is_real))
        call plan%execute(in, out, DTFFT_EXECUTE_FORWARD, error_code=ierr); DTFFT_CHECK(ierr)
        EXPECT(holds(c_loc(out), part(spectrum(field(is_real), has_walls), far, has_walls)))
        call plan%execute(out, out, DTFFT_EXECUTE_BACKWARD)
        scale = merge(12*12*8, product(n), has_walls)
        EXPECT(holds(c_loc(out), scale*part(field(is_real), near, is_real)))
        call plan%mem_free(in, ierr); DTFFT_CHECK(ierr)
        call plan%mem_free(out)
        call plan%destroy(ierr); DTFFT_CHECK(ierr)
    end subroutine

    subroutine transforms()
        type(dtfft_r2r_kind_t), parameter :: kinds(3) = [DTFFT_DCT_2, DTFFT_DST_1, DTFFT_DCT_2]
        class(dtfft_plan_t), allocatable :: any_plan
        type(dtfft_plan_r2c_t) :: r2c
        type(dtfft_plan_r2r_t) :: r2r
        integer(int32), pointer :: dims(:)
        allocate (dtfft_plan_c2c_t :: any_plan)
        select type (any_plan)
        class is (dtfft_plan_c2c_t)
            call any_plan%create(n, executor=DTFFT_EXECUTOR_FFTW3)
        end select
        call round_trip(any_plan, DTFFT_LAYOUT_X_PENCILS, .false., .false.)
        call r2c%create(dims=n, comm=MPI_COMM_WORLD, executor=DTFFT_EXECUTOR_MKL)
        call r2c%get_dims(dims)
        EXPECT(all(dims == [4, 5, 4]))
        call r2c%get_grid_dims(grid_dims=dims)
        EXPECT(dims(1) == 1 .and. product(dims) == ranks)
        call round_trip(r2c, DTFFT_LAYOUT_X_PENCILS, .true., .false.)
        call r2c%create(pencil=my_brick(), executor=DTFFT_EXECUTOR_CUFFT)
        call round_trip(r2c, DTFFT_LAYOUT_X_BRICKS, .true., .false.)
        call r2r%create(n, kinds, MPI_COMM_WORLD, DTFFT_DOUBLE, DTFFT_ESTIMATE, DTFFT_EXECUTOR_VKFFT)
        call round_trip(r2r, DTFFT_LAYOUT_X_PENCILS, .true., .true.)
        call r2r%create(my_brick(), kinds, MPI_COMM_WORLD%MPI_VAL, executor=DTFFT_EXECUTOR_FFTW3)
        call round_trip(r2r, DTFFT_LAYOUT_X_BRICKS, .true., .true.)
    end subroutine

    subroutine moves()
        type(dtfft_plan_r2r_t) :: plan
        type(dtfft_request_t) :: request
        real(real32), pointer :: a(:, :), aux(:)
        type(c_ptr) :: b
        integer(int32) :: ierr
        call plan%create(my_brick())
        call plan%mem_alloc(2*plan%get_alloc_size(), a, [1, 1]) ! a shape below its memory
        call plan%mem_alloc(2*plan%get_aux_size(), aux)
        b = plan%mem_alloc_ptr(alloc_bytes=plan%get_alloc_bytes())
        call put(c_loc(a), in_layout(DTFFT_LAYOUT_X_BRICKS))
        request = plan%reshape_start_ptr(c_loc(a), b, DTFFT_RESHAPE_X_BRICKS_TO_PENCILS, c_null_ptr)
        call plan%transpose_end(request, ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_REQUEST .and. c_associated(request%val))
        call plan%reshape_end(request, ierr)
        EXPECT(ierr == 0 .and. .not. c_associated(request%val))
        EXPECT(holds(b, in_layout(DTFFT_LAYOUT_X_PENCILS)))
        call plan%reshape_end(request, ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_REQUEST)
        call plan%transpose_ptr(in=b, out=c_loc(a), transpose_type=DTFFT_TRANSPOSE_X_TO_Y, aux=c_loc(aux))
        EXPECT(holds(c_loc(a), in_layout(DTFFT_LAYOUT_Y_PENCILS)))
        request = plan%transpose_start(a, aux, DTFFT_TRANSPOSE_Y_TO_Z, error_code=ierr)
        call plan%execute_ptr(c_loc(a), b, DTFFT_EXECUTE_FORWARD, c_null_ptr, ierr)
        EXPECT(ierr == DTFFT_ERROR_TRANSPOSE_ACTIVE)
        call plan%transpose_end(request)
        EXPECT(holds(c_loc(aux), in_layout(DTFFT_LAYOUT_Z_PENCILS)))
        call plan%reshape(aux, a, reshape_type=DTFFT_RESHAPE_Z_PENCILS_TO_BRICKS)
        EXPECT(holds(c_loc(a), in_layout(DTFFT_LAYOUT_Z_BRICKS)))
        call plan%transpose(a, aux, DTFFT_TRANSPOSE_X_TO_Y, aux, ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_AUX)
        request = plan%reshape_start(a, a, DTFFT_RESHAPE_X_BRICKS_TO_PENCILS, aux, ierr)
        EXPECT(ierr == DTFFT_ERROR_INPLACE_RESHAPE .and. .not. c_associated(request%val))
#ifdef DTFFT_WITH_CUDA
        block
            integer(int64) :: stream
            call plan%get_stream(stream, ierr)
            EXPECT(merge(ierr == 0 .and. stream /= 0, ierr == DTFFT_ERROR_INVALID_USAGE, on_gpu))
            EXPECT((plan%get_platform() == DTFFT_PLATFORM_CUDA) .eqv. on_gpu)
        end block
#endif
        call plan%mem_free(a)
        call plan%mem_free(aux)
        call plan%mem_free_ptr(ptr=b)
        call plan%destroy()
    contains
        function in_layout(layout)
            type(dtfft_layout_t), intent(in) :: layout
            real(real64), allocatable :: in_layout(:)
            in_layout = part(field(.true.), plan%get_pencil(layout), .true.)
        end function
    end subroutine

    subroutine errors()
        type(dtfft_plan_r2r_t) :: plan
        type(dtfft_pencil_t) :: pencil
        type(dtfft_request_t) :: request
        complex(real32), pointer :: memory(:)
        integer(int32) :: ierr
        call plan%execute_ptr(c_null_ptr, c_null_ptr, DTFFT_EXECUTE_FORWARD, c_null_ptr, ierr)
        EXPECT(ierr == DTFFT_ERROR_PLAN_NOT_CREATED)
        call plan%transpose_end(request, ierr)
        EXPECT(ierr == DTFFT_ERROR_PLAN_NOT_CREATED)
        call plan%destroy() ! fails, and returns
        EXPECT(refusal(pencil) == DTFFT_ERROR_PENCIL_NOT_INITIALIZED .and. pencil%ndims == 0)
        EXPECT(refusal(dtfft_pencil_t([0, 0], [1])) == DTFFT_ERROR_PENCIL_ARRAYS_SIZE_MISMATCH)
        EXPECT(refusal(dtfft_pencil_t([0], [1])) == DTFFT_ERROR_PENCIL_ARRAYS_INVALID_SIZES)
        EXPECT(refusal(dtfft_pencil_t([0, 0], [1, -1])) == DTFFT_ERROR_PENCIL_INVALID_COUNTS)
        pencil = my_brick()
        EXPECT(pencil%ndims == 3 .and. pencil%dim == -1 .and. pencil%size == -1)
        if (rank == 1) call pencil%destroy()
        EXPECT(refusal(pencil) == DTFFT_ERROR_PENCIL_NOT_INITIALIZED)
        call plan%create([4, 4, 4, 4], error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_N_DIMENSIONS)
        call plan%create(n, executor=DTFFT_EXECUTOR_FFTW3, error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_MISSING_R2R_KINDS)
        call plan%create(n, [DTFFT_DCT_2], executor=DTFFT_EXECUTOR_FFTW3, error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_R2R_KINDS)
        call plan%create(n, error_code=ierr); DTFFT_CHECK(ierr)
        call plan%create(n, error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_PLAN_IS_CREATED)
        call plan%get_local_sizes(error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_USAGE)
        EXPECT(plan%get_aux_size_reshape(ierr) == 0)
        EXPECT(ierr == DTFFT_ERROR_RESHAPE_NOT_SUPPORTED)
        call plan%mem_alloc(-1_int64, memory, error_code=ierr)
        EXPECT(ierr == DTFFT_ERROR_INVALID_ALLOC_BYTES .and. .not. associated(memory))
        pencil = plan%get_pencil(DTFFT_LAYOUT_X_PENCILS)
        call plan%destroy()
        EXPECT(refusal(pencil) == DTFFT_ERROR_PENCIL_NOT_INITIALIZED)
    end subroutine

    integer(int32) function refusal(pencil)
        type(dtfft_pencil_t), intent(in) :: pencil
        type(dtfft_plan_c2c_t) :: plan
        call plan%create(pencil, error_code=refusal)
    end function

end module

program from_fortran
    use groups
    implicit none(type, external)
    character(8) :: mode
    call get_command_argument(1, mode)
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    on_gpu = mode == "cuda"
    if (mode == "abort") then
        DTFFT_CHECK(DTFFT_ERROR_INVALID_N_DIMENSIONS)
        print *, "went on"
    end if
    call configure(dtfft_config_t())
    call constants()
    call configs()
    call older_keywords()
    call transforms()
    call moves()
    call errors()
    call MPI_Finalize()
    if (failures > 0) error stop
end program
