/* Legs: the sweeps of one direction in outline, as they are on every rank. */
#ifndef WF_PLANNER_LEGS_H
#define WF_PLANNER_LEGS_H

#include "planner/planner.h"

enum { WF_MOST_LEGS = WF_MOST_STAGES + 1 };

typedef struct {
    const wf_layout *layout;
    int pass_count;
    wf_pass passes[WF_AXES];
    wefft_side source_side, target_side; /* whose shape and type the data has, before and after */
    bool is_exchange;
} wf_leg;

/* Returns the number of legs, which leaves room for one more. */
int wf_outline_legs(const wf_planner_input *input, wefft_direction direction,
                    wf_leg legs[WF_MOST_LEGS]);

#endif
