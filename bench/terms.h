/* The two terms of a solver that wefft_solvers times on cubes of reals: the cross product of two
 * vector fields, given by their modes, and a field's gradient. */
#ifndef BENCH_TERMS_H
#define BENCH_TERMS_H

#include "verifying.h"

typedef struct {
    wefft_problem problem;
    bool is_gradient;
    void *wavenumbers; /* of a gradient, in the platform's memory: for odd derivatives */
} term;

enum { TERM_TO_FIELDS = 3 };

static inline int term_from_fields(const term *self) {
    return self->is_gradient ? 1 : 6;
}

/* The problem drops modes, unless the term is a gradient. */
term open_term(const wefft_problem *problem);

/* Its context is that of term_context. */
wefft_operator term_operator(const term *self);
void *term_context(term *self);

/* The pointwise step as a plain loop or kernel, over whole arrays that are dense. */
void run_term(term *self, const wefft_points *points);

/* The box has the stride between the fields, and they leave no gaps. */
void fill_term_input(const term *self, array_view fields);

/* Collective. The relative error of the result of that input, once it is multiplied by `scale`. */
double term_error(const term *self, array_view fields, double scale);

#endif
