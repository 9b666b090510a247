/* What exchanges and halos share: listing a sweep's pieces, and cutting them to fit messages. */
#ifndef WF_PLANNER_PIECES_H
#define WF_PLANNER_PIECES_H

#include "planner/schedule.h"

/* Of each message's place in a buffer. */
enum { WF_MESSAGE_ALIGNMENT = 256 };

/* Starts zeroed. */
typedef struct {
    wf_piece *at;
    int64_t count, room;
} wf_piece_list;

wefft_status wf_list_piece(wf_piece_list *list, const wf_piece *piece);

/* Adds a copy of the piece. *room, which starts at zero, counts those that the list can hold. */
wefft_status wf_add_piece(wf_sweep *sweep, int64_t *room, const wf_piece *piece);

/* The outermost axis along which the region can be cut, of those that need not stay `whole`; or -1.
 * Its parts are contiguous where the region is. */
int wf_outermost_cut(const wf_region *region, const wf_axis_order *order, wf_axis_set whole);

/* The arguments of wf_region_part. */
typedef struct {
    int axis;
    int64_t parts;
} wf_message_cut;

/* For a subarray of more `bytes` than `limit`, which one element does not exceed. The parts may
 * still be too large, and are then cut in turn. */
wf_message_cut wf_cut_message(const wf_region *subarray, const wf_axis_order *order, int64_t bytes,
                              int64_t limit);

#endif
