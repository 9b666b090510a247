/* Users' boxes: checking them, and turning them into views and back. */
#include "geometry/boxes.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/text.h"

#include <inttypes.h>

enum { MOST_BOXES_NAMED = 4 };

static wefft_status check_extent(const wf_box_context *array, const wefft_box *box, int d) {
    if (box->count[d] < 0 || box->start[d] < 0)
        return wf_fail(WEFFT_INVALID,
                       "the %s box has start %" PRId64 " and count %" PRId64
                       " on axis %d; neither may be negative",
                       array->name, box->start[d], box->count[d], d);
    if (box->count[d] > array->shape[d] - box->start[d])
        return wf_fail(WEFFT_INVALID,
                       "the %s box has start %" PRId64 " and count %" PRId64
                       " on axis %d, which reaches outside the axis's %" PRId64 " entries",
                       array->name, box->start[d], box->count[d], d, array->shape[d]);
    return WEFFT_OK;
}

/* Each axis must step over all the faster ones. */
static wefft_status check_strides(const wf_box_context *array, const wf_view *view) {
    wf_axis_order order = wf_view_order(view);
    int64_t span = 1;
    for (int i = WF_AXES - 1; i >= 0 && view->region.count[order.axis[i]] > 1; i--) {
        int d = order.axis[i];
        if (view->stride[d] <= 0)
            return wf_fail(WEFFT_INVALID,
                           "the %s box has stride %" PRId64
                           " on axis %d; strides are all positive, or all zero for a dense box",
                           array->name, view->stride[d], d);
        if (view->stride[d] < span)
            return wf_fail(WEFFT_INVALID,
                           "the %s box's strides overlap: axis %d has stride %" PRId64
                           ", but the faster axes span %" PRId64 " elements",
                           array->name, d, view->stride[d], span);
        span += wf_capped_product(view->stride[d], view->region.count[d] - 1);
        if (span > WF_MAX_ELEMENTS)
            return wf_fail(WEFFT_INVALID, "the %s box's stride %" PRId64 " on axis %d is too large",
                           array->name, view->stride[d], d);
    }
    return WEFFT_OK;
}

wefft_status wf_view_of_box(const wf_box_context *array, const wefft_box *box, wf_view *view) {
    wf_region region = wf_region_whole(array->shape);
    bool has_strides = false;
    for (int d = 0; d < array->ndim; d++) {
        WF_TRY(check_extent(array, box, d));
        region.start[d] = box->start[d];
        region.count[d] = box->count[d];
        has_strides |= box->stride[d] != 0;
    }
    wf_axis_order order = wf_c_order();
    *view = wf_view_dense(&region, &order);
    for (int d = 0; d < array->ndim && has_strides; d++)
        view->stride[d] = box->stride[d];
    return wf_region_volume(&region) > 0 ? check_strides(array, view) : WEFFT_OK;
}

wefft_box wf_box_of_view(const wf_view *view, int ndim) {
    wefft_box box = {.field_stride = wf_view_span(view)};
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
