/* What batches, long lines, pruning and wire=f32 do to the workspace, the messages and the error.
 */
#include "groups.h"
#include "process.h"
#include "tuned_plan.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 4 };

/* Summed over the ranks. */
typedef struct {
    double sent, workspace, input;
} cost;

static double bytes_sent_forward(const wefft_plan *plan) {
    const char *rest = report_of(plan), *end = strstr(rest, "backward, ");
    double bytes = 0;
    while ((rest = strstr(rest + 1, "sends ")) && rest < end) {
        char *unit = NULL;
        double number = strtod(rest + strlen("sends "), &unit);
        bytes += number * (unit[1] == 'K' ? 0x1p10 : unit[1] == 'M' ? 0x1p20 : 1);
    }
    return bytes;
}

static cost cost_of(MPI_Comm comm, wefft_problem problem, const char *options) {
    problem.options = options;
    wefft_plan *plan = plan_trial(comm, &(trial){.problem = problem, .keeps_its_options = true});
    cost total = {0};
    if (plan)
        total = (cost){bytes_sent_forward(plan), (double)wefft_plan_workspace_bytes(plan),
                       (double)wefft_plan_bytes(plan, WEFFT_IN)};
    wefft_plan_destroy(plan);
    MPI_Allreduce(MPI_IN_PLACE, &total, 3, MPI_DOUBLE, MPI_SUM, comm);
    return total;
}

static wefft_problem cube(int64_t length, wefft_type type) {
    return (wefft_problem){.ndim = 3, .shape = {length, length, length}, .type = type};
}

static text by_messages(const char *further) {
    return formatted("transport=%s %s", transport_names()[1], further);
}

/* The report has three digits. */
static void expect_share(double part, double whole, double wanted) {
    expect(part > 0.99 * wanted * whole && part < 1.01 * wanted * whole,
           "%.0f bytes are sent, and not %.3f of %.0f", part, wanted, whole);
}

static void workspace_of_a_batch(void) {
    MPI_Comm comm;
    for (int i = 0; i < 3; i++) {
        if (!join_first_ranks(i ? 2 : 1, &comm))
            continue;
        text options = i == 2 ? by_messages("") : formatted("%s", "");
        wefft_problem problem = cube(128, WEFFT_C128);
        problem.batch = 60;
        cost many = cost_of(comm, problem, options.characters);
        double fields = many.workspace / many.input * (double)problem.batch;
        note("  %s on %d ranks %s: %.2f fields", problem_as_text(&problem).characters,
             size_of(comm), options.characters, fields);
        /* The messages are large enough here without being shared. One field arrives while the
         * last is transformed. A GPU sends larger chunks. */
        expect(fields <= (settings.platform == WEFFT_HOST ? 1.5 + (i == 2) : 2.5),
               "the workspace holds %.2f fields", fields);
    }
}

/* One row goes in and one column comes out, but in between a field is a whole 16 MiB square. */
static void workspace_of_fields_that_swell(void) {
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    wefft_problem problem = {.ndim = 2,
                             .shape = {1024, 1024},
                             .type = WEFFT_C128,
                             .points = {1024, 1},
                             .modes = {1, 1024}};
    double one = cost_of(comm, problem, "").workspace;
    problem.batch = 32;
    double many = cost_of(comm, problem, "").workspace;
    expect(many <= 4.5 * one, "a batch takes %.1f times the workspace of one field", many / one);
}

static bool runs_alone_on_the_host(MPI_Comm *comm) {
    if (settings.platform == WEFFT_HOST)
        return join_first_ranks(1, comm);
    skip_test("it is about the host's memory");
    return false;
}

static double arrays_of(MPI_Comm comm, wefft_problem problem, const char *options) {
    cost found = cost_of(comm, problem, options);
    note("  %s %s: %.2f arrays", problem_as_text(&problem).characters, options,
         found.workspace / found.input);
    return found.workspace / found.input;
}

