/* The pointwise step on the host, as a move of its sweep.
 *
 * It works on a bundle of lines between the last pass out and the first pass back. Where a sweep
 * has two passes each way, those three are a sweep of their own, which the move runs in place on
 * the outer passes' plane. So the data that the step sees never exists as a whole plane. */
#ifndef WF_HOST_SWEEP_POINTWISE_H
#define WF_HOST_SWEEP_POINTWISE_H

#include "host/sweep/compiled_sweep.h"

struct wf_inner_sweep {
    wf_sweep sweep;
    wf_chunk chunk;
    wf_piece piece;
    wf_compiled_sweep *compiled;
    size_t scratch_bytes;
};

/* Whether the sweep's pointwise move runs such a sweep. */
static inline bool wf_has_inner_sweep(const wf_sweep *sweep) {
    return sweep->pointwise.passes_before > 1;
}

/* Whether the move calls an operator's function, from the plane before it to its own. Any other
 * pointwise move works in place. */
static inline bool wf_calls_function(const wf_sweep *sweep, const wf_move *move) {
    return move->is_pointwise && sweep->pointwise.op && !wf_has_inner_sweep(sweep);
}

/* Of any move but the last. */
static inline bool wf_is_plane_of_function(const wf_sweep *sweep, const wf_move *move) {
    return wf_calls_function(sweep, move) || wf_calls_function(sweep, move + 1);
}

/* Gives the move, whose plane is laid out, its inner sweep and that sweep's work. Whatever the
 * status, move->inner is passed to wf_inner_sweep_free. */
wefft_status wf_inner_sweep_make(wf_host_context *context, const wf_sweep *outer, wf_move *move);

/* Takes NULL. */
void wf_inner_sweep_free(wf_inner_sweep *inner);

/* Makes each field of a function's plane dense, in C order. */
void wf_close_gaps(wf_view *plane);

/* For a move without an inner sweep. */
void wf_run_pointwise(const wf_compiled_sweep *compiled, const wf_move *move, const wf_array *from,
                      const wf_array *to, int thread);

#endif
