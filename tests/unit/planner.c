/* The planner, on imagined ranks. */
#include "planner/planner.h"
#include "core/sizes.h"
#include "runner/backends.h"

#include "imagined_platform.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 64 };

static wf_global_plan global_plan_of(wefft_problem problem, int ranks, const wf_region *in,
                                     const wf_region *out) {
    wf_global_plan global;
    wf_given_boxes given[2] = {{in, wf_c_order()}, {out, wf_c_order()}};
    assert_int_equal(wf_global_plan_begin(&problem, NULL, &global), WEFFT_OK);
    assert_int_equal(wf_global_plan_complete(&global, ranks, given), WEFFT_OK);
    return global;
}

static wefft_problem cube(int64_t a, int64_t b, int64_t c) {
    return (wefft_problem){.ndim = 3, .shape = {a, b, c}, .type = WEFFT_C128};
}

static void default_grids_suit_the_shape(void **state) {
    (void)state;
    static const struct {
        int shape[3], ranks, exchanges, in[3], out[3];
    } cases[] = {{{256, 256, 256}, 1, 0, {1, 1, 1}, {1, 1, 1}},
                 {{256, 256, 256}, 12, 1, {12, 1, 1}, {1, 12, 1}},
                 {{256, 256, 256}, 256, 1, {256, 1, 1}, {1, 256, 1}},
                 {{1024, 1024, 8}, 16, 1, {16, 1, 1}, {1, 16, 1}},
                 {{8, 1024, 1024}, 16, 1, {1, 16, 1}, {1, 1, 16}},
                 {{16, 1, 16}, 2, 1, {2, 1, 1}, {1, 1, 2}},
                 {{64, 2, 64}, 16, 1, {16, 1, 1}, {1, 1, 16}},
                 {{90, 10, 96}, 16, 1, {16, 1, 1}, {1, 16, 1}},
                 {{64, 64, 64}, 1024, 2, {32, 32, 1}, {1, 32, 32}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const int *shape = cases[i].shape;
        wf_global_plan global =
            global_plan_of(cube(shape[0], shape[1], shape[2]), cases[i].ranks, NULL, NULL);
        assert_int_equal(global.decomposition.distribution_count - 1, cases[i].exchanges);
        assert_memory_equal(global.layout[WEFFT_IN].grid.parts, cases[i].in, sizeof cases[i].in);
        assert_memory_equal(global.layout[WEFFT_OUT].grid.parts, cases[i].out, sizeof cases[i].out);
    }
}

static void list_regions(const int parts[3], const int64_t shape[WF_AXES], wf_region *regions) {
    wf_grid grid =
        wf_grid_in_c_order((int[WF_AXES]){parts[0], parts[1], parts[2], 1, 1, 1, 1, 1, 1});
    wf_layout layout = wf_layout_of_grid(&grid, (int)wf_grid_size(&grid));
    for (int rank = 0; rank < layout.ranks; rank++)
        regions[rank] = wf_layout_region(&layout, shape, rank);
}

static void given_boxes_get_the_fewest_exchanges(void **state) {
    (void)state;
    static const int64_t shape[WF_AXES] = {64, 64, 64, 1, 1, 1, 1, 1, 1};
    static const struct {
        int in[3], out[3], exchanges;
    } cases[] = {{{8, 1, 1}, {1, 8, 1}, 1}, {{1, 1, 8}, {8, 1, 1}, 1}, {{8, 1, 1}, {8, 1, 1}, 2},
                 {{4, 2, 1}, {1, 1, 8}, 1}, {{1, 4, 2}, {4, 2, 1}, 2}, {{4, 2, 1}, {4, 2, 1}, 2},
                 {{2, 2, 2}, {1, 8, 1}, 2}, {{2, 2, 2}, {2, 2, 2}, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        wf_region in[8], out[8];
        list_regions(cases[i].in, shape, in);
        list_regions(cases[i].out, shape, out);
        wf_global_plan global = global_plan_of(cube(64, 64, 64), 8, in, out);
        assert_int_equal(global.decomposition.distribution_count - 1, cases[i].exchanges);
    }
}

static void plan_rank(const wf_global_plan *global, int rank, int node_size,
                      wefft_direction direction, wf_schedule *schedule) {
    int node[MOST_RANKS];
    for (int i = 0; i < node_size; i++)
        node[i] = rank / node_size * node_size + i;
    wf_planner_input input = {.global = global,
                              .traits = {IMAGINED_PLATFORM, .least_chunk_bytes = 256},
                              .rank = rank,
                              .view = {wf_global_plan_view(global, WEFFT_IN, rank),
                                       wf_global_plan_view(global, WEFFT_OUT, rank)},
                              .direct_count = node_size,
                              .direct_ranks = node};
    assert_int_equal(wf_plan_schedule(&input, (wf_job){.direction = direction}, schedule),
                     WEFFT_OK);
}

/* A pencil has only the peers of its row or column, however many ranks there are. */
static void pencils_exchange_within_rows_and_columns(void **state) {
    (void)state;
    wefft_problem problem = cube(16384, 16384, 16384);
    problem.options = "chunks=1";
    wf_global_plan global = global_plan_of(problem, 131072, NULL, NULL);
    wf_schedule schedule;
    plan_rank(&global, 77777, 1, WEFFT_FORWARD, &schedule);
    assert_int_equal(schedule.step_count, 3);
    assert_int_equal(schedule.steps[0].sweep.piece_count * schedule.steps[1].sweep.piece_count,
                     131072);
    wf_schedule_free(&schedule);
}

static int sweeps_on_the_host(wefft_problem problem, int ranks) {
    const wf_platform *host = NULL;
    assert_int_equal(wf_find_platform(WEFFT_HOST, &host), WEFFT_OK);
    wf_global_plan global = global_plan_of(problem, ranks, NULL, NULL);
    wf_planner_input input = {.global = &global,
                              .traits = host->traits(WF_ENGINE_BUILTIN, 1),
                              .view = {wf_global_plan_view(&global, WEFFT_IN, 0),
                                       wf_global_plan_view(&global, WEFFT_OUT, 0)}};
    wf_schedule schedule;
    assert_int_equal(wf_plan_schedule(&input, (wf_job){.direction = WEFFT_FORWARD}, &schedule),
                     WEFFT_OK);
    int count = schedule.step_count;
    wf_schedule_free(&schedule);
    return count;
}

static void the_hosts_planes_have_the_fastest_axis(void **state) {
    (void)state;
    assert_int_equal(sweeps_on_the_host(cube(128, 128, 256), 1), 2);
    assert_int_equal(sweeps_on_the_host(cube(8, 512, 512), 1), 3); /* too few planes of that size */
    for (int left_out = 0; left_out < 3; left_out++) {
        wefft_problem problem = cube(128, 128, 256);
        for (int d = 0; d < 3; d++)
            problem.kind[d] = d == left_out ? WEFFT_NONE : WEFFT_FFT;
        assert_int_equal(sweeps_on_the_host(problem, 1), left_out == 2 ? 2 : 1);
    }
}

/* The way back begins with axes 0 and 1, and a real target has no room for the spectrum. */
static void a_plane_without_that_axis_spares_a_buffer(void **state) {
    (void)state;
    wefft_problem problem = cube(8, 1024, 1024);
    assert_int_equal(sweeps_on_the_host(problem, 16), 3);
    problem.type = WEFFT_F64;
    assert_int_equal(sweeps_on_the_host(problem, 16), 2);
}

/* The piece lies where the receiver's next sweep reads it, or is the next message that it expects.
 */
static void check_delivery(const wf_piece *piece, int sender, const wf_step *receiving,
                           int64_t *next_receive) {
    const wf_sweep *reader = &receiving[1].sweep;
    wf_view landed = wf_view_narrow(&reader->source, &piece->view.region);
    int64_t offset =
        wf_view_offset(&reader->source, &landed.region) * wf_element_bytes(reader->source_type);
    if (piece->route != WF_ROUTE_MESSAGE) {
        assert_true(wf_view_equal(&piece->view, &landed));
        assert_int_equal(piece->buffer, reader->source_buffer);
        assert_int_equal(piece->offset, offset);
        return;
    }
    while (*next_receive < receiving->receive_count &&
           receiving->receives[*next_receive].peer != sender)
        ++*next_receive;
    assert_true(*next_receive < receiving->receive_count);
    const wf_receive *receive = &receiving->receives[(*next_receive)++];
    assert_true(wf_view_equal(&piece->view, &receive->packed));
    assert_true(wf_view_equal(&landed, &receive->view));
    assert_int_equal(receive->bytes, piece->bytes);
    assert_int_equal(receive->offset, offset);
}

static void check_receiver(const wf_schedule *schedules, int ranks, int step, int receiver) {
    const wf_step *receiving = &schedules[receiver].steps[step];
    wf_axis_order order = wf_c_order();
    wf_view dense = wf_view_dense(&receiving[1].sweep.source.region, &order);
    int64_t volume = wf_region_volume(&dense.region);
    char *times = calloc((size_t)volume + 1, 1);
    for (int sender = 0; sender < ranks; sender++) {
        const wf_sweep *sweep = &schedules[sender].steps[step].sweep;
        int64_t next_receive = 0;
        for (int64_t number = 0; number < sweep->piece_count; number++) {
            const wf_piece *piece = &sweep->pieces[number];
            if (piece->peer != receiver)
                continue;
            check_delivery(piece, sender, receiving, &next_receive);
            const int64_t *count = piece->view.region.count;
            char *first = times + wf_view_offset(&dense, &piece->view.region);
            for (int64_t i = 0; i < count[0] * count[1] * count[2]; i++)
                first[i / count[2] / count[1] * dense.stride[0] +
                      i / count[2] % count[1] * dense.stride[1] + i % count[2]]++;
        }
    }
    assert_int_equal(strspn(times, "\1"), volume);
    free(times);
}

static void every_element_is_delivered_once(void **state) {
    (void)state;
    static const char *const options[] = {"", "slab=off", "chunks=3", "slab=off message_limit=200"};
    uint64_t seed = 7;
    for (int trial = 0; trial < 300; trial++) {
        int ranks = 1 + draw(&seed, MOST_RANKS);
        int node_size = 1 + draw(&seed, 8);
        wefft_direction direction = draw(&seed, 2);
        wefft_problem problem = {.ndim = 3, .type = draw(&seed, 4), .options = options[trial % 4]};
        for (int d = 0; d < 3; d++)
            problem.shape[d] = 1 + draw(&seed, 40);
        wf_global_plan global = global_plan_of(problem, ranks, NULL, NULL);
        wf_schedule schedules[MOST_RANKS] = {{0}};
        for (int rank = 0; rank < ranks; rank++)
            plan_rank(&global, rank, node_size, direction, &schedules[rank]);
        for (int step = 0; step + 1 < schedules[0].step_count; step++)
            for (int rank = 0; rank < ranks; rank++)
                check_receiver(schedules, ranks, step, rank);
        for (int rank = 0; rank < ranks; rank++)
            wf_schedule_free(&schedules[rank]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(default_grids_suit_the_shape),
                                       cmocka_unit_test(given_boxes_get_the_fewest_exchanges),
                                       cmocka_unit_test(pencils_exchange_within_rows_and_columns),
                                       cmocka_unit_test(the_hosts_planes_have_the_fastest_axis),
                                       cmocka_unit_test(a_plane_without_that_axis_spares_a_buffer),
                                       cmocka_unit_test(every_element_is_delivered_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
