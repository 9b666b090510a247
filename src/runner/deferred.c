/* Deferred steps. Those of one group are open at a time, and their chunks run in order. */
#include "runner/deferred.h"

#include "core/clock.h"
#include "core/sizes.h"
#include "runner/chunks.h"

#include <limits.h>
#include <string.h>

static const wf_schedule *schedule_of(const wf_runner *runner) {
    return &runner->schedules[runner->run.direction];
}

static const wf_step *step_at(const wf_runner *runner, int index) {
    return &schedule_of(runner)->steps[index];
}

static bool is_deferred(const wf_runner *runner, int index) {
    return index < schedule_of(runner)->step_count && step_at(runner, index)->is_deferred;
}

static void skip_finished_steps(wf_runner *runner) {
    wf_deferred *deferred = &runner->run.deferred;
    while (deferred->step < deferred->end &&
           deferred->chunk == step_at(runner, deferred->step)->sweep.chunk_count) {
        deferred->step++;
        deferred->chunk = 0;
    }
}

/* Those of the group at hand, from step `first` on. */
static void open_steps(wf_runner *runner, int first) {
    wf_deferred *deferred = &runner->run.deferred;
    *deferred = (wf_deferred){.group = runner->run.group, .step = first, .end = first};
    while (is_deferred(runner, deferred->end))
        deferred->end++;
    memcpy(deferred->buffers, runner->setup.buffers, sizeof deferred->buffers);
    skip_finished_steps(runner);
}

static void sweep_next_chunk(wf_runner *runner) {
    wf_run *run = &runner->run;
    wf_deferred *deferred = &run->deferred;
    double start = wf_seconds();
    if (run->status == WEFFT_OK)
        wf_run_note(run,
                    wf_sweep_chunk(runner, deferred->buffers, deferred->step, deferred->chunk));
    bool is_between_chunks = run->phase == WF_SWEEPING && run->chunk > 0;
    wf_stopwatch_move(&runner->stopwatch, run->direction, run->step, is_between_chunks,
                      deferred->group == run->group ? deferred->step : -1, wf_seconds() - start);
    deferred->chunk++;
    skip_finished_steps(runner);
}

static void finish_steps_before(wf_runner *runner, int end) {
    while (runner->run.deferred.step < end)
        sweep_next_chunk(runner);
}

/* Whether the open steps have yet to use a buffer of the workspace. */
static bool holds(const wf_runner *runner, const char *memory) {
    const wf_deferred *deferred = &runner->run.deferred;
    for (int index = deferred->step; index < deferred->end; index++) {
        wf_buffer source = step_at(runner, index)->sweep.source_buffer;
        if ((int)source < WF_WORKSPACE_BUFFERS && deferred->buffers[source] == memory)
            return true;
    }
    return false;
}

/* The last group may repeat fields of the one before, and so use their part of the target. */
static bool may_outlast_group(const wf_runner *runner) {
    const wf_schedule *schedule = schedule_of(runner);
    return (runner->run.group + 2) * schedule->fields <= schedule->batch;
}

bool wf_deferred_begin_step(wf_runner *runner) {
    wf_run *run = &runner->run;
    const wf_step *step = step_at(runner, run->step);
    if (!step->is_deferred) {
        while (holds(runner, runner->setup.buffers[step->destination]))
            sweep_next_chunk(runner);
        return false;
    }
    if (run->deferred.group != run->group) {
        finish_steps_before(runner, run->deferred.end);
        open_steps(runner, run->step);
    }
    if (!may_outlast_group(runner))
        finish_steps_before(runner, run->step + 1);
    return true;
}

/* The leading chunks of the exchange at hand that have come from all ranks, this one included. */
static int arrived_chunks(const wf_runner *runner) {
    const wf_step *step = step_at(runner, runner->run.step);
    int64_t chunks = runner->run.chunk < step->sweep.chunk_count ? runner->run.chunk : INT_MAX;
    for (int sort = WF_DIRECT; sort <= WF_MESSAGES; sort++) {
        const wf_transport *table = runner->transports.of_sort[sort];
        if (table)
            chunks = wf_min(
                chunks, table->arrived ? table->arrived(runner->binding.states[sort], step) : 0);
    }
    return (int)chunks;
}

bool wf_deferred_advance(wf_runner *runner) {
    wf_run *run = &runner->run;
    const wf_deferred *deferred = &run->deferred;
    if (deferred->step == deferred->end && deferred->group != run->group &&
        is_deferred(runner, run->step + 1))
        open_steps(runner, run->step + 1);
    if (deferred->step == deferred->end)
        return false;
    int awaits = step_at(runner, deferred->step)->sweep.chunks[deferred->chunk].awaits;
    if (deferred->group == run->group && (awaits == 0 || awaits > arrived_chunks(runner)))
        return false;
    sweep_next_chunk(runner);
    return true;
}
