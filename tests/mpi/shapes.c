/* Shapes and splits on which distributed transforms are known to go wrong. */
#include "chance.h"
#include "groups.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static wefft_problem block(int64_t first, int64_t second, int64_t third, wefft_type type,
                           const char *options) {
    return (wefft_problem){
        .ndim = 3, .shape = {first, second, third}, .type = type, .options = options};
}

static void more_ranks_than_planes(void) {
    check_trial(&(trial){.problem = block(2, 2, 3, WEFFT_F64, ""), .ranks = 3});
    check_trial(&(trial){.problem = block(2, 2, 2, WEFFT_F64, ""), .ranks = 9});
    check_trial(&(trial){.problem = block(2, 2, 2, WEFFT_C64, ""), .ranks = 9});
}

static void empty_ranks(void) {
    int rank = rank_in(MPI_COMM_WORLD);
    wefft_box in = {0}, out = {0};
    if (rank == 1 || rank == 3)
        in = (wefft_box){.start = {rank == 1 ? 0 : 4}, .count = {4, 8, 8}};
    if (rank < 2)
        out = (wefft_box){.start = {0, rank == 0 ? 0 : 4}, .count = {8, 4, 8}};
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s", *name);
        trial halves = {.problem = block(8, 8, 8, WEFFT_C128, options.characters), .ranks = 4};
        halves.problem.in = &in;
        halves.problem.out = &out;
        check_trial(&halves);
        append(&options, " grid=4x2");
        trial thin = {.problem = block(3, 3, 8, WEFFT_F64, options.characters), .ranks = 8};
        thin.problem.batch = 3;
        check_trial(&thin);
    }
}

static void expect_rising_starts(const wefft_box *boxes, int ranks, int columns) {
    for (int rank = 0; rank < ranks; rank++)
        for (int d = 0; d < 3; d++) {
            int64_t start = boxes[rank].start[d];
            expect((rank % columns == 0 || boxes[rank - 1].start[d] <= start) &&
                       (rank < columns || boxes[rank - columns].start[d] <= start),
                   "the start on axis %d falls at rank %d", d, rank);
        }
}

static void starts_never_decrease(void) {
    static const int grids[][2] = {{4, 1}, {6, 1}, {6, 2}};
    for (int i = 0; i < LENGTH(grids); i++) {
        MPI_Comm comm;
        int ranks = grids[i][0] * grids[i][1];
        if (!join_first_ranks(ranks, &comm))
            continue;
        text options = formatted("grid=%dx%d", grids[i][0], grids[i][1]);
        trial small = {.problem = block(5, 5, 5, WEFFT_F64, options.characters)};
        wefft_plan *plan = plan_trial(comm, &small);
        for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++) {
            wefft_box *boxes = gather_boxes(comm, plan, side);
            expect_rising_starts(boxes, ranks, grids[i][1]);
            free(boxes);
        }
        if (plan)
            check_plan(comm, plan, &small);
        wefft_plan_destroy(plan);
    }
}

static void uneven_split(void) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        if (case_is_due())
            check_trial(&(trial){.problem = block(13, 17, 19, type, "grid=3x2"), .ranks = 6});
    for (int ranks = 1; ranks <= 9; ranks++)
        for (int real = 0; real < 2; real++)
            if (case_is_due())
                check_trial(
                    &(trial){.problem = block(13, 17, 19, real ? WEFFT_F64 : WEFFT_C128, ""),
                             .ranks = ranks});
}

static void short_axes(void) {
    static const int lengths[] = {1, 2, 5};
    for (int number = 0; number < 27 * 8 * 2; number++) {
        int shape = number / 16, subset = number / 2 % 8;
        trial tiny = {.problem = block(lengths[shape % 3], lengths[shape / 3 % 3],
                                       lengths[shape / 9], number % 2 ? WEFFT_C128 : WEFFT_F64, ""),
                      .ranks = 1 + number % 3};
        tiny.problem.norm = (wefft_norm)((shape + subset) % 4);
        for (int d = 0; d < 3; d++)
            tiny.problem.kind[d] = subset >> d & 1 ? WEFFT_FFT : WEFFT_NONE;
        if (case_is_due())
            check_trial(&tiny);
    }
}

