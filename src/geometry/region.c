/* Regions and views. */
#include "geometry/region.h"

#include "core/notation.h"
#include "core/sizes.h"

wf_region wf_region_whole(const int64_t shape[WF_AXES]) {
    wf_region region = {0};
    for (int d = 0; d < WF_AXES; d++)
        region.count[d] = shape[d];
    return region;
}

int64_t wf_region_volume(const wf_region *region) {
    int64_t volume = 1;
    for (int d = 0; d < WF_AXES; d++)
        volume *= region->count[d];
    return volume;
}

wf_region wf_region_intersect(const wf_region *a, const wf_region *b) {
    wf_region common;
    for (int d = 0; d < WF_AXES; d++) {
        int64_t end = wf_min(a->start[d] + a->count[d], b->start[d] + b->count[d]);
        common.start[d] = wf_max(a->start[d], b->start[d]);
        common.count[d] = wf_max(0, end - common.start[d]);
    }
    return common;
}

wf_region wf_region_widened(const wf_region *region, const int64_t width[WF_AXES]) {
    wf_region wider = *region;
    for (int d = 0; d < WF_AXES && wf_region_volume(region) > 0; d++) {
        wider.start[d] -= width[d];
        wider.count[d] += 2 * width[d];
    }
    return wider;
}

bool wf_region_meets(const wf_region *a, const wf_region *b) {
    wf_region common = wf_region_intersect(a, b);
    return wf_region_volume(&common) > 0;
}

bool wf_region_equal(const wf_region *a, const wf_region *b) {
    for (int d = 0; d < WF_AXES; d++)
        if (a->start[d] != b->start[d] || a->count[d] != b->count[d])
            return wf_region_volume(a) == 0 && wf_region_volume(b) == 0;
    return true;
}

wf_region wf_region_part(const wf_region *region, int axis, int64_t parts, int64_t index) {
    int64_t start = wf_even_start(region->count[axis], parts, index);
    wf_region part = *region;
    part.start[axis] += start;
    part.count[axis] = wf_even_start(region->count[axis], parts, index + 1) - start;
    return part;
}

const char *wf_region_format(const wf_region *region, int ndim, char text[WF_REGION_TEXT_SIZE]) {
    text[0] = '\0';
    wf_append_ranges(text, WF_REGION_TEXT_SIZE, region->start, region->count, ndim);
    return text;
}

wf_axis_order wf_c_order(void) {
    wf_axis_order order;
    for (int d = 0; d < WF_AXES; d++)
        order.axis[d] = (d + WF_BATCH_AXIS) % WF_AXES;
    return order;
}

wf_axis_order wf_order_with_axis_at(const wf_axis_order *base, int axis, int place) {
    wf_axis_order order;
    for (int i = 0, next = 0; i < WF_AXES; i++) {
        next += next == place;
        if (base->axis[i] != axis)
            order.axis[next++] = base->axis[i];
    }
    order.axis[place] = axis;
    return order;
}

wf_view wf_view_dense(const wf_region *region, const wf_axis_order *order) {
    wf_view view = {.region = *region};
    int64_t stride = 1;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        view.stride[order->axis[i]] = stride;
        stride *= wf_max(1, region->count[order->axis[i]]);
    }
    return view;
}

static int64_t sorting_stride(const wf_view *view, int axis) {
    return view->region.count[axis] > 1 ? view->stride[axis] : INT64_MAX;
}

wf_axis_order wf_view_order(const wf_view *view) {
    wf_axis_order order = wf_c_order();
    for (int next = 1; next < WF_AXES; next++) {
        int i = next;
        int axis = order.axis[next];
        for (; i > 0 && sorting_stride(view, order.axis[i - 1]) < sorting_stride(view, axis); i--)
            order.axis[i] = order.axis[i - 1];
        order.axis[i] = axis;
    }
    return order;
}

int64_t wf_view_span(const wf_view *view) {
    if (wf_region_volume(&view->region) == 0)
        return 0;
    int64_t span = 1;
    for (int d = 0; d < WF_AXES; d++)
        span += (view->region.count[d] - 1) * view->stride[d];
    return span;
}

int64_t wf_view_offset(const wf_view *view, const wf_region *part) {
    int64_t offset = 0;
    for (int d = 0; d < WF_AXES; d++)
        offset += (part->start[d] - view->region.start[d]) * view->stride[d];
    return offset;
}

wf_view wf_view_narrow(const wf_view *view, const wf_region *part) {
    wf_view narrow = *view;
    narrow.region = *part;
    return narrow;
}

bool wf_view_equal(const wf_view *a, const wf_view *b) {
    if (!wf_region_equal(&a->region, &b->region))
        return false;
    for (int d = 0; d < WF_AXES; d++)
        if (a->region.count[d] > 1 && a->stride[d] != b->stride[d])
            return wf_region_volume(&a->region) == 0;
    return true;
}
