/* The one loop over steps and chunks. It never blocks: each phase either moves on or says that it
 * is waiting. After a failure it stops computing but keeps to the protocol, so no peer hangs. */
#include "runner/runner.h"

#include "core/sizes.h"
#include "runner/chunks.h"
#include "runner/deferred.h"

#include <string.h>

static wefft_status recall_status(const wf_run *run) {
    return run->status == WEFFT_OK ? WEFFT_OK : wf_fail(run->status, "%s", run->message);
}

/* Flags of the opening handshake. */
enum { ARRAYS_MOVED = 1, MAY_NOT_WAIT = 2 };

void wf_run_begin(wf_runner *runner, const wf_run_request *request) {
    wf_transport_setup *setup = &runner->setup;
    runner->run.call = request->call;
    runner->run.direction = request->call == WF_RUNS_BACKWARD ? WEFFT_BACKWARD : WEFFT_FORWARD;
    const wf_persistent_arrays *bound = &runner->binding.persistent[runner->run.direction];
    setup->buffers[WF_FROM] = (char *)request->from;
    setup->buffers[WF_TO] = request->to;
    setup->to_allocation = runner->has_library_buffers ? wf_allocation_at(request->to, 0) : NULL;
    bool has_moved = !bound->is_bound || bound->from != request->from || bound->to != request->to;
    runner->run.phase = WF_OPENING;
    runner->run.status = WEFFT_OK;
    wf_call_begin(setup->team, &runner->run.handshake, request->call, request->status,
                  (has_moved ? ARRAYS_MOVED : 0) | (request->may_wait ? 0 : MAY_NOT_WAIT));
}

static void bind_arrays(wf_runner *runner, unsigned flags) {
    wf_transport_setup *setup = &runner->setup;
    const wf_transport *messages = runner->transports.of_sort[WF_MESSAGES];
    setup->is_bound = !(flags & ARRAYS_MOVED);
    if (flags != ARRAYS_MOVED || !messages || !messages->bind ||
        runner->schedules[runner->run.direction].groups > 1)
        return;
    /* Where that fails, the transport does without. */
    setup->is_bound =
        messages->bind(runner->binding.states[WF_MESSAGES], runner->run.direction) == WEFFT_OK;
    runner->binding.persistent[runner->run.direction] =
        (wf_persistent_arrays){setup->buffers[WF_FROM], setup->buffers[WF_TO], setup->is_bound};
}

static bool shake_hands(wf_runner *runner) {
    wf_run *run = &runner->run;
    if (!wf_handshake_test(&run->handshake))
        return false;
    wf_run_note(run, wf_call_result(runner->setup.team, &run->handshake));
    run->phase = run->phase == WF_OPENING && run->status == WEFFT_OK ? WF_OPENED : WF_DONE;
    if (run->phase == WF_OPENED)
        bind_arrays(runner, run->handshake.known.flags);
    return true;
}

static const wf_step *step_at_hand(const wf_runner *runner) {
    return &runner->schedules[runner->run.direction].steps[runner->run.step];
}

typedef enum { EXPECT, MAY_STORE, STORED, FINISH } transport_call;

/* Calls both transports, even when the first says no, since each makes progress only when called.
 * Returns whether both say yes. */
static bool call_transports(wf_runner *runner, transport_call call) {
    const wf_step *step = step_at_hand(runner);
    int chunk = runner->run.chunk;
    bool all = true;
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES && step->is_exchange; sort++) {
        const wf_transport *table = runner->transports.of_sort[sort];
        void *state = runner->binding.states[sort];
        bool yes = true;
        if (!table)
            continue;
        if (call == EXPECT)
            wf_run_note(&runner->run, table->expect(state, step));
        else if (call == MAY_STORE)
            wf_run_note(&runner->run, table->may_store(state, step, chunk, &yes));
        else if (call == STORED)
            wf_run_note(&runner->run, table->stored(state, step, chunk));
        else
            wf_run_note(&runner->run, table->finish(state, step, &yes));
        all &= yes;
    }
    return all;
}

static const wf_schedule *schedule_at_hand(const wf_runner *runner) {
    return &runner->schedules[runner->run.direction];
}

static const wf_task *task_at_hand(const wf_runner *runner) {
    return &schedule_at_hand(runner)->tasks[runner->run.task];
}

/* A job with a pointwise step meets each field once, so a shorter last group has the last task to
 * itself. */
static bool ends_short(const wf_runner *runner) {
    const wf_schedule *schedule = schedule_at_hand(runner);
    return runner->job.has_pointwise && schedule->batch % schedule->fields != 0;
}

