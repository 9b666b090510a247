/* The Taylor-Green vortex at Re = 1600: incompressible flow in a periodic box, by a pseudo-spectral
 * method in rotational form, with the 3/2 rule and Gill's RK4, which needs one spare vector field.
 *
 *     mpiexec -n 4 taylor_green [MODES [END_TIME [host|cuda]]]    such as: 64 1, or 17x19x23 0.1
 *
 * Every 0.1 it prints the time, the energy, the enstrophy and the dissipation. At the end, stderr
 * gets the largest speed that there has been, as |u| + |v| + |w|. */
#include "example.h"

#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#ifdef SINGLE_PRECISION
typedef float real;
typedef float complex amplitude;
#else
typedef double real;
typedef double complex amplitude;
#endif

static const double viscosity = 1.0 / 1600, longest_step = 0.01, report_interval = 0.1;

/* RK4 is stable while the fastest mode turns by less than 2.83 in a step. */
static const double most_turn = 2.5;

/* One array holds the vorticity, the velocity and the spare field. The advection overwrites the
 * vorticity. */
enum { VORTICITY = 0, VELOCITY = 3, FIELDS = 9 };

typedef struct {
    wefft_platform platform;
    int64_t modes[3];
    wefft_plan *advect, *advance;
    amplitude *fields;
    double *numbers; /* the operators' context, in the platform's memory */
} flow;

/* ---- The advection, velocity x vorticity, on the grid. It keeps the largest speed. ---- */

static void cross(const wefft_points *points, void *context) {
    int64_t n = points->box.field_stride;
    const real *restrict w = points->from, *restrict u = w + VELOCITY * n;
    real *restrict x = points->to, *restrict y = x + n, *restrict z = y + n;
    for (int64_t p = 0; p < points->size; p++) {
        x[p] = u[n + p] * w[2 * n + p] - u[2 * n + p] * w[n + p];
        y[p] = u[2 * n + p] * w[p] - u[p] * w[2 * n + p];
        z[p] = u[p] * w[n + p] - u[n + p] * w[p];
    }
    _Atomic double *largest = context; /* other threads may raise it too */
    double seen = *largest;
    for (int64_t p = 0; p < points->size; p++) {
        double speed = fabs((double)u[p]) + fabs((double)u[n + p]) + fabs((double)u[2 * n + p]);
        while (speed > seen && !atomic_compare_exchange_weak(largest, &seen, speed))
            continue;
    }
}

/* Doubles without a sign have the order of their bits. */
static const char cross_source[] =
    "const real *w = from, *u = from + 3;"
    "to[0] = u[1] * w[2] - u[2] * w[1];"
    "to[1] = u[2] * w[0] - u[0] * w[2];"
    "to[2] = u[0] * w[1] - u[1] * w[0];"
    "double speed = fabs(u[0]) + fabs(u[1]) + fabs(u[2]);"
    "if (speed > *(const double *)context)"
    "    atomicMax((long long *)context, __double_as_longlong(speed));";

/* ---- A stage of the time step, mode by mode. The same statements serve both platforms. ---- */

/* The context has the modes, the step and the viscosity, and then Gill's three numbers for the
 * stage. A step of zero sets the vortex's first state. */
