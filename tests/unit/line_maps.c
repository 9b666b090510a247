/* The structure of the matrices around a pass's complex transform, on which engines rely. */
#include "platform/line_maps.h"

#include "unit.h"

enum { LONGEST = 13, MOST_SCALARS = 8 * LONGEST };

/* Returns how many columns the row has. */
static int check_row(const wf_line_map *map, int64_t row, int64_t columns) {
    const int32_t *column = map->column + row * map->terms;
    int used = 0;
    for (; used < map->terms && column[used] != WF_NO_COLUMN; used++)
        assert_in_range(column[used], used ? column[used - 1] + 1 : 0, columns - 1);
    for (int t = used; t < map->terms; t++) {
        assert_int_equal(column[t], WF_NO_COLUMN);
        assert_true(map->factor[row * map->terms + t] == 0);
    }
    return used;
}

static void check_map(const wf_line_map *map, int64_t rows, int64_t columns, bool is_before) {
    assert_int_equal(map->rows, rows);
    assert_in_range(map->terms, 1, WF_MOST_TERMS);
    assert_in_range(columns, 1, MOST_SCALARS);
    const int32_t *reader[MOST_SCALARS] = {0}; /* by column, the first row that has it */
    int alike[MOST_SCALARS] = {0}, width[MOST_SCALARS] = {0}; /* by a set's first column */
    for (int64_t row = 0; row < rows; row++) {
        const int32_t *column = map->column + row * map->terms;
        int used = check_row(map, row, columns);
        for (int t = 0; t < used; t++) {
            if (!reader[column[t]])
                reader[column[t]] = column;
            assert_memory_equal(reader[column[t]], column, (size_t)map->terms * sizeof *column);
        }
        if (used > 0) {
            alike[column[0]]++;
            width[column[0]] = used;
        }
    }
    for (int64_t first = 0; first < columns; first++) {
        assert_in_range(alike[first], 0, 4);
        assert_true(is_before ? width[first] <= alike[first] : alike[first] <= width[first]);
    }
}

static void check_pass(wf_pass pass, wefft_direction direction) {
    int64_t points = wf_pass_points(&pass);
    if (direction == WEFFT_BACKWARD && pass.kind == WF_REAL_TO_COMPLEX)
        pass.kind = WF_COMPLEX_TO_REAL;
    wf_line_maps maps;
    assert_int_equal(wf_line_maps_make(&pass, direction, &maps), WEFFT_OK);
    assert_int_equal(maps.points, points);
    assert_int_equal(wf_pass_points(&pass), points);
    assert_int_equal(maps.parts, pass.r2r_kind && pass.kind == WF_COMPLEX_LINES ? 2 : 1);
    int64_t from = wf_pass_count(&pass, wf_side_before(direction)) * wf_width_before(&pass);
    int64_t to = wf_pass_count(&pass, wf_side_after(direction)) * wf_width_after(&pass);
    check_map(&maps.before, 2 * points, from / maps.parts, true);
    check_map(&maps.after, to / maps.parts, 2 * points, false);
    wf_line_maps_free(&maps);
}

static void check_every_cut(wf_pass pass) {
    for (pass.length = pass.r2r_kind == WEFFT_DCT1 ? 2 : 1; pass.length <= LONGEST; pass.length++)
        for (pass.points = 0; pass.points < pass.length; pass.points++)
            for (pass.modes = 0; pass.modes < pass.length; pass.modes++) {
                check_pass(pass, WEFFT_FORWARD);
                check_pass(pass, WEFFT_BACKWARD);
            }
}

static void fourier_passes(void **state) {
    (void)state;
    check_every_cut((wf_pass){.kind = WF_COMPLEX_LINES});
    check_every_cut((wf_pass){.kind = WF_REAL_TO_COMPLEX});
}

static void r2r_passes(void **state) {
    (void)state;
    for (wefft_kind kind = WEFFT_DCT1; kind <= WEFFT_DHT; kind++)
        for (int i = 0; i < 4; i++)
            check_every_cut((wf_pass){.kind = i % 2 ? WF_COMPLEX_LINES : WF_REAL_LINES,
                                      .r2r_kind = kind,
                                      .is_orthogonal = i >= 2});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fourier_passes),
                                       cmocka_unit_test(r2r_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