static void flat_arrays_are_shared_out(void) {
    MPI_Comm comm;
    if (!join_first_ranks(4, &comm))
        return;
    for (int flat = 0; flat < 3; flat++) {
        trial sheet = {.problem = block(16, 16, 16, WEFFT_C128, "")};
        sheet.problem.shape[flat] = 1;
        wefft_plan *plan = plan_trial(comm, &sheet);
        for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++) {
            wefft_box box = wefft_plan_box(plan, side);
            expect(box_volume(&box, 3) == 64, "side %d is not shared out evenly", side);
        }
        if (plan)
            check_plan(comm, plan, &sheet);
        wefft_plan_destroy(plan);
    }
}

/* One axis has no entries. In some cases another is not transformed either, or none is. */
static wefft_problem draw_empty_problem(chance *source, const char *options) {
    wefft_problem problem = block(10, 6, 5, (wefft_type)draw_between(source, 0, 3), options);
    problem.shape[draw_between(source, 0, 2)] = 0;
    problem.batch = draw_between(source, 0, 3);
    problem.in_place = one_in(source, 4);
    for (int d = 0; d < 3; d++) {
        wefft_kind kind = one_in(source, 4) ? WEFFT_DCT2 : WEFFT_FFT;
        problem.kind[d] = problem.shape[d] == 0 || one_in(source, 3) ? WEFFT_NONE : kind;
    }
    return problem;
}

static void refuse_tile(const wefft_tile *tile, void *context) {
    (void)tile, (void)context;
    expect(false, "an empty spectrum has a tile");
}

/* Any access to the arrays would fault. */
static void run_on_nothing(wefft_plan *plan, const trial *empty) {
    wefft_type real = is_single(empty->problem.type) ? WEFFT_F32 : WEFFT_F64;
    expect(wefft_plan_bytes(plan, WEFFT_IN) + wefft_plan_bytes(plan, WEFFT_OUT) == 0,
           "an empty array has bytes");
    expect_ok(wefft_forward(plan, NULL, NULL), "forward");
    expect_ok(wefft_backward(plan, NULL, NULL), "backward");
    if (empty->halo)
        return;
    expect_ok(wefft_convolve(plan, NULL, NULL, real, NULL), "convolve");
    expect_ok(wefft_modulate(plan, NULL, NULL, real, NULL), "modulate");
    if (settings.platform == WEFFT_HOST)
        expect_ok(wefft_convolve_with(plan, NULL, -1, refuse_tile, NULL, NULL), "the callback");
}

static void check_empty_problem(int ranks, const char *options, uint64_t seed) {
    static const wefft_halo halo = {.width = {1, 2, 1}, .periodic = {true, true, true}};
    MPI_Comm comm;
    if (!case_is_due() || !join_first_ranks(ranks, &comm))
        return;
    chance source = chance_for(seed, 'E');
    trial empty = {.problem = draw_empty_problem(&source, options), .seed = seed};
    wefft_box in = draw_box(comm, &empty.problem, WEFFT_IN, BOXES_CUTS, seed);
    wefft_box out = draw_box(comm, &empty.problem, WEFFT_OUT, BOXES_CUTS, seed);
    empty.problem.in = one_in(&source, 3) ? &in : NULL;
    empty.problem.out = one_in(&source, 3) ? &out : NULL;
    empty.halo = one_in(&source, 5) ? &halo : NULL;
    wefft_plan *plan = plan_trial(comm, &empty);
    for (wefft_side side = WEFFT_IN; plan && !empty.halo && side <= WEFFT_OUT; side++)
        check_boxes(comm, plan, &empty.problem, side);
    if (plan)
        run_on_nothing(plan, &empty);
    wefft_plan_destroy(plan);
}

static void empty_arrays(void) {
    static const char *const uses[] = {"", "memory=low", "buffers=library", "slab=off wire=f32"};
    uint64_t seed = 0;
    for (const char *const *name = transport_names(); *name; name++)
        for (int round = 0; round < 24; round++) {
            text options = formatted("transport=%s %s", *name, uses[round / 2 % 4]);
            check_empty_problem(1 + round % 6, options.characters, seed++);
        }
    for (int round = 0; round < 24; round++)
        check_empty_problem(4 + round % 2 * 2, "node_size=2 combine=on", seed++);
    check_empty_problem(4, "effort=measure time_limit=0.2", seed);
}

static void odd_and_even_real_lengths(void) {
    for (int length = 8; length <= 9; length++)
        for (int ranks = 1; ranks <= 4; ranks += 3)
            check_trial(&(trial){.problem = block(6, 6, length, WEFFT_F64, ""), .ranks = ranks});
}

