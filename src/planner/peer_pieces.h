/* Sweeps that read or write their peers' arrays where those lie. */
#ifndef WF_PLANNER_PEER_PIECES_H
#define WF_PLANNER_PEER_PIECES_H

#include "planner/pieces.h"
#include "planner/steps.h"

/* Adds an array of `peer`'s to the list, unless it is empty. */
wefft_status wf_list_array(const wf_location *array, wefft_type type, int peer,
                           wf_piece_list *list);

/* Makes an exchange of a step that stores locally: it reads `sources` in place of its own source,
 * and writes `targets` in place of its own target. Each list is empty on all ranks, or tiles the
 * whole array with the pieces of all ranks. Whatever the status, the step takes both. */
wefft_status wf_sweep_across_peers(const wf_planner_input *input, const wf_fused_step *fused,
                                   wf_piece_list sources, wf_piece_list targets, wf_step *step);

#endif
