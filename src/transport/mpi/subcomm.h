/* A subcommunicator: the ranks that an exchange's messages join, directly or through others, such
 * as a row of the process grid. It is the plan's alone, so plans may run in any order. */
#ifndef WF_TRANSPORT_MPI_SUBCOMM_H
#define WF_TRANSPORT_MPI_SUBCOMM_H

#include "comm/team.h"
#include "planner/schedule.h"

typedef struct {
    int size; /* 0: not open */
    MPI_Comm comm;
    int *index_of; /* by the team's rank: its rank here, or -1 */
} wf_subcomm;

/* Collective over the team, with an agreed status. The subcommunicator serves the step's reverse
 * too. Whatever the status, it is passed to wf_subcomm_close. */
wefft_status wf_subcomm_open(const wf_team *team, const wf_step *step, wf_subcomm *subcomm);

/* Collective while MPI lives. Valid on a zeroed subcommunicator. */
void wf_subcomm_close(wf_subcomm *subcomm);

#endif
