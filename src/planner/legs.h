/* Legs: the sweeps of one job in outline, as they are on every rank. */
#ifndef WF_PLANNER_LEGS_H
#define WF_PLANNER_LEGS_H

#include "planner/input.h"

/* A job that turns goes through every stage twice. */
enum { WF_MOST_LEGS = 2 * WF_MOST_STAGES + 2 };

/* What the whole array is at some point on its way. The shape counts a group of fields. */
typedef struct {
    int64_t shape[WF_AXES];
    wefft_type type;
} wf_form;

typedef struct {
    const wf_layout *layout;
    int pass_count;
    wf_pass passes[WF_AXES];
    wefft_direction direction;
    wf_form source, target;
    bool is_exchange;
    bool turns;
    int passes_before_turn;
    double scale, scale_after_turn; /* as in wf_sweep and wf_turn */
} wf_leg;

/* One without passes: a copy. */
wf_leg wf_bare_leg(const wf_layout *layout, wefft_direction direction, const wf_form *form);

bool wf_form_equal(const wf_form *a, const wf_form *b);
bool wf_leg_keeps_form(const wf_leg *leg);

/* Of the users' arrays. */
wf_form wf_form_of_side(const wf_planner_input *input, wefft_side side);

/* Whether the data has one form all the way, on the wire too. */
bool wf_keeps_form(const wf_planner_input *input);

/* Makes it what the forward pass along `axis` leaves. */
void wf_form_transform(const wf_problem *problem, int axis, wf_form *form);

/* Returns the number of legs, which leaves room for one more. */
int wf_outline_legs(const wf_planner_input *input, wf_job job, wf_leg legs[WF_MOST_LEGS]);

#endif
