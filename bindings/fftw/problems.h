/* A request as Wefft's problems. It takes one, unless it has more axes than a problem can. */
#ifndef WEFFT_FFTW_PROBLEMS_H
#define WEFFT_FFTW_PROBLEMS_H

#include "request.h"

/* The problem points at the boxes, so this is not to be copied. */
typedef struct {
    wefft_problem problem;
    wefft_box box[2];
} boxed_problem;

int count_problems(const request *wanted);

/* In which all the problems run. */
wefft_direction direction_of(const request *wanted);

/* Problems are numbered in the order of their runs. Where there are several, they work in place. A
 * halfcomplex axis gets the Hartley kind; see halfcomplex.h. */
void state_problem(const request *wanted, int number, boxed_problem *stated);

#endif
