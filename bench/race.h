/* One case: every entry is planned and verified, and then they are timed in turns. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "contender.h"

enum { MOST_VARIANTS = 16, MOST_ENTRIES = MOST_VARIANTS + LAYOUT_COUNT + 2 * CONTENDER_COUNT };

/* The last stage of a race. */
typedef enum { UNTIL_LISTED, UNTIL_PLANNED, UNTIL_VERIFIED, UNTIL_TIMED } race_end;

typedef struct {
    bool chosen[CONTENDER_COUNT];
    const char *variants[MOST_VARIANTS]; /* Wefft's options, beside its defaults */
    bool layouts[LAYOUT_COUNT];          /* Wefft's boxes, beside its default ones */
    int variant_count, repeats;
    int milliseconds; /* after which no further turns begin; zero: no limit */
    bool same_place;  /* peers have the problem's placement alone */
    int until;        /* a race_end */
} race_rules;

typedef struct {
    wefft_problem problem;
    int seed, draw; /* set by the caller; zero unless the problem was drawn */
    int repeats, count;
    const char *names[MOST_ENTRIES];
    entry entries[MOST_ENTRIES];
} race;

static inline bool was_timed(const entry *self) {
    return self->status == ENTRY_READY && self->turns > 0;
}

/* Collective, and the steps of a race. The first plans and verifies; the second sets one of the
 * entry's seconds, if it is ready. */
void prepare_entry(entry *self);
void time_entry(entry *self, int repeat);

/* Collective. The results are complete on rank 0. */
void run_race(const race_rules *rules, const wefft_problem *problem, race *results);

/* All of main, for a program that reads its own flags with getopt. */
int run_with_peers(wefft_status (*run)(int, char **), int argc, char **argv);

#endif
