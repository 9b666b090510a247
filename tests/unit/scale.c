/* The planner on thousands of imagined ranks, in nodes. */
#include "core/sizes.h"
#include "planner/balance.h"
#include "planner/cost_model.h"
#include "planner/planner.h"
#include "planner/rounds.h"

#include "imagined_platform.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NODE = 128 };

static const wf_traits traits = {IMAGINED_PLATFORM, .least_chunk_bytes = 64 << 10,
                                 .least_swept_bytes = 1 << 20};

typedef struct {
    wf_global_plan global;
    int ranks, node_size;
    wf_prediction prediction;
} machine;

static machine imagine(const int64_t shape[3], wefft_type type, const char *options, int ranks,
                       int node_size) {
    wefft_problem problem = {3, {shape[0], shape[1], shape[2]}, type, .options = options};
    machine made = {.ranks = ranks, .node_size = node_size};
    assert_int_equal(wf_global_plan_begin(&problem, NULL, &made.global), WEFFT_OK);
    assert_int_equal(wf_global_plan_complete(&made.global, ranks, (wf_given_boxes[2]){{0}, {0}}),
                     WEFFT_OK);
    made.prediction = wf_global_plan_for_nodes(&made.global, &traits, node_size, true);
    return made;
}

static wf_schedule schedule_of(const machine *whole, int rank, wefft_direction direction) {
    int node[LARGEST_NODE];
    for (int i = 0; i < whole->node_size; i++)
        node[i] = rank - rank % whole->node_size + i;
    const wf_global_plan *global = &whole->global;
    wf_planner_input input = {.global = global,
                              .traits = traits,
                              .sends_messages = true,
                              .rank = rank,
                              .view = {wf_global_plan_view(global, WEFFT_IN, rank),
                                       wf_global_plan_view(global, WEFFT_OUT, rank)},
                              .direct_count = whole->node_size,
                              .direct_ranks = node};
    wf_schedule schedule;
    assert_int_equal(wf_plan_schedule(&input, (wf_job){.direction = direction}, &schedule),
                     WEFFT_OK);
    return schedule;
}

/* A sum over the region's elements of a product of random odd weights, one for each index. The sums
 * of some regions add up to that of another only if they hold each of its elements once. */
static uint64_t weight_of(const wf_region *region) {
    uint64_t product = 1;
    for (int d = 0; d < 3; d++) {
        uint64_t sum = 0;
        for (int64_t i = region->start[d]; i < region->start[d] + region->count[d]; i++) {
            uint64_t bits = (uint64_t)(3 * i + d + 1) * 0x9e3779b97f4a7c15U;
            sum += (bits ^ bits >> 31U) * 0xbf58476d1ce4e5b9U | 1U;
        }
        product *= sum;
    }
    return product;
}

/* What one rank is sent in one step, less what it expects. */
typedef struct {
    uint64_t elements, messages;
} balance;

static uint64_t weight_of_message(const wf_view *packed, int64_t bytes, int sender) {
    return weight_of(&packed->region) * (uint64_t)(2 * sender + 1) + (uint64_t)bytes;
}

static void enter_step(const wf_step *step, int rank, balance *ranks) {
    const wf_sweep *sweep = &step->sweep;
    for (int64_t i = 0; i < sweep->piece_count; i++) {
        const wf_piece *piece = &sweep->pieces[i];
        ranks[piece->peer].elements += weight_of(&piece->view.region);
        if (piece->route == WF_ROUTE_MESSAGE)
            ranks[piece->peer].messages += weight_of_message(&piece->view, piece->bytes, rank);
    }
    ranks[rank].elements -= weight_of(&step[1].sweep.source.region);
    for (int64_t i = 0; i < step->receive_count; i++) {
        const wf_receive *each = &step->receives[i];
        if (each->route == WF_ROUTE_MESSAGE)
            ranks[rank].messages -= weight_of_message(&each->packed, each->bytes, each->peer);
    }
}

