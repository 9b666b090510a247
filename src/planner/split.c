/* Choosing a long line's split, and describing its matrix. */
#include "planner/split.h"

#include "core/sizes.h"

#include <math.h>

/* A shorter complex line takes one core less time than three exchanges would take any number. */
enum { LEAST_SPLIT_LENGTH = 1 << 15 };

/* Fewer lines of the second pass are not worth sharing out. */
enum { LEAST_FIRST_LENGTH = 32 };

/* The largest multiple of `step` that divides the length, up to `most`. Below the least, any. */
static int64_t first_length(int64_t length, int64_t most, int64_t step) {
    int64_t first = wf_min(WF_LONGEST_TWIDDLED_PASS, most) / step * step;
    while (first >= LEAST_FIRST_LENGTH && length % first != 0)
        first -= step;
    return first;
}

/* The trips through memory of a GPU's pass on lines that lie side by side, in rows of so many
 * bytes. The longer the lines, the fewer a tile holds, which costs most where rows begin within
 * sectors. */
static double trips_across(int64_t length, int64_t row_bytes) {
    double share = (double)length / 4096;
    return (1 + 0.8 * pow(share, 1.5)) * (row_bytes % 32 ? 1.2 + 0.8 * share : 1);
}

/* The second pass of real data has contiguous lines. Longer ones than a tile's take two kernels, or
 * three. A short first pass leaves short rows, and a real one of odd length has more points. */
static double trips_on_gpu(wf_split split, wefft_type type) {
    int64_t bytes = wf_element_bytes(wf_complex_type(type));
    double first = trips_across(split.first, split.second * wf_element_bytes(type)) +
                   16.0 / (double)split.first;
    double in_parts = split.second <= 1 << 19 ? 2.1 : 3.1;
    if (wf_is_complex(type))
        return first + fmin(trips_across(split.second, split.first * bytes),
                            in_parts * trips_across(0, split.first * bytes));
    double line_bytes = (double)(split.second * bytes);
    return first + (split.first % 2 ? 0.3 : 0) +
           (line_bytes <= 64 << 10    ? 1
            : line_bytes <= 128 << 10 ? 1.4
                                      : in_parts);
}

static wf_split split_on_gpu(int64_t length, wefft_type type) {
    wf_split best = {0};
    int64_t most = wf_min(WF_LONGEST_TWIDDLED_PASS, length / LEAST_FIRST_LENGTH);
    for (int64_t first = LEAST_FIRST_LENGTH; first <= most; first++) {
        wf_split tried = {first, length / first};
        if (length % first == 0 &&
            (!best.first || trips_on_gpu(tried, type) < trips_on_gpu(best, type)))
            best = tried;
    }
    return best;
}

wf_split wf_split_of(const wf_problem *problem) {
    int64_t length = problem->length[0];
    wf_pass pass = wf_problem_pass(problem, 0, false);
    /* A pass of real lines has half the points, if their length is even. */
    int64_t width = wf_is_complex(problem->type[WEFFT_IN]) ? 1 : 2;
    if (problem->ndim != 1 || length < LEAST_SPLIT_LENGTH * width || !wf_pass_is_plain(&pass))
        return (wf_split){0};
    if (problem->platform == WEFFT_CUDA)
        return split_on_gpu(length, problem->type[WEFFT_IN]);
    int64_t most = (int64_t)sqrtl((long double)length) * width;
    int64_t first = first_length(length, most, width);
    if (first < LEAST_FIRST_LENGTH)
        first = first_length(length, most, 1);
    return first >= LEAST_FIRST_LENGTH ? (wf_split){first, length / first} : (wf_split){0};
}

/* Spread out, a line takes twice the sweeps, and three of them store into other cores' memory. */
int wf_default_parts(wf_split split, int ranks) {
    int64_t least = ranks == 2 ? 1 << 19 : ranks < 8 ? 1 << 16 : LEAST_SPLIT_LENGTH;
    return split.first * split.second >= least ? ranks : 1;
}

static wf_layout slabs_along(int axis, int parts, int ranks) {
    int all_parts[WF_AXES];
    for (int d = 0; d < WF_AXES; d++)
        all_parts[d] = d == axis ? parts : 1;
    wf_grid grid = wf_grid_in_c_order(all_parts);
    return wf_layout_of_grid(&grid, ranks);
}

wf_layout wf_aligned_runs(wf_split split, wefft_side side, int parts, int ranks) {
    wf_layout runs = slabs_along(0, parts, ranks);
    runs.granule = side == WEFFT_IN ? split.second : split.first;
    return runs;
}

int wf_split_parts(const wf_global_plan *line) {
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        const int64_t *shape = line->problem.shape[side];
        if (wf_layout_region(&line->layout[side], shape, 0).count[0] < shape[0])
            return line->layout[side].ranks;
    }
    return 1;
}

static wf_problem matrix_problem(const wf_problem *line, wf_split split) {
    wf_problem matrix = *line;
    bool is_real = line->r2c_axis >= 0;
    matrix.ndim = 2;
    matrix.transformed = 3;
    matrix.r2c_axis = is_real ? 1 : -1;
    matrix.kind[0] = WEFFT_FFT;
    matrix.kind[1] = line->kind[0];
    matrix.length[0] = matrix.shape[WEFFT_IN][0] = matrix.shape[WEFFT_OUT][0] = split.second;
    matrix.length[1] = matrix.shape[WEFFT_IN][1] = split.first;
    matrix.shape[WEFFT_OUT][1] = is_real ? split.first / 2 + 1 : split.first;
    return matrix;
}

/* The axis along which the line's neighbours lie. */
static int fast_axis(wefft_side side) {
    return side == WEFFT_IN ? 0 : 1;
}

static wf_axis_order matrix_order(const wf_axis_order *line, wefft_side side) {
    bool is_interleaved = line->axis[WF_AXES - 1] == WF_BATCH_AXIS;
    wf_view model = {.stride[WF_BATCH_AXIS] = 1};
    model.region.count[0] = model.region.count[1] = 2;
    model.region.count[WF_BATCH_AXIS] = is_interleaved ? 2 : 1;
    model.stride[fast_axis(side)] = 2;
    model.stride[!fast_axis(side)] = 4;
    return wf_view_order(&model);
}

wf_global_plan wf_matrix_global_plan(const wf_global_plan *line) {
    wf_global_plan matrix = {.problem = matrix_problem(&line->problem, line->split),
                             .options = line->options,
                             .decomposition = line->decomposition,
                             .is_matrix = true};
    matrix.options.slab = false; /* a sweep has one of the two passes */
    int parts = wf_split_parts(line);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        matrix.layout[side] = slabs_along(!fast_axis(side), parts, line->layout[side].ranks);
        matrix.order[side] = matrix_order(&line->order[side], side);
    }
    if (line->problem.r2c_axis >= 0)
        matrix.layout[WEFFT_OUT].granule = 2;
    return matrix;
}

wf_view wf_matrix_view(const wf_global_plan *matrix, wefft_side side, int rank,
                       const wf_view *run) {
    const int64_t *shape = matrix->problem.shape[side];
    int fast = fast_axis(side);
    wf_view view = *run;
    view.region = wf_layout_region(&matrix->layout[side], shape, rank);
    view.region.count[WF_BATCH_AXIS] = run->region.count[WF_BATCH_AXIS];
    view.stride[fast] = run->stride[0];
    view.stride[!fast] = run->stride[0] * shape[fast];
    return view;
}
