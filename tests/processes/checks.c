/* What the tests of processes share. */
#include "checks.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail_at(const char *file, int line, const char *text) {
    (void)fprintf(stderr, "%s:%d: FAILED: %s\nthe last error was: %s\n", file, line, text,
                  wefft_error_message());
    _exit(EXIT_FAILURE);
}

bool message_has(const char *cause) {
    return strstr(wefft_error_message(), cause);
}

wefft_problem cube(int64_t edge, const char *options) {
    return (wefft_problem){
        .ndim = 3, .shape = {edge, edge, edge}, .type = WEFFT_C128, .options = options};
}

sample open_sample(wefft_plan *plan, int64_t edge) {
    sample arrays = {plan, edge, NULL, NULL};
    CHECK_OK(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_IN), &arrays.in));
    CHECK_OK(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_OUT), &arrays.out));
    load_wave(&arrays, 1);
    return arrays;
}

void close_sample(const sample *arrays) {
    wefft_plan_destroy(arrays->plan);
    wefft_free(arrays->in);
    wefft_free(arrays->out);
}

/* Element i of this rank's dense box. */
static double complex exact_value(const sample *arrays, wefft_side side, int wave, int64_t i) {
    wefft_box box = wefft_plan_box(arrays->plan, side);
    int64_t phase = 0;
    bool is_peak = true;
    for (int d = 0; d < 3; d++) {
        int64_t index = box.start[d] + i / box.stride[d] % box.count[d];
        int64_t frequency = (wave + d) % arrays->edge;
        phase += index * frequency;
        is_peak &= index == frequency;
    }
    double edge = (double)arrays->edge;
    if (side == WEFFT_OUT)
        return is_peak ? edge * edge * edge : 0;
    return cexp(2 * M_PI * I * (double)(phase % arrays->edge) / edge);
}

void load_wave(const sample *arrays, int wave) {
    size_t bytes = wefft_plan_bytes(arrays->plan, WEFFT_IN);
    double complex *values = malloc(bytes + 1);
    CHECK(values);
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        values[i] = exact_value(arrays, WEFFT_IN, wave, (int64_t)i);
    CHECK_OK(wefft_copy(arrays->plan, arrays->in, values, bytes));
    free(values);
}

void check_spectrum(const sample *arrays, int wave) {
    size_t bytes = wefft_plan_bytes(arrays->plan, WEFFT_OUT);
    double complex *values = malloc(bytes + 1);
    CHECK(values);
    CHECK_OK(wefft_copy(arrays->plan, values, arrays->out, bytes));
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        CHECK(cabs(values[i] - exact_value(arrays, WEFFT_OUT, wave, (int64_t)i)) < 1e-8);
    free(values);
}

void check_forward(const sample *arrays, int wave) {
    load_wave(arrays, wave);
    CHECK_OK(wefft_forward(arrays->plan, arrays->in, arrays->out));
    check_spectrum(arrays, wave);
}
