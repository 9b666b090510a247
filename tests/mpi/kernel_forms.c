/* A short list of small problems that reaches each kind of GPU kernel, for a sanitizer. */
#include "groups.h"
#include "trial.h"

/* Of the two axes, one has its lines side by side, and the other has them contiguous. */
static void fourier(void) {
    static const wefft_problem problems[] = {
        {.ndim = 2, .shape = {384, 512}, .type = WEFFT_C64},
        {.ndim = 2, .shape = {45, 72}, .type = WEFFT_F64},
        {.ndim = 2, .shape = {40, 77}, .type = WEFFT_F32},
        {.ndim = 2, .shape = {36, 30}, .type = WEFFT_C128, .modes = {24, 20}, .points = {0, 17}},
        {.ndim = 2, .shape = {52, 9}, .kind = {WEFFT_RFFT, WEFFT_FFT}, .points = {27}},
        {.ndim = 2, .shape = {34, 76}, .type = WEFFT_F64, .options = "wire=f32"},
        {.ndim = 2, .shape = {131, 6}, .type = WEFFT_F32}};
    for (int i = 0; i < LENGTH(problems); i++)
        check_trial(&(trial){.problem = problems[i],
                             .seed = (uint64_t)i,
                             .ranks = 1 + i % 2,
                             .products = true,
                             .unaligned = i % 3 == 1});
}

/* A prime that threads share, Rader's and Bluestein's methods, lines that take several kernels for
 * their layout or their length, and a split line. */
static void primes_and_long_lines(void) {
    static const wefft_box turned = {.count = {5, 4320}, .stride = {1, 5}};
    static const wefft_problem problems[] = {
        {.ndim = 2, .shape = {129, 37}, .type = WEFFT_C64},
        {.ndim = 2, .shape = {101, 3L * 127}, .type = WEFFT_C128},
        {.ndim = 2, .shape = {2L * 107, 167}, .type = WEFFT_F32},
        {.ndim = 2, .shape = {48L * 101, 3}, .type = WEFFT_C128, .kind = {WEFFT_DCT4, WEFFT_NONE}},
        {.ndim = 2, .shape = {2, 2L * 4099}, .type = WEFFT_F64},
        {.ndim = 1, .shape = {65536}, .type = WEFFT_F32},
        {2, {5, 4320}, WEFFT_C64, .kind = {WEFFT_NONE, WEFFT_FFT}, .out = &turned}};
    for (int i = 0; i < LENGTH(problems); i++)
        check_trial(&(trial){.problem = problems[i],
                             .seed = (uint64_t)i,
                             .ranks = 1 + i % 2,
                             .products = i < 2,
                             .unaligned = i % 3 == 2});
}

/* A sine kind takes the path of its cosine kind, so each family has both, with lengths of both
 * parities on both axes. */
static void walls(void) {
    for (int i = 0; i < 8; i++) {
        wefft_kind kind = (wefft_kind)(WEFFT_DCT1 + i);
        int is_sine = i / 4;
        check_trial(&(trial){.problem = {.ndim = 2,
                                         .shape = {44 + is_sine, 55 + is_sine},
                                         .kind = {kind, kind},
                                         .modes = {i % 3 ? 0 : 30},
                                         .type = (wefft_type)((i + 2 * is_sine) % 4),
                                         .norm = is_sine ? WEFFT_NORM_ORTHO : WEFFT_NORM_BACKWARD},
                             .seed = (uint64_t)i,
                             .ranks = 1 + (i % 3 == 1),
                             .products = true});
    }
}

static void planes_in_shared_memory(void) {
    static const trial trials[] = {
        {{3, {9, 40, 24}, .type = WEFFT_C64}, .ranks = 1, .products = true},
        {{3, {600, 12, 8}, .type = WEFFT_F32}, .ranks = 1, .unaligned = true},
        {{3, {10, 72, 60}, WEFFT_F64, .modes = {0, 48, 40}, .points = {0, 0, 35}}, .ranks = 2},
        {{3, {5, 32, 32}, WEFFT_C128, .kind = {WEFFT_FFT, WEFFT_DCT2, WEFFT_DST3}}, .ranks = 1}};
    for (int i = 0; i < LENGTH(trials); i++)
        check_trial(&trials[i]);
}

/* Between its passes a plane lies in the target; in a real target, with and without a column aside;
 * in a ring, and in the source, before stores into a peer; and in panels with a remainder. The
 * last two problems have long lines, side by side and contiguous. */
