/* memory=low: the workspace's size, and results where the target holds the data on its way. */
#include "chance.h"
#include "groups.h"
#include "job.h"

#include <stdlib.h>
#include <string.h>

static double workspace_with(MPI_Comm comm, wefft_problem problem, const char *options) {
    problem.options = options;
    wefft_plan *plan = plan_trial(comm, &(trial){.problem = problem});
    double arrays = workspace_in_arrays(comm, plan);
    wefft_plan_destroy(plan);
    return arrays;
}

static bool is_for_another_platform(void) {
    if (settings.platform != WEFFT_HOST)
        skip_test("memory=low acts on the host alone");
    return settings.platform != WEFFT_HOST;
}

static void size(void) {
    static const struct {
        int ranks;
        int64_t shape[3];
        const char *options;
        double limit;
    } cases[] = {{1, {256, 256, 256}, "memory=low", 0.15},
                 {2, {256, 256, 256}, "memory=low", 0.15},
                 {3, {250, 243, 130}, "memory=low", 0.15},
                 {4, {256, 256, 256}, "memory=low", 0.15},
                 {4, {256, 256, 256}, "memory=low node_size=2", 0.15},
                 {2, {128, 1024, 1024}, "memory=low", 0.15},
                 {4, {256, 256, 256}, "memory=low grid=2x2", 1.15}};
    for (int number = 0; number < 4 * LENGTH(cases) && !is_for_another_platform(); number++) {
        const int64_t *shape = cases[number / 4].shape;
        wefft_problem problem = {3, {shape[0], shape[1], shape[2]}, .type = number % 4};
        MPI_Comm comm;
        if (!join_first_ranks(cases[number / 4].ranks, &comm))
            continue;
        double arrays = workspace_with(comm, problem, cases[number / 4].options);
        expect(arrays < cases[number / 4].limit, "the workspace is %.3f local arrays", arrays);
    }
}

/* Where the target cannot serve, messages would only add an outbox. */
static void is_never_larger(void) {
    static const wefft_problem problems[] = {
        {3, {64, 64, 64}, .type = WEFFT_C128, .in_place = true, .options = ""},
        {3, {96, 96, 96}, .modes = {64, 64, 64}, .options = ""},
        {3, {8, 8, 8}, .batch = 5, .options = ""},
        {3, {64, 64, 64}, .type = WEFFT_C128, .options = "products=now"}};
    MPI_Comm comm;
    if (is_for_another_platform() || !join_first_ranks(2, &comm))
        return;
    for (int i = 0; i < LENGTH(problems); i++) {
        double usual = workspace_with(comm, problems[i], problems[i].options);
        text options = formatted("%s memory=low", problems[i].options);
        double low = workspace_with(comm, problems[i], options.characters);
        expect(low <= usual, "the workspace grows from %.3f to %.3f local arrays", usual, low);
    }
}

/* Reports and printed schedules have the same lines from "forward" to "memory". */
static void expect_same_steps(const char *printed, const char *report) {
    const char *first = strstr(printed, "forward, "), *end = strstr(printed, "memory: ");
    const char *real = strstr(report, "forward, ");
    expect(first && end && real && strncmp(first, real, (size_t)(end - first)) == 0,
           "the printed schedule is\n%s\nbut the plan is\n%s", printed, report);
}

static void printed_schedule_is_the_plans(void) {
    static const struct {
        int ranks;
        wefft_problem problem;
    } cases[] = {{1, {3, {128, 128, 128}, .options = "memory=low"}},
                 {2, {3, {128, 128, 128}, .options = "memory=low"}},
                 {2, {3, {64, 64, 64}, .type = WEFFT_C128, .options = "memory=low"}},
                 {2, {3, {64, 64, 64}, .in_place = true, .options = "memory=low"}}};
    for (int i = 0; i < LENGTH(cases) && !is_for_another_platform(); i++) {
        MPI_Comm comm;
        if (!join_first_ranks(cases[i].ranks, &comm))
            continue;
        wefft_plan *plan = NULL;
        char *printed = NULL;
        size_t bytes = 0;
        FILE *file = open_memstream(&printed, &bytes);
        expect_ok(wefft_plan_create(comm, &cases[i].problem, &plan), "planning");
        expect_ok(wefft_print_schedule(&cases[i].problem, cases[i].ranks, file), "printing");
        if (fclose(file) == 0 && plan && rank_in(comm) == 0)
            expect_same_steps(printed, report_of(plan));
        free(printed);
        wefft_plan_destroy(plan);
    }
}

static bool cannot_take_the_ring(void) {
    if (is_for_another_platform())
        return true;
    if (*settings.options)
        skip_test("it is about the default transport");
    return *settings.options;
}

/* One node shares its outboxes, unless told not to. */
static void takes_the_ring_on_one_node(void) {
    static const struct {
        const char *options, *transport;
    } cases[] = {{"memory=low", "transport=shared "},
                 {"memory=low transport=shared", "transport=shared "},
                 {"memory=low transport=-shared", "transport=p2p "},
                 {"memory=low node_size=2", "transport=p2p "}};
    MPI_Comm comm;
    if (cannot_take_the_ring() || !join_first_ranks(4, &comm))
        return;
    for (int i = 0; i < LENGTH(cases); i++) {
        trial wanted = {.problem = {3, {256, 96, 96}, WEFFT_C128, .options = cases[i].options}};
        wefft_plan *plan = plan_trial(comm, &wanted);
        expect(strstr(wefft_plan_options(plan), cases[i].transport) &&
                   workspace_in_arrays(comm, plan) < 0.15,
               "the plan has %s", wefft_plan_options(plan));
        wefft_plan_destroy(plan);
    }
}

