/* What comes first in a collective call. */
#include "api/plan.h"

#include "core/text.h"
#include "runner/backends.h"

wefft_status wf_check_mpi(const wefft_plan *plan, const char *action) {
    if (!wf_team_has_lost_mpi(&plan->request.team))
        return WEFFT_OK;
    if (wf_mpi_is_inherited())
        return wf_fail(WEFFT_INVALID, "a plan on several ranks cannot %s in a forked process",
                       action);
    return wf_fail(WEFFT_INVALID, "a plan cannot %s after MPI_Finalize", action);
}

/* Some ranks may not know yet that one has left, so they are told. */
wefft_status wf_check_plan(const wefft_plan *plan, int call, const char *action) {
    WF_REQUIRE_PLAN(plan);
    const wf_team *team = &plan->request.team;
    WF_TRY(wf_check_mpi(plan, action));
    WF_TRY(wf_check_plan_is_whole(team));
    wefft_status status = wf_check_none_has_left(team);
    if (status != WEFFT_OK)
        wf_progress_post_call(team, call, status);
    return status;
}

void wf_release_peers(const wf_platform *platform, bool is_local) {
    if (!platform->uses_host_memory && !is_local)
        wf_release_peers_of_faults();
}

wefft_status wf_open_call(const wefft_plan *plan, int call, wefft_status status) {
    wf_release_peers(plan->instance.platform, wf_team_is_local(&plan->request.team));
    return wf_progress_open_call(&plan->request.team, call, status);
}

/* Returns whether all ranks are known to release the same things. */
static bool announce(const wf_team *team, wf_call call, bool waits) {
    if (wf_team_has_lost_mpi(team) || wf_check_plan_is_whole(team) != WEFFT_OK)
        return false;
    if (waits && wf_check_none_has_left(team) == WEFFT_OK)
        return wf_progress_open_call(team, (int)call, WEFFT_OK) == WEFFT_OK &&
               wf_team_counts_agree(team);
    wf_progress_post_call(team, (int)call, WEFFT_OK);
    return false;
}

/* A program may ask for the cause of a failure after it has cleaned up. */
void wf_begin_release(const wf_team *team, wf_call call, bool waits) {
    char message[WF_MESSAGE_SIZE] = "";
    wf_append(message, sizeof message, "%s", wefft_error_message());
    bool is_common = announce(team, call, waits);
    wf_progress_make_way(team);
    wf_mpi_set_alone(waits && !is_common);
    wf_set_message("%s", message);
}

void wf_end_release(void) {
    wf_mpi_set_alone(false);
}
