/* Planning a pass over long lines. With size = rows * columns, the first level transforms the
 * columns, twiddles them and stores them transposed; the second transforms the new columns, which
 * leaves natural order. A length without such factors goes through Bluestein's method at a length
 * that has them. */
#include "host/long_line.h"

#include "core/error.h"
#include "core/room.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROWS = 16 };

/* A band may take one in so many of the bytes of a line. */
enum { BANDS_PER_LINE = 8 };

/* A bundle is this wide, unless that takes more than one in so many of a thread's lines. */
enum { BUNDLE_BYTES = 4 * WF_CACHE_LINE, LINES_PER_BUNDLED_LINE = 16 };

bool wf_pass_is_long(const wf_pass *pass) {
    return wf_pass_points(pass) > WF_LONGEST_TILE;
}

static void lay_out_matrix(wf_long_pass *pass) {
    int64_t rows = wf_middle_divisor(pass->size);
    int64_t columns = pass->size / rows;
    int64_t per_line = WF_CACHE_LINE / (2 * pass->scalar_bytes);
    wf_region matrix = wf_region_whole((int64_t[WF_AXES]){rows, columns, 1, 1, 1, 1, 1, 1, 1});
    pass->natural = (wf_view){matrix, {columns, 1}};
    pass->transposed = (wf_view){matrix, {1, (wf_divide_up(rows, per_line) | 1) * per_line}};
    pass->result = (wf_view){matrix, {1, rows}};
    pass->line_bytes = (wf_divide_up(pass->size + 1, per_line) | 1) * WF_CACHE_LINE;
    pass->transposed_bytes = 2 * columns * pass->transposed.stride[1] * pass->scalar_bytes;
}

/* The levels go from the natural matrix to the transposed one, and from there to the result. */
static wf_pass_request level_request(const wf_long_pass *pass, int axis) {
    const wf_pass_request *whole = &pass->request;
    bool is_large = pass->line_bytes > 4 * whole->panel_bytes;
    bool ends_pass = axis == 1 && wf_ends_with_levels(pass);
    bool is_ragged =
        axis == 1 && 2 * pass->result.stride[1] * pass->scalar_bytes % WF_CACHE_LINE != 0;
    return (wf_pass_request){
        .pass = {.axis = axis,
                 .length = pass->natural.region.count[axis],
                 .twiddle = {axis == 0 ? pass->size : 0, .axis = 1}},
        .direction = pass->chirp || pass->maps.parts ? WEFFT_FORWARD : whole->direction,
        .scale = ends_pass ? whole->scale : 1,
        .kernel = whole->kernel,
        .format = whole->format,
        .source = axis == 0 ? pass->natural : pass->transposed,
        .target = axis == 0 ? pass->transposed : pass->result,
        .pieces = {.most = ends_pass ? whole->pieces.most : 1,
                   .ragged_axes = (wf_axis_set)is_ragged << 1},
        .cache_bytes = whole->cache_bytes,
        .panel_bytes = whole->panel_bytes,
        .most_panel_bytes = wf_is_narrow(&whole->format) ? pass->line_bytes / BANDS_PER_LINE : 0,
        .has_cache_to_itself = true,
        .source_is_far = is_large,
        .prefetches_source = is_large,
        .prefetches_target = is_large && axis == 0,
        .streams = is_large && axis == 1};
}

static wefft_status make_levels(wf_long_pass *pass) {
    lay_out_matrix(pass);
    wf_pass_request first = level_request(pass, 0), second = level_request(pass, 1);
    WF_TRY(wf_host_pass_make(&first, &pass->levels[0]));
    return wf_host_pass_make(&second, &pass->levels[1]);
}

static void choose_bundles(wf_long_pass *pass, int threads) {
    const wf_pass_request *request = &pass->request;
    const wf_region *region = &request->source.region;
    int axis = request->pass.axis;
    const wf_view *strided = request->source.stride[axis] > 1 ? &request->source : &request->target;
    int fastest = wf_view_order(strided).axis[WF_AXES - 1];
    int64_t lines = wf_region_volume(region) / region->count[axis] / threads;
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
    wf_radices radices;
    int64_t rows = wf_middle_divisor(points);
    return rows >= LEAST_ROWS &&
           (points / rows <= WF_LONGEST_TILE || wf_choose_radices(points, false, &radices));
}

/* The tables are filled before the runner checks the workspace, and may not fit themselves. */
static wefft_status check_room(const wf_long_pass *pass) {
    double element_bytes = 2 * (double)pass->scalar_bytes;
    double bytes = 2 * element_bytes * (double)pass->size;
    if (pass->size > pass->points)
        bytes = (2 * element_bytes + sizeof(wf_exact)) * (double)pass->size;
    return wf_check_room(bytes, "a long line");
}

wefft_status wf_long_pass_make(const wf_pass_request *request, int threads, wf_long_pass **made) {
    wf_long_pass *pass = *made = calloc(1, sizeof *pass);
    if (!pass)
        return wf_out_of_memory("a pass");
    bool single = request->format.single;
    pass->request = *request;
    pass->scalar_bytes = single ? 4 : 8;
    pass->size = pass->points = wf_pass_points(&request->pass);
    if (!splits_well(pass->points))
        pass->size = wf_padded_length(2 * pass->points - 1);
    WF_TRY(check_room(pass));
    if (!wf_pass_is_plain(&request->pass)) {
        pass->held_bytes =
            wf_round_up(2 * (request->pass.length + 1) * pass->scalar_bytes, WF_CACHE_LINE);
        WF_TRY(wf_line_maps_make(&request->pass, request->direction, &pass->maps));
    } else if (pass->points < request->pass.length) {
        WF_TRY(
            wf_make_real_twiddles(pass->points, request->direction, single, &pass->real_twiddles));
    }
    if (pass->size > pass->points)
        WF_TRY(
            wf_make_chirp(pass->points, pass->size, single, &pass->chirp, &pass->chirp_spectrum));
    choose_bundles(pass, threads);
    return make_levels(pass);
}

void wf_long_pass_free(wf_long_pass *pass) {
    if (!pass)
        return;
    wf_host_pass_free(&pass->levels[0]);
    wf_host_pass_free(&pass->levels[1]);
    wf_line_maps_free(&pass->maps);
    free(pass->chirp);
    free(pass->chirp_spectrum);
    free(pass->real_twiddles);
    free(pass);
}

int64_t wf_long_pass_scratch_bytes(const wf_long_pass *pass) {
    return pass->bundle_lines * wf_slot_bytes(pass) + pass->transposed_bytes +
           wf_matrix_piece_bytes(pass) +
           wf_max(pass->levels[0].scratch_bytes, pass->levels[1].scratch_bytes);
}

int64_t wf_long_pass_table_bytes(const wf_long_pass *pass) {
    int64_t items = (pass->chirp ? pass->points + pass->size : 0) +
                    (pass->real_twiddles ? pass->points / 2 : 0);
    int64_t terms = pass->maps.before.rows * pass->maps.before.terms +
                    pass->maps.after.rows * pass->maps.after.terms;
    return 2 * items * pass->scalar_bytes + terms * (int64_t)(sizeof(int32_t) + sizeof(double));
}