/* The choice weighs the scratch too, so the cache's size is fixed, and the problem must be large
 * enough for the ring to gain under every vector set. */
static wefft_plan *plan_ring(MPI_Comm comm, trial wanted) {
    text options = formatted("memory=low cache_size=16384 %s", wanted.problem.options);
    wanted.problem.options = options.characters;
    wefft_plan *plan = plan_trial(comm, &wanted);
    expect_ring(plan);
    return plan;
}

/* Ranks without planes or with fewer chunks than others, a batch in several groups, products that
 * are opened later, and memory that the user brings. */
static void ring_with_other_features(void) {
    static const trial trials[] = {
        {.problem = {3, {3, 120, 100}, WEFFT_C128, .options = "grid=4"}},
        {.problem = {3, {41, 3, 50}, WEFFT_C64, .options = "grid=4 chunks=64"}},
        {.problem = {3, {255, 9, 10}, WEFFT_C128, .options = "chunks=64"}, .repeats = 1},
        {.problem = {3, {50, 48, 45}, WEFFT_C128, .batch = 5, .options = "chunks=6"}},
        {.problem = {2, {130, 120}, WEFFT_C128, .options = "chunks=4"},
         .products = true,
         .repeats = 1},
        {.problem = {2, {130, 120}, WEFFT_C64, .options = "chunks=4 workspace=given"},
         .unaligned = true}};
    MPI_Comm comm;
    if (cannot_take_the_ring() || !join_first_ranks(4, &comm))
        return;
    for (int i = 0; i < LENGTH(trials); i++)
        check_and_destroy_plan(comm, plan_ring(comm, trials[i]), &trials[i]);
}

/* Each rank ends the runs in an order of its own. */
static void rings_in_flight(void) {
    enum { STARTED = 3 };
    MPI_Comm comm;
    if (cannot_take_the_ring() || !join_first_ranks(3, &comm))
        return;
    job jobs[STARTED];
    for (int i = 0; i < STARTED; i++) {
        trial wanted = {.problem = {2, {150 + i, 130}, WEFFT_C128, .options = "chunks=7"}};
        if (!open_job(comm, plan_ring(comm, wanted), &wanted, (wefft_direction)(i % 2), &jobs[i]))
            return;
    }
    for (int i = 0; i < STARTED; i++)
        expect_ok(start_job(&jobs[i]), "starting");
    for (int i = 0; i < STARTED; i++)
        expect_ok(wefft_wait(jobs[(i + rank_in(comm)) % STARTED].plan), "waiting");
    for (int i = 0; i < STARTED; i++) {
        check_job(&jobs[i]);
        destroy_job(&jobs[i]);
    }
}

static void tuning_keeps_it_low(void) {
    wefft_problem cube = {3, {96, 96, 96}, .type = WEFFT_C128};
    MPI_Comm comm;
    if (is_for_another_platform() || !join_first_ranks(2, &comm))
        return;
    double by_rule = workspace_with(comm, cube, "memory=low");
    double tuned = workspace_with(comm, cube, "memory=low effort=patient warmup=0 repeats=1");
    expect(tuned <= by_rule, "the workspace grows from %.3f to %.3f local arrays", by_rule, tuned);
}

/* Many planes, short rows and a tiny cache make small arrays take the ways of large ones. */
static void results(void) {
    static const char *const further[] = {"",          "threads=3",         "slab=off",
                                          "wire=f32",  "message_limit=300", "chunks=5",
                                          "chunks=64", "node_size=2"};
    for (uint64_t seed = 0; seed < 96 && !is_for_another_platform(); seed++) {
        chance source = chance_for(seed, 'L');
        text options = formatted("memory=low cache_size=64 %s", further[seed % LENGTH(further)]);
        trial wanted = {.problem = {.ndim = draw_between(&source, 2, 4),
                                    .type = (wefft_type)draw_between(&source, 0, 5) % 4,
                                    .batch = one_in(&source, 8) ? 2 : 0,
                                    .options = options.characters},
                        .seed = seed,
                        .ranks = 1 + (int)(seed / 24),
                        .unaligned = one_in(&source, 2)};
        for (int d = 0; d < wanted.problem.ndim; d++) {
            int64_t length = wanted.problem.shape[d] = draw_between(&source, 2, d ? 14 : 150);
            wanted.problem.modes[d] = one_in(&source, 8) ? draw_between(&source, 1, length) : 0;
            wanted.problem.points[d] = one_in(&source, 8) ? draw_between(&source, 1, length) : 0;
        }
        check_trial(&wanted);
    }
    if (settings.platform == WEFFT_HOST)
        check_trial(&(trial){.problem = {3, {130, 128, 126}, .options = "memory=low"}, .ranks = 2});
}

const test low_memory_tests[] = {{"size", size},
                                 {"is_never_larger", is_never_larger},
                                 {"printed_schedule_is_the_plans", printed_schedule_is_the_plans},
                                 {"takes_the_ring_on_one_node", takes_the_ring_on_one_node},
                                 {"ring_with_other_features", ring_with_other_features},
                                 {"rings_in_flight", rings_in_flight},
                                 {"tuning_keeps_it_low", tuning_keeps_it_low},
                                 {"results", results},
                                 {0}};
