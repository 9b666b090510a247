/* Preparing a sweep for the host: what stays in the cache, and what streams past it. */
#include "host/compiled_sweep.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

/* Beside a plane, the cache has room for small panels only. */
enum {
    LEAST_PANEL_BYTES = 32 * 1024,
    PLANE_PANEL_BYTES = 64 * 1024,
    SMALL_PLANE_BYTES = 64 * 1024
};

/* Keeps the scratch to 5% of the array. */
enum { LEAST_PANELS = 20 };

static int64_t bytes_per_thread(const wf_compiled_sweep *compiled) {
    const wf_sweep *sweep = compiled->sweep;
    return wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type) /
           compiled->threads;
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
    wf_piece_summary summary = {0};
    for (int c = 0; c < sweep->chunk_count; c++) {
        const wf_chunk *chunk = &sweep->chunks[c];
        wf_region whole = compiled->views.chunks[c];
        for (int i = 0; i < sweep->pass_count; i++)
            whole.count[sweep->passes[i].axis] = chunk->target.count[sweep->passes[i].axis];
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
static wf_pass_request direct_request(const wf_compiled_sweep *compiled,
                                      const wf_host_context *context) {
    const wf_sweep *sweep = compiled->sweep;
    int64_t cache_bytes = context->cache_bytes;
    int64_t bytes = bytes_per_thread(compiled);
    return (wf_pass_request){
        .pass = sweep->passes[0],
        .direction = sweep->direction,
        .scale = sweep->scale,
        .kernel = compiled->kernel,
        .format = {wf_is_single(sweep->source_type), compiled->kernel->lanes, context->engine},
        .source = wf_view_narrow(&compiled->views.source, &compiled->views.chunks[0]),
        .target = *largest_piece(compiled),
        .pieces = summarise_pieces(compiled),
        .cache_bytes = cache_bytes,
        .panel_bytes = wf_min(cache_bytes / 4, wf_max(LEAST_PANEL_BYTES, bytes / LEAST_PANELS)),
        .has_cache_to_itself = sweep->pass_count == 1,
        .prefetches_source = bytes > cache_bytes / 2,
        .streams = compiled->streams};
}

/* Planes are thickened along a third axis where that is the fastest one in memory, so that it can
 * fill the lanes, or where they are so small that taking them singly would cost time. */
static wf_region plane_counts(const wf_compiled_sweep *compiled, const wf_pass_request *request,
                              int64_t element_bytes) {
    const wf_sweep *sweep = compiled->sweep;
    wf_axis_set swept = wf_sweep_axes(sweep);
    wf_axis_order order = wf_view_order(&request->source);
    wf_region plane = {0};
    int third = 0;
    for (int i = 0; i < WF_AXES; i++) {
        int d = order.axis[i];
        plane.count[d] = wf_has_axis(swept, d) ? request->source.region.count[d] : 1;
        third = wf_has_axis(swept, d) ? third : d;
    }
    const wf_pass *first = &sweep->passes[0];
    if (first->kind == WF_REAL_TO_COMPLEX)
        plane.count[first->axis] = first->length / 2 + 1;
    int64_t lanes = compiled->kernel->lanes;
    int64_t bytes = wf_region_volume(&plane) * element_bytes;
    int64_t thickness = SMALL_PLANE_BYTES / bytes / lanes * lanes;
    if (third == order.axis[WF_AXES - 1])
        thickness = wf_max(thickness, 2L * WF_CACHE_LINE / element_bytes);
    int64_t share = wf_divide_up(request->source.region.count[third], compiled->threads);
    plane.count[third] = wf_max(1, wf_min(thickness, share));
    return plane;
}

/* In the source's order, with every stride of some size an odd number of cache lines. */
static void lay_out_plane(wf_compiled_sweep *compiled, const wf_pass_request *request) {
    int64_t element_bytes = wf_element_bytes(wf_complex_type(compiled->sweep->source_type));
    int64_t per_line = WF_CACHE_LINE / element_bytes;
    wf_axis_order order = wf_view_order(&request->source);
    compiled->plane.region = plane_counts(compiled, request, element_bytes);
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        if (stride >= 8 * per_line && compiled->plane.region.count[d] > 1)
            stride = (wf_divide_up(stride, per_line) | 1) * per_line;
        compiled->plane.stride[d] = stride;
        stride *= compiled->plane.region.count[d];
    }
    compiled->plane_bytes = wf_round_up(stride * element_bytes, WF_CACHE_LINE);
}

