/* wefft_cycle: the bare transposes X -> Y -> Z -> Y -> X of complex doubles between pencils, in the
 * library's memory, in turns with four plain copies. X is the last axis. */
#include "arguments.h"
#include "ranks.h"
#include "spelling.h"
#include "timing.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { X, Y, Z, PENCILS };

typedef struct {
    const request *asked;
    int grid[2];
    wefft_box boxes[PENCILS];
    wefft_plan *plans[2]; /* from X to Y, and from Y to Z */
    double complex *arrays[PENCILS];
    size_t bytes; /* of each array: those of this rank's largest pencil */
} cycle;

/* In C order, or with the axes rotated so that the pencil's own is the fastest. */
static wefft_box pencil(const cycle *job, int which, bool rotates) {
    int whole = 2 - which;
    int parts[3];
    for (int d = 0, direction = 0; d < 3; d++)
        parts[d] = d == whole ? 1 : job->grid[direction++];
    wefft_box box = wefft_split(3, job->asked->problem.shape, parts, world_rank());
    int64_t stride = 1;
    for (int i = 0; i < 3; i++) {
        int d = ((rotates ? whole : 2) + 3 - i) % 3;
        box.stride[d] = stride;
        stride *= box.count[d] ? box.count[d] : 1;
    }
    return box;
}

static wefft_status set_up(cycle *job, bool rotates) {
    char options[sizeof job->asked->options + 32];
    (void)snprintf(options, sizeof options, "buffers=library %s", job->asked->options);
    for (int which = X; which <= Z; which++) {
        wefft_box *box = &job->boxes[which];
        *box = pencil(job, which, rotates);
        size_t bytes =
            (size_t)(box->count[0] * box->count[1] * box->count[2]) * sizeof(double complex);
        job->bytes = bytes > job->bytes ? bytes : job->bytes;
    }
    wefft_problem problem = job->asked->problem;
    problem.type = WEFFT_C128;
    problem.kind[0] = problem.kind[1] = problem.kind[2] = WEFFT_NONE;
    problem.options = options;
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < 2 && !status; i++) {
        problem.in = &job->boxes[i];
        problem.out = &job->boxes[i + 1];
        status = wefft_plan_create(MPI_COMM_WORLD, &problem, &job->plans[i]);
    }
    for (int which = X; which <= Z && !status; which++)
        status = wefft_allocate(job->plans[which == Z], job->bytes, (void **)&job->arrays[which]);
    return from_library(status);
}

/* Step 0 is X -> Y, and step 3 is Y -> X. */
static const int visited[5] = {X, Y, Z, Y, X};

static void transpose(const cycle *job, int step) {
    double complex *from = job->arrays[visited[step]], *to = job->arrays[visited[step + 1]];
    if (step < 2 ? wefft_forward(job->plans[step], from, to)
                 : wefft_backward(job->plans[3 - step], from, to))
        give_up("transposing", wefft_error_message());
}

static void copy(const cycle *job, int step) {
    memcpy(job->arrays[visited[step + 1]], job->arrays[visited[step]], job->bytes);
}

/* Each element holds its global index. Returns how many did not, before any filling. */
static int64_t count_wrong(const cycle *job, int which, bool fills) {
    const wefft_box *box = &job->boxes[which];
    const int64_t *shape = job->asked->problem.shape;
    int64_t wrong = 0;
    for (int64_t i = 0; i < box->count[0]; i++)
        for (int64_t j = 0; j < box->count[1]; j++)
            for (int64_t k = 0; k < box->count[2]; k++) {
                int64_t row = (box->start[0] + i) * shape[1] + box->start[1] + j;
                double index = (double)(row * shape[2] + box->start[2] + k + 1);
                double complex *element = job->arrays[which] + i * box->stride[0] +
                                          j * box->stride[1] + k * box->stride[2];
                wrong += *element != index - index * I;
                if (fills)
                    *element = index - index * I;
            }
    return wrong;
}

static wefft_status verify(const cycle *job) {
    count_wrong(job, X, true);
    int64_t wrong = 0;
    for (int step = 0; step < 4; step++) {
        memset(job->arrays[visited[step + 1]], 0, job->bytes);
        transpose(job, step);
        wrong += count_wrong(job, visited[step + 1], false);
    }
    return agree(wrong ? FAIL(WEFFT_FAILED, "%lld elements are wrong", (long long)wrong)
                       : WEFFT_OK);
}

static double time_cycle(const cycle *job, void (*move)(const cycle *, int)) {
    double start = start_together();
    for (int step = 0; step < 4; step++)
        move(job, step);
    return slowest_since(start);
}

static void measure(const cycle *job, const char *order) {
    int runs = job->asked->runs;
    double *cycles = must_have(calloc(2 * (size_t)runs, sizeof *cycles)), *copies = cycles + runs;
    for (int run = 0; run < runs; run++) {
        cycles[run] = time_cycle(job, transpose);
        copies[run] = time_cycle(job, copy);
    }
    double seconds = median(cycles, runs), floor = median(copies, runs);
    double workspace = (double)(wefft_plan_workspace_bytes(job->plans[0]) +
                                wefft_plan_workspace_bytes(job->plans[1]));
    if (world_rank() == 0)
        printf("%-14s %10.3f %10.3f %10.3f %9.2f %10.2f\n", order, 1e3 * seconds, 1e3 * cycles[0],
               1e3 * floor, seconds / floor, workspace / (double)job->bytes);
    free(cycles);
}

static wefft_status run_cycle(request *asked) {
    wefft_status status = read_problem_shape(asked);
    if (!status && asked->problem.ndim != 3)
        status = FAIL(WEFFT_INVALID, "the shape has %d axes, not 3", asked->problem.ndim);
    int grid[2] = {0, 0};
    MPI_Dims_create(world_size(), 2, grid);
    if (!status && world_rank() == 0)
        printf("%s c128 on a %dx%d grid; medians of %d, each verified first\n%-14s %10s %10s %10s "
               "%9s %10s\n",
               spell_shape(3, asked->problem.shape, "x").text, grid[0], grid[1], asked->runs,
               "fastest axis", "cycle, ms", "least, ms", "copies, ms", "/ copies", "workspace");
    for (int rotates = 0; rotates < 2 && !status; rotates++) {
        cycle job = {.asked = asked, .grid = {grid[0], grid[1]}};
        status = set_up(&job, rotates);
        if (!status)
            status = verify(&job);
        if (!status)
            measure(&job, rotates ? "the pencil's" : "X");
        for (int i = 0; i < 2; i++)
            wefft_plan_destroy(job.plans[i]);
        for (int which = X; which <= Z; which++)
            wefft_free(job.arrays[which]);
    }
    return status;
}

int main(int argc, char **argv) {
    static const command self = {"wefft_cycle",
                                 "SHAPE",
                                 "time a cycle of bare transposes beside plain copies",
                                 1,
                                 FLAG_OPTIONS | FLAG_RUNS,
                                 run_cycle};
    return run_program(&self, argc, argv);
}
