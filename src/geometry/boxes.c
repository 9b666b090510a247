/* Users' boxes: checking them, and turning them into views and back. */
#include "geometry/boxes.h"

#include "core/error.h"
#include "core/notation.h"
#include "core/sizes.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BOXES_NAMED = 4 };

static wefft_status check_extent(const wf_box_context *array, const wefft_box *box, int d) {
    int64_t start = box->start[d], count = box->count[d];
    bool is_negative = count < 0 || start < 0;
    if (!is_negative && count <= array->shape[d] - start)
        return WEFFT_OK;
    char extent[96] = "";
    if (wf_writes_fortran()) /* unsigned, since these may overflow */
        wf_append(extent, sizeof extent, "the bounds %" PRId64 ":%" PRId64,
                  (int64_t)((uint64_t)start + 1), (int64_t)((uint64_t)start + (uint64_t)count));
    else
        wf_append(extent, sizeof extent, "start %" PRId64 " and count %" PRId64, start, count);
    int axis = wf_axis_number(d, array->ndim);
    if (is_negative)
        return wf_fail(WEFFT_INVALID, "the %s box has %s on axis %d; %s", array->name, extent, axis,
                       wf_writes_fortran() ? "indices begin at 1" : "neither may be negative");
    return wf_fail(WEFFT_INVALID,
                   "the %s box has %s on axis %d, which reaches outside the axis's %" PRId64
                   " entries",
                   array->name, extent, axis, array->shape[d]);
}

static wefft_status refuse_stride(const wf_box_context *array, const wf_view *view, int d,
                                  int64_t span) {
    char stride[64] = "";
    if (d == WF_BATCH_AXIS)
        wf_append(stride, sizeof stride, "field_stride %" PRId64, view->stride[d]);
    else
        wf_append(stride, sizeof stride, "stride %" PRId64 " on axis %d", view->stride[d],
                  wf_axis_number(d, array->ndim));
    if (view->stride[d] <= 0)
        return wf_fail(WEFFT_INVALID,
                       "the %s box has %s; strides are all positive, or all zero for a dense box",
                       array->name, stride);
    if (view->stride[d] >= span)
        return wf_fail(WEFFT_INVALID, "the %s box's %s is too large", array->name, stride);
    bool has_margin = false;
    for (int i = 0; i < WF_AXES; i++)
        has_margin |= array->margin[i] > 0;
    return wf_fail(WEFFT_INVALID,
                   "the %s box's strides overlap: it has %s, but the faster axes span %" PRId64
                   " elements%s",
                   array->name, stride, span, has_margin ? ", ghost cells included" : "");
}

/* Each axis must step over all the faster ones. */
static wefft_status check_strides(const wf_box_context *array, const wf_view *view) {
    wf_axis_order order = wf_view_order(view);
    int64_t span = 1;
    for (int i = WF_AXES - 1; i >= 0 && view->region.count[order.axis[i]] > 1; i--) {
        int d = order.axis[i];
        if (view->stride[d] < span ||
            span + wf_capped_product(view->stride[d], view->region.count[d] - 1) > WF_MAX_ELEMENTS)
            return refuse_stride(array, view, d, span);
        span += view->stride[d] * (view->region.count[d] - 1);
    }
    return WEFFT_OK;
}

wf_view wf_dense_view_of(const wf_box_context *array, const wf_region *region) {
    wf_region held = wf_region_widened(region, array->margin);
    wf_axis_order order = wf_c_order();
    held.count[WF_BATCH_AXIS] = array->batch;
    return wf_view_dense(&held, &order);
}

/* As the library's own boxes are. Such strides say no more than zeros, so they make room for a
 * margin. */
static bool is_spelled_dense(const wf_box_context *array, const wefft_box *box,
                             const wf_region *region) {
    wf_axis_order order = wf_c_order();
    wf_view dense = wf_view_dense(region, &order);
    return memcmp(box->stride, dense.stride, (size_t)array->ndim * sizeof *box->stride) == 0 &&
           (box->field_stride == 0 || box->field_stride == dense.stride[WF_BATCH_AXIS]);
}

wefft_status wf_view_of_box(const wf_box_context *array, const wefft_box *box, wf_region *region,
                            wf_view *view) {
    bool has_strides = false;
    *region = wf_region_whole(array->shape);
    for (int d = 0; d < array->ndim; d++) {
        WF_TRY(check_extent(array, box, d));
        region->start[d] = box->start[d];
        region->count[d] = box->count[d];
        has_strides |= box->stride[d] != 0;
    }
    *view = wf_dense_view_of(array, region);
    if (wf_region_volume(region) > 0 && is_spelled_dense(array, box, region))
        return WEFFT_OK;
    for (int d = 0; d < array->ndim && has_strides; d++)
        view->stride[d] = box->stride[d];
    if (wf_region_volume(region) == 0)
        return WEFFT_OK;
    wf_view field = *view;
    field.region.count[WF_BATCH_AXIS] = 1;
    WF_TRY(check_strides(array, &field));
    view->stride[WF_BATCH_AXIS] = box->field_stride ? box->field_stride : wf_view_span(&field);
    return check_strides(array, view);
}

wefft_box wf_box_of_view(const wf_view *view, int ndim) {
    bool is_empty = wf_region_volume(&view->region) == 0;
    wefft_box box = {.field_stride = is_empty ? 0 : view->stride[WF_BATCH_AXIS]};
    for (int d = 0; d < ndim; d++) {
        box.start[d] = view->region.start[d];
        box.count[d] = view->region.count[d];
        box.stride[d] = view->stride[d];
    }
    return box;
}

static wefft_status report_gap(const wf_box_context *array, const wf_region *regions, int ranks,
                               int64_t covered, int64_t total) {
    char boxes[WF_MESSAGE_SIZE] = "";
    char text[WF_REGION_TEXT_SIZE];
    for (int rank = 0; rank < ranks && rank < MOST_BOXES_NAMED; rank++)
        wf_append(boxes, sizeof boxes, "%srank %d has %s", rank ? ", " : "", rank,
                  wf_region_format(&regions[rank], array->ndim, text));
    return wf_fail(WEFFT_INVALID,
                   "the %s boxes leave a gap: they cover %" PRId64 " of %" PRId64
                   " elements (%s%s)",
                   array->name, covered, total, boxes, ranks > MOST_BOXES_NAMED ? ", ..." : "");
}

wefft_status wf_check_tiling(const wf_box_context *array, const wf_region *regions, int ranks,
                             int rank) {
    wf_region whole = wf_region_whole(array->shape);
    int64_t total = wf_region_volume(&whole);
    int64_t covered = 0;
    for (int other = 0; other < ranks; other++) {
        wf_region common = wf_region_intersect(&regions[rank], &regions[other]);
        if (other != rank && wf_region_volume(&common) > 0) {
            char mine[WF_REGION_TEXT_SIZE];
            char theirs[WF_REGION_TEXT_SIZE];
            return wf_fail(WEFFT_INVALID, "the %s boxes overlap: rank %d has %s and rank %d has %s",
                           array->name, rank, wf_region_format(&regions[rank], array->ndim, mine),
                           other, wf_region_format(&regions[other], array->ndim, theirs));
        }
        covered = wf_min(total, covered + wf_region_volume(&regions[other]));
    }
    return covered < total ? report_gap(array, regions, ranks, covered, total) : WEFFT_OK;
}
