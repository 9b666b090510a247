/* Long lines. With size = rows * columns, the first level transforms the columns, twists them and
 * stores them transposed; the second transforms the new columns, which leaves natural order. A
 * length without such factors goes through Bluestein's method at a length that has them. */
#include "host/long_pass.h"

#include "core/error.h"
#include "core/pages.h"
#include "core/roots.h"
#include "core/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_ROWS = 16 };

struct wf_long_pass {
    wf_pass_request request;
    int64_t scalar_bytes;
    int64_t points, size;
    void *chirp, *chirp_spectrum, *real_twiddles;
    wf_line_maps maps;  /* of a pass that is not plain, whose levels run forward */
    int64_t held_bytes; /* of such a line, as it is before or after */
    wf_twist twist;
    wf_view natural, transposed, result; /* of the matrix */
    wf_host_pass levels[2];
    int64_t line_bytes, transposed_bytes;
};

bool wf_pass_is_long(const wf_pass *pass) {
    return wf_pass_points(pass) > WF_LONGEST_TILE;
}

static wf_exact directed_root(const wf_roots *roots, int64_t power, wefft_direction direction) {
    wf_exact root = wf_root(roots, power);
    return (wf_exact){root.re, direction == WEFFT_FORWARD ? root.im : -root.im};
}

static void fill_twist(wf_long_pass *pass, const wf_roots *roots, int64_t rows,
                       wefft_direction direction) {
    wf_twist *twist = &pass->twist;
    int64_t lanes = pass->request.kernel->lanes;
    bool single = pass->request.format.single;
    for (int64_t i = 0; i < (int64_t)1 << twist->shift; i++) {
        wf_table_set(twist->low, false, i, directed_root(roots, i, direction));
        wf_table_set(twist->high, false, i, directed_root(roots, i << twist->shift, direction));
    }
    /* A table's item is two scalars: here the same part of two neighbouring lanes. */
    for (int64_t k = 0; k < rows; k++)
        for (int64_t lane = 0; lane < lanes; lane += 2) {
            wf_exact a = directed_root(roots, k * lane, direction);
            wf_exact b = directed_root(roots, k * (lane + 1), direction);
            wf_table_set(twist->by_lane, single, k * lanes + lane / 2, (wf_exact){a.re, b.re});
            wf_table_set(twist->by_lane, single, k * lanes + (lanes + lane) / 2,
                         (wf_exact){a.im, b.im});
        }
}

static wefft_status make_twist(wf_long_pass *pass, int64_t rows, wefft_direction direction) {
    wf_twist *twist = &pass->twist;
    wf_roots roots;
    wefft_status status = wf_roots_make(pass->size, &roots);
    int64_t lane_bytes = 2 * rows * pass->request.kernel->lanes * pass->scalar_bytes;
    twist->shift = roots.shift;
    twist->low = wf_table_allocate((int64_t)1 << twist->shift, false);
    twist->high = wf_table_allocate((int64_t)1 << twist->shift, false);
    twist->by_lane = aligned_alloc(WF_CACHE_LINE, (size_t)wf_round_up(lane_bytes, WF_CACHE_LINE));
    if (status == WEFFT_OK && (!twist->low || !twist->high || !twist->by_lane))
        status = wf_out_of_memory("the twiddle factors");
    if (status == WEFFT_OK)
        fill_twist(pass, &roots, rows, direction);
    wf_roots_free(&roots);
    return status;
}

