/* Judging candidates by their turns. A machine's speed jumps, and may stay so for several turns. So
 * others are compared with the default round by round, and it gives way only to steady wins. */
#include "tuner/standings.h"

#include <math.h>

enum { MOST_FINALISTS = 8 };

/* A first turn this far behind the leader's may still be noise. */
static const double finalist_ratio = 1.3;

static bool is_default(const wf_contest *contest, const wf_candidate *candidate) {
    return candidate == &contest->candidates[0];
}

/* A tie goes to the default. Another engine changes the last bits, and must gain more. */
static double handicap(const wf_contest *contest, const wf_candidate *candidate) {
    if (is_default(contest, candidate))
        return 1;
    return candidate->options.engine == contest->candidates[0].options.engine ? 1.01 : 1.04;
}

/* If the default could be timed, no other leads without having beaten it in most rounds. */
static double score(const wf_contest *contest, const wf_candidate *candidate) {
    if (contest->candidates[0].is_in && !is_default(contest, candidate) &&
        candidate->round_count > 0 && 2 * candidate->wins <= candidate->round_count)
        return INFINITY;
    return candidate->seconds * handicap(contest, candidate);
}

const wf_candidate *wf_leader(const wf_contest *contest, bool must_keep_boxes) {
    const wf_candidate *best = NULL;
    for (int i = 0; i < contest->count; i++) {
        const wf_candidate *each = &contest->candidates[i];
        if (each->is_in && (each->keeps_boxes || !must_keep_boxes) &&
            (!best || score(contest, each) < score(contest, best)))
            best = each;
    }
    return best;
}

const wf_candidate *wf_rival_of(const wf_contest *contest, bool keeps_boxes) {
    return wf_leader(contest, keeps_boxes && contest->has_two_prizes);
}

static bool ranks_before(const wf_candidate *leader, const wf_candidate *one,
                         const wf_candidate *other) {
    if (one == leader || other == leader)
        return one == leader;
    return !*one->why_skipped && (*other->why_skipped || one->seconds < other->seconds);
}

void wf_rank_candidates(const wf_contest *contest, const wf_candidate *ranked[WF_MOST_CANDIDATES]) {
    const wf_candidate *leader = wf_leader(contest, false);
    for (int i = 0; i < contest->count; i++) {
        int place = i;
        for (; place > 0 && ranks_before(leader, &contest->candidates[i], ranked[place - 1]);
             place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = &contest->candidates[i];
    }
}

void wf_choose_finalists(wf_contest *contest) {
    const wf_candidate *ranked[WF_MOST_CANDIDATES];
    wf_rank_candidates(contest, ranked);
    int kept = 0;
    for (int place = 0; place < contest->count; place++) {
        wf_candidate *each = &contest->candidates[ranked[place] - contest->candidates];
        if (!each->is_in)
            continue;
        bool seeks_second_prize = contest->has_two_prizes && each->keeps_boxes && kept++ < 3;
        double limit = finalist_ratio * wf_leader(contest, seeks_second_prize)->seconds;
        each->is_in = is_default(contest, each) ||
                      ((place < MOST_FINALISTS || seeks_second_prize) && each->seconds <= limit);
    }
}

void wf_record_round(wf_contest *contest, const double *seconds) {
    for (int i = 0; i < contest->count; i++) {
        wf_candidate *each = &contest->candidates[i];
        if (!each->is_in)
            continue;
        each->wins += seconds[i] * handicap(contest, each) < seconds[0];
        each->rounds[each->round_count++] = seconds[i];
        each->seconds = wf_median(each->rounds, each->round_count);
    }
}

/* How far a finalist's best turn may be behind its rival's median. For the default that is 30%
 * after three rounds, 12% after four, and about as much as for the others from the sixth on. */
static double allowed_ratio(const wf_contest *contest, const wf_candidate *finalist) {
    double rounds = finalist->round_count;
    if (is_default(contest, finalist))
        return rounds < 3 ? INFINITY : 1 + 8 / (rounds * rounds * rounds);
    return rounds < 2 ? INFINITY : 1 + 0.16 / rounds;
}

/* Noise mostly adds time, so a finalist goes out only if even its best turn is behind. The default
 * then only ceases to prolong the final: the others' lead may not last. */
bool wf_thin_out(wf_contest *contest) {
    bool is_contested = false;
    for (int i = 0; i < contest->count; i++) {
        wf_candidate *each = &contest->candidates[i];
        const wf_candidate *rival = wf_rival_of(contest, each->keeps_boxes);
        if (!each->is_in || each == rival)
            continue;
        bool is_behind = each->rounds[0] > allowed_ratio(contest, each) * rival->seconds &&
                         score(contest, each) > score(contest, rival);
        each->is_in = !is_behind || is_default(contest, each);
        is_contested |= !is_behind;
    }
    return is_contested;
}