static wefft_status make_two_passes(wf_compiled_sweep *compiled, const wf_pass_request *direct) {
    const wf_sweep *sweep = compiled->sweep;
    lay_out_plane(compiled, direct);
    bool plane_spills = compiled->plane_bytes > direct->cache_bytes;

    wf_pass_request first = *direct;
    first.source.region = first.target.region = compiled->plane.region;
    first.source.region.count[first.pass.axis] = direct->source.region.count[first.pass.axis];
    first.target = compiled->plane;
    first.pieces = (wf_piece_summary){.most = 1};
    first.streams = false;
    first.prefetches_target = plane_spills;
    first.panel_bytes = wf_min(direct->panel_bytes, PLANE_PANEL_BYTES);
    WF_TRY(wf_host_pass_make(&first, &compiled->passes[0]));

    wf_pass_request second = *direct;
    second.pass = sweep->passes[1];
    second.scale = 1;
    second.source = compiled->plane;
    second.prefetches_source = plane_spills;
    second.panel_bytes = wf_min(direct->panel_bytes / 6, PLANE_PANEL_BYTES);
    return wf_host_pass_make(&second, &compiled->passes[1]);
}

static wefft_status make_passes(wf_compiled_sweep *compiled, const wf_host_context *context) {
    wf_pass_request direct = direct_request(compiled, context);
    if (compiled->sweep->pass_count == 2)
        WF_TRY(make_two_passes(compiled, &direct));
    else if (wf_pass_is_long(&direct.pass))
        WF_TRY(wf_long_pass_make(&direct, &compiled->long_pass));
    else
        WF_TRY(wf_host_pass_make(&direct, &compiled->passes[0]));
    compiled->worker_bytes = compiled->plane_bytes + compiled->passes[0].scratch_bytes +
                             compiled->passes[1].scratch_bytes;
    if (compiled->long_pass) {
        int64_t lines =
            wf_region_volume(&direct.source.region) / direct.source.region.count[direct.pass.axis];
        compiled->threads = (int)wf_min(compiled->threads, lines);
        compiled->worker_bytes = wf_long_pass_scratch_bytes(compiled->long_pass);
    }
    return WEFFT_OK;
}

wefft_status wf_host_compile(void *context, const wf_sweep *sweep, void **result,
                             size_t *scratch_bytes) {
    const wf_host_context *host = context;
    wf_compiled_sweep *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return wf_out_of_memory("a sweep");
    compiled->sweep = sweep;
    compiled->threads = host->threads;
    /* Cached stores to lines that other cores have read are slow, so an exchange streams sooner. */
    compiled->streams =
        bytes_per_thread(compiled) > host->cache_bytes / (sweep->piece_count > 1 ? 4 : 1);
    wefft_status status = wf_choose_kernel(wf_is_single(sweep->source_type), &compiled->kernel);
    if (status == WEFFT_OK)
        status = wf_sweep_views_make(sweep, &compiled->views);
    if (status == WEFFT_OK && sweep->pass_count > 0)
        status = make_passes(compiled, host);
    if (status != WEFFT_OK) {
        wf_host_discard(compiled);
        return status;
    }
    *result = compiled;
    *scratch_bytes = (size_t)(compiled->worker_bytes * compiled->threads);
    return WEFFT_OK;
}

void wf_host_discard(void *sweep) {
    wf_compiled_sweep *compiled = sweep;
    wf_host_pass_free(&compiled->passes[0]);
    wf_host_pass_free(&compiled->passes[1]);
    wf_long_pass_free(compiled->long_pass);
    wf_sweep_views_free(&compiled->views);
    free(compiled);
}

size_t wf_host_table_bytes(const void *sweep) {
    const wf_compiled_sweep *compiled = sweep;
    return compiled->long_pass ? (size_t)wf_long_pass_table_bytes(compiled->long_pass) : 0;
}
