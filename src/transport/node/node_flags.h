/* Node flags: counters in shared memory, by which the ranks of a node tell each other how far they
 * are. */
#ifndef WF_TRANSPORT_NODE_NODE_FLAGS_H
#define WF_TRANSPORT_NODE_NODE_FLAGS_H

#include "transport/transport.h"

typedef struct wf_node_flags wf_node_flags;

/* Collective over the team, with an agreed status: WEFFT_UNSUPPORTED where the ranks of a node
 * cannot map each other's memory. Whatever the status, *flags is passed to wf_node_flags_close. */
wefft_status wf_node_flags_open(const wf_transport_setup *setup, wf_node_flags **flags);

/* Local. Takes NULL. */
void wf_node_flags_close(wf_node_flags *flags);

/* Begins the next exchange, and tells the node that the buffers that this rank exposes are ready,
 * and where they are. */
void wf_node_flags_expect(wf_node_flags *flags, const wf_step *step);

/* An exposed buffer of a peer that expects this exchange, and waits for this rank's pieces. */
char *wf_node_flags_buffer(const wf_node_flags *flags, int peer, wf_buffer buffer);

/* Whether the owners of all the step's direct pieces expect this exchange. */
bool wf_node_flags_all_expect(const wf_node_flags *flags, const wf_step *step);

/* Tells the node that this rank has stored all its pieces of this exchange. */
void wf_node_flags_stored(wf_node_flags *flags);

/* Whether the senders of all the step's direct receives have stored them. */
bool wf_node_flags_all_stored(const wf_node_flags *flags, const wf_step *step);

/* The same two chunk by chunk, for a step with sections; the second is a transport's `arrived`. */
void wf_node_flags_stored_chunks(wf_node_flags *flags, int chunks);
int wf_node_flags_arrived(const wf_node_flags *flags, const wf_step *step);

#endif
