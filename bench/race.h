/* One case: every entry is planned and verified, and then they are timed in turns. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "contender.h"

enum { MOST_VARIANTS = 16, MOST_ENTRIES = MOST_VARIANTS + 2 * CONTENDER_COUNT };

typedef struct {
    bool chosen[CONTENDER_COUNT];
    const char *variants[MOST_VARIANTS]; /* Wefft's options, beside its defaults */
    int variant_count, repeats;
    bool in_place; /* this and the next are for Wefft's entries */
    int layout;    /* a box_layout */
} race_rules;

typedef struct {
    wefft_problem problem;
    int repeats, count;
    const char *names[MOST_ENTRIES];
    entry entries[MOST_ENTRIES];
} race;

/* Collective, and the steps of a race. The first plans and verifies; the second sets one of the
 * entry's seconds, if it is ready. */
void prepare_entry(entry *self);
void time_entry(entry *self, int repeat);

/* Collective. The results are complete on rank 0. */
void run_race(const race_rules *rules, const wefft_problem *problem, race *results);

/* All of main, for a program that reads its own flags with getopt. */
int run_with_peers(wefft_status (*run)(int, char **), int argc, char **argv);

#endif
