/* Long geometric sequences of roots of unity, without a table of their length. Each term is the
 * first of its block, kept to twice the precision, plus a small multiple of that. So it is rounded
 * only about once, and takes no extended precision at run time. */
#ifndef WF_CORE_ROOT_SEQUENCE_H
#define WF_CORE_ROOT_SEQUENCE_H

#include <wefft.h>

enum { WF_SEQUENCE_BLOCK = 256 };

typedef struct {
    double re, im;
} wf_complex;

typedef struct {
    wf_complex rounded, rest;
} wf_block_start;

/* Term i is `scale` times exp(-2 pi i (first + i step) / order). A block of steps is to be a small
 * part of a turn. */
typedef struct {
    int64_t order, first, step, count;
    double scale;
} wf_sequence_terms;

typedef struct {
    wf_complex *steps; /* the ratio of a block's term to its first, less 1 */
    wf_block_start *starts;
} wf_root_sequence;

/* Adds what it allocates to *bytes. Whatever the status, the sequence is freed as below. */
wefft_status wf_root_sequence_make(wf_sequence_terms terms, wf_root_sequence *sequence,
                                   int64_t *bytes);
void wf_root_sequence_free(wf_root_sequence *sequence);

static inline wf_complex wf_term_of_block(wf_block_start start, wf_complex step) {
    wf_complex base = start.rounded;
    return (wf_complex){base.re + (start.rest.re + (base.re * step.re - base.im * step.im)),
                        base.im + (start.rest.im + (base.im * step.re + base.re * step.im))};
}

static inline wf_complex wf_sequence_term(const wf_root_sequence *sequence, int64_t index) {
    return wf_term_of_block(sequence->starts[index / WF_SEQUENCE_BLOCK],
                            sequence->steps[index % WF_SEQUENCE_BLOCK]);
}

#endif
