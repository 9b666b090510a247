/* Opening a plan instance: the global plan, the platform, the transports and the runner. */
#include "runner/instance.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/room.h"
#include "core/sizes.h"
#include "runner/choice.h"
#include "runner/progress.h"
#include "runner/runners.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Under threads=auto: the cores that this rank may use, but no more than its share of the machine.
 */
static wefft_status count_threads(const wf_instance *instance, int *threads) {
    int level = MPI_THREAD_MULTIPLE;
    if (!wf_team_is_local(&instance->team))
        MPI_Query_thread(&level);
    *threads = instance->global.options.threads;
    if (instance->global.problem.platform != WEFFT_HOST)
        *threads = 1;
    if (level == MPI_THREAD_SINGLE && *threads > 1)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "threads=%d needs MPI_Init_thread with MPI_THREAD_FUNNELED or more",
                       *threads);
    if (*threads == 0) {
        int64_t share = wf_max(1, sysconf(_SC_NPROCESSORS_ONLN) / instance->team.host_size);
        *threads = level == MPI_THREAD_SINGLE ? 1 : (int)wf_min(share, omp_get_max_threads());
    }
    return WEFFT_OK;
}

static wefft_status open_platform(wf_instance *instance, void *stream) {
    const wf_team *team = &instance->team;
    wf_options *options = &instance->global.options;
    int threads = 0;
    WF_TRY(wf_agree(team->comm, count_threads(instance, &threads)));
    WF_TRY(wf_allreduce(team->comm, &threads, 1, MPI_INT, MPI_MIN));
    options->threads = threads;
    wf_platform_request request = {options->engine,       options->threads, team->host_rank,
                                   team->host_size,       stream,           options->cache_size,
                                   options->launch_shape, options->strategy};
    wf_engine_id engine = WF_ENGINE_AUTO;
    void *context = NULL;
    wefft_status status = wf_find_platform(instance->global.problem.platform, &instance->platform);
    if (status == WEFFT_OK)
        status = instance->platform->open(&request, &context, &engine);
    instance->context = status == WEFFT_OK ? context : NULL;
    options->engine = (int)engine;
    WF_TRY(wf_agree(team->comm, status));
    if (!instance->op || !instance->platform->block_bytes)
        return WEFFT_OK;
    instance->block_bytes = instance->platform->block_bytes(context);
    return wf_allreduce(team->comm, &instance->block_bytes, 1, MPI_INT, MPI_MIN);
}

static wefft_status allocate(const wf_instance *instance, const wf_allocator *allocator,
                             size_t bytes, const char *purpose, wf_allocation **allocation) {
    return wf_allocate(&instance->team, instance->platform, instance->context, allocator, bytes,
                       purpose, allocation);
}

static wefft_status try_allocator(const wf_instance *instance, const wf_allocator *allocator) {
    wf_allocation *sample = NULL;
    wefft_status status = allocate(instance, allocator, 1, "a sample", &sample);
    wf_allocation_drop(sample);
    return status;
}

/* Where the plan's transports ask for nothing, a direct transport's memory still serves more plans
 * than plain memory does. */
static wefft_status choose_array_allocator(wf_instance *instance, wf_transport_pair pair) {
    const wf_transport *owner = wf_memory_owner(pair);
    if (owner) {
        instance->array_allocator = owner->allocator;
        return try_allocator(instance, owner->allocator);
    }
    wf_choice_request any = {&(wf_team){.size = 1, .node_size = 1},
                             instance->global.problem.platform, .allowed = ~0,
                             .assumes_all_work = true};
    wf_choice direct;
    WF_TRY(wf_choose_transports(&any, &direct));
    owner = wf_memory_owner(direct.pair);
    instance->array_allocator =
        try_allocator(instance, owner->allocator) == WEFFT_OK ? owner->allocator : NULL;
    return WEFFT_OK;
}

static bool has_exchanges(const wf_instance *instance) {
    return instance->global.decomposition.distribution_count > 1 && instance->team.size > 1;
}

static bool has_mpi(const wf_instance *instance) {
    return !instance->is_dry_run && !wf_team_is_local(&instance->team);
}

