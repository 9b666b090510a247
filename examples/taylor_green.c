/* The Taylor-Green vortex at Re = 1600: incompressible flow in a periodic box, by a pseudo-spectral
 * method in rotational form, with RK4 and the 3/2 rule.
 *
 *     mpiexec -n 4 taylor_green [MODES [END_TIME]]        such as: 64 1, or 17x19x23 0.1
 *
 * Every 0.1 it prints the time, the energy, the enstrophy and the dissipation. */
#include "example.h"

#include <complex.h>
#include <math.h>

#ifdef SINGLE_PRECISION
typedef float real;
typedef float complex amplitude;
#else
typedef double real;
typedef double complex amplitude;
#endif

static const real viscosity = (real)1 / 1600, time_step = (real)0.01;

/* Each array holds the three components of a vector field, one after another: a batch. */
typedef struct {
    wefft_plan *plan;
    wefft_box grid, spectrum;
    int64_t points, modes; /* of one component, on this rank */
    double *k[3], *weight;
    real *velocity, *vorticity;
    amplitude *state, *stage, *sum, *slope;
} flow;

/* The transform pads and truncates, and this norm makes the spectrum independent of the padding. */
static void set_up(flow *f, wefft_problem *problem) {
    problem->type = sizeof(real) == sizeof(float) ? WEFFT_F32 : WEFFT_F64;
    problem->batch = 3;
    problem->norm = WEFFT_NORM_FORWARD;
    for (int d = 0; d < 3; d++)
        problem->shape[d] = wefft_next_fast_size((3 * problem->modes[d] + 1) / 2, WEFFT_RFFT);
    check_collective(wefft_plan_create(MPI_COMM_WORLD, problem, &f->plan));
    f->grid = wefft_plan_box(f->plan, WEFFT_IN);
    f->spectrum = wefft_plan_box(f->plan, WEFFT_OUT);
    f->points = f->grid.field_stride;
    f->modes = f->spectrum.field_stride;
    for (int d = 0; d < 3; d++) {
        f->k[d] = allocate(f->plan, (size_t)f->spectrum.count[d] * sizeof(double));
        check_local(wefft_plan_wavenumbers(f->plan, d, 2 * pi, f->k[d]));
    }
    f->weight = allocate(f->plan, (size_t)f->spectrum.count[2] * sizeof(double));
    check_local(wefft_plan_weights(f->plan, 2, f->weight));
    f->velocity = allocate(f->plan, wefft_plan_bytes(f->plan, WEFFT_IN));
    f->vorticity = allocate(f->plan, wefft_plan_bytes(f->plan, WEFFT_IN));
    amplitude **spectra[] = {&f->state, &f->stage, &f->sum, &f->slope};
    for (int i = 0; i < 4; i++)
        *spectra[i] = allocate(f->plan, wefft_plan_bytes(f->plan, WEFFT_OUT));
}

static void tear_down(flow *f) {
    void *arrays[] = {f->k[0],      f->k[1],  f->k[2],  f->weight, f->velocity,
                      f->vorticity, f->state, f->stage, f->sum,    f->slope};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        wefft_free(arrays[i]);
    wefft_plan_destroy(f->plan);
}

static void start_vortex(flow *f, const int64_t shape[3]) {
    for (int64_t p = 0; p < f->points; p++) {
        double x[3];
        for (int d = 0; d < 3; d++) {
            int64_t index = f->grid.start[d] + p / f->grid.stride[d] % f->grid.count[d];
            x[d] = 2 * pi * (double)index / (double)shape[d];
        }
        f->velocity[p] = (real)(sin(x[0]) * cos(x[1]) * cos(x[2]));
        f->velocity[f->points + p] = (real)(-cos(x[0]) * sin(x[1]) * cos(x[2]));
        f->velocity[2 * f->points + p] = 0;
    }
    check_collective(wefft_forward(f->plan, f->velocity, f->state));
}

static void take_curl(const flow *f, const amplitude *u, amplitude *curl) {
    int64_t n = f->modes, m = 0;
    for (int64_t i = 0; i < f->spectrum.count[0]; i++)
        for (int64_t j = 0; j < f->spectrum.count[1]; j++)
            for (int64_t l = 0; l < f->spectrum.count[2]; l++, m++) {
                real k[3] = {(real)f->k[0][i], (real)f->k[1][j], (real)f->k[2][l]};
                for (int c = 0; c < 3; c++) {
                    int a = (c + 1) % 3, b = (c + 2) % 3;
                    curl[c * n + m] = I * (k[a] * u[b * n + m] - k[b] * u[a * n + m]);
                }
            }
}

