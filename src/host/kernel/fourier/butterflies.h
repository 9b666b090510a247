/* Forward transforms of a few interleaved vectors, in place and in natural order. With a constant
 * radix they unroll into straight code on registers.
 *
 * Multiplying by i takes a shuffle. So a butterfly first finds the sums with cosines and those with
 * sines, as if its legs were real. Only the last step joins them, with one shuffle for two results.
 */
#ifndef WF_HOST_KERNEL_FOURIER_BUTTERFLIES_H
#define WF_HOST_KERNEL_FOURIER_BUTTERFLIES_H

#include "host/fourier/radices.h"
#include "host/kernel/fourier/interleaved.h"

/* cosines - i f sines and cosines + i f sines, where `factor` is f times signs(). */
WF_INLINE void join_sums(vector cosines, vector sines, vector factor, vector *minus, vector *plus) {
    vector swapped = swap_parts(sines);
    *minus = multiply_add(swapped, factor, cosines);
    *plus = negated_multiply_add(swapped, factor, cosines);
}

/* The sums of `size` legs lie in as many vectors: frequency k has its cosines' at k, and its sines'
 * at size - k. This merges those of the even and of the odd legs, which lie one after the other.
 * The larger part of each root is factored out, so a twiddled butterfly takes six multiply-adds. */
WF_INLINE void merge_sums(vector *x, int size) {
    static const scalar cosine[] = {1, (scalar)0.980785280403230449126182236134239037L,
                                    (scalar)0.923879532511286756128183189396788287L,
                                    (scalar)0.831469612302545237078788377617905757L,
                                    (scalar)0.707106781186547524400844362104849039L};
    static const scalar tangent[] = {0, (scalar)0.198912367379658006911597622644676229L,
                                     (scalar)0.414213562373095048801688724209698079L,
                                     (scalar)0.668178637919298919997757686523080762L, 1};
    int half = size / 2;
    vector sum = x[0] + x[half];
    x[half] = x[0] - x[half];
    x[0] = sum;
    WF_UNROLL_LEGS
    for (int k = 1; k < size / 4; k++) {
        int angle = k * 32 / size, least = angle <= 4 ? angle : 8 - angle;
        vector even_c = x[k], even_s = x[half - k], odd_c = x[half + k], odd_s = x[size - k];
        vector slope = splat(tangent[least]), factor = splat(cosine[least]);
        vector c = odd_c - odd_s, s = odd_s + odd_c;
        if (angle < 4) {
            c = negated_multiply_add(odd_s, slope, odd_c);
            s = multiply_add(odd_c, slope, odd_s);
        } else if (angle > 4) {
            c = multiply_sub(odd_c, slope, odd_s);
            s = multiply_add(odd_s, slope, odd_c);
        }
        x[k] = multiply_add(c, factor, even_c);
        x[half - k] = negated_multiply_add(c, factor, even_c);
        x[size - k] = multiply_add(s, factor, even_s);
        x[half + k] = multiply_sub(s, factor, even_s);
    }
}

/* Of the legs x[0], x[step] and so on. */
#define SUMS_OF(size, half)                                                                        \
    WF_INLINE void sums_of_##size(const vector *x, int step, vector *sums) {                       \
        sums_of_##half(x, 2 * step, sums);                                                         \
        sums_of_##half(x + step, 2 * step, sums + (half));                                         \
        merge_sums(sums, size);                                                                    \
    }

WF_INLINE void sums_of_1(const vector *x, int step, vector *sums) {
    (void)step;
    sums[0] = x[0];
}

SUMS_OF(2, 1)
SUMS_OF(4, 2)
SUMS_OF(8, 4)
SUMS_OF(16, 8)
SUMS_OF(32, 16)

WF_INLINE void power_of_two_butterfly(vector *x, int radix) {
    vector sums[32];
    if (radix == 1)
        return;
    if (radix == 2)
        sums_of_2(x, 1, sums);
    else if (radix == 4)
        sums_of_4(x, 1, sums);
    else if (radix == 8)
        sums_of_8(x, 1, sums);
    else if (radix == 16)
        sums_of_16(x, 1, sums);
    else
        sums_of_32(x, 1, sums);
    x[0] = sums[0];
    x[radix / 2] = sums[radix / 2];
    WF_UNROLL_LEGS
    for (int k = 1; k < radix / 2; k++)
        join_sums(sums[k], sums[radix - k], signs(), &x[k], &x[radix - k]);
}

/* The roots of a wf_fourier_stage, in all lanes. Each odd factor's first sine has signs(). */
typedef struct {
    vector cosine, sine;
} root;

enum { MOST_ROOTS = 7 };

