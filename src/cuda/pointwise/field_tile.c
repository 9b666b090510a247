/* Chooses how many fields a turn has, and how many lines of each. */
#include "cuda/pointwise/field_tile.h"

#include "core/sizes.h"
#include "cuda/copy/tiles.h"

#include <math.h>

enum {
    AMPLE_THREADS = 384, /* on a multiprocessor */
    AMPLE_BLOCKS = 4,
    AMPLE_ROW_BYTES = 128,
    TURN_BYTES = 128,     /* of shared memory, that the kernel declares itself */
    RESERVED_BYTES = 1024 /* of shared memory, by the driver for each block */
};

static int turns_over(const wf_operator *op, int together) {
    return (int)(wf_divide_up(op->fields[WF_FIELDS_BEFORE], together) +
                 wf_divide_up(op->fields[WF_FIELDS_AFTER], together));
}

static wf_field_tile tile_of(const wf_sweep_variant *variant, const wf_operator *op, int together,
                             int lines, int most_shared_bytes) {
    wf_sweep_tile turn = wf_sweep_tile_of(variant, together * lines, most_shared_bytes);
    int64_t bytes = turn.bytes * wf_divide_up(wf_most_fields(op), together);
    turn.blocks = (int)wf_min(turn.blocks, (most_shared_bytes + RESERVED_BYTES) /
                                               (bytes + TURN_BYTES + RESERVED_BYTES));
    if (!variant->is_single) /* the function's values leave fewer registers than a pass has */
        turn.blocks = (int)wf_min(turn.blocks, wf_divide_up(AMPLE_THREADS, turn.threads));
    turn.bytes = (int)wf_min(bytes, INT32_MAX);
    return (wf_field_tile){turn, turn.blocks > 0 ? together : 0};
}

/* As a share of the best. Threads idle in a turn that lacks fields, and in a warp that lacks lines.
 */
static double speed_of(const wf_sweep_variant *variant, const wf_operator *op,
                       const wf_field_tile *tile) {
    const wf_sweep_tile *turn = &tile->turn;
    double busy = (double)(op->fields[WF_FIELDS_BEFORE] + op->fields[WF_FIELDS_AFTER]) /
                  (tile->together * turns_over(op, tile->together)) * turn->threads /
                  (double)wf_round_up(turn->threads, WF_WARP);
    int64_t row_bytes = turn->lines / tile->together / wf_pass_parts(&variant->pass) *
                        wf_element_bytes(variant->from_type);
    bool is_across = variant->from.is_across || variant->to.is_across;
    return busy * sqrt(fmin(1, (double)turn->blocks * turn->threads / AMPLE_THREADS)) *
           pow(fmin(1, (double)turn->blocks / AMPLE_BLOCKS), 0.15) *
           (is_across ? pow(fmin(1, (double)row_bytes / AMPLE_ROW_BYTES), 0.35) : 1);
}

wf_field_tile wf_choose_field_tile(const wf_sweep_variant *variant, const wf_operator *op,
                                   int most_shared_bytes) {
    if (!op || wf_most_fields(op) == 1)
        return (wf_field_tile){wf_choose_sweep_tile(variant, most_shared_bytes), 1};
    wf_field_tile best = {0};
    for (int together = 1; together <= wf_min(wf_most_fields(op), WF_MOST_THREADS); together++)
        for (int lines = wf_pass_parts(&variant->pass);; lines *= 2) {
            wf_field_tile tile = tile_of(variant, op, together, lines, most_shared_bytes);
            if (!tile.together)
                break;
            if (!best.together || speed_of(variant, op, &tile) > speed_of(variant, op, &best))
                best = tile;
        }
    return best;
}

/* With the most registers that a layout can take, and room for more padding. */
bool wf_field_tile_fits(const wf_pass *passes, int count, bool is_single, const wf_operator *op,
                        int block_bytes) {
    if (count == 2 && op) /* which share a sweep only if they suit slices */
        return true;
    int most_bytes = (int)wf_max(block_bytes, WF_LEAST_SHARED_BYTES) / 16 * 15;
    wefft_type type = wf_type_of(is_single, true);
    wf_sweep_variant variant = {*passes,           .is_single = is_single, .has_pointwise = true,
                                .from_type = type, .to_type = type,        .segments = 2};
    return count == 1 && wf_sweep_kernel_fuses_pointwise(passes, is_single) &&
           wf_choose_field_tile(&variant, op, most_bytes).together > 0;
}

bool wf_suits_operator_slices(const wf_sweep_candidate *candidate) {
    enum { LEAST_SLICES = 4 };
    int64_t least_bytes = wf_planned_l2_bytes(candidate) * WF_SLICE_CACHES * LEAST_SLICES;
    const wf_pass *outer = &candidate->passes[1];
    return candidate->op && candidate->op->side == WEFFT_IN && candidate->pass_count == 2 &&
           outer->modes && candidate->row_planes == 0 &&
           wf_planes_each(candidate) >= LEAST_SLICES &&
           candidate->bytes >= least_bytes / wf_most_fields(candidate->op) &&
           wf_sweep_kernel_serves(outer, candidate->is_single, WF_LEAST_SHARED_BYTES) &&
           wf_field_tile_fits(candidate->passes, 1, candidate->is_single, candidate->op,
                              candidate->block_bytes);
}
