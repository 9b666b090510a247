/* Random problems, each a function of a seed and its number alone. README.md gives their law. */
#ifndef BENCH_DRAWS_H
#define BENCH_DRAWS_H

#include <wefft.h>

/* Both ends belong to it. */
typedef struct {
    int least, most;
} range;

typedef struct {
    int seed;
    range sizes; /* the base-2 logarithm of one field's elements */
    range fields;
} draw_rules;

/* Sets the problem's shape, type, placement and batch. */
void draw_problem(const draw_rules *rules, int number, wefft_problem *problem);

#endif
