/* Putting an assembly together: the outline, the platform, the transports and the runner. */
#include "runner/assembly.h"

#include "comm/agree.h"
#include "core/sizes.h"
#include "runner/choice.h"
#include "runner/flights.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Under threads=auto: the cores that this rank may use, but no more than its share of the machine.
 */
static wefft_status count_threads(const wf_assembly *assembly, int *threads) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    *threads = assembly->outline.options.threads;
    if (assembly->outline.problem.platform != WEFFT_HOST)
        *threads = 1;
    if (level == MPI_THREAD_SINGLE && *threads > 1)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "threads=%d needs MPI_Init_thread with MPI_THREAD_FUNNELED or more",
                       *threads);
    if (*threads == 0) {
        int64_t share = wf_max(1, sysconf(_SC_NPROCESSORS_ONLN) / assembly->team.host_size);
        *threads = level == MPI_THREAD_SINGLE ? 1 : (int)wf_min(share, omp_get_max_threads());
    }
    return WEFFT_OK;
}

static wefft_status open_platform(wf_assembly *assembly, void *stream) {
    const wf_team *team = &assembly->team;
    wf_options *options = &assembly->outline.options;
    int threads = 0;
    WF_TRY(wf_agree(team->comm, count_threads(assembly, &threads)));
    WF_TRY(
        wf_mpi_status(MPI_Allreduce(&threads, &options->threads, 1, MPI_INT, MPI_MIN, team->comm),
                      "MPI_Allreduce"));
    wf_platform_request request = {options->engine,      options->threads, team->host_rank,
                                   team->host_size,      stream,           options->cache_size,
                                   options->launch_shape};
    wf_engine_id engine = WF_ENGINE_AUTO;
    void *context = NULL;
    wefft_status status = wf_find_platform(assembly->outline.problem.platform, &assembly->platform);
    if (status == WEFFT_OK)
        status = assembly->platform->open(&request, &context, &engine);
    assembly->context = status == WEFFT_OK ? context : NULL;
    options->engine = (int)engine;
    return wf_agree(team->comm, status);
}

static wefft_status allocate(const wf_assembly *assembly, const wf_allocator *allocator,
                             size_t bytes, const char *purpose, wf_allocation **allocation) {
    return wf_allocate(&assembly->team, assembly->platform, assembly->context, allocator, bytes,
                       purpose, allocation);
}

static wefft_status try_allocator(const wf_assembly *assembly, const wf_allocator *allocator) {
    wf_allocation *sample = NULL;
    wefft_status status = allocate(assembly, allocator, 1, "a sample", &sample);
    wf_allocation_drop(sample);
    return status;
}

/* Where the plan's transports ask for nothing, a direct transport's memory still serves more plans
 * than plain memory does. */
static wefft_status choose_array_allocator(wf_assembly *assembly, wf_transport_pair pair) {
    const wf_transport *owner = wf_memory_owner(pair);
    if (owner) {
        assembly->array_allocator = owner->allocator;
        return try_allocator(assembly, owner->allocator);
    }
    owner = wf_memory_owner(wf_imagine_transports(assembly->outline.problem.platform, ~0, true));
    assembly->array_allocator =
        try_allocator(assembly, owner->allocator) == WEFFT_OK ? owner->allocator : NULL;
    return WEFFT_OK;
}

static wefft_status open_runner(wf_assembly *assembly, wf_transport_pair pair) {
    const wf_team *team = &assembly->team;
    bool is_direct = pair.of_sort[WF_DIRECT];
    wf_planner_input input = {.outline = &assembly->outline,
                              .traits =
                                  assembly->platform->traits(assembly->outline.options.threads),
                              .rank = team->rank,
                              .view = {assembly->view[WEFFT_IN], assembly->view[WEFFT_OUT]},
                              .direct_count = is_direct ? team->node_size : 0,
                              .direct_ranks = team->node_ranks};
    wf_describe_transports(pair, &input);
    wf_view(*views)[2] = NULL;
    wefft_status status = WEFFT_OK;
    if (is_direct && input.reach != WF_REACHES_NO_TARGET) {
        views = calloc((size_t)team->node_size, sizeof *views);
        status = wf_agree(team->comm, views ? WEFFT_OK : wf_out_of_memory("a plan"));
        if (status == WEFFT_OK)
            status = wf_team_gather_node(team, assembly->view, sizeof *views, views);
    }
    input.direct_views = (const wf_view(*)[2])views;
    if (status == WEFFT_OK)
        status = wf_runner_open(&assembly->runner, team, assembly->platform, assembly->context,
                                &input, pair);
    free(views);
    return status;
}

