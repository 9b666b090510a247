/* Dealing work to threads, which here take their turns at random. */
#include "host/shares.h"
#include "host/sweep/thread_grid.h"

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

/* Of dense complex doubles, with lines along `axis`. Returns the most lines that a thread has. */
static int64_t check_grid(const int64_t counts[3], int axis, int threads) {
    wf_region region =
        wf_region_whole((int64_t[]){counts[0], counts[1], counts[2], 1, 1, 1, 1, 1, 1});
    wf_axis_order order = wf_c_order();
    wf_view view = wf_view_dense(&region, &order);
    wf_thread_grid grid = wf_thread_grid_for(&view, &view, 1U << axis, 16, threads);
    if (grid.shares == 0) { /* only if all lines share their cache lines */
        assert_in_range(wf_region_volume(&region) / counts[axis], 1, 4);
        return wf_region_volume(&region) / counts[axis];
    }
    int64_t total = 0, most = 0;
    for (int share = 0; share < grid.shares; share++) {
        wf_region mine = wf_thread_share(&grid, &region, share);
        int64_t volume = wf_region_volume(&mine);
        assert_int_equal(mine.count[axis], counts[axis]);
        assert_true(volume == 0 || mine.start[2] % 4 == 0);
        for (int earlier = 0; earlier < share; earlier++) {
            wf_region theirs = wf_thread_share(&grid, &region, earlier);
            assert_false(wf_region_meets(&mine, &theirs));
        }
        total += volume;
        most = wf_max(most, volume / counts[axis]);
    }
    assert_int_equal(total, wf_region_volume(&region));
    return most;
}

static void grids_share_all_lines_evenly(void **state) {
    (void)state;
    assert_int_equal(check_grid((int64_t[]){1, 256, 129}, 1, 16), 12);
    assert_int_equal(check_grid((int64_t[]){20, 64, 64}, 1, 16), 80);
    assert_int_equal(check_grid((int64_t[]){27, 4, 1}, 0, 16), 4);
    uint64_t seed = 2;
    for (int trial = 0; trial < 300; trial++)
        check_grid((int64_t[]){2 + draw(&seed, 40), 2 + draw(&seed, 40), 1 + draw(&seed, 40)},
                   trial % 3, 2 + draw(&seed, MOST_THREADS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_unit_is_taken_once), cmocka_unit_test(grids_share_all_lines_evenly),
        cmocka_unit_test(claims_shrink_from_half_a_share_to_one_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
