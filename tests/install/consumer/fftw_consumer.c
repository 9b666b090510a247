/* A program written for FFTW-MPI, with its own copy of three prototypes so that it needs no FFTW.
 * It transposes a matrix of which each of two ranks has a row. */
#include <mpi.h>
#include <stddef.h>

void *fftw_mpi_plan_transpose(ptrdiff_t n0, ptrdiff_t n1, double *in, double *out, MPI_Comm comm,
                              unsigned flags);
void fftw_execute(void *plan);
void fftw_destroy_plan(void *plan);

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double row[2] = {10 * rank, 10 * rank + 1};
    void *plan = fftw_mpi_plan_transpose(2, 2, row, row, MPI_COMM_WORLD, 0);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    MPI_Finalize();
    return row[0] != rank || row[1] != 10 + rank;
}
