/* One butterfly, from its legs and back to them. The file that includes this has defined `legs`,
 * and `take`, `give` and `pass_moment` for them. There is a moment for each take and each give. */
#ifndef WF_HOST_KERNEL_ONE_BUTTERFLY_H
#define WF_HOST_KERNEL_ONE_BUTTERFLY_H

#include "host/kernel/butterflies.h"
#include "host/plan_1d/factors.h"

/* For a table of functions radix_2 to radix_16. */
// clang-format off
#define WF_FOR_EACH_RADIX(DO) \
    DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15) DO(16)
// clang-format on
#define WF_RADIX_ENTRY(n) [n] = radix_##n,

/* The legs first, first + step and so on, transformed. They are the `order`th four to be taken. */
WF_INLINE void take_four(legs *at, int first, int step, int order, complex_vector four[4]) {
    WF_UNROLL
    for (int q = 0; q < 4; q++) {
        four[q] = take(at, first + q * step);
        pass_moment(at, 4 * order + q);
    }
    butterfly_4(four);
}

/* Results k and k + radix / 2, which are the `order`th pair to be given. */
WF_INLINE void give_pair(legs *at, complex_vector even, complex_vector odd, int radix, int k,
                         int order) {
    complex_vector plus, minus;
    combine(even, odd, k * 16 / radix, &plus, &minus);
    give(at, k, plus);
    pass_moment(at, radix + 2 * order);
    give(at, k + radix / 2, minus);
    pass_moment(at, radix + 2 * order + 1);
}

/* These fill all registers, so each leg is taken as late and given as early as can be. */
WF_INLINE void radix_8_butterfly(legs *at) {
    complex_vector even[4], odd[4];
    take_four(at, 0, 2, 0, even);
    take_four(at, 1, 2, 1, odd);
    WF_UNROLL
    for (int k = 0; k < 4; k++)
        give_pair(at, even[k], odd[k], 8, k, k);
}

WF_INLINE void radix_16_butterfly(legs *at) {
    complex_vector fours[4][4];
    WF_UNROLL
    for (int q = 0; q < 4; q++)
        take_four(at, q, 4, q, fours[q]);
    WF_UNROLL
    for (int k = 0; k < 4; k++) {
        complex_vector even[2], odd[2];
        combine(fours[0][k], fours[2][k], 2 * k, &even[0], &even[1]);
        combine(fours[1][k], fours[3][k], 2 * k, &odd[0], &odd[1]);
        give_pair(at, even[0], odd[0], 16, k, 2 * k);
        give_pair(at, even[1], odd[1], 16, k + 4, 2 * k + 1);
    }
}

WF_INLINE void other_butterfly(legs *at, int radix, const scalar *roots) {
    complex_vector x[WF_LARGEST_UNROLLED_RADIX];
    WF_UNROLL
    for (int q = 0; q < radix; q++) {
        x[q] = take(at, q);
        pass_moment(at, q);
    }
    butterfly(x, radix, roots);
    WF_UNROLL
    for (int q = 0; q < radix; q++) {
        give(at, q, x[q]);
        pass_moment(at, radix + q);
    }
}

/* Takes all legs before it gives any. */
WF_INLINE void one_butterfly(legs *at, int radix, const scalar *roots) {
    if (radix == 8)
        radix_8_butterfly(at);
    else if (radix == 16)
        radix_16_butterfly(at);
    else
        other_butterfly(at, radix, roots);
}

#endif
