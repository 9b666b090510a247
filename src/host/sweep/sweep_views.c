/* Merging a sweep's axes. */
#include "host/sweep/sweep_views.h"

#include "core/error.h"
#include "host/four_step/four_step_pass.h"
#include "planner/traits.h"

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

/* The merged axis is `kept`, one of the two. */
static void merge_region(wf_region *region, int outer, int inner, int kept) {
    int64_t start = region->start[outer] * region->count[inner];
    int64_t count = region->count[outer] * region->count[inner];
    region->start[outer] = region->start[inner] = 0;
    region->count[outer] = region->count[inner] = 1;
    region->start[kept] = start;
    region->count[kept] = count;
}

static void merge_view(wf_view *view, int outer, int inner, int kept) {
    merge_region(&view->region, outer, inner, kept);
    view->stride[kept] = view->stride[inner];
}

static void merge(const wf_sweep *sweep, wf_sweep_views *views, int outer, int inner, int kept) {
    merge_view(&views->source, outer, inner, kept);
    for (int64_t piece = 0; piece < sweep->piece_count + sweep->source_count; piece++)
        merge_view(&views->pieces[piece], outer, inner, kept);
    for (int chunk = 0; chunk < sweep->chunk_count; chunk++)
        merge_region(&views->chunks[chunk], outer, inner, kept);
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
        merge(sweep, views, outer, inner, inner);
    }
}

/* Whether all arrays have the whole of a short axis, as their fastest. */
static bool holds_fields(const wf_sweep *sweep, const wf_sweep_views *views, int axis) {
    int64_t fields = views->source.region.count[axis];
    bool holds = fields >= 2 && fields <= WF_MOST_INTERLEAVED_FIELDS &&
                 views->source.stride[axis] == 1 && !wf_has_axis(wf_sweep_axes(sweep), axis);
    for (int64_t i = 0; i < sweep->piece_count + sweep->source_count && holds; i++)
        holds = views->pieces[i].stride[axis] == 1 && views->pieces[i].region.count[axis] == fields;
    return holds;
}

static bool may_be_interleaved(const wf_sweep *sweep, const wf_pass *pass) {
    return !wf_needs_four_step(pass) && !pass->twiddle.order && !pass->interleaves &&
           (pass > sweep->passes || sweep->source_count == 0);
}

/* Side by side, complex fields are faster as long as they fill more than a quarter of a cache line.
 */
static bool gains_by_separating(const wf_sweep *sweep, const wf_pass *pass, int64_t fields) {
    return wf_width_before(pass) == 1 || wf_width_after(pass) == 1 ||
           fields * (sweep->is_single ? 8 : 16) <= WF_CACHE_LINE / 4;
}

static void find_interleaving(const wf_sweep *sweep, wf_sweep_views *views) {
    wf_axis_order order = wf_view_order(&views->source);
    int outer = order.axis[WF_AXES - 2], inner = order.axis[WF_AXES - 1];
    int64_t fields = views->source.region.count[inner];
    if (!holds_fields(sweep, views, inner))
        return;
    for (const wf_pass *pass = sweep->passes; pass < sweep->passes + sweep->pass_count; pass++) {
        bool merges = pass->axis == outer && can_merge(sweep, views, outer, inner);
        bool separates = gains_by_separating(sweep, pass, fields);
        if (!may_be_interleaved(sweep, pass) || !(sweep->pass_count == 1 ? separates : merges))
            continue;
        views->interleaving = (wf_interleaving){pass->axis, inner, fields, merges, separates};
        if (merges)
            merge(sweep, views, outer, inner, outer);
        return;
    }
}

wefft_status wf_sweep_views_make(const wf_sweep *sweep, wf_sweep_views *views) {
    *views = (wf_sweep_views){
        .source = sweep->source,
        .interleaving.axis = -1,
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
    if (sweep->pointwise.happens || sweep->hermitian.first)
        return WEFFT_OK;
    merge_axes(sweep, views);
    find_interleaving(sweep, views);
    return WEFFT_OK;
}

void wf_sweep_views_free(wf_sweep_views *views) {
    free(views->pieces);
    free(views->chunks);
    *views = (wf_sweep_views){0};
}
