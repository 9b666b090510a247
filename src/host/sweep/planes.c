/* Planes: how large they are, and how they lie in the cache. */
#include "host/sweep/planes.h"

#include "core/sizes.h"
#include "host/sweep/pointwise.h"
#include "host/sweep/portions.h"

enum { SMALL_PLANE_BYTES = 64 * 1024 };

/* With one axis or none, a plane is a mere bundle of lines, and takes this share of the cache. */
enum { BUNDLES_PER_CACHE = 8 };

/* Along the axis of the move's pass. */
static int64_t count_after(const wf_compiled_sweep *compiled, const wf_move *move) {
    return wf_pass_count(move->along, wf_side_after(move->direction)) *
           wf_elements_per_point(&compiled->views.interleaving, move->along->axis);
}

/* The most that any plane holds along each of the sweep's axes, and 1 along the others. */
static wf_region thinnest_plane(const wf_compiled_sweep *compiled, const wf_view *source) {
    wf_axis_set swept = wf_sweep_axes(compiled->sweep);
    wf_region plane = {0};
    for (int d = 0; d < WF_AXES; d++)
        plane.count[d] = wf_has_axis(swept, d) ? source->region.count[d] : 1;
    const wf_move *first = compiled->moves;
    if (compiled->sweep->pointwise.op)
        plane.count[WF_BATCH_AXIS] = wf_most_fields(compiled->sweep->pointwise.op);
    if (first->along)
        plane.count[first->along->axis] = count_after(compiled, first);
    return plane;
}

/* On narrow vectors, row batches need long rows more than they need the cache. */
static int64_t bundle_bytes(const wf_compiled_sweep *compiled, int fastest, int64_t cache_bytes) {
    const wf_sweep *sweep = compiled->sweep;
    bool wants_long_rows = wf_has_narrow_vectors(compiled) && sweep->pass_count > 0 &&
                           sweep->passes[0].axis != fastest;
    return wants_long_rows ? cache_bytes : cache_bytes / BUNDLES_PER_CACHE;
}

/* Planes are thickened along a third axis where that is the fastest one in memory, so that it can
 * fill the lanes, or where they are so small that taking them singly would cost time. A bundle goes
 * on to the slower axes. */
static wf_region plane_counts(const wf_compiled_sweep *compiled, const wf_view *source,
                              int64_t cache_bytes) {
    wf_axis_set swept = wf_sweep_axes(compiled->sweep);
    bool is_bundle = wf_holds_bundles(compiled->sweep);
    wf_axis_order order = wf_view_order(source);
    wf_region plane = thinnest_plane(compiled, source);
    int64_t element_bytes = wf_element_bytes(compiled->moves[0].to_type);
    int64_t share = wf_region_volume(&source->region) * element_bytes / compiled->threads;
    int64_t wanted = is_bundle
                         ? wf_min(bundle_bytes(compiled, order.axis[WF_AXES - 1], cache_bytes),
                                  wf_max(SMALL_PLANE_BYTES, share / 32))
                         : SMALL_PLANE_BYTES;
    int64_t group = compiled->kernel->lanes;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        int64_t count = source->region.count[d];
        if (wf_has_axis(swept, d))
            continue;
        int64_t bytes = wf_region_volume(&plane) * element_bytes;
        int64_t thickness = wanted / bytes / group * group;
        if (group > 1 && bytes <= cache_bytes && (is_bundle || i == WF_AXES - 1))
            thickness = wf_max(thickness, wf_max(group, 2L * WF_CACHE_LINE / element_bytes));
        if (is_bundle && thickness > 0) /* as even as whole groups allow */
            thickness = wf_round_up(wf_divide_up(count, wf_max(1, count / thickness)), group);
        plane.count[d] = wf_max(
            1, wf_min(thickness, is_bundle ? count : wf_divide_up(count, compiled->threads)));
        if (!is_bundle || plane.count[d] < count)
            break;
        group = 1;
    }
    return plane;
}

/* In the source's order, with every stride of some size an odd number of cache lines. An operator's
 * fields lie one after another, and its function sees each of them dense. Returns the bytes. */
