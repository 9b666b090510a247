/* The steps that take one round from a user's array to its block of the gathered array, or back. */
#ifndef WF_PLANNER_ROUND_STEPS_H
#define WF_PLANNER_ROUND_STEPS_H

#include "planner/rounds.h"

typedef struct {
    int count;
    /* The last is no exchange. */
    wf_fused_step fused_steps[WF_MOST_FUSED_STEPS];
    bool gathers;        /* they begin at the user's array, rather than end there */
    wefft_side side;     /* of that array */
    bool outgrows_cache; /* a round does, so no step finds the data of the one before there */
} wf_round_fused_steps;

/* The most that any rank holds of one field, at either end of any fused step. */
int64_t wf_field_bytes(const wf_round_fused_steps *fused_steps);

/* The most steps that wf_plan_rounds adds. */
int64_t wf_count_round_steps(const wf_rounds *rounds, const wf_round_fused_steps *fused_steps);

/* Adds the steps for each size of round, and a task for each round. Rounds that gather go in rising
 * order, and the others in falling order. Two fused steps or more pass through the workspace,
 * so a round's result may take the place of its source.
 *
 * `peers` may be NULL. It has every rank's gathered array, whose blocks the sweeps can reach. */
wefft_status wf_plan_rounds(const wf_planner_input *input, const wf_rounds *rounds,
                            const wf_round_fused_steps *fused_steps, const wf_gathered_array *array,
                            const wf_gathered_array *peers, wf_schedule *schedule);

#endif
