/* Merging a sweep's axes. */
#include "host/sweep/sweep_views.h"

#include "core/error.h"

#include <stdlib.h>

static bool continues(const wf_view *view, int outer, int inner, int64_t inner_count) {
    return view->region.count[inner] == inner_count &&
           (view->region.count[outer] == 1 ||
            view->stride[outer] == view->stride[inner] * inner_count);
}

static bool can_merge(const wf_sweep *sweep, const wf_sweep_views *views, int outer, int inner) {
    int64_t inner_count = views->source.region.count[inner];
    bool can = continues(&views->source, outer, inner, inner_count);
    for (int64_t i = 0; i < sweep->piece_count && can; i++)
        can = continues(&views->pieces[i], outer, inner, inner_count);
    for (int64_t i = 0; i < sweep->source_count && can; i++)
        can = continues(&views->sources[i], outer, inner, inner_count);
    return can;
}

static void merge_region(wf_region *region, int outer, int inner) {
    region->start[inner] = region->start[outer] * region->count[inner];
    region->count[inner] *= region->count[outer];
    region->start[outer] = 0;
    region->count[outer] = 1;
}

static void merge_axes(const wf_sweep *sweep, wf_sweep_views *views) {
    wf_axis_set swept = wf_sweep_axes(sweep);
    for (const wf_pass *pass = sweep->passes; pass < sweep->passes + sweep->pass_count; pass++)
        swept |= (wf_axis_set)(pass->twiddle.order > 0) << pass->twiddle.axis;
    wf_axis_order order = wf_view_order(&sweep->source);
    int inner = order.axis[WF_AXES - 1];
    for (int i = WF_AXES - 2; i >= 0 && sweep->source.region.count[order.axis[i]] > 1; i--) {
        int outer = order.axis[i];
        if (wf_has_axis(swept, outer) || wf_has_axis(swept, inner) ||
            !can_merge(sweep, views, outer, inner)) {
            inner = outer;
            continue;
        }
        merge_region(&views->source.region, outer, inner);
        for (int64_t piece = 0; piece < sweep->piece_count; piece++)
            merge_region(&views->pieces[piece].region, outer, inner);
        for (int64_t piece = 0; piece < sweep->source_count; piece++)
            merge_region(&views->sources[piece].region, outer, inner);
        for (int chunk = 0; chunk < sweep->chunk_count; chunk++)
            merge_region(&views->chunks[chunk], outer, inner);
    }
}

wefft_status wf_sweep_views_make(const wf_sweep *sweep, wf_sweep_views *views) {
    *views = (wf_sweep_views){
        .source = sweep->source,
        .pieces = calloc((size_t)(sweep->piece_count + sweep->source_count), sizeof *views->pieces),
        .chunks = calloc((size_t)sweep->chunk_count, sizeof *views->chunks)};
    if (!views->pieces || !views->chunks)
        return wf_out_of_memory("a sweep");
    for (int64_t i = 0; i < sweep->piece_count; i++)
        views->pieces[i] = sweep->pieces[i].view;
    views->sources = views->pieces + sweep->piece_count;
    for (int64_t i = 0; i < sweep->source_count; i++)
        views->sources[i] = sweep->sources[i].view;
    for (int i = 0; i < sweep->chunk_count; i++)
        views->chunks[i] = sweep->chunks[i].source;
    /* A factor, a callback and the Hermitian step know the axes as they are. */
    if (!sweep->pointwise.happens && !sweep->hermitian.first)
        merge_axes(sweep, views);
    return WEFFT_OK;
}

void wf_sweep_views_free(wf_sweep_views *views) {
    free(views->pieces);
    free(views->chunks);
    *views = (wf_sweep_views){0};
}