#define STAGE                                                                                      \
    const double *given = (const double *)context;                                                 \
    real k[3], step = (real)given[3], square = 0;                                                  \
    for (int d = 0; d < 3; d++) {                                                                  \
        k[d] = (real)(d == 2 || 2.0 * (double)index[d] < given[d] ? (double)index[d]               \
                                                                  : (double)index[d] - given[d]);  \
        square += k[d] * k[d];                                                                     \
    }                                                                                              \
    amplitude pressure =                                                                           \
        (k[0] * from[0] + k[1] * from[1] + k[2] * from[2]) * (square > 0 ? 1 / square : 0);        \
    for (int c = 0; c < 3 && step > 0; c++) {                                                      \
        amplitude slope =                                                                          \
            step * (from[c] - k[c] * pressure - (real)given[4] * square * from[3 + c]);            \
        amplitude change = (real)given[5] * (slope - (real)given[6] * from[6 + c]);                \
        to[3 + c] = from[3 + c] + change;                                                          \
        to[6 + c] = from[6 + c] + 3 * change - (real)given[7] * slope;                             \
    }                                                                                              \
    for (int c = 0; c < 3 && step == 0; c++) {                                                     \
        to[3 + c] = unit * (square == 3 && c < 2 ? (c ? k[1] : -k[0]) / 8 : 0);                    \
        to[6 + c] = 0;                                                                             \
    }                                                                                              \
    for (int c = 0; c < 3; c++) {                                                                  \
        int a = (c + 1) % 3, b = (c + 2) % 3;                                                      \
        to[c] = unit * (k[a] * to[3 + b] - k[b] * to[3 + a]);                                      \
    }

#define QUOTE(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE(__VA_ARGS__)

static const char stage_source[] =
    "typedef complex amplitude; const amplitude unit = I;" TEXT_OF(STAGE);

static void run_stage(const wefft_points *points, void *context) {
    const wefft_box *box = &points->box;
    const amplitude unit = I;
    int64_t index[3], p = 0;
    for (index[0] = box->start[0]; index[0] < box->start[0] + box->count[0]; index[0]++)
        for (index[1] = box->start[1]; index[1] < box->start[1] + box->count[1]; index[1]++)
            for (index[2] = box->start[2]; index[2] < box->start[2] + box->count[2];
                 index[2]++, p++) {
                amplitude from[FIELDS], to[FIELDS] = {0};
                for (int f = 0; f < FIELDS; f++)
                    from[f] = ((const amplitude *)points->from)[f * box->field_stride + p];
                STAGE
                for (int f = 0; f < FIELDS; f++)
                    ((amplitude *)points->to)[f * box->field_stride + p] = to[f];
            }
}

/* ---- The solver ---- */

/* The first operator pads and truncates, and its norm makes the spectrum independent of the
 * padding. The second one transforms nothing, and so is a loop over the modes on either platform.
 */
static void set_up(flow *f) {
    wefft_problem grid = {.ndim = 3,
                          .type = sizeof(real) == sizeof(float) ? WEFFT_F32 : WEFFT_F64,
                          .norm = WEFFT_NORM_FORWARD,
                          .platform = f->platform};
    for (int d = 0; d < 3; d++) {
        grid.modes[d] = f->modes[d];
        grid.shape[d] = wefft_next_fast_size((3 * f->modes[d] + 1) / 2, WEFFT_RFFT);
    }
    wefft_operator advection = {WEFFT_IN, 6, 3, cross, .source = cross_source};
    check_collective(wefft_operator_create(MPI_COMM_WORLD, &grid, &advection, &f->advect));
    wefft_box box = wefft_plan_box(f->advect, WEFFT_OUT);
    wefft_problem spectrum = {.ndim = 3,
                              .kind = {WEFFT_NONE, WEFFT_NONE, WEFFT_NONE},
                              .in = &box,
                              .out = &box,
                              .platform = f->platform};
    check_local(wefft_problem_output(&grid, &spectrum.type, spectrum.shape));
    wefft_operator stage = {WEFFT_IN, FIELDS, FIELDS, run_stage, .source = stage_source};
    check_collective(wefft_operator_create(MPI_COMM_WORLD, &spectrum, &stage, &f->advance));
    f->fields = allocate(f->advect, FIELDS * wefft_plan_bytes(f->advect, WEFFT_OUT));
    f->numbers = allocate(f->advect, 9 * sizeof(double));
    check_local(wefft_copy(f->advect, f->numbers, &(double){0}, sizeof(double)));
}

static void tear_down(flow *f) {
    wefft_free(f->fields);
    wefft_free(f->numbers);
    wefft_plan_destroy(f->advance);
    wefft_plan_destroy(f->advect);
}

