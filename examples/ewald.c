/* The Madelung constant of rock salt, by smooth particle-mesh Ewald summation on bricks.
 *
 *     mpiexec -n 8 ewald [MESH]        such as: 64, or 61x67x59
 *
 * The exit code is 0 only if the constant is the published one, which takes some 50 points a side.
 */
#include "example.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { IONS = 8, ORDER = 12, IMAGES = 3 };

static const double splitting = 6, published = 1.747564594633182;

typedef struct {
    double charge, position[3]; /* in the unit cube */
} ion;

typedef struct {
    int64_t shape[3];
    wefft_plan *halo, *transform;
    wefft_box ghosted;
    double *cells, *interior; /* the ghosted box's first cell, and the brick's */
} mesh;

/* The transform reads and writes the brick where it lies, among its ghost cells. */
static void set_up(mesh *m) {
    int ranks = 0, grid[3] = {0, 0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, grid);
    wefft_box brick = wefft_split(3, m->shape, grid, my_rank());
    wefft_problem problem = {.ndim = 3,
                             .shape = {m->shape[0], m->shape[1], m->shape[2]},
                             .in = &brick,
                             .norm = WEFFT_NORM_NONE};
    wefft_halo halo = {.width = {ORDER / 2, ORDER / 2, ORDER / 2}, .periodic = {true, true, true}};
    check_collective(wefft_halo_create(MPI_COMM_WORLD, &problem, &halo, &m->halo));
    int64_t offset = 0;
    brick = wefft_halo_interior(m->halo, &offset);
    check_collective(wefft_plan_create(MPI_COMM_WORLD, &problem, &m->transform));
    m->ghosted = wefft_plan_box(m->halo, WEFFT_IN);
    m->cells = zeros(volume_of(&m->ghosted));
    m->interior = m->cells + offset;
}

/* The B-spline's values at the ORDER points around one that lies `part` of a cell past a point. */
static void spline(double part, double *weights) {
    weights[0] = 1;
    for (int degree = 1; degree < ORDER; degree++)
        for (int i = degree; i >= 0; i--)
            weights[i] = ((i > 0 ? (part + degree - i) * weights[i - 1] : 0) +
                          (i < degree ? (i + 1 - part) * weights[i] : 0)) /
                         degree;
}

/* The ion's owner adds `charge` around it, and returns the mesh's earlier value at the ion. */
static double visit(const mesh *m, const ion *one, double charge) {
    int64_t below[3];
    double weights[3][ORDER], value = 0;
    for (int d = 0; d < 3; d++) {
        double place = one->position[d] * (double)m->shape[d];
        below[d] = (int64_t)place;
        spline(place - floor(place), weights[d]);
    }
    if (wefft_plan_owner(m->halo, WEFFT_IN, below) != my_rank())
        return 0;
    const int64_t *stride = m->ghosted.stride;
    double *corner = m->cells;
    for (int d = 0; d < 3; d++)
        corner += (below[d] - (ORDER / 2 - 1) - m->ghosted.start[d]) * stride[d];
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            for (int k = 0; k < ORDER; k++) {
                double weight = weights[0][i] * weights[1][j] * weights[2][k];
                double *cell = corner + i * stride[0] + j * stride[1] + k * stride[2];
                value += weight * *cell;
                *cell += weight * charge;
            }
    return value;
}

/* The potential of a Gaussian charge, with the spline's smoothing undone twice. */
static double *influence_of(const mesh *m, const wefft_box *modes) {
    double *k[3], *gain[3], weights[ORDER];
    spline(0, weights);
    for (int d = 0; d < 3; d++) {
        k[d] = zeros(modes->count[d]);
        gain[d] = zeros(modes->count[d]);
        check_local(wefft_plan_wavenumbers(m->transform, d, 1, k[d]));
        for (int64_t i = 0; i < modes->count[d]; i++) {
            double complex sum = 0;
            for (int p = 0; p < ORDER; p++)
                sum += weights[p] * cexp(I * k[d][i] * p / (double)m->shape[d]);
            gain[d][i] = exp(-pow(k[d][i] / (2 * splitting), 2)) / pow(cabs(sum), 2);
        }
    }
    double *influence = zeros(volume_of(modes)), *next = influence;
    for (int64_t i = 0; i < modes->count[0]; i++)
        for (int64_t j = 0; j < modes->count[1]; j++)
            for (int64_t l = 0; l < modes->count[2]; l++) {
                double square = k[0][i] * k[0][i] + k[1][j] * k[1][j] + k[2][l] * k[2][l];
                *next++ = square > 0 ? 4 * pi * gain[0][i] * gain[1][j] * gain[2][l] / square : 0;
            }
    for (int d = 0; d < 3; d++) {
        free(k[d]);
        free(gain[d]);
    }
    return influence;
}

