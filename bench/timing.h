/* What the programs that measure Wefft alone share: their frame, and times by the slowest rank. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "arguments.h"

/* All of main, for a program that is one command. */
int run_program(const command *self, int argc, char **argv);

/* Both are collective. */
double start_together(void);
double slowest_since(double start);

/* Sorts the values. */
double median(double *values, int count);

#endif