static void swap_destinations(wf_runner *runner) {
    char **buffers = runner->setup.buffers, *first = buffers[WF_DESTINATION_0];
    buffers[WF_DESTINATION_0] = buffers[WF_DESTINATION_1];
    buffers[WF_DESTINATION_1] = first;
}

static void begin_group(wf_runner *runner, const wf_schedule *schedule) {
    int64_t left = schedule->batch - schedule->fields - runner->pointwise_arguments.first_field;
    bool is_short = left < schedule->fields && ends_short(runner);
    int64_t fields = is_short ? schedule->fields : wf_min(schedule->fields, left);
    runner->run.task = is_short ? schedule->task_count - 1 : 0;
    runner->pointwise_arguments.first_field += fields;
    if (schedule->swaps_destinations)
        swap_destinations(runner);
    if (schedule->from_bytes)
        runner->setup.buffers[WF_FROM] += fields * schedule->from_bytes;
    if (schedule->to_bytes)
        runner->setup.buffers[WF_TO] += fields * schedule->to_bytes;
}

/* An empty array may have no address. */
static void begin_task(wf_runner *runner) {
    const wf_task *task = task_at_hand(runner);
    char **buffers = runner->setup.buffers;
    for (int i = 0; i < 2; i++) {
        char *buffer = buffers[task->positions[i].buffer];
        buffers[WF_TASK_0 + i] = buffer ? buffer + task->positions[i].offset : NULL;
    }
    runner->run.step = task->first_step;
}

/* Leaves the run before its first step. */
static void rewind_run(wf_runner *runner) {
    runner->run.group = runner->pointwise_arguments.first_field = 0;
    runner->run.task = -1;
    runner->run.deferred.group = -1;
}

/* Moves on to the next step, of this task, the next one or the next group. False: there is none. */
static bool next_step(wf_runner *runner) {
    wf_run *run = &runner->run;
    const wf_schedule *schedule = schedule_at_hand(runner);
    if (run->task >= 0 &&
        ++run->step < task_at_hand(runner)->first_step + task_at_hand(runner)->step_count)
        return true;
    if (++run->task >= schedule->task_count - ends_short(runner)) {
        if (schedule->task_count == 0 || ++run->group == schedule->groups)
            return false;
        begin_group(runner, schedule);
    }
    begin_task(runner);
    return task_at_hand(runner)->step_count > 0;
}

static int first_chunk(const wf_runner *runner) {
    return (int)wf_max(0, task_at_hand(runner)->chunk);
}

static int end_chunk(const wf_runner *runner) {
    int chunk = task_at_hand(runner)->chunk;
    return chunk == WF_ALL_CHUNKS ? step_at_hand(runner)->sweep.chunk_count : chunk + 1;
}

static void end_steps(wf_runner *runner) {
    wf_run *run = &runner->run;
    if (schedule_at_hand(runner)->swaps_destinations && run->group % 2 == 0)
        swap_destinations(runner); /* back, since other schedules may need their unequal sizes */
    run->phase = runner->setup.platform->runs_can_fail ? WF_CLOSING : WF_DONE;
    if (run->phase == WF_DONE)
        return;
    wf_handshake *handshake = &run->handshake;
    wf_handshake_begin(handshake, handshake->comm, handshake->tag, recall_status(run), 0, 0);
    run->status = WEFFT_OK;
}

/* Steps that take turns have no time of their own. */
static bool is_timed(const wf_runner *runner) {
    return schedule_at_hand(runner)->task_count == 1;
}

static void begin_step(wf_runner *runner) {
    wf_run *run = &runner->run;
    const wf_schedule *schedule = schedule_at_hand(runner);
    bool ends_group = run->task >= 0 && run->step + 1 == schedule->step_count;
    bool has_step = next_step(runner);
    if (is_timed(runner) && (ends_group || !has_step))
        wf_run_note(run, wf_stopwatch_next_step(&runner->stopwatch, schedule, run->direction,
                                                schedule->step_count));
    if (!has_step) {
        end_steps(runner);
        return;
    }
    if (is_timed(runner))
        wf_run_note(
            run, wf_stopwatch_next_step(&runner->stopwatch, schedule, run->direction, run->step));
    if (wf_deferred_begin_step(runner))
        return;
    run->chunk = first_chunk(runner);
    run->phase = WF_SWEEPING;
    call_transports(runner, EXPECT);
}

/* Of a schedule without exchanges. */
static wefft_status sweep_all_steps(wf_runner *runner) {
    wf_run *run = &runner->run;
    while (next_step(runner))
        for (run->chunk = first_chunk(runner); run->chunk < end_chunk(runner); run->chunk++)
            WF_TRY(wf_sweep_chunk(runner, runner->setup.buffers, run->step, run->chunk));
    return WEFFT_OK;
}

