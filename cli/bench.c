/* wefft bench: verifies a problem against a known spectrum, then times it. */
#include "commands.h"
#include "failure.h"
#include "known_field.h"
#include "spelling.h"
#include "transform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first two are the values of wefft_direction. */
enum { ROUND_TRIP = 2, TIMINGS };

typedef struct {
    double median, fastest, slowest;
} timing;

/* Times and sizes are the largest over the ranks. */
typedef struct {
    double error[2]; /* by wefft_direction: after forward, and after backward too */
    timing seconds[TIMINGS];
    double plan_seconds, paging_seconds; /* the first does not include the second */
    double workspace_bytes, array_bytes;
} findings;

typedef struct {
    const wefft_problem *problem;
    transform made;
    void *host;      /* holds either side's array */
    double *samples; /* `runs` for each timing */
    int runs;
} bench;

static double largest(double mine) {
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return mine;
}

static wefft_status fill_host(const bench *job, wefft_side side) {
    wefft_box box = wefft_plan_box(job->made.plan, side);
    bool filled = (side == WEFFT_IN ? known_field_fill
                                    : known_field_fill_spectrum)(job->problem, &box, job->host);
    return agree(filled ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "out of memory for the test field"));
}

static wefft_status load(const bench *job, wefft_side side) {
    wefft_plan *plan = job->made.plan;
    return agree(from_library(
        wefft_copy(plan, job->made.array[side], job->host, wefft_plan_bytes(plan, side))));
}

static wefft_status verify(const bench *job, wefft_direction direction, findings *found) {
    wefft_plan *plan = job->made.plan;
    wefft_side side = direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN;
    wefft_status status = transform_run(&job->made, direction);
    if (!status)
        status = from_library(
            wefft_copy(plan, job->host, job->made.array[side], wefft_plan_bytes(plan, side)));
    status = agree(status);
    if (status)
        return status;
    wefft_box box = wefft_plan_box(plan, side);
    double error = known_field_error(MPI_COMM_WORLD, job->problem, side, &box, job->host);
    double tolerance = known_field_plan_tolerance(job->problem, plan);
    found->error[direction] = error;
    if (isnan(error) || error > tolerance)
        status = FAIL(WEFFT_FAILED, "the %s result is wrong: its relative error is %.2g, above %g",
                      direction == WEFFT_FORWARD ? "forward" : "backward", error, tolerance);
    return agree(status);
}

/* Backward must not pass on the strength of the input that it should overwrite. */
static wefft_status clear_input(const bench *job) {
    if (job->problem->in_place)
        return WEFFT_OK;
    memset(job->host, 0, job->made.larger_bytes);
    return load(job, WEFFT_IN);
}

static wefft_status load_known(const bench *job, wefft_side side) {
    wefft_status status = fill_host(job, side);
    return status ? status : load(job, side);
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static timing summarise(double *samples, int runs) {
    qsort(samples, (size_t)runs, sizeof *samples, compare_doubles);
    return (timing){(samples[(runs - 1) / 2] + samples[runs / 2]) / 2, samples[0],
                    samples[runs - 1]};
}

static wefft_status time_runs(const bench *job, findings *found) {
    double *samples[TIMINGS];
    for (size_t i = 0; i < TIMINGS; i++)
        samples[i] = job->samples + i * (size_t)job->runs;
    /* Unscaled round trips would soon overflow, so each starts from the field again. */
    bool grows = job->problem->norm == WEFFT_NORM_NONE;
    wefft_status status = grows ? fill_host(job, WEFFT_IN) : WEFFT_OK;
    for (int run = 0; run < job->runs && !status; run++) {
        status = grows ? load(job, WEFFT_IN) : WEFFT_OK;
        for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD && !status; direction++) {
            MPI_Barrier(MPI_COMM_WORLD);
            double start = MPI_Wtime();
            status = transform_run(&job->made, (wefft_direction)direction);
            samples[direction][run] = largest(MPI_Wtime() - start);
            samples[ROUND_TRIP][run] += samples[direction][run];
            status = agree(status);
        }
    }
    for (int i = 0; i < TIMINGS; i++)
        found->seconds[i] = summarise(samples[i], job->runs);
    return status;
}

static wefft_status measure(bench *job, findings *found) {
    const wefft_plan *plan = job->made.plan;
    wefft_setup_time setup = wefft_plan_setup_time(plan);
    found->plan_seconds = largest(setup.total - setup.paging);
    found->paging_seconds = largest(setup.paging);
    found->workspace_bytes = largest((double)wefft_plan_workspace_bytes(plan));
    found->array_bytes = largest((double)job->made.larger_bytes);

    /* The library knows whether the machine has room for all its ranks' arrays. */
    if (job->problem->platform != WEFFT_HOST)
        job->host = calloc(job->made.larger_bytes + 1, 1);
    else if (wefft_allocate(job->made.plan, job->made.larger_bytes + 1, &job->host))
        return from_library(WEFFT_NO_MEMORY);
    job->samples = calloc((size_t)job->runs * TIMINGS, sizeof *job->samples);
    wefft_status status =
        agree(job->host && job->samples ? WEFFT_OK
                                        : FAIL(WEFFT_NO_MEMORY, "out of memory for the field"));
    if (!status)
        status = load_known(job, WEFFT_IN);
    if (!status)
        status = verify(job, WEFFT_FORWARD, found);
    if (!status && known_field_drops_modes(job->problem))
        status = load_known(job, WEFFT_OUT);
    if (!status)
        status = clear_input(job);
    if (!status)
        status = verify(job, WEFFT_BACKWARD, found);
    return status ? status : time_runs(job, found);
}

