/* The relative L2 error, over every element, against the long double reference. */
#include "chance.h"
#include "groups.h"
#include "trial.h"

static bool has_large_factor(const wefft_problem *problem) {
    bool has_one = false;
    for (int axis = 0; axis < problem->ndim; axis++) {
        int64_t rest = problem->shape[axis] + (problem->kind[axis] == WEFFT_DST1) -
                       (problem->kind[axis] == WEFFT_DCT1);
        for (int factor = 2; factor <= 13; factor++)
            while (rest % factor == 0)
                rest /= factor;
        has_one |= rest > 1;
    }
    return has_one;
}

/* The larger of the two directions', on rank 0. */
static double error_of(wefft_problem problem) {
    int ranks = problem.ndim > 1 ? size_of(MPI_COMM_WORLD) : 1;
    outcome found = check_trial(&(trial){.problem = problem, .ranks = ranks});
    double forward = found.results[RUN_FORWARD].error;
    double backward = found.results[RUN_BACKWARD].error;
    note("  %-18s forward %.2e, backward %.2e %s", problem_as_text(&problem).characters, forward,
         backward, problem.options ? problem.options : "");
    return forward > backward ? forward : backward;
}

/* On a GPU, a prime factor above 13 allows cuFFT's error, if that is beyond the limit. */
static void check_error(wefft_problem problem) {
    if (!case_is_due())
        return;
    double error = error_of(problem), limit = is_single(problem.type) ? 5e-7 : 1e-15;
    MPI_Bcast(&error, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (error > limit && settings.platform == WEFFT_CUDA && has_large_factor(&problem)) {
        problem.options = "engine=cufft";
        limit = error_of(problem);
    }
    if (rank_in(MPI_COMM_WORLD) == 0)
        expect(error <= limit, "the error is above %g", limit);
}

static void check_accuracy(int ndim, int64_t length) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        check_error((wefft_problem){.ndim = ndim, .shape = {length, length, length}, .type = type});
}

static void power_of_two_cube(void) {
    check_accuracy(3, 256);
}

static void prime_cube(void) {
    check_accuracy(3, 251);
    /* Bluestein's method, where 251 takes Rader's. On the host this would only add time. */
    if (settings.platform == WEFFT_CUDA)
        check_accuracy(3, 239);
}

static void prime_lines(void) {
    static const int primes[] = {251, 1009, 10007, 65537};
    for (int i = 0; i < LENGTH(primes); i++)
        check_accuracy(1, primes[i]);
}

/* These primes fill each padded length that is a power of two, which is the worst case. */
static void every_padded_length(void) {
    static const int primes[] = {509, 1021, 2039, 4093, 8191, 16381, 32749, 65521, 131071, 262139};
    if (settings.platform != WEFFT_CUDA) {
        skip_test("it is about a GPU's kernels");
        return;
    }
    for (int i = 0; i < LENGTH(primes); i++)
        check_accuracy(1, primes[i]);
    check_accuracy(2, 2039);
}

/* Bluestein's method on each axis in turn, halved or not, with an odd and an even length. */
static void prime_factors_in_any_layout(void) {
    for (int number = 0; number < 48; number++) {
        chance source = chance_for((uint64_t)number, 0);
        int axis = number % 3;
        trial box = {
            .problem = {.ndim = 3, .shape = {5, 6, 7}, .type = (wefft_type)(number / 3 % 4)},
            .seed = (uint64_t)number};
        box.problem.shape[axis] = number / 12 % 2 ? 2 * 137 : 131;
        box.problem.norm = (wefft_norm)draw_between(&source, 0, 3);
        box.problem.in_place = one_in(&source, 4);
        box.ranks = draw_between(&source, 1, 2);
        box.unaligned = one_in(&source, 3);
        for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT && number >= 24; side++)
            box.boxes[side] = (box_style)draw_between(&source, BOXES_DEFAULT, BOXES_CUTS);
        if (case_is_due())
            check_trial(&box);
    }
}

/* A method that sums its way along the line would lose digits on the long ones. */
static void wall_kinds(void) {
    for (wefft_kind kind = WEFFT_DCT1; kind <= WEFFT_DHT; kind++) {
        wefft_type type = kind % 2 ? WEFFT_F32 : WEFFT_F64;
        check_error((wefft_problem){.ndim = 3, .shape = {64, 61, 63}, .kind = {kind, kind, kind}});
        check_error((wefft_problem){.ndim = 1, .shape = {16384}, .type = type, .kind = {kind}});
        check_error((wefft_problem){.ndim = 1, .shape = {10007}, .type = !type, .kind = {kind}});
    }
}

static void modes_and_points(void) {
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++) {
        check_error(
            (wefft_problem){.ndim = 3, .shape = {96, 96, 96}, .type = type, .modes = {64, 64, 64}});
        check_error((wefft_problem){
            .ndim = 1, .shape = {10007}, .type = type, .points = {5000}, .modes = {6000}});
    }
}

const test accuracy_tests[] = {{"power_of_two_cube", power_of_two_cube},
                               {"prime_cube", prime_cube},
                               {"prime_lines", prime_lines},
                               {"every_padded_length", every_padded_length},
                               {"prime_factors_in_any_layout", prime_factors_in_any_layout},
                               {"wall_kinds", wall_kinds},
                               {"modes_and_points", modes_and_points},
                               {0}};
