/* Grids as the nodes see them. A node is a run of `node_size` ranks. */
#ifndef WF_PLANNER_NODES_H
#define WF_PLANNER_NODES_H

#include "geometry/layout.h"

/* Whether each node holds one box, and the same in both layouts, so that an exchange between them
 * stays inside the nodes. Uneven cuts may still move a few planes. */
bool wf_stays_in_nodes(const wf_layout *from, const wf_layout *to, int node_size);

/* A node-aware all-to-all, in three hops. A node's ranks hand their subarrays to its aggregators,
 * each of which serves some of the other nodes; so one message goes from a node to another; and
 * there it is shared out. */
typedef struct {
    wf_layout sending, receiving; /* what the aggregators hold */
    int nodes;                    /* that exchange with each other */
} wf_aggregators;

/* False unless both layouts are grids, in which the nodes trade one cut axis for another. */
bool wf_find_aggregators(const wf_layout *from, const wf_layout *to, int node_size,
                         wf_aggregators *aggregators);

#endif
