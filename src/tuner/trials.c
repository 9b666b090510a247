/* Giving candidates their trials. */
#include "tuner/trials.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/sizes.h"
#include "core/text.h"
#include "runner/runners.h"
#include "tuner/log.h"
#include "tuner/ranking.h"

#include <math.h>
#include <string.h>

enum { USUAL_ITERATIONS = 7, ITERATIONS_PER_REPEAT = 3 };

/* Short trials are the noisiest, so a final that has taken less than this may go on for longer. */
static const double cheap_final_seconds = 2;

bool wf_has_time(wf_trials *trials) {
    const wf_candidate *leader = wf_leader(trials, false);
    double needed = 2 * trials->setup_seconds + (leader ? 3 * leader->seconds : 0);
    bool has_time = trials->clock.elapsed + needed < trials->deadline;
    trials->is_cut_short |= !has_time;
    return has_time;
}

static wefft_status take_notes(const wf_instance *instance, wf_candidate *candidate) {
    bool has_given_workspace = candidate->options.has_given_workspace;
    candidate->options = instance->global.options;
    candidate->options.has_given_workspace = has_given_workspace;
    wf_options_format_changes(&candidate->options, WF_TUNED, candidate->name);
    for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++) {
        const wf_schedule *schedule = &instance->runner.schedules[direction];
        for (const wf_step *step = schedule->steps; step < schedule->steps + schedule->step_count;
             step++) {
            bool moves = step->is_exchange && instance->team.size > 1;
            candidate->has_exchange |= moves;
            candidate->has_bare_exchange[direction] |= moves && step->sweep.pass_count == 0;
        }
    }
    candidate->workspace_bytes = (double)wf_instance_holdings(instance);
    return wf_allreduce(instance->team.comm, &candidate->workspace_bytes, 1, MPI_DOUBLE, MPI_MAX);
}

/* A program that brings memory may use it with its other plans too, so its kind must not change. */
static wefft_status check_memory_kind(wf_trials *trials, const wf_instance *instance,
                                      const wf_candidate *candidate) {
    const wf_options *given = trials->given;
    const wf_transport *owner = wf_memory_owner(instance->runner.transports);
    if (owner && candidate == &trials->candidates[0])
        trials->allocator = owner->allocator;
    if (owner && owner->allocator != trials->allocator &&
        (given->has_library_buffers || given->has_given_workspace))
        return wf_fail(WEFFT_UNSUPPORTED, "it would ask the program for another kind of memory");
    return WEFFT_OK;
}

static wefft_status check_leanness(const wf_trials *trials, const wf_candidate *candidate) {
    const wf_candidate *own = &trials->candidates[0];
    if (trials->given->saves_memory && !*own->why_skipped &&
        candidate->workspace_bytes > own->workspace_bytes)
        return wf_fail(WEFFT_NO_MEMORY, "it takes more workspace than memory=low does by rule");
    return WEFFT_OK;
}

static wefft_status time_in_range(wf_trials *trials, wf_instance *instance, const char *name,
                                  double rival_seconds, wf_timing *timing) {
    const wf_platform *platform = instance->platform;
    const wf_tuning *tuning = &trials->given->tuning;
    wf_timing_rules rules = {tuning->warmup, tuning->repeats, rival_seconds,
                             trials->deadline - trials->setup_seconds};
    char title[WF_OPTIONS_TEXT_SIZE + 16] = "";
    wf_append(title, sizeof title, "trial %s", name);
    uint64_t range = platform->begin_range ? platform->begin_range(title) : 0;
    wefft_status status = wf_time_instance(instance, &rules, &trials->clock, timing);
    if (platform->end_range)
        platform->end_range(range);
    return status;
}

