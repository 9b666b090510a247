/* Decides which sides of a chunk cuFFT touches directly, and the shape of the slices. */
#include "cuda/cufft/slicing.h"

#include "core/sizes.h"
#include "planner/low_memory.h"

enum {
    /* With less than this to a call, launches cost more than a trip through a buffer. */
    LEAST_CALL_BYTES = 2 << 20,
    /* Slices whose thickness is a multiple of this are transposed in whole cache lines. */
    THICKNESS_UNIT = 8
};

int64_t wf_scratch_allowance(const wf_sweep *sweep) {
    return wf_max(wf_scratch_budget(sweep), sweep->free_scratch_bytes);
}

wefft_type wf_working_type(const wf_sweep *sweep, wefft_type type) {
    return wf_type_of(sweep->is_single, wf_is_complex(type));
}

/* The pass that halves or restores an axis, or NULL. */
static const wf_pass *real_pass(const wf_sweep *sweep) {
    for (int i = 0; i < sweep->pass_count; i++)
        if (sweep->passes[i].kind != WF_COMPLEX_LINES)
            return &sweep->passes[i];
    return NULL;
}

/* The length of the complex transform along `axis`; 1 if there is none. */
static int64_t complex_length(const wf_sweep *sweep, int axis) {
    for (int i = 0; i < sweep->pass_count; i++)
        if (sweep->passes[i].axis == axis && sweep->passes[i].kind == WF_COMPLEX_LINES)
            return sweep->passes[i].length;
    return 1;
}

bool wf_sweep_transforms(const wf_sweep *sweep) {
    for (int i = 0; i < sweep->pass_count; i++)
        if (sweep->passes[i].length > 1 || sweep->passes[i].kind != WF_COMPLEX_LINES)
            return true;
    return false;
}

/* Follows the order in which `guide` lies in memory, except that cuFFT halves only the last axis.
 */
static void order_axes(wf_slicing *slicing, const wf_view *guide) {
    const wf_pass *real = real_pass(slicing->sweep);
    wf_axis_order order = wf_view_order(guide);
    int transformed[WF_AXES];
    int count = 0;
    slicing->batch_axes = 0;
    for (int i = 0; i < WF_AXES; i++) {
        int axis = order.axis[i];
        if (complex_length(slicing->sweep, axis) > 1)
            transformed[count++] = axis;
        else if (!real || axis != real->axis)
            slicing->axis[slicing->batch_axes++] = axis;
    }
    if (real)
        transformed[count++] = real->axis;
    for (int i = 0; i < count; i++)
        slicing->axis[slicing->batch_axes + i] = transformed[i];
    slicing->kind = real ? real->kind : WF_COMPLEX_LINES;
    /* Over several axes, cuFFT is up to ten times slower with the batch innermost. */
    if (count > 1 && slicing->access == WF_ANY_LINES)
        slicing->access = WF_CONTIGUOUS_LINES;
    slicing->batch_is_fastest = !real && slicing->access == WF_ANY_LINES &&
                                order.axis[WF_AXES - 1] != slicing->axis[WF_AXES - 1];
}

/* Whether cuFFT can describe the view's transformed axes. It reads real lines as pairs, and cannot
 * cast. */
static bool is_nested(const wf_slicing *slicing, const wf_view *view, wefft_type type) {
    int last = slicing->axis[WF_AXES - 1];
    bool may_stride = slicing->access == WF_ANY_LINES && wf_is_complex(type);
    if (slicing->access == WF_BUFFERS_ONLY || type != wf_working_type(slicing->sweep, type) ||
        view->region.count[last] == 1 || (!may_stride && view->stride[last] != 1))
        return false;
    for (int i = slicing->batch_axes + 1; i < WF_AXES; i++) {
        int64_t outer = view->stride[slicing->axis[i - 1]];
        int64_t inner = view->stride[slicing->axis[i]];
        if (outer % inner != 0 || outer / inner < view->region.count[slicing->axis[i]])
            return false;
    }
    return true;
}

int64_t wf_slicing_slice_bytes(const wf_slicing *slicing) {
    const wf_chunk *chunk = slicing->chunk;
    const wf_region *spectrum =
        slicing->kind == WF_REAL_TO_COMPLEX ? &chunk->target : &chunk->source;
    int64_t bytes = wf_element_bytes(wf_working_type(slicing->sweep, WEFFT_C128));
    for (int i = 0; i < WF_AXES; i++) {
        int axis = slicing->axis[i];
        bytes *= i < slicing->batch_axes ? slicing->extent[axis] : spectrum->count[axis];
    }
    return bytes;
}

/* Takes the batch's inner axes whole, cuts one into near-equal parts, and steps through the rest.
 * Even parts keep the slices of a real array aligned. */
