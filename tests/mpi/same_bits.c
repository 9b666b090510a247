/* The built-in engine gives the same bits for any rank count, grid, transport and thread count. */
#include "same_bits.h"

#include "groups.h"

#include <string.h>

typedef struct {
    int ranks;
    const char *options;
} setting;

/* The first gives the bits that the others must match. */
static const setting ways[] = {
    {1, ""},
    {4, "grid=2x2 threads=2"},
    {3, "transport=mpi chunks=3"},
    {2, "strategy=cached"},
    {1, "slab=off threads=3 strategy=prefetched"},
    {3, "grid=1x3"},
    {4, "node_size=2"},
    {5, "threads=2"},
    {6, "grid=3x2 transport=mpi message_limit=2000"},
    {1, "cache_size=256"},
    {2, "strategy=streamed"},
    {3, "cache_size=4096 threads=2"},
    {7, ""},
    {8, "slab=off node_size=3 chunks=2"},
    {6, "grid=6 node_size=2 combine=on"},
    {2, "memory=low cache_size=256"},
    {9, "grid=3x3"},
    {9, ""},
};

void compare_trials(const trial *trials, int count) {
    outcome first = {0};
    for (int i = 0; i < count; i++) {
        trial wanted = trials[i];
        text options = merged_options(wanted.problem.options, "engine=builtin");
        wanted.problem.options = options.characters;
        outcome found = check_trial(&wanted);
        if (i == 0)
            first = found;
        if (rank_in(MPI_COMM_WORLD) != 0 || wanted.ranks > size_of(MPI_COMM_WORLD))
            continue;
        for (run_kind kind = 0; kind < RUN_KINDS; kind++)
            expect(found.results[kind].digest == first.results[kind].digest,
                   "the %s result's bits differ from those on one rank", run_names[kind]);
    }
}

static void compare_ways(wefft_problem problem, int count, bool products) {
    trial trials[LENGTH(ways)];
    for (int i = 0; i < count; i++) {
        problem.options = ways[i].options;
        trials[i] = (trial){.problem = problem, .ranks = ways[i].ranks, .products = products};
    }
    compare_trials(trials, count);
}

bool lacks_the_engine(void) {
    if (strcmp(value_in(settings.options, "engine").characters, "cufft") == 0) {
        skip_test("it needs the builtin engine");
        return true;
    }
    if (settings.platform == WEFFT_HOST || try_options("engine=builtin") == WEFFT_OK)
        return false;
    skip_test(wefft_error_message());
    return true;
}

static void compare_all(const wefft_problem *problems, int count, int way_count, bool products) {
    if (lacks_the_engine())
        return;
    for (int i = 0; i < count; i++)
        if (case_is_due())
            compare_ways(problems[i], way_count, products);
}

static void small_arrays(void) {
    static const wefft_problem problems[] = {
        {.ndim = 3, .shape = {16, 16, 16}, .type = WEFFT_C128},
        {.ndim = 3, .shape = {13, 17, 19}, .type = WEFFT_F64, .norm = WEFFT_NORM_ORTHO},
        {.ndim = 3, .shape = {12, 35, 18}, .type = WEFFT_F32, .norm = WEFFT_NORM_FORWARD},
        {.ndim = 3, .shape = {2, 67, 3}, .type = WEFFT_C64},
        {.ndim = 3, .shape = {21, 10, 1}, .type = WEFFT_F64},
        {.ndim = 3, .shape = {14, 9, 11}, .kind = {WEFFT_RFFT, WEFFT_FFT, WEFFT_FFT}},
        {.ndim = 3, .shape = {9, 15, 12}, .kind = {WEFFT_FFT, WEFFT_FFT, WEFFT_NONE}},
        {.ndim = 2, .shape = {45, 101}, .type = WEFFT_F64},
        {.ndim = 5, .shape = {3, 6, 5, 4, 7}, .type = WEFFT_C128, .norm = WEFFT_NORM_ORTHO},
    };
    compare_all(problems, LENGTH(problems), LENGTH(ways), false);
}

static void large_arrays(void) {
    static const wefft_problem problems[] = {
        {.ndim = 3, .shape = {144, 160, 130}, .type = WEFFT_C128},
        {.ndim = 3, .shape = {4, 600, 1024}, .type = WEFFT_F32},
        {.ndim = 2, .shape = {16384, 10}, .type = WEFFT_F64},
    };
    compare_all(problems, LENGTH(problems), 4, false);
}

static const wefft_problem solver_problems[] = {
    {.ndim = 3,
     .shape = {12, 18, 15},
     .modes = {8, 12, 10},
     .norm = WEFFT_NORM_FORWARD,
     .batch = 3},
    {.ndim = 3,
     .shape = {9, 14, 11},
     .kind = {WEFFT_DCT2, WEFFT_DST1, WEFFT_DCT4},
     .norm = WEFFT_NORM_ORTHO,
     .batch = 2},
    {.ndim = 3, .shape = {16, 10, 14}, .type = WEFFT_C64, .points = {8, 5, 7}, .batch = 5},
    {.ndim = 3,
     .shape = {10, 67, 9},
     .type = WEFFT_F32,
     .kind = {WEFFT_RFFT, WEFFT_DST3, WEFFT_FFT},
     .points = {0, 40},
     .modes = {7, 0, 6},
     .batch = 2},
    {.ndim = 2,
     .shape = {33, 20},
     .type = WEFFT_C128,
     .kind = {WEFFT_DCT1, WEFFT_NONE},
     .modes = {21},
     .batch = 4},
};

static void solver_features(void) {
    compare_all(solver_problems, LENGTH(solver_problems), LENGTH(ways), true);
}

