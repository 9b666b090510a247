/* The trials: the candidates that have been tried, and how they stand. They are the same on all
 * ranks. Only one candidate holds memory at a time, so each of its trials opens its instance anew.
 */
#ifndef WF_TUNER_TRIALS_H
#define WF_TUNER_TRIALS_H

#include "tuner/timing.h"

enum { WF_MOST_CANDIDATES = 256, WF_MOST_ITERATIONS = 15, WF_REMARK_SIZE = 256 };

typedef struct {
    wf_options options;              /* with what the instance chose for auto */
    char name[WF_OPTIONS_TEXT_SIZE]; /* those of them that are tuned, and not at their defaults */
    bool keeps_boxes;
    char why_skipped[WF_REMARK_SIZE]; /* empty if it was timed */
    bool cannot_work;                 /* it was skipped, and not for lack of memory */
    wf_timing first;                  /* of its first trial */
    double workspace_bytes;           /* the largest of any rank */
    bool has_exchange;
    bool has_bare_exchange[2];             /* one without passes, by wefft_direction */
    bool is_in;                            /* it can still win */
    int iteration_count, wins;             /* in the final; a win is over the default */
    double iterations[WF_MOST_ITERATIONS]; /* its trials in the final, rising */
    double seconds;                        /* their median, or else the first trial's */
} wf_candidate;

typedef struct {
    const wf_request *request;
    const wf_options *given;
    bool has_two_prizes; /* the best that keeps the boxes is wanted too */
    FILE *progress;      /* may be NULL, and differ between ranks */
    wf_clock clock;
    double deadline;      /* of the part of the search at hand */
    double setup_seconds; /* the most that a trial took beside its round trips */
    bool is_cut_short;
    const wf_allocator *allocator; /* that the first candidate's transports want, or NULL */
    int count;
    wf_candidate candidates[WF_MOST_CANDIDATES]; /* the first has the user's own options */
} wf_trials;

/* Collective, with an agreed status. Gives the options their first trial, unless they have had it
 * or time is up. A candidate that cannot work or fit is no failure. */
wefft_status wf_enter_candidate(wf_trials *trials, const wf_options *options, bool keeps_boxes);

/* Collective, with an agreed status. Times the best again, in turn, until one stands out. */
wefft_status wf_hold_final(wf_trials *trials);

/* Whether there is time for a trial, and then for opening the winner. If not, notes that. */
bool wf_has_time(wf_trials *trials);

#endif
