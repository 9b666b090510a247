/* The values that the tuner may give each option, within what the user fixed. All calls are local,
 * and give every rank the same answer. */
#ifndef WF_TUNER_SPACE_H
#define WF_TUNER_SPACE_H

#include "runner/instance.h"

enum { WF_MOST_CUTS = 32, WF_MOST_TRANSPORT_SETS = 2 * WF_TRANSPORT_COUNT };

/* A way to cut the array. */
typedef struct {
    wf_process_grid grid;
    int slab;
    bool keeps_boxes; /* they are those of the user's own options */
} wf_cut;

/* No two cuts make the same plan, and the first is the user's own. */
typedef struct {
    int cut_count;
    wf_cut cuts[WF_MOST_CUTS];
    int transport_count;
    wf_transport_set transports[WF_MOST_TRANSPORT_SETS];
} wf_space;

wefft_status wf_survey_space(const wf_request *request, const wf_options *given, bool moves_boxes,
                             wf_space *space);

/* The transports among `set` that send messages, one bit each. */
int wf_message_transports(wefft_platform platform, wf_transport_set set);

/* Fails, and says why, unless `chosen` leaves all that `given` fixed as it is. */
wefft_status wf_check_choice(const wf_request *request, const wf_options *given, bool moves_boxes,
                             const wf_options *chosen);

#endif