static void print_table(const bench *job, const findings *found) {
    static const char *const labels[TIMINGS] = {"forward", "backward", "round trip"};
    const wefft_problem *problem = job->problem;
    printf("problem     %s %s, kinds %s, norm %s, %s\n",
           spell_shape(problem->ndim, problem->shape, "x").text, type_names[problem->type],
           spell_kinds(problem, ",").text, norm_names[problem->norm],
           problem->in_place ? "in place" : "out of place");
    if (problem->points[0])
        printf("points      %s\n", spell_shape(problem->ndim, problem->points, "x").text);
    if (problem->modes[0])
        printf("modes       %s\n", spell_shape(problem->ndim, problem->modes, "x").text);
    if (problem->batch)
        printf("batch       %d\n", (int)problem->batch);
    printf("ranks       %d, %s\n", world_size(), platform_names[problem->platform]);
    printf("options     %s\n", wefft_plan_options(job->made.plan));
    printf("verified    relative error %.1e forward, %.1e %s\n", found->error[WEFFT_FORWARD],
           found->error[WEFFT_BACKWARD],
           known_field_drops_modes(problem) ? "backward" : "round trip");
    printf("planning    %.3f ms, and %.3f ms of page faults\n", 1e3 * found->plan_seconds,
           1e3 * found->paging_seconds);
    printf("workspace   %.1f MiB per rank, %.2f local arrays\n\n", found->workspace_bytes / 0x1p20,
           found->workspace_bytes / found->array_bytes);
    printf("%-10s %11s %11s %11s   ms, over %d run%s\n", "", "median", "fastest", "slowest",
           job->runs, job->runs == 1 ? "" : "s");
    for (int i = 0; i < TIMINGS; i++)
        printf("%-10s %11.3f %11.3f %11.3f\n", labels[i], 1e3 * found->seconds[i].median,
               1e3 * found->seconds[i].fastest, 1e3 * found->seconds[i].slowest);
}

static void print_json_string(const char *text) {
    putchar('"');
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned)*text);
        else
            putchar(*text);
    putchar('"');
}

static void print_json(const bench *job, const findings *found) {
    static const char *const keys[TIMINGS] = {"forward", "backward", "round_trip"};
    const wefft_problem *problem = job->problem;
    printf("{\"version\": \"%s\", \"shape\": [%s], \"type\": \"%s\", \"kinds\": [\"%s\"], "
           "\"norm\": \"%s\", \"in_place\": %s, \"platform\": \"%s\", \"ranks\": %d, \"options\": ",
           wefft_version(), spell_shape(problem->ndim, problem->shape, ", ").text,
           type_names[problem->type], spell_kinds(problem, "\", \"").text,
           norm_names[problem->norm], problem->in_place ? "true" : "false",
           platform_names[problem->platform], world_size());
    print_json_string(wefft_plan_options(job->made.plan));
    printf(", \"points\": [%s], \"modes\": [%s], \"batch\": %d",
           spell_shape(problem->ndim, held_lengths(problem, problem->points), ", ").text,
           spell_shape(problem->ndim, held_lengths(problem, problem->modes), ", ").text,
           problem->batch ? (int)problem->batch : 1);
    printf(", \"forward_error\": %.3g, \"round_trip_error\": %.3g, \"plan_seconds\": %.6g, "
           "\"paging_seconds\": %.6g, \"workspace_bytes\": %.0f, \"array_bytes\": %.0f, "
           "\"runs\": %d",
           found->error[WEFFT_FORWARD], found->error[WEFFT_BACKWARD], found->plan_seconds,
           found->paging_seconds, found->workspace_bytes, found->array_bytes, job->runs);
    for (int i = 0; i < TIMINGS; i++)
        printf(", \"%s_seconds\": {\"median\": %.6g, \"fastest\": %.6g, \"slowest\": %.6g}",
               keys[i], found->seconds[i].median, found->seconds[i].fastest,
               found->seconds[i].slowest);
    printf("}\n");
}

wefft_status run_bench(request *asked) {
    bench job = {.problem = &asked->problem, .runs = asked->runs};
    findings found = {0};
    wefft_status status =
        read_shape(asked->operands[0], &asked->problem.ndim, asked->problem.shape);
    status = agree(status ? status : check_axis_counts(asked));
    if (!status)
        status = transform_create(job.problem, &job.made);
    if (!status)
        status = measure(&job, &found);
    if (!status && world_rank() == 0)
        (asked->given & FLAG_JSON ? print_json : print_table)(&job, &found);
    (job.problem->platform == WEFFT_HOST ? wefft_free : free)(job.host);
    free(job.samples);
    transform_destroy(&job.made);
    return status;
}
