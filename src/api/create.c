/* Creating and destroying plans. */
#include "api/consensus.h"
#include "api/workspace.h"
#include "comm/agree.h"
#include "tuner/tuner.h"

#include <stdlib.h>

static wefft_status build(wefft_plan *plan, const wefft_problem *problem,
                          const wf_audience *audience) {
    wf_options options;
    WF_TRY(wf_reach_consensus(problem, &plan->request, &options));
    WF_TRY(wf_tune(&plan->request, &options, audience, &plan->assembly));
    wf_options_format(&plan->assembly.outline.options, plan->options_text);
    return WEFFT_OK;
}

static wefft_status create(MPI_Comm comm, const wefft_problem *problem, const wf_audience *audience,
                           wefft_plan **plan) {
    if (plan)
        *plan = NULL;
    double start = wf_mpi_is_alive() ? MPI_Wtime() : 0;
    wf_team team;
    WF_TRY(wf_team_join(comm, &team));
    wf_flights_make_way(&team);
    wefft_plan *made = calloc(1, sizeof *made);
    wefft_status status = made ? WEFFT_OK : wf_out_of_memory("a plan");
    if (!plan)
        status = wf_fail(WEFFT_INVALID, "the pointer that is to receive the plan is NULL");
    status = wf_agree(team.comm, status);
    if (!made) {
        wf_team_leave(&team);
        return status;
    }
    made->request.team = team;
    if (status == WEFFT_OK)
        status = build(made, problem, audience);
    if (status != WEFFT_OK) {
        wefft_plan_destroy(made);
        return status;
    }
    const wf_allocation *workspace = made->assembly.runner.allocation;
    made->setup_time =
        (wefft_setup_time){MPI_Wtime() - start, workspace ? workspace->paging_seconds : 0};
    if (made->assembly.outline.options.log && team.rank == 0)
        wefft_plan_report(made, stderr);
    *plan = made;
    return WEFFT_OK;
}

wefft_status wefft_plan_create(MPI_Comm comm, const wefft_problem *problem, wefft_plan **plan) {
    return create(comm, problem, NULL, plan);
}

wefft_status wefft_plan_tune(MPI_Comm comm, const wefft_problem *problem, FILE *progress,
                             FILE *ranking, wefft_plan **plan) {
    return create(comm, problem, &(wf_audience){progress, ranking}, plan);
}

void wefft_plan_destroy(wefft_plan *plan) {
    if (!plan)
        return;
    if (plan->flight.runner && wf_mpi_is_alive())
        wefft_wait(plan);
    else if (plan->flight.runner)
        wf_flight_end(&plan->flight);
    wf_flights_make_way(&plan->request.team);
    wf_forget_sharer(plan);
    wf_disassemble(&plan->assembly);
    wf_team_leave(&plan->request.team);
    free((void *)plan->request.given[WEFFT_IN].regions);
    free((void *)plan->request.given[WEFFT_OUT].regions);
    free(plan);
}
