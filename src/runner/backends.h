/* The tables of platforms and transports. One that was left out of the build keeps its row, and
 * says so. */
#ifndef WF_RUNNER_BACKENDS_H
#define WF_RUNNER_BACKENDS_H

#include "transport/transport.h"

enum { WF_NO_TRANSPORT = -1 };

/* Each is a wf_transport_id, or WF_NO_TRANSPORT. */
typedef struct {
    int direct, messages;
} wf_transport_pair;

wefft_status wf_find_platform(wefft_platform id, const wf_platform **platform);

/* For one that wf_choose_transports gave. */
const wf_transport *wf_find_transport(int id);

/* The first of each sort among the candidates that suit the platform. Fails if there is neither. */
wefft_status wf_choose_transports(wefft_platform platform, wf_transport_set candidates,
                                  wf_transport_pair *pair);

/* Prints the platforms' and the transports' lines of wefft_print_info. */
void wf_describe_backends(FILE *file);

#endif
