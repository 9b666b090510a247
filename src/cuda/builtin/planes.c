/* Fits two passes to the plane kernel. The figures are fitted to an H100 and an H200. */
#include "cuda/builtin/planes.h"

#include "core/sizes.h"
#include "cuda/copy/tiles.h"
#include "platform/line_maps.h"

enum {
    WORK_BYTES = 128,       /* of shared memory, beside the tile */
    LEAST_SLICE_TILES = 16, /* since a slice's last tile may be ragged */
    USUAL_RING = 8,         /* slices, even if that makes them smaller */
    TINY_BYTES = 1 << 20,   /* up to which a launch costs more than idle multiprocessors */
    LEAST_TICKET_THREADS = 128,
    MOST_BLOCK_PLANES = 64
};

/* The planner knows no GPU, and goes by these. */
enum {
    MOST_SHARED_PLANE_BYTES = 136 << 10,
    LEAST_PLANES = 4,
    LONGEST_COLUMN = 1536 /* two blocks hold rows of 64 bytes */
};

/* Slower tiles, by the model's measure, lose more than the spared trip gains. */
static const double least_shared_speed = 0.55, least_l2_speed = 0.7;

/* An array that stays in L2 from kernel to kernel would only pay for the tickets. */
bool wf_outgrows_l2(int64_t bytes, int64_t l2_bytes) {
    return bytes > l2_bytes * 3 / 4;
}

/* Of planes without the fastest axis. Pruned ones would need a ring of such large panels. */
static bool suits_panels(const wf_sweep_candidate *candidate, int64_t l2_bytes) {
    const wf_pass *passes = candidate->passes;
    int64_t element_bytes = wf_element_bytes(wf_type_of(candidate->is_single, true));
    int64_t row_bytes = candidate->row_planes * element_bytes;
    row_bytes = wf_min(row_bytes, row_bytes % 128 ? WF_RAGGED_PANEL_BYTES : 128);
    return !passes[0].modes && !passes[0].points && !passes[1].modes && !passes[1].points &&
           wf_pass_points(passes) <= LONGEST_COLUMN &&
           candidate->plane_bytes / element_bytes * row_bytes <= l2_bytes / WF_L2_OVER_WIDEST_PANEL;
}

/* Bluestein's method is limited by arithmetic, and slow to compile a second time. */
static bool pads_lines(const wf_pass *pass) {
    wf_cuda_stages stages = wf_cuda_stages_of(pass);
    return wf_padded_points(&stages) > stages.points;
}

bool wf_suits_plane_kernel(const wf_sweep_candidate *candidate) {
    const wf_pass *passes = candidate->passes;
    if (candidate->pass_count != 2 || candidate->adds_copy ||
        wf_planes_each(candidate) < LEAST_PLANES ||
        !wf_sweep_kernel_serves(&passes[0], candidate->is_single, WF_LEAST_SHARED_BYTES) ||
        !wf_sweep_kernel_serves(&passes[1], candidate->is_single, WF_LEAST_SHARED_BYTES))
        return false;
    if (!candidate->row_planes && candidate->plane_bytes <= MOST_SHARED_PLANE_BYTES)
        return true;
    int64_t l2_bytes = wf_planned_l2_bytes(candidate);
    return wf_outgrows_l2(candidate->bytes, l2_bytes) && !pads_lines(&passes[0]) &&
           !pads_lines(&passes[1]) && wf_pass_points(&passes[1]) <= LONGEST_COLUMN &&
           (candidate->row_planes ? suits_panels(candidate, l2_bytes)
                                  : candidate->plane_bytes <= l2_bytes / 3);
}

static int scalars_between(const wf_sweep_variant passes[2]) {
    return wf_width_after(&passes[0].pass);
}

/* The first pass's elements are neighbours if its lines are contiguous. An odd number of elements
 * from row to row spreads a column over the banks. */
static void lay_out_plane(const wf_sweep_variant passes[2], const wf_planes *planes,
                          wf_plane_variant *variant) {
    int width = scalars_between(passes), fast = passes[0].from.is_across;
    int64_t counts[2] = {planes->lines[1] / wf_pass_parts(&passes[1].pass),
                         planes->lines[0] / wf_pass_parts(&passes[0].pass)};
    variant->axis_stride[fast] = width;
    variant->axis_stride[!fast] = (int)(counts[fast] | 1) * width;
    variant->plane_stride = variant->axis_stride[!fast] * (int)counts[!fast];
    for (int i = 0; i < 2; i++)
        variant->plane_lines[i] = (int)planes->lines[i];
}