/* Whether the user's memory has to suit a transport. Those need MPI. */
static bool lends_memory(const wf_instance *instance) {
    const wf_options *options = &instance->global.options;
    return (options->has_library_buffers || options->has_given_workspace) && has_mpi(instance);
}

/* Fits the global plan to the choice, and returns the transports that its runners have. */
static wf_transport_pair follow_choice(wf_instance *instance, const wf_choice *choice) {
    wf_traits traits = wf_instance_traits(instance);
    if (has_exchanges(instance) && instance->team.run_size < instance->team.size)
        wf_route_global_plan(choice->pair, &traits, instance->team.run_size, &instance->global);
    instance->in_rounds = choice->in_rounds;
    instance->rounds = choice->rounds;
    return has_exchanges(instance) ? choice->pair : (wf_transport_pair){0};
}

static wefft_status estimate_workspace(void *instance, const wf_choice *choice, int64_t *bytes) {
    return wf_estimate_largest_workspace(instance, follow_choice(instance, choice), bytes);
}

static wefft_status open_with(wf_instance *instance, int allowed, wf_choice *choice) {
    wf_options *options = &instance->global.options;
    WF_TRY(wf_choose_for_memory(&instance->global, allowed, estimate_workspace, instance, choice));
    if (lends_memory(instance))
        WF_TRY(choose_array_allocator(instance, choice->pair));
    WF_TRY(
        wf_open_runner(instance, (wf_job){0}, follow_choice(instance, choice), &instance->runner));
    if (options->prepares_products && !instance->global.problem.halo.is_wanted)
        WF_TRY(wf_open_all_products(instance));
    if (instance->op)
        WF_TRY(wf_open_product(instance, WF_APPLIES));
    if (has_exchanges(instance))
        options->transport = (wf_transport_set){.named = choice->ids};
    return options->has_given_workspace ? WEFFT_OK : wf_bind_own_workspace(instance);
}

/* After the `chosen` transports have failed to open. A check that has learnt of it now passes over
 * its transport. If none has, a node's ranks may be unable to map each other's memory. */
static wefft_status choose_again(wf_choice_request *request, int chosen, wf_choice *choice) {
    char cause[WF_MESSAGE_SIZE];
    (void)snprintf(cause, sizeof cause, "%s", wefft_error_message());
    int first = choice->ids & -choice->ids;
    bool maps_peers = choice->pair.of_sort[WF_DIRECT];
    WF_TRY(wf_choose_transports(request, choice));
    if (choice->ids != chosen)
        return WEFFT_OK;
    wf_set_message("%s", cause);
    if (!maps_peers || request->allowed == first)
        return WEFFT_UNSUPPORTED;
    wf_log_refusal(request, __builtin_ctz((unsigned)first));
    request->allowed &= ~first;
    return wf_choose_transports(request, choice);
}

/* Fills in the request. The choice stays empty if the plan has no use for transports. */
static wefft_status choose_first(const wf_instance *instance, wf_choice_request *request,
                                 wf_choice *choice) {
    const wf_options *options = &instance->global.options;
    *request = (wf_choice_request){
        &instance->team, instance->global.problem.platform, instance->context,
        .logs = options->log && instance->team.rank == 0, .assumes_all_work = instance->is_dry_run};
    *choice = (wf_choice){0};
    WF_TRY(wf_allow_transports(&instance->global, &request->allowed));
    bool is_needed = has_exchanges(instance) || lends_memory(instance) ||
                     (options->transport.named && has_mpi(instance));
    return is_needed ? wf_choose_transports(request, choice) : WEFFT_OK;
}

static wefft_status open_transports(wf_instance *instance) {
    wf_choice_request request;
    wf_choice choice;
    WF_TRY(choose_first(instance, &request, &choice));
    for (;;) {
        int chosen = choice.ids;
        wefft_status status = open_with(instance, request.allowed, &choice);
        if (status != WEFFT_UNSUPPORTED || !chosen)
            return status;
        wf_close_runners(instance);
        WF_TRY(choose_again(&request, chosen, &choice));
    }
}

