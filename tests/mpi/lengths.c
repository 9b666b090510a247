/* Every short length, long lines, and arrays that leave the cache. */
#include "groups.h"
#include "trial.h"

/* The ranks share these cases out, each working alone. */
static void check_alone(const trial *wanted) {
    static int listed;
    if (case_is_due() && listed++ % size_of(MPI_COMM_WORLD) == rank_in(MPI_COMM_WORLD))
        check_trial_on(MPI_COMM_SELF, wanted);
}

/* Several lines along `axis` of two, with no transform across them. */
static trial lines_of(int64_t length, int64_t lines, int axis, wefft_type type) {
    trial result = {.problem = {.ndim = 2, .type = type}};
    result.problem.shape[axis] = length;
    result.problem.shape[1 - axis] = lines;
    result.problem.kind[axis] = WEFFT_FFT;
    result.problem.kind[1 - axis] = WEFFT_NONE;
    return result;
}

static void every_short_length(void) {
    for (int length = 1; length <= 320; length++) {
        for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
            check_alone(&(trial){.problem = {.ndim = 1, .shape = {length}, .type = type}});
        /* More lines than the widest vector holds, and not a multiple of any. */
        trial several = lines_of(length, 19, length / 8 % 2, (wefft_type)(length / 2 % 4));
        check_alone(&several);
    }
}

static void long_lines(void) {
    static const int lengths[] = {
        1024, 2048,  4096,  8192,     16384,    32768, 262144, /* powers of two */
        1000, 2187,  6000,  15625,    19683,    45045, 100000, /* smooth */
        1021, 4099,  8191,  8209,     65537,                   /* primes */
        8198, 16418, 20014, 3 * 8209, 101 * 103};              /* with large prime factors */
    for (int i = 0; i < LENGTH(lengths); i++) {
        for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++) {
            trial line = {.problem = {.ndim = 1, .shape = {lengths[i]}, .type = type}};
            line.problem.in_place = (i + type) % 3 == 0;
            line.unaligned = (i + type) % 2;
            if (lengths[i] < 50000 || (i + type) % 2)
                check_alone(&line);
        }
    }
    check_alone(&(trial){.problem = {.ndim = 1, .shape = {1000003}, .type = WEFFT_C128}});
    check_alone(&(trial){.problem = {.ndim = 1, .shape = {1000003}, .type = WEFFT_F32}});
}

static void long_lines_in_arrays(void) {
    static const int lengths[] = {16384, 19683, 16418, 8209};
    for (int number = 0; number < 4 * LENGTH(lengths); number++) {
        int length = lengths[number / 4], axis = number % 2;
        wefft_type type = (wefft_type)((number / 4 + number / 2 * 2) % 4);
        trial several = lines_of(length, number % 3 ? 9 : 18, axis, type);
        if (number % 3)
            several.problem.kind[1 - axis] = WEFFT_FFT;
        several.problem.options = number % 5 ? "" : "threads=2";
        several.ranks = 1 + number / 2 % 2;
        several.seed = (uint64_t)number;
        several.boxes[axis] = number % 3 == 2 ? BOXES_CUTS : BOXES_DEFAULT;
        if (case_is_due())
            check_trial(&several);
    }
}

/* Each holds tens of megabytes, where stores stream past the cache and planes no longer fit in. */
static void large_arrays(void) {
    const trial trials[] = {
        {.problem = {.ndim = 3, .shape = {250, 243, 130}, .type = WEFFT_C128},
         .ranks = 2,
         .unaligned = true},
        {.problem = {.ndim = 3, .shape = {192, 200, 255}, .type = WEFFT_F64, .in_place = true},
         .ranks = 3},
        {.problem = {.ndim = 3,
                     .shape = {256, 128, 256},
                     .type = WEFFT_C64,
                     .options = "grid=2x2 node_size=2"},
         .ranks = 4},
        {.problem =
             {.ndim = 3, .shape = {6, 1024, 1000}, .type = WEFFT_C128, .options = "threads=2"},
         .ranks = 1},
        {.problem =
             {.ndim = 2, .shape = {3000, 4096}, .type = WEFFT_F32, .options = "transport=mpi"},
         .ranks = 2},
        {.problem = {.ndim = 3, .shape = {160, 192, 144}, .type = WEFFT_C128},
         .ranks = 4,
         .boxes = {BOXES_BRICKS, BOXES_CUTS},
         .unaligned = true},
        {.problem = {.ndim = 3,
                     .shape = {200, 256, 190},
                     .type = WEFFT_F64,
                     .kind = {WEFFT_NONE, WEFFT_NONE, WEFFT_NONE}},
         .ranks = 2,
         .boxes = {BOXES_DEFAULT, BOXES_BRICKS}},
    };
    for (int i = 0; i < LENGTH(trials); i++)
        if (case_is_due())
            check_trial(&trials[i]);
}

const test length_tests[] = {{"every_short_length", every_short_length},
                             {"long_lines", long_lines},
                             {"long_lines_in_arrays", long_lines_in_arrays},
                             {"large_arrays", large_arrays},
                             {0}};
