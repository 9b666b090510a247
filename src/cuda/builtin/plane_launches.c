/* Finds the planes of a chunk, and where each lies between the two steps. */
#include "cuda/builtin/plane_launches.h"

#include "core/sizes.h"

enum {
    MOST_FIXED_STEP = 1 << 14, /* beyond it, few of a line's offsets fit an instruction */
    ROW_BYTES = 128,           /* of a cache line */
    L2_OVER_PANEL = 24         /* planes without the fastest axis are widened to such panels */
};

wf_chain_part wf_whole_part(const wf_chain *chain) {
    return (wf_chain_part){.source = chain->sweep->source,
                           .middle_array = WF_SCRATCH_ARRAY,
                           .pieces = &chain->sweep->pieces[chain->chunk->first_piece],
                           .target = chain->chunk->target};
}

wf_region wf_middle_region(const wf_chain *chain, wf_region target) {
    for (int i = 0; i < chain->sweep->pass_count; i++)
        target.count[chain->sweep->passes[i].axis] =
            chain->middle_count[chain->sweep->passes[i].axis];
    return target;
}

bool wf_has_own_target(const wf_chain *chain) {
    return chain->chunk->piece_count == 1 &&
           chain->sweep->pieces[chain->chunk->first_piece].route != WF_ROUTE_DIRECT;
}

/* Whether the whole middle does so between two launches. A ring of 0 bytes is none. */
static bool stays_in_l2(const wf_chain *self, int64_t ring_bytes) {
    wf_region middle = wf_middle_region(self, self->chunk->target);
    int64_t bytes = wf_region_volume(&middle) * wf_element_bytes(self->middle_type);
    return !wf_outgrows_l2(bytes, self->limits->l2_bytes) && (!ring_bytes || bytes <= ring_bytes);
}

/* The axes that a plane needs beside those of the passes, for rows of a cache line in this view.
 * Sets *widest to the outermost of them, if there are any. */
static wf_axis_set row_axes(const wf_chain *self, const wf_view *view, const wf_region *region,
                            int *widest) {
    wf_axis_order order = wf_view_order(view);
    wf_axis_set axes = 0, passes = wf_sweep_axes(self->sweep);
    int64_t bytes = wf_element_bytes(self->middle_type);
    for (int i = WF_AXES - 1; i >= 0 && bytes < ROW_BYTES && !wf_has_axis(passes, order.axis[i]);
         i--)
        if (region->count[order.axis[i]] > 1) {
            *widest = order.axis[i];
            axes |= 1U << *widest;
            bytes *= region->count[*widest];
        }
    return axes;
}

/* The source's order, with the axes outside a plane first. */
static wf_loop_order order_loops(const wf_view *source, wf_axis_set inner) {
    wf_axis_order order = wf_view_order(source);
    wf_loop_order loops = {.outer = ~inner};
    int count = 0;
    for (int is_inner = 0; is_inner < 2; is_inner++)
        for (int i = 0; i < WF_AXES; i++)
            if (wf_has_axis(inner, order.axis[i]) == is_inner)
                loops.order.axis[count++] = order.axis[i];
    return loops;
}

static int64_t volume_within(const wf_region *region, wf_axis_set axes) {
    int64_t volume = 1;
    for (int d = 0; d < WF_AXES; d++)
        volume *= wf_has_axis(axes, d) ? region->count[d] : 1;
    return volume;
}

/* Lists the launches from `first` on anew. Sets *launch to the first of them, if they are two. */
static wefft_status list_two(const wf_chain *self, const wf_chain_part *whole,
                             const wf_loop_order *loops, int64_t first, wf_sweep_launch **launch) {
    self->launches->count = first;
    WF_TRY(self->add(self, whole, loops));
    *launch = self->launches->count == first + 2 ? &self->launches->at[first] : NULL;
    for (int i = 0; *launch && i < 2; i++)
        wf_fix_steps(*launch + i, MOST_FIXED_STEP);
    return WEFFT_OK;
}

/* A middle that nothing overwrites is written back to memory in vain. So the rows of a real target
 * hold their own half spectra, but for a last element that finds no room and stays in the source.
 * Returns whether they can. */
