/* Preparing a sweep for the host: its moves, and what each may count on in the cache. */
#include "host/sweep/planes.h"

#include "core/error.h"
#include "core/sizes.h"
#include "host/sweep/pointwise.h"
#include "host/sweep/sweep_strategy.h"

#include <stdlib.h>

/* Beside a plane, the cache has room for small panels only. */
enum { PLANE_PANEL_BYTES = 128 * 1024 };

/* The scratch keeps to 5% of the array, unless that would cut the short rows of a small one. */
enum { LEAST_PANELS = 20, LEAST_PANEL_BYTES = 128 * 1024 };

/* Beside planes, it keeps with them to one in so many of the array's bytes. */
enum { ARRAY_OVER_PLANES = 12 };

/* Of a plane that is prefetched whole. */
enum { LEAST_ROW_BYTES = 512 };

static int64_t bytes_per_thread(const wf_compiled_sweep *compiled) {
    return wf_sweep_bytes(compiled->sweep) / compiled->threads;
}

static const wf_view *largest_piece(const wf_compiled_sweep *compiled) {
    const wf_view *largest = compiled->views.pieces;
    for (int64_t i = 1; i < compiled->sweep->piece_count; i++)
        if (wf_region_volume(&compiled->views.pieces[i].region) >
            wf_region_volume(&largest->region))
            largest = &compiled->views.pieces[i];
    return largest;
}

static void summarise_piece(const wf_view *piece, const wf_region *whole, int64_t element_bytes,
                            wf_piece_summary *summary) {
    for (int d = 0; d < WF_AXES; d++) {
        bool is_ragged = piece->stride[d] * element_bytes % WF_CACHE_LINE != 0;
        summary->cut_axes |= (wf_axis_set)(piece->region.count[d] < whole->count[d]) << d;
        summary->strided_axes |= (wf_axis_set)(piece->stride[d] != 1) << d;
        summary->ragged_axes |= (wf_axis_set)(is_ragged && piece->region.count[d] > 1) << d;
    }
}

static wf_piece_summary summarise_pieces(const wf_compiled_sweep *compiled) {
    const wf_sweep *sweep = compiled->sweep;
    int last = sweep->pass_count - 1;
    wf_piece_summary summary = {
        .are_stacked = last >= 0 && wf_pieces_are_stacked(sweep, sweep->passes[last].axis)};
    for (int c = 0; c < sweep->chunk_count; c++) {
        const wf_chunk *chunk = &sweep->chunks[c];
        wf_region whole = compiled->views.chunks[c];
        for (int i = 0; i < sweep->pass_count; i++)
            whole.count[sweep->passes[i].axis] =
                chunk->target.count[sweep->passes[i].axis] *
                wf_elements_per_point(&compiled->views.interleaving, sweep->passes[i].axis);
        summary.most = wf_max(summary.most, chunk->piece_count);
        for (int64_t i = chunk->first_piece; i < chunk->first_piece + chunk->piece_count; i++) {
            summarise_piece(&compiled->views.pieces[i], &whole,
                            wf_element_bytes(sweep->target_type), &summary);
            summary.begin_ragged |= sweep->pieces[i].offset % WF_CACHE_LINE != 0;
        }
    }
    return summary;
}

/* A request for the whole way from the source to the pieces. */
static wf_pass_request direct_request(const wf_compiled_sweep *compiled, wf_host_context *context) {
    const wf_sweep *sweep = compiled->sweep;
    int64_t cache_bytes = context->cache_bytes;
    int64_t bytes = bytes_per_thread(compiled);
    int64_t most_panel_bytes = wf_max(LEAST_PANEL_BYTES, bytes / LEAST_PANELS);
    bool is_far = compiled->strategy != WF_CACHED;
    return (wf_pass_request){
        .kernel = compiled->kernel,
        .format = {sweep->is_single, compiled->kernel->lanes, context->engine, &context->tables},
        .source = wf_view_narrow(&compiled->views.source, &compiled->views.chunks[0]),
        .target = *largest_piece(compiled),
        .pieces = summarise_pieces(compiled),
        .threads = compiled->move_count > 1 ? 1 : compiled->threads,
        .cache_bytes = cache_bytes,
        .panel_bytes = wf_min(cache_bytes / 4, most_panel_bytes),
        .most_panel_bytes = most_panel_bytes,
        .has_cache_to_itself = wf_holds_bundles(sweep),
        .source_is_far = is_far,
        .target_is_far = is_far,
        .prefetches_source = is_far,
        .is_nontemporal = compiled->strategy == WF_STREAMED};
}

