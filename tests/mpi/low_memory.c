/* memory=low: the workspace's size, and results where the user's arrays hold the data on its way.
 */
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

typedef enum { DEFAULT_BOXES, PADDED_ROWS, SWAPPED_OUTPUT, SLABS_AT_BOTH_ENDS } arrangement;

/* Dense in C order but for the first two axes, which may be swapped, and the last, whose rows have
 * room for `row` elements. */
static wefft_box slab_of(MPI_Comm comm, int ndim, const int64_t *shape, int cut, bool is_swapped,
                         int64_t row) {
    int grid[WEFFT_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
    grid[cut] = size_of(comm);
    wefft_box box = wefft_split(ndim, shape, grid, rank_in(comm));
    int64_t stride = 1;
    for (int i = ndim - 1; i >= 0; i--) {
        int d = is_swapped && i < 2 ? 1 - i : i;
        box.stride[d] = stride;
        stride *= d == ndim - 1 && row ? row : box.count[d] + (box.count[d] == 0);
        box.field_stride = stride;
    }
    return box;
}

static void arrange(MPI_Comm comm, arrangement how, wefft_problem *problem, wefft_box boxes[2]) {
    int64_t shape[WEFFT_MAX_DIMS];
    int ndim = problem->ndim;
    if (how == DEFAULT_BOXES || wefft_problem_output(problem, NULL, shape) != WEFFT_OK)
        return;
    int64_t held[WEFFT_MAX_DIMS];
    for (int d = 0; d < ndim; d++)
        held[d] = problem->points[d] ? problem->points[d] : problem->shape[d];
    int64_t row = is_real(problem->type) ? held[ndim - 1] / 2 * 2 + 2 : 0;
    boxes[WEFFT_IN] = slab_of(comm, ndim, held, 0, false, row);
    boxes[WEFFT_OUT] =
        slab_of(comm, ndim, shape, how != SLABS_AT_BOTH_ENDS, how == SWAPPED_OUTPUT, 0);
    problem->in = &boxes[WEFFT_IN];
    problem->out = &boxes[WEFFT_OUT];
}

/* Each array has 32 MiB a rank or more in single precision, the least that the bound is for. */
static void size(void) {
    static const struct {
        int ranks;
        wefft_problem problem;
        arrangement how;
    } cases[] = {{1, {3, {300, 300, 300}, .options = ""}, DEFAULT_BOXES},
                 {2, {3, {256, 256, 256}, .options = ""}, DEFAULT_BOXES},
                 {3, {3, {250, 343, 310}, .options = ""}, DEFAULT_BOXES},
                 {4, {3, {384, 320, 288}, .options = "node_size=2"}, DEFAULT_BOXES},
                 {4, {3, {384, 320, 288}, .options = "node_size=1"}, PADDED_ROWS},
                 {4, {3, {331, 333, 320}, .options = "grid=2x2"}, DEFAULT_BOXES},
                 {1, {2, {8192, 1100}, .options = ""}, DEFAULT_BOXES},
                 {3, {2, {5000, 5120}, .options = ""}, DEFAULT_BOXES},
                 {3, {3, {200, 211, 208}, .batch = 3, .options = ""}, DEFAULT_BOXES},
                 {2, {3, {32, 32, 64}, .batch = 257, .options = ""}, DEFAULT_BOXES},
                 {3, {3, {296, 301, 288}, .options = ""}, SWAPPED_OUTPUT},
                 {2, {2, {4096, 4100}, .options = ""}, SWAPPED_OUTPUT},
                 {3, {3, {296, 301, 288}, .options = ""}, SLABS_AT_BOTH_ENDS}};
    for (int number = 0; number < 4 * LENGTH(cases); number++) {
        wefft_problem problem = cases[number / 4].problem;
        arrangement how = cases[number / 4].how;
        wefft_box boxes[2];
        MPI_Comm comm;
        problem.type = number % 2 ? WEFFT_F32 : WEFFT_C64;
        problem.in_place = number / 2 % 2;
        /* Padding is no room for the way back to a target of its own. */
        if ((how != DEFAULT_BOXES && !problem.in_place && is_real(problem.type)) ||
            !join_first_ranks(cases[number / 4].ranks, &comm))
            continue;
        arrange(comm, how, &problem, boxes);
        double arrays =
            workspace_with(comm, problem, formatted("memory=low %s", problem.options).characters);
        expect(arrays < 0.15, "the workspace is %.3f local arrays", arrays);
    }
}

/* Rounds gain nothing on small arrays, or beside products. */
static void is_never_larger(void) {
    static const wefft_problem problems[] = {
        {3, {64, 64, 64}, .type = WEFFT_C128, .in_place = true, .options = ""},
        {3, {96, 96, 96}, .modes = {64, 64, 64}, .options = ""},
        {3, {8, 8, 8}, .batch = 5, .options = ""},
        {3, {64, 64, 64}, .type = WEFFT_C128, .options = "products=now"}};
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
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
    for (int i = 0; i < LENGTH(cases); i++) {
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

static wefft_plan *plan_rounds(MPI_Comm comm, trial wanted) {
    text options = formatted("memory=low %s", wanted.problem.options);
    wanted.problem.options = options.characters;
    wanted.keeps_its_options = true;
    wefft_plan *plan = plan_trial(comm, &wanted);
    if (rank_in(comm) == 0)
        expect_rounds(plan);
    return plan;
}

/* Ranks without planes or with fewer than there are rounds, a batch, products that are opened
 * later, and memory that the user brings. */
static void rounds_with_other_features(void) {
    static const trial trials[] = {
        {.problem = {3, {90, 3, 100}, WEFFT_C128, .options = "grid=4 chunks=20"}},
        {.problem = {3, {41, 30, 50}, WEFFT_C64, .in_place = true, .options = "grid=4 chunks=64"}},
        {.problem = {3, {255, 9, 10}, WEFFT_C128, .options = "chunks=64"}, .repeats = 1},
        {.problem = {3, {50, 48, 45}, WEFFT_C128, .batch = 5, .options = "chunks=16"}},
        {.problem = {2, {130, 120}, WEFFT_C128, .options = "chunks=14"},
         .products = true,
         .repeats = 1},
        {.problem = {2, {130, 120}, WEFFT_C64, .options = "chunks=14 workspace=given"},
         .unaligned = true}};
    MPI_Comm comm;
    if (!join_first_ranks(4, &comm))
        return;
    for (int i = 0; i < LENGTH(trials); i++)
        check_and_destroy_plan(comm, plan_rounds(comm, trials[i]), &trials[i]);
}

/* Each rank ends the runs in an order of its own. */
static void rounds_in_flight(void) {
    enum { STARTED = 3 };
    MPI_Comm comm;
    if (!join_first_ranks(3, &comm))
        return;
    job jobs[STARTED];
    for (int i = 0; i < STARTED; i++) {
        trial wanted = {.problem = {2, {150 + i, 130}, WEFFT_C128, .options = "chunks=7"}};
        if (!open_job(comm, plan_rounds(comm, wanted), &wanted, (wefft_direction)(i % 2), &jobs[i]))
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
    if (!join_first_ranks(2, &comm))
        return;
    double by_rule = workspace_with(comm, cube, "memory=low");
    double tuned = workspace_with(comm, cube, "memory=low effort=patient warmup=0 repeats=1");
    expect(tuned <= by_rule, "the workspace grows from %.3f to %.3f local arrays", by_rule, tuned);
}

/* Boxes as programs bring them: a grid, with one order of the axes on all ranks. */
static wefft_box draw_regular_box(chance *source, MPI_Comm comm, const wefft_problem *problem,
                                  const int64_t *shape, int first_cut) {
    int ndim = problem->ndim, grid[WEFFT_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
    int order[WEFFT_MAX_DIMS + 1] = {0, 1, 2, 3, 4};
    draw_grid(source, size_of(comm), draw_between(source, 1, ndim - 1), grid + first_cut);
    if (one_in(source, 3))
        draw_permutation(source, ndim, order);
    int fields_at = one_in(source, 4) ? draw_between(source, 0, ndim) : 0;
    bool has_gaps = one_in(source, 4);
    wefft_box box = wefft_split(ndim, shape, grid, rank_in(comm));
    int64_t stride = 1;
    for (int i = ndim; i >= 0; i--) {
        int d = order[i - (i > fields_at)];
        *(i == fields_at ? &box.field_stride : &box.stride[d]) = stride;
        stride *= i == fields_at ? fields_of(problem) : box.count[d] + (box.count[d] == 0);
        stride += has_gaps ? draw_between(source, 0, 3) : 0;
    }
    return box;
}

static void draw_problem(chance *source, wefft_problem *problem) {
    static const int batches[] = {2, 3, 5, 17, 40};
    problem->ndim = draw_between(source, 2, 4);
    problem->type = (wefft_type)draw_between(source, WEFFT_F64, WEFFT_C64);
    problem->batch = one_in(source, 3) ? batches[draw_between(source, 0, LENGTH(batches) - 1)] : 0;
    problem->in_place = !one_in(source, 3);
    problem->norm = (wefft_norm)draw_between(source, WEFFT_NORM_BACKWARD, WEFFT_NORM_ORTHO);
    bool transposes = one_in(source, 8), is_plain = one_in(source, 2);
    int64_t room = 30000 / fields_of(problem);
    for (int d = 0; d < problem->ndim; d++) {
        int64_t most = d < 2 && problem->batch < 10 ? 60 : 12;
        int64_t length = problem->shape[d] = draw_between(source, 2, room < most ? room + 2 : most);
        room /= length;
        problem->kind[d] = transposes || (!is_plain && one_in(source, 6)) ? WEFFT_NONE : WEFFT_FFT;
        if (problem->kind[d] == WEFFT_NONE || is_plain)
            continue;
        if (one_in(source, 4))
            problem->kind[d] = (wefft_kind)draw_between(source, WEFFT_DCT1, WEFFT_DST4);
        problem->modes[d] = one_in(source, 5) ? draw_between(source, 1, length) : 0;
        problem->points[d] = one_in(source, 5) ? draw_between(source, 1, length) : 0;
    }
}

static text draw_options(chance *source) {
    static const char *const further[] = {"",
                                          "threads=3",
                                          "slab=off",
                                          "wire=f32",
                                          "message_limit=300",
                                          "buffers=library",
                                          "combine=on node_size=2",
                                          "node_size=2",
                                          "workspace=given"};
    const char *const *names = transport_names();
    int count = 0;
    while (names[count])
        count++;
    const char *other = further[draw_between(source, 0, LENGTH(further) - 1)];
    text options = formatted("memory=low chunks=%d %s", draw_between(source, 4, 30), other);
    if (one_in(source, 2) && !strstr(other, "node_size"))
        append(&options, " transport=%s", names[draw_between(source, 0, count - 1)]);
    if (one_in(source, 2)) /* with a tiny cache, small arrays take the paths of large ones */
        append(&options, " cache_size=64");
    return options;
}

/* Returns whether the plan had rounds, or else whether it read its peers' arrays. */
static bool check_random_problem(MPI_Comm comm, uint64_t seed, bool shares_arrays) {
    chance source = chance_for(seed, 'L');
    trial wanted = {.seed = seed, .unaligned = one_in(&source, 2), .may_not_collapse = true};
    wefft_problem *problem = &wanted.problem;
    text options = draw_options(&source);
    if (shares_arrays)
        options = formatted("buffers=library chunks=%d threads=%d cache_size=%d",
                            draw_between(&source, 1, 12), draw_between(&source, 1, 2),
                            64 << draw_between(&source, 0, 14));
    problem->options = options.characters;
    draw_problem(&source, problem);
    int64_t shapes[2][WEFFT_MAX_DIMS];
    wefft_box boxes[2];
    expect_ok(wefft_problem_output(problem, NULL, shapes[WEFFT_OUT]), "the output's shape");
    for (int d = 0; d < problem->ndim; d++)
        shapes[WEFFT_IN][d] = problem->points[d] ? problem->points[d] : problem->shape[d];
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        boxes[side] = draw_regular_box(&source, comm, problem, shapes[side],
                                       (side == WEFFT_OUT) != one_in(&source, 4));
        *(side == WEFFT_IN ? &problem->in : &problem->out) =
            one_in(&source, 2) ? &boxes[side] : NULL;
    }
    if (shares_arrays && !one_in(&source, 3))
        arrange(comm, one_in(&source, 4) ? SWAPPED_OUTPUT : SLABS_AT_BOTH_ENDS, problem, boxes);
    wefft_plan *plan = plan_trial(comm, &wanted);
    bool had_rounds =
        shares_arrays ? plan && strstr(report_of(plan), "from peers' memory") : has_rounds(plan);
    check_and_destroy_plan(comm, plan, &wanted);
    return had_rounds;
}

static void check_random_problems(bool shares_arrays) {
    int count = 0, with_rounds = 0, world = size_of(MPI_COMM_WORLD);
    for (int ranks = 1; ranks <= world; ranks++)
        for (uint64_t seed = settings.seed; seed < settings.seed + (uint64_t)settings.count;
             seed++) {
            MPI_Comm comm;
            if (ranks != 1 + (int)(seed % (uint64_t)world) || !join_first_ranks(ranks, &comm))
                continue;
            count++;
            with_rounds += check_random_problem(comm, seed, shares_arrays);
        }
    if (rank_in(MPI_COMM_WORLD) == 0 && count >= 50)
        expect(5 * with_rounds > count, "only %d of %d plans were of the kind in question",
               with_rounds, count);
}

static void results(void) {
    check_random_problems(false);
}

static bool lacks_shared_arrays(void) {
    bool lacks =
        settings.platform != WEFFT_HOST || *settings.options || size_of(MPI_COMM_WORLD) < 2;
    if (lacks)
        skip_test("it is about the host's default transport, on several ranks");
    return lacks;
}

static void results_on_shared_arrays(void) {
    if (!lacks_shared_arrays())
        check_random_problems(true);
}

static void size_on_shared_arrays(void) {
    MPI_Comm comm;
    for (int number = 0; number < 8 && !lacks_shared_arrays() && join_first_ranks(3, &comm);
         number++) {
        wefft_problem problem = {
            3, {250, 243, 260}, number & 1 ? WEFFT_F64 : WEFFT_C128, .in_place = number & 2};
        wefft_box boxes[2];
        arrange(comm, number & 4 ? SLABS_AT_BOTH_ENDS : DEFAULT_BOXES, &problem, boxes);
        if (problem.in && !problem.in_place)
            problem.in = NULL; /* without padding */
        double arrays = workspace_with(comm, problem, "buffers=library");
        expect(arrays < 0.15, "the workspace is %.3f local arrays", arrays);
    }
}

/* Fused passes would take a further plane of scratch, for which the bound has no room here. */
static void size_of_few_large_planes(void) {
    enum { RANKS = 2, PLANES = 21 };
    wefft_problem problem = {3, {(int64_t)RANKS * PLANES, 600, 600}, WEFFT_C64, .in_place = true};
    MPI_Comm comm;
    if (lacks_shared_arrays() || !join_first_ranks(RANKS, &comm))
        return;
    double planes = PLANES * workspace_with(comm, problem, "memory=low");
    expect(planes < 1.5, "the workspace is %.2f planes", planes);
}

/* These leave the caches, and their lines along axis 0 make bands or are long. */
static void large_results(void) {
    static const struct {
        wefft_problem problem;
        arrangement how;
    } cases[] = {
        {{3, {130, 128, 126}, .options = "memory=low"}, DEFAULT_BOXES},
        {{3, {128, 99, 126}, .in_place = true, .options = "memory=low"}, PADDED_ROWS},
        {{3, {101, 96, 120}, WEFFT_C64, .in_place = true, .options = "memory=low threads=2"},
         SWAPPED_OUTPUT},
        {{3, {96, 101, 120}, .in_place = true, .options = "memory=low"}, SLABS_AT_BOTH_ENDS},
        {{3, {141, 60, 50}, .in_place = true, .options = "memory=low chunks=70 cache_size=16384"},
         PADDED_ROWS},
        {{3, {141, 60, 50}, WEFFT_C128, .options = "memory=low chunks=70 cache_size=16384"},
         DEFAULT_BOXES},
        {{2, {9000, 150}, WEFFT_C128, .in_place = true, .options = "memory=low"}, DEFAULT_BOXES}};
    MPI_Comm comm;
    for (int i = 0; i < LENGTH(cases) && join_first_ranks(2, &comm); i++) {
        trial wanted = {.problem = cases[i].problem};
        wefft_box boxes[2];
        arrange(comm, cases[i].how, &wanted.problem, boxes);
        wefft_plan *plan = plan_trial(comm, &wanted);
        expect_rounds(plan);
        check_and_destroy_plan(comm, plan, &wanted);
    }
}

const test low_memory_tests[] = {{"size", size},
                                 {"is_never_larger", is_never_larger},
                                 {"printed_schedule_is_the_plans", printed_schedule_is_the_plans},
                                 {"rounds_with_other_features", rounds_with_other_features},
                                 {"rounds_in_flight", rounds_in_flight},
                                 {"tuning_keeps_it_low", tuning_keeps_it_low},
                                 {"results", results},
                                 {"results_on_shared_arrays", results_on_shared_arrays},
                                 {"size_on_shared_arrays", size_on_shared_arrays},
                                 {"size_of_few_large_planes", size_of_few_large_planes},
                                 {"large_results", large_results},
                                 {0}};