/* Returns the most messages that one node sends to another in a step. */
static int check_all_ranks(const machine *whole, wefft_direction direction) {
    size_t ranks = (size_t)whole->ranks, nodes = ranks / (size_t)whole->node_size + 1;
    balance *balances = calloc(WF_MOST_DISTRIBUTIONS * ranks, sizeof *balances);
    int *sent = calloc(WF_MOST_DISTRIBUTIONS * nodes, sizeof *sent);
    int most = 0;
    for (int rank = 0; rank < whole->ranks; rank++) {
        wf_schedule schedule = schedule_of(whole, rank, direction);
        if (rank % whole->node_size == 0)
            memset(sent, 0, WF_MOST_DISTRIBUTIONS * nodes * sizeof *sent);
        for (int i = 0; i + 1 < schedule.step_count; i++) {
            const wf_sweep *sweep = &schedule.steps[i].sweep;
            enter_step(&schedule.steps[i], rank, &balances[(size_t)i * ranks]);
            for (int64_t j = 0; j < sweep->piece_count; j++)
                if (sweep->pieces[j].route == WF_ROUTE_MESSAGE)
                    most = (int)wf_max(most,
                                       ++sent[(size_t)i * nodes +
                                              (size_t)(sweep->pieces[j].peer / whole->node_size)]);
        }
        wf_schedule_free(&schedule);
    }
    for (size_t i = 0; i < WF_MOST_DISTRIBUTIONS * ranks; i++)
        assert_true(balances[i].elements == 0 && balances[i].messages == 0);
    free(balances);
    free(sent);
    return most;
}

static void every_element_is_sent_once(void **state) {
    (void)state;
    static const int node_sizes[] = {1, 4, 6, 8, 12, 16};
    uint64_t seed = 11;
    for (int trial = 0; trial < 10; trial++) {
        int node_size = node_sizes[draw(&seed, 6)];
        int ranks = (1000 + draw(&seed, 2000)) / 48 * 48 + (trial == 9 ? 5 : 0);
        int64_t shape[] = {20 + draw(&seed, 60), 20 + draw(&seed, 60), 20 + draw(&seed, 60)};
        machine whole = imagine(shape, draw(&seed, 4), trial % 3 ? "combine=on" : "combine=off",
                                ranks, node_size);
        check_all_ranks(&whole, trial % 2);
    }
}

static void small_blocks_make_one_message_for_each_pair_of_nodes(void **state) {
    (void)state;
    static const struct {
        int64_t shape[3];
        const char *grid;
        int ranks, node_size, apart;
    } cases[] = {{{259, 261, 16}, "grid=256", 256, 8, 64},
                 {{130, 131, 133}, "grid=64x16", 1024, 16, 16},
                 {{67, 65, 70}, "grid=32x64", 2048, 8, 64}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        machine whole =
            imagine(cases[i].shape, WEFFT_C128, cases[i].grid, cases[i].ranks, cases[i].node_size);
        assert_int_equal(check_all_ranks(&whole, i % 2), 1);
        whole.global.options.combine = WF_SWITCH_OFF;
        wf_prediction apart =
            wf_global_plan_for_nodes(&whole.global, &traits, whole.node_size, true);
        assert_true(whole.prediction.total < apart.total);
        assert_int_equal(check_all_ranks(&whole, i % 2), cases[i].apart);
    }
}

static void large_blocks_go_straight(void **state) {
    (void)state;
    machine whole = imagine((int64_t[]){16384, 16384, 16384}, WEFFT_F64, "", 131072, 128);
    assert_int_equal(whole.global.decomposition.distribution_count, 3);
}

static int64_t messages_in(const wf_step *step) {
    int64_t count = 0;
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        count += step->sweep.pieces[i].route == WF_ROUTE_MESSAGE;
    return count;
}

