/* Two passes are one launch of the plane kernel where they can be. Otherwise each pass has its own
 * launches. The data between the passes, the middle, lies in the target or the source if it may,
 * and else goes slice by slice through the scratch area. */
#include "cuda/builtin/sweep_chain.h"

#include "core/sizes.h"
#include "cuda/cufft/slicing.h"

enum {
    ROW_BYTES = 128,   /* of a cache line */
    L2_OVER_PANEL = 24 /* planes without the fastest axis are widened to such panels */
};

typedef struct {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    const wf_sweep_launch *models;
    const wf_plane_limits *limits;
    wefft_type middle_type;
    wf_sweep_launches *launches;
    size_t scratch_bytes;
} chain;

/* Some whole planes of the chunk. The views reach beyond them, except one in the scratch area. */
typedef struct {
    wf_view source, middle;
    wf_launch_array middle_array;
    const wf_piece *pieces;
    wf_region target;
} part;

/* Of a part with that target. */
static wf_region middle_region(const chain *self, wf_region target) {
    const wf_sweep *sweep = self->sweep;
    for (const wf_pass *pass = sweep->passes + 1; pass < sweep->passes + sweep->pass_count; pass++)
        target.count[pass->axis] = self->chunk->source.count[pass->axis];
    return target;
}

static int64_t chunk_bytes(const chain *self) {
    wf_region middle = middle_region(self, self->chunk->target);
    return wf_region_volume(&middle) * wf_element_bytes(self->middle_type);
}

static wefft_status add_passes(const chain *self, const part *whole, const wf_loop_order *loops) {
    const wf_piece middle = {.view = whole->middle};
    for (int i = 0; i < self->sweep->pass_count; i++) {
        bool is_first = i == 0, is_last = i + 1 == self->sweep->pass_count;
        wf_sweep sweep = *self->sweep;
        wf_chunk chunk = {.target = is_last ? whole->target : middle_region(self, whole->target),
                          .piece_count = is_last ? self->chunk->piece_count : 1};
        wf_sweep_launch model = self->models[i];
        sweep.passes[0] = sweep.passes[i];
        sweep.source = is_first ? whole->source : whole->middle;
        sweep.pieces = (wf_piece *)(is_last ? whole->pieces : &middle);
        if (!is_first) {
            model.variant.from_type = sweep.source_type = self->middle_type;
            model.reads = whole->middle_array;
        }
        if (!is_last) {
            model.variant.to_type = sweep.target_type = self->middle_type;
            model.writes = whole->middle_array;
        }
        WF_TRY(wf_list_ordered_launches(&sweep, &chunk, &model, loops, self->launches));
    }
    return WEFFT_OK;
}

static bool holds_middle(const chain *self, wefft_type type, const wf_region *region) {
    wf_region middle = middle_region(self, self->chunk->target);
    return type == self->middle_type && wf_region_equal(&middle, region);
}

static bool has_own_target(const chain *self) {
    return self->chunk->piece_count == 1 &&
           self->sweep->pieces[self->chunk->first_piece].route != WF_ROUTE_DIRECT;
}

/* The first pass must not overwrite lines that it has yet to read. */
static void place_middle(const chain *self, part *whole) {
    const wf_sweep *sweep = self->sweep;
    const wf_piece *piece = whole->pieces;
    whole->middle_array = WF_SCRATCH_ARRAY;
    if (has_own_target(self) && holds_middle(self, sweep->target_type, &self->chunk->target) &&
        (!sweep->in_place || wf_view_equal(&sweep->source, &piece->view))) {
        whole->middle_array = WF_TARGET_ARRAY;
        whole->middle = piece->view;
    } else if (sweep->source_is_spare && !sweep->in_place &&
               holds_middle(self, sweep->source_type, &self->chunk->source)) {
        whole->middle_array = WF_SOURCE_ARRAY;
        whole->middle = whole->source;
    }
}

static void need_scratch(chain *self, int64_t bytes) {
    self->scratch_bytes = (size_t)wf_max((int64_t)self->scratch_bytes, bytes);
}

static wefft_status add_slices(chain *self, part slice) {
    const wf_sweep *sweep = self->sweep;
    const wf_region target = slice.target;
    wf_region middle = middle_region(self, target);
    int64_t element_bytes = wf_element_bytes(self->middle_type), plane_bytes = element_bytes;
    for (int i = 0; i < sweep->pass_count; i++)
        plane_bytes *= middle.count[sweep->passes[i].axis];
    wf_slicing slicing = wf_slicing_of_lines(sweep, self->chunk,
                                             wf_max(1, wf_scratch_allowance(sweep) / plane_bytes));
    wf_axis_order order = wf_view_order(&sweep->source);
    for (int64_t i = 0; i < slicing.count; i++) {
        slice.target = wf_slicing_region(&slicing, &target, i);
        middle = middle_region(self, slice.target);
        slice.middle = wf_view_dense(&middle, &order);
        need_scratch(self, wf_region_volume(&middle) * element_bytes);
        WF_TRY(add_passes(self, &slice, NULL));
    }
    return WEFFT_OK;
}