/* Kind I transforms twice the length, and Bluestein's method twice that of a complex line. */
static void workspace_of_long_lines(void) {
    static const struct {
        wefft_problem problem;
        double arrays;
    } lines[] = {{{1, {1 << 21}, .kind = {WEFFT_DCT2}}, 2},
                 {{1, {1594323}, .kind = {WEFFT_DST3}}, 2},
                 {{1, {1 << 21}, .kind = {WEFFT_DCT4}}, 2},
                 {{1, {(1 << 21) + 1}, .kind = {WEFFT_DCT1}}, 4},
                 {{1, {1 << 21}, .modes = {1 << 20}}, 2},
                 {{1, {1 << 21}, .type = WEFFT_C128, .modes = {1 << 20}}, 2},
                 {{1, {1594323}, .modes = {1 << 20}}, 2},
                 {{1, {1000003}, .type = WEFFT_F64}, 14.6}};
    MPI_Comm comm;
    for (int i = 0; i < LENGTH(lines) && runs_alone_on_the_host(&comm); i++) {
        double arrays = arrays_of(comm, lines[i].problem, "threads=1");
        expect(arrays > 0.9 * lines[i].arrays && arrays < lines[i].arrays + 0.3,
               "the workspace holds %.2f arrays, and not %.1f", arrays, lines[i].arrays);
    }
}

/* Each thread adds only its panels. */
static void threads_share_the_scratch_of_long_lines(void) {
    wefft_problem problem = {2, {4, 1 << 21}, WEFFT_C128, .kind = {WEFFT_NONE, WEFFT_FFT}};
    MPI_Comm comm;
    if (runs_alone_on_the_host(&comm))
        expect(arrays_of(comm, problem, "threads=4") < 1.25 * arrays_of(comm, problem, "threads=1"),
               "the threads have lines of their own");
}

/* Products add one line, on which they work, and no tables. */
static void products_share_the_tables(void) {
    wefft_problem problem = {1, {100003}, .type = WEFFT_C128};
    MPI_Comm comm;
    if (runs_alone_on_the_host(&comm))
        expect(arrays_of(comm, problem, "products=now") < arrays_of(comm, problem, "") + 1.2,
               "the products have tables or scratch of their own");
}

/* What a plan takes from the heap, less what it reports, after one that shares its tables. */
static double unreported_bytes(MPI_Comm comm, trial wanted) {
    wanted.problem.options = "threads=1";
    wanted.keeps_its_options = true;
    wefft_plan *first = plan_trial(comm, &wanted);
    int64_t before = heap_bytes();
    wefft_plan *second = plan_trial(comm, &wanted);
    double bytes = (double)(heap_bytes() - before) - (double)wefft_plan_workspace_bytes(second);
    note("  %s: %.0f KiB unreported", problem_as_text(&wanted.problem).characters, bytes / 1024);
    wefft_plan_destroy(second);
    wefft_plan_destroy(first);
    return bytes;
}

static void small_plans_stay_small(void) {
    MPI_Comm comm;
    if (runs_alone_on_the_host(&comm))
        expect(unreported_bytes(comm, (trial){.problem = cube(8, WEFFT_C128)}) < 80 << 10,
               "a small plan takes 80 KiB or more beyond its workspace");
}

/* It has 9,260 periodic images, whose lists take 20 MiB. */
static void a_wide_halo_reports_its_lists(void) {
    wefft_halo halo = {.width = {40, 40, 40}, .periodic = {true, true, true}};
    MPI_Comm comm;
    if (runs_alone_on_the_host(&comm))
        expect(unreported_bytes(comm, (trial){cube(4, WEFFT_F64), .halo = &halo}) < 8 << 20,
               "the halo takes 8 MiB or more beyond its workspace");
}

/* Slabs exchange once, after two axes. Pencils exchange after the first axis and after the second.
 */
static void zeros_are_not_sent(void) {
    MPI_Comm comm;
    for (int pencils = 0; pencils < 2 && join_first_ranks(RANKS, &comm); pencils++) {
        text options = by_messages(pencils ? "grid=2x2" : "grid=4x1");
        wefft_problem full = cube(48, WEFFT_C128), pruned = full, padded = full;
        for (int d = 0; d < 3; d++) {
            pruned.modes[d] = 32;
            padded.points[d] = 24;
        }
        double all = cost_of(comm, full, options.characters).sent;
        expect_share(cost_of(comm, pruned, options.characters).sent, all,
                     pencils ? (2.0 / 3 + 4.0 / 9) / 2 : 4.0 / 9);
        expect_share(cost_of(comm, padded, options.characters).sent, all,
                     pencils ? (1.0 / 4 + 1.0 / 2) / 2 : 1.0 / 2);
    }
}