static wefft_status make_levels(wf_long_pass *pass) {
    wefft_direction direction =
        pass->chirp || pass->maps.parts ? WEFFT_FORWARD : pass->request.direction;
    int64_t rows = wf_middle_divisor(pass->size);
    int64_t columns = pass->size / rows;
    int64_t per_line = WF_CACHE_LINE / (2 * pass->scalar_bytes);
    wf_region matrix = wf_region_whole((int64_t[WF_AXES]){rows, columns, 1, 1, 1, 1, 1, 1, 1});
    pass->natural = (wf_view){matrix, {columns, 1}};
    pass->transposed = (wf_view){matrix, {1, (wf_divide_up(rows, per_line) | 1) * per_line}};
    pass->result = (wf_view){matrix, {1, rows}};
    pass->line_bytes = wf_round_up(2 * (pass->size + 1) * pass->scalar_bytes, WF_CACHE_LINE);
    pass->transposed_bytes = 2 * columns * pass->transposed.stride[1] * pass->scalar_bytes;
    WF_TRY(make_twist(pass, rows, direction));

    wf_pass_request level = pass->request;
    level.direction = direction;
    level.scale = 1;
    level.pieces = (wf_piece_summary){.most = 1};
    level.prefetches_source = level.prefetches_target = true;
    level.streams = level.has_cache_to_itself = false;
    level.pass = (wf_pass){.axis = 0, .length = rows};
    level.source = pass->natural;
    level.target = pass->transposed;
    level.twist = &pass->twist;
    WF_TRY(wf_host_pass_make(&level, &pass->levels[0]));
    level.pass = (wf_pass){.axis = 1, .length = columns};
    level.source = pass->transposed;
    level.target = pass->result;
    level.twist = NULL;
    return wf_host_pass_make(&level, &pass->levels[1]);
}

static bool splits_well(int64_t points) {
    wf_radices radices;
    int64_t rows = wf_middle_divisor(points);
    return rows >= LEAST_ROWS &&
           (points / rows <= WF_LONGEST_TILE || wf_choose_radices(points, &radices));
}

/* The tables are filled before the runner checks the workspace, and may not fit themselves. */
static wefft_status check_room(const wf_long_pass *pass) {
    double element_bytes = 2 * (double)pass->scalar_bytes;
    double bytes = 2 * element_bytes * (double)pass->size;
    if (pass->size > pass->points)
        bytes = (2 * element_bytes + sizeof(wf_exact)) * (double)pass->size;
    return wf_pages_check_available(bytes, "a long line");
}

wefft_status wf_long_pass_make(const wf_pass_request *request, wf_long_pass **made) {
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
    return make_levels(pass);
}

void wf_long_pass_free(wf_long_pass *pass) {
    if (!pass)
        return;
    wf_host_pass_free(&pass->levels[0]);
    wf_host_pass_free(&pass->levels[1]);
    wf_line_maps_free(&pass->maps);
    free(pass->twist.low);
    free(pass->twist.high);
    free(pass->twist.by_lane);
    free(pass->chirp);
    free(pass->chirp_spectrum);
    free(pass->real_twiddles);
    free(pass);
}

int64_t wf_long_pass_scratch_bytes(const wf_long_pass *pass) {
    return pass->held_bytes + pass->line_bytes + pass->transposed_bytes +
           wf_max(pass->levels[0].scratch_bytes, pass->levels[1].scratch_bytes);
}

int64_t wf_long_pass_table_bytes(const wf_long_pass *pass) {
    int64_t items = (pass->chirp ? pass->points + pass->size : 0) +
                    (pass->real_twiddles ? pass->points / 2 : 0);
    int64_t terms = pass->maps.before.rows * pass->maps.before.terms +
                    pass->maps.after.rows * pass->maps.after.terms;
    return 2 * items * pass->scalar_bytes + terms * (int64_t)(sizeof(int32_t) + sizeof(double));
}

static void run_levels(const wf_long_pass *pass, char *line) {
    char *transposed = line + pass->line_bytes;
    const wf_array arrays[3] = {
        {line, &pass->natural}, {transposed, &pass->transposed}, {line, &pass->result}};
    for (int i = 0; i < 2; i++) {
        wf_worker worker = {0};
        wf_pass_job job = {.source = arrays[i],
                           .region = pass->natural.region,
                           .piece_count = 1,
                           .piece_views = arrays[i + 1].view,
                           .piece_addresses = (void *[]){arrays[i + 1].first},
                           .end_panel = wf_panel_count(&pass->levels[i], &pass->natural.region),
                           .scratch = transposed + pass->transposed_bytes};
        wf_host_pass_run(&pass->levels[i], &job, &worker);
    }
}