/* Legs j and radix - j share a cosine and a sine, which halves the products. The sines' sum begins
 * with the leg that has the largest, which is factored out. */
WF_INLINE void odd_butterfly(vector *x, int radix, const root *roots) {
    int half = radix / 2, largest = (radix + 1) / 4;
    vector first = x[0], sums[MOST_ROOTS], differences[MOST_ROOTS];
    WF_UNROLL_LEGS
    for (int j = 1; j <= half; j++) {
        sums[j] = x[j] + x[radix - j];
        differences[j] = x[j] - x[radix - j];
        x[0] += sums[j];
    }
    WF_UNROLL_LEGS
    for (int k = 1; k <= half; k++) {
        int lead = 0;
        WF_UNROLL_LEGS
        for (int j = 1; j <= half; j++)
            lead = j * k % radix == largest || j * k % radix == radix - largest ? j : lead;
        bool is_negated = lead * k % radix > half;
        vector cosines = first, sines = lead ? differences[lead] : splat(0);
        WF_UNROLL_LEGS
        for (int j = 1; j <= half; j++) {
            int power = j * k % radix;
            const root *w = &roots[power > half ? radix - power : power];
            cosines = multiply_add(sums[j], power > 0 ? w->cosine : splat(1), cosines);
            if (j != lead && power > 0)
                sines = (power > half) == is_negated
                            ? multiply_add(differences[j], w->sine, sines)
                            : negated_multiply_add(differences[j], w->sine, sines);
        }
        join_sums(cosines, sines, roots->sine, &x[is_negated ? radix - k : k],
                  &x[is_negated ? k : radix - k]);
    }
}

typedef struct {
    root small[MOST_ROOTS], large[MOST_ROOTS];
    const scalar *twiddles;
} radix_roots;

/* Returns the rest of the table. */
WF_INLINE const scalar *load_factor_roots(const scalar *table, int factor, root *roots) {
    WF_UNROLL_LEGS
    for (int k = 0; k <= factor / 2; k++, table += 2)
        roots[k] = (root){splat(table[0]), splat(table[1])};
    roots->sine *= signs();
    return table;
}

WF_INLINE void load_roots(const scalar *table, int radix, radix_roots *roots) {
    wf_radix_factors of = wf_factors_of_radix(radix);
    table = load_factor_roots(table, of.small, roots->small);
    roots->twiddles = load_factor_roots(table, of.large, roots->large);
}

/* Good's index map leaves no twiddles between coprime factors. */
WF_INLINE void odd_part_butterfly(vector *x, int small, int large, const radix_roots *roots) {
    bool is_twiddled = large % small == 0;
    vector grid[5][13];
    WF_UNROLL_LEGS
    for (int i = 0; i < small; i++) {
        WF_UNROLL_LEGS
        for (int j = 0; j < large; j++)
            grid[i][j] = x[(j * small + (is_twiddled ? i : i * large)) % (small * large)];
        odd_butterfly(grid[i], large, roots->large);
    }
    WF_UNROLL_LEGS
    for (int64_t j = 0; j < large; j++) {
        vector column[5];
        WF_UNROLL_LEGS
        for (int i = 0; i < small; i++)
            column[i] = is_twiddled && i * j > 0
                            ? times_number(grid[i][j], &roots->twiddles[2 * j * i])
                            : grid[i][j];
        odd_butterfly(column, small, roots->small);
        WF_UNROLL_LEGS
        for (int64_t i = 0; i < small; i++)
            x[j + i * large] = column[is_twiddled ? i : (j + i * large) % small];
    }
}

WF_INLINE void butterfly(vector *x, int radix, const radix_roots *roots) {
    wf_radix_factors of = wf_factors_of_radix(radix);
    int even = of.even, odd = radix / even;
    if (odd == 1) {
        power_of_two_butterfly(x, radix);
        return;
    }
    vector grid[WF_LARGEST_STRAIGHT_RADIX];
    WF_UNROLL_LEGS
    for (int64_t i = 0; i < even; i++) {
        WF_UNROLL_LEGS
        for (int64_t j = 0; j < odd; j++)
            grid[i * odd + j] = x[(i * odd + j * even) % radix];
        odd_part_butterfly(grid + i * odd, of.small, of.large, roots);
    }
    WF_UNROLL_LEGS
    for (int j = 0; j < odd; j++) {
        vector column[16];
        WF_UNROLL_LEGS
        for (int i = 0; i < even; i++)
            column[i] = grid[i * odd + j];
        power_of_two_butterfly(column, even);
        WF_UNROLL_LEGS
        for (int i = 0; i < even; i++)
            x[j + i * odd] = column[(j + i * odd) % even];
    }
}

#endif
