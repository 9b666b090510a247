/* The relative L2 error, over every element, against the long double reference. */
#include "groups.h"
#include "trial.h"

static void check_accuracy(int ndim, int64_t length) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++) {
        trial cube = {.problem = {.ndim = ndim, .shape = {length, length, length}, .type = type},
                      .ranks = ndim > 1 ? size_of(MPI_COMM_WORLD) : 1};
        if (!case_is_due())
            continue;
        outcome found = check_trial(&cube);
        double forward = found.results[WEFFT_FORWARD].error;
        double backward = found.results[WEFFT_BACKWARD].error;
        double limit = is_single(type) ? 5e-7 : 1e-15;
        note("  %-18s forward %.2e, backward %.2e", problem_as_text(&cube.problem).characters,
             forward, backward);
        if (rank_in(MPI_COMM_WORLD) == 0)
            expect(forward < limit && backward < limit, "the error is not under %g", limit);
    }
}

static void power_of_two_cube(void) {
    check_accuracy(3, 256);
}

static void prime_cube(void) {
    check_accuracy(3, 251);
}

static void prime_lines(void) {
    static const int primes[] = {251, 1009, 10007, 65537};
    for (int i = 0; i < LENGTH(primes); i++)
        check_accuracy(1, primes[i]);
}

const test accuracy_tests[] = {{"power_of_two_cube", power_of_two_cube},
                               {"prime_cube", prime_cube},
                               {"prime_lines", prime_lines},
                               {0}};
