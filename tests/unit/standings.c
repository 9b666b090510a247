/* The tuner's final, on imagined timings. */
#include "tuner/ranking.h"

#include "unit.h"

enum { ITERATIONS = 7, ENTRANTS = 2, FINALS = 2000 };

typedef struct {
    bool keeps_default;
    int iterations;
} verdict;

static wf_trials trials;

/* All had the same time before the final. */
static void enter_equals(int count) {
    trials.count = count;
    for (int i = 0; i < count; i++)
        trials.candidates[i] = (wf_candidate){.keeps_boxes = true, .is_in = true, .seconds = 1};
}

/* The default's trials come first. */
static verdict judge(const double times[ENTRANTS][ITERATIONS]) {
    enter_equals(ENTRANTS);
    wf_choose_finalists(&trials);
    int iteration = 0;
    for (; iteration < ITERATIONS && wf_thin_out(&trials); iteration++)
        wf_record_iteration(&trials, (double[]){times[0][iteration], times[1][iteration]});
    return (verdict){wf_leader(&trials, false) == trials.candidates, iteration};
}

static void two_slow_trials_do_not_end_the_default(void **state) {
    (void)state;
    static const double times[][ITERATIONS] = {{1.6, 1.6, 1, 1, 1, 1, 1},
                                               {1.26, 1.26, 1.26, 1.26, 1.26, 1.26, 1.26}};
    assert_true(judge(times).keeps_default);
}

/* The machine turns slow in the middle of the fourth iteration, and so only one median is fast. */
static void a_change_of_pace_decides_nothing(void **state) {
    (void)state;
    static const double times[][ITERATIONS] = {{1, 1, 1, 1.6, 1.6, 1.6, 1.6},
                                               {1.03, 1.03, 1.03, 1.03, 1.65, 1.65, 1.65}};
    assert_true(judge(times).keeps_default);
}

/* Two others lead by far for three iterations, and keep the final going by their tie. */
static void a_lead_that_does_not_last_wins_nothing(void **state) {
    (void)state;
    enter_equals(3);
    for (int iteration = 0; iteration < ITERATIONS && wf_thin_out(&trials); iteration++) {
        double other = iteration < 3 ? 0.7 : 1.2;
        wf_record_iteration(&trials, (double[]){1, other, other});
    }
    assert_ptr_equal(wf_leader(&trials, false), trials.candidates);
}

static verdict judge_steady(double ratio) {
    return judge((const double[][ITERATIONS]){{1, 1, 1, 1, 1, 1, 1},
                                              {ratio, ratio, ratio, ratio, ratio, ratio, ratio}});
}

static void steady_gains_win_and_large_ones_soon(void **state) {
    (void)state;
    assert_true(judge_steady(0.995).keeps_default);
    assert_false(judge_steady(0.98).keeps_default);
    assert_false(judge_steady(0.7).keeps_default);
    assert_int_equal(judge_steady(0.7).iterations, 3);
    assert_true(judge_steady(1.2).keeps_default);
    assert_int_equal(judge_steady(1.2).iterations, 2);
}

/* Of finals in which every fourth trial takes 1.6 times as long, those that keep the default. */
static int count_kept(double ratio) {
    uint64_t seed = 1;
    int kept = 0;
    for (int i = 0; i < FINALS; i++) {
        double times[ENTRANTS][ITERATIONS];
        for (int iteration = 0; iteration < ITERATIONS; iteration++)
            for (int entrant = 0; entrant < ENTRANTS; entrant++)
                times[entrant][iteration] = (entrant ? ratio : 1) * (draw(&seed, 4) ? 1 : 1.6);
        kept += judge((const double(*)[ITERATIONS])times).keeps_default;
    }
    return kept;
}

static void noise_seldom_misleads(void **state) {
    (void)state;
    assert_in_range(count_kept(1.26), FINALS * 97 / 100, FINALS);
    assert_in_range(count_kept(1 / 1.26), 0, FINALS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_slow_trials_do_not_end_the_default),
                                       cmocka_unit_test(a_change_of_pace_decides_nothing),
                                       cmocka_unit_test(a_lead_that_does_not_last_wins_nothing),
                                       cmocka_unit_test(steady_gains_win_and_large_ones_soon),
                                       cmocka_unit_test(noise_seldom_misleads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