/* The levels run forward only; a conjugation on either side makes that a backward transform. */
static void convolve_with_chirp(const wf_long_pass *pass, char *line) {
    const wf_kernel *kernel = pass->request.kernel;
    bool is_backward = pass->request.direction == WEFFT_BACKWARD && !pass->maps.parts;
    int64_t element_bytes = 2 * pass->scalar_bytes;
    kernel->multiply(line, line, pass->chirp, pass->points, is_backward, false);
    memset(line + pass->points * element_bytes, 0,
           (size_t)((pass->size - pass->points) * element_bytes));
    run_levels(pass, line);
    kernel->multiply(line, line, pass->chirp_spectrum, pass->size, false, true);
    run_levels(pass, line);
    kernel->multiply(line, line, pass->chirp, pass->points, true, is_backward);
}

static void transform_complex(const wf_long_pass *pass, char *line) {
    if (pass->chirp)
        convolve_with_chirp(pass, line);
    else
        run_levels(pass, line);
}

static void transform_plain(const wf_long_pass *pass, char *line) {
    const wf_kernel *kernel = pass->request.kernel;
    wf_line_kind kind = pass->request.pass.kind;
    if (kind == WF_COMPLEX_TO_REAL && pass->real_twiddles)
        kernel->mix_real(line, pass->points, pass->real_twiddles, WEFFT_BACKWARD);
    else if (kind == WF_COMPLEX_TO_REAL)
        kernel->mirror(line, pass->points);
    transform_complex(pass, line);
    if (kind == WF_REAL_TO_COMPLEX && pass->real_twiddles)
        kernel->mix_real(line, pass->points, pass->real_twiddles, WEFFT_FORWARD);
}

/* A part's result takes the place of its source, and so spares the other part's. */
static void transform_mapped(const wf_long_pass *pass, char *held) {
    const wf_line_maps *maps = &pass->maps;
    char *line = held + pass->held_bytes;
    for (int part = 0; part < maps->parts; part++, held += pass->scalar_bytes) {
        pass->request.kernel->map(&maps->before, held, maps->parts, line, 1);
        transform_complex(pass, line);
        pass->request.kernel->map(&maps->after, line, 1, held, maps->parts);
    }
}

/* The line buffer as an array of one side's elements. Reals of a plain odd line are the real parts
 * of complex numbers. */
static wf_view line_view(const wf_long_pass *pass, const wf_region *region, int64_t index,
                         wefft_side side, int width) {
    const wf_pass *along = &pass->request.pass;
    wf_view view = {.region = *region};
    wf_axis_order order = wf_view_order(&pass->request.source);
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        if (d == along->axis)
            continue;
        view.region.start[d] += index % region->count[d];
        view.region.count[d] = 1;
        index /= region->count[d];
    }
    view.region.count[along->axis] = wf_pass_count(along, side);
    view.stride[along->axis] = width == 1 && !pass->real_twiddles && !pass->maps.parts ? 2 : 1;
    return view;
}

void wf_long_pass_run(const wf_long_pass *pass, const wf_pass_job *job) {
    const wf_pass_request *request = &pass->request;
    int axis = request->pass.axis;
    int from_width = wf_width_before(&request->pass);
    int to_width = wf_width_after(&request->pass);
    for (int64_t index = job->first_panel; index < job->end_panel; index++) {
        wf_view view =
            line_view(pass, &job->region, index, wf_side_before(request->direction), from_width);
        wf_array line = {job->scratch, &view};
        if (view.stride[axis] > 1)
            memset(line.first, 0, (size_t)pass->line_bytes);
        wf_copy_region(&job->source, &line, &view.region, from_width * pass->scalar_bytes, NULL);
        (pass->maps.parts ? transform_mapped : transform_plain)(pass, line.first);
        view = line_view(pass, &job->region, index, wf_side_after(request->direction), to_width);
        if (request->scale != 1)
            request->kernel->scale(line.first, wf_view_span(&view) * to_width, request->scale);
        for (int64_t i = 0; i < job->piece_count; i++) {
            wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
            wf_region common = wf_region_intersect(&view.region, &piece.view->region);
            wf_copy_region(&line, &piece, &common, to_width * pass->scalar_bytes,
                           request->streams ? request->kernel : NULL);
        }
    }
}