static void cut(wf_slicing *slicing, int64_t most_transforms) {
    for (int axis = 0; axis < WF_AXES; axis++)
        slicing->extent[axis] = 1;
    for (int i = slicing->batch_axes - 1; i >= 0; i--) {
        int axis = slicing->axis[i];
        int64_t count = slicing->chunk->source.count[axis];
        int64_t room = wf_max(1, most_transforms);
        if (room < count) {
            int64_t unit = room >= THICKNESS_UNIT ? THICKNESS_UNIT : wf_min(room, 2);
            int64_t parts = wf_divide_up(count, room - room % unit);
            slicing->extent[axis] = wf_round_up(wf_divide_up(count, parts), unit);
            return;
        }
        slicing->extent[axis] = count;
        most_transforms /= count;
    }
}

static int64_t count_slices(const wf_slicing *slicing) {
    int64_t count = 1;
    for (int i = 0; i < slicing->batch_axes; i++) {
        int axis = slicing->axis[i];
        count *= wf_divide_up(slicing->chunk->source.count[axis], slicing->extent[axis]);
    }
    return count;
}

/* Narrows the slice to the axes that merge into one batch in `view`. */
static void merge_batch(wf_slicing *slicing, const wf_view *view) {
    int64_t next_stride = 0;
    bool merges = true;
    for (int i = slicing->batch_axes - 1; i >= 0; i--) {
        int axis = slicing->axis[i];
        if (slicing->extent[axis] == 1)
            continue;
        merges = merges && (next_stride == 0 || view->stride[axis] == next_stride);
        if (merges)
            next_stride = view->stride[axis] * slicing->extent[axis];
        else
            slicing->extent[axis] = 1;
    }
}

/* Whether all slices of a real view begin on a pair of elements, and all lines of even length. */
static bool starts_on_pairs(const wf_slicing *slicing, const wf_view *view,
                            const wf_region *region) {
    bool has_even_lines = region->count[slicing->axis[WF_AXES - 1]] % 2 == 0;
    for (int i = 0; i < WF_AXES - 1; i++) {
        int axis = slicing->axis[i];
        int64_t step = i < slicing->batch_axes ? slicing->extent[axis] : region->count[axis];
        if (has_even_lines)
            step = 1;
        if (step < region->count[axis] && step * view->stride[axis] % 2 != 0)
            return false;
    }
    return wf_view_offset(view, region) % 2 == 0;
}

/* Whether cuFFT can work in `view`, with slices that are still worth a call. If so, narrows them.
 */
static bool fit_slices(wf_slicing *slicing, const wf_view *view) {
    wf_slicing narrowed = *slicing;
    merge_batch(&narrowed, view);
    if (wf_slicing_slice_bytes(&narrowed) <
        wf_min(wf_slicing_slice_bytes(slicing), LEAST_CALL_BYTES))
        return false;
    *slicing = narrowed;
    return true;
}

/* The one piece that cuFFT might write, or NULL. cuFFT reads its output back between axes, which
 * is slow in another GPU's memory. */
static const wf_view *whole_target(const wf_sweep *sweep, const wf_chunk *chunk) {
    const wf_piece *piece = &sweep->pieces[chunk->first_piece];
    return chunk->piece_count == 1 && piece->route != WF_ROUTE_DIRECT ? &piece->view : NULL;
}

wf_slicing wf_slicing_choose(const wf_sweep *sweep, const wf_chunk *chunk, wf_access access,
                             int64_t slice_bytes) {
    wf_slicing slicing = {.sweep = sweep, .chunk = chunk, .access = access};
    const wf_view *source = &sweep->source;
    const wf_view *target = whole_target(sweep, chunk);
    order_axes(&slicing, source);
    bool reads = is_nested(&slicing, source, sweep->source_type) &&
                 (slicing.kind != WF_COMPLEX_TO_REAL || sweep->source_is_spare);
    if (!reads && target)
        order_axes(&slicing, target);
    bool writes = target && is_nested(&slicing, target, sweep->target_type);

    cut(&slicing, 1);
    cut(&slicing, slice_bytes / wf_slicing_slice_bytes(&slicing));
    reads = reads && fit_slices(&slicing, source);
    writes = writes && fit_slices(&slicing, target);
    slicing.gathers = !reads || (slicing.kind == WF_REAL_TO_COMPLEX &&
                                 !starts_on_pairs(&slicing, source, &chunk->source));
    slicing.packs = !writes || (slicing.kind == WF_COMPLEX_TO_REAL &&
                                !starts_on_pairs(&slicing, target, &chunk->target));
    slicing.packs_source = slicing.packs && !slicing.gathers && slicing.kind == WF_COMPLEX_LINES &&
                           sweep->source_is_spare;
    slicing.count = count_slices(&slicing);
    return slicing;
}

