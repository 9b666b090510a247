/* The plane kernel's tickets, and the runs in which kernels store into other GPUs. Needs no GPU. */
#include "check.h"

#include "core/sizes.h"
#include "cuda/builtin/bounce_engine.h"
#include "cuda/builtin/sweep_chain.h"
#include "planner/planner.h"

enum { MOST_SLICES = 7, MOST_TILES = 6, RANKS = 8 };

/* Every tile has one ticket, and all that it waits for has lower ones. */
static void check_order(wf_ticket_order order) {
    unsigned drawn[2][MOST_SLICES] = {{0}};
    for (unsigned number = 0; number < wf_ticket_count(&order); number++) {
        wf_ticket ticket = wf_ticket_of(&order, number);
        unsigned awaited = 0;
        CHECK(ticket.slice < order.slices && ticket.tile == drawn[ticket.pass][ticket.slice]++);
        if (wf_ticket_awaits(&order, ticket, &awaited))
            CHECK(drawn[!ticket.pass][awaited] == order.tiles[!ticket.pass]);
        else
            CHECK(ticket.pass == 0 && ticket.slice < order.ring);
    }
    for (unsigned beyond = 0; beyond < 40; beyond++)
        CHECK(wf_ticket_of(&order, wf_ticket_count(&order) + beyond).slice >= order.slices);
}

static void check_orders(unsigned slices, unsigned firsts, unsigned seconds) {
    for (unsigned lead = firsts; lead <= slices * firsts; lead++)
        for (unsigned ring = 1; ring <= slices; ring++)
            if (ring == slices || (ring - 1) * firsts >= lead)
                check_order((wf_ticket_order){slices, {firsts, seconds}, lead, ring});
}

static const wf_plane_limits a100 = {108, 163 << 10, 40 << 20}, l40 = {142, 99 << 10, 96 << 20},
                             h100 = {132, 227 << 10, 50 << 20};

/* Of the launches that the builtin engine would make. Returns how many store into peers. */
static int check_runs(const wf_sweep *sweep, const wf_plane_limits *gpu) {
    wf_sweep_launch models[2] = {wf_model_launch(sweep, 0), wf_model_launch(sweep, 1)};
    wf_sweep_launches list = {0};
    size_t scratch_bytes = 0;
    CHECK_OK(sweep->pass_count == 1 ? wf_list_sweep_launches(sweep, sweep->chunks, models, &list)
                                    : wf_list_chain_launches(sweep, sweep->chunks, models, gpu,
                                                             &list, &scratch_bytes));
    int count = 0;
    for (const wf_sweep_launch *launch = list.at; launch < list.at + list.count; launch++) {
        if (!launch->variant.to.is_peer)
            continue;
        bool is_second = launch > list.at && launch[-1].planes.count > 0;
        wf_sweep_tile tile = is_second
                                 ? launch[-1].plane.variant.tiles[1]
                                 : wf_choose_sweep_tile(&launch->variant, gpu->most_shared_bytes);
        CHECK(tile.bytes <= gpu->most_shared_bytes && tile.threads <= 1024);
        int64_t threads = launch->variant.to.is_across ? tile.lines : tile.line_threads;
        CHECK(threads * wf_element_bytes(sweep->target_type) >= 128);
        count++;
    }
    free(list.at);
    return count;
}

/* Returns the number of exchanges that take a bounce buffer, in both directions. */
static int count_bounces(int64_t length, wefft_type type, const char *options,
                         const wf_plane_limits *gpu) {
    wefft_problem problem = {
        3, {length, length, length}, type, .platform = WEFFT_CUDA, .options = options};
    wf_global_plan global;
    CHECK_OK(wf_global_plan_begin(&problem, NULL, &global));
    CHECK_OK(wf_global_plan_complete(&global, RANKS, (wf_given_boxes[2]){{0}, {0}}));
    wf_planner_input input = {&global, *wf_builtin_engine.traits,
                              .view = {wf_global_plan_view(&global, WEFFT_IN, 0),
                                       wf_global_plan_view(&global, WEFFT_OUT, 0)},
                              .direct_count = RANKS,
                              .direct_ranks = (const int[RANKS]){0, 1, 2, 3, 4, 5, 6, 7}};
    int bounces = 0;
    for (int direction = 0; direction < 2; direction++) {
        wf_schedule schedule;
        CHECK_OK(wf_plan_schedule(&input, (wf_job){.direction = direction}, &schedule));
        for (const wf_step *step = schedule.steps; step < schedule.steps + schedule.step_count;
             step++) {
            int64_t bytes = 0;
            CHECK_OK(wf_shortest_peer_run(&step->sweep, gpu->most_shared_bytes, &bytes));
            bounces += bytes < WF_PEER_RUN_BYTES;
            if (bytes >= WF_PEER_RUN_BYTES)
                CHECK((check_runs(&step->sweep, gpu) > 0) == step->is_exchange);
        }
        wf_schedule_free(&schedule);
    }
    return bounces;
}

/* 128 bytes of 1024 lines fit an A100's and an H100's shared memory, and those of 2048 lines none.
 */
static void check_peer_stores(wefft_type type) {
    const wf_plane_limits *gpus[] = {&a100, &l40, &h100};
    for (int i = 0; i < 3; i++)
        for (int64_t length = 256; length <= 2048; length *= 2) {
            bool fits = 128 * length < gpus[i]->most_shared_bytes;
            printf("%d bytes, length %d, type %d\n", gpus[i]->most_shared_bytes, (int)length,
                   (int)type);
            CHECK(count_bounces(length, type, NULL, gpus[i]) == (fits ? 0 : 2));
            count_bounces(length, type, "grid=4x2", gpus[i]);
            count_bounces(3 * length / 2, type, NULL, gpus[i]);
        }
}

int main(void) {
    for (unsigned slices = 1; slices <= MOST_SLICES; slices++)
        for (unsigned tiles = 0; tiles < MOST_TILES * MOST_TILES; tiles++)
            check_orders(slices, 1 + tiles % MOST_TILES, 1 + tiles / MOST_TILES);
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        check_peer_stores(type);
    return EXIT_SUCCESS;
}
