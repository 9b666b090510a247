/* Deals a line's stages out to kernels, and lists their launches for each slice. */
#include "cuda/builtin/long_lines.h"

#include "core/sizes.h"
#include "cuda/builtin/plane_launches.h"
#include "cuda/cufft/slicing.h"

#include <string.h>

/* A tile of longer lines, side by side, has rows so short that a second kernel costs less. */
enum { LONGEST_STRIDED = 4096, LONGEST_RAGGED = WF_ALWAYS_WHOLE_POINTS };
enum { LONGEST_SUBLINE = 1024 };
enum { SLICE_BYTES = 512 << 20 };
enum { LEAST_ROW_BYTES = 256 };

enum { MOST_KERNELS = 2 * WF_MOST_CUDA_RADICES };

typedef struct {
    int count;
    wf_stage_range range[MOST_KERNELS];
} kernel_list;

typedef struct {
    const wf_sweep *sweep;
    const wf_chunk *chunk;
    const wf_sweep_launch *model;
    wf_sweep_launches *launches;
    kernel_list kernels;
    int64_t entries; /* of a line in the scratch area */
    wf_axis_order order;
    const wf_loop_order *loops; /* may be NULL */
} lister;

/* Each kernel takes factors while their product is within `longest`, and at least one. */
static kernel_list deal_within(const wf_cuda_radices *factors, int64_t longest) {
    kernel_list list = {0};
    for (int i = 0; i < factors->count; list.count++) {
        list.range[list.count].first = i;
        int64_t span = factors->radix[i++];
        while (i < factors->count && span * factors->radix[i] <= longest)
            span *= factors->radix[i++];
        list.range[list.count].end = i;
    }
    return list;
}

/* To the fewest kernels, but at least two if it can, and as evenly as it can. */
static kernel_list deal(const wf_cuda_radices *factors) {
    kernel_list best = deal_within(factors, LONGEST_SUBLINE);
    int count = (int)wf_max(2, best.count);
    for (int64_t longest = LONGEST_SUBLINE; longest > 1; longest = longest * 7 / 8) {
        kernel_list tried = deal_within(factors, longest);
        if (tried.count == count)
            best = tried;
    }
    return best;
}

static bool is_all_rough(const wf_cuda_stages *stages) {
    return stages->smooth.count == 0;
}

/* A rough factor's convolution stays in one kernel. That of a whole line is dealt out alike in both
 * its directions, and the kernel in the middle has its share of both. */
static kernel_list list_kernels(const wf_cuda_stages *stages, bool ends_with_couples) {
    int count = stages->smooth.count + 2 * stages->forward.count;
    wf_cuda_radices factors = is_all_rough(stages) ? stages->forward : stages->smooth;
    if (!is_all_rough(stages) && stages->rough > 1)
        factors.radix[factors.count++] = (int)stages->cycle;
    kernel_list list = deal(&factors);
    int last = list.count - 1;
    list.range[last].end = is_all_rough(stages) ? count - list.range[last].first : count;
    for (int i = last - 1; i >= 0 && is_all_rough(stages); i--)
        list.range[list.count++] =
            (wf_stage_range){count - list.range[i].end, count - list.range[i].first};
    if (ends_with_couples)
        list.range[list.count++] = (wf_stage_range){count, count + 1};
    return list;
}

static void insert(long long *values, int count, int place, long long value) {
    memmove(values + place + 1, values + place, (size_t)(count - place) * sizeof *values);
    values[place] = value;
}

/* A tile takes neighbouring lines where those lie side by side, and otherwise neighbouring
 * sublines, which do so wherever a kernel reads them. */