static bool borrow_real_rows(const wf_chain *self, wf_chain_part *whole, wf_loop_order *loops) {
    const wf_sweep *sweep = self->sweep;
    int axis = sweep->passes[1].axis;
    wf_view rows = whole->pieces->view;
    int64_t excess = self->chunk->source.count[axis] - rows.region.count[axis] / 2;
    bool can = sweep->passes[1].kind == WF_COMPLEX_TO_REAL && wf_has_own_target(self) &&
               !sweep->in_place && sweep->target_type == wf_type_of(sweep->is_single, false) &&
               rows.stride[axis] == 1 &&
               (excess <= 0 || (excess == 1 && whole->middle_array == WF_SOURCE_ARRAY &&
                                !sweep->passes[0].r2r_kind));
    for (int d = 0; d < WF_AXES; d++) {
        can &= d == axis || rows.region.count[d] == 1 || rows.stride[d] % 2 == 0;
        rows.stride[d] = d == axis ? 1 : rows.stride[d] / 2;
    }
    if (!can)
        return false;
    rows.region.count[axis] = self->chunk->source.count[axis];
    whole->middle = rows;
    whole->middle_array = WF_TARGET_ARRAY;
    loops->aside = excess > 0 ? &whole->source : NULL;
    return true;
}

static wf_planes count_planes(const wf_chain *self, const wf_region *middle, wf_axis_set outer,
                              const wf_sweep_launch *launch) {
    int64_t count = volume_within(middle, outer);
    return (wf_planes){count,
                       {launch[0].arguments.lines / count, launch[1].arguments.lines / count},
                       volume_within(middle, ~outer) * wf_element_bytes(self->middle_type)};
}

/* Goes on from the last two launches. A ring is the start of an array that would hold all planes.
 */
static wefft_status add_through_l2(const wf_chain *self, wf_chain_part whole, wf_loop_order loops,
                                   bool *is_added) {
    int64_t first = self->launches->count - 2;
    wf_sweep_launch *launch = &self->launches->at[first];
    wf_planes planes = launch->planes;
    if (self->sweep->pass_count == 2 && borrow_real_rows(self, &whole, &loops))
        WF_TRY(list_two(self, &whole, &loops, first, &launch));
    int64_t ring_bytes = whole.middle_array == WF_SCRATCH_ARRAY ? self->most_scratch_bytes : 0;
    /* The first pass knows the column aside by its innermost loop. */
    if (!launch ||
        (loops.aside &&
         launch->arguments.count[0] != self->middle_count[self->sweep->passes[1].axis]) ||
        stays_in_l2(self, ring_bytes))
        return WEFFT_OK;
    launch->planes = planes;
    *is_added = wf_plan_planes_in_l2((wf_sweep_variant[]){launch[0].variant, launch[1].variant},
                                     &planes, self->limits, ring_bytes, &launch->plane);
    launch->plane.variant.has_column_aside = loops.aside != NULL;
    int64_t held = ring_bytes
                       ? wf_min(planes.count, launch->plane.order.ring * launch->plane.slice_planes)
                       : 0;
    *self->scratch_bytes = (size_t)wf_max((int64_t)*self->scratch_bytes, held * planes.bytes);
    return WEFFT_OK;
}

/* Sets *is_added, and otherwise leaves launches that the caller drops. */
static wefft_status add_plane_launch(const wf_chain *self, wf_chain_part whole, wf_loop_order loops,
                                     bool *is_added) {
    wf_region middle = wf_middle_region(self, whole.target);
    if (whole.middle_array == WF_SCRATCH_ARRAY)
        whole.middle = wf_view_dense(&middle, &loops.order);
    wf_sweep_launch *launch = NULL;
    *is_added = false;
    WF_TRY(list_two(self, &whole, &loops, self->launches->count, &launch));
    if (!launch)
        return WEFFT_OK;
    launch->planes = count_planes(self, &middle, loops.outer, launch);
    *is_added = self->sweep->pass_count == 2 && ~loops.outer == wf_sweep_axes(self->sweep) &&
                wf_plan_shared_planes((wf_sweep_variant[]){launch[0].variant, launch[1].variant},
                                      &launch->planes, self->limits, &launch->plane);
    return *is_added ? WEFFT_OK : add_through_l2(self, whole, loops, is_added);
}

/* Makes two axes of one: `width` neighbours, and along `spare` the panels of that width. */
static void cut_into_panels(wf_view *view, int axis, int spare, int64_t width, int64_t panels) {
    view->region.count[axis] = width;
    view->region.count[spare] = panels;
    view->stride[spare] = width * view->stride[axis];
}

