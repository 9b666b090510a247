/* Following where each extent of a buffer lies, while its windows are emptied. */
#include "planner/evictions.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/sizes.h"

wefft_status wf_list_extent(wf_extent_list *list, wf_extent extent) {
    if (extent.bytes <= 0)
        return WEFFT_OK;
    wf_extent *extents = wf_with_room(list->at, list->count, &list->room, sizeof extent);
    if (!extents)
        return wf_out_of_memory("the schedule");
    list->at = extents;
    extents[list->count++] = extent;
    return WEFFT_OK;
}

wf_view wf_view_of_scalars(int64_t first, int64_t count) {
    wf_view view = {.region.start = {first}};
    for (int d = 0; d < WF_AXES; d++)
        view.region.count[d] = view.stride[d] = 1;
    view.region.count[0] = count;
    return view;
}

static int compare(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/* The workspace, which no window takes, comes last. */
static int by_address(const void *a, const void *b) {
    const wf_position *first = &((const wf_extent *)a)->where;
    const wf_position *second = &((const wf_extent *)b)->where;
    return first->buffer != second->buffer ? compare(second->buffer, first->buffer)
                                           : compare(first->offset, second->offset);
}

static int by_window(const void *a, const void *b) {
    const wf_extent *first = a, *second = b;
    return first->window != second->window ? compare(first->window, second->window)
                                           : compare(first->offset, second->offset);
}

static void sort(wf_extent_list *list, int (*order)(const void *, const void *)) {
    if (list->count > 1)
        qsort(list->at, (size_t)list->count, sizeof *list->at, order);
}

/* Returns the first `bytes`, and leaves the rest. */
static wf_extent cut_off(wf_extent *extent, int64_t bytes) {
    wf_extent front = *extent;
    front.bytes = bytes;
    extent->where.offset += bytes;
    extent->offset += bytes;
    extent->bytes -= bytes;
    return front;
}

static void drop_empty(wf_extent_list *list) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (list->at[i].bytes > 0)
            list->at[kept++] = list->at[i];
    list->count = kept;
}

wefft_status wf_find_holes(wf_evictions *self, int64_t bytes) {
    wf_extent hole = {.where = {self->buffer, 0}};
    sort(&self->live, by_address);
    for (int64_t i = 0; i < self->live.count && self->live.at[i].where.buffer == self->buffer;
         i++) {
        const wf_extent *used = &self->live.at[i];
        hole.bytes = used->where.offset - hole.where.offset;
        WF_TRY(wf_list_extent(&self->holes, hole));
        hole.where.offset = used->where.offset + used->bytes;
    }
    hole.bytes = bytes - hole.where.offset;
    return wf_list_extent(&self->holes, hole);
}

/* `index` is the piece's first byte in its array of scalars. */
static wefft_status add_piece(const wf_evictions *self, const wf_extent *extent, int64_t index,
                              wf_piece_list *pieces) {
    wf_piece piece = {
        wf_view_of_scalars(index / self->scalar_bytes, extent->bytes / self->scalar_bytes),
        .buffer = extent->where.buffer, .offset = extent->where.offset, .bytes = extent->bytes};
    return wf_list_piece(pieces, &piece);
}

wefft_status wf_collect_window(wf_evictions *self, int64_t window, wf_piece_list *pieces) {
    for (int64_t i = 0; i < self->live.count; i++) {
        wf_extent *extent = &self->live.at[i];
        if (extent->window != window)
            continue;
        WF_TRY(add_piece(self, extent, extent->offset, pieces));
        WF_TRY(wf_list_extent(&self->holes, cut_off(extent, extent->bytes)));
    }
    drop_empty(&self->live);
    return WEFFT_OK;
}

/* Takes what lies in the buffer before `end` out of the list, and adds it to `taken` if any. */
static wefft_status take_before(const wf_evictions *self, int64_t end, wf_extent_list *list,
                                wf_extent_list *taken) {
    for (int64_t i = 0; i < list->count; i++) {
        wf_extent *extent = &list->at[i];
        if (extent->where.buffer != self->buffer || extent->where.offset >= end)
            continue;
        wf_extent front = cut_off(extent, wf_min(extent->bytes, end - extent->where.offset));
        WF_TRY(taken ? wf_list_extent(taken, front) : WEFFT_OK);
    }
    drop_empty(list);
    return WEFFT_OK;
}

/* The latest window's data gets the last hole, so that little is evicted twice. */
static wefft_status move_to_holes(wf_evictions *self, wf_extent_list *evicted,
                                  wf_piece_list *pieces) {
    sort(evicted, by_window);
    sort(&self->holes, by_address);
    while (evicted->count > 0 && self->holes.count > 0) {
        wf_extent *extent = &evicted->at[evicted->count - 1];
        wf_extent *hole = &self->holes.at[self->holes.count - 1];
        wf_extent moved = cut_off(extent, wf_min(extent->bytes, hole->bytes));
        int64_t origin = moved.where.offset;
        moved.where = cut_off(hole, moved.bytes).where;
        WF_TRY(add_piece(self, &moved, origin, pieces));
        WF_TRY(wf_list_extent(&self->live, moved));
        evicted->count -= extent->bytes == 0;
        self->holes.count -= hole->bytes == 0;
    }
    return evicted->count == 0 ? WEFFT_OK : wf_fail(WEFFT_FAILED, "a schedule has run out of room");
}

wefft_status wf_evict_before(wf_evictions *self, int64_t end, wf_piece_list *pieces) {
    wf_extent_list evicted = {0};
    wefft_status status = take_before(self, end, &self->holes, NULL);
    if (status == WEFFT_OK)
        status = take_before(self, end, &self->live, &evicted);
    if (status == WEFFT_OK)
        status = move_to_holes(self, &evicted, pieces);
    free(evicted.at);
    return status;
}

void wf_evictions_free(wf_evictions *self) {
    free(self->live.at);
    free(self->holes.at);
}