static void wire_halves_only_double_transforms(void) {
    MPI_Comm comm;
    for (int number = 0; number < 5 && join_first_ranks(RANKS, &comm); number++) {
        wefft_problem problem = cube(32, (wefft_type)(number % 4));
        for (int d = 0; d < 3 && number == 4; d++)
            problem.kind[d] = WEFFT_NONE;
        expect_share(cost_of(comm, problem, by_messages("grid=2x2 wire=f32").characters).sent,
                     cost_of(comm, problem, by_messages("grid=2x2").characters).sent,
                     is_single(problem.type) || is_bare_transpose(&problem) ? 1 : 0.5);
    }
}

/* Rounding to single precision has a relative error of 2.5e-8, and those of two exchanges add up
 * like noise. One rank exchanges nothing. */
static void error_of_the_wire(void) {
    static const struct {
        int ranks;
        const char *grid;
        double least, most;
    } splits[] = {{1, "", 0, 1e-15}, {4, "grid=4x1", 2e-8, 3e-8}, {4, "grid=2x2", 3e-8, 4.2e-8}};
    for (int number = 0; number < 2 * LENGTH(splits); number++) {
        text options = formatted("wire=f32 transport=%s %s", transport_names()[number % 2],
                                 splits[number / 2].grid);
        trial wanted = {.problem = cube(24, number % 2 ? WEFFT_F64 : WEFFT_C128),
                        .ranks = splits[number / 2].ranks};
        wanted.problem.options = options.characters;
        outcome found = check_trial(&wanted);
        note("  %d ranks, %s: %.2e", wanted.ranks, options.characters, found.results[0].error);
        for (int kind = RUN_FORWARD; kind <= RUN_BACKWARD; kind++)
            expect(rank_in(MPI_COMM_WORLD) > 0 || wanted.ranks > size_of(MPI_COMM_WORLD) ||
                       (found.results[kind].error > splits[number / 2].least &&
                        found.results[kind].error < splits[number / 2].most),
                   "the %s error is %.2e", run_names[kind], found.results[kind].error);
    }
}

static void transposes_and_halos_stay_exact(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("wire=f32 transport=%s", *name);
        trial wanted = {.problem = {.ndim = 2,
                                    .shape = {14, 9},
                                    .kind = {WEFFT_NONE, WEFFT_NONE},
                                    .options = options.characters},
                        .ranks = 3};
        check_trial(&wanted);
        wanted.problem.kind[0] = wanted.problem.kind[1] = WEFFT_FFT;
        wanted.halo = &(wefft_halo){.width = {2, 1}, .periodic = {true, true}};
        check_trial(&wanted);
    }
}

static void not_from_the_environment(void) {
    MPI_Comm comm;
    for (int i = 0; i < 2 && join_first_ranks(2, &comm); i++) {
        const char *word = i ? "products=now" : "wire=f32";
        expect_refusal(comm, try_tuning(comm, small_cube(""), FROM_ENVIRONMENT, word)->status,
                       WEFFT_INVALID, i ? "products|WEFFT_OPTIONS" : "wire|WEFFT_OPTIONS");
    }
}

const test cost_tests[] = {
    {"workspace_of_a_batch", workspace_of_a_batch},
    {"workspace_of_fields_that_swell", workspace_of_fields_that_swell},
    {"workspace_of_long_lines", workspace_of_long_lines},
    {"threads_share_the_scratch_of_long_lines", threads_share_the_scratch_of_long_lines},
    {"products_share_the_tables", products_share_the_tables},
    {"small_plans_stay_small", small_plans_stay_small},
    {"a_wide_halo_reports_its_lists", a_wide_halo_reports_its_lists},
    {"zeros_are_not_sent", zeros_are_not_sent},
    {"wire_halves_only_double_transforms", wire_halves_only_double_transforms},
    {"error_of_the_wire", error_of_the_wire},
    {"transposes_and_halos_stay_exact", transposes_and_halos_stay_exact},
    {"not_from_the_environment", not_from_the_environment},
    {0}};