static void advance(flow *f, int stage, double step) {
    const double root = sqrt(0.5);
    const double gill[4][3] = {
        {0.5, 2, 0.5}, {1 - root, 1, 1 - root}, {1 + root, 1, 1 + root}, {1.0 / 6, 2, 0.5}};
    double given[8] = {(double)f->modes[0], (double)f->modes[1], (double)f->modes[2], step,
                       viscosity};
    memcpy(given + 5, gill[stage], sizeof gill[stage]);
    check_local(wefft_copy(f->advance, f->numbers + 1, given, sizeof given));
    check_collective(wefft_apply(f->advance, f->fields, f->fields, f->numbers + 1));
}

static double largest_speed(const flow *f) {
    double speed = 0;
    check_local(wefft_copy(f->advect, &speed, f->numbers, sizeof speed));
    MPI_Allreduce(MPI_IN_PLACE, &speed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return speed;
}

/* Takes one of the equal steps that fill the time that is `left`, and returns their number. The
 * first stage finds the speed for the CFL limit. */
static double take_step(flow *f, double left) {
    double modes = fmax((double)f->modes[0], fmax((double)f->modes[1], (double)f->modes[2]));
    double steps = 1;
    for (int stage = 0; stage < 4; stage++) {
        check_collective(wefft_apply(f->advect, f->fields, f->fields, f->numbers));
        if (stage == 0)
            steps = ceil((1 - 1e-9) * left /
                         fmin(longest_step, most_turn / (modes / 2 * largest_speed(f))));
        advance(f, stage, left / steps);
    }
    return steps;
}

/* The mean of a vector field's square over 2, by Parseval's theorem. */
static double energy_of(const flow *f, int first_field) {
    wefft_box box = wefft_plan_box(f->advect, WEFFT_OUT);
    double sum = 0, *weights = zeros(box.count[2]);
    amplitude *plane = (amplitude *)zeros(2 * box.stride[0]);
    check_local(wefft_plan_weights(f->advect, 2, weights));
    for (int64_t i = 0; i < 3 * box.count[0] && box.field_stride > 0; i++) {
        check_local(wefft_copy(f->advect, plane,
                               f->fields + first_field * box.field_stride + i * box.stride[0],
                               (size_t)box.stride[0] * sizeof *plane));
        for (int64_t m = 0; m < box.stride[0]; m++)
            sum += weights[m % box.count[2]] *
                   (creal(plane[m]) * creal(plane[m]) + cimag(plane[m]) * cimag(plane[m])) / 2;
    }
    free(plane);
    free(weights);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void report(const flow *f, double time) {
    double energy = energy_of(f, VELOCITY), enstrophy = energy_of(f, VORTICITY);
    if (my_rank() == 0)
        printf("%5.2f %.12f %.12f %.8f\n", time, energy, enstrophy, 2 * viscosity * enstrophy);
    fflush(stdout);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    flow f = {.platform = argc > 3 && strcmp(argv[3], "cuda") == 0 ? WEFFT_CUDA : WEFFT_HOST};
    char *rest = "";
    double end_time = argc > 2 ? strtod(argv[2], &rest) : 0.1;
    if (argc > 4 || !read_lengths(argc > 1 ? argv[1] : "32", 3, f.modes) || *rest ||
        !(end_time >= 0 && end_time < 1e6) ||
        (argc > 3 && f.platform == WEFFT_HOST && strcmp(argv[3], "host") != 0))
        stop(WEFFT_INVALID,
             "usage: taylor_green [MODES [END_TIME [host|cuda]]], with 3 modes or more");
    set_up(&f);
    advance(&f, 0, 0);
    report(&f, 0);
    for (long done = 0; (double)done * report_interval < end_time - 1e-9; done++) {
        double left = fmin(report_interval, end_time - (double)done * report_interval);
        double time = (double)done * report_interval + left;
        while (left > 0)
            left -= left / take_step(&f, left);
        report(&f, time);
    }
    double speed = largest_speed(&f);
    if (my_rank() == 0)
        fprintf(stderr, "largest speed %.6f\n", speed);
    tear_down(&f);
    MPI_Finalize();
    return 0;
}
