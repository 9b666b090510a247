/* Narrowing the planner's input, and how a rank reaches its peers. */
#include "planner/input.h"

#include "core/sizes.h"

#include <stdlib.h>

void wf_narrow_to_group(wf_planner_input *input, int64_t fields) {
    input->fields = fields;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        input->view[side].region.count[WF_BATCH_AXIS] = fields;
}

static int compare_ranks(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int wf_direct_index(const wf_planner_input *input, int peer) {
    const int *found = input->direct_count > 0
                           ? bsearch(&peer, input->direct_ranks, (size_t)input->direct_count,
                                     sizeof peer, compare_ranks)
                           : NULL;
    return found ? (int)(found - input->direct_ranks) : -1;
}

wf_route wf_route_to(const wf_planner_input *input, int peer) {
    if (peer == input->rank)
        return WF_ROUTE_OWN;
    return wf_direct_index(input, peer) >= 0 ? WF_ROUTE_DIRECT : WF_ROUTE_MESSAGE;
}

bool wf_reads_peers(const wf_planner_input *input) {
    return input->traits.reads_peers && !input->sends_messages && input->direct_count > 1;
}

bool wf_shares_arrays(const wf_planner_input *input) {
    return wf_reads_peers(input) && input->reach == WF_REACHES_TARGET &&
           !wf_narrows_wire(input->global);
}

bool wf_shares_large_arrays(const wf_planner_input *input) {
    const wf_global_plan *global = input->global;
    wf_region part =
        wf_layout_largest(&global->layout[WEFFT_OUT], global->problem.shape[WEFFT_OUT]);
    int64_t bytes = wf_region_volume(&part) * wf_element_bytes(global->problem.type[WEFFT_OUT]);
    return wf_shares_arrays(input) &&
           (global->options.chunks > 0 ||
            bytes > input->traits.resident_bytes * input->traits.workers);
}

wf_planner_input wf_input_of_peer(const wf_planner_input *input, int peer) {
    wf_planner_input theirs = *input;
    theirs.rank = peer;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        theirs.view[side] = input->direct_views[peer][side];
        theirs.view[side].region.count[WF_BATCH_AXIS] = input->fields;
    }
    return theirs;
}
