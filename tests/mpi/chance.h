/* Seeded random numbers, the same on every rank and machine (SplitMix64). */
#ifndef TESTS_CHANCE_H
#define TESTS_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} chance;

static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* One seed gives an unrelated sequence for each purpose. */
static inline chance chance_for(uint64_t seed, uint64_t purpose) {
    return (chance){scramble(scramble(seed + 1) + purpose)};
}

static inline uint64_t draw_bits(chance *source) {
    return scramble(source->state += 0x9e3779b97f4a7c15U);
}

/* Both ends are included. */
static inline int draw_between(chance *source, int64_t low, int64_t high) {
    uint64_t choices = (uint64_t)(high - low + 1);
    return (int)(low + (int64_t)((draw_bits(source) >> 32) * choices >> 32));
}

static inline bool one_in(chance *source, int cases) {
    return draw_between(source, 1, cases) == 1;
}

/* In [-1, 1). */
static inline double draw_real(chance *source) {
    return (double)(int64_t)draw_bits(source) * 0x1p-63;
}

static inline void draw_permutation(chance *source, int count, int *order) {
    for (int i = 0; i < count; i++) {
        int other = draw_between(source, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

#endif
