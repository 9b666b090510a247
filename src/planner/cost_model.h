/* The cost model: how long a decomposition takes on a machine that the options describe, and where
 * a node's ranks had better combine their messages. It takes time in proportion to a node's ranks.
 */
#ifndef WF_PLANNER_COST_MODEL_H
#define WF_PLANNER_COST_MODEL_H

#include "planner/global_plan.h"
#include "planner/schedule.h"
#include "planner/traits.h"

/* In seconds, for one direction. The parts overlap, so they add up to more than the total. */
typedef struct {
    double total, sweeps, messages, wire;
} wf_prediction;

/* Finds the global plan's decomposition again for nodes that are runs of `node_size` ranks, and
 * gives its exchanges hops where the option combine or the model says so. A size of 0 stands for
 * any other placement. The model asks for hops only if a node's ranks `share_memory`. */
wf_prediction wf_global_plan_for_nodes(wf_global_plan *global, const wf_traits *traits,
                                       int node_size, bool share_memory);

#endif
