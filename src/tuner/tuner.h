/* The tuner's entry: from the user's options to an instance, by rule, from wisdom or by timing. */
#ifndef WF_TUNER_TUNER_H
#define WF_TUNER_TUNER_H

#include "runner/instance.h"

/* For a caller that wants to see a search, and so has one made whatever the wisdom holds. Only rank
 * 0's files are used, and each may be NULL. */
typedef struct {
    FILE *progress, *ranking;
} wf_audience;

/* Collective, with an agreed status: wf_instance_open, with the options that tuning settles on. The
 * instance's own options ask for no more tuning. `audience` is NULL on all ranks or on none. */
wefft_status wf_tune(const wf_request *request, const wf_options *options,
                     const wf_audience *audience, wf_instance *instance);

#endif
