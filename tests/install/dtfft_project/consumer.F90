! A program written for dtFFT: two ranks have two rows each of 4x4.
#include "dtfft_config.h"
program consumer
    use dtfft
    use mpi_f08
#include "dtfft.f03"
    implicit none
    type(dtfft_plan_c2c_t) :: plan
    integer :: ierr
    call MPI_Init()
    call plan%create([4, 4], error_code=ierr)
    DTFFT_CHECK(ierr)
    if (plan%get_alloc_size() /= 8) error stop "wrong size"
    call plan%destroy()
    call MPI_Finalize()
end program
