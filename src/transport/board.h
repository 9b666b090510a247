/* Counters in shared memory, by which the ranks of a node tell each other how far they are. */
#ifndef WF_TRANSPORT_BOARD_H
#define WF_TRANSPORT_BOARD_H

#include "transport/transport.h"

typedef struct wf_board wf_board;

/* Collective over the team, with an agreed status: WEFFT_UNSUPPORTED where the ranks of a node
 * cannot map each other's memory. Whatever the status, *board is passed to wf_board_close. */
wefft_status wf_board_open(const wf_transport_setup *setup, wf_board **board);

/* Local. Takes NULL. */
void wf_board_close(wf_board *board);

/* Begins the next exchange, and tells the node that the buffers that this rank exposes are ready,
 * and where they are. */
void wf_board_expect(wf_board *board, const wf_step *step);

/* An exposed buffer of a peer that expects this exchange, and waits for this rank's pieces. */
char *wf_board_buffer(const wf_board *board, int peer, wf_buffer buffer);

/* Whether the owners of all the step's direct pieces expect this exchange. */
bool wf_board_all_expect(const wf_board *board, const wf_step *step);

/* Tells the node that this rank has stored all its pieces of this exchange. */
void wf_board_stored(wf_board *board);

/* Whether the senders of all the step's direct receives have stored them. */
bool wf_board_all_stored(const wf_board *board, const wf_step *step);

/* The same two chunk by chunk, for a step with sections; the second is a transport's `arrived`. */
void wf_board_stored_chunks(wf_board *board, int chunks);
int wf_board_arrived(const wf_board *board, const wf_step *step);

#endif
