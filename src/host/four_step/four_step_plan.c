/* Planning a pass over long lines. With size = rows * columns, the first level transforms the
 * columns, twiddles them and stores them transposed; the second transforms the new columns, which
 * leaves natural order. A length without such factors goes through Bluestein's method at a length
 * that has them. */
#include "host/four_step/four_step_parts.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

enum { LEAST_ROWS = 16 };

/* A row batch may take one in so many of the bytes of a line. */
enum { ROW_BATCHES_PER_LINE = 8 };

/* A bundle is this wide, unless that takes more than one in so many of a thread's lines. */
enum { BUNDLE_BYTES = 4 * WF_CACHE_LINE, LINES_PER_BUNDLED_LINE = 16 };

/* Threads share a line where each gets so many points of it, and would have few lines of its own.
 * Where each gets many, the line outgrows their caches, and they lose nothing by sharing any. */
enum { LEAST_SHARED_POINTS = 4096, MANY_SHARED_POINTS = 1 << 17, FEW_LINES = 4 };

/* From here on, a lone line is faster as a matrix than in one lane of the vectors. */
enum { LEAST_LONE_POINTS = 500, WIDEST_FIRST_RADIX = 16 };

/* Whether the Fourier kernel has a first radix that spreads one line over the lanes. */
static bool suits_intraline(const wf_pass *pass) {
    int64_t points = wf_pass_points(pass);
    bool has_radix = false;
    for (int radix = 4; radix <= WIDEST_FIRST_RADIX; radix++)
        has_radix |= points % radix == 0;
    return has_radix && wf_pass_is_plain(pass) && !(wf_pass_is_r2c(pass) && pass->length % 2) &&
           wf_has_small_factors(points, WF_LARGEST_PRIME_RADIX);
}

bool wf_needs_four_step(const wf_pass *pass) {
    int64_t points = wf_pass_points(pass);
    return points > WF_LONGEST_TILE ||
           (pass->is_lone && points >= LEAST_LONE_POINTS && !suits_intraline(pass));
}

int wf_threads_per_line(const wf_pass *pass, const wf_region *region, int threads) {
    int64_t points = wf_pass_points(pass);
    int64_t lines = wf_region_volume(region) / region->count[pass->axis];
    int64_t together = wf_min(threads, points / LEAST_SHARED_POINTS);
    bool gains = lines < (int64_t)FEW_LINES * threads && together >= wf_min(lines, threads);
    return gains || points / threads >= MANY_SHARED_POINTS ? (int)together : 1;
}

static void lay_out_matrix(wf_four_step_pass *pass) {
    int64_t rows = wf_middle_divisor(pass->size);
    int64_t columns = pass->size / rows;
    int64_t per_line = WF_CACHE_LINE / (2 * pass->scalar_bytes);
    wf_region matrix = wf_region_whole((int64_t[WF_AXES]){rows, columns, 1, 1, 1, 1, 1, 1, 1});
    pass->natural = (wf_view){matrix, {columns, 1}};
    pass->transposed = (wf_view){matrix, {1, (wf_divide_up(rows, per_line) | 1) * per_line}};
    pass->result = (wf_view){matrix, {1, rows}};
    if (pass->levels_are_in_place)
        pass->transposed = pass->result = pass->natural;
    pass->line_bytes = (wf_divide_up(pass->size + 1, per_line) | 1) * WF_CACHE_LINE;
}

/* The levels go from the natural matrix to the transposed one, and from there to the result. */
static wf_pass_request level_request(const wf_four_step_pass *pass, int axis) {
    const wf_pass_request *whole = &pass->request;
    bool is_large = pass->line_bytes / pass->threads > whole->cache_bytes / 2;
    bool stores_far = is_large && !pass->levels_are_in_place;
    int64_t row_batch_bytes = pass->line_bytes / ROW_BATCHES_PER_LINE / pass->threads;
    bool ends_pass = axis == 1 && wf_ends_with_levels(pass);
    bool is_ragged = axis == 1 && !pass->levels_are_in_place &&
                     2 * pass->result.stride[1] * pass->scalar_bytes % WF_CACHE_LINE != 0;
    return (wf_pass_request){.pass = {.axis = axis,
                                      .length = pass->natural.region.count[axis],
                                      .twiddle = {axis == 0 ? pass->size : 0, .axis = 1}},
                             .direction =
                                 wf_is_padded(pass) ? WEFFT_FORWARD : pass->maps->direction,
                             .scale = ends_pass ? whole->scale : 1,
                             .kernel = whole->kernel,
                             .format = whole->format,
                             .source = axis == 0 ? pass->natural : pass->transposed,
                             .target = axis == 0 ? pass->transposed : pass->result,
                             .pieces = {.most = ends_pass ? whole->pieces.most : 1,
                                        .ragged_axes = (wf_axis_set)is_ragged << 1},
                             .threads = pass->threads,
                             .cache_bytes = whole->cache_bytes,
                             .panel_bytes = whole->panel_bytes,
                             .most_panel_bytes = wf_is_narrow(&whole->format) ? row_batch_bytes : 0,
                             .has_cache_to_itself = true,
                             .source_is_far = is_large,
                             .target_is_far = stores_far,
                             .prefetches_source = is_large,
                             .prefetches_target = stores_far && axis == 0,
                             .is_nontemporal = stores_far && axis == 1 && whole->is_nontemporal};
}

