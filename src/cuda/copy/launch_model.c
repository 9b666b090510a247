/* A model of the copy kernel's time. A multiprocessor is held up by memory's bandwidth, by its
 * latency when too few bytes are in flight, or by the instructions that it issues. */
#include "cuda/copy/launch_model.h"

#include "core/sizes.h"

#include <math.h>

enum { BANK_ROW_BYTES = 128, RESERVED_SHARED_BYTES = 1024 };
/* The shapes that are ranked: 7 widths, 7 heights and 5 thread counts. */
enum { LEAST_SIDE = 4, MOST_SIDE = 256, LEAST_THREADS = 64, MOST_SHAPES = 7 * 7 * 5 };

/* For one multiprocessor, and fitted to an H200's times from tests/cuda/shape_times.c. Only their
 * ratios matter. */
static const double BYTES_PER_CYCLE = 18;
static const double LATENCY_CYCLES = 3700; /* of a block's loads and stores, under load */
static const double BLOCK_CYCLES = 90;     /* between the starts of two blocks */
static const double WARP_CYCLES = 62;      /* to find a tile */
static const double ACCESS_CYCLES = 3.5;   /* for a warp to move a unit for each thread */
/* What a row costs beyond its sectors. Part of a sector is read from the cache, where the next tile
 * finds it, but is dear to write. */
static const double READ_ROW_BYTES = 5, WRITTEN_ROW_BYTES = 9.5, RAGGED_WRITE_BYTES = 38;
/* The slowing of memory when the blocks take all shared memory, which the first cache then lacks.
 */
static const double CROWDING = 0.16;
static const double BOTTLENECK_POWER = 7; /* the larger, the more the worst limit alone counts */

static bool is_same_kind(const wf_copy_load *one, const wf_copy_load *other) {
    const wf_copy_face *a = &one->face, *b = &other->face;
    return a->element_bytes == b->element_bytes && a->unit_bytes == b->unit_bytes &&
           a->transposes == b->transposes && a->count[0] == b->count[0] &&
           a->count[1] == b->count[1] && one->reads_whole_sectors == other->reads_whole_sectors &&
           one->writes_whole_sectors == other->writes_whole_sectors;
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
    int64_t registers = wf_min(255, wf_round_up(16 + units * face->unit_bytes / 4, 8));
    int shared_bytes = wf_tile_shared_bytes(tile_bytes, face->transposes) + RESERVED_SHARED_BYTES;
    int64_t blocks = wf_min(gpu->blocks, gpu->threads / threads);
    blocks = wf_min(blocks, gpu->registers / (registers * threads));
    return (int)wf_max(1, wf_min(blocks, gpu->shared_bytes / shared_bytes));
}

/* The neighbouring threads that share a row of the tile, as in the kernel's walk_rows. */
static int row_threads(int threads, int row_log2, int column_log2) {
    return 1 << row_log2 <= threads ? 1 << row_log2 : threads >> column_log2;
}

/* Shared memory serves 128 bytes of a warp's at a time. This follows the first threads, of which
 * `in_line` are neighbours along x or along y, to the places that the kernel's `slot` gives. */
static int bank_passes(wf_tile tile, int unit_bytes, int in_line, bool is_along_y) {
    int together = BANK_ROW_BYTES / unit_bytes, uses[WF_WARP] = {0}, most = 1;
    for (int thread = 0; thread < together; thread++) {
        int along = thread % in_line, across = thread / in_line;
        int index =
            ((is_along_y ? along : across) << tile.width_log2) + (is_along_y ? across : along);
        int bank = (index + (index >> wf_max(tile.width_log2, 5))) % together;
        most = (int)wf_max(most, ++uses[bank]);
    }
    return most;
}

/* Of a side that is accessed in rows of so many bytes. */
static double row_traffic(int64_t bytes, bool has_whole_sectors, double row_bytes,
                          double ragged_bytes) {
    double moved = has_whole_sectors ? (double)wf_round_up(bytes, WF_SECTOR_BYTES)
                                     : (double)bytes + ragged_bytes;
    return (moved + row_bytes) / (double)bytes;
}

/* Fills in the conflicts and the traffic. */
static void estimate_accesses(wf_tile tile, int threads, const wf_copy_load *load,
                              wf_launch_estimate *estimate) {
    const wf_copy_face *face = &load->face;
    int along_x = row_threads(threads, tile.width_log2, tile.height_log2);
    int along_y = row_threads(threads, tile.height_log2, tile.width_log2);
    int64_t written = wf_min(along_x, face->count[0]) * face->unit_bytes;
    int64_t read = face->transposes ? wf_min(along_y, face->count[1]) * face->unit_bytes : written;
    estimate->traffic =
        (row_traffic(read, load->reads_whole_sectors, READ_ROW_BYTES, 0) +
         row_traffic(written, load->writes_whole_sectors, WRITTEN_ROW_BYTES, RAGGED_WRITE_BYTES)) /
        2;
    estimate->conflicts = 1;
    if (face->transposes)
        estimate->conflicts = (bank_passes(tile, face->unit_bytes, along_y, true) +
                               bank_passes(tile, face->unit_bytes, along_x, false)) /
                              2.0;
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
    wf_launch_estimate estimate = {.resident_blocks =
                                       resident_blocks(gpu, shape.threads, tile_bytes, face),
                                   .fill = bytes_of(load) / (tiles * tile_bytes)};
    estimate_accesses(tile, shape.threads, load, &estimate);
    double shared_share = (double)estimate.resident_blocks *
                          wf_tile_shared_bytes(tile_bytes, face->transposes) / gpu->shared_bytes;

    /* The cycles of one block, by each limit. */
    double memory = 2 * tile_bytes * estimate.fill * estimate.traffic / BYTES_PER_CYCLE *
                    (1 + CROWDING * shared_share);
    double accesses = (double)wf_max(width * height, shape.threads) / WF_WARP;
    double turning = face->transposes ? 2.0 * tile_bytes / BANK_ROW_BYTES * estimate.conflicts : 0;
    double issue =
        (double)shape.threads / WF_WARP * WARP_CYCLES + accesses * ACCESS_CYCLES + turning;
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
