/* Opening and closing a runner. Everything small comes first, so that the workspace's size is
 * known before anything large is allocated. */
#include "runner/runner.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/sizes.h"
#include "planner/planner.h"

#include <stdlib.h>

static wefft_status compile_sweeps(wf_runner *runner,
                                   size_t scratch_bytes[2][WF_MOST_FUSED_STEPS]) {
    int64_t most_pieces = 1;
    for (int direction = 0; direction < 2; direction++)
        for (int i = 0; i < runner->schedules[direction].step_count; i++) {
            const wf_sweep *sweep = &runner->schedules[direction].steps[i].sweep;
            void **compiled = &runner->compiled[direction][i];
            if (sweep->chunk_count == 0)
                continue;
            WF_TRY(runner->setup.platform->compile(runner->setup.context, sweep, compiled,
                                                   &scratch_bytes[direction][i]));
            if (runner->setup.platform->table_bytes)
                runner->table_bytes += runner->setup.platform->table_bytes(*compiled);
            most_pieces = wf_max(most_pieces, wf_max(sweep->piece_count, sweep->source_count));
        }
    runner->sources = calloc(2 * (size_t)most_pieces, sizeof *runner->sources);
    if (!runner->sources)
        return wf_out_of_memory("a plan");
    runner->targets = runner->sources + most_pieces;
    return WEFFT_OK;
}

static wefft_status plan_schedules(wf_runner *runner, const wf_planner_input *input) {
    for (int index = 0; index < (runner->job.has_pointwise ? 1 : 2); index++) {
        wf_schedule *schedule = &runner->schedules[index];
        WF_TRY(wf_plan_schedule(
            input, runner->job.has_pointwise ? runner->job : (wf_job){.direction = index},
            schedule));
        for (int i = 0; i < schedule->step_count; i++) {
            schedule->steps[i].number = index * WF_MOST_FUSED_STEPS + i;
            schedule->steps[i].sweep.pointwise.pointwise_arguments = &runner->pointwise_arguments;
        }
    }
    return WEFFT_OK;
}

static wefft_status lay_out_workspace(wf_runner *runner,
                                      size_t scratch_bytes[2][WF_MOST_FUSED_STEPS]) {
    const wf_transport *messages = runner->transports.of_sort[WF_MESSAGES];
    wf_workspace_layout *layout = &runner->layout;
    *layout = wf_begin_layout(runner->schedules);
    if (messages && messages->is_symmetric)
        WF_TRY(wf_allreduce(runner->setup.team->comm, layout->bytes, 2 * WF_WORKSPACE_BUFFERS,
                            MPI_INT64_T, MPI_MAX));
    wf_place_buffers(layout);
    for (int direction = 0; direction < 2; direction++)
        for (int i = 0; i < runner->schedules[direction].step_count; i++) {
            const wf_step *step = &runner->schedules[direction].steps[i];
            int64_t bytes = (int64_t)scratch_bytes[direction][i];
            runner->scratch_offset[direction][i] =
                bytes > 0 && bytes <= step->sweep.free_scratch_bytes
                    ? WF_IN_USERS_TARGET
                    : wf_place_scratch(layout, direction, step, bytes);
        }
    runner->setup.workspace_bytes = (size_t)layout->end;
    return WEFFT_OK;
}

wefft_status wf_runner_open(wf_runner *runner, const wf_team *team, const wf_platform *platform,
                            void *context, const wf_planner_input *input, wf_job job,
                            wf_transport_pair transports) {
    *runner = (wf_runner){.setup = {team, platform, context, .schedules = runner->schedules},
                          .job = job,
                          .has_library_buffers = input->global->options.has_library_buffers,
                          .transports = transports,
                          .run.phase = WF_DONE,
                          .stopwatch = {.platform = platform, .context = context}};
    size_t scratch_bytes[2][WF_MOST_FUSED_STEPS] = {0};
    wefft_status status = plan_schedules(runner, input);
    if (status == WEFFT_OK)
        status = compile_sweeps(runner, scratch_bytes);
    WF_TRY(wf_agree(team->comm, status));
    return lay_out_workspace(runner, scratch_bytes);
}

const wf_transport *wf_memory_owner(wf_transport_pair transports) {
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES; sort++)
        if (transports.of_sort[sort] && transports.of_sort[sort]->allocator)
            return transports.of_sort[sort];
    return NULL;
}

void wf_runner_swap(wf_runner *runner, wf_workspace_binding *aside) {
    wf_workspace_binding next = *aside;
    *aside = runner->binding;
    runner->binding = next;
    wf_transport_setup *setup = &runner->setup;
    setup->allocation = next.allocation;
    setup->workspace = next.workspace;
    for (int buffer = 0; buffer < WF_WORKSPACE_BUFFERS; buffer++)
        setup->buffers[buffer] =
            next.workspace ? next.workspace + runner->layout.offset[buffer] : NULL;
}

void wf_runner_unbind_workspace(wf_runner *runner) {
    for (int sort = WF_MESSAGES; sort >= WF_DIRECT; sort--)
        if (runner->binding.is_open[sort])
            runner->transports.of_sort[sort]->close(runner->binding.states[sort]);
    wf_runner_swap(runner, &(wf_workspace_binding){0});
}

wefft_status wf_runner_bind_workspace(wf_runner *runner, char *workspace,
                                      const wf_allocation *allocation) {
    wf_runner_swap(runner,
                   &(wf_workspace_binding){.workspace = workspace, .allocation = allocation});
    wf_workspace_binding *binding = &runner->binding;
    wefft_status status = WEFFT_OK;
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES && status == WEFFT_OK; sort++) {
        const wf_transport *table = runner->transports.of_sort[sort];
        binding->is_open[sort] = table;
        status = table ? table->open(&runner->setup, &binding->states[sort]) : WEFFT_OK;
    }
    binding->has_workspace = status == WEFFT_OK;
    if (!binding->has_workspace)
        wf_runner_unbind_workspace(runner);
    return status;
}

void wf_runner_close(wf_runner *runner) {
    wf_runner_unbind_workspace(runner);
    wf_stopwatch_close(&runner->stopwatch);
    wf_graph_cache_close(&runner->graphs, runner->setup.platform);
    for (int direction = 0; direction < 2; direction++) {
        for (int i = 0; i < WF_MOST_FUSED_STEPS; i++)
            if (runner->compiled[direction][i])
                runner->setup.platform->discard(runner->compiled[direction][i]);
        wf_schedule_free(&runner->schedules[direction]);
    }
    free(runner->sources);
    *runner = (wf_runner){0};
}

size_t wf_runner_extra_bytes(const wf_runner *runner) {
    size_t bytes = runner->table_bytes;
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES; sort++)
        if (runner->binding.is_open[sort] && runner->transports.of_sort[sort]->extra_bytes)
            bytes += runner->transports.of_sort[sort]->extra_bytes(runner->binding.states[sort]);
    return bytes;
}
