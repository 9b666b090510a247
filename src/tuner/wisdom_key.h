/* What wisdom knows a request by. */
#ifndef WF_TUNER_WISDOM_KEY_H
#define WF_TUNER_WISDOM_KEY_H

#include "runner/instance.h"
#include "tuner/wisdom.h"

/* Collective, with an agreed status. The key is complete on rank 0 alone. */
wefft_status wf_make_wisdom_key(const wf_request *request, const wf_options *options,
                                bool moves_boxes, wf_wisdom_key *key);

#endif
