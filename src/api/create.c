/* Creating and destroying plans. */
#include "api/consensus.h"

#include "comm/agree.h"
#include "core/sizes.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

static bool logs(const wefft_plan *plan) {
    return plan->outline.options.log && plan->team.rank == 0;
}

/* Under threads=auto: the cores that this rank may use, but no more than its share of the machine.
 */
static wefft_status count_threads(const wefft_plan *plan, int *threads) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    *threads = plan->outline.options.threads;
    if (plan->outline.problem.platform != WEFFT_HOST)
        *threads = 1;
    if (level == MPI_THREAD_SINGLE && *threads > 1)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "threads=%d needs MPI_Init_thread with MPI_THREAD_FUNNELED or more",
                       *threads);
    if (*threads == 0) {
        int64_t share = wf_max(1, sysconf(_SC_NPROCESSORS_ONLN) / plan->team.host_size);
        *threads = level == MPI_THREAD_SINGLE ? 1 : (int)wf_min(share, omp_get_max_threads());
    }
    return WEFFT_OK;
}

static wefft_status open_platform(wefft_plan *plan, void *stream) {
    const wf_team *team = &plan->team;
    wf_options *options = &plan->outline.options;
    int threads = 0;
    WF_TRY(wf_agree(team->comm, count_threads(plan, &threads)));
    WF_TRY(
        wf_mpi_status(MPI_Allreduce(&threads, &options->threads, 1, MPI_INT, MPI_MIN, team->comm),
                      "MPI_Allreduce"));
    wf_platform_request request = {options->engine, options->threads, team->host_rank,
                                   team->host_size, stream,           options->cache_size};
    wf_engine_id engine = WF_ENGINE_AUTO;
    void *context = NULL;
    wefft_status status = wf_find_platform(plan->outline.problem.platform, &plan->platform);
    if (status == WEFFT_OK)
        status = plan->platform->open(&request, &context, &engine);
    plan->context = status == WEFFT_OK ? context : NULL;
    options->engine = (int)engine;
    return wf_agree(team->comm, status);
}

static wefft_status open_runner(wefft_plan *plan, wf_transport_pair pair) {
    wf_options *options = &plan->outline.options;
    wf_planner_input input = {.outline = &plan->outline,
                              .traits = plan->platform->traits(options->threads),
                              .rank = plan->team.rank,
                              .view = {plan->view[WEFFT_IN], plan->view[WEFFT_OUT]}};
    int chosen = (pair.direct == WF_NO_TRANSPORT ? 0 : 1 << pair.direct) |
                 (pair.messages == WF_NO_TRANSPORT ? 0 : 1 << pair.messages);
    if (chosen)
        options->transport = (wf_transport_set){.named = chosen};
    plan->platform->enter(plan->context);
    wefft_status status =
        wf_runner_open(&plan->runner, &plan->team, plan->platform, plan->context, input, pair);
    if (status != WEFFT_OK)
        wf_runner_close(&plan->runner);
    plan->platform->leave(plan->context);
    return status;
}

/* A direct transport serves the node where it can, and messages serve the rest. */
static wefft_status open_with_transports(wefft_plan *plan) {
    wf_team *team = &plan->team;
    wf_transport_pair offered;
    WF_TRY(wf_choose_transports(plan->outline.problem.platform, plan->outline.options.transport,
                                &offered));
    if (plan->outline.itinerary.stage_count == 1 || team->size == 1)
        return open_runner(plan, (wf_transport_pair){WF_NO_TRANSPORT, WF_NO_TRANSPORT});
    wf_team_limit_node(team, plan->outline.options.node_size);
    bool is_one_node = team->node_size == team->size;
    if (!is_one_node && offered.messages == WF_NO_TRANSPORT)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "transport %s works only within a node, but the ranks span several nodes",
                       wf_transport_name(offered.direct));
    wefft_status status = open_runner(
        plan, (wf_transport_pair){offered.direct, is_one_node && offered.direct != WF_NO_TRANSPORT
                                                      ? WF_NO_TRANSPORT
                                                      : offered.messages});
    if (status != WEFFT_UNSUPPORTED || offered.direct == WF_NO_TRANSPORT ||
        offered.messages == WF_NO_TRANSPORT)
        return status;
    if (logs(plan))
        (void)fprintf(stderr, "wefft: transport %s cannot work here: %s\n",
                      wf_transport_name(offered.direct), wefft_error_message());
    return open_runner(plan, (wf_transport_pair){WF_NO_TRANSPORT, offered.messages});
}

static wefft_status build(wefft_plan *plan, const wefft_problem *problem) {
    WF_TRY(wf_reach_consensus(plan, problem));
    WF_TRY(open_platform(plan, problem->stream));
    WF_TRY(open_with_transports(plan));
    wf_options_format(&plan->outline.options, plan->options_text);
    return WEFFT_OK;
}

wefft_status wefft_plan_create(MPI_Comm comm, const wefft_problem *problem, wefft_plan **plan) {
    if (plan)
        *plan = NULL;
    double start = wf_mpi_is_alive() ? MPI_Wtime() : 0;
    wf_team team;
    WF_TRY(wf_team_join(comm, &team));
    wefft_plan *made = calloc(1, sizeof *made);
    wefft_status status = made ? WEFFT_OK : wf_out_of_memory("a plan");
    if (!plan)
        status = wf_fail(WEFFT_INVALID, "the pointer that is to receive the plan is NULL");
    status = wf_agree(team.comm, status);
    if (!made) {
        wf_team_leave(&team);
        return status;
    }
    made->team = team;
    if (status == WEFFT_OK)
        status = build(made, problem);
    if (status != WEFFT_OK) {
        wefft_plan_destroy(made);
        return status;
    }
    made->setup_time = (wefft_setup_time){MPI_Wtime() - start, made->runner.paging_seconds};
    if (logs(made))
        wefft_plan_report(made, stderr);
    *plan = made;
    return WEFFT_OK;
}

void wefft_plan_destroy(wefft_plan *plan) {
    if (!plan)
        return;
    if (plan->flight.runner && wf_mpi_is_alive())
        wefft_wait(plan);
    else if (plan->flight.runner)
        wf_flight_end(&plan->flight);
    if (plan->context) {
        plan->platform->enter(plan->context);
        wf_runner_close(&plan->runner);
        plan->platform->leave(plan->context);
        plan->platform->close(plan->context);
    }
    wf_team_leave(&plan->team);
    free(plan->given_regions[WEFFT_IN]);
    free(plan->given_regions[WEFFT_OUT]);
    free(plan);
}
