/* A case's results on standard output. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "race.h"

void print_table(const race *results);

/* One object, on one line. */
void print_json(const race *results);

#endif