static void padding_on_as_many_ranks_as_planes(void) {
    static const int sizes[][2] = {{8, 12}, {7, 11}};
    for (int number = 0; number < 8; number++) {
        int modes = sizes[number % 2][0], points = sizes[number % 2][1];
        trial padded = {.problem =
                            block(points, points, points, number / 2 % 2 ? WEFFT_C128 : WEFFT_F64,
                                  number / 4 ? "grid=8x1" : ""),
                        .ranks = 8,
                        .products = true};
        for (int d = 0; d < 3; d++)
            padded.problem.modes[d] = modes;
        if (case_is_due())
            check_trial(&padded);
    }
}

static void every_wall_kind_on_each_axis(void) {
    for (int number = 0; number < 8 * 3 * 2; number++) {
        int kind = number % 8, axis = number / 8 % 3;
        wefft_type type = (wefft_type)((kind + number / 8) % 4);
        trial channel = {.problem =
                             number / 24 ? block(7, 9, 11, type, "") : block(5, 6, 7, type, ""),
                         .ranks = 1 + number % 3};
        channel.problem.norm = (wefft_norm)((kind / 2 + number / 8) % 4);
        for (int d = 0; d < 3; d++)
            channel.problem.kind[d] = d == axis ? (wefft_kind)(WEFFT_DCT1 + kind) : WEFFT_FFT;
        if (case_is_due())
            check_trial(&channel);
    }
}

/* The input's last axis and the output's first are whole, whatever the precision, batch and nodes.
 */
static void default_boxes(void) {
    MPI_Comm comm;
    if (!join_first_ranks(6, &comm))
        return;
    trial trials[] = {{.problem = block(24, 18, 22, WEFFT_F64, "")},
                      {.problem = block(24, 18, 22, WEFFT_F32, "node_size=2 threads=2")}};
    trials[1].problem.batch = 12;
    wefft_box boxes[2][2] = {0};
    for (int i = 0; i < 2; i++) {
        wefft_plan *plan = plan_trial(comm, &trials[i]);
        for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++)
            boxes[i][side] = wefft_plan_box(plan, side);
        wefft_plan_destroy(plan);
    }
    expect(boxes[0][WEFFT_IN].count[2] == 22, "the input's last axis is split");
    expect(boxes[0][WEFFT_OUT].count[0] == 24, "the output's first axis is split");
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        expect(memcmp(&boxes[0][side], &boxes[1][side], offsetof(wefft_box, field_stride)) == 0,
               "the boxes depend on more than shape");
}

/* Pins the sign without the tests' own reference: one wave gives 210 at (1, 2, 3), and zeros. */
static void sign_of_the_exponent(void) {
    wefft_plan *plan =
        plan_trial(MPI_COMM_SELF, &(trial){.problem = block(5, 6, 7, WEFFT_C128, "")});
    double complex values[5][6][7];
    void *array = NULL, *spectrum = NULL;
    if (plan && expect_ok(wefft_allocate(plan, sizeof values, &array), "allocating") &&
        expect_ok(wefft_allocate(plan, sizeof values, &spectrum), "allocating")) {
        for (int n = 0; n < 210; n++) {
            int i = n / 42, j = n / 7 % 6, k = n % 7;
            values[i][j][k] = cexp(2 * M_PI * I * (i / 5.0 + 2 * j / 6.0 + 3 * k / 7.0));
        }
        expect_ok(wefft_copy(plan, array, values, sizeof values), "copying");
        expect_ok(wefft_forward(plan, array, spectrum), "the run");
        expect_ok(wefft_copy(plan, values, spectrum, sizeof values), "copying");
        values[1][2][3] -= 210;
        for (int n = 0; n < 210; n++)
            expect(cabs(values[n / 42][n / 7 % 6][n % 7]) < 1e-11, "element %d is wrong", n);
    }
    wefft_free(array);
    wefft_free(spectrum);
    wefft_plan_destroy(plan);
}

const test shape_tests[] = {
    {"more_ranks_than_planes", more_ranks_than_planes},
    {"empty_ranks", empty_ranks},
    {"starts_never_decrease", starts_never_decrease},
    {"uneven_split", uneven_split},
    {"short_axes", short_axes},
    {"flat_arrays_are_shared_out", flat_arrays_are_shared_out},
    {"empty_arrays", empty_arrays},
    {"odd_and_even_real_lengths", odd_and_even_real_lengths},
    {"padding_on_as_many_ranks_as_planes", padding_on_as_many_ranks_as_planes},
    {"every_wall_kind_on_each_axis", every_wall_kind_on_each_axis},
    {"default_boxes", default_boxes},
    {"sign_of_the_exponent", sign_of_the_exponent},
    {0}};