static void add_move(wf_compiled_sweep *compiled, wf_move move) {
    const wf_move *last = &compiled->moves[compiled->move_count - (compiled->move_count > 0)];
    move.from_type = compiled->move_count > 0 ? last->to_type : compiled->sweep->source_type;
    compiled->moves[compiled->move_count++] = move;
}

/* Returns the type of its result. */
static wefft_type add_pass(wf_compiled_sweep *compiled, int index, wefft_direction direction,
                           double scale) {
    const wf_pass *pass = &compiled->sweep->passes[index];
    wefft_type type = wf_type_of(compiled->sweep->is_single, wf_width_after(pass) == 2);
    add_move(compiled, (wf_move){pass, direction, scale, .to_type = type});
    return type;
}

/* Whether the first pass can read source pieces where they lie, through a table of their rows.
 * Pieces of contiguous lines are faster copied. */
static bool reads_source_pieces(const wf_sweep *sweep) {
    const wf_pass *first = sweep->passes;
    return sweep->source.stride[first->axis] != 1 && !wf_needs_four_step(first) &&
           wf_sources_are_stacked(sweep, first->axis);
}

/* A pointwise step works on a plane, so without passes it has a copy on either side. */
static void list_moves(wf_compiled_sweep *compiled) {
    const wf_sweep *sweep = compiled->sweep;
    const wf_pointwise *pointwise = &sweep->pointwise;
    bool is_bare = sweep->pass_count == 0;
    wefft_type type = wf_type_of(sweep->is_single, wf_is_complex(sweep->source_type));
    if (is_bare ? pointwise->happens
                : type != sweep->source_type ||
                      (sweep->source_count > 0 && !reads_source_pieces(sweep)))
        add_move(compiled, (wf_move){.to_type = type});
    int before = pointwise->happens ? pointwise->passes_before : sweep->pass_count;
    int inner = wf_has_inner_sweep(sweep); /* passes each way, which the pointwise move has */
    for (int i = 0; i < before - inner; i++)
        type = add_pass(compiled, i, sweep->direction, i == 0 ? sweep->scale : 1);
    if (pointwise->happens)
        add_move(compiled, (wf_move){.to_type = type, .is_pointwise = true});
    for (int i = before + inner; i < sweep->pass_count; i++)
        type = add_pass(compiled, i, wf_opposite(sweep->direction),
                        i == before ? pointwise->scale : 1);
    if (is_bare || type != sweep->target_type)
        add_move(compiled, (wf_move){.to_type = sweep->target_type});
}

static wf_pass_request request_for(const wf_compiled_sweep *compiled, int index,
                                   const wf_pass_request *direct, int64_t plane_bytes) {
    bool planes_spill = plane_bytes > direct->cache_bytes;
    const wf_move *move = &compiled->moves[index];
    wf_pass_request request = *direct;
    request.pass = *move->along;
    request.direction = move->direction;
    request.scale = move->scale;
    request.source_is_stacked = index == 0 && compiled->sweep->source_count > 0;
    if (index > 0) {
        request.source = move[-1].plane;
        request.source_is_far = false;
        request.prefetches_source = planes_spill;
        request.has_cache_to_itself = false;
        request.panel_bytes = wf_min(direct->panel_bytes / 2, PLANE_PANEL_BYTES);
    }
    if (index + 1 == compiled->move_count) {
        /* In place, a large plane has pushed its source out of the cache. */
        request.prefetches_target = index > 0 && compiled->sweep->in_place &&
                                    direct->pieces.most == 1 &&
                                    2 * plane_bytes > direct->cache_bytes;
        request.target_is_far = direct->target_is_far && !compiled->sweep->in_place;
        return request;
    }
    int64_t count = request.source.region.count[request.pass.axis];
    request.source.region = move->plane.region;
    request.source.region.count[request.pass.axis] = count;
    request.target = move->plane;
    request.pieces = (wf_piece_summary){.most = 1};
    request.is_nontemporal = request.target_is_far = false;
    request.prefetches_target = planes_spill;
    if (!request.has_cache_to_itself)
        request.panel_bytes = wf_min(direct->panel_bytes, PLANE_PANEL_BYTES);
    return request;
}

