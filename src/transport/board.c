/* The board. All ranks go through the same exchanges, so each one's number serves as its ticket. */
#include "transport/board.h"

#include "comm/agree.h"
#include "core/error.h"
#include "transport/segments.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The latest exchange that a rank has expected, and stored; apart, as neighbouring lines are
 * fetched in pairs. */
typedef struct {
    _Alignas(128) _Atomic uint64_t expected;
    wf_place landing; /* of that exchange */
    _Alignas(128) _Atomic uint64_t stored;
} counters;

/* All counters lie in the segment of the node's first rank. */
struct wf_board {
    const wf_transport_setup *setup;
    const wf_allocation *landing; /* that holds this rank's, in the exchange at hand */
    wf_segments segments;
    uint64_t exchange;
};

static counters *counters_of(const wf_board *board, int rank) {
    return (counters *)board->segments.of_rank[0].address +
           wf_team_node_index(board->setup->team, rank);
}

wefft_status wf_board_open(const wf_transport_setup *setup, wf_board **board) {
    const wf_team *team = setup->team;
    *board = calloc(1, sizeof **board);
    WF_TRY(wf_agree(team->comm, *board ? WEFFT_OK : wf_out_of_memory("a plan")));
    (*board)->setup = setup;
    return wf_segments_open_one(team, (size_t)team->node_size * sizeof(counters),
                                &(*board)->segments);
}

void wf_board_close(wf_board *board) {
    if (board)
        wf_segments_close(&board->segments);
    free(board);
}

void wf_board_expect(wf_board *board, const wf_step *step) {
    const wf_transport_setup *setup = board->setup;
    counters *mine = counters_of(board, setup->team->rank);
    board->landing = step->landing == WF_TO ? setup->to_allocation : setup->allocation;
    if (step->arrival_count > 0)
        mine->landing = wf_place_of(board->landing, setup->buffers[step->landing]);
    atomic_store_explicit(&mine->expected, ++board->exchange, memory_order_release);
}

char *wf_board_landing(const wf_board *board, int peer) {
    return wf_address_of(counters_of(board, peer)->landing, board->landing);
}

bool wf_board_all_expect(const wf_board *board, const wf_step *step) {
    for (int64_t i = 0; i < step->sweep.piece_count; i++) {
        const wf_piece *piece = &step->sweep.pieces[i];
        if (piece->route == WF_ROUTE_DIRECT &&
            atomic_load_explicit(&counters_of(board, piece->peer)->expected, memory_order_acquire) <
                board->exchange)
            return false;
    }
    return true;
}

void wf_board_stored(wf_board *board) {
    atomic_store_explicit(&counters_of(board, board->setup->team->rank)->stored, board->exchange,
                          memory_order_release);
}

bool wf_board_all_stored(const wf_board *board, const wf_step *step) {
    for (int64_t i = 0; i < step->arrival_count; i++) {
        const wf_arrival *arrival = &step->arrivals[i];
        if (arrival->route == WF_ROUTE_DIRECT &&
            atomic_load_explicit(&counters_of(board, arrival->peer)->stored, memory_order_acquire) <
                board->exchange)
            return false;
    }
    return true;
}
