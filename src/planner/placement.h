/* Where the blocks of a gathered array lie: in the user's buffer, wherever that is free for as long
 * as a block lives, and otherwise in WF_SPARE.
 *
 * A block is written after its round has read a user's source, so it may take the room of all that
 * the rounds so far have read. Rounds that end at a user's target run in the opposite order, and so
 * allow the same places.
 *
 * The pass along the outer axis has the gathered array at one end or both, and works in place on
 * it. Its other end, if that is a user's array in the same buffer, decides how blocks are laid out.
 */
#ifndef WF_PLANNER_PLACEMENT_H
#define WF_PLANNER_PLACEMENT_H

#include "planner/rounds.h"

/* The source or the target of a run. */
typedef struct {
    wf_location array;
    wefft_type type;
    bool is_writable;
    bool has_rounds; /* or else the outer pass reads or writes it */
} wf_user_end;

/* The source comes first. */
void wf_describe_user_ends(const wf_planner_input *input, wefft_direction direction,
                           bool has_rounds_before, bool has_rounds_after, wf_user_end ends[2]);

typedef struct {
    wf_gathered_array array;
    wf_buffer buffer;     /* the user's */
    int64_t buffer_bytes; /* from its start, that may hold anything */
    int64_t spare_bytes;
    /* The axis along which the outer pass can go in windows; or -1.
     *
     * Blocks with common strides are made of planes of the user's array, in another order. A window
     * then overwrites only itself, and its own fields' or later fields' blocks. Dense blocks have
     * this axis outermost, as that array has, whose windows are then runs of `buffer_bytes`. */
    int window_axis;
} wf_placement;

/* `order` is that in which the user's arrays mostly lie. Whatever the status, the caller frees
 * array.blocks. */
wefft_status wf_place_blocks(const wf_rounds *rounds, const wf_user_end ends[2],
                             const wf_region *region, wefft_type type, const wf_axis_order *order,
                             wf_placement *placement);

#endif
