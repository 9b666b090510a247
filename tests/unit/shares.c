/* Dealing work to threads, which here take their turns at random. */
#include "host/shares.h"

#include "unit.h"

enum { MOST_THREADS = 20, MOST_UNITS = 700 };

static void each_unit_is_taken_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        int threads = 1 + draw(&seed, MOST_THREADS);
        int total = draw(&seed, trial % 4 < 2 ? MOST_THREADS : MOST_UNITS);
        _Atomic int64_t claimed = 0;
        wf_sharer sharers[MOST_THREADS];
        for (int i = 0; i < threads; i++)
            sharers[i] = (wf_sharer){i, threads, .claimed = trial % 2 ? &claimed : NULL};
        int takers[MOST_UNITS] = {0};
        for (int left = threads; left > 0;) {
            wf_sharer *next = &sharers[draw(&seed, left)];
            wf_work_range taken;
            if (!wf_take_work(next, total, &taken)) {
                *next = sharers[--left];
                continue;
            }
            assert_true(0 <= taken.begin && taken.begin < taken.end && taken.end <= total);
            for (int64_t unit = taken.begin; unit < taken.end; unit++)
                takers[unit]++;
        }
        for (int unit = 0; unit < total; unit++)
            assert_int_equal(takers[unit], 1);
    }
}

/* A thread of half the others' speed takes half of an even share, and so ends no later. */
static void claims_shrink_from_half_a_share_to_one_unit(void **state) {
    (void)state;
    _Atomic int64_t claimed = 0;
    wf_sharer sharer = {.threads = 16, .claimed = &claimed};
    wf_work_range taken;
    assert_true(wf_take_work(&sharer, 512, &taken));
    assert_int_equal(taken.end, 16);
    while (taken.end < 512)
        assert_true(wf_take_work(&sharer, 512, &taken));
    assert_int_equal(taken.begin, 511);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_unit_is_taken_once),
        cmocka_unit_test(claims_shrink_from_half_a_share_to_one_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
