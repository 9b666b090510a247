/* Emptying a buffer window by window, when it holds its data in another order than that of the
 * windows. For each window in turn, its data is collected from all over the buffer into
 * WF_DESTINATION_0, and whatever else lies in its room is evicted to the holes that this leaves.
 * For a transposition, about half of the data is evicted once. Run backward, the same copies fill a
 * buffer from its windows. */
#ifndef WF_PLANNER_EVICTIONS_H
#define WF_PLANNER_EVICTIONS_H

#include "planner/pieces.h"

/* Bytes that lie together, and belong together in one window's data. */
typedef struct {
    wf_position where;
    int64_t bytes;
    int64_t window, offset; /* in that window's data */
} wf_extent;

typedef struct {
    wf_extent *at;
    int64_t count, room;
} wf_extent_list;

/* Begins with the first two, the live extents, and zeros. */
typedef struct {
    wf_buffer buffer;
    int64_t scalar_bytes;
    wf_extent_list live, holes;
} wf_evictions;

/* Ignores an empty one. */
wefft_status wf_list_extent(wf_extent_list *list, wf_extent extent);

/* Notes what the live extents leave free of the buffer's first `bytes`. */
wefft_status wf_find_holes(wf_evictions *self, int64_t bytes);

/* Both add pieces of an array of scalars with one axis: of the window's data, where they lie; and
 * of the buffer up to `end`, where they go. */
wefft_status wf_collect_window(wf_evictions *self, int64_t window, wf_piece_list *pieces);
wefft_status wf_evict_before(wf_evictions *self, int64_t end, wf_piece_list *pieces);

/* Such an array. */
wf_view wf_view_of_scalars(int64_t first, int64_t count);

void wf_evictions_free(wf_evictions *self);

#endif
