/* The tables of platforms and transports. One that was left out of the build keeps its row, and
 * says so. */
#ifndef WF_RUNNER_BACKENDS_H
#define WF_RUNNER_BACKENDS_H

#include "transport/transport.h"

wefft_status wf_find_platform(wefft_platform id, const wf_platform **platform);

/* Local, before a wait for other ranks: they may themselves be waiting for a GPU of this process
 * on which a kernel has faulted. */
void wf_release_peers_of_faults(void);

/* NULL if the transport does not serve the platform, or was left out of the build. A direct one has
 * `peer_buffer`. */
const wf_transport *wf_find_transport(wefft_platform platform, int id);

/* Local: WEFFT_UNSUPPORTED, and what is missing, if the transport cannot work on this machine. */
wefft_status wf_probe_transport(wefft_platform platform, int id);

/* The transports, one bit each, that the option allows and that serve the platform, whether or not
 * they work here. Fails if there is none. */
wefft_status wf_list_transports(wefft_platform platform, wf_transport_set option, int *allowed);

/* Prints the platforms' and the transports' lines of wefft_print_info. */
void wf_describe_backends(FILE *file);

#endif
