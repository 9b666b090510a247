/* Poisson's equation in free space, to spectral accuracy, on the host or on GPUs.
 *
 *     mpiexec -n 4 free_space [POINTS [host|cuda]]        such as: 48, or 45x50x47 cuda
 *
 * Within the box, the Green's function 1 / (4 pi r) may be cut off at the box's diagonal. Its
 * transform is then smooth, and known in closed form. The exit code is 0 only if a Gaussian charge
 * gets its exact potential, which takes some 45 points a side. */
#include "example.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* Lengths count steps of the grid. */
typedef struct {
    double period[3]; /* of the padded grid */
    double reach;     /* where the Green's function is cut off */
} kernel;

static void solve_on_host(const wefft_points *points, void *context) {
    const kernel *green = context;
    const double complex *charge = points->from;
    double complex *potential = points->to;
    for (int64_t p = 0; p < points->size; p++) {
        int64_t index[3];
        index_of(&points->box, p, index);
        double square = 0;
        for (int d = 0; d < 3; d++) {
            double cycles = (double)index[d] / green->period[d];
            square += pow(fmin(cycles, 1 - cycles), 2);
        }
        double k = 2 * pi * sqrt(square);
        double root = k > 0 ? sin(green->reach * k / 2) / k : green->reach / 2;
        potential[p] = 2 * root * root * charge[p];
    }
}

static const char *const solve_on_gpu =
    "const double *period = (const double *)context, reach = period[3];\n"
    "double square = 0;\n"
    "for (int d = 0; d < 3; d++) {\n"
    "    double cycles = fmin(index[d] / period[d], 1 - index[d] / period[d]);\n"
    "    square += cycles * cycles;\n"
    "}\n"
    "double k = 2 * 3.14159265358979323846 * sqrt(square);\n"
    "double root = k > 0 ? sin(reach * k / 2) / k : reach / 2;\n"
    "to[0] = 2 * root * root * from[0];\n";

/* The padding keeps every periodic image out of reach. With `points`, its zeros are never stored.
 */
static wefft_plan *plan_solver(wefft_problem problem, kernel *green) {
    const int64_t *n = problem.points;
    green->reach = hypot(hypot((double)n[0], (double)n[1]), (double)n[2]);
    for (int d = 0; d < 3; d++) {
        problem.shape[d] = wefft_next_fast_size(n[d] + (int64_t)ceil(green->reach), WEFFT_RFFT);
        green->period[d] = (double)problem.shape[d];
    }
    wefft_operator op = {.side = WEFFT_OUT, .function = solve_on_host, .source = solve_on_gpu};
    wefft_plan *plan = NULL;
    check_collective(wefft_operator_create(MPI_COMM_WORLD, &problem, &op, &plan));
    return plan;
}

/* From the charge's centre, which is near the box's but on no point of the grid. */
static double distance_of(const wefft_box *box, int64_t p, const int64_t n[3]) {
    int64_t index[3];
    index_of(box, p, index);
    double square = 0;
    for (int d = 0; d < 3; d++)
        square += pow((double)index[d] - (double)n[d] / 2 + 0.3 * (d + 1), 2);
    return sqrt(square);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const char *platform = argc > 2 ? argv[2] : "host";
    wefft_problem problem = {.ndim = 3,
                             .platform = strcmp(platform, "cuda") ? WEFFT_HOST : WEFFT_CUDA};
    const int64_t *n = problem.points;
    if (argc > 3 || !read_lengths(argc > 1 ? argv[1] : "48", 1, problem.points) ||
        (problem.platform == WEFFT_HOST && strcmp(platform, "host") != 0))
        stop(WEFFT_INVALID, "usage: free_space [POINTS [host|cuda]]");
    kernel green;
    wefft_plan *plan = plan_solver(problem, &green);
    wefft_box box = wefft_plan_box(plan, WEFFT_IN);
    size_t bytes = wefft_plan_bytes(plan, WEFFT_IN);

    double width = 0.06 * fmin(fmin((double)n[0], (double)n[1]), (double)n[2]);
    double *values = zeros(volume_of(&box));
    for (int64_t p = 0; p < volume_of(&box); p++)
        values[p] =
            exp(-pow(distance_of(&box, p, n) / width, 2) / 2) / pow(sqrt(2 * pi) * width, 3);

    void *field = allocate(plan, bytes), *context = allocate(plan, sizeof green);
    check_local(wefft_copy(plan, context, &green, sizeof green));
    check_local(wefft_copy(plan, field, values, bytes));
    check_collective(wefft_apply(plan, field, field, context));
    check_local(wefft_copy(plan, values, field, bytes));

    double error = 0;
    for (int64_t p = 0; p < volume_of(&box); p++) {
        double r = distance_of(&box, p, n), exact = erf(r / (width * sqrt(2))) / (4 * pi * r);
        error = fmax(error, isnan(values[p]) ? INFINITY : fabs(values[p] / exact - 1));
    }
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (my_rank() == 0)
        printf("largest relative error %.1e\n", error);
    free(values);
    wefft_free(context);
    wefft_free(field);
    wefft_plan_destroy(plan);
    MPI_Finalize();
    return error < 1e-12 ? WEFFT_OK : WEFFT_FAILED;
}