wf_slicing wf_slicing_of_lines(const wf_sweep *sweep, const wf_chunk *chunk, int64_t most_lines) {
    wf_slicing slicing = {.sweep = sweep, .chunk = chunk};
    wf_axis_order order = wf_view_order(&sweep->source);
    wf_axis_set swept = wf_sweep_axes(sweep);
    for (int i = 0, last = WF_AXES; i < WF_AXES; i++)
        slicing.axis[wf_has_axis(swept, order.axis[i]) ? --last : slicing.batch_axes++] =
            order.axis[i];
    cut(&slicing, most_lines);
    slicing.count = count_slices(&slicing);
    return slicing;
}

wf_region wf_slicing_region(const wf_slicing *slicing, const wf_region *whole, int64_t index) {
    wf_region region = *whole;
    for (int i = slicing->batch_axes - 1; i >= 0; i--) {
        int axis = slicing->axis[i];
        int64_t parts = wf_divide_up(whole->count[axis], slicing->extent[axis]);
        int64_t skipped = index % parts * slicing->extent[axis];
        region.start[axis] += skipped;
        region.count[axis] = wf_min(slicing->extent[axis], whole->count[axis] - skipped);
        index /= parts;
    }
    return region;
}

/* Unlike a view's, these strides are meaningful on axes of count 1 too. */
static wf_view buffer_view(const wf_slicing *slicing, const wf_region *region) {
    wf_view view = {.region = *region};
    int shift = slicing->batch_is_fastest ? slicing->batch_axes : 0;
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int axis = slicing->axis[(i + shift) % WF_AXES];
        view.stride[axis] = stride;
        stride *= region->count[axis];
    }
    return view;
}

static wf_transform_side describe_side(const wf_slicing *slicing, const wf_view *view) {
    int outermost = slicing->axis[slicing->batch_axes];
    wf_transform_side side = {.distance = view->stride[outermost] * view->region.count[outermost]};
    for (int i = 0; i < WF_AXES; i++) {
        int axis = slicing->axis[i];
        if (i >= slicing->batch_axes)
            side.stride[i - slicing->batch_axes] = view->stride[axis];
        else if (view->region.count[axis] > 1)
            side.distance = view->stride[axis];
    }
    return side;
}

wf_slice wf_slicing_slice(const wf_slicing *slicing, int64_t index) {
    const wf_sweep *sweep = slicing->sweep;
    wf_region from = wf_slicing_region(slicing, &slicing->chunk->source, index);
    wf_region to = wf_slicing_region(slicing, &slicing->chunk->target, index);
    const wf_view *target = &sweep->pieces[slicing->chunk->first_piece].view;
    wf_slice slice = {
        .from =
            slicing->gathers ? buffer_view(slicing, &from) : wf_view_narrow(&sweep->source, &from),
        .to = slicing->packs ? buffer_view(slicing, &to) : wf_view_narrow(target, &to),
        .shape = {.kind = slicing->kind, .type = wf_working_type(sweep, WEFFT_C128), .batch = 1},
    };
    for (int i = 0; i < WF_AXES; i++) {
        int axis = slicing->axis[i];
        if (i < slicing->batch_axes)
            slice.shape.batch *= from.count[axis];
        else
            slice.shape.length[slice.shape.axes++] = wf_max(from.count[axis], to.count[axis]);
    }
    if (slicing->packs_source)
        slice.to = slice.from;
    slice.shape.from = describe_side(slicing, &slice.from);
    slice.shape.to = describe_side(slicing, &slice.to);
    return slice;
}

static int64_t buffer_bytes(const wf_slicing *slicing, const wf_region *whole, wefft_type type) {
    wf_region region = wf_slicing_region(slicing, whole, 0);
    int64_t element_bytes = wf_element_bytes(wf_working_type(slicing->sweep, type));
    return wf_round_up(wf_region_volume(&region) * element_bytes, WF_SCRATCH_ALIGNMENT);
}

/* A complex transform runs in place, in one buffer. */
int64_t wf_slicing_pack_offset(const wf_slicing *slicing) {
    if (!slicing->gathers || (slicing->packs && slicing->kind == WF_COMPLEX_LINES))
        return 0;
    return buffer_bytes(slicing, &slicing->chunk->source, slicing->sweep->source_type);
}

int64_t wf_slicing_buffer_bytes(const wf_slicing *slicing) {
    int64_t bytes = wf_slicing_pack_offset(slicing);
    if (slicing->packs && !slicing->packs_source)
        bytes += buffer_bytes(slicing, &slicing->chunk->target, slicing->sweep->target_type);
    return bytes;
}
