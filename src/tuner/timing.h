/* Timing round trips of an instance, on arrays of the tuner's own. */
#ifndef WF_TUNER_TIMING_H
#define WF_TUNER_TIMING_H

#include "runner/instance.h"

/* The time since tuning began. Ranks decide by `elapsed` alone, which is the same on all. */
typedef struct {
    MPI_Comm comm;
    double start;
    double elapsed;
} wf_clock;

/* Collective. */
wefft_status wf_read_clock(wf_clock *clock);

typedef struct {
    int warmup, repeats;
    double rival_seconds; /* timing ends early if it is far above these; may be infinite */
    double deadline;      /* on the clock; one round trip is made in any case */
} wf_timing_rules;

typedef struct {
    double seconds;      /* of a round trip: the median of the timings, or else the best warm-up */
    int warmup, repeats; /* that were made */
    double busy_seconds; /* spent in round trips */
    bool is_hopeless, is_late;
} wf_timing;

/* Collective, with an agreed status and result. WEFFT_NO_MEMORY if the arrays do not fit. */
wefft_status wf_time_instance(wf_instance *instance, const wf_timing_rules *rules, wf_clock *clock,
                              wf_timing *timing);

/* Sorts the values. */
double wf_median(double *values, int count);

#endif