/* One that the whole sweep lacks; or -1. */
static int spare_axis(const wf_chain *self) {
    int axis = WF_AXES - 1;
    while (axis >= 0 && (self->sweep->source.region.count[axis] > 1 ||
                         wf_has_axis(wf_sweep_axes(self->sweep), axis)))
        axis--;
    return axis;
}

/* Whole cache lines, and if possible a divisor of the count. Rows that begin within a cache line
 * share their ends with other panels, and so had better be long. */
static int64_t panel_width(const wf_chain *self, wf_axis_set inner, int axis) {
    wf_region middle = wf_middle_region(self, self->chunk->target);
    int64_t element_bytes = wf_element_bytes(self->middle_type), unit = ROW_BYTES / element_bytes;
    int64_t bytes = volume_within(&middle, inner & ~(1U << axis)) * element_bytes;
    int64_t l2_bytes = self->limits->l2_bytes;
    int64_t row_bytes = middle.count[axis] % unit ? WF_RAGGED_PANEL_BYTES : 2 * ROW_BYTES;
    int64_t wanted = wf_max(l2_bytes / L2_OVER_PANEL, wf_min(row_bytes / element_bytes * bytes,
                                                             l2_bytes / WF_L2_OVER_WIDEST_PANEL));
    int64_t most = wf_max(1, wanted / (unit * bytes)) * unit;
    for (int64_t width = most; width > 0 && 2 * width > most; width -= unit)
        if (middle.count[axis] % width == 0)
            return width;
    return most;
}

/* Planes without the fastest axis go in panels. What those leave over has a launch of its own. */
static wefft_status add_panels(const wf_chain *self, wf_chain_part whole, wf_axis_set inner,
                               int axis, bool *is_added) {
    int spare = spare_axis(self);
    int64_t width = panel_width(self, inner, axis), count = whole.target.count[axis];
    if (spare < 0 || count < 2 * width)
        return add_plane_launch(self, whole, order_loops(&whole.source, inner), is_added);
    wf_piece pieces[WF_MOST_PLANE_SEGMENTS];
    wf_chain_part most = whole;
    most.pieces = pieces;
    most.target.count[axis] = width;
    most.target.count[spare] = count / width;
    cut_into_panels(&most.source, axis, spare, width, count / width);
    cut_into_panels(&most.middle, axis, spare, width, count / width);
    for (int64_t i = 0; i < self->chunk->piece_count; i++) {
        pieces[i] = whole.pieces[i];
        cut_into_panels(&pieces[i].view, axis, spare, width, count / width);
    }
    WF_TRY(add_plane_launch(self, most, order_loops(&most.source, inner), is_added));
    whole.target.start[axis] += count - count % width;
    whole.target.count[axis] = count % width;
    return *is_added && count % width
               ? add_plane_launch(self, whole, order_loops(&whole.source, inner), is_added)
               : WEFFT_OK;
}

/* The kernel takes pieces that cut nothing but the last pass's lines. */
static wefft_status add_planes(const wf_chain *self, const wf_chain_part *whole, bool *is_added) {
    const wf_sweep *sweep = self->sweep;
    *is_added = false;
    if (self->chunk->piece_count > WF_MOST_PLANE_SEGMENTS)
        return WEFFT_OK;
    int widest = -1;
    wf_axis_set inner = wf_sweep_axes(sweep),
                across = ~(1U << sweep->passes[sweep->pass_count - 1].axis);
    inner |= row_axes(self, &whole->source, &whole->target, &widest);
    for (const wf_piece *piece = whole->pieces; piece < whole->pieces + self->chunk->piece_count;
         piece++) {
        if (volume_within(&piece->view.region, across) != volume_within(&whole->target, across))
            return WEFFT_OK;
        inner |= row_axes(self, &piece->view, &whole->target, &widest);
    }
    return widest < 0 ? add_plane_launch(self, *whole, order_loops(&whole->source, inner), is_added)
                      : add_panels(self, *whole, inner, widest, is_added);
}

wefft_status wf_list_plane_launches(const wf_chain *chain, const wf_chain_part *whole,
                                    bool *suits) {
    int64_t first = chain->launches->count;
    size_t scratch_bytes = *chain->scratch_bytes;
    WF_TRY(add_planes(chain, whole, suits));
    if (!*suits) {
        chain->launches->count = first;
        *chain->scratch_bytes = scratch_bytes;
    }
    return WEFFT_OK;
}
