/* Creating and destroying plans. */
#include "api/arrays.h"
#include "api/consensus.h"
#include "api/workspace.h"
#include "comm/agree.h"
#include "core/clock.h"
#include "runner/backends.h"
#include "tuner/tuner.h"

#include <stdlib.h>

/* What a plan is made from. */
typedef struct {
    const wefft_problem *problem;
    bool is_halo;
    const wefft_halo *halo;
    const wf_audience *audience;
    bool is_local;
    bool is_operator;
    const wefft_operator *op;
} order;

static wefft_status build(wefft_plan *plan, const order *wanted) {
    wf_options options;
    WF_TRY(wf_team_take_tags(&plan->request.team, &plan->state));
    WF_TRY(wf_reach_consensus(wanted->problem, wanted->halo, wanted->op, &plan->request, &options));
    plan->state.ndim = plan->request.problem.ndim;
    WF_TRY(wf_tune(&plan->request, &options, wanted->audience, &plan->instance));
    wf_options_format(&plan->instance.global.options, plan->options_text);
    return WEFFT_OK;
}

static void dismantle(wefft_plan *plan) {
    wf_forget_sharer(plan);
    wf_instance_close(&plan->instance);
    wf_team_leave(&plan->request.team);
    free((void *)plan->request.given[WEFFT_IN].regions);
    free((void *)plan->request.given[WEFFT_OUT].regions);
    free((void *)plan->request.op.source);
    free(plan);
}

/* In the notation of the rest of the log, which quotes options. */
static void log_report(const wefft_plan *plan) {
    wefft_notation earlier = wefft_set_notation(WEFFT_C_NOTATION);
    wefft_plan_report(plan, stderr);
    wefft_set_notation(earlier);
}

/* A first plan has no handshake in which to wait for the other ranks. */
static wefft_status join_team(MPI_Comm comm, wf_team *team) {
    WF_TRY(wf_check_comm(comm));
    wf_progress_watch_finalize();
    wf_comms_advance_leaving();
    if (!wf_comm_is_known(comm))
        WF_TRY(wf_progress_meet(comm));
    return wf_team_join(comm, team);
}

static wefft_status check_order(const order *wanted, wefft_plan *const *plan) {
    if (!plan)
        return wf_fail(WEFFT_INVALID, "the pointer that is to receive the plan is NULL");
    if (wanted->is_operator && !wanted->op)
        return wf_fail(WEFFT_INVALID, "the operator is NULL");
    return wanted->is_halo && !wanted->halo ? wf_fail(WEFFT_INVALID, "the halo is NULL") : WEFFT_OK;
}

static wefft_status open_call(const wf_team *team, wefft_status status) {
    if (wf_check_none_has_left(team) == WEFFT_OK)
        return wf_progress_open_call(team, WF_CREATES, status);
    wf_progress_post_call(team, WF_CREATES, WEFFT_FAILED);
    return WEFFT_FAILED;
}

static wefft_status create(MPI_Comm comm, const order *wanted, wefft_plan **plan) {
    if (plan)
        *plan = NULL;
    double start = wf_seconds();
    wf_team team;
    bool is_local = wanted->is_local || (wf_mpi_is_inherited() && comm == MPI_COMM_SELF);
    if (!is_local && wanted->problem && wanted->problem->platform != WEFFT_HOST)
        wf_release_peers_of_faults();
    wefft_status joined = is_local ? wf_team_make_local(&team) : join_team(comm, &team);
    wefft_status status = wf_take_refusal();
    WF_TRY(joined);
    if (status == WEFFT_OK)
        status = check_order(wanted, plan);
    wefft_plan *made = status == WEFFT_OK ? calloc(1, sizeof *made) : NULL;
    if (status == WEFFT_OK && !made)
        status = wf_out_of_memory("a plan");
    status = open_call(&team, status);
    if (!made) {
        wf_team_leave(&team);
        return status;
    }
    made->request.team = team;
    if (status == WEFFT_OK)
        status = build(made, wanted);
    if (status != WEFFT_OK) {
        dismantle(made);
        return status;
    }
    wf_measure_arrays(made);
    const wf_allocation *workspace = made->instance.runner.setup.allocation;
    made->setup_time =
        (wefft_setup_time){wf_seconds() - start, workspace ? workspace->paging_seconds : 0};
    if (made->instance.global.options.log && team.rank == 0)
        log_report(made);
    *plan = made;
    return WEFFT_OK;
}

wefft_status wefft_plan_create(MPI_Comm comm, const wefft_problem *problem, wefft_plan **plan) {
    return create(comm, &(order){.problem = problem}, plan);
}

wefft_status wefft_halo_create(MPI_Comm comm, const wefft_problem *problem, const wefft_halo *halo,
                               wefft_plan **plan) {
    return create(comm, &(order){problem, true, .halo = halo}, plan);
}

wefft_status wefft_operator_create(MPI_Comm comm, const wefft_problem *problem,
                                   const wefft_operator *op, wefft_plan **plan) {
    return create(comm, &(order){problem, .is_operator = true, .op = op}, plan);
}

wefft_status wefft_plan_create_local(const wefft_problem *problem, wefft_plan **plan) {
    return create(MPI_COMM_NULL, &(order){problem, .is_local = true}, plan);
}

wefft_status wefft_halo_create_local(const wefft_problem *problem, const wefft_halo *halo,
                                     wefft_plan **plan) {
    return create(MPI_COMM_NULL, &(order){problem, true, halo, .is_local = true}, plan);
}

wefft_status wefft_operator_create_local(const wefft_problem *problem, const wefft_operator *op,
                                         wefft_plan **plan) {
    return create(MPI_COMM_NULL, &(order){problem, .is_local = true, .is_operator = true, .op = op},
                  plan);
}

wefft_status wefft_plan_tune(MPI_Comm comm, const wefft_problem *problem, FILE *progress,
                             FILE *ranking, wefft_plan **plan) {
    return create(comm, &(order){problem, .audience = &(wf_audience){progress, ranking}}, plan);
}

wefft_status wefft_plan_tune_local(const wefft_problem *problem, FILE *progress, FILE *ranking,
                                   wefft_plan **plan) {
    wf_audience audience = {progress, ranking};
    return create(MPI_COMM_NULL, &(order){problem, .audience = &audience, .is_local = true}, plan);
}

void wefft_plan_destroy(wefft_plan *plan) {
    if (!plan)
        return;
    if (plan->pending.runner && !wf_team_has_lost_mpi(&plan->request.team))
        wefft_wait(plan);
    else if (plan->pending.runner)
        wf_progress_end(&plan->pending);
    wf_release_peers(plan->instance.platform, wf_team_is_local(&plan->request.team));
    wf_begin_release(&plan->request.team, WF_DESTROYS, wf_instance_close_waits(&plan->instance));
    dismantle(plan);
    wf_end_release();
}
