/* Poisson's equation in a channel with a uniform grid, on the host or on GPUs: a cosine transform
 * between the walls makes the solution one call of wefft_convolve.
 *
 *     mpiexec -n 4 channel_cosine [CELLS [host|cuda]]        such as: 64, or 33x40x25 cuda */
#include "channel.h"

#include <strings.h>

/* The inverse of the Laplacian; it sets the mean to zero. */
static void fill_factor(const channel *c, const wefft_plan *plan, double *factor) {
    wefft_box modes = wefft_plan_box(plan, WEFFT_OUT);
    double *along[3];
    for (int d = 0; d < 3; d++)
        along[d] = eigenvalues(c, plan, d);
    for (int64_t i = 0; i < modes.count[0]; i++)
        for (int64_t j = 0; j < modes.count[1]; j++)
            for (int64_t k = 0; k < modes.count[2]; k++) {
                double eigenvalue = along[0][i] + along[1][j] + along[2][k];
                *factor++ = eigenvalue < 0 ? 1 / eigenvalue : 0;
            }
    for (int d = 0; d < 3; d++)
        free(along[d]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    channel c = {.length = {2, 2 * pi, pi}};
    bool cuda = argc > 2 && strcasecmp(argv[2], "cuda") == 0;
    if (argc > 3 || !read_lengths(argc > 1 ? argv[1] : "32", 1, c.cells) ||
        (argc > 2 && !cuda && strcasecmp(argv[2], "host") != 0))
        stop(WEFFT_INVALID, "usage: channel_cosine [CELLS [host|cuda]]");

    wefft_problem problem = {.ndim = 3,
                             .shape = {c.cells[0], c.cells[1], c.cells[2]},
                             .kind = {WEFFT_DCT2, WEFFT_FFT, WEFFT_FFT},
                             .platform = cuda ? WEFFT_CUDA : WEFFT_HOST};
    wefft_plan *plan = NULL;
    check_collective(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    wefft_box cells = wefft_plan_box(plan, WEFFT_IN), modes = wefft_plan_box(plan, WEFFT_OUT);
    size_t field_bytes = wefft_plan_bytes(plan, WEFFT_IN);
    size_t factor_bytes = (size_t)volume_of(&modes) * sizeof(double);
    void *field = allocate(plan, field_bytes), *factor = allocate(plan, factor_bytes);

    /* Both are made on the host, and copied to where the plan works. */
    double *host_field = zeros(volume_of(&cells)), *host_factor = zeros(volume_of(&modes));
    fill_source(&c, &cells, host_field);
    fill_factor(&c, plan, host_factor);
    check_local(wefft_copy(plan, field, host_field, field_bytes));
    check_local(wefft_copy(plan, factor, host_factor, factor_bytes));

    check_collective(wefft_convolve(plan, field, factor, WEFFT_F64, field));

    check_local(wefft_copy(plan, host_field, field, field_bytes));
    bool is_right = verify(&c, &cells, host_field);
    free(host_field);
    free(host_factor);
    wefft_free(field);
    wefft_free(factor);
    wefft_plan_destroy(plan);
    MPI_Finalize();
    return is_right ? WEFFT_OK : WEFFT_FAILED;
}
