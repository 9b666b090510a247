/* Two passes are one launch of the plane kernel where they can be. Otherwise each pass has its own
 * launches. The middle lies in the target or the source if it may,
 * and else goes slice by slice through the scratch area. */
#include "cuda/builtin/sweep_chain.h"

#include "core/sizes.h"
#include "cuda/builtin/plane_launches.h"
#include "cuda/cufft/slicing.h"

static wefft_status add_passes(const wf_chain *self, const wf_chain_part *whole,
                               const wf_loop_order *loops) {
    const wf_piece middle = {.view = whole->middle};
    for (int i = 0; i < self->sweep->pass_count; i++) {
        bool is_first = i == 0, is_last = i + 1 == self->sweep->pass_count;
        wf_sweep sweep = *self->sweep;
        wf_chunk chunk = {.target = is_last ? whole->target : wf_middle_region(self, whole->target),
                          .piece_count = is_last ? self->chunk->piece_count : 1};
        wf_sweep_launch model = ((const wf_sweep_launch *)self->context)[i];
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

static bool holds_middle(const wf_chain *self, wefft_type type, const wf_region *region) {
    wf_region middle = wf_middle_region(self, self->chunk->target);
    return type == self->middle_type && wf_region_equal(&middle, region);
}

/* The first pass must not overwrite lines that it has yet to read. */
static void place_middle(const wf_chain *self, wf_chain_part *whole) {
    const wf_sweep *sweep = self->sweep;
    const wf_piece *piece = whole->pieces;
    if (wf_has_own_target(self) && holds_middle(self, sweep->target_type, &self->chunk->target) &&
        (!sweep->in_place || wf_view_equal(&sweep->source, &piece->view))) {
        whole->middle_array = WF_TARGET_ARRAY;
        whole->middle = piece->view;
    } else if (sweep->source_is_spare && !sweep->in_place &&
               holds_middle(self, sweep->source_type, &self->chunk->source)) {
        whole->middle_array = WF_SOURCE_ARRAY;
        whole->middle = whole->source;
    }
}

static wefft_status add_slices(const wf_chain *self, wf_chain_part slice) {
    const wf_sweep *sweep = self->sweep;
    const wf_region target = slice.target;
    wf_region middle = wf_middle_region(self, target);
    int64_t element_bytes = wf_element_bytes(self->middle_type), plane_bytes = element_bytes;
    for (int i = 0; i < sweep->pass_count; i++)
        plane_bytes *= middle.count[sweep->passes[i].axis];
    wf_slicing slicing =
        wf_slicing_of_lines(sweep, self->chunk, wf_max(1, self->most_scratch_bytes / plane_bytes));
    wf_axis_order order = wf_view_order(&sweep->source);
    for (int64_t i = 0; i < slicing.count; i++) {
        slice.target = wf_slicing_region(&slicing, &target, i);
        middle = wf_middle_region(self, slice.target);
        slice.middle = wf_view_dense(&middle, &order);
        *self->scratch_bytes = (size_t)wf_max((int64_t)*self->scratch_bytes,
                                              wf_region_volume(&middle) * element_bytes);
        WF_TRY(add_passes(self, &slice, NULL));
    }
    return WEFFT_OK;
}

/* Passes that drop or add elements would take a whole buffer as sweeps of their own. */
static int64_t most_scratch_bytes(const wf_sweep *sweep, const wf_plane_limits *limits) {
    bool is_pruned = false;
    for (int i = 0; i < sweep->pass_count; i++)
        is_pruned |= sweep->passes[i].modes || sweep->passes[i].points;
    return wf_max(wf_scratch_allowance(sweep),
                  is_pruned && !sweep->scratch_budget_bytes ? limits->l2_bytes : 0);
}

wefft_status wf_list_chain_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                    const wf_sweep_launch *models, const wf_plane_limits *limits,
                                    wf_sweep_launches *launches, size_t *scratch_bytes) {
    wf_chain self = {sweep,
                     chunk,
                     limits,
                     .middle_type =
                         wf_type_of(sweep->is_single, wf_width_after(sweep->passes) == 2),
                     .most_scratch_bytes = most_scratch_bytes(sweep, limits),
                     .add = add_passes,
                     .context = models,
                     .launches = launches};
    self.scratch_bytes = scratch_bytes;
    for (int i = 0; i < sweep->pass_count; i++) {
        int axis = sweep->passes[i].axis;
        self.middle_count[axis] = (i == 0 ? chunk->target : chunk->source).count[axis];
    }
    wf_chain_part whole = wf_whole_part(&self);
    place_middle(&self, &whole);
    bool is_listed = false;
    if (sweep->pass_count == 2)
        WF_TRY(wf_list_plane_launches(&self, &whole, &is_listed));
    if (is_listed)
        return WEFFT_OK;
    return whole.middle_array == WF_SCRATCH_ARRAY ? add_slices(&self, whole)
                                                  : add_passes(&self, &whole, NULL);
}