static void add_subline_loop(wf_sweep_launch *launch) {
    wf_sweep_variant *variant = &launch->variant;
    wf_sweep_arguments *arguments = &launch->arguments;
    wf_kernel_stages stages = wf_variant_stages(variant);
    bool is_across = variant->from.is_across || variant->to.is_across;
    int loop = is_across || wf_pass_parts(&variant->pass) > 1;
    if (!is_across) {
        bool filters = stages.forward.count > 0 && stages.backward.count > 0 &&
                       stages.span == stages.cycle_span;
        variant->from.is_across = true;
        variant->to.is_across =
            variant->is_turned || (stages.earlier > 1 ? !filters : stages.span == 1);
    }
    while (variant->loops > 1 && arguments->count[variant->loops - 1] == 1)
        variant->loops--;
    insert(arguments->count, variant->loops, loop, stages.sublines);
    insert(arguments->from.stride, variant->loops, loop, 0);
    insert(arguments->factor.stride, variant->loops, loop, 0);
    for (int s = 0; s < launch->segment_count; s++)
        insert(arguments->to[s].stride, variant->loops, loop, 0);
    variant->loops++;
    variant->subline_loop = loop;
    arguments->lines *= stages.sublines;
    variant->lines = arguments->lines;
    variant->is_wide |= arguments->lines > INT32_MAX;
}

/* The scratch area holds the slice's lines twice if three kernels or more pass them on. */
static wefft_status add_kernel(const lister *self, int index, const wf_view *held,
                               const wf_region *target) {
    wf_sweep sweep = *self->sweep;
    wf_chunk part = *self->chunk;
    wf_sweep_launch model = *self->model;
    wf_piece scratch = {.view = *held};
    wefft_type type = wf_type_of(sweep.is_single, true);
    int64_t elements = wf_region_volume(&held->region) * wf_pass_parts(sweep.passes);
    part.target = *target;
    model.variant.stages = self->kernels.range[index];
    if (index > 0) {
        sweep.source = *held;
        sweep.source_type = model.variant.from_type = type;
        model.variant.from.has_rows = false;
        model.reads = WF_SCRATCH_ARRAY;
    }
    if (index + 1 < self->kernels.count) {
        sweep.pieces = &scratch;
        sweep.target_type = model.variant.to_type = type;
        part = (wf_chunk){.target = held->region, .piece_count = 1};
        model.variant.to.has_rows = false;
        model.writes = WF_SCRATCH_ARRAY;
    }
    int64_t first = self->launches->count;
    WF_TRY(wf_list_ordered_launches(&sweep, &part, &model, self->loops, self->launches));
    for (int64_t i = first; i < self->launches->count; i++) {
        wf_sweep_launch *launch = &self->launches->at[i];
        launch->from_offset += index > 0 && index % 2 == 0 ? elements : 0;
        launch->segments[0].offset +=
            model.writes == WF_SCRATCH_ARRAY && index % 2 == 1 ? elements : 0;
        add_subline_loop(launch);
    }
    return WEFFT_OK;
}

static wefft_status add_slices(const lister *self, bool is_across, size_t *scratch_bytes) {
    const wf_sweep *sweep = self->sweep;
    int axis = sweep->passes->axis, parts = wf_pass_parts(sweep->passes);
    int64_t entry_bytes = parts * wf_element_bytes(wf_type_of(sweep->is_single, true));
    int64_t line_bytes = wf_min(2, self->kernels.count - 1) * self->entries * entry_bytes;
    int64_t lines = wf_max(wf_max(SLICE_BYTES, wf_scratch_allowance(sweep)) / line_bytes,
                           is_across ? LEAST_ROW_BYTES / entry_bytes : 1);
    if (sweep->scratch_budget_bytes)
        lines = wf_min(lines, wf_scratch_allowance(sweep) / line_bytes);
    /* The lines are those of the target, since a chunk that stands for a part may have no source.
     */
    wf_chunk all = {.source = self->chunk->target};
    wf_slicing slicing = wf_slicing_of_lines(sweep, &all, lines);
    for (int64_t i = 0; i < slicing.count; i++) {
        wf_region target = wf_slicing_region(&slicing, &self->chunk->target, i), region = target;
        region.start[axis] = 0;
        region.count[axis] = self->entries;
        wf_view held = wf_view_dense(&region, &self->order);
        for (int d = 0; d < WF_AXES; d++)
            held.stride[d] *= parts;
        *scratch_bytes = (size_t)wf_max((int64_t)*scratch_bytes,
                                        wf_region_volume(&region) / self->entries * line_bytes);
        for (int index = 0; index < self->kernels.count; index++)
            WF_TRY(add_kernel(self, index, &held, &target));
    }
    return WEFFT_OK;
}

