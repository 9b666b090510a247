/* How the Fourier kernel holds the lines of one pass. The kernel serves every pass that is a whole
 * Fourier transform, real or complex, of a length without very large prime factors. */
#ifndef WF_HOST_FOURIER_BATCHES_H
#define WF_HOST_FOURIER_BATCHES_H

#include "host/fourier/factor_rows.h"
#include "host/fourier/fourier_plan.h"

/* How the stages prefetch one end of a pass. */
typedef enum {
    WF_PREFETCHES_NOTHING,
    WF_PREFETCHES_ROWS, /* side by side: each butterfly looks ahead along its own */
    WF_PREFETCHES_LINES /* contiguous: those of a later batch */
} wf_prefetching;

/* What is free to choose. No choice changes a bit of the results. */
typedef struct {
    /* SIMD within a line, for lines that are contiguous at both ends. The first stage turns each
     * line into as many shorter ones as its radix, and those lie side by side. */
    bool is_intraline;
    int64_t batch_lines, batch_strips; /* in one row batch, at most */
    wf_prefetching source, target;
} wf_strategy;

typedef struct {
    const wf_fourier_plan *plan;
    bool is_backward;
    bool has_line_stage; /* one straight butterfly is all that lies between the load and the r2c
                            step */
    const void *intraline_twiddles;
    wf_strategy strategy;
    wf_factor_rows factors;
    /* The scratch begins with the addresses of the source's rows, and then of the target's. */
    int64_t target_legs_offset, rows_offset, spare_offset; /* in bytes */
    int64_t pitch, spare_pitch;                            /* between rows, and spare lines */
    wf_table_reference *table; /* of the intraline twiddles or of the factors, if any */
} wf_fourier_pass;

#endif