/* Fails only if a run does: then the platform may be past use. Any other fault sets why_skipped. */
static wefft_status run_trial(wf_trials *trials, wf_candidate *candidate, double rival_seconds,
                              wf_timing *timing) {
    double start = trials->clock.elapsed;
    wf_options options = candidate->options;
    options.has_given_workspace = false;
    options.log = false;
    wf_instance instance = {0};
    *timing = (wf_timing){0};
    wefft_status status = wf_instance_open(trials->request, &options, &instance);
    if (status == WEFFT_OK)
        status = check_memory_kind(trials, &instance, candidate);
    if (status == WEFFT_OK)
        status = take_notes(&instance, candidate);
    if (status == WEFFT_OK)
        status = check_leanness(trials, candidate);
    bool has_run = status == WEFFT_OK;
    if (has_run)
        status = time_in_range(trials, &instance, candidate->name, rival_seconds, timing);
    if (status != WEFFT_OK)
        wf_append(candidate->why_skipped, WF_REMARK_SIZE, "%s", wefft_error_message());
    candidate->cannot_work = status != WEFFT_OK && status != WEFFT_NO_MEMORY;
    wf_instance_close(&instance);
    if (has_run && status == WEFFT_FAILED)
        return wf_fail(status, "while timing %s: %s", candidate->name, candidate->why_skipped);
    WF_TRY(wf_read_clock(&trials->clock));
    trials->setup_seconds =
        fmax(trials->setup_seconds, trials->clock.elapsed - start - timing->busy_seconds);
    trials->is_cut_short |= timing->is_late;
    return WEFFT_OK;
}

wefft_status wf_enter_candidate(wf_trials *trials, const wf_options *options, bool keeps_boxes) {
    char name[WF_OPTIONS_TEXT_SIZE];
    wf_options_format_changes(options, WF_TUNED, name);
    for (int i = 0; i < trials->count; i++)
        if (strcmp(trials->candidates[i].name, name) == 0)
            return WEFFT_OK;
    if (trials->count == WF_MOST_CANDIDATES || !wf_has_time(trials))
        return WEFFT_OK;
    const wf_candidate *rival = wf_rival_of(trials, keeps_boxes);
    wf_candidate *added = &trials->candidates[trials->count++];
    *added = (wf_candidate){.options = *options, .keeps_boxes = keeps_boxes};
    memcpy(added->name, name, sizeof name);
    WF_TRY(run_trial(trials, added, rival ? rival->seconds : INFINITY, &added->first));
    added->is_in = !*added->why_skipped;
    added->seconds = added->first.seconds;
    wf_log_trial(trials, added, &added->first, 0);
    return WEFFT_OK;
}

/* An iteration counts only if all had their whole trial. Every other one runs backward, so that a
 * drift in the machine's speed favours none. */
static wefft_status hold_iteration(wf_trials *trials, int iteration, bool *is_complete) {
    double seconds[WF_MOST_CANDIDATES] = {0};
    *is_complete = false;
    for (int i = 0; i < trials->count; i++) {
        int index = iteration % 2 ? trials->count - 1 - i : i;
        wf_candidate *each = &trials->candidates[index];
        if (!each->is_in)
            continue;
        if (!wf_has_time(trials))
            return WEFFT_OK;
        wf_timing timing;
        WF_TRY(run_trial(trials, each, INFINITY, &timing));
        each->is_in = !*each->why_skipped;
        wf_log_trial(trials, each, &timing, iteration);
        if (timing.is_late)
            return WEFFT_OK;
        seconds[index] = timing.seconds;
    }
    wf_record_iteration(trials, seconds);
    *is_complete = true;
    return WEFFT_OK;
}

wefft_status wf_hold_final(wf_trials *trials) {
    wf_choose_finalists(trials);
    int most = (int)wf_min(WF_MOST_ITERATIONS,
                           (int64_t)ITERATIONS_PER_REPEAT * trials->given->tuning.repeats);
    double cheap_until = trials->clock.elapsed + cheap_final_seconds;
    bool goes_on = true;
    for (int iteration = 1; iteration <= most && goes_on && wf_thin_out(trials); iteration++) {
        WF_TRY(hold_iteration(trials, iteration, &goes_on));
        goes_on &= iteration < USUAL_ITERATIONS || trials->clock.elapsed < cheap_until;
    }
    return WEFFT_OK;
}
