/* FT, of the NAS Parallel Benchmarks: diffuses a random field by FFTs, on the host or on GPUs.
 *
 *     mpiexec -n 4 nas_ft [S|W|A] [host|cuda]
 *
 * The exit code is a wefft_status, and 0 only if all checksums match the published ones. */
#include "example.h"

#include <complex.h>
#include <math.h>
#include <strings.h>

enum { Z, Y, X }; /* x runs fastest */
enum { STEPS = 6 };

typedef struct {
    const char *name;
    int64_t shape[3];
    double complex checksums[STEPS];
} problem_class;

static const problem_class classes[] = {
    {"S",
     {64, 64, 64},
     {554.6087004964 + 484.5363331978 * I, 554.6385409189 + 486.5304269511 * I,
      554.6148406171 + 488.3910722336 * I, 554.5423607415 + 490.1273169046 * I,
      554.4255039624 + 491.7475857993 * I, 554.2683411902 + 493.2597244941 * I}},
    {"W",
     {32, 128, 128},
     {567.3612178944 + 529.3246849175 * I, 563.1436885271 + 528.2149986629 * I,
      559.4024089970 + 527.0996558037 * I, 556.0698047020 + 526.0027904925 * I,
      553.0898991250 + 524.9400845633 * I, 550.4159734538 + 523.9212247086 * I}},
    {"A",
     {128, 256, 256},
     {504.6735008193 + 511.4047905510 * I, 505.9412319734 + 509.8809666433 * I,
      506.9376896287 + 509.8144042213 * I, 507.7892868474 + 510.1336130759 * I,
      508.5233095391 + 510.4914655194 * I, 509.1487099959 + 510.7917842803 * I}},
};

/* The benchmark's generator multiplies by 5^13 modulo 2^46, so a rank jumps ahead by a power. */
static double skip_random(uint64_t *state, uint64_t steps) {
    for (uint64_t power = 1220703125; steps; steps /= 2, power *= power)
        if (steps % 2)
            *state = *state * power % (1ULL << 46);
    return (double)*state * 0x1p-46;
}

/* Default boxes are dense and in C order, so the loops here need no strides. */
static void fill(const int64_t *shape, wefft_box box, double complex *field) {
    for (int64_t z = box.start[Z]; z < box.start[Z] + box.count[Z]; z++)
        for (int64_t y = box.start[Y]; y < box.start[Y] + box.count[Y]; y++) {
            uint64_t state = 314159265;
            skip_random(&state, 2 * (box.start[X] + shape[X] * (y + shape[Y] * z)));
            for (int64_t x = 0; x < box.count[X]; x++) {
                double real = skip_random(&state, 1);
                *field++ = real + skip_random(&state, 1) * I;
            }
        }
}

/* One step in time damps each mode by a product of one factor per axis. */
static void diffuse(const int64_t *shape, wefft_box box, double complex *spectrum) {
    double damping[3][256];
    for (int axis = 0; axis < 3; axis++)
        for (int64_t i = 0; i < box.count[axis]; i++) {
            int64_t index = box.start[axis] + i;
            double k = (double)(index < shape[axis] / 2 ? index : index - shape[axis]);
            damping[axis][i] = exp(-4e-6 * pi * pi * k * k);
        }
    for (int64_t z = 0; z < box.count[Z]; z++)
        for (int64_t y = 0; y < box.count[Y]; y++)
            for (int64_t x = 0; x < box.count[X]; x++)
                *spectrum++ *= damping[Z][z] * damping[Y][y] * damping[X][x];
}

