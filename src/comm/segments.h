/* A segment of memory for each rank of a node, which all of them can address.
 *
 * Segments are anonymous files. Unlike an MPI window they are not bounded by a container's small
 * /dev/shm, use up no communicator, and leave nothing behind when a job is killed. */
#ifndef WF_COMM_SEGMENTS_H
#define WF_COMM_SEGMENTS_H

#include "comm/team.h"

typedef struct {
    char *address; /* in this process; NULL when the segment is empty */
    size_t bytes;
    int process, file; /* its owner's, while the segments are being opened */
    uint64_t identity; /* of that file */
} wf_segment;

typedef struct {
    int count;
    wf_segment *of_rank; /* in the order of the team's node_ranks */
} wf_segments;

/* Collective over the team, with an agreed status: WEFFT_UNSUPPORTED where the ranks of a node
 * cannot map each other's memory. Segments start as zeros. Whatever the status, they are passed to
 * wf_segments_close. */
wefft_status wf_segments_open(const wf_team *team, size_t bytes, wf_segments *segments);

/* The same, but only the node's first rank has a segment, so each rank takes one mapping. */
wefft_status wf_segments_open_one(const wf_team *team, size_t bytes, wf_segments *segments);

/* Local: a segment lives until its last user has closed it. */
void wf_segments_close(wf_segments *segments);

#endif
