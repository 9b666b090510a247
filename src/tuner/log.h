/* The tuner's log and ranking, for people. All calls are local, and take NULL for a file. */
#ifndef WF_TUNER_LOG_H
#define WF_TUNER_LOG_H

#include "tuner/trials.h"

/* One line, which begins "wefft: ". */
void wf_log(FILE *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `iteration` is 0 for a first trial. */
void wf_log_trial(const wf_trials *trials, const wf_candidate *candidate, const wf_timing *timing,
                  int iteration);

void wf_print_ranking(const wf_trials *trials, FILE *file);

#endif
