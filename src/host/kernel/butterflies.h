/* Forward transforms of a few entries, in place and in natural order. With a constant radix they
 * unroll into straight code on registers. */
#ifndef WF_HOST_KERNEL_BUTTERFLIES_H
#define WF_HOST_KERNEL_BUTTERFLIES_H

#include "host/kernel/vector.h"

/* a - i b and a + i b. */
WF_INLINE void add_turned(complex_vector a, complex_vector b, complex_vector *minus,
                          complex_vector *plus) {
    *minus = (complex_vector){a.re + b.im, a.im - b.re};
    *plus = (complex_vector){a.re - b.im, a.im + b.re};
}

WF_INLINE complex_vector add_scaled(complex_vector sum, complex_vector term, scalar factor) {
    return (complex_vector){multiply_add(term.re, splat(factor), sum.re),
                            multiply_add(term.im, splat(factor), sum.im)};
}

WF_INLINE void butterfly_2(complex_vector *x) {
    complex_vector sum = add(x[0], x[1]);
    x[1] = subtract(x[0], x[1]);
    x[0] = sum;
}

WF_INLINE void butterfly_4(complex_vector *x) {
    complex_vector even_sum = add(x[0], x[2]), even_difference = subtract(x[0], x[2]);
    complex_vector odd_sum = add(x[1], x[3]), odd_difference = subtract(x[1], x[3]);
    x[0] = add(even_sum, odd_sum);
    x[2] = subtract(even_sum, odd_sum);
    add_turned(even_difference, odd_difference, &x[1], &x[3]);
}

/* a + w b and a - w b, where w = exp(-2 pi i sixteenths / 16) and 0 <= sixteenths < 8. The larger
 * part of w is factored out and joins the additions, which saves two operations in eight. */
WF_INLINE void combine(complex_vector a, complex_vector b, int sixteenths, complex_vector *plus,
                       complex_vector *minus) {
    const scalar cosine = (scalar)0.923879532511286756128183189396788287L;
    const scalar tangent = (scalar)0.414213562373095048801688724209698079L;
    const scalar root_half = (scalar)0.707106781186547524400844362104849039L;
    int rest = sixteenths % 4;
    if (sixteenths == 0) {
        *plus = add(a, b);
        *minus = subtract(a, b);
        return;
    }
    if (sixteenths == 4) {
        add_turned(a, b, plus, minus);
        return;
    }
    complex_vector turned = {b.re + b.im, b.im - b.re};
    if (rest == 1)
        turned = (complex_vector){multiply_add(b.im, splat(tangent), b.re),
                                  negated_multiply_add(b.re, splat(tangent), b.im)};
    if (rest == 3)
        turned = (complex_vector){multiply_add(b.re, splat(tangent), b.im),
                                  multiply_sub(b.im, splat(tangent), b.re)};
    vector factor = splat(rest == 2 ? root_half : cosine);
    if (sixteenths < 4) {
        *plus = (complex_vector){multiply_add(turned.re, factor, a.re),
                                 multiply_add(turned.im, factor, a.im)};
        *minus = (complex_vector){negated_multiply_add(turned.re, factor, a.re),
                                  negated_multiply_add(turned.im, factor, a.im)};
        return;
    }
    *plus = (complex_vector){multiply_add(turned.im, factor, a.re),
                             negated_multiply_add(turned.re, factor, a.im)};
    *minus = (complex_vector){negated_multiply_add(turned.im, factor, a.re),
                              multiply_add(turned.re, factor, a.im)};
}

WF_INLINE void butterfly_8(complex_vector *x) {
    complex_vector even[4] = {x[0], x[2], x[4], x[6]};
    complex_vector odd[4] = {x[1], x[3], x[5], x[7]};
    butterfly_4(even);
    butterfly_4(odd);
    WF_UNROLL
    for (int k = 0; k < 4; k++)
        combine(even[k], odd[k], 2 * k, &x[k], &x[k + 4]);
}

