/* How the arrays between sweeps lie in memory. Senders work out their peers' from this rule. */
#ifndef WF_PLANNER_LANDING_H
#define WF_PLANNER_LANDING_H

#include "planner/fused_steps.h"

typedef struct {
    wf_axis_order order;
    int64_t element_bytes;
    bool is_padded; /* in its outermost stride */
    bool pads_rows;
    wf_sections sections;
} wf_landing_rule;

/* For the array that `writer` fills and `reader` reads. `base` is the order of the user's source or
 * target, which it keeps as far as it can. */
wf_landing_rule wf_landing_rule_for(const wf_planner_input *input, const wf_axis_order *base,
                                    const wf_fused_step *writer, const wf_fused_step *reader);

wf_view wf_landing_view(const wf_landing_rule *rule, const wf_region *region);

/* Whether the memory that `part` spans holds no other element of the landing array. The part lies
 * in one section. */
bool wf_landing_is_contiguous(const wf_landing_rule *rule, const wf_region *landing,
                              const wf_region *part);

#endif
