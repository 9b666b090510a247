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

static wefft_status open_runner(wf_assembly *assembly, wf_job job, wf_transport_pair pair,
                                wf_runner *runner) {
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
        status =
            wf_runner_open(runner, team, assembly->platform, assembly->context, &input, job, pair);
    free(views);
    return status;
}

/* Runner 0 is the assembly's own, and the others those of the products. */
static wf_runner *runner_at(const wf_assembly *assembly, int index) {
    return index > 0 ? assembly->products[index - 1] : (wf_runner *)&assembly->runner;
}

size_t wf_assembly_needs(const wf_assembly *assembly) {
    size_t bytes = 0;
    for (int i = 0; i <= WF_PRODUCTS; i++)
        if (runner_at(assembly, i) && runner_at(assembly, i)->setup.workspace_bytes > bytes)
            bytes = runner_at(assembly, i)->setup.workspace_bytes;
    return bytes;
}

size_t wf_assembly_holdings(const wf_assembly *assembly) {
    size_t bytes = wf_assembly_needs(assembly);
    for (int i = 0; i <= WF_PRODUCTS; i++)
        bytes += runner_at(assembly, i) ? wf_runner_extra_bytes(runner_at(assembly, i)) : 0;
    return bytes;
}

wefft_status wf_assembly_settle(wf_assembly *assembly, char *workspace, size_t bytes,
                                wf_allocation *allocation) {
    wefft_status status = WEFFT_OK;
    assembly->platform->drain(assembly->context);
    assembly->workspace_bytes = bytes;
    for (int i = 0; i <= WF_PRODUCTS && status == WEFFT_OK; i++)
        if (runner_at(assembly, i))
            status = wf_runner_settle(runner_at(assembly, i), workspace, allocation);
    for (int i = 0; i <= WF_PRODUCTS && status != WEFFT_OK; i++)
        if (runner_at(assembly, i))
            wf_runner_unsettle(runner_at(assembly, i));
    return status;
}

static wefft_status settle_in_own_workspace(wf_assembly *assembly) {
    const wf_transport *owner = wf_memory_owner(assembly->runner.transports);
    size_t bytes = wf_assembly_needs(assembly);
    wf_allocation *workspace = NULL;
    WF_TRY(allocate(assembly, owner ? owner->allocator : NULL, bytes, "the workspace", &workspace));
    wefft_status status = wf_assembly_settle(assembly, workspace->memory.address, bytes, workspace);
    wf_allocation_drop(workspace);
    return status;
}

static void close_product(wf_runner **product) {
    if (*product)
        wf_runner_close(*product);
    free(*product);
    *product = NULL;
}

static void close_runners(wf_assembly *assembly) {
    for (int i = 0; i < WF_PRODUCTS; i++)
        close_product(&assembly->products[i]);
    wf_runner_close(&assembly->runner);
}

static wefft_status open_product(wf_assembly *assembly, int call) {
    wf_runner **product = &assembly->products[call - WF_CONVOLVES];
    int axis = call - WF_CALLS_BACK - 1;
    wf_job job = {call == WF_MODULATES ? WEFFT_BACKWARD : WEFFT_FORWARD, true,
                  axis >= 0 ? 1U << axis : 0};
    *product = calloc(1, sizeof **product);
    WF_TRY(wf_agree(assembly->team.comm, *product ? WEFFT_OK : wf_out_of_memory("a plan")));
    return open_runner(assembly, job, assembly->runner.transports, *product);
}

/* The old workspace is kept until the new one is there, so a lack of memory leaves a working plan.
 */
