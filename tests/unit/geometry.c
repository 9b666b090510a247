/* Regions, layouts and the shapes of copies. */
#include "geometry/copy_shape.h"
#include "geometry/layout.h"

#include "unit.h"

#include <stdlib.h>

static void parts_put_the_larger_first(void **state) {
    (void)state;
    static const int64_t starts[] = {0, 3, 6, 8, 10};
    wf_region whole = wf_region_whole((int64_t[WF_AXES]){10, 1, 1, 1, 1, 1, 1, 1, 1});
    for (int i = 0; i < 4; i++) {
        wf_region part = wf_region_part(&whole, 0, 4, i);
        assert_int_equal(part.start[0], starts[i]);
        assert_int_equal(part.count[0], starts[i + 1] - starts[i]);
    }
}

static void owners_are_those_that_a_search_finds(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        int64_t shape[WF_AXES];
        int parts[WF_AXES];
        wf_region region;
        for (int d = 0; d < WF_AXES; d++) {
            shape[d] = d < 3 ? 1 + draw(&seed, 12) : 1;
            parts[d] = d < 3 ? 1 + draw(&seed, 6) : 1;
            region.start[d] = draw(&seed, shape[d]);
            region.count[d] = 1 + draw(&seed, shape[d] - region.start[d]);
        }
        wf_grid grid = wf_grid_in_c_order(parts);
        wf_layout layout = wf_layout_of_grid(&grid, (int)wf_grid_size(&grid));
        int *owners = NULL;
        int count = 0;
        assert_int_equal(wf_layout_owners(&layout, shape, &region, &owners, &count), WEFFT_OK);
        int found = 0;
        for (int rank = 0; rank < layout.ranks; rank++) {
            wf_region theirs = wf_layout_region(&layout, shape, rank);
            wf_region common = wf_region_intersect(&theirs, &region);
            if (wf_region_volume(&common) > 0)
                assert_true(found < count && owners[found++] == rank);
        }
        assert_int_equal(found, count);
        free(owners);
    }
}

static void listed_pencils_resemble_their_grid(void **state) {
    (void)state;
    const int64_t shape[WF_AXES] = {9, 8, 7, 1, 1, 1, 1, 1, 1};
    const wf_grid grid = {{3, 2, 1, 1, 1, 1, 1, 1, 1}, {1, 3, 1, 1, 1, 1, 1, 1, 1}};
    wf_layout regular = wf_layout_of_grid(&grid, 6);
    wf_region regions[6];
    for (int rank = 0; rank < 6; rank++)
        regions[rank] = wf_layout_region(&regular, shape, rank);
    wf_layout listed = wf_layout_of_list(regions, 6, shape);
    assert_memory_equal(&listed.grid, &grid, sizeof grid);
    assert_int_equal(listed.whole, regular.whole);
    assert_true(wf_layout_equal(&listed, &regular, shape));
}

static void copies_merge_contiguous_axes(void **state) {
    (void)state;
    const int64_t count[WF_AXES] = {4, 1, 5, 6, 1, 1, 1, 1, 1};
    const int64_t dense[WF_AXES] = {30, 30, 6, 1, 1, 1, 1, 1, 1};
    const int64_t padded[WF_AXES] = {32, 7, 6, 1, 1, 1, 1, 1, 1};
    wf_copy_shape shape = wf_copy_shape_of(count, dense, dense);
    assert_int_equal(shape.loops, 1);
    assert_int_equal(shape.count[0], 120);
    shape = wf_copy_shape_of(count, dense, padded);
    assert_int_equal(shape.loops, 2);
    assert_int_equal(shape.count[0], 30);
    assert_int_equal(shape.from_stride[1], 30);
    assert_int_equal(shape.to_stride[1], 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_put_the_larger_first),
                                       cmocka_unit_test(owners_are_those_that_a_search_finds),
                                       cmocka_unit_test(listed_pencils_resemble_their_grid),
                                       cmocka_unit_test(copies_merge_contiguous_axes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
