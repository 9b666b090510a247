/* Many cases in brief: a line for each, and then the geometric means and the worst cases. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include "race.h"

typedef struct summarised_case summarised_case;

/* Starts as zeros. All its cases must have the same entries. */
typedef struct {
    int count;
    summarised_case *cases;
} summary;

/* Prints the case's line, and before the first the columns' names. */
void add_to_summary(summary *self, const race *results);

/* Prints the means, and frees the summary. `last` is any of its cases. */
void close_summary(summary *self, const race *last);

#endif