/* This rank's part of the mesh energy, by Parseval's theorem. */
static double energy_of_spectrum(const mesh *m, const wefft_box *modes, const double *influence) {
    double complex *spectrum = allocate(m->transform, wefft_plan_bytes(m->transform, WEFFT_OUT));
    double *weights = zeros(modes->count[2]), energy = 0;
    check_local(wefft_plan_weights(m->transform, 2, weights));
    check_collective(wefft_forward(m->transform, m->interior, spectrum));
    for (int64_t at = 0; at < volume_of(modes); at++)
        energy += weights[at % modes->count[2]] * influence[at] * pow(cabs(spectrum[at]), 2) / 2;
    free(weights);
    wefft_free(spectrum);
    return energy;
}

/* The same from the potential at each ion, as a code that needs forces would go on. */
static double energy_of_potential(const mesh *m, const ion *ions, const double *influence) {
    check_collective(wefft_convolve(m->transform, m->interior, influence, WEFFT_F64, m->interior));
    check_collective(wefft_forward(m->halo, m->cells, m->cells));
    double energy = 0;
    for (int i = 0; i < IONS; i++)
        energy += ions[i].charge * visit(m, &ions[i], 0) / 2;
    return energy;
}

/* The sum over near pairs, less each ion's energy in its own Gaussian. */
static double energy_off_mesh(const ion *ions) {
    enum { SIDE = 2 * IMAGES + 1 };
    double energy = 0;
    for (int pair = 0; pair < IONS * IONS; pair++) {
        const ion *one = &ions[pair / IONS], *other = &ions[pair % IONS];
        for (int image = 0; image < SIDE * SIDE * SIDE; image++) {
            double square = 0;
            for (int d = 0, rest = image; d < 3; d++, rest /= SIDE)
                square += pow(one->position[d] - other->position[d] + (rest % SIDE - IMAGES), 2);
            double r = sqrt(square);
            energy += one->charge * other->charge *
                      (r > 0 ? erfc(splitting * r) / (2 * r) : -splitting / sqrt(pi));
        }
    }
    return energy;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    mesh m;
    if (argc > 2 || !read_lengths(argc > 1 ? argv[1] : "64", 1, m.shape))
        stop(WEFFT_INVALID, "usage: ewald [MESH]");
    set_up(&m);

    /* The shifts take the ions off the mesh's points, and keep some near the cube's faces. */
    ion ions[IONS];
    for (int i = 0; i < IONS; i++) {
        int a = i / 4, b = i / 2 % 2, c = i % 2;
        ions[i] =
            (ion){(a + b + c) % 2 ? -1 : 1, {a / 2.0 + 0.013, b / 2.0 + 0.471, c / 2.0 + 0.037}};
        visit(&m, &ions[i], ions[i].charge);
    }
    check_collective(wefft_backward(m.halo, m.cells, m.cells));

    wefft_box modes = wefft_plan_box(m.transform, WEFFT_OUT);
    double *influence = influence_of(&m, &modes), energies[2];
    energies[0] = energy_of_spectrum(&m, &modes, influence);
    energies[1] = energy_of_potential(&m, ions, influence);
    MPI_Allreduce(MPI_IN_PLACE, energies, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    bool is_right = true;
    for (int i = 0; i < 2; i++) {
        double constant = -(energies[i] + energy_off_mesh(ions)) / IONS;
        is_right = is_right && fabs(constant - published) < 1e-13;
        if (my_rank() == 0)
            printf("from the %-9s  %.15f  error %.1e\n", i ? "potential" : "spectrum", constant,
                   fabs(constant - published));
    }
    free(influence);
    free(m.cells);
    wefft_plan_destroy(m.transform);
    wefft_plan_destroy(m.halo);
    MPI_Finalize();
    return is_right ? WEFFT_OK : WEFFT_FAILED;
}
