/* Listing a sweep's pieces, and cutting them to fit messages. */
#include "planner/pieces.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/sizes.h"

wefft_status wf_list_piece(wf_piece_list *list, const wf_piece *piece) {
    wf_piece *pieces = wf_with_room(list->at, list->count, &list->room, sizeof *pieces);
    if (!pieces)
        return wf_out_of_memory("the schedule");
    list->at = pieces;
    pieces[list->count++] = *piece;
    return WEFFT_OK;
}

wefft_status wf_add_piece(wf_sweep *sweep, int64_t *room, const wf_piece *piece) {
    wf_piece_list list = {sweep->pieces, sweep->piece_count, *room};
    WF_TRY(wf_list_piece(&list, piece));
    sweep->pieces = list.at;
    sweep->piece_count = list.count;
    *room = list.room;
    return WEFFT_OK;
}

int wf_outermost_cut(const wf_region *region, const wf_axis_order *order, wf_axis_set whole) {
    for (int i = 0; i < WF_AXES; i++) {
        int d = order->axis[i];
        if (!wf_has_axis(whole, d) && region->count[d] > 1)
            return d;
    }
    return -1;
}

wf_message_cut wf_cut_message(const wf_region *subarray, const wf_axis_order *order, int64_t bytes,
                              int64_t limit) {
    int axis = wf_outermost_cut(subarray, order, 0);
    return (wf_message_cut){axis, wf_min(subarray->count[axis], wf_divide_up(bytes, limit))};
}
