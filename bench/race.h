/* One case: every entry is planned and verified, and then they are timed in turns. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "contender.h"

enum { MOST_VARIANTS = 16, MOST_ENTRIES = MOST_VARIANTS + 2 * CONTENDER_COUNT };

typedef struct {
    bool chosen[CONTENDER_COUNT];
    const char *variants[MOST_VARIANTS]; /* Wefft's options, beside its defaults */
    int variant_count, repeats;
} race_rules;

typedef struct {
    wefft_problem problem;
    int repeats, count;
    const char *names[MOST_ENTRIES];
    entry entries[MOST_ENTRIES];
} race;

/* Collective. The results are complete on rank 0. */
void run_race(const race_rules *rules, const wefft_problem *problem, race *results);

#endif
