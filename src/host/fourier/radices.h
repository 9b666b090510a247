/* How the Fourier kernel cuts a length into radices. That follows from the length and the vector
 * set alone, as the same bits require. */
#ifndef WF_HOST_FOURIER_RADICES_H
#define WF_HOST_FOURIER_RADICES_H

#include <stdbool.h>
#include <stdint.h>

/* The radices whose butterflies are straight code. Any other is a prime, and runs in a loop. */
// clang-format off
#define WF_FOR_EACH_FOURIER_RADIX(DO) \
    DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) \
    DO(15) DO(16) DO(18) DO(20) DO(21) DO(24) DO(25) DO(27) DO(28) DO(30) DO(32)
// clang-format on

enum {
    WF_LARGEST_STRAIGHT_RADIX = 32,
    WF_LARGEST_TWIDDLED_RADIX = 24, /* of those; a larger one is a whole line */
    WF_LARGEST_LEADING_RADIX = 16,  /* of an intraline transform, and any on narrow vectors */
    WF_LARGEST_PRIME_RADIX = 127,   /* above it Bluestein's method is faster */
    WF_MOST_STAGES = 8
};

typedef struct {
    int count;
    int radix[WF_MOST_STAGES];
    /* If not, the radix is prime to the product of the later ones, and Good's index map serves. */
    bool is_twiddled[WF_MOST_STAGES];
} wf_fourier_radices;

static inline bool wf_is_straight_radix(int radix) {
#define WF_BIT(n) | UINT64_C(1) << (n)
    return radix <= WF_LARGEST_STRAIGHT_RADIX && (0 WF_FOR_EACH_FOURIER_RADIX(WF_BIT)) >> radix & 1;
#undef WF_BIT
}

/* A straight radix is a power of two times two odd factors, each of 1 to 13. These are coprime, or
 * else have twiddles between them. */
typedef struct {
    int even, small, large;
} wf_radix_factors;

static inline __attribute__((always_inline)) wf_radix_factors wf_factors_of_radix(int radix) {
    int even = radix & -radix, odd = radix / even;
    int small = odd <= 13 ? 1 : odd <= 27 && odd % 3 == 0 ? 3 : 5;
    return (wf_radix_factors){even, small, odd / small};
}

/* For a length up to 65,536 without a prime factor above WF_LARGEST_PRIME_RADIX. A vector holds
 * `lanes` complex numbers, and is narrow if it is less than a cache line. */
wf_fourier_radices wf_choose_fourier_radices(int64_t length, int lanes, bool is_narrow);

/* Estimates of the vector operations for each vector of data: in a row batch, and intraline. The
 * second is infinite where the radices rule that out. */
double wf_row_batch_cost(const wf_fourier_radices *radices, bool is_narrow);
double wf_intraline_cost(const wf_fourier_radices *radices, int lanes, bool is_narrow);

#endif