static int64_t lay_out(const wf_sweep *sweep, const wf_view *source, wf_move *move) {
    bool is_dense = wf_is_plane_of_function(sweep, move);
    wf_axis_order order = is_dense ? wf_c_order() : wf_view_order(source);
    if (sweep->pointwise.op)
        order = wf_order_with_axis_at(&order, WF_BATCH_AXIS, 0);
    int64_t element_bytes = wf_element_bytes(move->to_type);
    int64_t per_line = WF_CACHE_LINE / element_bytes;
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order.axis[i];
        bool is_padded =
            (i == 0 && sweep->pointwise.op) || (!is_dense && move->plane.region.count[d] > 1);
        if (stride >= 8 * per_line && is_padded)
            stride = (wf_divide_up(stride, per_line) | 1) * per_line;
        move->plane.stride[d] = stride;
        stride *= move->plane.region.count[d];
    }
    return wf_round_up(stride * element_bytes, WF_CACHE_LINE);
}

/* The planes take turns in two buffers, but for a move that works in place. */
int64_t wf_lay_out_planes(wf_compiled_sweep *compiled, const wf_view *source, int64_t cache_bytes) {
    const wf_sweep *sweep = compiled->sweep;
    const wf_operator *op = sweep->pointwise.op;
    wf_region counts = plane_counts(compiled, source, cache_bytes);
    if (op)
        counts.count[WF_BATCH_AXIS] = op->fields[WF_FIELDS_BEFORE];
    int64_t bytes[2] = {0, 0};
    int buffers[WF_MOST_MOVES] = {0};
    for (int i = 0; i + 1 < compiled->move_count; i++) {
        wf_move *move = &compiled->moves[i];
        if (move->along)
            counts.count[move->along->axis] = count_after(compiled, move);
        if (move->is_pointwise && op)
            counts.count[WF_BATCH_AXIS] = op->fields[WF_FIELDS_AFTER];
        if (i > 0)
            buffers[i] = buffers[i - 1] ^ (!move->is_pointwise || wf_calls_function(sweep, move));
        move->plane.region = counts;
        bytes[buffers[i]] = wf_max(bytes[buffers[i]], lay_out(sweep, source, move));
    }
    for (int i = 0; i + 1 < compiled->move_count; i++)
        compiled->moves[i].plane_offset = buffers[i] * bytes[0];
    return bytes[0] + bytes[1];
}

static wf_region plane_size(const wf_compiled_sweep *compiled, const wf_region *chunk) {
    wf_region size = compiled->moves[0].plane.region;
    for (int d = 0; d < WF_AXES; d++)
        if (wf_has_axis(wf_sweep_axes(compiled->sweep), d))
            size.count[d] = chunk->count[d];
    return size;
}

int64_t wf_plane_count(const wf_compiled_sweep *compiled, const wf_region *chunk) {
    return wf_portion_count(chunk, plane_size(compiled, chunk).count);
}

wf_region wf_plane_region(const wf_compiled_sweep *compiled, const wf_region *chunk,
                          const wf_axis_order *order, int64_t index) {
    return wf_portion_at(chunk, plane_size(compiled, chunk).count, order, index);
}

/* Gaps of less than a cache line count as part of a row. */
wf_rows wf_plane_rows(const wf_array *source, wefft_type type, const wf_region *plane) {
    int64_t bytes = wf_element_bytes(type);
    wf_view view = wf_view_narrow(source->view, plane);
    wf_axis_order order = wf_view_order(&view);
    wf_rows rows = {source->first ? source->first + wf_view_offset(source->view, plane) * bytes
                                  : NULL,
                    1, 0, bytes};
    for (int i = WF_AXES - 1; i >= 0 && plane->count[order.axis[i]] > 1; i--) {
        int64_t count = plane->count[order.axis[i]], stride = view.stride[order.axis[i]] * bytes;
        if (rows.rows > 1)
            return (wf_rows){0};
        if (stride < rows.bytes + WF_CACHE_LINE)
            rows.bytes += (count - 1) * stride;
        else
            rows = (wf_rows){rows.first, count, stride, rows.bytes};
    }
    return rows;
}
