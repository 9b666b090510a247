/* A test pattern in GPU memory. A rank sends its own to some peers, by the transport that is being
 * checked, and verifies those that it receives. All calls are local unless they say otherwise. */
#ifndef WF_TRANSPORT_GPU_PATTERN_H
#define WF_TRANSPORT_GPU_PATTERN_H

#include "cuda/driver/device.h"
#include "transport/gpu/check.h"

typedef struct {
    bool is_sent_to, is_heard_from;
    int64_t offset; /* in `memory`, of the place for its pattern */
} wf_pattern_peer;

typedef struct {
    const wf_team *team;
    wf_device *device;
    wf_pattern_peer *peers; /* by rank */
    CUstream stream;        /* its own, so that no work of the plan's can hold it up */
    CUevent end;
    int64_t bytes, all_bytes;
    /* This rank's pattern, and then the places of those that it hears from, by rising rank. */
    char *memory;
    wf_memory own_memory;
    uint32_t *image; /* of `memory`, on the host */
} wf_pattern;

/* Whatever the status, the pattern is passed to wf_pattern_close. The caller marks the peers next.
 */
wefft_status wf_pattern_open(const wf_team *team, wf_device *device, wf_pattern *pattern);

/* Collective, with an agreed status. Marks peers of each kind: on this node, and on others. */
wefft_status wf_pattern_mark_neighbours(wf_pattern *pattern);

/* Writes this rank's pattern of `bytes`, a multiple of 16, and clears the places of the others.
 * It takes memory of its own if `memory` is NULL. The GPU is then idle, so a deadline can begin. */
wefft_status wf_pattern_fill(wf_pattern *pattern, int64_t bytes, char *memory);

/* Marks the end of the work on its stream; the second is the wf_poll for that. */
wefft_status wf_pattern_mark_end(wf_pattern *pattern);
wefft_status wf_pattern_poll(void *pattern, bool *is_done);

/* Collective, with an agreed status, once all patterns should have arrived. `way` names it. */
wefft_status wf_pattern_verify(wf_pattern *pattern, const char *way);

/* Waits for its stream. */
void wf_pattern_close(wf_pattern *pattern);

#endif
