/* What the tuner tells people. All calls are local, and take NULL for a file. */
#ifndef WF_TUNER_ACCOUNT_H
#define WF_TUNER_ACCOUNT_H

#include "tuner/contest.h"

/* One line, which begins "wefft: ". */
void wf_print_progress(FILE *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* To the contest's progress. `round` is 0 for a first turn. */
void wf_print_turn(const wf_contest *contest, const wf_candidate *candidate,
                   const wf_timing *timing, int round);

void wf_print_ranking(const wf_contest *contest, FILE *file);

#endif