/* Only tiles do. Row batches fetch their rows faster by themselves, and so do contiguous lines. */
static bool gains_by_whole_planes(const wf_compiled_sweep *compiled) {
    const wf_pass *first = compiled->moves->along;
    return compiled->move_count > 1 && first && !wf_suits_fourier_kernel(first) &&
           !wf_needs_four_step(first) && compiled->views.interleaving.axis < 0 &&
           compiled->sweep->source_count == 0 && !wf_has_narrow_vectors(compiled) &&
           compiled->views.source.stride[first->axis] != 1;
}

/* Whether the cache has room for the source of this plane and of the next, beside the planes. */
static bool next_plane_fits(const wf_compiled_sweep *compiled, const wf_host_context *context) {
    const wf_region *chunk = &compiled->views.chunks[0];
    wf_axis_order order = wf_view_order(&compiled->views.source);
    wf_region first = wf_plane_region(compiled, chunk, &order, 0);
    wf_rows rows = wf_plane_rows(&(wf_array){NULL, &compiled->views.source},
                                 compiled->sweep->source_type, &first);
    return rows.bytes >= LEAST_ROW_BYTES &&
           compiled->worker_bytes + 2 * rows.rows * rows.bytes <= context->cache_bytes;
}

static void share_long_lines(wf_compiled_sweep *compiled) {
    const wf_sweep *sweep = compiled->sweep;
    compiled->threads_per_line =
        sweep->pass_count > 0 && wf_needs_four_step(sweep->passes)
            ? wf_threads_per_line(sweep->passes, compiled->views.chunks, compiled->threads)
            : 1;
    if (compiled->threads_per_line > 1)
        compiled->threads = 1;
}

/* A four-step pass leaves nothing in its scratch, so its inverse takes the same. */
static void place_scratch(wf_compiled_sweep *compiled, wf_move *move) {
    bool follows_four_step =
        move->four_step_pass && move > compiled->moves && move[-1].is_pointwise;
    int64_t bytes = move->four_step_pass     ? wf_four_step_pass_scratch_bytes(move->four_step_pass)
                    : move->interleaved_pass ? move->interleaved_pass->scratch_bytes
                                             : move->pass.scratch_bytes;
    move->scratch_offset = follows_four_step ? move[-2].scratch_offset : compiled->worker_bytes;
    compiled->worker_bytes =
        wf_max(compiled->worker_bytes, move->scratch_offset + wf_round_up(bytes, WF_CACHE_LINE));
}

/* The other sweeps deal out whole panels or planes, or have ways of their own. */
static void cut_among_threads(wf_compiled_sweep *compiled, const wf_pass_request *direct) {
    const wf_sweep *sweep = compiled->sweep;
    const wf_interleaving *interleaving = &compiled->views.interleaving;
    if (compiled->threads == 1 || compiled->outgrows_caches || sweep->pass_count == 0 ||
        sweep->pointwise.happens || wf_needs_four_step(sweep->passes))
        return;
    wf_axis_set whole = wf_sweep_axes(sweep);
    if (interleaving->axis >= 0)
        whole |= 1U << interleaving->field_axis;
    compiled->thread_grid = wf_thread_grid_for(
        &direct->source, &direct->target, whole,
        wf_min(wf_element_bytes(sweep->source_type), wf_element_bytes(sweep->target_type)),
        compiled->threads);
}

static wefft_status make_pass(const wf_compiled_sweep *compiled, const wf_pass_request *request,
                              wf_move *move) {
    if (wf_needs_four_step(move->along))
        return wf_four_step_pass_make(request, compiled->threads, compiled->threads_per_line,
                                      &move->four_step_pass);
    if (move->along->axis == compiled->views.interleaving.axis)
        return wf_interleaved_pass_make(request, compiled->views.interleaving,
                                        &move->interleaved_pass);
    return wf_host_pass_make(request, &move->pass);
}

