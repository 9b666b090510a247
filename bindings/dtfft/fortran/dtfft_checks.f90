! What the macro DTFFT_CHECK calls. It is apart, so that the module dtfft has only dtFFT's names.
module dtfft_checks
    use, intrinsic :: iso_fortran_env, only: error_unit, int32
    use dtfft, only: dtfft_get_error_string
    use mpi_f08, only: MPI_Abort, MPI_COMM_WORLD
    implicit none
    private
    public :: dtfft_check

contains

    subroutine dtfft_check(code, file, line)
        integer(int32), intent(in) :: code
        character(*), intent(in) :: file
        integer, intent(in) :: line
        if (code == 0) return
        write (error_unit, "(*(g0))") file, ":", line, ": dtFFT error ", code, ": ", &
            dtfft_get_error_string(code)
        flush (error_unit)
        call MPI_Abort(MPI_COMM_WORLD, code)
    end subroutine

end module
