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
    /* A split line whose second pass is long itself. */
    check_alone(&(trial){.problem = {.ndim = 1, .shape = {32L * 8209}, .type = WEFFT_F64}});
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

/* Enough long lines side by side to be copied in bundles, the last of them partial. */
static void bundles_of_long_lines(void) {
    static const int lengths[] = {8320, 16640, 8209, 16875};
    for (int number = 0; number < 2 * LENGTH(lengths); number++) {
        trial several =
            lines_of(lengths[number / 2], 50, 0, (wefft_type)((number + number / 4) % 4));
        several.problem.kind[0] = number == 3 ? WEFFT_DCT2 : WEFFT_FFT;
        several.problem.norm = (wefft_norm)(number % 4);
        several.problem.in_place = number % 3 == 0;
        check_alone(&several);
    }
}

/* The lengths of production runs, and the longest that a GPU's block holds: side by side and
 * contiguous, and on a GPU with products. */
static void usual_lengths(void) {
    static const int lengths[] = {256, 384, 512, 768, 1024, 1001, 17 * 38, 4096, 8192};
    for (int i = 0; i < LENGTH(lengths); i++)
        for (int number = 0; number < 8; number++) {
            int lines = lengths[i] > 1024 ? 3 : 9;
            trial several = lines_of(lengths[i], lines, number % 2, (wefft_type)(number / 2));
            several.products = settings.platform == WEFFT_CUDA;
            check_alone(&several);
        }
}

/* More pieces to a line than one launch on a GPU takes. */
static void lines_in_many_pieces(void) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        if (case_is_due())
            check_trial(&(trial){.problem = {.ndim = 2,
                                             .shape = {2, 450},
                                             .type = type,
                                             .options = "node_size=1 message_limit=24"},
                                 .ranks = 2,
                                 .products = true});
}

/* Kinds that are not plain Fourier transforms: WEFFT_FFT stands for a pruned one. */
static const wefft_kind solver_kinds[] = {WEFFT_FFT,  WEFFT_DCT1, WEFFT_DCT2, WEFFT_DCT3,
                                          WEFFT_DCT4, WEFFT_DST1, WEFFT_DST2, WEFFT_DST3,
                                          WEFFT_DST4, WEFFT_DHT};

/* Lines of one kind, with all else drawn from the seed. */
static trial solver_lines(int64_t length, int64_t lines, wefft_kind kind, uint64_t seed) {
    chance source = chance_for(seed, 'L');
    int axis = draw_between(&source, 0, 1), cuts = draw_between(&source, kind == WEFFT_FFT, 3);
    trial drawn = lines_of(length, lines, axis, (wefft_type)draw_between(&source, 0, 3));
    cuts &= kind == WEFFT_DHT ? 2 : 3;
    drawn.seed = seed;
    drawn.problem.kind[axis] = kind;
    drawn.problem.norm = (wefft_norm)draw_between(&source, 0, 3);
    drawn.problem.modes[axis] = cuts & 1 ? draw_between(&source, (length + 2) / 3, length) : 0;
    drawn.problem.points[axis] = cuts & 2 ? draw_between(&source, (length + 2) / 3, length) : 0;
    drawn.problem.in_place = one_in(&source, 4);
    drawn.unaligned = one_in(&source, 2);
    drawn.products = one_in(&source, 4);
    return drawn;
}

static void short_lines_of_every_kind(void) {
    for (int number = 0; number < 80 * LENGTH(solver_kinds); number++) {
        int length = 1 + number / LENGTH(solver_kinds);
        wefft_kind kind = solver_kinds[number % LENGTH(solver_kinds)];
        trial several = solver_lines(length, number % 2 ? 19 : 1, kind, (uint64_t)number);
        if (length > 1 || kind != WEFFT_DCT1)
            check_alone(&several);
    }
}

/* Lines of two or three stages that fill several tiles side by side, so that the stages and
 * submatrices load and store. With a small cache they read whole rows, and stream. */
