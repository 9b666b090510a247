/* How a length is cut into radices. */
#include "host/plan_1d/factors.h"

#include "core/sizes.h"

#include <math.h>

/* Finds `count` radices from `least` on with the product `length` and the least sum, which keeps
 * them even and the registers from spilling. Returns that sum, or 0 if there are none. */
static int even_radices(int64_t length, int count, int least, int *radix) {
    if (count == 1) {
        radix[0] = (int)length;
        return length >= least && length <= WF_LARGEST_UNROLLED_RADIX ? (int)length : 0;
    }
    int least_sum = 0;
    for (int first = least; first <= WF_LARGEST_UNROLLED_RADIX; first++) {
        int rest[WF_MOST_RADICES];
        int sum = length % first == 0 ? even_radices(length / first, count - 1, first, rest) : 0;
        if (sum == 0 || (least_sum > 0 && first + sum >= least_sum))
            continue;
        least_sum = first + sum;
        radix[0] = first;
        for (int i = 1; i < count; i++)
            radix[i] = rest[i - 1];
    }
    return least_sum;
}

/* The fewest even radices of a length above 1, without large primes. Returns their count. */
static int fewest_radices(int64_t length, int *radix) {
    int count = 1;
    while (even_radices(length, count, 2, radix) == 0)
        count++;
    return count;
}

/* In a power of two, 16 legs lie in one cache set, of 8 ways. Narrow vectors would fetch each of
 * those cache lines twice. */
static void lead_with_eight(int64_t length, wf_radices *radices) {
    *radices = (wf_radices){.radix = {8}};
    radices->count = 1 + fewest_radices(length / 8, radices->radix + 1);
}

bool wf_choose_radices(int64_t length, bool is_narrow, wf_radices *radices) {
    wf_radices large = {0};
    int64_t smooth = 1;
    for (int prime = 2; prime <= WF_LARGEST_RADIX; prime++)
        for (; length % prime == 0; length /= prime) {
            if (prime <= WF_LARGEST_UNROLLED_RADIX)
                smooth *= prime;
            else
                large.radix[large.count++] = prime;
        }
    *radices = (wf_radices){0};
    if (smooth > 1)
        radices->count = fewest_radices(smooth, radices->radix);
    if (is_narrow && radices->count > 1 && radices->radix[0] == 16 && (smooth & (smooth - 1)) == 0)
        lead_with_eight(smooth, radices);
    for (int i = 0; i < large.count; i++)
        radices->radix[radices->count++] = large.radix[i];
    return length == 1;
}

bool wf_suits_rader(int64_t length) {
    for (int64_t factor = 2; factor * factor <= length; factor++)
        if (length % factor == 0)
            return false;
    wf_radices radices;
    return length > 2 && wf_choose_radices(length - 1, false, &radices) &&
           radices.radix[radices.count - 1] <= WF_LARGEST_UNROLLED_RADIX;
}

int64_t wf_padded_length(int64_t least) {
    int64_t power_of_two = 1;
    while (power_of_two < least)
        power_of_two *= 2;
    int64_t best = power_of_two;
    for (int64_t fives = 1; fives < best; fives *= 5)
        for (int64_t odd = fives; odd < best; odd *= 3) {
            int64_t candidate = odd;
            while (candidate < least)
                candidate *= 2;
            best = wf_min(best, candidate);
        }
    return power_of_two - best < best / 16 ? power_of_two : best;
}

int64_t wf_middle_divisor(int64_t length) {
    int64_t divisor = (int64_t)sqrtl((long double)length);
    while (length % divisor != 0)
        divisor--;
    return divisor;
}
