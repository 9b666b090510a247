/* A model of the copy kernel's time. A multiprocessor is held up by memory's bandwidth, by its
 * latency when too few bytes are in flight, or by the instructions that it issues. */
#include "cuda/launch_model.h"

#include "core/sizes.h"

#include <math.h>

enum { BANK_ROW_BYTES = 128, RESERVED_SHARED_BYTES = 1024 };
/* The shapes that are ranked: 7 widths, 7 heights and 5 thread counts. */
enum { LEAST_SIDE = 4, MOST_SIDE = 256, LEAST_THREADS = 64, MOST_SHAPES = 7 * 7 * 5 };

/* For one multiprocessor of an H100. Only their ratios matter. */
static const double BYTES_PER_CYCLE = 13;
static const double LATENCY_CYCLES = 900;    /* of a block's loads, under load */
static const double BLOCK_CYCLES = 60;       /* between the starts of two blocks */
static const double WARP_CYCLES = 30;        /* to find a tile */
static const double ACCESS_CYCLES = 4;       /* for a warp to load and store a unit each */
static const double ROW_OVERHEAD_BYTES = 12; /* that short rows cost in DRAM */
static const double BOTTLENECK_POWER = 4;    /* the larger, the more the worst limit alone counts */

static bool is_same_kind(const wf_copy_load *one, const wf_copy_load *other) {
    const wf_copy_face *a = &one->face, *b = &other->face;
    return a->element_bytes == b->element_bytes && a->unit_bytes == b->unit_bytes &&
           a->transposes == b->transposes && a->count[0] == b->count[0] &&
           a->count[1] == b->count[1] && one->is_aligned == other->is_aligned;
}

static double bytes_of(const wf_copy_load *load) {
    return load->faces * (double)load->face.count[0] * (double)load->face.count[1] *
           load->face.unit_bytes;
}

void wf_workload_add(wf_workload *workload, const wf_copy_load *load) {
    workload->widest_element_bytes =
        (int)wf_max(workload->widest_element_bytes, load->face.element_bytes);
    wf_copy_load *smallest = workload->loads;
    for (wf_copy_load *held = workload->loads; held < workload->loads + workload->count; held++) {
        if (is_same_kind(held, load)) {
            held->faces += load->faces;
            held->launches += load->launches;
            return;
        }
        if (bytes_of(held) < bytes_of(smallest))
            smallest = held;
    }
    if (workload->count < WF_MOST_LOADS)
        workload->loads[workload->count++] = *load;
    else if (bytes_of(smallest) < bytes_of(load))
        *smallest = *load;
}

static int resident_blocks(const wf_gpu_limits *gpu, int threads, int tile_bytes,
                           const wf_copy_face *face) {
    int64_t units = wf_max(1, tile_bytes / face->unit_bytes / threads);
    int64_t registers = wf_min(255, wf_round_up(24 + units * (face->unit_bytes / 4 + 1), 8));
    int shared_bytes = wf_tile_shared_bytes(tile_bytes, face->transposes) + RESERVED_SHARED_BYTES;
    int64_t blocks = wf_min(gpu->blocks, gpu->threads / threads);
    blocks = wf_min(blocks, gpu->registers / (registers * threads));
    return (int)wf_max(1, wf_min(blocks, gpu->shared_bytes / shared_bytes));
}

/* Shared memory serves 128 bytes of a warp's at a time. Rows are read without conflict; this
 * follows the first threads as they write a column, at the places that the kernel's `slot` gives.
 */
static double bank_conflicts(wf_tile tile, int unit_bytes) {
    int together = BANK_ROW_BYTES / unit_bytes, uses[WF_WARP] = {0}, most = 1;
    for (int thread = 0; thread < together; thread++) {
        int x = thread >> tile.height_log2, y = thread & ((1 << tile.height_log2) - 1);
        int index = (y << tile.width_log2) + x;
        int bank = (index + (index >> wf_max(tile.width_log2, 5))) % together;
        most = (int)wf_max(most, ++uses[bank]);
    }
    return (most + 1) / 2.0;
}

/* Of a side that is accessed in rows of so many bytes. */
static double row_traffic(int64_t bytes, bool is_aligned) {
    double moved = is_aligned ? (double)wf_round_up(bytes, WF_SECTOR_BYTES)
                              : (double)bytes + WF_SECTOR_BYTES / 2.0;
    return (moved + ROW_OVERHEAD_BYTES) / (double)bytes;
}

