/* Giving candidates their turns. */
#include "tuner/contest.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/sizes.h"
#include "core/text.h"
#include "runner/runners.h"
#include "tuner/account.h"
#include "tuner/standings.h"

#include <math.h>
#include <string.h>

enum { USUAL_ROUNDS = 7, ROUNDS_PER_REPEAT = 3 };

/* Short turns are the noisiest, so a final that has taken less than this may go on for longer. */
static const double cheap_final_seconds = 2;

bool wf_has_time(wf_contest *contest) {
    const wf_candidate *leader = wf_leader(contest, false);
    double needed = 2 * contest->setup_seconds + (leader ? 3 * leader->seconds : 0);
    bool has_time = contest->clock.elapsed + needed < contest->deadline;
    contest->is_cut_short |= !has_time;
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
static wefft_status check_memory_kind(wf_contest *contest, const wf_instance *instance,
                                      const wf_candidate *candidate) {
    const wf_options *given = contest->given;
    const wf_transport *owner = wf_memory_owner(instance->runner.transports);
    if (owner && candidate == &contest->candidates[0])
        contest->allocator = owner->allocator;
    if (owner && owner->allocator != contest->allocator &&
        (given->has_library_buffers || given->has_given_workspace))
        return wf_fail(WEFFT_UNSUPPORTED, "it would ask the program for another kind of memory");
    return WEFFT_OK;
}

static wefft_status check_leanness(const wf_contest *contest, const wf_candidate *candidate) {
    const wf_candidate *own = &contest->candidates[0];
    if (contest->given->saves_memory && !*own->why_skipped &&
        candidate->workspace_bytes > own->workspace_bytes)
        return wf_fail(WEFFT_NO_MEMORY, "it takes more workspace than memory=low does by rule");
    return WEFFT_OK;
}

static wefft_status time_in_range(wf_contest *contest, wf_instance *instance, const char *name,
                                  double rival_seconds, wf_timing *timing) {
    const wf_platform *platform = instance->platform;
    const wf_tuning *tuning = &contest->given->tuning;
    wf_timing_rules rules = {tuning->warmup, tuning->repeats, rival_seconds,
                             contest->deadline - contest->setup_seconds};
    char title[WF_OPTIONS_TEXT_SIZE + 16] = "";
    wf_append(title, sizeof title, "trial %s", name);
    uint64_t range = platform->begin_range ? platform->begin_range(title) : 0;
    wefft_status status = wf_time_instance(instance, &rules, &contest->clock, timing);
    if (platform->end_range)
        platform->end_range(range);
    return status;
}

/* Fails only if a run does: then the platform may be past use. Any other fault sets why_skipped. */
static wefft_status take_turn(wf_contest *contest, wf_candidate *candidate, double rival_seconds,
                              wf_timing *timing) {
    double start = contest->clock.elapsed;
    wf_options options = candidate->options;
    options.has_given_workspace = false;
    options.log = false;
    wf_instance instance = {0};
    *timing = (wf_timing){0};
    wefft_status status = wf_instance_open(contest->request, &options, &instance);
    if (status == WEFFT_OK)
        status = check_memory_kind(contest, &instance, candidate);
    if (status == WEFFT_OK)
        status = take_notes(&instance, candidate);
    if (status == WEFFT_OK)
        status = check_leanness(contest, candidate);
    bool has_run = status == WEFFT_OK;
    if (has_run)
        status = time_in_range(contest, &instance, candidate->name, rival_seconds, timing);
    if (status != WEFFT_OK)
        wf_append(candidate->why_skipped, WF_REMARK_SIZE, "%s", wefft_error_message());
    candidate->cannot_work = status != WEFFT_OK && status != WEFFT_NO_MEMORY;
    wf_instance_close(&instance);
    if (has_run && status == WEFFT_FAILED)
        return wf_fail(status, "while timing %s: %s", candidate->name, candidate->why_skipped);
    WF_TRY(wf_read_clock(&contest->clock));
    contest->setup_seconds =
        fmax(contest->setup_seconds, contest->clock.elapsed - start - timing->busy_seconds);
    contest->is_cut_short |= timing->is_late;
    return WEFFT_OK;
}

wefft_status wf_enter_candidate(wf_contest *contest, const wf_options *options, bool keeps_boxes) {
    char name[WF_OPTIONS_TEXT_SIZE];
    wf_options_format_changes(options, WF_TUNED, name);
    for (int i = 0; i < contest->count; i++)
        if (strcmp(contest->candidates[i].name, name) == 0)
            return WEFFT_OK;
    if (contest->count == WF_MOST_CANDIDATES || !wf_has_time(contest))
        return WEFFT_OK;
    const wf_candidate *rival = wf_rival_of(contest, keeps_boxes);
    wf_candidate *added = &contest->candidates[contest->count++];
    *added = (wf_candidate){.options = *options, .keeps_boxes = keeps_boxes};
    memcpy(added->name, name, sizeof name);
    WF_TRY(take_turn(contest, added, rival ? rival->seconds : INFINITY, &added->first));
    added->is_in = !*added->why_skipped;
    added->seconds = added->first.seconds;
    wf_print_turn(contest, added, &added->first, 0);
    return WEFFT_OK;
}

/* A round counts only if all had their whole turn. Every other one runs backward, so that a drift
 * in the machine's speed favours none. */
static wefft_status hold_round(wf_contest *contest, int round, bool *is_complete) {
    double seconds[WF_MOST_CANDIDATES] = {0};
    *is_complete = false;
    for (int i = 0; i < contest->count; i++) {
        int index = round % 2 ? contest->count - 1 - i : i;
        wf_candidate *each = &contest->candidates[index];
        if (!each->is_in)
            continue;
        if (!wf_has_time(contest))
            return WEFFT_OK;
        wf_timing timing;
        WF_TRY(take_turn(contest, each, INFINITY, &timing));
        each->is_in = !*each->why_skipped;
        wf_print_turn(contest, each, &timing, round);
        if (timing.is_late)
            return WEFFT_OK;
        seconds[index] = timing.seconds;
    }
    wf_record_round(contest, seconds);
    *is_complete = true;
    return WEFFT_OK;
}

wefft_status wf_hold_final(wf_contest *contest) {
    wf_choose_finalists(contest);
    int most =
        (int)wf_min(WF_MOST_ROUNDS, (int64_t)ROUNDS_PER_REPEAT * contest->given->tuning.repeats);
    double cheap_until = contest->clock.elapsed + cheap_final_seconds;
    bool goes_on = true;
    for (int round = 1; round <= most && goes_on && wf_thin_out(contest); round++) {
        WF_TRY(hold_round(contest, round, &goes_on));
        goes_on &= round < USUAL_ROUNDS || contest->clock.elapsed < cheap_until;
    }
    return WEFFT_OK;
}
