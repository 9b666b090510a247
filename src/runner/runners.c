/* An instance's runners, and the workspace that they have in common. */
#include "runner/runners.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/room.h"
#include "planner/planner.h"
#include "runner/choice.h"

#include <stdlib.h>

wefft_status wf_describe_rank(const wf_instance *instance, wf_transport_pair pair,
                              wf_planner_input *input) {
    const wf_team *team = &instance->team;
    bool is_direct = pair.of_sort[WF_DIRECT];
    *input = (wf_planner_input){.global = &instance->global,
                                .traits = wf_instance_traits(instance),
                                .in_rounds = instance->in_rounds,
                                .rounds = instance->rounds,
                                .rank = team->rank,
                                .view = {instance->view[WEFFT_IN], instance->view[WEFFT_OUT]},
                                .direct_count = is_direct ? team->node_size : 0,
                                .direct_ranks = team->node_ranks};
    wf_describe_transports(pair, input);
    if (!is_direct || input->reach == WF_REACHES_NO_TARGET)
        return WEFFT_OK;
    if (instance->is_dry_run)
        WF_TRY(wf_check_room((double)team->node_size * sizeof(wf_view[2]),
                             "the list of an imagined node's ranks"));
    wf_view(*views)[2] = calloc((size_t)team->node_size, sizeof *views);
    input->direct_views = (const wf_view(*)[2])views;
    WF_TRY(wf_agree(team->comm, views ? WEFFT_OK : wf_out_of_memory("a plan")));
    if (!instance->is_dry_run)
        return wf_team_gather_node(team, instance->view, sizeof *views, views);
    for (int rank = 0; rank < team->node_size; rank++)
        for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
            views[rank][side] = wf_global_plan_view(&instance->global, side, rank);
    return WEFFT_OK;
}

wefft_status wf_open_runner(wf_instance *instance, wf_job job, wf_transport_pair pair,
                            wf_runner *runner) {
    wf_planner_input input;
    wefft_status status = wf_describe_rank(instance, pair, &input);
    if (status == WEFFT_OK)
        status = wf_runner_open(runner, &instance->team, instance->platform, instance->context,
                                &input, job, pair);
    free((void *)input.direct_views);
    return status;
}

wefft_status wf_estimate_largest_workspace(const wf_instance *instance, wf_transport_pair pair,
                                           int64_t *bytes) {
    wf_planner_input input;
    wefft_status status = wf_describe_rank(instance, pair, &input);
    if (status == WEFFT_OK)
        status = wf_agree(instance->team.comm, wf_estimate_workspace(&input, bytes));
    free((void *)input.direct_views);
    WF_TRY(status);
    return wf_allreduce(instance->team.comm, bytes, 1, MPI_INT64_T, MPI_MAX);
}

typedef struct {
    int count;
    wf_runner *at[1 + WF_PRODUCTS];
} runner_list;

static runner_list list_runners(const wf_instance *instance) {
    runner_list list = {1, {(wf_runner *)&instance->runner}};
    for (int i = 0; i < WF_PRODUCTS; i++)
        if (instance->products[i])
            list.at[list.count++] = instance->products[i];
    return list;
}

size_t wf_instance_needs(const wf_instance *instance) {
    runner_list runners = list_runners(instance);
    size_t bytes = 0;
    for (int i = 0; i < runners.count; i++)
        if (runners.at[i]->setup.workspace_bytes > bytes)
            bytes = runners.at[i]->setup.workspace_bytes;
    return bytes;
}

/* With the host's copy of each piece's view, and of each chunk's region. */
static size_t list_bytes(const wf_schedule *schedule) {
    size_t bytes = 0;
    for (const wf_step *step = schedule->steps; step < schedule->steps + schedule->step_count;
         step++)
        bytes += (size_t)step->sweep.piece_count * (sizeof(wf_piece) + sizeof(wf_view)) +
                 (size_t)step->sweep.chunk_count * (sizeof(wf_chunk) + sizeof(wf_region)) +
                 (size_t)step->receive_count * sizeof(wf_receive);
    return bytes;
}

