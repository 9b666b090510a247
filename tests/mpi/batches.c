/* Batches that are large enough to go through a plan in several groups of fields. */
#include "groups.h"
#include "trial.h"

#include <string.h>

static void check_groups(MPI_Comm comm, trial wanted, box_style style) {
    wefft_box boxes[2];
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT && style != BOXES_DEFAULT; side++) {
        boxes[side] = draw_box(comm, &wanted.problem, side, style, wanted.seed);
        *(side == WEFFT_IN ? &wanted.problem.in : &wanted.problem.out) = &boxes[side];
    }
    wefft_plan *plan = plan_trial(comm, &wanted);
    if (plan && settings.platform == WEFFT_HOST)
        expect(strstr(report_of(plan), "groups of fields"), "the batch is only one group");
    check_and_destroy_plan(comm, plan, &wanted);
}

/* Between two groups, the peers' workspaces are still in use. */
static void groups_on_every_transport(void) {
    static const char *const further[] = {"", "buffers=library", "chunks=3 wire=f32"};
    int number = 0;
    MPI_Comm comm;
    for (const char *const *name = transport_names(); *name; name++)
        for (int i = 0; i < LENGTH(further); i++, number++) {
            text options = formatted("transport=%s %s", *name, further[i]);
            box_style style = (box_style)((number + number / 4) % 4);
            trial wanted = {
                .problem = {.ndim = 3,
                            .shape = {42, 40, 41},
                            .type = number % 2 ? WEFFT_F64 : WEFFT_C128,
                            .modes = {number % 3 == 1 ? 28 : 0},
                            .batch = (number % 5 ? 8 : 7) + (style == BOXES_INTERLEAVED ? 6 : 0),
                            .options = options.characters},
                .seed = (uint64_t)number,
                .products = number % 4 == 0};
            if (case_is_due() && join_first_ranks(2 + number % 2, &comm))
                check_groups(comm, wanted, style);
        }
}

/* A prime number of small fields still goes in a few groups, of which the last two overlap. */
static void prime_batch(void) {
    int number = 0;
    MPI_Comm comm;
    for (const char *const *name = transport_names(); *name; name++)
        for (int i = 0; i < 2; i++, number++) {
            text options = formatted("transport=%s %s", *name, i ? "buffers=library" : "");
            trial wanted = {.problem = {.ndim = 3,
                                        .shape = {16, 16, 16},
                                        .type = number % 3 ? WEFFT_C128 : WEFFT_F64,
                                        .batch = 67,
                                        .options = options.characters},
                            .seed = (uint64_t)number,
                            .products = number == 0};
            if (!case_is_due() || !join_first_ranks(2, &comm))
                continue;
            wefft_plan *plan = plan_trial(comm, &wanted);
            if (plan && settings.platform == WEFFT_HOST)
                expect(strstr(report_of(plan), number % 3 ? "of 3 groups" : "of 2 groups"),
                       "the groups are not as few as their size allows:\n%s", report_of(plan));
            check_and_destroy_plan(comm, plan, &wanted);
            if (i == 0)
                check_groups(comm, wanted, (box_style)(1 + number / 2 % 3));
        }
}

/* A product meets each field once, even on one array, so its last group is a shorter one. */
static void check_short_group(MPI_Comm comm, const trial *wanted) {
    wefft_plan *plan = plan_trial(comm, wanted);
    if (!plan)
        return;
    check_plan(comm, plan, wanted);
    const char *products = strstr(report_of(plan), "convolve, on rank");
    if (settings.platform == WEFFT_HOST)
        expect(products && strstr(products, "of 2 groups of fields, of which the last"),
               "the products' groups are not as few as their size allows:\n%s", report_of(plan));
    wefft_plan_destroy(plan);
}

static void products_of_a_prime_batch(void) {
    int number = 0;
    MPI_Comm comm;
    for (const char *const *name = transport_names(); *name; name++)
        for (int ranks = number ? 2 : 1; ranks <= 4; ranks *= 2, number++) {
            static const int batches[] = {[1] = 137, [2] = 263, [4] = 541};
            text options = formatted("transport=%s %s", *name, ranks == 4 ? "grid=2x2" : "");
            trial wanted = {.problem = {3,
                                        {8, 8, 8},
                                        WEFFT_C128,
                                        .batch = batches[ranks],
                                        .options = options.characters},
                            .seed = (uint64_t)number,
                            .products = true};
            if (case_is_due() && join_first_ranks(ranks, &comm))
                check_short_group(comm, &wanted);
        }
}

/* A GPU's groups are larger. */
static void large_fields(void) {
    trial wanted = {
        .problem = {.ndim = 3, .shape = {128, 130, 144}, .type = WEFFT_C128, .batch = 5},
        .products = true};
    MPI_Comm comm;
    if (settings.platform == WEFFT_HOST)
        skip_test("on the host, smaller fields make groups too");
    for (int i = 0; i < 3 && settings.platform != WEFFT_HOST; i++) {
        text options = formatted("transport=%s", transport_names()[i / 2]);
        wanted.problem.options = options.characters;
        wanted.products = i == 1;
        if (case_is_due() && join_first_ranks(i ? 2 : 1, &comm))
            check_groups(comm, wanted, BOXES_DEFAULT);
    }
}

/* In place, fields that grow or change their layout could overwrite those that are still to come.
 */
static void in_place(void) {
    for (int number = 0; number < 8; number++) {
        trial wanted = {.problem = {.ndim = 3, .shape = {42, 40, 41}, .batch = 6, .in_place = true},
                        .seed = (uint64_t)number,
                        .ranks = 1 + number / 4,
                        .boxes = {number % 2 ? BOXES_INTERLEAVED : BOXES_DEFAULT,
                                  number / 2 % 2 ? BOXES_INTERLEAVED : BOXES_DEFAULT}};
        if (case_is_due())
            check_trial(&wanted);
    }
}

/* A batch is never cut, so fields that are too small to share out leave ranks idle. */
static void idle_ranks_get_a_hint(void) {
    static const struct {
        wefft_problem problem;
        const char *shape; /* that the hint gives, if there is one */
    } cases[] = {{{1, {256}, .batch = 4096}, "kind none, with the shape 4096x256\n"},
                 {{2, {1, 16}, .batch = 3}, "kind none, with the shape 3x1x16\n"},
                 {{1, {256}, .batch = 1}, NULL},
                 {{2, {16, 16}, .batch = 3}, NULL},
                 {{2, {4096, 256}, .kind = {WEFFT_NONE, WEFFT_FFT}}, NULL}};
    MPI_Comm comm;
    for (int i = 0; i < LENGTH(cases) && join_first_ranks(2, &comm); i++) {
        wefft_plan *plan = plan_trial(comm, &(trial){.problem = cases[i].problem});
        const char *hint = plan ? strstr(report_of(plan), "hint: ") : NULL;
        expect(cases[i].shape ? hint && strstr(hint, cases[i].shape) : !hint, "the report has %s",
               hint ? hint : "no hint");
        wefft_plan_destroy(plan);
    }
}

const test batch_tests[] = {{"groups_on_every_transport", groups_on_every_transport},
                            {"prime_batch", prime_batch},
                            {"products_of_a_prime_batch", products_of_a_prime_batch},
                            {"large_fields", large_fields},
                            {"in_place", in_place},
                            {"idle_ranks_get_a_hint", idle_ranks_get_a_hint},
                            {0}};
