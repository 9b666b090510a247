/* A circle: the ranks that an exchange's messages join, directly or through others, such as a row
 * of the process grid. Its communicator is the plan's alone, so plans may run in any order. */
#ifndef WF_TRANSPORT_CIRCLE_H
#define WF_TRANSPORT_CIRCLE_H

#include "comm/team.h"
#include "planner/schedule.h"

typedef struct {
    int size; /* 0: not open */
    MPI_Comm comm;
    int *index_of; /* each rank of the team's place in the circle, or -1 */
} wf_circle;

/* Collective over the team, with an agreed status. The circle serves the step's reverse too.
 * Whatever the status, it is passed to wf_circle_close. */
wefft_status wf_circle_open(const wf_team *team, const wf_step *step, wf_circle *circle);

/* Collective while MPI lives. Valid on a zeroed circle. */
void wf_circle_close(wf_circle *circle);

#endif