/* Sums 1024 scattered points of a field in the plan's memory, each from the rank that holds it. */
static double complex checksum(wefft_plan *plan, const int64_t *shape,
                               const double complex *field) {
    wefft_box box = wefft_plan_box(plan, WEFFT_IN);
    double complex sum = 0;
    for (int64_t q = 1; q <= 1024; q++) {
        int64_t point[3] = {[Z] = 5 * q, [Y] = 3 * q, [X] = q}, offset = 0;
        bool mine = true;
        for (int axis = 0; axis < 3; axis++) {
            int64_t i = point[axis] % shape[axis] - box.start[axis];
            mine = mine && i >= 0 && i < box.count[axis];
            offset += i * box.stride[axis];
        }
        double complex value = 0;
        if (mine)
            check_local(wefft_copy(plan, &value, field + offset, sizeof value));
        sum += value;
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static double timed(wefft_status (*transform)(wefft_plan *, const void *, void *), wefft_plan *plan,
                    const void *from, void *to) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    check_collective(transform(plan, from, to));
    check_local(wefft_synchronize(plan));
    return MPI_Wtime() - start;
}

/* The arithmetic between transforms is done on the host, so one code serves both platforms. A
 * program for one platform would work on `field` and `spectrum` directly, with no copies. */
static bool run(const problem_class *class, wefft_platform platform) {
    const int64_t *shape = class->shape;
    wefft_problem problem = {.ndim = 3,
                             .shape = {shape[Z], shape[Y], shape[X]},
                             .type = WEFFT_C128,
                             .platform = platform};
    double start = MPI_Wtime();
    wefft_plan *plan;
    check_collective(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    size_t in_bytes = wefft_plan_bytes(plan, WEFFT_IN);
    size_t out_bytes = wefft_plan_bytes(plan, WEFFT_OUT);
    void *field, *spectrum;
    check_collective(wefft_allocate(plan, in_bytes, &field));
    check_collective(wefft_allocate(plan, out_bytes, &spectrum));
    double complex *host = malloc((in_bytes > out_bytes ? in_bytes : out_bytes) + sizeof *host);
    check_local(host ? WEFFT_OK : WEFFT_NO_MEMORY);

    fill(shape, wefft_plan_box(plan, WEFFT_IN), host);
    check_local(wefft_copy(plan, field, host, in_bytes));
    double seconds = timed(wefft_forward, plan, field, spectrum);
    check_local(wefft_copy(plan, host, spectrum, out_bytes));
    bool verified = true;
    for (int step = 0; step < STEPS; step++) {
        diffuse(shape, wefft_plan_box(plan, WEFFT_OUT), host);
        check_local(wefft_copy(plan, spectrum, host, out_bytes));
        seconds += timed(wefft_backward, plan, spectrum, field);
        double complex sum = checksum(plan, shape, field);
        double error = cabs(sum / class->checksums[step] - 1);
        verified = verified && error <= 1e-12;
        if (my_rank() == 0)
            printf("step %d  checksum %.10f + %.10f i  error %.1e\n", step + 1, creal(sum),
                   cimag(sum), error);
    }
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (my_rank() == 0)
        printf("%s: %.3f s in %d transforms, %.3f s in all\n", verified ? "Verified" : "WRONG",
               seconds, STEPS + 1, MPI_Wtime() - start);

    free(host);
    wefft_free(field);
    wefft_free(spectrum);
    wefft_plan_destroy(plan);
    return verified;
}

int main(int argc, char **argv) {
    int ranks, thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const char *platform = argc > 2 ? argv[2] : "host";
    bool cuda = strcasecmp(platform, "cuda") == 0;
    const problem_class *class = NULL;
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strcasecmp(argc > 1 ? argv[1] : "S", classes[i].name) == 0)
            class = &classes[i];

    wefft_status status = WEFFT_INVALID;
    if (class && argc <= 3 && (cuda || strcasecmp(platform, "host") == 0)) {
        if (my_rank() == 0)
            printf("NAS FT class %s: %dx%dx%d, %s, %d rank%s\n", class->name, (int)class->shape[X],
                   (int)class->shape[Y], (int)class->shape[Z], platform, ranks,
                   ranks == 1 ? "" : "s");
        status = run(class, cuda ? WEFFT_CUDA : WEFFT_HOST) ? WEFFT_OK : WEFFT_FAILED;
    } else if (my_rank() == 0) {
        fprintf(stderr, "usage: nas_ft [S|W|A] [host|cuda]\n");
    }
    MPI_Finalize();
    return (int)status;
}
