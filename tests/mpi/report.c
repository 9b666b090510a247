/* What wefft_plan_report says of each step. */
#include "groups.h"
#include "job.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 4 };

/* Ten planes of 1 KiB go to the ranks as 3, 3, 2 and 2, and each keeps a quarter of its own. */
static trial uneven_slabs(const char *options) {
    return (trial){
        .problem = {.ndim = 3, .shape = {10, 8, 8}, .type = WEFFT_C128, .options = options},
        .keeps_its_options = true};
}

static void expect_in_order(const char *report, const char *const *parts) {
    for (const char *rest = report; *parts && rest; parts++) {
        rest = strstr(rest, *parts);
        expect(rest, "'%s' is not in its place in\n%s", *parts, report);
    }
}

static void bytes_and_imbalance(void) {
    MPI_Comm comm;
    for (int sends = 0; sends < 2 && join_first_ranks(RANKS, &comm); sends++) {
        text options = formatted("grid=4x1 transport=%s", transport_names()[sends]);
        trial wanted = uneven_slabs(options.characters);
        wefft_plan *plan = plan_trial(comm, &wanted);
        if (!plan)
            return;
        bool is_large = rank_in(comm) < 2;
        text moved = formatted("%s %s KiB", sends ? "sends" : "stores", is_large ? "2.25" : "1.50");
        const char *report = report_of(plan);
        expect_in_order(report,
                        (const char *[]){"forward, on rank",
                                         is_large ? "reads 3.00 KiB, imbalance 1.20"
                                                  : "reads 2.00 KiB, imbalance 1.20",
                                         is_large ? "keeps 768 B" : "keeps 512 B", moved.characters,
                                         "reads 2.50 KiB, imbalance 1.00", "backward, on rank",
                                         "reads 2.50 KiB, imbalance 1.00", "keeps",
                                         "imbalance 1.20", "workspace", NULL});
        wefft_plan_destroy(plan);
    }
}

static void host_strategy(void) {
    static const char *const cases[][2] = {{"", "step 1: cached; radices 8, "},
                                           {"cache_size=12000", "step 1: prefetched; radices 8, "},
                                           {"strategy=streamed", "step 1: streamed; radices 8, "},
                                           {"strategy=cached cache_size=256", "step 1: cached"}};
    if (settings.platform != WEFFT_HOST) {
        skip_test("it is about the host's sweeps");
        return;
    }
    for (int i = 0; i < LENGTH(cases); i++) {
        trial wanted = uneven_slabs(cases[i][0]);
        wefft_plan *plan = plan_trial(MPI_COMM_SELF, &wanted);
        if (plan)
            expect_in_order(report_of(plan), (const char *[]){cases[i][1], "backward", NULL});
        check_and_destroy_plan(MPI_COMM_SELF, plan, &wanted);
    }
}

/* Of the numbers after each `label` between two places. */
static double sum_after(const char *from, const char *end, const char *label, int *count) {
    double sum = 0;
    *count = 0;
    for (; (from = strstr(from, label)) && from < end; from++, ++*count)
        sum += strtod(from + strlen(label), NULL);
    return sum;
}

/* The steps lie within the run, whatever the machine's speed. `milliseconds` is 0 without a run. */
static void check_times(const wefft_plan *plan, wefft_direction direction, double milliseconds) {
    const char *report = report_of(plan);
    const char *from = strstr(report, direction == WEFFT_FORWARD ? "forward, " : "backward, ");
    const char *end = strstr(report, direction == WEFFT_FORWARD ? "backward, " : "memory: ");
    int steps = 0, timed = 0, exchanges = 0;
    expect(from && end, "a section is missing in\n%s", report);
    if (from && end) {
        sum_after(from, end, " reads ", &steps);
        double total = sum_after(from, end, "  time ", &timed);
        double waiting = sum_after(from, end, "waiting for peers ", &exchanges);
        if (milliseconds == 0)
            expect(timed == 0, "there are times before any run in\n%s", report);
        else
            expect(timed == steps && exchanges == 1 && total > 0 && waiting <= total &&
                       total <= milliseconds + 0.01,
                   "the times do not fit a run of %.3f ms in\n%s", milliseconds, report);
    }
}

static void times(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    trial wanted = uneven_slabs("grid=4x1");
    wefft_plan *plan = plan_trial(comm, &wanted);
    for (wefft_direction way = WEFFT_FORWARD; plan && way <= WEFFT_BACKWARD; way++) {
        job one;
        check_times(plan, way, 0);
        if (open_job(comm, plan, &wanted, way, &one)) {
            double start = MPI_Wtime();
            expect_ok(run_job(&one), "the run");
            expect_ok(wefft_synchronize(plan), "waiting");
            check_times(plan, way, 1e3 * (MPI_Wtime() - start));
        }
        close_job(&one);
    }
    wefft_plan_destroy(plan);
}

const test report_tests[] = {{"bytes_and_imbalance", bytes_and_imbalance},
                             {"host_strategy", host_strategy},
                             {"times", times},
                             {0}};
