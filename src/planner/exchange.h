/* The pieces and receives of an exchange. */
#ifndef WF_PLANNER_EXCHANGE_H
#define WF_PLANNER_EXCHANGE_H

#include "planner/destination.h"

/* The chunks of a sweep that sends an array of this type, if a rank's region has room for them. */
int wf_wanted_chunks(const wf_options *options, const wf_traits *traits, const wf_layout *from,
                     const wf_layout *to, const wf_array_type *array_type);

/* Fills in the step's chunks, pieces and receives; its sweep's source and its destination are set.
 * Raises the send buffer's and the receive buffer's `buffer_bytes` to what the step needs. */
wefft_status wf_plan_exchange(const wf_planner_input *input, const wf_fused_step *writer,
                              const wf_fused_step *reader, const wf_destination_rule *rule,
                              wf_step *step, int64_t buffer_bytes[WF_WORKSPACE_BUFFERS]);

#endif
