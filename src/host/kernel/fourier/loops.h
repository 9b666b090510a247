/* The loops of one stage of the Fourier kernel. */
#ifndef WF_HOST_KERNEL_FOURIER_LOOPS_H
#define WF_HOST_KERNEL_FOURIER_LOOPS_H

#include "host/fourier/fourier_plan.h"
#include "host/kernel/flow.h"
#include "host/kernel/fourier/interleaved.h"

#define run_stage_loop WF_OWN(run_stage_loop)
#define run_line_loop WF_OWN(run_line_loop)
#define run_intraline_loop WF_OWN(run_intraline_loop)

/* Where a stage's legs come from, or go to. All distances are in bytes. */
typedef struct {
    char *first;
    const int64_t *legs; /* from `first` to each leg of the first butterfly */
    /* The next butterfly has the next legs of the table, or else lies `stride` further on. */
    int64_t legs_step, stride;
    int64_t strip_stride;
    int some;        /* if not 0, only so many scalars of each vector are met */
    bool prefetches; /* along the rows and on into the next butterfly's, for which `legs` goes on */
} stage_end;

/* Contiguous memory that is prefetched beside the arithmetic, a step for so many legs. */
typedef struct {
    const char *next;
    int64_t step; /* in bytes; 0: there is none */
} lookahead;

enum { LEGS_PER_PREFETCH = 2 * WF_CACHE_LINE / VECTOR_BYTES };

/* For the source and the target. */
WF_INLINE void look_ahead(lookahead ahead[2], int legs) {
    WF_UNROLL
    for (int i = 0; i < 2; i++) {
        int64_t step = ahead[i].step;
        if (step == 0)
            continue;
        const char *next = ahead[i].next;
        WF_UNROLL_LEGS
        for (int q = 0; q < legs; q += LEGS_PER_PREFETCH, next += step)
            prefetch(next);
        ahead[i].next = next;
    }
}

/* Each butterfly runs along the vectors of each strip. */
typedef struct {
    stage_end from, to;
    int radix;
    int64_t butterflies, strips, vectors;
    const scalar *twiddles, *roots; /* see wf_fourier_stage */
    scalar scale;                   /* 1 if there are twiddles */
    bool is_nontemporal;            /* each result is a cache line, and goes past the cache */
    wf_traffic *traffic;            /* NULL if none is under way */
    lookahead *ahead;               /* two, or NULL */
} stage_loop;

/* A butterfly takes all its legs before it gives any. */
void run_stage_loop(const stage_loop *loop);

typedef struct {
    char *first;
    int64_t stride; /* in bytes */
} contiguous_lines;

/* The only stage of lines that are contiguous at one end or both. Their length is a straight radix
 * of at least QUARTER. An end without lines is the row batch. */
typedef struct {
    contiguous_lines from, to;
    char *rows;
    int64_t line_count;
    bool is_backward;
    const stage_loop *stage; /* as if it ran within the rows */
} line_loop;

/* With its transpositions, such a stage works as long as so many others. */
enum { LINE_STAGE_WEIGHT = 2 };

void run_line_loop(const line_loop *loop);

/* The first stage of contiguous lines, with neighbouring butterflies as lanes. It leaves a row for
 * each butterfly, in which each line has its results side by side, in whole vectors. */
typedef struct {
    const wf_fourier_plan *plan;
    const scalar *twiddles; /* see wf_acquire_intraline_twiddles */
    const char *from;
    int64_t line_count, line_stride;
    char *rows;
    int64_t pitch;
    wf_traffic *traffic;
    lookahead *ahead;
} intraline_loop;

void run_intraline_loop(const intraline_loop *loop);

#endif
