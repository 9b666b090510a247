! fortran_tests host|cuda|stop
program main
    use harness
    use transforms
    use layouts
    use solvers
    use faults
    use files
    use local_plans
    implicit none
    character(8) :: group
    logical :: has_run

    call test_without_mpi()
    call test_local_plans()
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call get_command_argument(1, group)
    has_run = .true.
    select case (group)
    case ("host")
        call test_transforms()
        call test_addresses(WEFFT_HOST, has_run)
        call test_layouts()
        call test_solvers()
        call test_faults()
        call test_files()
    case ("cuda")
        call test_addresses(WEFFT_CUDA, has_run)
    case ("stop")
        call fail_without_stat()
    case default
        call check(.false., "there is no such group")
    end select
    call MPI_Finalize()
    call test_local_plans()
    if (failures > 0) error stop 1
    if (.not. has_run) stop 77
end program
