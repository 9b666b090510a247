/* Transport "shared": sweeps store straight into the memory of their node's ranks. */
#include "comm/agree.h"
#include "comm/segments.h"
#include "core/error.h"
#include "transport/allocation.h"
#include "transport/node/node_flags.h"

#include <stdlib.h>

static wefft_status allocate(wf_allocation *allocation, void *context, size_t bytes) {
    (void)context;
    const wf_team *team = &allocation->team;
    wf_segments *segments = allocation->state = calloc(1, sizeof *segments);
    WF_TRY(wf_agree(team->comm, segments ? WEFFT_OK : wf_out_of_memory("an allocation")));
    WF_TRY(wf_segments_open(team, bytes, segments));
    for (int i = 0; i < team->node_size; i++)
        allocation->mappings[i] = segments->of_rank[i].address;
    allocation->memory =
        (wf_memory){allocation->mappings[wf_team_node_index(team, team->rank)], bytes, NULL};
    return WEFFT_OK;
}

static void release(wf_allocation *allocation) {
    if (allocation->state)
        wf_segments_close(allocation->state);
    free(allocation->state);
}

static wefft_status open_shared(const wf_transport_setup *setup, void **state) {
    wf_node_flags *flags = NULL;
    wefft_status status = wf_node_flags_open(setup, &flags);
    *state = flags;
    return status;
}

static void close_shared(void *state) {
    wf_node_flags_close(state);
}

static char *peer_buffer(void *state, int peer, wf_buffer buffer) {
    return wf_node_flags_buffer(state, peer, buffer);
}

static wefft_status expect(void *state, const wf_step *step) {
    wf_node_flags_expect(state, step);
    return WEFFT_OK;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    *yes = chunk > 0 || wf_node_flags_all_expect(state, step);
    return WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    if (chunk + 1 == step->sweep.chunk_count)
        wf_node_flags_stored(state);
    else if (step->sections.thickness > 0)
        wf_node_flags_stored_chunks(state, chunk + 1);
    return WEFFT_OK;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    *yes = wf_node_flags_all_stored(state, step);
    return WEFFT_OK;
}

static int arrived(void *state, const wf_step *step) {
    return wf_node_flags_arrived(state, step);
}

static const wf_allocator allocator = {allocate, release};

const wf_transport wf_shared_transport = {
    .allocator = &allocator,
    .needs_allocator = true,
    .reaches_arrays = true,
    .open = open_shared,
    .close = close_shared,
    .peer_buffer = peer_buffer,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
    .arrived = arrived,
};