static wefft_status make_levels(wf_four_step_pass *pass) {
    lay_out_matrix(pass);
    wf_pass_request first = level_request(pass, 0), second = level_request(pass, 1);
    WF_TRY(wf_host_pass_make(&first, &pass->levels[0]));
    return wf_host_pass_make(&second, &pass->levels[1]);
}

static void choose_bundles(wf_four_step_pass *pass, int workers) {
    const wf_pass_request *request = &pass->request;
    const wf_region *region = &request->source.region;
    int axis = request->pass.axis;
    const wf_view *strided = request->source.stride[axis] > 1 ? &request->source : &request->target;
    int fastest = wf_view_order(strided).axis[WF_AXES - 1];
    int64_t lines = wf_region_volume(region) / region->count[axis] / workers;
    pass->bundle_axis = axis == 0;
    pass->bundle_lines = 1;
    if (fastest == axis)
        return;
    pass->bundle_axis = fastest;
    pass->bundle_lines =
        wf_max(1, wf_min(wf_min(region->count[fastest], lines / LINES_PER_BUNDLED_LINE),
                         BUNDLE_BYTES / (2 * pass->scalar_bytes)));
}

static bool splits_well(int64_t points) {
    int64_t rows = wf_middle_divisor(points);
    if (points <= WF_LONGEST_TILE && wf_has_small_factors(points, WF_LARGEST_PRIME_RADIX))
        return true;
    return rows >= LEAST_ROWS &&
           (points / rows <= WF_LONGEST_TILE || wf_has_small_factors(points, WF_LARGEST_RADIX));
}

static void choose_method(wf_four_step_pass *pass) {
    const wf_pass *along = &pass->request.pass;
    bool is_odd_real = (along->r2r_kind || wf_pass_is_r2c(along)) && wf_pass_family(along) != 1 &&
                       along->length % 2 != 0;
    pass->size = pass->points = wf_pass_points(along);
    if (!splits_well(pass->points))
        pass->size = wf_padded_length(2 * pass->points - 1);
    pass->is_mapped = is_odd_real || !wf_pass_is_plain(along);
    pass->levels_are_in_place =
        is_odd_real && !wf_is_padded(pass) && pass->points > WF_LONGEST_TILE;
}

/* In place, one part of a line's result could lie on the source of the other. */
static int64_t slot_bytes(const wf_four_step_pass *pass) {
    const wf_pass *along = &pass->request.pass;
    if (!pass->is_mapped)
        return pass->line_bytes;
    if (pass->bundle_lines == 1 && wf_pass_parts(along) == 1 &&
        !wf_has_axis(pass->request.pieces.cut_axes, along->axis))
        return 0;
    wefft_side before = wf_side_before(pass->request.direction);
    int64_t scalars = wf_max(wf_pass_count(along, before) * wf_width_before(along),
                             wf_pass_count(along, !before) * wf_width_after(along));
    return (wf_divide_up(scalars * pass->scalar_bytes, WF_CACHE_LINE) | 1) * WF_CACHE_LINE;
}

static void lay_out_scratch(wf_four_step_pass *pass) {
    int64_t transposed_bytes =
        2 * pass->natural.region.count[1] * pass->transposed.stride[1] * pass->scalar_bytes;
    int64_t piece_bytes = pass->request.pieces.most * (int64_t)(sizeof(wf_view) + sizeof(void *));
    pass->slot_bytes = slot_bytes(pass);
    pass->level_bytes = wf_round_up(
        wf_max(pass->levels[0].scratch_bytes, pass->levels[1].scratch_bytes), WF_CACHE_LINE);
    pass->entries_offset = pass->bundle_lines * pass->slot_bytes;
    pass->transposed_offset = pass->entries_offset + (pass->is_mapped ? pass->line_bytes : 0);
    pass->pieces_offset =
        pass->transposed_offset + (pass->levels_are_in_place ? 0 : transposed_bytes);
    pass->levels_offset = pass->pieces_offset + wf_round_up(piece_bytes, WF_CACHE_LINE);
}

wefft_status wf_four_step_pass_make(const wf_pass_request *request, int workers,
                                    int threads_per_line, wf_four_step_pass **made) {
    wf_four_step_pass *pass = *made = calloc(1, sizeof *pass);
    if (!pass)
        return wf_out_of_memory("a pass");
    pass->request = *request;
    pass->threads = threads_per_line;
    pass->scalar_bytes = request->format.single ? 4 : 8;
    choose_method(pass);
    WF_TRY(wf_acquire_maps(pass));
    choose_bundles(pass, workers);
    WF_TRY(make_levels(pass));
    lay_out_scratch(pass);
    return wf_is_padded(pass) ? wf_acquire_chirp(pass) : WEFFT_OK;
}

void wf_four_step_pass_free(wf_four_step_pass *pass) {
    if (!pass)
        return;
    for (int i = 0; i < 2; i++) {
        wf_host_pass_free(&pass->levels[i]);
        wf_table_release(pass->references[i]);
    }
    free(pass);
}

int64_t wf_four_step_pass_scratch_bytes(const wf_four_step_pass *pass) {
    return pass->levels_offset + pass->threads * pass->level_bytes;
}
