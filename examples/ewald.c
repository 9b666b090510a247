/* Energy and forces in rock salt, by smooth particle-mesh Ewald summation on bricks.
 *
 *     mpiexec -n 8 ewald [MESH]        such as: 64, or 61x67x59
 *
 * The exit code is 0 only if the Madelung constant is the published one, the crystal is at rest,
 * and a displaced ion feels the force that the energy's slope calls for. That takes some 50 points
 * a side. */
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
    wefft_plan *charge_halo, *field_halo, *solver;
    wefft_box ghosted, modes;
    int64_t interior;       /* the place of the brick's first cell in a ghosted array */
    double *charge, *field; /* ghosted; the electric field has three components */
    /* For each of this rank's modes along each axis: */
    double *k[3], *odd_k[3], *gain[3];
} mesh;

/* The B-spline's values at the ORDER points around one that lies `part` of a cell past a point. */
static void spline(double part, double *weights) {
    weights[0] = 1;
    for (int degree = 1; degree < ORDER; degree++)
        for (int i = degree; i >= 0; i--)
            weights[i] = ((i > 0 ? (part + degree - i) * weights[i - 1] : 0) +
                          (i < degree ? (i + 1 - part) * weights[i] : 0)) /
                         degree;
}

/* The potential of a Gaussian charge, with the spline's smoothing undone twice. `at` counts from
 * this rank's first mode. */
static double influence(const mesh *m, const int64_t at[3]) {
    double square = 0, gain = 4 * pi;
    for (int d = 0; d < 3; d++) {
        square += m->k[d][at[d]] * m->k[d][at[d]];
        gain *= m->gain[d][at[d]];
    }
    return square > 0 ? gain / square : 0;
}

/* The operator: from the charge's modes to those of the field, which are -ik times the potential's.
 */
static void charge_to_field(const wefft_points *points, void *context) {
    const mesh *m = context;
    const double complex *charge = points->from;
    double complex *field = points->to;
    for (int64_t p = 0; p < points->size; p++) {
        int64_t at[3];
        index_of(&points->box, p, at);
        for (int d = 0; d < 3; d++)
            at[d] -= m->modes.start[d];
        double complex turned = -I * influence(m, at) * charge[p];
        for (int d = 0; d < 3; d++)
            field[d * points->box.field_stride + p] = m->odd_k[d][at[d]] * turned;
    }
}

static void tabulate_axis(mesh *m, int d) {
    int64_t count = m->modes.count[d];
    m->k[d] = zeros(count);
    m->odd_k[d] = zeros(count);
    m->gain[d] = zeros(count);
    check_local(wefft_plan_wavenumbers(m->solver, d, 1, m->k[d]));
    check_local(wefft_plan_odd_wavenumbers(m->solver, d, 1, m->odd_k[d]));
    double weights[ORDER];
    spline(0, weights);
    for (int64_t i = 0; i < count; i++) {
        double complex sum = 0;
        for (int p = 0; p < ORDER; p++)
            sum += weights[p] * cexp(I * m->k[d][i] * p / (double)m->shape[d]);
        m->gain[d][i] = exp(-pow(m->k[d][i] / (2 * splitting), 2)) / pow(cabs(sum), 2);
    }
}

/* The operator reads and writes the brick where it lies, among its ghost cells. */
static void set_up(mesh *m) {
    int ranks = 0, grid[3] = {0, 0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, grid);
    wefft_box brick = wefft_split(3, m->shape, grid, my_rank());
    wefft_problem problem = {.ndim = 3,
                             .shape = {m->shape[0], m->shape[1], m->shape[2]},
                             .in = &brick,
                             .norm = WEFFT_NORM_NONE};
    wefft_problem of_field = problem;
    of_field.batch = 3;
    wefft_halo halo = {.width = {ORDER / 2, ORDER / 2, ORDER / 2}, .periodic = {true, true, true}};
    check_collective(wefft_halo_create(MPI_COMM_WORLD, &problem, &halo, &m->charge_halo));
    check_collective(wefft_halo_create(MPI_COMM_WORLD, &of_field, &halo, &m->field_halo));
    brick = wefft_halo_interior(m->field_halo, &m->interior);
    wefft_operator op = {.side = WEFFT_OUT, .to_fields = 3, .function = charge_to_field};
    check_collective(wefft_operator_create(MPI_COMM_WORLD, &problem, &op, &m->solver));
    m->ghosted = wefft_plan_box(m->field_halo, WEFFT_IN);
    m->modes = wefft_plan_box(m->solver, WEFFT_OUT);
    m->charge = zeros(volume_of(&m->ghosted));
    m->field = zeros(3 * volume_of(&m->ghosted));
    for (int d = 0; d < 3; d++)
        tabulate_axis(m, d);
}

static void tear_down(mesh *m) {
    for (int d = 0; d < 3; d++) {
        free(m->k[d]);
        free(m->odd_k[d]);
        free(m->gain[d]);
    }
    free(m->charge);
    free(m->field);
    wefft_plan_destroy(m->solver);
    wefft_plan_destroy(m->field_halo);
    wefft_plan_destroy(m->charge_halo);
}

/* The ion's owner adds `amount` to the cells around it, and returns their earlier value at the ion.
 */
