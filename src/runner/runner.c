/* Opening and closing a runner. Everything small comes first, so that the workspace's size is
 * known before anything large is allocated. */
#include "runner/runner.h"

#include "comm/agree.h"
#include "core/pages.h"
#include "core/sizes.h"

#include <stdlib.h>

enum { BUFFER_ALIGNMENT = 256 };

static wefft_status compile_sweeps(wf_runner *runner, size_t *scratch_bytes) {
    int64_t most_pieces = 1;
    for (int direction = 0; direction < 2; direction++)
        for (int i = 0; i < runner->schedules[direction].step_count; i++) {
            const wf_sweep *sweep = &runner->schedules[direction].steps[i].sweep;
            void **compiled = &runner->compiled[direction][i];
            size_t bytes = 0;
            if (sweep->chunk_count == 0)
                continue;
            WF_TRY(runner->platform->compile(runner->setup.context, sweep, compiled, &bytes));
            if (runner->platform->table_bytes)
                runner->table_bytes += runner->platform->table_bytes(*compiled);
            if (bytes <= (size_t)sweep->free_scratch_bytes)
                runner->borrows[direction][i] = bytes > 0;
            else if (bytes > *scratch_bytes)
                *scratch_bytes = bytes;
            most_pieces = wf_max(most_pieces, sweep->piece_count);
        }
    runner->targets = calloc((size_t)most_pieces, sizeof *runner->targets);
    return runner->targets ? WEFFT_OK : wf_out_of_memory("a plan");
}

/* The buffers, each large enough for both directions, and then the scratch. */
static void lay_out_buffers(wf_runner *runner) {
    size_t offset = 0;
    for (int buffer = 0; buffer < WF_WORKSPACE_BUFFERS; buffer++) {
        runner->setup.buffer_offset[buffer] = offset;
        int64_t bytes = wf_max(runner->schedules[WEFFT_FORWARD].buffer_bytes[buffer],
                               runner->schedules[WEFFT_BACKWARD].buffer_bytes[buffer]);
        offset += (size_t)wf_round_up(bytes, BUFFER_ALIGNMENT);
    }
    runner->setup.workspace_bytes = runner->scratch_offset = offset;
}

static wefft_status prepare(wf_runner *runner, const wf_planner_input *input) {
    size_t scratch_bytes = 0;
    WF_TRY(wf_plan_schedule(input, WEFFT_FORWARD, &runner->schedules[WEFFT_FORWARD]));
    WF_TRY(wf_plan_schedule(input, WEFFT_BACKWARD, &runner->schedules[WEFFT_BACKWARD]));
    lay_out_buffers(runner);
    WF_TRY(compile_sweeps(runner, &scratch_bytes));
    runner->setup.workspace_bytes += scratch_bytes;
    return WEFFT_OK;
}

static wefft_status open_transport(wf_runner *runner, int sort, int id) {
    wf_open_transport *transport = &runner->transports[sort];
    if (id == WF_NO_TRANSPORT)
        return WEFFT_OK;
    transport->table = wf_find_transport(id);
    return transport->table->open(&runner->setup, &transport->state);
}

static wefft_status allocate_workspace(wf_runner *runner) {
    wf_transport_setup *setup = &runner->setup;
    if (setup->workspace_bytes > 0)
        WF_TRY(runner->platform->allocate(setup->context, setup->workspace_bytes,
                                          &runner->own_workspace));
    setup->workspace = runner->own_workspace.address;
    return WEFFT_OK;
}

wefft_status wf_runner_open(wf_runner *runner, const wf_team *team, const wf_platform *platform,
                            void *context, wf_planner_input input, wf_transport_pair transports) {
    *runner =
        (wf_runner){.platform = platform,
                    .setup = {.team = team, .context = context, .schedules = runner->schedules},
                    .run.phase = WF_DONE};
    bool is_direct = transports.direct != WF_NO_TRANSPORT;
    input.direct_ranks = team->node_ranks;
    input.direct_count = is_direct ? team->node_size : 0;
    WF_TRY(wf_agree(team->comm, prepare(runner, &input)));
    if (platform->uses_host_memory)
        WF_TRY(wf_team_check_memory(team, runner->setup.workspace_bytes, "the workspace"));
    WF_TRY(is_direct ? open_transport(runner, WF_DIRECT, transports.direct)
                     : wf_agree(team->comm, allocate_workspace(runner)));
    if (platform->uses_host_memory) {
        double start = MPI_Wtime();
        wf_pages_touch(runner->setup.workspace, runner->setup.workspace_bytes);
        WF_TRY(wf_agree(team->comm, WEFFT_OK));
        runner->paging_seconds = MPI_Wtime() - start;
    }
    return open_transport(runner, WF_MESSAGES, transports.messages);
}

void wf_runner_close(wf_runner *runner) {
    for (int sort = WF_MESSAGES; sort >= WF_DIRECT; sort--)
        if (runner->transports[sort].table)
            runner->transports[sort].table->close(runner->transports[sort].state);
    for (int direction = 0; direction < 2; direction++) {
        for (int i = 0; i < WF_MOST_LEGS; i++)
            if (runner->compiled[direction][i])
                runner->platform->discard(runner->compiled[direction][i]);
        wf_schedule_free(&runner->schedules[direction]);
    }
    if (runner->own_workspace.address) {
        runner->platform->leave(runner->setup.context);
        runner->platform->release(&runner->own_workspace);
        runner->platform->enter(runner->setup.context);
    }
    free(runner->targets);
    *runner = (wf_runner){0};
}

size_t wf_runner_bytes(const wf_runner *runner) {
    size_t bytes = runner->setup.workspace_bytes + runner->table_bytes;
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES; sort++) {
        const wf_open_transport *transport = &runner->transports[sort];
        if (transport->table && transport->table->extra_bytes)
            bytes += transport->table->extra_bytes(transport->state);
    }
    return bytes;
}