static void cross_into(int64_t n, const real *restrict v, real *restrict x, real *restrict y,
                       real *restrict z) {
    for (int64_t p = 0; p < n; p++) {
        real w[3] = {x[p], y[p], z[p]};
        x[p] = v[n + p] * w[2] - v[2 * n + p] * w[1];
        y[p] = v[2 * n + p] * w[0] - v[p] * w[2];
        z[p] = v[p] * w[1] - v[n + p] * w[0];
    }
}

/* Leaves the spectrum of velocity x vorticity in f->slope. */
static void advect(flow *f, const amplitude *u) {
    take_curl(f, u, f->slope);
    check_collective(wefft_backward(f->plan, f->slope, f->vorticity));
    check_collective(wefft_backward(f->plan, u, f->velocity));
    real *w = f->vorticity;
    cross_into(f->points, f->velocity, w, w + f->points, w + 2 * f->points);
    check_collective(wefft_forward(f->plan, w, f->slope));
}

/* Takes the pressure's part out of the advection, adds the friction, and uses that slope. */
static void run_stage(flow *f, int stage) {
    static const real shares[4] = {(real)1 / 6, (real)1 / 3, (real)1 / 3, (real)1 / 6};
    static const real reaches[3] = {0.5F, 0.5F, 1};
    const amplitude *u = stage == 0 ? f->state : f->stage;
    advect(f, u);
    int64_t n = f->modes, m = 0;
    for (int64_t i = 0; i < f->spectrum.count[0]; i++)
        for (int64_t j = 0; j < f->spectrum.count[1]; j++)
            for (int64_t l = 0; l < f->spectrum.count[2]; l++, m++) {
                real k[3] = {(real)f->k[0][i], (real)f->k[1][j], (real)f->k[2][l]};
                real square = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
                amplitude pressure =
                    (k[0] * f->slope[m] + k[1] * f->slope[n + m] + k[2] * f->slope[2 * n + m]) *
                    (square > 0 ? 1 / square : 0);
                for (int64_t c = 0, at = m; c < 3; c++, at += n) {
                    amplitude change =
                        time_step * (f->slope[at] - k[c] * pressure - viscosity * square * u[at]);
                    amplitude sum = (stage ? f->sum[at] : f->state[at]) + shares[stage] * change;
                    if (stage < 3)
                        f->stage[at] = f->state[at] + reaches[stage] * change;
                    *(stage < 3 ? &f->sum[at] : &f->state[at]) = sum;
                }
            }
}

/* The mean of u.u / 2, by Parseval's theorem. */
static double energy_of(const flow *f, const amplitude *u) {
    double sum = 0;
    for (int64_t m = 0; m < 3 * f->modes; m++)
        sum += f->weight[m % f->spectrum.count[2]] *
               (creal(u[m]) * creal(u[m]) + cimag(u[m]) * cimag(u[m])) / 2;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void report(flow *f, double time) {
    take_curl(f, f->state, f->slope);
    double energy = energy_of(f, f->state), enstrophy = energy_of(f, f->slope);
    if (my_rank() == 0)
        printf("%5.2f %.12f %.12f %.8f\n", time, energy, enstrophy, 2 * viscosity * enstrophy);
    fflush(stdout);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    wefft_problem problem = {.ndim = 3};
    char *rest = "";
    double end_time = argc > 2 ? strtod(argv[2], &rest) : 0.1;
    if (argc > 3 || !read_lengths(argc > 1 ? argv[1] : "32", 3, problem.modes) || *rest ||
        !(end_time >= 0 && end_time < 1e6))
        stop(WEFFT_INVALID, "usage: taylor_green [MODES [END_TIME]], with 3 modes or more");
    flow f;
    set_up(&f, &problem);
    start_vortex(&f, problem.shape);
    long steps = lround(end_time / time_step);
    for (long step = 0; step <= steps; step++) {
        if (step % 10 == 0 || step == steps)
            report(&f, (double)step * time_step);
        for (int stage = 0; stage < 4 && step < steps; stage++)
            run_stage(&f, stage);
    }
    tear_down(&f);
    MPI_Finalize();
    return 0;
}