static wefft_box whole_box(const int64_t *shape, bool is_transposed) {
    return (wefft_box){.count = {shape[0], shape[1]},
                       .stride = {is_transposed ? 1 : shape[1], is_transposed ? shape[0] : 1}};
}

static void compare_orders(wefft_problem problem) {
    int64_t spectrum_shape[WEFFT_MAX_DIMS];
    wefft_problem_output(&problem, NULL, spectrum_shape);
    outcome first = {0};
    for (int order = 0; order < 4; order++) {
        wefft_box in = whole_box(problem.shape, order & 1),
                  out = whole_box(spectrum_shape, order & 2);
        problem.in = &in;
        problem.out = &out;
        problem.options = "engine=builtin";
        outcome found = check_trial_on(MPI_COMM_SELF, &(trial){.problem = problem});
        if (order == 0)
            first = found;
        for (run_kind kind = RUN_FORWARD; kind <= RUN_BACKWARD; kind++)
            expect(found.results[kind].digest == first.results[kind].digest,
                   "the %s result's bits differ from those of contiguous lines", run_names[kind]);
    }
}

/* Lines that are contiguous and lines that lie side by side take different ways through the kernel.
 * The lengths have one stage or several, with twiddles or without, or need a convolution. */
static void either_order_in_memory(void) {
    static const int lengths[] = {6, 30, 32, 45, 56, 96, 132, 166, 256, 630, 67, 167};
    static const wefft_kind kinds[] = {WEFFT_FFT, WEFFT_FFT, WEFFT_DCT2, WEFFT_DST4};
    if (lacks_the_engine())
        return;
    for (int number = 0; number < 4 * LENGTH(kinds) * LENGTH(lengths); number++) {
        int length = lengths[number / 4 / LENGTH(kinds)], variant = number / 4 % LENGTH(kinds);
        /* A GPU compiles kernels for each case. */
        if (settings.platform == WEFFT_CUDA && number % 23 != 0)
            continue;
        if (number % size_of(MPI_COMM_WORLD) == rank_in(MPI_COMM_WORLD))
            compare_orders((wefft_problem){.ndim = 2,
                                           .shape = {19, length},
                                           .type = (wefft_type)(number % 4),
                                           .kind = {WEFFT_NONE, kinds[variant]},
                                           .modes = {0, variant == 1 ? 2 * length / 3 : 0},
                                           .norm = WEFFT_NORM_ORTHO});
    }
}

/* A GPU takes these lines through one kernel where they are contiguous, and else through several.
 */
static void one_kernel_or_several(void) {
    static const wefft_problem problems[] = {
        {2, {5, 8192}, WEFFT_C128, .kind = {WEFFT_NONE, WEFFT_FFT}},
        {2, {5, 300L * 43}, WEFFT_F32, .kind = {WEFFT_NONE, WEFFT_FFT}},
        {2, {3, 90L * 101}, WEFFT_C128, .kind = {WEFFT_NONE, WEFFT_DCT2}},
        {2, {3, 27L * 167}, WEFFT_C64, .kind = {WEFFT_NONE, WEFFT_FFT}, .modes = {0, 3000}}};
    if (settings.platform != WEFFT_CUDA) {
        skip_test("it is about a GPU's kernels");
        return;
    }
    for (int i = rank_in(MPI_COMM_WORLD); i < LENGTH(problems); i += size_of(MPI_COMM_WORLD))
        compare_orders(problems[i]);
}

/* A GPU takes two of these axes in one kernel: the first problem's in shared memory, and the
 * others' through an L2 of that size. */
static void two_axes_or_one(void) {
    static const wefft_problem problems[] = {{3, {6, 48, 40}, .type = WEFFT_F64},
                                             {3, {5, 144, 160}, .type = WEFFT_C64},
                                             {3, {6, 200, 256}, .type = WEFFT_F32}};
    for (int i = 0; i < LENGTH(problems) && !lacks_the_engine(); i++) {
        trial trials[2] = {{problems[i], .ranks = 1}, {problems[i], .ranks = 1}};
        trials[0].problem.options = "slab=off";
        trials[1].problem.options = "cache_size=1000000";
        compare_trials(trials, LENGTH(trials));
    }
}

/* A batch's digest is the sum of its fields'. The callback is left out, as its factor differs. */
void compare_with_single_fields(wefft_problem problem, int ranks) {
    trial wanted = {.problem = problem, .ranks = ranks, .products = true};
    wanted.problem.options = "engine=builtin";
    outcome rest = check_trial(&wanted);
    wanted.problem.batch = 0;
    for (; wanted.seed < (uint64_t)problem.batch; wanted.seed++) {
        outcome alone = check_trial(&wanted);
        for (run_kind kind = 0; kind < RUN_CALLBACK; kind++)
            rest.results[kind].digest -= alone.results[kind].digest;
    }
    for (run_kind kind = 0; kind < RUN_CALLBACK; kind++)
        expect(rest.results[kind].digest == 0, "a field's %s result has other bits in a batch",
               run_names[kind]);
}

static void alone_or_in_a_batch(void) {
    if (lacks_the_engine())
        return;
    for (int i = 0; i < LENGTH(solver_problems); i++)
        if (case_is_due())
            compare_with_single_fields(solver_problems[i], 1 + i % 3);
    compare_with_single_fields((wefft_problem){.ndim = 3, .shape = {48, 40, 45}, .batch = 4}, 1);
}

const test same_bits_tests[] = {{"small_arrays", small_arrays},
                                {"large_arrays", large_arrays},
                                {"solver_features", solver_features},
                                {"either_order_in_memory", either_order_in_memory},
                                {"two_axes_or_one", two_axes_or_one},
                                {"one_kernel_or_several", one_kernel_or_several},
                                {"alone_or_in_a_batch", alone_or_in_a_batch},
                                {0}};