static void planes_through_l2(void) {
    static const trial trials[] = {
        {{3, {5, 130, 144}, WEFFT_C128, .in_place = true}, .ranks = 1, .repeats = 1},
        {{3, {5, 240, 250}, .type = WEFFT_F32}, .ranks = 1, .products = true},
        {{3, {6, 150, 200}, WEFFT_F64, .modes = {0, 0, 180}}, .ranks = 1, .unaligned = true},
        {{3, {24, 128, 160}, .type = WEFFT_F64}, .ranks = 2, .repeats = 1},
        {{3, {10, 100, 128}, WEFFT_C128, .in_place = true}, .ranks = 2},
        {{3, {4, 180, 198}, WEFFT_F64, .kind = {WEFFT_NONE, WEFFT_DST2, WEFFT_DCT4}}, .ranks = 1},
        {{3, {16, 12, 500}, WEFFT_C128, .kind = {WEFFT_FFT, WEFFT_FFT, WEFFT_NONE}}, .ranks = 1},
        {{2, {4608, 68}, .type = WEFFT_C64}, .ranks = 1},
        {{2, {10, 16384}, WEFFT_C128, .modes = {0, 15000}}, .ranks = 1}};
    for (int i = 0; i < LENGTH(trials); i++) {
        trial wanted = trials[i];
        wanted.problem.options = "cache_size=1200000";
        check_trial(&wanted);
    }
}

static void copies(void) {
    wefft_box turned = {.count = {70, 50}, .stride = {1, 70}};
    wefft_halo halo = {.width = {2, 1}, .periodic = {true, true}};
    trial transpose = {
        .problem = {.ndim = 2, .shape = {70, 50}, .kind = {WEFFT_NONE, WEFFT_NONE}, .out = &turned},
        .ranks = 1};
    check_trial(&transpose);
    check_trial(&(trial){.problem = {.ndim = 2, .shape = {12, 10}}, .halo = &halo, .ranks = 2});
}

/* Slabs that go slice by slice, a line in more pieces than one launch takes, and lines that
 * reach a peer through a bounce buffer. */
static void slices_and_pieces(void) {
    static const wefft_problem problems[] = {
        {.ndim = 3, .shape = {46, 120, 128}, .in_place = true},
        {.ndim = 3, .shape = {47, 120, 64}, .type = WEFFT_C128},
        {.ndim = 2,
         .shape = {2, 450},
         .type = WEFFT_C64,
         .options = "node_size=1 message_limit=40"},
        {.ndim = 2, .shape = {2048, 300}, .type = WEFFT_C128}};
    for (int i = 0; i < LENGTH(problems); i++)
        check_trial(&(trial){.problem = problems[i], .ranks = 2});
}

/* Under memory=low, the pass along axis 0 finds its rows by a table: in place and in more pieces
 * than a launch has segments, in two buffers, as reals, as a cosine kind, and in two kernels. */
static void rows(void) {
    static const wefft_problem problems[] = {
        {2, {96, 70}, WEFFT_C64, .in_place = true, .options = "memory=low chunks=24"},
        {2, {4400, 40}, WEFFT_C64, .in_place = true, .options = "memory=low chunks=20"},
        {3, {60, 20, 18}, WEFFT_F64, .in_place = true, .options = "memory=low chunks=10"},
        {2,
         {90, 400},
         WEFFT_F32,
         .kind = {WEFFT_RFFT, WEFFT_NONE},
         .in_place = true,
         .options = "memory=low chunks=15"},
        {2,
         {88, 64},
         WEFFT_F64,
         .kind = {WEFFT_DCT2, WEFFT_DST1},
         .in_place = true,
         .options = "memory=low chunks=22"}};
    MPI_Comm comm;
    for (int i = 0; i < LENGTH(problems) && join_first_ranks(2, &comm); i++) {
        trial wanted = {.problem = problems[i], .seed = (uint64_t)i, .unaligned = i == 2};
        int64_t shape[WEFFT_MAX_DIMS];
        expect_ok(wefft_problem_output(&problems[i], NULL, shape), "the output's shape");
        wefft_box in =
            wefft_split(problems[i].ndim, problems[i].shape, (int[]){2, 1, 1}, rank_in(comm));
        wefft_box out = wefft_split(problems[i].ndim, shape, (int[]){1, 2, 1}, rank_in(comm));
        if (problems[i].kind[0] == WEFFT_RFFT) { /* it has rounds only with swapped axes */
            out.stride[0] = 1;
            out.stride[1] = shape[0];
        }
        wanted.problem.in = &in;
        wanted.problem.out = &out;
        wefft_plan *plan = plan_trial(comm, &wanted);
        if (rank_in(comm) == 0)
            expect_rounds(plan);
        check_and_destroy_plan(comm, plan, &wanted);
    }
}

const test kernel_form_tests[] = {{"fourier", fourier},
                                  {"primes_and_long_lines", primes_and_long_lines},
                                  {"walls", walls},
                                  {"planes_in_shared_memory", planes_in_shared_memory},
                                  {"planes_through_l2", planes_through_l2},
                                  {"copies", copies},
                                  {"slices_and_pieces", slices_and_pieces},
                                  {"rows", rows},
                                  {0}};