/* The axes that a plane needs beside those of the passes, for rows of a cache line in this view.
 * Sets *widest to the outermost of them, if there are any. */
static wf_axis_set row_axes(const chain *self, const wf_view *view, const wf_region *region,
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

static wf_planes count_planes(const chain *self, const wf_region *middle, wf_axis_set inner) {
    wf_planes planes = {volume_within(middle, ~inner),
                        .bytes =
                            volume_within(middle, inner) * wf_element_bytes(self->middle_type)};
    for (int i = 0; i < 2; i++) {
        const wf_pass *pass = &self->sweep->passes[i];
        planes.lines[i] = volume_within(middle, inner & ~(1U << pass->axis)) * wf_pass_parts(pass);
    }
    return planes;
}

/* Lists the launches from `first` on anew. Sets *launch to the first of them, if they are two. */
static wefft_status list_two(const chain *self, const part *whole, const wf_loop_order *loops,
                             int64_t first, wf_sweep_launch **launch) {
    self->launches->count = first;
    WF_TRY(add_passes(self, whole, loops));
    *launch = self->launches->count == first + 2 ? &self->launches->at[first] : NULL;
    return WEFFT_OK;
}

/* A middle that nothing overwrites is written back to memory in vain. So the rows of a real target
 * hold their own half spectra, but for a last element that finds no room and stays in the source.
 * Returns whether they can. */
static bool borrow_real_rows(const chain *self, part *whole, wf_loop_order *loops) {
    const wf_sweep *sweep = self->sweep;
    int axis = sweep->passes[1].axis;
    wf_view rows = whole->pieces->view;
    int64_t excess = self->chunk->source.count[axis] - rows.region.count[axis] / 2;
    bool can =
        sweep->passes[1].kind == WF_COMPLEX_TO_REAL && has_own_target(self) && !sweep->in_place &&
        sweep->target_type == wf_type_of(sweep->is_single, false) && rows.stride[axis] == 1 &&
        (excess <= 0 ||
         (excess == 1 && whole->middle_array == WF_SOURCE_ARRAY && !sweep->passes[0].r2r_kind));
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

/* Sets *is_added, and otherwise leaves launches that the caller drops. A ring is the start of an
 * array that would hold all planes. */
static wefft_status add_plane_launch(chain *self, part whole, wf_axis_set inner, bool *is_added) {
    wf_loop_order loops = order_loops(&whole.source, inner);
    wf_region middle = middle_region(self, whole.target);
    wf_planes planes = count_planes(self, &middle, inner);
    if (whole.middle_array == WF_SCRATCH_ARRAY)
        whole.middle = wf_view_dense(&middle, &loops.order);
    int64_t first = self->launches->count;
    wf_sweep_launch *launch = NULL;
    *is_added = false;
    WF_TRY(list_two(self, &whole, &loops, first, &launch));
    if (!launch)
        return WEFFT_OK;
    launch->planes = planes;
    *is_added = inner == wf_sweep_axes(self->sweep) &&
                wf_plan_shared_planes((wf_sweep_variant[]){launch[0].variant, launch[1].variant},
                                      &planes, self->limits, &launch->plane);
    if (*is_added)
        return WEFFT_OK;
    if (borrow_real_rows(self, &whole, &loops))
        WF_TRY(list_two(self, &whole, &loops, first, &launch));
    int64_t ring_bytes =
        whole.middle_array == WF_SCRATCH_ARRAY ? wf_scratch_allowance(self->sweep) : 0;
    /* The first pass knows the column aside by its innermost loop. */
    if (!launch ||
        (loops.aside && launch->arguments.count[0] != middle.count[self->sweep->passes[1].axis]) ||
        (!ring_bytes && !wf_outgrows_l2(chunk_bytes(self), self->limits->l2_bytes)))
        return WEFFT_OK;
    launch->planes = planes;
    *is_added = wf_plan_planes_in_l2((wf_sweep_variant[]){launch[0].variant, launch[1].variant},
                                     &planes, self->limits, ring_bytes, &launch->plane);
    launch->plane.variant.has_column_aside = loops.aside != NULL;
    if (*is_added && ring_bytes)
        need_scratch(self,
                     wf_min(planes.count, launch->plane.order.ring * launch->plane.slice_planes) *
                         planes.bytes);
    return WEFFT_OK;
}

/* Makes two axes of one: `width` neighbours, and along `spare` the panels of that width. */
static void cut_into_panels(wf_view *view, int axis, int spare, int64_t width, int64_t panels) {
    view->region.count[axis] = width;
    view->region.count[spare] = panels;
    view->stride[spare] = width * view->stride[axis];
}

/* One that the whole sweep lacks; or -1. */
static int spare_axis(const chain *self) {
    int axis = WF_AXES - 1;
    while (axis >= 0 && (self->sweep->source.region.count[axis] > 1 ||
                         wf_has_axis(wf_sweep_axes(self->sweep), axis)))
        axis--;
    return axis;
}

/* Whole cache lines, and if possible a divisor of the count. */
static int64_t panel_width(const chain *self, wf_axis_set inner, int axis) {
    wf_region middle = middle_region(self, self->chunk->target);
    int64_t element_bytes = wf_element_bytes(self->middle_type), unit = ROW_BYTES / element_bytes;
    int64_t bytes = volume_within(&middle, inner & ~(1U << axis)) * element_bytes;
    int64_t most = wf_max(1, self->limits->l2_bytes / L2_OVER_PANEL / (unit * bytes)) * unit;
    for (int64_t width = most; width > 0 && 2 * width > most; width -= unit)
        if (middle.count[axis] % width == 0)
            return width;
    return most;
}

/* Planes without the fastest axis go in panels. What those leave over has a launch of its own. */
static wefft_status add_panels(chain *self, part whole, wf_axis_set inner, int axis,
                               bool *is_added) {
    int spare = spare_axis(self);
    int64_t width = panel_width(self, inner, axis), count = whole.target.count[axis];
    if (spare < 0 || count < 2 * width)
        return add_plane_launch(self, whole, inner, is_added);
    wf_piece pieces[WF_MOST_PLANE_SEGMENTS];
    part most = whole;
    most.pieces = pieces;
    most.target.count[axis] = width;
    most.target.count[spare] = count / width;
    cut_into_panels(&most.source, axis, spare, width, count / width);
    cut_into_panels(&most.middle, axis, spare, width, count / width);
    for (int64_t i = 0; i < self->chunk->piece_count; i++) {
        pieces[i] = whole.pieces[i];
        cut_into_panels(&pieces[i].view, axis, spare, width, count / width);
    }
    WF_TRY(add_plane_launch(self, most, inner, is_added));
    whole.target.start[axis] += count - count % width;
    whole.target.count[axis] = count % width;
    return *is_added && count % width ? add_plane_launch(self, whole, inner, is_added) : WEFFT_OK;
}

/* The kernel takes pieces that cut nothing but the second pass's lines. */
static wefft_status add_planes(chain *self, const part *whole, bool *is_added) {
    const wf_sweep *sweep = self->sweep;
    *is_added = false;
    if (sweep->pass_count != 2 || self->chunk->piece_count > WF_MOST_PLANE_SEGMENTS)
        return WEFFT_OK;
    int widest = -1;
    wf_axis_set inner = wf_sweep_axes(sweep), across = ~(1U << sweep->passes[1].axis);
    inner |= row_axes(self, &whole->source, &whole->target, &widest);
    for (const wf_piece *piece = whole->pieces; piece < whole->pieces + self->chunk->piece_count;
         piece++) {
        if (volume_within(&piece->view.region, across) != volume_within(&whole->target, across))
            return WEFFT_OK;
        inner |= row_axes(self, &piece->view, &whole->target, &widest);
    }
    return widest < 0 ? add_plane_launch(self, *whole, inner, is_added)
                      : add_panels(self, *whole, inner, widest, is_added);
}

wefft_status wf_list_chain_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *models, const wf_plane_limits *limits,
                                    wf_sweep_launches *launches, size_t *scratch_bytes) {
    chain self = {sweep,
                  chunk,
                  models,
                  limits,
                  wf_type_of(sweep->is_single, wf_width_after(sweep->passes) == 2),
                  launches,
                  0};
    part whole = {.source = sweep->source,
                  .pieces = &sweep->pieces[chunk->first_piece],
                  .target = chunk->target};
    place_middle(&self, &whole);
    bool is_added = false;
    WF_TRY(add_planes(&self, &whole, &is_added));
    if (!is_added) {
        launches->count = 0;
        self.scratch_bytes = 0;
        WF_TRY(whole.middle_array == WF_SCRATCH_ARRAY ? add_slices(&self, whole)
                                                      : add_passes(&self, &whole, NULL));
    }
    *scratch_bytes = self.scratch_bytes;
    return WEFFT_OK;
}