/* Entries j and radix - j share a cosine and a sine, which halves the products. Root k of the
 * radix is at roots[2 * k * step]. `sums` and `differences` have room for radix / 2 + 1. */
WF_INLINE void odd_butterfly(complex_vector *x, int radix, const scalar *roots, int64_t step,
                             complex_vector *sums, complex_vector *differences) {
    complex_vector first = x[0];
    WF_UNROLL
    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = add(x[j], x[radix - j]);
        differences[j] = subtract(x[j], x[radix - j]);
        x[0] = add(x[0], sums[j]);
    }
    WF_UNROLL
    for (int k = 1; k <= radix / 2; k++) {
        const scalar *root = &roots[2 * step * k];
        complex_vector even = add_scaled(first, sums[1], root[0]);
        complex_vector odd = {differences[1].re * splat(root[1]),
                              differences[1].im * splat(root[1])};
        int power = k;
        WF_UNROLL
        for (int j = 2; j <= radix / 2; j++) {
            power += power + k < radix ? k : k - radix;
            even = add_scaled(even, sums[j], roots[2 * step * power]);
            odd = add_scaled(odd, differences[j], roots[2 * step * power + 1]);
        }
        add_turned(even, odd, &x[radix - k], &x[k]);
    }
}

WF_INLINE void prime_power_butterfly(complex_vector *x, int radix, const scalar *roots,
                                     int64_t step) {
    complex_vector sums[8], differences[8];
    if (radix == 2)
        butterfly_2(x);
    else if (radix == 4)
        butterfly_4(x);
    else if (radix == 8)
        butterfly_8(x);
    else
        odd_butterfly(x, radix, roots, step, sums, differences);
}

/* For a radix of two coprime factors, Good's index map leaves no twiddles between them. `roots` are
 * those of the radix's odd part. */
WF_INLINE void coprime_butterfly(complex_vector *x, int small, int large, const scalar *roots) {
    int radix = small * large;
    int odd = radix / (radix & -radix);
    complex_vector grid[4][8];
    WF_UNROLL
    for (int i = 0; i < small; i++) {
        WF_UNROLL
        for (int j = 0; j < large; j++)
            grid[i][j] = x[(i * large + j * small) % radix];
        prime_power_butterfly(grid[i], large, roots, odd / large);
    }
    WF_UNROLL
    for (int j = 0; j < large; j++) {
        complex_vector column[4];
        WF_UNROLL
        for (int i = 0; i < small; i++)
            column[i] = grid[i][j];
        prime_power_butterfly(column, small, roots, odd / small);
        WF_UNROLL
        for (int i = 0; i < small; i++)
            x[j + i * large] = column[(j + i * large) % small];
    }
}

/* Any radix from 2 to 15. */
WF_INLINE void butterfly(complex_vector *x, int radix, const scalar *roots) {
    if (radix == 6 || radix == 10 || radix == 14)
        coprime_butterfly(x, 2, radix / 2, roots);
    else if (radix == 12 || radix == 15)
        coprime_butterfly(x, 3, radix / 3, roots);
    else
        prime_power_butterfly(x, radix, roots, 1);
}

/* The r2c step, on frequencies k and points - k of a real line; see wf_make_real_twiddles. */
WF_INLINE void r2c_pair(complex_vector *low, complex_vector *high, complex_vector twiddle,
                        vector factor) {
    complex_vector even = {low->re + high->re, low->im - high->im};
    complex_vector odd =
        multiply((complex_vector){low->re - high->re, low->im + high->im}, twiddle);
    *high = (complex_vector){multiply_sub(even.re, factor, odd.re),
                             negated_multiply_add(even.im, factor, odd.im)};
    *low = (complex_vector){multiply_add(even.re, factor, odd.re),
                            multiply_add(even.im, factor, odd.im)};
}

#endif
