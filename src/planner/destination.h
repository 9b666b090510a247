/* How the arrays between sweeps lie in memory. Senders work out their peers' from this rule. */
#ifndef WF_PLANNER_DESTINATION_H
#define WF_PLANNER_DESTINATION_H

#include "planner/fused_steps.h"

typedef struct {
    wf_axis_order order;
    int64_t element_bytes;
    bool is_padded; /* in its outermost stride */
    bool pads_rows;
    wf_sections sections;
} wf_destination_rule;

/* What the platform wants of the array that `reader` reads. */
wf_storage wf_storage_for(const wf_planner_input *input, const wf_fused_step *reader);

/* For the array that `writer` fills and `reader` reads. `base` is the order of the user's source or
 * target, which it keeps as far as it can. */
wf_destination_rule wf_destination_rule_for(const wf_planner_input *input,
                                            const wf_axis_order *base, const wf_fused_step *writer,
                                            const wf_fused_step *reader);

wf_view wf_destination_view(const wf_destination_rule *rule, const wf_region *region);

/* Whether the memory that `part` spans holds no other element of the destination array. The part
 * lies in one section. */
bool wf_destination_is_contiguous(const wf_destination_rule *rule, const wf_region *destination,
                                  const wf_region *part);

#endif
