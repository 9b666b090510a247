/* The trials' operator. Each result is a sum of all fields, with weights that depend on the point.
 */
#ifndef TESTS_MIXING_H
#define TESTS_MIXING_H

#include "trial.h"

double mixing_weight(int64_t from_field, int64_t to_field, const int64_t *index, int ndim);

/* For both platforms. */
wefft_operator mixing_operator(const trial *wanted);

/* Collective. Applies that operator, and expects it to have seen each point once. */
wefft_status apply_mixing(wefft_plan *plan, const trial *wanted, const void *from, void *to);

#endif