static wefft_status settle_in_own_workspace(wf_assembly *assembly) {
    wf_runner *runner = &assembly->runner;
    const wf_transport *owner = wf_memory_owner(runner->transports);
    wf_allocation *workspace = NULL;
    WF_TRY(allocate(assembly, owner ? owner->allocator : NULL, runner->setup.workspace_bytes,
                    "the workspace", &workspace));
    wefft_status status = wf_runner_settle(runner, workspace->memory.address, workspace);
    wf_allocation_drop(workspace);
    return status;
}

static bool has_exchanges(const wf_assembly *assembly) {
    return assembly->outline.itinerary.stage_count > 1 && assembly->team.size > 1;
}

static bool lends_memory(const wf_options *options) {
    return options->has_library_buffers || options->has_given_workspace;
}

static wefft_status open_with(wf_assembly *assembly, const wf_choice *choice) {
    wf_options *options = &assembly->outline.options;
    if (lends_memory(options))
        WF_TRY(choose_array_allocator(assembly, choice->pair));
    WF_TRY(open_runner(assembly, has_exchanges(assembly) ? choice->pair : (wf_transport_pair){0}));
    if (has_exchanges(assembly))
        options->transport = (wf_transport_set){.named = choice->ids};
    return options->has_given_workspace ? WEFFT_OK : settle_in_own_workspace(assembly);
}

/* Only the attempt shows whether a node's ranks can map each other's memory. */
static wefft_status open_transports(wf_assembly *assembly) {
    const wf_options *options = &assembly->outline.options;
    wf_choice_request request = {&assembly->team, assembly->outline.problem.platform,
                                 assembly->context, 0, options->log && assembly->team.rank == 0};
    wf_choice choice = {0};
    WF_TRY(wf_list_transports(request.platform, options->transport, &request.allowed));
    if (has_exchanges(assembly) || lends_memory(options) || options->transport.named)
        WF_TRY(wf_choose_transports(&request, &choice));
    wefft_status status = open_with(assembly, &choice);
    int first = choice.ids & -choice.ids;
    if (status != WEFFT_UNSUPPORTED || !choice.pair.of_sort[WF_DIRECT] || request.allowed == first)
        return status;
    if (request.logs)
        (void)fprintf(stderr, "wefft: transport %s cannot work here: %s\n",
                      wf_transport_name(__builtin_ctz((unsigned)first)), wefft_error_message());
    wf_runner_close(&assembly->runner);
    request.allowed &= ~first;
    WF_TRY(wf_choose_transports(&request, &choice));
    return open_with(assembly, &choice);
}

wefft_status wf_assemble(const wf_request *request, const wf_options *options,
                         wf_assembly *assembly) {
    *assembly = (wf_assembly){.team = request->team,
                              .outline = {.problem = request->problem, .options = *options}};
    wf_team_limit_node(&assembly->team, options->node_size);
    WF_TRY(wf_outline_complete(&assembly->outline, request->team.size, request->given));
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        assembly->view[side] = request->given[side].regions
                                   ? request->given_view[side]
                                   : wf_outline_view(&assembly->outline, side, request->team.rank);
    WF_TRY(open_platform(assembly, request->stream));
    assembly->platform->enter(assembly->context);
    wefft_status status = open_transports(assembly);
    assembly->platform->leave(assembly->context);
    return status;
}

void wf_disassemble(wf_assembly *assembly) {
    if (assembly->context) {
        assembly->platform->enter(assembly->context);
        wf_runner_close(&assembly->runner);
        assembly->platform->leave(assembly->context);
        assembly->platform->close(assembly->context);
    }
    *assembly = (wf_assembly){0};
}

size_t wf_assembly_bytes(const wf_assembly *assembly, wefft_side side) {
    return (size_t)(wf_view_span(&assembly->view[side]) *
                    wf_element_bytes(assembly->outline.problem.type[side]));
}

wefft_status wf_assembly_allocate(const wf_assembly *assembly, size_t bytes,
                                  wf_allocation **allocation) {
    assembly->platform->enter(assembly->context);
    wefft_status status =
        allocate(assembly, assembly->array_allocator, bytes, "an allocation", allocation);
    assembly->platform->leave(assembly->context);
    return status;
}

/* The run is not listed among the flights, so other threads leave its work to this one. */
wefft_status wf_assembly_run(wf_assembly *assembly, wefft_direction direction, const void *from,
                             void *to, wefft_status status) {
    wf_runner *runner = &assembly->runner;
    assembly->platform->enter(assembly->context);
    wf_run_begin(runner, &(wf_run_request){direction, from, to, status, wf_flights_are_over()});
    for (int polls = 0; wf_flights_precede(runner) || !wf_run_advance(runner); wf_idle(&polls))
        wf_flights_advance();
    assembly->platform->leave(assembly->context);
    return wf_run_status(runner);
}
