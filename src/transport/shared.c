/* Transport "shared": sweeps store straight into the workspace of their node's ranks. */
#include "transport/transport.h"

#include "comm/agree.h"
#include "core/error.h"
#include "transport/board.h"
#include "transport/segments.h"

#include <stdlib.h>

typedef struct {
    const wf_team *team;
    wf_board *board;
    wf_segments workspaces;
} shared_state;

static wefft_status open_shared(wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    shared_state *shared = *state = calloc(1, sizeof *shared);
    WF_TRY(wf_agree(team->comm, shared ? WEFFT_OK : wf_out_of_memory("a plan")));
    shared->team = team;
    WF_TRY(wf_board_open(team, &shared->board));
    WF_TRY(
        wf_segments_open(team, setup->workspace_bytes, setup->buffer_offset, &shared->workspaces));
    setup->workspace = shared->workspaces.of_rank[wf_team_node_index(team, team->rank)].address;
    return WEFFT_OK;
}

static void close_shared(void *state) {
    shared_state *shared = state;
    if (!shared)
        return;
    wf_segments_close(&shared->workspaces);
    wf_board_close(shared->board);
    free(shared);
}

static char *peer_buffer(void *state, int peer, wf_buffer landing) {
    const shared_state *shared = state;
    const wf_segment *theirs = &shared->workspaces.of_rank[wf_team_node_index(shared->team, peer)];
    return theirs->address + theirs->marks[landing];
}

static wefft_status expect(void *state, const wf_step *step) {
    (void)step;
    wf_board_expect(((shared_state *)state)->board);
    return WEFFT_OK;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    *yes = chunk > 0 || wf_board_all_expect(((shared_state *)state)->board, step);
    return WEFFT_OK;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    if (chunk + 1 == step->sweep.chunk_count)
        wf_board_stored(((shared_state *)state)->board);
    return WEFFT_OK;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    *yes = wf_board_all_stored(((shared_state *)state)->board, step);
    return WEFFT_OK;
}

const wf_transport wf_shared_transport = {.open = open_shared,
                                          .close = close_shared,
                                          .peer_buffer = peer_buffer,
                                          .expect = expect,
                                          .may_store = may_store,
                                          .stored = stored,
                                          .finish = finish};