static double blend(double one, double other) {
    return pow(pow(one, BOTTLENECK_POWER) + pow(other, BOTTLENECK_POWER), 1 / BOTTLENECK_POWER);
}

wf_launch_estimate wf_estimate_launch(const wf_gpu_limits *gpu, wf_launch_shape shape,
                                      const wf_copy_load *load) {
    const wf_copy_face *face = &load->face;
    wf_tile tile = wf_choose_tile(shape, face);
    int64_t width = (int64_t)1 << tile.width_log2, height = (int64_t)1 << tile.height_log2;
    int tile_bytes = (int)(width * height) * face->unit_bytes;
    double tiles = load->faces * (double)wf_divide_up(face->count[0], width) *
                   (double)wf_divide_up(face->count[1], height);
    int64_t written = wf_min(width, face->count[0]) * face->unit_bytes;
    int64_t read = face->transposes ? wf_min(height, face->count[1]) * face->unit_bytes : written;
    wf_launch_estimate estimate = {
        .resident_blocks = resident_blocks(gpu, shape.threads, tile_bytes, face),
        .fill = bytes_of(load) / (tiles * tile_bytes),
        .conflicts = face->transposes ? bank_conflicts(tile, face->unit_bytes) : 1,
        .traffic =
            (row_traffic(read, load->is_aligned) + row_traffic(written, load->is_aligned)) / 2};

    /* The cycles of one block, by each limit. */
    double memory = 2 * tile_bytes * estimate.fill * estimate.traffic / BYTES_PER_CYCLE;
    double accesses = (double)wf_max(width * height, shape.threads) / WF_WARP;
    double turning = face->transposes ? 2.0 * tile_bytes / BANK_ROW_BYTES * estimate.conflicts : 0;
    double issue = (double)shape.threads / WF_WARP * WARP_CYCLES +
                   accesses * ACCESS_CYCLES * (face->transposes ? 2 : 1) + turning;
    double in_turn = fmax(1, tiles / load->launches / gpu->multiprocessors);
    double latency = (LATENCY_CYCLES + issue) / fmin(estimate.resident_blocks, in_turn);
    double block = blend(blend(memory, latency), blend(issue, BLOCK_CYCLES));
    estimate.cycles = load->launches * (ceil(in_turn) * block + LATENCY_CYCLES);
    return estimate;
}

typedef struct {
    wf_launch_shape shape;
    double cycles;
} ranked_shape;

static bool launches_alike(wf_launch_shape one, wf_launch_shape other,
                           const wf_workload *workload) {
    for (int i = 0; i < workload->count; i++) {
        wf_tile a = wf_choose_tile(one, &workload->loads[i].face);
        wf_tile b = wf_choose_tile(other, &workload->loads[i].face);
        if (a.width_log2 != b.width_log2 || a.height_log2 != b.height_log2)
            return false;
    }
    return one.threads == other.threads;
}

/* Keeps the list in order. Of shapes that launch alike, the squarer one stands for both. */
static int insert(ranked_shape *list, int count, wf_launch_shape shape, const wf_gpu_limits *gpu,
                  const wf_workload *workload) {
    for (int i = 0; i < count; i++) {
        wf_launch_shape *held = &list[i].shape;
        if (!launches_alike(*held, shape, workload))
            continue;
        if (shape.width + shape.height <= held->width + held->height)
            *held = shape;
        return count;
    }
    ranked_shape entry = {.shape = shape};
    for (int i = 0; i < workload->count; i++)
        entry.cycles += wf_estimate_launch(gpu, shape, &workload->loads[i]).cycles;
    int place = count;
    for (; place > 0 && list[place - 1].cycles > entry.cycles; place--)
        list[place] = list[place - 1];
    list[place] = entry;
    return count + 1;
}

int wf_rank_launch_shapes(const wf_gpu_limits *gpu, const wf_workload *workload,
                          wf_launch_shape *best, int most) {
    ranked_shape list[MOST_SHAPES];
    int count = 0;
    for (int threads = LEAST_THREADS; workload->count && threads <= WF_MOST_THREADS; threads *= 2)
        for (int width = LEAST_SIDE; width <= MOST_SIDE; width *= 2)
            for (int height = LEAST_SIDE; height <= MOST_SIDE; height *= 2) {
                wf_launch_shape shape = {width, height, threads};
                if (wf_launch_shape_works(shape, workload->widest_element_bytes))
                    count = insert(list, count, shape, gpu, workload);
            }
    count = (int)wf_min(count, most);
    for (int i = 0; i < count; i++)
        best[i] = list[i].shape;
    return count;
}
