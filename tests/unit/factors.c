/* How lengths are cut into radices, and the roots of unity. */
#include "host/plan_1d/factors.h"
#include "core/roots.h"

#include "unit.h"

#include <math.h>

static int64_t largest_prime_factor(int64_t number) {
    int64_t largest = 1;
    for (int64_t factor = 2; number > 1; factor++)
        for (; number % factor == 0; number /= factor)
            largest = factor;
    return largest;
}

static void radices_multiply_to_the_length(void **state) {
    (void)state;
    for (int64_t both = 2; both <= 2 * 8192 + 1; both++) {
        int64_t length = both / 2;
        wf_radices radices;
        bool is_cut = wf_choose_radices(length, both % 2, &radices);
        assert_int_equal(is_cut, largest_prime_factor(length) <= WF_LARGEST_RADIX);
        int64_t product = 1;
        for (int i = 0; i < radices.count; i++)
            product *= radices.radix[i];
        assert_true(!is_cut || product == length);
    }
}

static void radices_are_few_and_even(void **state) {
    (void)state;
    static const struct {
        int length, radix[4];
        bool is_narrow;
    } cases[] = {{256, {16, 16}, false}, {512, {8, 8, 8}, false},    {130, {10, 13}, false},
                 {34, {2, 17}, false},   {360, {5, 8, 9}, false},    {132, {11, 12}, false},
                 {256, {8, 4, 8}, true}, {4096, {8, 8, 8, 8}, true}, {16, {16}, true},
                 {240, {15, 16}, true}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        wf_radices radices;
        assert_true(wf_choose_radices(cases[i].length, cases[i].is_narrow, &radices));
        assert_memory_equal(radices.radix, cases[i].radix, sizeof cases[i].radix);
    }
}

static void rader_takes_primes_after_smooth_lengths(void **state) {
    (void)state;
    for (int64_t length = WF_LARGEST_RADIX + 1; length <= 8192; length++)
        assert_int_equal(wf_suits_rader(length),
                         largest_prime_factor(length) == length &&
                             largest_prime_factor(length - 1) <= WF_LARGEST_EXACT_FACTOR);
}

static void padded_lengths_are_smooth_and_near(void **state) {
    (void)state;
    for (int64_t least = 100; least < 3000000; least += least / 7) {
        int64_t padded = wf_padded_length(least);
        assert_in_range(padded, least, least + least / 5);
        assert_in_range(largest_prime_factor(padded), 2, 5);
    }
}

static void roots_are_right_to_double_precision(void **state) {
    (void)state;
    enum { ORDER = 4 * 1009 };
    wf_roots roots;
    assert_int_equal(wf_roots_make(ORDER, &roots), WEFFT_OK);
    for (int64_t power = 0; power < 2L * ORDER; power++) {
        long double angle = -2 * acosl(-1) * (long double)(power % ORDER) / ORDER;
        wf_exact root = wf_root(&roots, power);
        assert_true(hypotl(root.re - cosl(angle), root.im - sinl(angle)) < 1e-17L);
    }
    wf_roots_free(&roots);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(radices_multiply_to_the_length),
                                       cmocka_unit_test(radices_are_few_and_even),
                                       cmocka_unit_test(rader_takes_primes_after_smooth_lengths),
                                       cmocka_unit_test(padded_lengths_are_smooth_and_near),
                                       cmocka_unit_test(roots_are_right_to_double_precision)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