static wefft_status make_moves(wf_compiled_sweep *compiled, wf_host_context *context) {
    share_long_lines(compiled);
    compiled->outgrows_caches = bytes_per_thread(compiled) > context->cache_bytes;
    wf_machine machine = {compiled->threads, context->cache_bytes, context->shared_cache_bytes,
                          wf_has_narrow_vectors(compiled)};
    compiled->strategy = wf_choose_sweep_strategy(compiled->sweep, &machine, context->strategy);
    wf_pass_request direct = direct_request(compiled, context);
    cut_among_threads(compiled, &direct);
    if (compiled->move_count > 1)
        compiled->worker_bytes = wf_lay_out_planes(compiled, &direct.source, context->cache_bytes);
    int64_t spare_bytes = bytes_per_thread(compiled) / ARRAY_OVER_PLANES - compiled->worker_bytes;
    if (!direct.has_cache_to_itself)
        direct.most_panel_bytes =
            wf_min(direct.most_panel_bytes, wf_max(LEAST_PANEL_BYTES, spare_bytes));
    int64_t plane_bytes = compiled->worker_bytes;
    compiled->prefetches_planes = direct.source_is_far && gains_by_whole_planes(compiled) &&
                                  next_plane_fits(compiled, context);
    if (compiled->prefetches_planes)
        direct.source_is_far = direct.prefetches_source = false;
    for (int i = 0; i < compiled->move_count; i++) {
        wf_move *move = &compiled->moves[i];
        if (move->is_pointwise && wf_has_inner_sweep(compiled->sweep)) {
            WF_TRY(wf_inner_sweep_make(context, compiled->sweep, move));
            compiled->plane_work += compiled->prefetches_planes ? move->work : 0;
            move->scratch_offset = compiled->worker_bytes;
            compiled->worker_bytes += (int64_t)move->inner->scratch_bytes;
        }
        if (!move->along)
            continue;
        wf_pass_request request = request_for(compiled, i, &direct, plane_bytes);
        WF_TRY(make_pass(compiled, &request, move));
        if (compiled->prefetches_planes) {
            wf_region plane = i > 0 ? move[-1].plane.region : move->plane.region;
            compiled->plane_work += move->work = wf_pass_work(&move->pass, &plane);
        }
        place_scratch(compiled, move);
        if (move->four_step_pass)
            compiled->threads = (int)wf_min(
                compiled->threads, wf_bundle_count(move->four_step_pass, &direct.source.region));
    }
    return WEFFT_OK;
}

/* With its moves listed, and no room for others. NULL when out of memory. */
static wf_compiled_sweep *begin_sweep(const wf_sweep *sweep) {
    wf_compiled_sweep *roomy = calloc(1, sizeof *roomy + WF_MOST_MOVES * sizeof(wf_move));
    if (!roomy)
        return NULL;
    roomy->sweep = sweep;
    list_moves(roomy);
    wf_compiled_sweep *compiled =
        realloc(roomy, sizeof *roomy + (size_t)roomy->move_count * sizeof(wf_move));
    if (!compiled)
        free(roomy);
    return compiled;
}

wefft_status wf_compile_on_threads(wf_host_context *host, int threads, const wf_sweep *sweep,
                                   wf_compiled_sweep **result, size_t *scratch_bytes) {
    int64_t earlier_table_bytes = host->tables.bytes;
    wf_compiled_sweep *compiled = begin_sweep(sweep);
    if (!compiled)
        return wf_out_of_memory("a sweep");
    compiled->threads = threads;
    wefft_status status = wf_choose_kernel(sweep->is_single, &compiled->kernel);
    if (status == WEFFT_OK)
        status = wf_sweep_views_make(sweep, &compiled->views);
    if (status == WEFFT_OK)
        status = make_moves(compiled, host);
    if (status != WEFFT_OK) {
        wf_host_discard(compiled);
        return status;
    }
    compiled->table_bytes = host->tables.bytes - earlier_table_bytes;
    *result = compiled;
    *scratch_bytes = (size_t)(compiled->worker_bytes * compiled->threads);
    return WEFFT_OK;
}

wefft_status wf_host_compile(void *context, const wf_sweep *sweep, void **result,
                             size_t *scratch_bytes) {
    wf_host_context *host = context;
    wf_compiled_sweep *compiled = NULL;
    WF_TRY(wf_compile_on_threads(host, host->threads, sweep, &compiled, scratch_bytes));
    *result = compiled;
    return WEFFT_OK;
}

void wf_host_discard(void *sweep) {
    wf_compiled_sweep *compiled = sweep;
    for (int i = 0; i < compiled->move_count; i++) {
        wf_host_pass_free(&compiled->moves[i].pass);
        wf_four_step_pass_free(compiled->moves[i].four_step_pass);
        wf_interleaved_pass_free(compiled->moves[i].interleaved_pass);
        wf_inner_sweep_free(compiled->moves[i].inner);
    }
    wf_sweep_views_free(&compiled->views);
    free(compiled);
}

size_t wf_host_table_bytes(const void *sweep) {
    const wf_compiled_sweep *compiled = sweep;
    return (size_t)compiled->table_bytes;
}