static void wide_lines_of_every_kind(void) {
    static const int lengths[] = {45, 96, 130, 257, 288};
    for (int number = 0; number < 4 * LENGTH(lengths) * LENGTH(solver_kinds); number++) {
        int length = lengths[number / 4 % LENGTH(lengths)];
        wefft_kind kind = solver_kinds[number / 4 / LENGTH(lengths)];
        trial several = solver_lines(length, number % 2 ? 80 : 71, kind, (uint64_t)number);
        several.problem.options = number / 2 % 2 ? "cache_size=16384" : "";
        check_alone(&several);
    }
}

/* Rows that end at every place in a tile and in a cache line. The small cache cuts them into
 * several panels, which are streamed. On AVX-512, some row batches are a lone partial tile that is
 * longer than a cache line, with only some of its rows aligned. */
static void rows_of_every_width(void) {
    static const wefft_kind kinds[] = {WEFFT_FFT, WEFFT_DCT2, WEFFT_FFT, WEFFT_DST3};
    for (int number = 0; number < 200 * LENGTH(kinds); number++) {
        int width = 2 + number / LENGTH(kinds);
        trial several = solver_lines(24, width, kinds[number % LENGTH(kinds)], (uint64_t)number);
        several.problem.options = number % 3 ? "cache_size=512" : "";
        check_alone(&several);
    }
}

static void every_cut_of_short_lines(void) {
    for (int length = 5; length <= 8; length++)
        for (int number = 0; number < 2 * length * length; number++)
            check_alone(&(trial){.problem = {.ndim = 1,
                                             .shape = {length},
                                             .type = number % 2 ? WEFFT_C128 : WEFFT_F64,
                                             .points = {1 + number / 2 % length},
                                             .modes = {1 + number / 2 / length}}});
}

/* Lengths for Bluestein's method, and long ones, both smooth and not. Kinds I have their transforms
 * one point off. */
static void long_lines_of_every_kind(void) {
    static const int lengths[] = {131, 2 * 137, 1021, 8192, 8209, 8505, 16418};
    for (int number = 0; number < LENGTH(lengths) * LENGTH(solver_kinds); number++) {
        wefft_kind kind = solver_kinds[number % LENGTH(solver_kinds)];
        int length = lengths[number / LENGTH(solver_kinds)];
        length += (kind == WEFFT_DCT1) - (kind == WEFFT_DST1);
        trial several =
            solver_lines(length, length < 1000 ? 11 : 1 + number % 3, kind, (uint64_t)number);
        check_alone(&several);
    }
}

/* The host takes one or two such lines as matrices, some of them thin, and three in a tile. */
static void lone_lines(void) {
    static const int lengths[] = {5 * 127, 1001, 1024, 31 * 37, 2 * 1021, 2187, 4099};
    if (settings.platform != WEFFT_HOST) {
        skip_test("only the host treats lone lines apart");
        return;
    }
    for (int i = 0; i < LENGTH(lengths); i++) {
        for (int k = 0; k < LENGTH(solver_kinds); k++) {
            int number = i * LENGTH(solver_kinds) + k;
            trial few =
                solver_lines(lengths[i], 1 + number / 3 % 2, solver_kinds[k], (uint64_t)number);
            check_alone(&few);
        }
        for (int number = 0; number < 6; number++) {
            trial few = lines_of(lengths[i], 1 + number % 3, (i + number / 3) % 2,
                                 (wefft_type)((i + number) % 4));
            if (number == 1)
                few.problem.kind[0] = few.problem.kind[1] = WEFFT_FFT;
            few.products = number < 2;
            check_alone(&few);
        }
    }
}

/* Pruned Fourier lines have the most cases: real or complex, odd or even, and either cut. */
static void long_pruned_lines(void) {
    static const int lengths[] = {12288, 16418, 19683, 8209};
    for (int number = 0; number < 6 * LENGTH(lengths); number++) {
        trial several = solver_lines(lengths[number % LENGTH(lengths)], 1 + number % 3, WEFFT_FFT,
                                     (uint64_t)number);
        check_alone(&several);
    }
}