size_t wf_instance_holdings(const wf_instance *instance) {
    runner_list runners = list_runners(instance);
    size_t bytes = wf_instance_needs(instance);
    for (int i = 0; i < runners.count; i++)
        bytes += wf_runner_extra_bytes(runners.at[i]);
    /* A halo has pieces for each periodic image, whose lists can outweigh its buffers. */
    if (instance->global.problem.halo.is_wanted && instance->platform->uses_host_memory)
        for (int direction = 0; direction < 2; direction++)
            bytes += list_bytes(&instance->runner.schedules[direction]);
    return bytes;
}

/* The old transports stay open until all new ones are: opening them again might fail too. */
static wefft_status move_runners(const wf_instance *instance, char *workspace,
                                 const wf_allocation *allocation) {
    runner_list runners = list_runners(instance);
    wf_workspace_binding aside[1 + WF_PRODUCTS] = {0};
    wefft_status status = WEFFT_OK;
    int moved = 0;
    for (; moved < runners.count && status == WEFFT_OK; moved++) {
        wf_runner_swap(runners.at[moved], &aside[moved]);
        status = wf_runner_bind_workspace(runners.at[moved], workspace, allocation);
    }
    for (int i = 0; i < moved; i++) {
        if (status == WEFFT_OK)
            wf_runner_swap(runners.at[i], &aside[i]);
        wf_runner_unbind_workspace(runners.at[i]);
        wf_runner_swap(runners.at[i], &aside[i]);
    }
    return status;
}

wefft_status wf_instance_bind_workspace(wf_instance *instance, char *workspace, size_t bytes,
                                        const wf_allocation *allocation) {
    instance->platform->drain(instance->context);
    wf_workspace_reference reference;
    wefft_status status = wf_reference_acquire(
        &instance->team, allocation, instance->global.options.has_given_workspace, &reference);
    if (status == WEFFT_OK)
        status = move_runners(instance, workspace, allocation);
    wf_reference_release(status == WEFFT_OK ? &instance->reference : &reference);
    WF_TRY(status);
    instance->reference = reference;
    instance->workspace_bytes = bytes;
    return WEFFT_OK;
}

wefft_status wf_bind_own_workspace(wf_instance *instance) {
    const wf_transport *owner = wf_memory_owner(instance->runner.transports);
    size_t bytes = wf_instance_needs(instance);
    wf_allocation *workspace = NULL;
    WF_TRY(wf_allocate(&instance->team, instance->platform, instance->context,
                       owner ? owner->allocator : NULL, bytes, "the workspace", &workspace));
    wefft_status status =
        wf_instance_bind_workspace(instance, workspace->memory.address, bytes, workspace);
    wf_allocation_drop(workspace);
    return status;
}

void wf_close_product(wf_runner **product) {
    if (*product)
        wf_runner_close(*product);
    free(*product);
    *product = NULL;
}

void wf_close_runners(wf_instance *instance) {
    for (int i = 0; i < WF_PRODUCTS; i++)
        wf_close_product(&instance->products[i]);
    wf_runner_close(&instance->runner);
    wf_reference_release(&instance->reference);
}

wf_job wf_job_of_product(const wf_instance *instance, int call) {
    const wf_operator *op = call == WF_APPLIES ? instance->op : NULL;
    int whole_axis = op ? WF_BATCH_AXIS : wf_callback_axis(call);
    bool is_on_input = op ? op->side == WEFFT_IN : call == WF_MODULATES;
    return (wf_job){is_on_input ? WEFFT_BACKWARD : WEFFT_FORWARD, true,
                    whole_axis >= 0 ? 1U << whole_axis : 0, op};
}

wefft_status wf_open_product(wf_instance *instance, int call) {
    wf_runner **product = &instance->products[call - WF_CONVOLVES];
    *product = calloc(1, sizeof **product);
    WF_TRY(wf_agree(instance->team.comm, *product ? WEFFT_OK : wf_out_of_memory("a plan")));
    return wf_open_runner(instance, wf_job_of_product(instance, call), instance->runner.transports,
                          *product);
}

wefft_status wf_open_all_products(wf_instance *instance) {
    const wf_global_plan *global = &instance->global;
    WF_TRY(wf_open_product(instance, WF_CONVOLVES));
    WF_TRY(wf_open_product(instance, WF_MODULATES));
    for (int axis = -1; global->problem.platform == WEFFT_HOST && axis < global->problem.ndim;
         axis++)
        if (axis < 0 || wf_output_holds_whole(global, axis))
            WF_TRY(wf_open_product(instance, wf_callback_call(axis)));
    return WEFFT_OK;
}
