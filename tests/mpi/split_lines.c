/* Long 1-D transforms, which the four-step split spreads over the ranks. */
#include "groups.h"
#include "random_problems.h"
#include "same_bits.h"
#include "tuned_plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The factors are even, odd, or primes that need a convolution; the last outgrows a tile. */
static const int lengths[] = {256 * 256, 240 * 275, 254 * 263, 243 * 275, 255 * 258,
                              257 * 263, 64 * 1031, 33 * 2003, 32 * 8209};

static wefft_problem line_of(int64_t length, wefft_type type) {
    return (wefft_problem){.ndim = 1, .shape = {length}, .type = type};
}

static void draw_line(chance *source, wefft_problem *problem) {
    int last = LENGTH(lengths) - (one_in(source, 4) ? 1 : 2);
    problem->ndim = 1;
    problem->shape[0] = lengths[draw_between(source, 0, last)];
    problem->type = (wefft_type)draw_between(source, WEFFT_F64, WEFFT_C64);
    problem->norm = (wefft_norm)draw_between(source, WEFFT_NORM_BACKWARD, WEFFT_NORM_ORTHO);
    problem->in_place = one_in(source, 3);
    problem->batch = one_in(source, 4) ? draw_between(source, 2, 3) : 0;
    problem->kind[0] = one_in(source, 20) ? WEFFT_NONE : WEFFT_UNSET;
}

static void random_lines(void) {
    check_random_trials(draw_line);
}

/* Real data between users' boxes meets every kind of exchange. */
static void every_transport(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s", *name);
        trial wanted = {line_of(254L * 263, WEFFT_F32), .ranks = 3,
                        .boxes = {BOXES_CUTS, BOXES_CUTS}};
        wanted.problem.options = options.characters;
        check_trial(&wanted);
        if (has_fixed_transport())
            return;
    }
}

/* A product has the most steps, the more so between users' boxes, with casts and across nodes. */
static void longest_chain(void) {
    check_trial(&(trial){
        .problem = {.ndim = 1, .shape = {256L * 256}, .options = "node_size=2 combine=on wire=f32"},
        .ranks = 4,
        .boxes = {BOXES_CUTS, BOXES_CUTS},
        .products = true});
}

static void same_bits(void) {
    static const wefft_problem problems[] = {{.ndim = 1, .shape = {240L * 275}, .type = WEFFT_C64},
                                             {.ndim = 1, .shape = {245L * 270}, .type = WEFFT_F64}};
    static const trial ways[] = {
        {.ranks = 1},
        {.ranks = 3, .problem.options = "threads=2"},
        {.ranks = 4, .problem.options = "transport=mpi chunks=3"},
        {.ranks = 2, .problem.options = "memory=low cache_size=256"},
        {.ranks = 3, .boxes = {BOXES_CUTS, BOXES_BRICKS}},
    };
    if (lacks_the_engine())
        return;
    for (int i = 0; i < LENGTH(problems); i++) {
        trial trials[LENGTH(ways)];
        for (int way = 0; way < LENGTH(ways); way++) {
            trials[way] = ways[way];
            trials[way].problem = problems[i];
            trials[way].problem.options = ways[way].problem.options;
        }
        compare_trials(trials, LENGTH(trials));
    }
}

static void same_bits_in_a_batch(void) {
    wefft_problem problem = line_of(256L * 256, WEFFT_F32);
    problem.batch = 2;
    if (!lacks_the_engine())
        compare_with_single_fields(problem, 3);
}

static wefft_plan *plan_in_world(wefft_problem problem, const wefft_halo *halo) {
    return plan_trial(MPI_COMM_WORLD, &(trial){.problem = problem, .halo = halo});
}

static void expect_even_share(wefft_problem problem) {
    int64_t shapes[2] = {problem.shape[0]};
    wefft_problem_output(&problem, NULL, &shapes[WEFFT_OUT]);
    wefft_plan *plan = plan_in_world(problem, NULL);
    for (wefft_side side = WEFFT_IN; plan && side <= WEFFT_OUT; side++) {
        int64_t count = wefft_plan_box(plan, side).count[0];
        int64_t share = shapes[side] / size_of(MPI_COMM_WORLD);
        expect(llabs(count - share) <= share / 20, "a box has %" PRId64 " of a share of %" PRId64,
               count, share);
    }
    double arrays = plan ? workspace_in_arrays(MPI_COMM_WORLD, plan) : 0;
    expect(arrays < 3, "the workspace is %.2f local arrays", arrays);
    wefft_plan_destroy(plan);
}

static void ranks_have_even_shares(void) {
    expect_even_share(line_of(1 << 22, WEFFT_C128));
    expect_even_share(line_of(1 << 22, WEFFT_F64));
    expect_even_share(line_of(3L * 1594323, WEFFT_F32));
}

