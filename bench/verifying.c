/* Fills and checks arrays with the known field where they lie: by all threads, or on the GPU. */
#include "verifying.h"

#include "device.h"
#include "known_line.h"
#include "ranks.h"

#include <math.h>
#include <stdlib.h>

enum { WARP = 32, WARPS_PER_BLOCK = BLOCK_THREADS / WARP, MOST_BLOCKS = 1024 };

/* The lengths for which the known line serves; its angles must fit 64 bits. */
static const int64_t SHORTEST_KNOWN_LINE = 1 << 16, LONGEST_KNOWN_LINE = (int64_t)1 << 31;

static const double STENCIL_WEIGHT = 0.003;

static known_values values_of(array_view array, known_stage when) {
    known_values values;
    if (!known_field_values(array.problem, when, &array.box, &values))
        give_up("computing the known field", "out of memory");
    return values;
}

static known_sums visit_on_host(const known_values *values, const known_line *line,
                                array_view array, bool writes) {
    double error = 0, norm = 0;
#pragma omp parallel for reduction(+ : error, norm) if (array.memory == MEMORY_THREADED)
    for (int64_t segment = 0; segment < values->segments; segment++) {
        known_sums sums = {0};
        if (writes)
            known_visit(values, segment, 0, 1, array.data, true, sums);
        else
            sums = known_visit(values, segment, 0, 1, array.data, false, sums);
        error += sums.error;
        norm += sums.norm;
    }
#pragma omp parallel for reduction(+ : error, norm) if (array.memory == MEMORY_THREADED)
    for (int64_t i = 0; i < line->count; i++) {
        known_sums sums = known_line_visit(line, i, array.data, writes, (known_sums){0});
        error += sums.error;
        norm += sums.norm;
    }
    return (known_sums){error, norm};
}

static known_sums visit_on_gpu(const known_values *values, const known_line *line, array_view array,
                               bool writes) {
    int64_t blocks = values->segments / WARPS_PER_BLOCK + line->count / BLOCK_THREADS + 1;
    blocks = blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS;
    size_t factor_bytes = (size_t)values->factor_count * sizeof(known_factor);
    size_t threads = writes ? 0 : (size_t)blocks * BLOCK_THREADS;
    char *scratch = device_allocate(factor_bytes + (threads + 1) * sizeof(known_sums));
    struct {
        known_values values;
        known_line line;
        void *memory, *sums;
        long long warps;
    } job = {*values, *line, array.data, writes ? NULL : scratch + factor_bytes,
             blocks * WARPS_PER_BLOCK};
    job.values.factors = (known_factor *)scratch;
    device_copy(scratch, values->factors, factor_bytes);
    char definitions[16];
    (void)snprintf(definitions, sizeof definitions, "-DWARP=%d", WARP);
    device_launch(known_field_kernel, definitions, blocks, &job);
    device_wait();

    known_sums total = {0}, *parts = must_have(calloc(threads + 1, sizeof *parts));
    device_copy(parts, job.sums, threads * sizeof *parts);
    for (size_t i = 0; i < threads; i++) {
        total.error += parts[i].error;
        total.norm += parts[i].norm;
    }
    free(parts);
    device_free(scratch);
    return total;
}

/* One of `values` and `line` is empty. */
static known_sums visit_both(const known_values *values, const known_line *line, array_view array,
                             bool writes) {
    return (array.memory == MEMORY_DEVICE ? visit_on_gpu : visit_on_host)(values, line, array,
                                                                          writes);
}

/* Frees the values' factors. */
static known_sums visit(known_values *values, array_view array, bool writes) {
    known_sums sums = visit_both(values, &(known_line){0}, array, writes);
    free(values->factors);
    return sums;
}

static bool is_long_line(const wefft_problem *problem) {
    return problem->ndim == 1 && problem->batch <= 1 && problem->norm == WEFFT_NORM_NONE &&
           problem->kind[0] <= WEFFT_RFFT && problem->kind[0] != WEFFT_NONE && !problem->modes[0] &&
           !problem->points[0] && problem->shape[0] >= SHORTEST_KNOWN_LINE &&
           problem->shape[0] <= LONGEST_KNOWN_LINE;
}

static known_sums visit_stage(array_view array, known_stage when, bool writes) {
    const wefft_problem *problem = array.problem;
    if (!is_long_line(problem)) {
        known_values values = values_of(array, when);
        return visit(&values, array, writes);
    }
    known_line line = {.length = problem->shape[0],
                       .start = array.box.start[0],
                       .count = array.box.count[0],
                       .stride = array.box.stride[0] ? array.box.stride[0] : 1,
                       .single = problem->type == WEFFT_F32 || problem->type == WEFFT_C64,
                       .real_field = problem->type == WEFFT_F32 || problem->type == WEFFT_F64,
                       .is_spectrum = when == KNOWN_SPECTRUM,
                       .scale = when == KNOWN_RESULT ? (double)problem->shape[0] : 1};
    return visit_both(&(known_values){0}, &line, array, writes);
}

void fill_known(array_view array, known_stage when) {
    visit_stage(array, when, true);
}

double known_error(MPI_Comm comm, array_view array, known_stage when) {
    return known_field_distance(comm, visit_stage(array, when, false));
}

/* Along each axis, the stencil mixes in a little of a neighbour at a distance of its own. */
static void apply_stencil(known_values *values, array_view array, wefft_type factor_type) {
    bool is_complex = factor_type == WEFFT_C128 || factor_type == WEFFT_C64;
    for (int axis = 0; axis < array.problem->ndim; axis++)
        for (int64_t i = 0; i < array.box.count[axis]; i++) {
            double angle = 2 * M_PI * (double)((2 * axis + 1) * (array.box.start[axis] + i)) /
                           (double)array.problem->shape[axis];
            known_factor *factor = &values->factors[values->first[axis] + i];
            *factor = known_product(*factor,
                                    (known_factor){1 + STENCIL_WEIGHT * (cos(angle) - 1),
                                                   is_complex ? STENCIL_WEIGHT * sin(angle) : 0});
        }
}

void fill_factor(array_view factor, wefft_type factor_type) {
    known_values values = values_of(factor, KNOWN_SPECTRUM);
    values.is_complex = factor_type == WEFFT_C128 || factor_type == WEFFT_C64;
    for (int64_t i = 0; i < values.factor_count; i++)
        values.factors[i] = (known_factor){1, 0};
    apply_stencil(&values, factor, factor_type);
    visit(&values, factor, true);
}

double convolved_error(MPI_Comm comm, array_view spectrum, wefft_type factor_type) {
    const wefft_problem *problem = spectrum.problem;
    known_values values = values_of(spectrum, KNOWN_SPECTRUM);
    apply_stencil(&values, spectrum, factor_type);
    for (int axis = 0; axis < problem->ndim && problem->norm == WEFFT_NORM_NONE; axis++)
        values.factors[values.first[problem->ndim]].re *= (double)problem->shape[axis];
    return known_field_distance(comm, visit(&values, spectrum, false));
}

double worse_error(double one, double other) {
    return isnan(one) || one > other ? one : other;
}
