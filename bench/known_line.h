/* One wave on a long line, and its spectrum, each element in closed form.
 *
 * The known field would need a table as long as the line, and seconds to fill it. This wave's
 * frequency lies halfway between two of the grid's, so it leaks into every mode. NVRTC compiles
 * this file too, after known_field_values.h. */
#ifndef BENCH_KNOWN_LINE_H
#define BENCH_KNOWN_LINE_H

#ifndef __cplusplus
#include "known_field_values.h"

#include <math.h>
#endif

/* A real field is the wave's real part. */
typedef struct {
    long long length, start, count, stride;
    bool single, real_field, is_spectrum;
    double scale;
} known_line;

/* The angle of so many half turns over `length`, within half a turn of zero. */
static inline double known_angle(long long half_turns, long long length) {
    half_turns %= 2 * length;
    half_turns += half_turns > length ? -2 * length : half_turns < -length ? 2 * length : 0;
    return 3.14159265358979323846 * (double)half_turns / (double)length;
}

/* The sum over the line of a wave with an odd number of half turns: a geometric series. */
static inline known_factor known_series(long long half_turns, long long length) {
    known_factor sum = {1, 1 / tan(known_angle(half_turns, length) / 2)};
    return sum;
}

static inline known_factor known_line_value(const known_line *line, long long index) {
    long long length = line->length, half_turns = length / 23 * 14 + 1;
    known_factor amplitude = {0.6 * line->scale, 0.8 * line->scale};
    if (!line->is_spectrum) {
        double angle = known_angle(half_turns * index, length);
        known_factor wave = {cos(angle), sin(angle)};
        return known_product(amplitude, wave);
    }
    known_factor value = known_product(amplitude, known_series(half_turns - 2 * index, length));
    if (line->real_field) {
        known_factor image = known_product(amplitude, known_series(half_turns + 2 * index, length));
        value.re = (value.re + image.re) / 2;
        value.im = (value.im - image.im) / 2;
    }
    return value;
}

/* Visits the box's element `i`, and adds to the sums. */
static inline known_sums known_line_visit(const known_line *line, long long i, void *memory,
                                          bool writes, known_sums sums) {
    known_factor wanted = known_line_value(line, line->start + i);
    long long parts = line->real_field && !line->is_spectrum ? 1 : 2;
    for (long long part = 0; part < parts; part++) {
        double scalar = part ? wanted.im : wanted.re;
        sums.error += known_visit_scalar(memory, parts * i * line->stride + part, scalar,
                                         line->single, writes);
        sums.norm += scalar * scalar;
    }
    return sums;
}

#endif
