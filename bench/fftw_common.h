/* What the two FFTW contenders share: start-up, wisdom, and running a plan. */
#ifndef BENCH_FFTW_COMMON_H
#define BENCH_FFTW_COMMON_H

#include "contender.h"

/* Calls one of FFTW's planners in the entry's precision. */
#define PLAN_WITH(self, planner, ...)                                                              \
    (is_single_precision(self) ? (void *)fftwf_##planner(__VA_ARGS__)                              \
                               : (void *)fftw_##planner(__VA_ARGS__))

/* Measured plans, which may overwrite their input. */
#define PLANNER_FLAGS (FFTW_MEASURE | FFTW_DESTROY_INPUT)

/* Collective. Reads wisdom from `path`, unless that is NULL or does not exist yet. Returns NULL,
 * or what is wrong with the file. */
const char *start_fftw(const char *path);

/* Collective. Writes all wisdom so far to that file. Returns NULL, or why rank 0 could not. */
const char *save_fftw_wisdom(const char *path);

/* Sets the entry's status once both plans have been asked for. */
void finish_fftw_plans(entry *self, int threads);

void run_fftw_plan(entry *self, wefft_direction direction);
void destroy_fftw_plans(entry *self);

#endif