/* Rows of pencils that fit a node, and bricks whose last axis is cut within one. */
static void one_exchange_stays_inside_the_nodes(void **state) {
    (void)state;
    static const struct {
        const char *options;
        int ranks, node_size;
    } cases[] = {{"", 4096, 64},
                 {"", 4096, 128},
                 {"grid=2x4x4 slab=off", 32, 4},
                 {"grid=8x8x4 slab=off", 256, 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        machine whole = imagine((int64_t[]){1024, 1024, 1024}, WEFFT_C128, cases[i].options,
                                cases[i].ranks, cases[i].node_size);
        for (int rank = 0; rank < whole.ranks; rank += 13) {
            wf_schedule schedule = schedule_of(&whole, rank, WEFFT_FORWARD);
            assert_true(schedule.steps[0].is_exchange);
            assert_int_equal(messages_in(&schedule.steps[0]), 0);
            wf_schedule_free(&schedule);
        }
    }
}

static void no_peer_is_first_for_two_ranks(void **state) {
    (void)state;
    machine whole = imagine((int64_t[]){64, 64, 64}, WEFFT_C128, "grid=64", 64, 1);
    bool is_first[64] = {false};
    for (int rank = 0; rank < whole.ranks; rank++) {
        wf_schedule schedule = schedule_of(&whole, rank, WEFFT_FORWARD);
        assert_false(is_first[schedule.steps[0].sweep.pieces[0].peer]);
        is_first[schedule.steps[0].sweep.pieces[0].peer] = true;
        wf_schedule_free(&schedule);
    }
}

/* Each of two nodes sends a quarter of the array, and each rank makes 3.5 trips with a half. */
static void the_model_follows_its_rates(void **state) {
    (void)state;
    const int64_t shape[] = {100, 100, 100};
    wf_prediction found =
        imagine(shape, WEFFT_C128, "core_rate=28 link_rate=2 message_time=1000000 chunks=4", 2, 1)
            .prediction;
    assert_float_equal(found.sweeps, 1, 1e-6);
    assert_float_equal(found.wire, 2, 1e-6);
    assert_float_equal(found.messages, 0.0051, 1e-6);
    assert_float_equal(found.total, 0.001 + 2 + (4 / 7.0 + 0.0041) / 4 + 3 / 7.0, 1e-6);
}

/* Slabs on 8 ranks have 7 peers, and the handshake has 3 rounds. A store counts a tenth. */
static void the_model_counts_messages_inside_a_node(void **state) {
    (void)state;
    for (int node_size = 4; node_size <= 8; node_size += 4) {
        machine whole = imagine((int64_t[]){64, 64, 64}, WEFFT_C128,
                                "grid=8 combine=off message_time=1000000000", 8, node_size);
        assert_float_equal(whole.prediction.messages, 3 + (8 - node_size) + 0.1 * node_size, 1e-5);
        wf_prediction sent = wf_global_plan_for_nodes(&whole.global, &traits, node_size, false);
        assert_float_equal(sent.messages, 3 + 7 + 0.1, 1e-5);
    }
}

/* A plan makes no use of such nodes, and neither may the schedule that is printed for them. */
static void unequal_nodes_change_no_grid(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        int grid[] = {1 + draw(&seed, 5), 1 + draw(&seed, 5), 1 + draw(&seed, 5)};
        int ranks = grid[0] * grid[1] * grid[2], node_size = 2 + draw(&seed, 6);
        int64_t shape[] = {1 + draw(&seed, 40), 1 + draw(&seed, 40), 1 + draw(&seed, 40)};
        if (node_size > ranks || ranks % node_size == 0)
            continue;
        char options[32];
        (void)snprintf(options, sizeof options, "grid=%dx%dx%d", grid[0], grid[1], grid[2]);
        machine whole = imagine(shape, WEFFT_C128, options, ranks, node_size);
        const wf_decomposition *found = &whole.global.decomposition;
        wf_decomposition plain = wf_global_decomposition(&whole.global, 0);
        assert_int_equal(found->distribution_count, plain.distribution_count);
        for (int distribution = 0; distribution < plain.distribution_count; distribution++)
            assert_memory_equal(&found->distributions[distribution].layout.grid,
                                &plain.distributions[distribution].layout.grid, sizeof(wf_grid));
    }
}

