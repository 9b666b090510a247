/* Rounds: running fused steps on a few planes at a time, so that their buffers stay small.
 *
 * The planes lie along the outer axis, which none of these fused steps transforms. Each round takes
 * a share of every rank's planes, numbers them from zero, and so is a small problem of its own.
 * Rounds of one size have the same steps. At one end of the fused steps is a user's array. At the
 * other, what a round leaves on a rank, or takes from it, is one block of the gathered array. */
#ifndef WF_PLANNER_ROUNDS_H
#define WF_PLANNER_ROUNDS_H

#include "planner/pieces.h"
#include "planner/steps.h"

/* How an array is cut into rounds; the same on all ranks. The fields go in groups. Round number
 * g * per_group + k has group g, and part k of each range of planes. */
typedef struct {
    int axis;
    int64_t range_count;
    int64_t *starts; /* of the ranges of planes that the ranks hold, rising; then the axis's end */
    int64_t per_group;
    int64_t batch, fields, groups;
} wf_rounds;

/* A rank's part of the array that the rounds gather, block by block. */
typedef struct {
    wf_region region;
    wefft_type type;
    wf_position *blocks; /* by round */
    /* All blocks have these strides, unless each is dense in `order`. */
    bool has_dense_blocks;
    int64_t stride[WF_AXES];
    wf_axis_order order;
} wf_gathered_array;

/* Sets the axis and the ranges to those of a layout. The caller frees `starts`. */
wefft_status wf_find_ranges(const wf_layout *layout, const int64_t shape[WF_AXES], int axis,
                            wf_rounds *rounds);

/* The range that begins at this index, or range_count for the axis's end; otherwise -1. */
int64_t wf_range_at(const wf_rounds *rounds, int64_t index);

/* Whether every rank's region is made of whole ranges, and of at most `most`. */
bool wf_holds_ranges(const wf_rounds *rounds, const wf_layout *layout, const int64_t shape[WF_AXES],
                     int64_t most);

/* Of a user's array: among its axes with more than one index, and without the batch; or -1. */
int wf_outermost_axis(const wf_global_plan *global, wefft_side side);

/* For a rank that holds up to so many bytes. */
int64_t wf_wanted_rounds(const wf_planner_input *input, int64_t bytes);

/* Once the ranges and the batch are set: makes groups of so many fields, and about `wanted` rounds.
 */
void wf_size_rounds(wf_rounds *rounds, int64_t fields, int64_t wanted);

static inline int64_t wf_round_count(const wf_rounds *rounds) {
    return rounds->groups * rounds->per_group;
}

/* Whether two rounds have one size. */
bool wf_rounds_are_alike(const wf_rounds *rounds, int64_t a, int64_t b);

/* The fields of one group. */
wf_region wf_group_of(const wf_rounds *rounds, const wf_region *region, int64_t group);

/* What a round takes of a region that is one range. */
wf_region wf_taken_by(const wf_rounds *rounds, const wf_region *region, int64_t round);

/* What a round has of a region that is made of ranges, in the round's own indices. */
wf_region wf_in_round(const wf_rounds *rounds, const wf_region *region, int64_t round);

/* Replaces each region by that, in one walk over the ranges, of which each rank may have one. */
wefft_status wf_all_in_round(const wf_rounds *rounds, int64_t round, int64_t count,
                             wf_region *regions);

/* In the round's own indices too. */
wf_view wf_block_view(const wf_rounds *rounds, const wf_gathered_array *array, int64_t round);

/* Adds a round's block, which lies at `where`, to a list as pieces in the array's own indices.
 * Pieces from `first` on are extended where they can be. */
wefft_status wf_list_block(const wf_rounds *rounds, const wf_gathered_array *array, int64_t round,
                           wf_position where, int64_t first, wf_piece_list *list);

#endif
