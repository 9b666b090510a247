/* How the host's Fourier kernel cuts lengths into radices. */
#include "core/sizes.h"
#include "host/fourier/radices.h"

#include "unit.h"

#include <math.h>

enum { LONGEST = 8192 };

static bool are_coprime(int64_t a, int64_t b) {
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

static void check_radices(int64_t length, int lanes, bool is_narrow) {
    wf_fourier_radices radices = wf_choose_fourier_radices(length, lanes, is_narrow);
    assert_in_range(radices.count, 1, WF_MOST_STAGES);
    for (int i = 0; i < radices.count; i++) {
        int radix = radices.radix[i];
        assert_int_equal(length % radix, 0);
        length /= radix;
        assert_true(radices.is_twiddled[i] ? length > 1 : are_coprime(radix, length));
        assert_true(wf_is_straight_radix(radix) ? !is_narrow || radix <= WF_LARGEST_LEADING_RADIX
                                                : !wf_has_small_factors(radix, radix - 1));
    }
    assert_int_equal(length, 1);
}

static void every_length_has_radices_that_the_kernel_has(void **state) {
    (void)state;
    for (int64_t length = 1; length <= LONGEST; length++)
        if (wf_has_small_factors(length, WF_LARGEST_PRIME_RADIX))
            check_radices(length, 1 << length % 4, length % 4 < 2 + length / 4 % 2);
}

static void short_coprime_factors_need_no_twiddles(void **state) {
    (void)state;
    static const int lengths[] = {36, 42, 45, 60, 63, 70, 105, 210};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        wf_fourier_radices radices = wf_choose_fourier_radices(lengths[i], 8, false);
        assert_int_equal(radices.count, 2);
        assert_false(radices.is_twiddled[0]);
    }
}

static void long_lines_suit_intraline_simd(void **state) {
    (void)state;
    for (int64_t length = 257; length <= LONGEST; length++) {
        if (!wf_has_small_factors(length, 7))
            continue;
        wf_fourier_radices radices = wf_choose_fourier_radices(length, 8, false);
        assert_true(isfinite(wf_intraline_cost(&radices, 8, false)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_has_radices_that_the_kernel_has),
        cmocka_unit_test(short_coprime_factors_need_no_twiddles),
        cmocka_unit_test(long_lines_suit_intraline_simd)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