/* Threads that share a line, and pieces that cut it, change no bit. */
static void check_on_threads(trial wanted) {
    if (!case_is_due())
        return;
    wanted.ranks = 1;
    wanted.problem.options = "threads=1";
    outcome alone = check_trial(&wanted);
    wanted.problem.options = wanted.seed % 4 < 2 ? "threads=2" : "threads=3 cache_size=16384";
    wanted.ranks = 1 + (int)(wanted.seed % 2);
    wanted.boxes[wanted.seed / 2 % 2] = wanted.ranks > 1 ? BOXES_CUTS : BOXES_DEFAULT;
    outcome together = check_trial(&wanted);
    if (rank_in(MPI_COMM_WORLD) == 0 && wanted.ranks <= size_of(MPI_COMM_WORLD))
        for (run_kind kind = 0; kind < RUN_KINDS; kind++)
            expect(together.results[kind].digest == alone.results[kind].digest,
                   "the %s result's bits differ from those of one thread", run_names[kind]);
}

/* Even and odd lengths of every kind, and a prime. */
static void long_lines_on_threads(void) {
    static const int lengths[] = {24576, 16875, 8209};
    if (settings.platform != WEFFT_HOST) {
        skip_test("only the host has threads");
        return;
    }
    for (int number = 0; number < 2 * LENGTH(solver_kinds); number++) {
        wefft_kind kind = solver_kinds[number % LENGTH(solver_kinds)];
        int length = lengths[number / LENGTH(solver_kinds)];
        length += (kind == WEFFT_DCT1) - (kind == WEFFT_DST1);
        trial lone = solver_lines(length, 1, kind, (uint64_t)number);
        lone.products = false;
        check_on_threads(lone);
    }
    for (int number = 0; number < 2 * LENGTH(lengths); number++) {
        trial few = lines_of(lengths[number / 2], 2, number % 3 % 2, (wefft_type)(number % 4));
        few.seed = (uint64_t)number / 2;
        few.products = number == 0;
        check_on_threads(few);
    }
}

/* Each holds many megabytes, where stores stream past the cache and planes no longer fit in. */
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
        /* Just beyond the cache, its row batches are larger than the array's share for scratch. */
        {.problem =
             {.ndim = 2, .shape = {768, 770}, .type = WEFFT_F64, .options = "cache_size=1048576"},
         .ranks = 2,
         .unaligned = true},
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
        {.problem = {.ndim = 3, .shape = {192, 192, 192}, .modes = {128, 128, 128}},
         .ranks = 2,
         .products = true},
        {.problem = {.ndim = 3,
                     .shape = {129, 160, 150},
                     .kind = {WEFFT_DCT1, WEFFT_DST2, WEFFT_DCT3}},
         .ranks = 2},
    };
    for (int i = 0; i < LENGTH(trials); i++)
        if (case_is_due())
            check_trial(&trials[i]);
}

const test length_tests[] = {{"every_short_length", every_short_length},
                             {"long_lines", long_lines},
                             {"long_lines_in_arrays", long_lines_in_arrays},
                             {"bundles_of_long_lines", bundles_of_long_lines},
                             {"usual_lengths", usual_lengths},
                             {"lines_in_many_pieces", lines_in_many_pieces},
                             {"short_lines_of_every_kind", short_lines_of_every_kind},
                             {"wide_lines_of_every_kind", wide_lines_of_every_kind},
                             {"rows_of_every_width", rows_of_every_width},
                             {"every_cut_of_short_lines", every_cut_of_short_lines},
                             {"long_lines_of_every_kind", long_lines_of_every_kind},
                             {"lone_lines", lone_lines},
                             {"long_pruned_lines", long_pruned_lines},
                             {"long_lines_on_threads", long_lines_on_threads},
                             {"large_arrays", large_arrays},
                             {0}};
