/* A program with serial, threaded, long double and MPI plans, and a wisdom file, built as a
 * plug-in. It must import the file if that exists. Then it exports to it. */
#include <fftw3-mpi.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

int run_mixed(const char *wisdom);

enum { N = 16 };

static fftw_complex values[N * N];
static fftwl_complex long_values[N * N];

int run_mixed(const char *wisdom) {
    int rank = 0, level = 0, faults = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fftw_init_threads();
    fftw_mpi_init();
    fftwl_mpi_init();
    fftw_plan_with_nthreads(2);
    if (rank == 0 && access(wisdom, F_OK) == 0)
        faults += !fftw_import_wisdom_from_filename(wisdom);
    fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);

    fftw_plan plans[] = {
        fftw_plan_dft_1d(N, values, values, FFTW_FORWARD, FFTW_MEASURE),
        fftw_mpi_plan_dft_2d(N, N, values, values, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_MEASURE)};
    for (int i = 0; i < 2; i++) {
        memset(values, 0, sizeof values);
        values[N / 8][0] = rank == 0 || i == 0;
        fftw_execute(plans[i]);
        faults += fabs(values[2][1] + 1) > 1e-15;
        fftw_destroy_plan(plans[i]);
    }
    fftwl_plan precise = fftwl_mpi_plan_dft_2d(N, N, long_values, long_values, MPI_COMM_WORLD,
                                               FFTW_FORWARD, FFTW_ESTIMATE);
    long_values[N / 8][0] = rank == 0;
    fftwl_execute(precise);
    faults += fabsl(long_values[1][0] - sqrtl(0.5L)) > 1e-18L;
    fftwl_destroy_plan(precise);

    fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
    if (rank == 0)
        faults += !fftw_export_wisdom_to_filename(wisdom);
    fftw_mpi_cleanup();
    MPI_Finalize();
    return faults;
}
