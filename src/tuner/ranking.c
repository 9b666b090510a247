/* Judging candidates by their trials. A machine's speed jumps, and may stay so for several trials.
 * So others are compared with the default iteration by iteration, and it gives way only to steady
 * wins. */
#include "tuner/ranking.h"

#include <math.h>

enum { MOST_FINALISTS = 8 };

/* A first trial this far behind the leader's may still be noise. */
static const double finalist_ratio = 1.3;

static bool is_default(const wf_trials *trials, const wf_candidate *candidate) {
    return candidate == &trials->candidates[0];
}

/* A tie goes to the default. Another engine changes the last bits, and must gain more. */
static double handicap(const wf_trials *trials, const wf_candidate *candidate) {
    if (is_default(trials, candidate))
        return 1;
    return candidate->options.engine == trials->candidates[0].options.engine ? 1.01 : 1.04;
}

/* If the default could be timed, no other leads without having beaten it in most iterations. */
static double score(const wf_trials *trials, const wf_candidate *candidate) {
    if (trials->candidates[0].is_in && !is_default(trials, candidate) &&
        candidate->iteration_count > 0 && 2 * candidate->wins <= candidate->iteration_count)
        return INFINITY;
    return candidate->seconds * handicap(trials, candidate);
}

const wf_candidate *wf_leader(const wf_trials *trials, bool must_keep_boxes) {
    const wf_candidate *best = NULL;
    for (int i = 0; i < trials->count; i++) {
        const wf_candidate *each = &trials->candidates[i];
        if (each->is_in && (each->keeps_boxes || !must_keep_boxes) &&
            (!best || score(trials, each) < score(trials, best)))
            best = each;
    }
    return best;
}

const wf_candidate *wf_rival_of(const wf_trials *trials, bool keeps_boxes) {
    return wf_leader(trials, keeps_boxes && trials->has_two_prizes);
}

static bool ranks_before(const wf_candidate *leader, const wf_candidate *one,
                         const wf_candidate *other) {
    if (one == leader || other == leader)
        return one == leader;
    return !*one->why_skipped && (*other->why_skipped || one->seconds < other->seconds);
}

void wf_rank_candidates(const wf_trials *trials, const wf_candidate *ranked[WF_MOST_CANDIDATES]) {
    const wf_candidate *leader = wf_leader(trials, false);
    for (int i = 0; i < trials->count; i++) {
        int place = i;
        for (; place > 0 && ranks_before(leader, &trials->candidates[i], ranked[place - 1]);
             place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = &trials->candidates[i];
    }
}

void wf_choose_finalists(wf_trials *trials) {
    const wf_candidate *ranked[WF_MOST_CANDIDATES];
    wf_rank_candidates(trials, ranked);
    int kept = 0;
    for (int place = 0; place < trials->count; place++) {
        wf_candidate *each = &trials->candidates[ranked[place] - trials->candidates];
        if (!each->is_in)
            continue;
        bool seeks_second_prize = trials->has_two_prizes && each->keeps_boxes && kept++ < 3;
        double limit = finalist_ratio * wf_leader(trials, seeks_second_prize)->seconds;
        each->is_in = is_default(trials, each) ||
                      ((place < MOST_FINALISTS || seeks_second_prize) && each->seconds <= limit);
    }
}

void wf_record_iteration(wf_trials *trials, const double *seconds) {
    for (int i = 0; i < trials->count; i++) {
        wf_candidate *each = &trials->candidates[i];
        if (!each->is_in)
            continue;
        each->wins += seconds[i] * handicap(trials, each) < seconds[0];
        each->iterations[each->iteration_count++] = seconds[i];
        each->seconds = wf_median(each->iterations, each->iteration_count);
    }
}

/* How far a finalist's best trial may be behind its rival's median. For the default that is 30%
 * after three iterations, 12% after four, and about as much as for the others from the sixth on. */
static double allowed_ratio(const wf_trials *trials, const wf_candidate *finalist) {
    double iterations = finalist->iteration_count;
    if (is_default(trials, finalist))
        return iterations < 3 ? INFINITY : 1 + 8 / (iterations * iterations * iterations);
    return iterations < 2 ? INFINITY : 1 + 0.16 / iterations;
}

/* Noise mostly adds time, so a finalist goes out only if even its best trial is behind. The default
 * then only ceases to prolong the final: the others' lead may not last. */
bool wf_thin_out(wf_trials *trials) {
    bool is_contested = false;
    for (int i = 0; i < trials->count; i++) {
        wf_candidate *each = &trials->candidates[i];
        const wf_candidate *rival = wf_rival_of(trials, each->keeps_boxes);
        if (!each->is_in || each == rival)
            continue;
        bool is_behind = each->iterations[0] > allowed_ratio(trials, each) * rival->seconds &&
                         score(trials, each) > score(trials, rival);
        each->is_in = !is_behind || is_default(trials, each);
        is_contested |= !is_behind;
    }
    return is_contested;
}