wefft_status wf_instance_open(const wf_request *request, const wf_options *options,
                              wf_instance *instance) {
    *instance = (wf_instance){.team = request->team,
                              .global = {.problem = request->problem, .options = *options},
                              .op = wf_is_operator(&request->op) ? &request->op : NULL};
    wf_team_limit_node(&instance->team, options->node_size);
    WF_TRY(wf_global_plan_complete(&instance->global, request->team.size, request->given));
    const wf_halo *halo = &request->problem.halo;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        instance->view[side] =
            instance->global.layout[side].regions
                ? request->given_view[halo->is_wanted ? halo->side : (wefft_side)side]
                : wf_global_plan_view(&instance->global, side, request->team.rank);
    WF_TRY(open_platform(instance, request->stream));
    instance->platform->enter(instance->context);
    wefft_status status = open_transports(instance);
    instance->platform->leave(instance->context);
    return status;
}

/* The first node has the first ranks. */
static wefft_status imagine_node(wf_team *team) {
    WF_TRY(wf_check_room((double)team->node_size * sizeof(int),
                         "the list of an imagined node's ranks"));
    int *ranks = calloc((size_t)team->node_size, sizeof *ranks);
    if (!ranks)
        return wf_out_of_memory("a schedule");
    for (int i = 0; i < team->node_size; i++)
        ranks[i] = i;
    team->node_ranks = ranks;
    return WEFFT_OK;
}

wefft_status wf_instance_open_dry(const wf_global_plan *begun, int ranks, wf_instance *instance,
                                  wf_transport_pair *pair) {
    int node_size = (int)wf_min(ranks, begun->options.node_size ? begun->options.node_size : ranks);
    *instance = (wf_instance){.team = {.comm = MPI_COMM_NULL,
                                       .size = ranks,
                                       .node_size = node_size,
                                       .run_size = node_size},
                              .global = *begun,
                              .is_dry_run = true};
    wf_global_plan *global = &instance->global;
    WF_TRY(wf_find_platform(global->problem.platform, &instance->platform));
    WF_TRY(wf_global_plan_complete(global, ranks, (wf_given_boxes[2]){{0}, {0}}));
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        instance->view[side] = wf_global_plan_view(global, side, 0);
    wf_choice_request request;
    wf_choice choice;
    WF_TRY(choose_first(instance, &request, &choice));
    if (choice.pair.of_sort[WF_DIRECT])
        WF_TRY(imagine_node(&instance->team));
    WF_TRY(wf_choose_for_memory(global, request.allowed, estimate_workspace, instance, &choice));
    *pair = follow_choice(instance, &choice);
    return WEFFT_OK;
}

void wf_instance_close(wf_instance *instance) {
    if (instance->is_dry_run)
        free((void *)instance->team.node_ranks);
    if (instance->context) {
        instance->platform->enter(instance->context);
        wf_close_runners(instance);
        instance->platform->leave(instance->context);
        instance->platform->close(instance->context);
    }
    *instance = (wf_instance){0};
}

bool wf_instance_close_waits(const wf_instance *instance) {
    const wf_transport *messages = instance->runner.transports.of_sort[WF_MESSAGES];
    return !instance->platform->uses_host_memory || (messages && messages->waits_to_close);
}

size_t wf_instance_bytes(const wf_instance *instance, wefft_side side) {
    return (size_t)(wf_view_span(&instance->view[side]) *
                    wf_element_bytes(instance->global.problem.type[side]));
}

wefft_status wf_instance_allocate(const wf_instance *instance, size_t bytes,
                                  wf_allocation **allocation) {
    instance->platform->enter(instance->context);
    wefft_status status =
        allocate(instance, instance->array_allocator, bytes, "an allocation", allocation);
    instance->platform->leave(instance->context);
    return status;
}

wefft_status wf_instance_run(wf_instance *instance, wefft_direction direction, const void *from,
                             void *to, wefft_status status) {
    instance->platform->enter(instance->context);
    status =
        wf_run_to_end(&instance->runner, (wf_run_request){(int)direction, from, to, status, false});
    instance->platform->leave(instance->context);
    return status;
}
