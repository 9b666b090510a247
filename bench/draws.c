/* Random problems, each a function of a seed and its number alone. */
#include "draws.h"

#include <math.h>

typedef enum { POWERS_OF_TWO, FACTORS_TO_SEVEN, ANY_INTEGERS, CLASS_COUNT } length_class;

enum { MOST_AXES = 4 };

static const int AXES_PERCENT[MOST_AXES] = {10, 25, 60, 5};
static const int CLASS_PERCENT[CLASS_COUNT] = {40, 50, 10};
static const double MOST_SKEW = 32;

/* After so many shapes that miss the sizes, the axes and the class of lengths are drawn anew. */
enum { MOST_ATTEMPTS = 100 };

/* SplitMix64, as a fraction in [0, 1). */
static double uniform(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static int below(int count, uint64_t *state) {
    return (int)(count * uniform(state));
}

static int by_percent(const int *percent, int count, uint64_t *state) {
    int choice = 0;
    for (int left = below(100, state); choice < count - 1 && left >= percent[choice]; choice++)
        left -= percent[choice];
    return choice;
}

/* The nearest in ratio, among `odd` times the powers of two. */
static double nearest_multiple(double odd, double wanted) {
    return odd * exp2(fmax(0, round(log2(wanted / odd))));
}

static double nearest_with_factors_to_seven(double wanted) {
    double best = 1;
    for (int64_t threes = 1; (double)threes < 2 * wanted; threes *= 3)
        for (int64_t fives = threes; (double)fives < 2 * wanted; fives *= 5)
            for (int64_t odd = fives; (double)odd < 2 * wanted; odd *= 7) {
                double length = nearest_multiple((double)odd, wanted);
                if (fabs(log(length / wanted)) < fabs(log(best / wanted)))
                    best = length;
            }
    return best;
}

static double nearest_length(length_class class, double wanted) {
    if (class == ANY_INTEGERS)
        return round(wanted);
    return class == POWERS_OF_TWO ? nearest_multiple(1, wanted)
                                  : nearest_with_factors_to_seven(wanted);
}

/* False if rounding the lengths took the shape out of bounds. */
static bool draw_shape(range sizes, length_class class, bool equal, wefft_problem *problem,
                       uint64_t *state) {
    double size = sizes.least + (sizes.most - sizes.least) * uniform(state);
    double skews[WEFFT_MAX_DIMS] = {0};
    for (int d = 0; d < problem->ndim && !equal; d++)
        size -= skews[d] = log2(MOST_SKEW) * uniform(state);
    double elements = 1, shortest = INFINITY, longest = 0;
    for (int d = 0; d < problem->ndim; d++) {
        double length = nearest_length(class, exp2(size / problem->ndim + skews[d]));
        problem->shape[d] = (int64_t)length;
        elements *= length;
        shortest = fmin(shortest, length);
        longest = fmax(longest, length);
    }
    return shortest >= 2 && longest <= MOST_SKEW * shortest && elements >= exp2(sizes.least) &&
           elements <= exp2(sizes.most);
}

void draw_problem(const draw_rules *rules, int number, wefft_problem *problem) {
    static const wefft_type types[] = {WEFFT_C128, WEFFT_F64, WEFFT_C64, WEFFT_F32};
    uint64_t state = (uint64_t)rules->seed << 32 | (uint64_t)number;
    problem->type = types[below(4, &state)];
    problem->in_place = below(2, &state);
    problem->batch =
        rules->fields.least + below(rules->fields.most - rules->fields.least + 1, &state);
    for (;;) {
        problem->ndim = 1 + by_percent(AXES_PERCENT, MOST_AXES, &state);
        length_class class = (length_class)by_percent(CLASS_PERCENT, CLASS_COUNT, &state);
        bool equal = below(2, &state);
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++)
            if (draw_shape(rules->sizes, class, equal, problem, &state))
                return;
    }
}