static wefft_status add_both(const wf_chain *chain, const wf_chain_part *part,
                             const wf_loop_order *loops) {
    lister self = *(const lister *)chain->context;
    wf_sweep sweep = *self.sweep;
    wf_chunk chunk = {.piece_count = self.chunk->piece_count};
    sweep.source = part->source;
    sweep.pieces = (wf_piece *)part->pieces;
    self.sweep = &sweep;
    self.chunk = &chunk;
    self.loops = loops;
    WF_TRY(add_kernel(&self, 0, &part->middle, &part->target));
    return add_kernel(&self, 1, &part->middle, &part->target);
}

/* Two kernels can be one launch of the plane kernel, whose planes are lines or panels of them. With
 * a twiddle that kernel is short of registers. */
static wefft_status add_planes(const lister *self, const wf_plane_limits *limits,
                               size_t *scratch_bytes, bool *suits) {
    const wf_sweep *sweep = self->sweep;
    wf_chain chain = {
        sweep,
        self->chunk,
        limits,
        wf_type_of(sweep->is_single, true),
        .most_scratch_bytes =
            wf_max(wf_scratch_allowance(sweep), sweep->scratch_budget_bytes ? 0 : limits->l2_bytes),
        .add = add_both,
        .context = self,
        .launches = self->launches};
    chain.scratch_bytes = scratch_bytes;
    chain.middle_count[sweep->passes->axis] = self->entries;
    wf_chain_part whole = wf_whole_part(&chain);
    *suits = self->kernels.count == 2 && wf_pass_parts(sweep->passes) == 1 &&
             !self->model->variant.from.has_rows && !self->model->variant.to.has_rows &&
             !sweep->passes->twiddle.order && !self->model->variant.is_turned;
    return *suits ? wf_list_plane_launches(&chain, &whole, suits) : WEFFT_OK;
}

static bool is_faster_in_parts(const wf_sweep_variant *variant, const wf_cuda_stages *stages) {
    return (variant->from.is_across || variant->to.is_across) && !variant->has_pointwise &&
           wf_padded_points(stages) > (variant->from.is_ragged || variant->to.is_ragged
                                           ? LONGEST_RAGGED
                                           : LONGEST_STRIDED);
}

wefft_status wf_list_line_launches(const wf_sweep *sweep, const wf_chunk *chunk,
                                   const wf_sweep_launch *model, const wf_plane_limits *limits,
                                   wf_sweep_launches *launches, size_t *scratch_bytes) {
    int64_t first = launches->count;
    WF_TRY(wf_list_sweep_launches(sweep, chunk, model, launches));
    if (launches->count == first)
        return WEFFT_OK;
    wf_sweep_variant whole = launches->at[first].variant;
    wf_cuda_stages stages = wf_cuda_stages_of(&whole.pass);
    if (wf_sweep_kernel_serves(&whole.pass, whole.is_single, limits->most_shared_bytes) &&
        !is_faster_in_parts(&whole, &stages))
        return WEFFT_OK;
    launches->count = first;
    /* Between kernels, lines lie side by side only if they do so at both ends. */
    const wf_view *guide =
        whole.from.is_across ? &sweep->pieces[chunk->first_piece].view : &sweep->source;
    lister self = {sweep,
                   chunk,
                   model,
                   launches,
                   list_kernels(&stages, wf_ends_with_couples(&whole.pass, whole.direction)),
                   is_all_rough(&stages) ? stages.cycle : stages.points,
                   wf_view_order(guide),
                   NULL};
    wf_sweep_launch own = *model;
    own.variant.is_turned = self.kernels.count == 2 && !whole.from.is_across && whole.to.is_across;
    self.model = &own;
    bool is_listed = false;
    /* In single precision, panels of ragged rows lose more at their edges than L2 gains. */
    if (!whole.is_single || !(whole.from.is_ragged || whole.to.is_ragged))
        WF_TRY(add_planes(&self, limits, scratch_bytes, &is_listed));
    return is_listed ? WEFFT_OK
                     : add_slices(&self, whole.from.is_across || whole.to.is_across, scratch_bytes);
}