/* A short line, a prime, and a kind that is not split. */
static void other_lines_stay_on_one_rank(void) {
    wefft_problem problems[] = {line_of(1 << 14, WEFFT_C128), line_of(65537, WEFFT_F64),
                                line_of(1 << 16, WEFFT_F64)};
    problems[2].kind[0] = WEFFT_DCT2;
    for (int i = 0; i < LENGTH(problems); i++) {
        wefft_plan *plan = plan_in_world(problems[i], NULL);
        expect(plan && wefft_plan_box_of(plan, WEFFT_IN, 0).count[0] == problems[i].shape[0],
               "rank 0 lacks some of the line");
        wefft_plan_destroy(plan);
    }
}

static void few_ranks_leave_short_lines_on_one(void) {
    MPI_Comm comm;
    for (int64_t length = 1 << 18; length <= 1 << 19 && join_first_ranks(2, &comm); length *= 2) {
        wefft_plan *plan = plan_trial(comm, &(trial){.problem = line_of(length, WEFFT_F32)});
        expect(plan && wefft_plan_box_of(plan, WEFFT_IN, 0).count[0] == 1 << 18,
               "rank 0 has another share");
        wefft_plan_destroy(plan);
    }
}

/* Then a callback can have the whole spectrum, too. */
static void whole_line_on_rank_0_stays_there(void) {
    wefft_box box = {.count = {rank_in(MPI_COMM_WORLD) == 0 ? 1 << 16 : 0}};
    trial wanted = {.problem = line_of(1 << 16, WEFFT_C64), .products = true};
    wanted.problem.in = wanted.problem.out = &box;
    wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &wanted);
    expect(plan && !strstr(report_of(plan), "exchange:"), "the plan has an exchange");
    check_and_destroy_plan(MPI_COMM_WORLD, plan, &wanted);
}

static bool have_same_run(wefft_box a, wefft_box b) {
    return a.start[0] == b.start[0] && a.count[0] == b.count[0];
}

static void transposes_and_halos_have_its_boxes(void) {
    wefft_problem problem = line_of(245L * 270, WEFFT_C128), bare = problem;
    bare.kind[0] = WEFFT_NONE;
    wefft_plan *transform = plan_in_world(problem, NULL), *transpose = plan_in_world(bare, NULL);
    for (wefft_side side = WEFFT_IN; transform && transpose && side <= WEFFT_OUT; side++) {
        wefft_box box = wefft_plan_box(transform, side);
        wefft_plan *halo = plan_in_world(problem, &(wefft_halo){.width = {2}, .side = side});
        expect(have_same_run(box, wefft_plan_box(transpose, side)), "a transpose has other boxes");
        expect(halo && have_same_run(box, wefft_halo_interior(halo, NULL)),
               "a halo has other boxes");
        wefft_plan_destroy(halo);
    }
    wefft_plan_destroy(transform);
    wefft_plan_destroy(transpose);
}

static void batch_in_place_needs_no_copy(void) {
    wefft_problem problem = line_of(1 << 16, WEFFT_C128);
    problem.in_place = true;
    problem.batch = 256;
    wefft_plan *plan = plan_trial(MPI_COMM_SELF, &(trial){.problem = problem});
    double arrays = plan ? workspace_in_arrays(MPI_COMM_SELF, plan) : 0;
    expect(arrays < 0.25, "the workspace is %.2f arrays", arrays);
    wefft_plan_destroy(plan);
    problem.batch = 3;
    check_trial(&(trial){.problem = problem, .ranks = 1});
}

static void tuned_line_is_right(void) {
    const tuned_plan *made = tune(MPI_COMM_WORLD, (trial){.problem = line_of(1 << 16, WEFFT_F32)},
                                  FROM_PROGRAM, "effort=patient");
    expect(size_of(MPI_COMM_WORLD) == 1 || made->boxes[WEFFT_IN].count[0] < 1 << 16,
           "the tuner has left the line on one rank");
}

const test split_line_tests[] = {
    {"random_lines", random_lines},
    {"every_transport", every_transport},
    {"longest_chain", longest_chain},
    {"same_bits", same_bits},
    {"same_bits_in_a_batch", same_bits_in_a_batch},
    {"ranks_have_even_shares", ranks_have_even_shares},
    {"other_lines_stay_on_one_rank", other_lines_stay_on_one_rank},
    {"few_ranks_leave_short_lines_on_one", few_ranks_leave_short_lines_on_one},
    {"whole_line_on_rank_0_stays_there", whole_line_on_rank_0_stays_there},
    {"transposes_and_halos_have_its_boxes", transposes_and_halos_have_its_boxes},
    {"batch_in_place_needs_no_copy", batch_in_place_needs_no_copy},
    {"tuned_line_is_right", tuned_line_is_right},
    {0}};