/* Leaves the run at its beginning. */
static void *record(wf_runner *runner) {
    wf_transport_setup *setup = &runner->setup;
    if (setup->platform->begin_graph(setup->context) != WEFFT_OK)
        return NULL;
    char *from = setup->buffers[WF_FROM], *to = setup->buffers[WF_TO];
    wefft_status status = sweep_all_steps(runner);
    setup->buffers[WF_FROM] = from;
    setup->buffers[WF_TO] = to;
    rewind_run(runner);
    return setup->platform->end_graph(setup->context, status == WEFFT_OK);
}

/* Returns whether a graph did all the steps. */
static bool launch_steps(wf_runner *runner) {
    const wf_transport_setup *setup = &runner->setup;
    const wf_schedule *schedule = &runner->schedules[runner->run.direction];
    if (!wf_is_worth_a_graph(setup->platform, schedule))
        return false;
    const wf_pointwise_arguments *arguments = &runner->pointwise_arguments;
    wf_graph_key key = {runner->run.direction,
                        setup->buffers[WF_FROM],
                        setup->buffers[WF_TO],
                        setup->workspace,
                        runner->job.op ? arguments->context : arguments->factor,
                        .factor_type = arguments->type};
    memcpy(key.factor_stride, arguments->factor_view.stride, sizeof key.factor_stride);
    bool is_due = false;
    wf_cached_graph *cached = wf_cached_graph_for(&runner->graphs, setup->platform, key, &is_due);
    if (is_due)
        cached->graph = record(runner);
    return cached->graph && setup->platform->launch_graph(setup->context, cached->graph);
}

static void note_moment(wf_runner *runner, wf_moment moment) {
    wf_run *run = &runner->run;
    if (step_at_hand(runner)->is_exchange && is_timed(runner))
        wf_run_note(run, wf_stopwatch_note(&runner->stopwatch, run->direction, run->step, moment));
}

static bool sweep(wf_runner *runner) {
    wf_run *run = &runner->run;
    for (; run->chunk < end_chunk(runner); run->chunk++) {
        if (!call_transports(runner, MAY_STORE))
            return wf_deferred_advance(runner);
        if (run->chunk == 0)
            note_moment(runner, WF_SWEEP_BEGAN);
        if (run->status == WEFFT_OK)
            wf_run_note(run, wf_sweep_chunk(runner, runner->setup.buffers, run->step, run->chunk));
        call_transports(runner, STORED);
    }
    note_moment(runner, WF_SWEEP_ENDED);
    run->phase = WF_AWAITING_RECEIVES;
    return true;
}

static bool await_receives(wf_runner *runner) {
    if (!call_transports(runner, FINISH))
        return wf_deferred_advance(runner);
    runner->run.phase = WF_STEP_BEGINS;
    return true;
}

static bool has_exchanges(const wf_schedule *schedule) {
    for (int i = 0; i < schedule->step_count; i++)
        if (schedule->steps[i].is_exchange)
            return true;
    return false;
}

/* Of a schedule without exchanges. */
static void take_all_steps(void *argument) {
    wf_runner *runner = argument;
    while (runner->run.phase == WF_STEP_BEGINS) {
        begin_step(runner);
        if (runner->run.phase == WF_SWEEPING && sweep(runner))
            await_receives(runner);
    }
}

static void begin_steps(wf_runner *runner) {
    const wf_transport_setup *setup = &runner->setup;
    rewind_run(runner);
    if (launch_steps(runner)) {
        end_steps(runner);
        return;
    }
    runner->run.phase = WF_STEP_BEGINS;
    if (setup->platform->keep_threads && !has_exchanges(schedule_at_hand(runner)))
        setup->platform->keep_threads(setup->context, take_all_steps, runner);
}

bool wf_run_advance(wf_runner *runner) {
    wf_run *run = &runner->run;
    for (bool has_moved = true; has_moved && run->phase != WF_DONE;) {
        if (run->phase == WF_OPENED)
            begin_steps(runner);
        else if (run->phase == WF_STEP_BEGINS)
            begin_step(runner);
        else if (run->phase == WF_SWEEPING)
            has_moved = sweep(runner);
        else if (run->phase == WF_AWAITING_RECEIVES)
            has_moved = await_receives(runner);
        else
            has_moved = shake_hands(runner);
    }
    if (run->phase == WF_DONE)
        return true;
    /* A peer may be held up by a message that this rank's MPI has yet to push out. */
    int is_found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, runner->setup.team->comm, &is_found, MPI_STATUS_IGNORE);
    return false;
}

wefft_status wf_run_status(const wf_runner *runner) {
    return recall_status(&runner->run);
}
