/* What the Fortran module needs of C: communicators, pure forms of some calls, and stderr. */
#include "common.h"

#include <string.h>

typedef enum { C2C, R2C, R2R } transform;

/* The module's `order`. The pencil holds the dims of a plan that is made from those. */
typedef struct {
    transform transform;
    bool is_from_dims, has_kinds;
    dtfft_pencil_t pencil;
    dtfft_r2r_kind_t kinds[3];
    dtfft_precision_t precision;
    dtfft_effort_t effort;
    dtfft_executor_t executor;
} order;

dtfft_error_t wd_fortran_create(const order *wanted, const MPI_Fint *handle, dtfft_plan_t *plan);
bool wd_fortran_is_pipelined(dtfft_backend_t backend);
void wd_fortran_copy_text(char *to, const char *from, size_t length);
void wd_fortran_print_error(dtfft_error_t error);

/* Without a handle, the communicator is the world. */
dtfft_error_t wd_fortran_create(const order *wanted, const MPI_Fint *handle, dtfft_plan_t *plan) {
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    MPI_Comm comm = handle ? MPI_Comm_f2c(*handle) : MPI_COMM_WORLD;
    const dtfft_pencil_t *pencil = &wanted->pencil;
    const dtfft_r2r_kind_t *kinds = wanted->has_kinds ? wanted->kinds : NULL;
    int8_t ndims = (int8_t)pencil->ndims;
    dtfft_precision_t precision = wanted->precision;
    dtfft_effort_t effort = wanted->effort;
    dtfft_executor_t executor = wanted->executor;
    if (wanted->transform == R2R && wanted->is_from_dims)
        return dtfft_create_plan_r2r(ndims, pencil->counts, kinds, comm, precision, effort,
                                     executor, plan);
    if (wanted->transform == R2R)
        return dtfft_create_plan_r2r_pencil(pencil, kinds, comm, precision, effort, executor, plan);
    bool is_real = wanted->transform == R2C;
    if (wanted->is_from_dims)
        return (is_real ? dtfft_create_plan_r2c : dtfft_create_plan_c2c)(
            ndims, pencil->counts, comm, precision, effort, executor, plan);
    return (is_real ? dtfft_create_plan_r2c_pencil : dtfft_create_plan_c2c_pencil)(
        pencil, comm, precision, effort, executor, plan);
}

/* This and the next have the forms that Fortran's pure procedures may call. */
bool wd_fortran_is_pipelined(dtfft_backend_t backend) {
    bool is_pipelined = false;
    dtfft_get_backend_pipelined(backend, &is_pipelined);
    return is_pipelined;
}

void wd_fortran_copy_text(char *to, const char *from, size_t length) {
    memcpy(to, from, length);
}

/* Fortran's own output could not be used by a function that fails within a print statement. */
void wd_fortran_print_error(dtfft_error_t error) {
    if (!wd_mpi_is_alive() || wd_rank_in(MPI_COMM_WORLD) == 0)
        fprintf(stderr, "dtFFT error %d: %s\n", (int)error, dtfft_get_error_string(error));
}
