/* Fused steps: the sweeps of one job before they have memory, as they are on every rank. */
#ifndef WF_PLANNER_FUSED_STEPS_H
#define WF_PLANNER_FUSED_STEPS_H

#include "planner/input.h"

/* A job with a pointwise step goes through every distribution twice. */
enum { WF_MOST_FUSED_STEPS = 2 * WF_MOST_DISTRIBUTIONS + 2 };

/* What the whole array is at some point on its way. The shape counts a group of fields. */
typedef struct {
    int64_t shape[WF_AXES];
    wefft_type type;
} wf_array_type;

typedef struct {
    const wf_layout *layout;
    int pass_count;
    wf_pass passes[WF_AXES];
    wefft_direction direction;
    wf_array_type source, target;
    bool is_exchange;
    bool has_pointwise;
    int passes_before_pointwise;
    double scale, scale_after_pointwise; /* as in wf_sweep and wf_pointwise */
} wf_fused_step;

/* One without passes: a copy. */
wf_fused_step wf_bare_fused_step(const wf_layout *layout, wefft_direction direction,
                                 const wf_array_type *array_type);

/* The pointwise step of a job, on its own. */
wf_fused_step wf_bare_pointwise_step(const wf_planner_input *input, wf_job job,
                                     const wf_layout *layout, const wf_array_type *array_type);

bool wf_array_type_equal(const wf_array_type *a, const wf_array_type *b);
bool wf_keeps_array_type(const wf_fused_step *fused);

/* Whether it does, but perhaps for leaving fewer fields. It can then work in place. */
bool wf_fits_its_source(const wf_fused_step *fused);

/* Of the users' arrays. */
wf_array_type wf_array_type_of_side(const wf_planner_input *input, wefft_side side);

/* Whether the data has one array type all the way, on the wire too. */
bool wf_has_one_array_type(const wf_planner_input *input);

/* Makes it what the forward pass along `axis` leaves. */
void wf_array_type_transform(const wf_problem *problem, int axis, wf_array_type *array_type);

/* Returns the number of fused steps, which leaves room for one more. */
int wf_list_fused_steps(const wf_planner_input *input, wf_job job,
                        wf_fused_step fused_steps[WF_MOST_FUSED_STEPS]);

#endif
