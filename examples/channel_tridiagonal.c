/* Poisson's equation in a channel with a stretched grid: only the periodic axes are transformed,
 * and a callback solves a tridiagonal system between the walls for each mode.
 *
 *     mpiexec -n 4 channel_tridiagonal [CELLS]        such as: 64, or 33x40x25 */
#include "channel.h"

#include <complex.h>

typedef struct {
    wefft_box modes;
    double *below, *above; /* each cell's couplings along axis 0 */
    double *along[3];      /* this rank's eigenvalues on axes 1 and 2 */
} laplacian;

/* Thomas's algorithm. The mean mode's system is singular, so its last unknown is set to zero. */
static void solve_line(const laplacian *a, double eigenvalue, double complex *x, int64_t stride,
                       double *ratio) {
    int64_t n = a->modes.count[0];
    for (int64_t i = 0; i < n; i++) {
        double pivot = eigenvalue - a->below[i] - a->above[i];
        if (i > 0) {
            pivot -= a->below[i] * ratio[i - 1];
            x[i * stride] -= a->below[i] * x[(i - 1) * stride];
        }
        double inverse = eigenvalue == 0 && i == n - 1 ? 0 : 1 / pivot;
        ratio[i] = a->above[i] * inverse;
        x[i * stride] *= inverse;
    }
    for (int64_t i = n - 2; i >= 0; i--)
        x[i * stride] -= ratio[i] * x[(i + 1) * stride];
}

/* Tiles may come on several threads at once, so each has its own scratch line. */
static void solve_tile(const wefft_tile *tile, void *context) {
    const laplacian *a = context;
    const wefft_box *box = &tile->box;
    const double *along_1 = a->along[1] + (box->start[1] - a->modes.start[1]);
    const double *along_2 = a->along[2] + (box->start[2] - a->modes.start[2]);
    double *ratio = zeros(box->count[0]);
    for (int64_t j = 0; j < box->count[1]; j++)
        for (int64_t k = 0; k < box->count[2]; k++)
            solve_line(a, along_1[j] + along_2[k],
                       (double complex *)tile->data + j * box->stride[1] + k * box->stride[2],
                       box->stride[0], ratio);
    free(ratio);
}

/* The spectrum's boxes must be whole between the walls, which default ones need not be. */
static wefft_plan *create_plan(const channel *c) {
    wefft_problem problem = {.ndim = 3,
                             .shape = {c->cells[0], c->cells[1], c->cells[2]},
                             .kind = {WEFFT_NONE, WEFFT_FFT, WEFFT_FFT}};
    int ranks = 0, grid[3] = {1, 0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, grid);
    int64_t spectrum[3];
    check_local(wefft_problem_output(&problem, NULL, spectrum));
    wefft_box modes = wefft_split(3, spectrum, grid, my_rank());
    problem.out = &modes;
    wefft_plan *plan = NULL;
    check_collective(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    return plan;
}

int main(int argc, char **argv) {
    int thread_level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    channel c = {.length = {2, 2 * pi, pi}, .stretch = 0.7};
    if (argc > 2 || !read_lengths(argc > 1 ? argv[1] : "32", 1, c.cells))
        stop(WEFFT_INVALID, "usage: channel_tridiagonal [CELLS]");

    wefft_plan *plan = create_plan(&c);
    laplacian a = {.modes = wefft_plan_box(plan, WEFFT_OUT),
                   .below = zeros(c.cells[0]),
                   .above = zeros(c.cells[0]),
                   .along = {NULL, eigenvalues(&c, plan, 1), eigenvalues(&c, plan, 2)}};
    for (int64_t i = 0; i < c.cells[0]; i++) {
        a.below[i] = coupling(&c, 0, i, -1);
        a.above[i] = coupling(&c, 0, i, 1);
    }
    wefft_box cells = wefft_plan_box(plan, WEFFT_IN);
    double *field = zeros(volume_of(&cells));
    fill_source(&c, &cells, field);

    check_collective(wefft_convolve_with(plan, field, 0, solve_tile, &a, field));

    bool is_right = verify(&c, &cells, field);
    double *arrays[] = {field, a.below, a.above, a.along[1], a.along[2]};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    wefft_plan_destroy(plan);
    MPI_Finalize();
    return is_right ? WEFFT_OK : WEFFT_FAILED;
}
