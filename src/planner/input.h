/* What the planner is asked for, and all that it is told. */
#ifndef WF_PLANNER_INPUT_H
#define WF_PLANNER_INPUT_H

#include "planner/global_plan.h"
#include "planner/schedule.h"
#include "planner/traits.h"

/* What a run does: one direction, or that and then, after a pointwise step, the other. */
typedef struct {
    wefft_direction direction;
    bool has_pointwise;
    wf_axis_set whole; /* as in wf_pointwise, like the next */
    const wf_operator *op;
} wf_job;

/* Whether the last exchange may land in the users' targets, instead of the workspace. */
typedef enum { WF_REACHES_NO_TARGET, WF_REACHES_TARGET_OF_COPY, WF_REACHES_TARGET } wf_reach;

/* The arrays of two entries are indexed by wefft_side. */
typedef struct {
    /* The same on all ranks. */
    const wf_global_plan *global;
    wf_traits traits;
    wf_capabilities capabilities;
    int64_t fields;      /* in a group; wf_plan_schedule chooses it */
    bool sends_messages; /* some rank does */
    bool in_rounds;      /* if the job allows; see planner/low_memory.h */
    int rounds;          /* that are wanted then; 0: by rule */
    wf_reach reach;
    bool unpacks_into_target; /* by way of the receive buffer, even if a message fits */

    /* This rank's own. */
    int rank;
    wf_view view[2];
    int direct_count;        /* ranks into whose memory this one can store; each lists it in turn */
    const int *direct_ranks; /* rising */
    const wf_view (*direct_views)[2]; /* theirs, by side; needed only to reach their targets */
} wf_planner_input;

/* Makes it that of a group of so many fields. */
void wf_narrow_to_group(wf_planner_input *input, int64_t fields);

/* Of a group, once the job is past any pointwise step. */
static inline int64_t wf_final_fields(const wf_planner_input *input, wf_job job) {
    return job.op ? job.op->fields[WF_FIELDS_AFTER] : input->fields;
}

/* Where `peer` stands among the direct ranks, or -1. */
int wf_direct_index(const wf_planner_input *input, int peer);

wf_route wf_route_to(const wf_planner_input *input, int peer);

/* Whether every rank's sweeps can read every other's workspace. */
bool wf_reads_peers(const wf_planner_input *input);

/* Whether they can reach each other's arrays too. Rank r then has direct_views[r]. */
bool wf_shares_arrays(const wf_planner_input *input);

/* Whether, beside that, the arrays are large enough for local rounds to spare a buffer. */
bool wf_shares_large_arrays(const wf_planner_input *input);

/* What `peer` was told, as far as it bears on its own arrays. */
wf_planner_input wf_input_of_peer(const wf_planner_input *input, int peer);

#endif