static wefft_status add_product(wf_assembly *assembly, int call) {
    WF_TRY(open_product(assembly, call));
    size_t needed = wf_assembly_needs(assembly);
    wefft_status status =
        needed <= assembly->workspace_bytes
            ? WEFFT_OK
            : wf_fail(
                  WEFFT_INVALID,
                  "this call needs a workspace of %zu bytes, but the given one has %zu; with the "
                  "option products=now, wefft_plan_workspace_bytes includes it",
                  needed + WF_SCRATCH_ALIGNMENT, assembly->workspace_bytes);
    status = wf_agree(assembly->team.comm, status);
    if (status == WEFFT_OK)
        return wf_runner_settle(assembly->products[call - WF_CONVOLVES],
                                assembly->runner.setup.workspace, assembly->runner.allocation);
    return assembly->outline.options.has_given_workspace ? status
                                                         : settle_in_own_workspace(assembly);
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
    WF_TRY(open_runner(assembly, (wf_job){0},
                       has_exchanges(assembly) ? choice->pair : (wf_transport_pair){0},
                       &assembly->runner));
    for (int call = WF_CONVOLVES; call <= WF_MODULATES; call++)
        if (options->prepares_products && !assembly->outline.problem.halo.is_wanted)
            WF_TRY(open_product(assembly, call));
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
    /* A reshape takes boxes that tile, which ghost cells do not. Puts on the same heap serve. */
    if (assembly->outline.problem.halo.is_wanted && request.allowed >> WF_TRANSPORT_CUFFTMP & 1)
        request.allowed =
            (request.allowed & ~(1 << WF_TRANSPORT_CUFFTMP)) | 1 << WF_TRANSPORT_NVSHMEM;
    if (has_exchanges(assembly) || lends_memory(options) || options->transport.named)
        WF_TRY(wf_choose_transports(&request, &choice));
    wefft_status status = open_with(assembly, &choice);
    int first = choice.ids & -choice.ids;
    if (status != WEFFT_UNSUPPORTED || !choice.pair.of_sort[WF_DIRECT] || request.allowed == first)
        return status;
    if (request.logs)
        (void)fprintf(stderr, "wefft: transport %s cannot work here: %s\n",
                      wf_transport_name(__builtin_ctz((unsigned)first)), wefft_error_message());
    close_runners(assembly);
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
    const wf_halo *halo = &request->problem.halo;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        assembly->view[side] =
            assembly->outline.layout[side].regions
                ? request->given_view[halo->is_wanted ? halo->side : (wefft_side)side]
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
        close_runners(assembly);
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
static wefft_status run_to_end(wf_runner *runner, wf_run_request request) {
    request.may_wait = wf_flights_are_over();
    wf_run_begin(runner, &request);
    for (int polls = 0; wf_flights_precede(runner) || !wf_run_advance(runner); wf_idle(&polls))
        wf_flights_advance();
    return wf_run_status(runner);
}

wefft_status wf_assembly_run(wf_assembly *assembly, wefft_direction direction, const void *from,
                             void *to, wefft_status status) {
    assembly->platform->enter(assembly->context);
    status =
        run_to_end(&assembly->runner, (wf_run_request){(int)direction, from, to, status, false});
    assembly->platform->leave(assembly->context);
    return status;
}

/* It begins like a run, so a rank that was called for something else meets the same error. */
static wefft_status prepare_product(wf_assembly *assembly, int call, wefft_status status) {
    const wf_team *team = &assembly->team;
    wf_handshake handshake;
    wf_handshake_begin(&handshake, team->comm, team->first_tag + WF_TAG_HANDSHAKE, status, call, 0);
    for (int polls = 0; !wf_handshake_test(&handshake); wf_idle(&polls))
        wf_flights_advance();
    WF_TRY(wf_handshake_result(&handshake));
    wf_flights_make_way(team);
    status = add_product(assembly, call);
    if (status != WEFFT_OK)
        close_product(&assembly->products[call - WF_CONVOLVES]);
    return status;
}

wefft_status wf_assembly_run_product(wf_assembly *assembly, int call, const wf_operand *operand,
                                     const void *from, void *to, wefft_status status) {
    wf_runner **product = &assembly->products[call - WF_CONVOLVES];
    assembly->platform->enter(assembly->context);
    if (!*product)
        status = prepare_product(assembly, call, status);
    if (*product) {
        (*product)->operand = *operand;
        status = run_to_end(*product, (wf_run_request){call, from, to, status, false});
    }
    assembly->platform->leave(assembly->context);
    return status;
}
