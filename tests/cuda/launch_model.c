/* The rules for launch shapes, and the model that ranks them. Needs no GPU. */
#include "check.h"

#include "cuda/copy/launch_model.h"

enum { MOST = 256 };

static const wf_gpu_limits hopper = {132, 2048, 32, 65536, 228 << 10};

static wf_copy_load transpose(int bytes, int64_t width, int64_t height) {
    return (wf_copy_load){{bytes, bytes, true, {width, height}}, true, true, 512, 1};
}

static wf_launch_estimate estimate(int width, int height, int threads, wf_copy_load load) {
    return wf_estimate_launch(&hopper, (wf_launch_shape){width, height, threads}, &load);
}

static void check_refusal(wf_launch_shape shape, int element_bytes, const char *cause) {
    CHECK(wf_check_launch_shape(shape, element_bytes) == WEFFT_INVALID);
    CHECK(strstr(wefft_error_message(), "launch_shape=") && strstr(wefft_error_message(), cause));
}

static void check_rules(void) {
    for (int bytes = 4; bytes <= 16; bytes *= 2) {
        CHECK_OK(wf_check_launch_shape((wf_launch_shape){0}, bytes));
        for (int side = 1; side < 1000; side *= 8) {
            wf_copy_face face = {bytes, bytes, true, {side, side}};
            CHECK(wf_launch_shape_works(wf_default_launch_shape(&face), bytes));
        }
    }
    CHECK_OK(wf_check_launch_shape((wf_launch_shape){64, 64, 256}, 8));
    check_refusal((wf_launch_shape){64, 64, 256}, 16, "32 KiB");
    check_refusal((wf_launch_shape){24, 32, 256}, 4, "powers of two");
    check_refusal((wf_launch_shape){8, 8, 16}, 4, "32 to 1024");
    check_refusal((wf_launch_shape){64, 64, 2048}, 4, "32 to 1024");
    check_refusal((wf_launch_shape){8, 8, 128}, 4, "each thread");
    check_refusal((wf_launch_shape){64, 64, 32}, 4, "each thread");
    check_refusal((wf_launch_shape){1 << 30, 1 << 30, 256}, 4, "each thread");
}

static bool has_tile(wf_copy_face face, int width_log2, int height_log2) {
    wf_tile tile = wf_choose_tile((wf_launch_shape){64, 16, 256}, &face);
    return tile.width_log2 == width_log2 && tile.height_log2 == height_log2;
}

static void check_tiles(void) {
    CHECK(has_tile((wf_copy_face){8, 8, true, {500, 500}}, 6, 4));
    CHECK(has_tile((wf_copy_face){8, 8, true, {500, 3}}, 8, 2));
    CHECK(has_tile((wf_copy_face){8, 8, true, {7, 500}}, 3, 7));
    CHECK(has_tile((wf_copy_face){4, 16, false, {5000, 500}}, 8, 0));
    CHECK(has_tile((wf_copy_face){4, 16, false, {20, 500}}, 5, 3));
}

static void check_occupancy(void) {
    wf_copy_load load = transpose(4, 512, 512);
    CHECK(estimate(32, 32, 1024, load).resident_blocks == 2); /* by threads */
    CHECK(estimate(8, 8, 32, load).resident_blocks == 32);    /* by blocks */
    wf_gpu_limits cramped = hopper;
    cramped.shared_bytes = 64 << 10;
    CHECK(wf_estimate_launch(&cramped, (wf_launch_shape){64, 64, 256}, &load).resident_blocks == 3);
    cramped = hopper;
    cramped.registers /= 4;
    CHECK(wf_estimate_launch(&cramped, (wf_launch_shape){64, 64, 256}, &load).resident_blocks == 2);
    CHECK(estimate(32, 32, 1024, load).cycles > 1.5 * estimate(32, 32, 128, load).cycles);
}

static void check_conflicts_traffic_and_fill(void) {
    wf_copy_load load = transpose(4, 512, 512);
    CHECK(estimate(32, 32, 256, load).conflicts == 1);
    /* 8 columns of 4: the banks are x + y, so bank 3 takes four passes, and reading takes one. */
    CHECK(estimate(256, 4, 256, load).conflicts == 2.5);
    CHECK(estimate(256, 4, 256, load).traffic > 1.3 * estimate(32, 32, 256, load).traffic);
    CHECK(estimate(256, 4, 256, load).cycles > estimate(32, 32, 256, load).cycles);
    wf_copy_load skewed = load;
    skewed.writes_whole_sectors = false;
    CHECK(estimate(32, 32, 256, skewed).traffic > estimate(32, 32, 256, load).traffic);
    CHECK(estimate(64, 64, 256, load).fill == 1);
    CHECK(estimate(64, 64, 256, transpose(4, 96, 96)).fill == 0.75 * 0.75);
    CHECK(estimate(32, 32, 256, transpose(4, 96, 96)).fill == 1);
}

static void check_workloads(void) {
    wf_workload workload = {0};
    for (int repeat = 0; repeat < 2; repeat++)
        for (int width = 1; width <= WF_MOST_LOADS + 8; width++) {
            wf_copy_load load = transpose(8, (int64_t)1 << width, 2);
            wf_workload_add(&workload, &load);
        }
    CHECK(workload.count == WF_MOST_LOADS && workload.widest_element_bytes == 8);
    for (int i = 0; i < workload.count; i++)
        CHECK(workload.loads[i].face.count[0] > 1 << 8 && workload.loads[i].faces == 1024);
}

static int rank(wf_copy_load load, wf_launch_shape *best, int most) {
    wf_workload workload = {0};
    wf_workload_add(&workload, &load);
    return wf_rank_launch_shapes(&hopper, &workload, best, most);
}

static void check_ranking(void) {
    wf_launch_shape all[MOST], five[5];
    CHECK(wf_rank_launch_shapes(&hopper, &(wf_workload){0}, all, MOST) == 0);
    for (int bytes = 4; bytes <= 16; bytes *= 2) {
        wf_copy_load load = transpose(bytes, 512, 512);
        int count = rank(load, all, MOST);
        CHECK(count > 50 && count < MOST);
        for (int i = 0; i < count; i++)
            CHECK(wf_launch_shape_works(all[i], bytes) &&
                  (i == 0 || wf_estimate_launch(&hopper, all[i - 1], &load).cycles <=
                                 wf_estimate_launch(&hopper, all[i], &load).cycles));
        CHECK(rank(load, five, 5) == 5 && memcmp(five, all, sizeof five) == 0);
        for (int i = 0; i < 5; i++)
            CHECK(five[i].width * bytes >= 64 && five[i].height * bytes >= 64);
    }
    /* A straight copy heeds only the area, so no two of its shapes share area and threads. */
    int count = rank((wf_copy_load){{4, 16, false, {4096, 64}}, true, true, 64, 1}, all, MOST);
    CHECK(count > 5);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            CHECK(all[i].width * all[i].height != all[j].width * all[j].height ||
                  all[i].threads != all[j].threads);
}

int main(void) {
    check_rules();
    check_tiles();
    check_occupancy();
    check_conflicts_traffic_and_fill();
    check_workloads();
    check_ranking();
    return EXIT_SUCCESS;
}