static double visit(const mesh *m, double *cells, const ion *one, double amount) {
    int64_t below[3];
    double weights[3][ORDER], value = 0;
    for (int d = 0; d < 3; d++) {
        double place = one->position[d] * (double)m->shape[d];
        below[d] = (int64_t)place;
        spline(place - floor(place), weights[d]);
    }
    if (wefft_plan_owner(m->charge_halo, WEFFT_IN, below) != my_rank())
        return 0;
    const int64_t *stride = m->ghosted.stride;
    double *corner = cells;
    for (int d = 0; d < 3; d++)
        corner += (below[d] - (ORDER / 2 - 1) - m->ghosted.start[d]) * stride[d];
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            for (int k = 0; k < ORDER; k++) {
                double weight = weights[0][i] * weights[1][j] * weights[2][k];
                double *cell = corner + i * stride[0] + j * stride[1] + k * stride[2];
                value += weight * *cell;
                *cell += weight * amount;
            }
    return value;
}

/* Collective. The mesh's part of every ion's force, as a time step needs it. */
static void find_mesh_forces(mesh *m, const ion *ions, double forces[IONS][3]) {
    memset(m->charge, 0, wefft_plan_bytes(m->charge_halo, WEFFT_IN));
    for (int i = 0; i < IONS; i++)
        visit(m, m->charge, &ions[i], ions[i].charge);
    check_collective(wefft_backward(m->charge_halo, m->charge, m->charge));
    check_collective(wefft_apply(m->solver, m->charge + m->interior, m->field + m->interior, m));
    check_collective(wefft_forward(m->field_halo, m->field, m->field));
    for (int i = 0; i < IONS; i++)
        for (int d = 0; d < 3; d++)
            forces[i][d] =
                ions[i].charge * visit(m, m->field + d * m->ghosted.field_stride, &ions[i], 0);
    MPI_Allreduce(MPI_IN_PLACE, forces, 3 * IONS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* Collective. The energy of the charge that is on the mesh, by Parseval's theorem. */
static double mesh_energy(const mesh *m) {
    double complex *spectrum = allocate(m->solver, wefft_plan_bytes(m->solver, WEFFT_OUT));
    double *weights = zeros(m->modes.count[2]), energy = 0;
    check_local(wefft_plan_weights(m->solver, 2, weights));
    check_collective(wefft_forward(m->solver, m->charge + m->interior, spectrum));
    wefft_box own = {.count = {m->modes.count[0], m->modes.count[1], m->modes.count[2]}};
    for (int64_t p = 0; p < volume_of(&own); p++) {
        int64_t at[3];
        index_of(&own, p, at);
        energy += weights[at[2]] * influence(m, at) * pow(cabs(spectrum[p]), 2) / 2;
    }
    free(weights);
    wefft_free(spectrum);
    MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return energy;
}

/* Adds the forces of near pairs. Returns their energy, less each ion's in its own Gaussian. */
static double add_near_pairs(const ion *ions, double forces[IONS][3]) {
    const wefft_box images = {{-IMAGES, -IMAGES, -IMAGES},
                              .count = {2 * IMAGES + 1, 2 * IMAGES + 1, 2 * IMAGES + 1}};
    double energy = 0;
    for (int pair = 0; pair < IONS * IONS; pair++) {
        const ion *one = &ions[pair / IONS], *other = &ions[pair % IONS];
        double charges = one->charge * other->charge;
        for (int image = 0; image < volume_of(&images); image++) {
            int64_t shift[3];
            index_of(&images, image, shift);
            double apart[3];
            for (int d = 0; d < 3; d++)
                apart[d] = one->position[d] - other->position[d] + (double)shift[d];
            double r = hypot(hypot(apart[0], apart[1]), apart[2]);
            double bell = 2 * splitting / sqrt(pi) * exp(-pow(splitting * r, 2));
            energy += charges * (r > 0 ? erfc(splitting * r) / r : -bell) / 2;
            for (int d = 0; d < 3 && r > 0; d++)
                forces[pair / IONS][d] +=
                    charges * (erfc(splitting * r) / r + bell) * apart[d] / (r * r);
        }
    }
    return energy;
}

/* Collective. Returns the energy. */
static double find_forces(mesh *m, const ion *ions, double forces[IONS][3]) {
    find_mesh_forces(m, ions, forces);
    return mesh_energy(m) + add_near_pairs(ions, forces);
}

static bool report(const char *name, double value, double error, double tolerance) {
    if (my_rank() == 0)
        printf("%-28s %.15f  error %.1e\n", name, value, error);
    return error < tolerance;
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
    }
    double forces[IONS][3], total = 0;
    double constant = -find_forces(&m, ions, forces) / IONS;
    bool is_right = report("Madelung constant", constant, fabs(constant - published), 1e-13);
    for (int i = 0; i < IONS; i++)
        total += fabs(forces[i][0]) + fabs(forces[i][1]) + fabs(forces[i][2]);
    is_right &= report("forces in the crystal", total, total, 1e-10);

    /* The first ion leaves its site, and takes two short steps. */
    const double step[3] = {1e-5, 2e-5, -2e-5}, length = 3e-5;
    double energies[3], force = 0;
    for (int turn = 0; turn < 3; turn++) {
        for (int d = 0; d < 3; d++)
            ions[0].position[d] += turn == 0 ? 0.05 * (d + 1) : step[d];
        energies[turn] = find_forces(&m, ions, forces);
        for (int d = 0; d < 3 && turn == 1; d++)
            force += forces[0][d] * step[d] / length;
    }
    double slope = (energies[2] - energies[0]) / (2 * length);
    is_right &= report("force on a displaced ion", force, fabs(force + slope), 1e-6);
    tear_down(&m);
    MPI_Finalize();
    return is_right ? WEFFT_OK : WEFFT_FAILED;
}
