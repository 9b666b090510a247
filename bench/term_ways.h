/* The ways in which wefft_solvers computes a term: by an operator, or field by field with plain
 * transforms, which are Wefft's or a peer's. */
#ifndef BENCH_TERM_WAYS_H
#define BENCH_TERM_WAYS_H

#include "contender.h"
#include "terms.h"

typedef struct {
    term what;
    bool is_operator;
    wefft_plan *plan;
    entry *peer; /* in place of the plan */
    array_view from, to;
    wefft_points middle; /* all fields on the side of the pointwise step */
    void *padded;        /* FFTW's whole spectrum, unless it works in place */
} term_way;

/* Collective. Takes a peer that is ready, or NULL for Wefft, and gives the error of a known result.
 * The plan is to be destroyed even after a failure. */
wefft_status term_way_create(term_way *self, const wefft_problem *problem, bool is_operator,
                             entry *peer, double *error);

/* Collective. It may return before the GPU is done. */
void term_way_run(term_way *self);

#endif