/* Of all ways to deal `ranks` to at most four of the axes from `axis` on. */
static double least_load(const int64_t *shape, wf_axis_set axes, int *parts, int axis, int ranks,
                         int cuts) {
    if (ranks == 1 || axis == WF_AXES || cuts == 4) {
        wf_grid grid = wf_grid_in_c_order(parts);
        return ranks == 1 ? wf_grid_load(&grid, shape) : INFINITY;
    }
    double least = INFINITY;
    for (int count = wf_has_axis(axes, axis) ? ranks : 1; count >= 1; count--) {
        parts[axis] = count;
        if (ranks % count == 0)
            least = fmin(
                least, least_load(shape, axes, parts, axis + 1, ranks / count, cuts + (count > 1)));
    }
    return least;
}

static void the_bounded_search_finds_the_best_grid(void **state) {
    (void)state;
    static const int rank_counts[] = {2, 12, 97, 360, 1024, 5040};
    static const int64_t lengths[] = {32, 1, 7, 100, 3, 32, 9, 1000, 64, 5, 2};
    for (unsigned number = 0; number < 120; number++) {
        int64_t shape[WF_AXES];
        int parts[WF_AXES], ranks = rank_counts[number % 6];
        for (unsigned d = 0; d < WF_AXES; d++) {
            shape[d] = lengths[number / 6 * (d + 1) % 11];
            parts[d] = 1;
        }
        wf_axis_set axes = 0xffU - number * 37 % 0xffU;
        wf_grid found = wf_balanced_grid(shape, axes, ranks);
        assert_int_equal(wf_grid_size(&found), ranks);
        assert_true(wf_grid_load(&found, shape) == least_load(shape, axes, parts, 0, ranks, 0));
    }
}

/* Slabs of 7 and 8 planes in three rounds. The first takes 3 planes of each, and the last 2. */
static void a_round_numbers_the_planes_of_all_slabs(void **state) {
    (void)state;
    enum { RANKS = 1 << 16, THICKER = 1000 };
    const int64_t shape[WF_AXES] = {7 * RANKS + THICKER, 1, 1, 1, 1, 1, 1, 1, 1};
    wf_grid grid = wf_grid_in_c_order((int[WF_AXES]){RANKS, 1, 1, 1, 1, 1, 1, 1, 1});
    wf_layout layout = wf_layout_of_grid(&grid, RANKS);
    wf_rounds rounds;
    assert_int_equal(wf_find_ranges(&layout, shape, 0, &rounds), WEFFT_OK);
    rounds.batch = 1;
    wf_size_rounds(&rounds, 1, 3);
    wf_region *regions = calloc(RANKS, sizeof *regions);
    assert_non_null(regions);
    for (int round = 0; round < 3; round++) {
        for (int rank = 0; rank < RANKS; rank++)
            regions[rank] = wf_layout_region(&layout, shape, rank);
        wf_region last = wf_in_round(&rounds, &regions[RANKS - 1], round);
        assert_int_equal(wf_all_in_round(&rounds, round, RANKS, regions), WEFFT_OK);
        assert_memory_equal(&last, &regions[RANKS - 1], sizeof last);
        for (int rank = 0, start = 0; rank < RANKS; rank++) {
            int planes = round == 0 || (round == 1 && rank < THICKER) ? 3 : 2;
            assert_int_equal(regions[rank].start[0], start);
            assert_int_equal(regions[rank].count[0], planes);
            start += planes;
        }
    }
    free(regions);
    free(rounds.starts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bounded_search_finds_the_best_grid),
        cmocka_unit_test(a_round_numbers_the_planes_of_all_slabs),
        cmocka_unit_test(every_element_is_sent_once),
        cmocka_unit_test(small_blocks_make_one_message_for_each_pair_of_nodes),
        cmocka_unit_test(large_blocks_go_straight),
        cmocka_unit_test(one_exchange_stays_inside_the_nodes),
        cmocka_unit_test(unequal_nodes_change_no_grid),
        cmocka_unit_test(no_peer_is_first_for_two_ranks),
        cmocka_unit_test(the_model_follows_its_rates),
        cmocka_unit_test(the_model_counts_messages_inside_a_node)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
