/* How a tile's length is cut into radices. That follows from the length and the vector set alone.
 */
#ifndef WF_HOST_PLAN_1D_FACTORS_H
#define WF_HOST_PLAN_1D_FACTORS_H

#include <wefft.h>

enum {
    WF_LARGEST_UNROLLED_RADIX = 16,
    WF_LARGEST_RADIX = 61, /* above it Bluestein's method is as fast, and more accurate */
    WF_MOST_RADICES = 32
};

typedef struct {
    int count;
    int radix[WF_MOST_RADICES]; /* rising, but for the first */
} wf_radices;

/* Returns false if `length` has a prime factor above WF_LARGEST_RADIX. Length 1 has no radices.
 * `is_narrow` is that of wf_is_narrow. It may change the radices, but not the verdict. */
bool wf_choose_radices(int64_t length, bool is_narrow, wf_radices *radices);

/* Whether `length` is a prime that follows a length of unrolled radices. */
bool wf_suits_rader(int64_t length);

/* The least length from `least` on that has no prime factor above 5, or a power of two that is
 * only a little larger. */
int64_t wf_padded_length(int64_t least);

/* The largest divisor that is not above the square root. */
int64_t wf_middle_divisor(int64_t length);

#endif
