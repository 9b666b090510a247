/* The built-in engine gives the same bits for any rank count, grid, transport and thread count. */
#include "groups.h"
#include "trial.h"

typedef struct {
    int ranks;
    const char *options;
} setting;

/* The first gives the bits that the others must match. */
static const setting ways[] = {
    {1, ""},
    {4, "grid=2x2 threads=2"},
    {3, "transport=mpi chunks=3"},
    {2, ""},
    {1, "slab=off threads=3"},
    {3, "grid=1x3"},
    {4, "node_size=2"},
    {5, "threads=2"},
    {6, "grid=3x2 transport=mpi message_limit=2000"},
    {1, "cache_size=256"},
    {3, "cache_size=4096 threads=2"},
    {7, ""},
    {8, "slab=off node_size=3 chunks=2"},
    {9, "grid=3x3"},
    {9, ""},
};

static void compare_ways(wefft_problem problem, int count) {
    outcome first = {0};
    for (int i = 0; i < count; i++) {
        text options = {0};
        append(&options, "engine=builtin %s", ways[i].options);
        problem.options = options.characters;
        outcome found = check_trial(&(trial){.problem = problem, .ranks = ways[i].ranks});
        if (i == 0)
            first = found;
        if (rank_in(MPI_COMM_WORLD) != 0 || ways[i].ranks > size_of(MPI_COMM_WORLD))
            continue;
        for (int direction = 0; direction < 2; direction++)
            expect(found.results[direction].digest == first.results[direction].digest,
                   "the %s result's bits differ from those on one rank",
                   direction == WEFFT_FORWARD ? "forward" : "backward");
    }
}

static void compare_all(const wefft_problem *problems, int count, int way_count) {
    if (settings.platform != WEFFT_HOST && try_options("engine=builtin") != WEFFT_OK) {
        skip_test(wefft_error_message());
        return;
    }
    for (int i = 0; i < count; i++)
        if (case_is_due())
            compare_ways(problems[i], way_count);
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
    compare_all(problems, LENGTH(problems), LENGTH(ways));
}

static void large_arrays(void) {
    static const wefft_problem problems[] = {
        {.ndim = 3, .shape = {144, 160, 130}, .type = WEFFT_C128},
        {.ndim = 3, .shape = {4, 600, 1024}, .type = WEFFT_F32},
        {.ndim = 2, .shape = {16384, 10}, .type = WEFFT_F64},
    };
    compare_all(problems, LENGTH(problems), 4);
}

const test same_bits_tests[] = {
    {"small_arrays", small_arrays}, {"large_arrays", large_arrays}, {0}};
