/* A panel's way through the stages. */
#ifndef WF_HOST_KERNEL_FOURIER_STAGES_H
#define WF_HOST_KERNEL_FOURIER_STAGES_H

#include "host/kernel/fourier/batch.h"
#include "host/kernel/fourier/loops.h"

#define prepare_stages WF_OWN(prepare_stages)
#define run_batch_stages WF_OWN(run_batch_stages)

/* No length has more legs in all its stages. */
enum { MOST_LEGS = 2 * WF_LARGEST_PRIME_RADIX + WF_MOST_STAGES * WF_LARGEST_STRAIGHT_RADIX };

typedef struct {
    fourier_batch batch;
    /* Complex lines that lie side by side are loaded by the first stage, and stored by the last.
     * Non-temporal stores need whole cache lines, so it may leave its finished rows to be streamed
     * one after another. */
    bool loads, stores, streams;
    char *source, *target; /* of the batch at hand */
    int64_t target_strip_stride;
    int64_t width; /* the complex numbers that a strip has in each row */
    lookahead ahead[2];

    /* prepare_stages fills in the rest. */
    int last;
    const int64_t *target_legs; /* for each row: bytes from `target` */
    stage_loop loops[WF_MOST_STAGES];
    int64_t legs[MOST_LEGS]; /* among the rows, stage after stage */
} panel_run;

/* Once for each panel. An intraline transform leaves out the first stage. */
void prepare_stages(panel_run *self);

/* The stages from `first` on, for the rows up to `end`. */
void run_batch_stages(panel_run *self, int first, int64_t end);

#endif
