/* What the two FFTW contenders share: start-up, wisdom, and running a plan. */
#ifndef BENCH_FFTW_COMMON_H
#define BENCH_FFTW_COMMON_H

#include "contender.h"

/* FFTW's `own` function of this name, or the layer's if the entry is that. */
void *fftw_function(const entry *self, const char *name, void *own);

#define FFTW_FUNCTION(self, name) ((__typeof__(&(name)))fftw_function(self, #name, name))

/* Calls one of FFTW's functions in the entry's precision. */
#define CALL_FFTW(self, name, ...)                                                                 \
    (is_single_precision(self) ? FFTW_FUNCTION(self, fftwf_##name)(__VA_ARGS__)                    \
                               : FFTW_FUNCTION(self, fftw_##name)(__VA_ARGS__))

/* The same for a planner. */
#define PLAN_WITH(self, planner, ...)                                                              \
    (is_single_precision(self) ? (void *)FFTW_FUNCTION(self, fftwf_##planner)(__VA_ARGS__)         \
                               : (void *)FFTW_FUNCTION(self, fftw_##planner)(__VA_ARGS__))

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
