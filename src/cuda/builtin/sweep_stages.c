/* Factors a pass's length, and picks the method for what is left. */
#include "cuda/builtin/sweep_stages.h"

#include "core/roots.h"
#include "core/sizes.h"
#include "cuda/builtin/sweep_variant.h"
#include "platform/line_maps.h"

#include <string.h>

enum { LARGEST_RADIX = 16, LARGEST_PRIME_RADIX = 31, LARGEST_SHARED_RADIX = 97, MOST_PAIRS = 8 };

/* Up to here a rough factor's convolution fits any GPU's tile. A larger one takes the whole line.
 */
enum { LARGEST_ROUGH_STAGE = 1024 };

/* Into `count` falling factors of at most `largest`, each as small as it can be. */
static bool split(int64_t points, int count, int largest, int *factors) {
    if (count == 0)
        return points == 1;
    for (*factors = 1; *factors <= largest; ++*factors)
        if (points % *factors == 0 && split(points / *factors, count - 1, *factors, factors + 1))
            return true;
    return false;
}

static int64_t without_factors(int64_t points, int largest) {
    for (int factor = 2; factor <= largest; factor++)
        while (points % factor == 0)
            points /= factor;
    return points;
}

static int twos_in(int radix) {
    return radix & -radix;
}

/* The fewest stages. The radix with the most twos goes first, which suits the tile's padding. */
static wf_cuda_radices radices_of(int64_t smooth) {
    int64_t primes = without_factors(smooth, LARGEST_RADIX);
    wf_cuda_radices radices = {0};
    while (!split(smooth / primes, radices.count, LARGEST_RADIX, radices.radix))
        radices.count++;
    for (int i = 1; i < radices.count; i++) {
        int radix = radices.radix[i];
        if (twos_in(radix) > twos_in(radices.radix[0])) {
            radices.radix[i] = radices.radix[0];
            radices.radix[0] = radix;
        }
    }
    for (int factor = LARGEST_RADIX + 1; primes > 1; factor++)
        for (; primes % factor == 0; primes /= factor)
            radices.radix[radices.count++] = factor;
    return radices;
}

static bool is_prime(int64_t number) {
    int64_t factor = 2;
    while (factor * factor <= number && number % factor != 0)
        factor++;
    return factor * factor > number;
}

/* Bluestein's, with the least work in all its stages. A power of two has less in each. */
static int64_t padded_length(int64_t points) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15};
    int64_t best = 0, least_work = INT64_MAX;
    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        int64_t length = odd_parts[i];
        while (length < 2 * points - 1)
            length *= 2;
        int64_t work = length * (radices_of(length).count + 2) * (i ? 9 : 8);
        if (work < least_work && (i == 0 || length < best * 2)) {
            best = length;
            least_work = work;
        }
    }
    return best;
}

wf_cuda_stages wf_cuda_stages_of(const wf_pass *pass) {
    wf_cuda_stages stages = {.points = wf_pass_points(pass)};
    stages.rough = without_factors(stages.points, LARGEST_PRIME_RADIX);
    if (stages.rough > LARGEST_ROUGH_STAGE)
        stages.rough = stages.points;
    stages.smooth = radices_of(stages.points / stages.rough);
    if (stages.points == 1)
        stages.smooth = (wf_cuda_radices){1, {1}};
    if (stages.rough == 1)
        return stages;
    if (stages.rough <= LARGEST_SHARED_RADIX) {
        int half = (int)stages.rough / 2;
        memmove(stages.smooth.radix + 1, stages.smooth.radix,
                (size_t)stages.smooth.count++ * sizeof(int));
        stages.smooth.radix[0] = (int)stages.rough;
        stages.prime_pairs = (int)wf_divide_up(half, wf_divide_up(half, MOST_PAIRS));
        stages.rough = 1;
        return stages;
    }
    bool suits_rader = stages.rough <= LARGEST_ROUGH_STAGE && is_prime(stages.rough) &&
                       wf_has_small_factors(stages.rough - 1, WF_LARGEST_EXACT_FACTOR);
    stages.cycle = suits_rader ? stages.rough - 1 : padded_length(stages.rough);
    stages.forward = radices_of(stages.cycle);
    return stages;
}

bool wf_ends_with_couples(const wf_pass *pass, wefft_direction direction) {
    return wf_line_variant_of(pass) == WF_EVEN_REAL_VARIANT &&
           !wf_pass_is_transposed(pass, direction);
}

static int64_t length_of(const wf_cuda_radices *radices) {
    int64_t length = 1;
    for (int i = 0; i < radices->count; i++)
        length *= radices->radix[i];
    return length;
}

/* Takes those of the range from the radices, and then leaves the range counting from their end. */
static wf_cuda_radices take(const wf_cuda_radices *radices, bool reverses, wf_stage_range *range,
                            int64_t *earlier) {
    wf_cuda_radices taken = {0};
    for (int i = 0; i < radices->count && i < range->end; i++) {
        int radix = radices->radix[reverses ? radices->count - 1 - i : i];
        if (i >= range->first)
            taken.radix[taken.count++] = radix;
        else
            *earlier *= radix;
    }
    range->first -= radices->count;
    range->end -= radices->count;
    return taken;
}

wf_kernel_stages wf_kernel_stages_of(const wf_pass *pass, wefft_direction direction,
                                     wf_stage_range range) {
    wf_cuda_stages all = wf_cuda_stages_of(pass);
    int count = all.smooth.count + 2 * all.forward.count;
    int end = count + wf_ends_with_couples(pass, direction);
    range.end = range.end ? range.end : end;
    wf_kernel_stages own = {
        .earlier = 1, .is_first = range.first == 0, .is_last = range.end == end};
    if (range.first == count) {
        own.sublines = all.points / 2 + 1;
        own.span = own.cycle_span = 1;
        return own;
    }
    own.pairs_reals = wf_line_variant_of(pass) == WF_ODD_REAL_VARIANT && all.rough == 1 &&
                      !all.prime_pairs && count > 1 && all.points <= WF_ALWAYS_WHOLE_POINTS;
    own.prime_pairs = own.is_first ? all.prime_pairs : 0;
    own.smooth = take(&all.smooth, false, &range, &own.earlier);
    own.forward = take(&all.forward, false, &range, &own.earlier);
    if (range.first >= 0 && all.rough > 1)
        own.earlier = 1;
    own.backward = take(&all.forward, true, &range, &own.earlier);
    int64_t abreast = length_of(&own.smooth);
    int64_t of_cycle = length_of(own.forward.count ? &own.forward : &own.backward);
    bool shares_cycle = of_cycle > 1 && of_cycle < all.cycle;
    own.cycle_span = abreast * of_cycle;
    own.span = of_cycle == all.cycle ? abreast * all.rough : own.cycle_span;
    own.sublines = (shares_cycle ? all.cycle : all.points) / own.span;
    return own;
}
