/* The search for the radices with the fewest vector operations. */
#include "host/fourier/radices.h"

#include "core/sizes.h"

#include <math.h>

/* A row batch of longer lines leaves the first-level cache, so those must suit intraline SIMD. */
enum { LONGEST_SHORT_LINE = 256 };

/* What a stage's load, store and addresses are worth, and a multiplication by a twiddle. */
static const double STAGE_COST = 2.5, TWIDDLE_COST = 3;

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

static double odd_butterfly_cost(int radix) {
    int half = radix / 2;
    return (double)(2 * half * half + 5 * half) / radix;
}

/* Of a butterfly of kernel/fourier/butterflies.h, for each leg. */
static double butterfly_cost(int radix) {
    static const int powers_of_two[] = {0, 2, 9, 29, 81, 209};
    if (!wf_is_straight_radix(radix))
        return odd_butterfly_cost(radix);
    wf_radix_factors of = wf_factors_of_radix(radix);
    int twiddles = of.large % of.small == 0 ? (of.small - 1) * (of.large - 1) : 0;
    return (double)powers_of_two[__builtin_ctz((unsigned)of.even)] / of.even +
           odd_butterfly_cost(of.small) + odd_butterfly_cost(of.large) +
           TWIDDLE_COST * twiddles / (of.small * of.large);
}

/* Legs beyond the registers are spilt. */
static double stage_cost(int radix, bool is_twiddled, bool is_narrow) {
    double spills = is_narrow ? 0.3 * fmax(0, radix - 8) : fmin(2.2, 0.15 * fmax(0, radix - 15));
    return STAGE_COST + butterfly_cost(radix) + spills +
           (is_twiddled ? TWIDDLE_COST * (radix - 1) / radix : 0);
}

double wf_row_batch_cost(const wf_fourier_radices *radices, bool is_narrow) {
    double cost = 0;
    for (int i = 0; i < radices->count; i++)
        cost += stage_cost(radices->radix[i], radices->is_twiddled[i], is_narrow);
    return cost;
}

static double padding(int64_t count, int lanes) {
    return (double)wf_round_up(count, lanes) / (double)count;
}

double wf_intraline_cost(const wf_fourier_radices *radices, int lanes, bool is_narrow) {
    int radix = radices->radix[0];
    int64_t span = 1;
    for (int i = 1; i < radices->count; i++)
        span *= radices->radix[i];
    if (!radices->is_twiddled[0] || radix > WF_LARGEST_LEADING_RADIX || span < lanes)
        return INFINITY;
    double first = stage_cost(radix, true, is_narrow);
    double rest = wf_row_batch_cost(radices, is_narrow) - first;
    return (first + log2(lanes) * padding(radix, lanes)) * padding(span, lanes) +
           rest * padding(radix, lanes);
}

typedef struct {
    int lanes;
    bool is_narrow, is_long;
    wf_fourier_radices tried, best;
    double least_cost;
} search;

/* Of the first or the last of several stages. The arrays' strides tend to be powers of two where
 * the lengths are, and its legs then outnumber the ways of a cache's set. */
static double collision_cost(int radix) {
    return radix == 16 ? 2 : 0;
}

/* Short lines can be transposed instead, which bounds what an unsuitable first radix costs. */
static void judge(search *self, double cost) {
    double contiguous = wf_intraline_cost(&self->tried, self->lanes, self->is_narrow);
    contiguous = fmin(contiguous, self->is_long ? 2 * cost : cost + 2 * log2(self->lanes) + 2);
    if (self->tried.count > 1)
        cost += collision_cost(self->tried.radix[0]) +
                collision_cost(self->tried.radix[self->tried.count - 1]);
    cost = self->is_long ? (cost + contiguous) / 2 : (2 * cost + contiguous) / 3;
    if (cost < self->least_cost - 1e-9) {
        self->least_cost = cost;
        self->best = self->tried;
    }
}

static int least_prime_factor(int64_t number) {
    int factor = 2;
    while (number % factor != 0)
        factor++;
    return factor;
}

/* The primes that are no straight radices come last. */
static void extend(search *self, int64_t rest, double cost) {
    int index = self->tried.count;
    if (rest == 1)
        judge(self, cost);
    if (rest == 1 || index == WF_MOST_STAGES || cost + log2((double)rest) >= self->least_cost)
        return;
    int least = least_prime_factor(rest);
    int most = self->is_narrow ? WF_LARGEST_LEADING_RADIX : WF_LARGEST_STRAIGHT_RADIX;
    for (int radix = wf_is_straight_radix(least) ? most : least; radix >= least; radix--) {
        bool is_alone = index == 0 && radix == rest;
        bool exists =
            wf_is_straight_radix(radix) && (is_alone || radix <= WF_LARGEST_TWIDDLED_RADIX);
        if ((radix > least && !exists) || rest % radix != 0)
            continue;
        bool is_twiddled = common_divisor(radix, rest / radix) > 1 ||
                           (index == 0 && self->is_long && radix < rest);
        self->tried.radix[index] = radix;
        self->tried.is_twiddled[index] = is_twiddled;
        self->tried.count = index + 1;
        extend(self, rest / radix, cost + stage_cost(radix, is_twiddled, self->is_narrow));
    }
}

wf_fourier_radices wf_choose_fourier_radices(int64_t length, int lanes, bool is_narrow) {
    search self = {lanes, is_narrow, length > LONGEST_SHORT_LINE, .least_cost = INFINITY};
    if (length == 1)
        return (wf_fourier_radices){1, {1}, {false}};
    extend(&self, length, 0);
    return self.best;
}