/* As wf_choose_sweep_tiles, but no tiles serve that store short runs into another GPU. */
static double choose_tiles(const wf_sweep_variant passes[2], const wf_block_needs *needs,
                           bool counts_blocks, wf_sweep_tile tiles[2]) {
    wf_sweep_variant even[2] = {passes[0], passes[1]};
    for (int i = 0; i < 2; i++) {
        /* The tiles that share a sector run at the same time, and so fill it in L2. */
        even[i].from.is_ragged = even[i].to.is_ragged = false;
        even[i].lines = counts_blocks ? even[i].lines : 0;
    }
    double speed = wf_choose_sweep_tiles(even, needs, tiles);
    bool has_short_runs = speed > 0 && passes[1].to.is_peer &&
                          wf_stored_run_bytes(&passes[1], &tiles[1]) < WF_PEER_RUN_BYTES;
    return has_short_runs ? 0 : speed;
}

bool wf_plan_shared_planes(const wf_sweep_variant passes[2], const wf_planes *planes,
                           const wf_plane_limits *limits, wf_plane_launch *launch) {
    if (planes->bytes > limits->most_shared_bytes || planes->count > INT32_MAX)
        return false;
    wf_plane_variant tried = {.is_shared = true};
    lay_out_plane(passes, planes, &tried);
    int plane_bytes = tried.plane_stride * (int)wf_scalar_bytes(passes[0].to_type);
    double best = least_shared_speed;
    bool suits = false;
    for (int each = 1; each <= MOST_BLOCK_PLANES; each *= 2) {
        wf_block_needs needs = {{each * tried.plane_lines[0], each * tried.plane_lines[1]},
                                WF_WARP,
                                each * plane_bytes,
                                limits->most_shared_bytes};
        int64_t blocks = wf_divide_up(planes->count, each);
        if (each > 1 &&
            (blocks < 2 * (int64_t)limits->multiprocessors || needs.least_bytes > needs.most_bytes))
            break;
        double speed =
            choose_tiles(passes, &needs, planes->count * planes->bytes > TINY_BYTES, tried.tiles);
        if (speed > best) {
            best = speed;
            suits = true;
            *launch = (wf_plane_launch){.variant = tried, .blocks = blocks};
        }
    }
    return suits;
}

static int64_t tiles_in(const wf_planes *planes, const wf_plane_launch *launch, int pass) {
    return wf_divide_up(launch->slice_planes * planes->lines[pass],
                        launch->variant.tiles[pass].lines);
}

/* The first pass leads by a slice, and by a little more than its share of the resident blocks. */
static bool order_tickets(const wf_planes *planes, int64_t resident, int64_t ring_bytes,
                          wf_plane_launch *launch) {
    int64_t slices = wf_divide_up(planes->count, launch->slice_planes);
    int64_t tiles[2] = {tiles_in(planes, launch, 0), tiles_in(planes, launch, 1)};
    int64_t both = tiles[0] + tiles[1];
    if (wf_max(tiles[0], tiles[1]) > WF_MOST_SLICE_TILES || slices * both > INT32_MAX)
        return false;
    launch->blocks = slices * both;
    int64_t under_way = wf_divide_up(3 * resident * tiles[0], 2 * both);
    int64_t lead = wf_min(tiles[0] + under_way, slices * tiles[0]);
    int64_t ring = wf_min(slices, 1 + wf_divide_up(lead + under_way, tiles[0]));
    ring = ring_bytes ? wf_min(ring, ring_bytes / (launch->slice_planes * planes->bytes)) : slices;
    if (ring < wf_min(2, slices))
        return false;
    if (ring < slices)
        lead = wf_min(lead, wf_max(tiles[0], ring * tiles[0] / 2));
    launch->order = (wf_ticket_order){
        (unsigned)slices, {(unsigned)tiles[0], (unsigned)tiles[1]}, (unsigned)lead, (unsigned)ring};
    return true;
}

bool wf_plan_planes_in_l2(const wf_sweep_variant passes[2], const wf_planes *planes,
                          const wf_plane_limits *limits, int64_t ring_bytes,
                          wf_plane_launch *launch) {
    *launch = (wf_plane_launch){0};
    wf_block_needs needs = {.least_threads = LEAST_TICKET_THREADS,
                            .most_bytes = limits->most_shared_bytes - WORK_BYTES};
    wf_sweep_tile *tiles = launch->variant.tiles;
    if (planes->bytes > limits->l2_bytes / 2)
        return false;
    /* A lone plane is what the panels leave over, and too small for its speed to count. */
    if (choose_tiles(passes, &needs, false, tiles) <= (planes->count > 1 ? least_l2_speed : 0))
        return false;
    launch->variant.streams = planes->count * planes->bytes > limits->l2_bytes / 2;
    for (int i = 0; i < 2; i++)
        launch->slice_planes =
            wf_max(launch->slice_planes,
                   wf_divide_up((int64_t)LEAST_SLICE_TILES * tiles[i].lines, planes->lines[i]));
    launch->slice_planes = wf_min(launch->slice_planes, planes->count);
    if (ring_bytes)
        launch->slice_planes =
            wf_min(launch->slice_planes, wf_max(1, ring_bytes / planes->bytes / USUAL_RING));
    return order_tickets(planes, (int64_t)limits->multiprocessors * tiles->blocks, ring_bytes,
                         launch);
}
