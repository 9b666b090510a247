/* The sequence of collective calls over a communicator.
 *
 * All ranks make those calls in one order, whatever their plans. So each call opens with the
 * handshake that has its number in that order, and says there what it is. Ranks that make different
 * calls then meet all the same, and fail. Leaving the communicator is a call too, which a rank
 * repeats until all ranks make it. A team of one rank has no sequence, and sends nothing. */
#ifndef WF_COMM_CALLS_H
#define WF_COMM_CALLS_H

#include "comm/handshake.h"
#include "comm/team.h"

/* What a rank has been called to do. From WF_CALLS_BACK on, there is a call for each axis. The
 * later a call stands, the more surely the other ranks hear of it. */
typedef enum {
    WF_RUNS_FORWARD,
    WF_RUNS_BACKWARD,
    WF_CONVOLVES,
    WF_MODULATES,
    WF_APPLIES,
    WF_CALLS_BACK,
    WF_CREATES = WF_CALLS_BACK + 1 + WEFFT_MAX_DIMS,
    WF_SAVES,
    WF_LOADS,
    WF_ALLOCATES,
    WF_TAKES_WORKSPACE,
    WF_FREES,
    WF_DESTROYS,
    WF_FREES_COMM,
    WF_FINALIZES
} wf_call;

/* The axis is the one that a callback needs whole, or -1. */
static inline int wf_callback_call(int axis) {
    return WF_CALLS_BACK + 1 + axis;
}

/* Of a run's call. Negative for one that needs no axis whole. */
static inline int wf_callback_axis(int call) {
    return call - WF_CALLS_BACK - 1;
}

/* Local. NULL if memory is short. */
wf_sequence *wf_sequence_create(MPI_Comm comm);

/* Collective, before the first call. Lets the runs of ranks that share a machine meet in its
 * memory. */
void wf_sequence_open_offers(const wf_team *team);

/* Once wf_sequence_leave has said yes, or if no call was opened. Takes NULL. */
void wf_sequence_free(wf_sequence *sequence);

/* Makes progress in leaving by this call, and returns whether all ranks have left. */
bool wf_sequence_leave(wf_sequence *sequence, wf_call call);

/* Begins the opening handshake of the team's next call. */
void wf_call_begin(const wf_team *team, wf_handshake *handshake, int call, wefft_status status,
                   unsigned flags);

/* Of such a handshake that is over. Beside any rank's failure, it reports ranks that differ in
 * their call or plan, and it remembers those that have left. */
wefft_status wf_call_result(const wf_team *team, const wf_handshake *handshake);

/* Opens a call that fails, or destroys the plan, without waiting for the other ranks. It does
 * nothing and returns false while memory is short and an earlier one has yet to be answered. */
bool wf_call_post(const wf_team *team, int call, wefft_status status);

/* Local. The first fails if a rank is known to have destroyed the team's plan. That rank opens no
 * further call on the plan, so neither does this one. The second fails if a rank is known to have
 * left the communicator, which goes on answering calls. */
wefft_status wf_check_plan_is_whole(const wf_team *team);
wefft_status wf_check_none_has_left(const wf_team *team);

#endif
