/* The right answer along one axis, in long double, from the definitions alone. */
#include "reference.h"

#include "harness.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_DIRECT_SUM = 1024 };

static wefft_kind kind_of_axis(const wefft_problem *problem, int axis) {
    int halved = -1;
    for (int d = 0; d < problem->ndim; d++) {
        if (problem->kind[d] == WEFFT_RFFT)
            return problem->kind[axis];
        if (problem->kind[d] == WEFFT_FFT || problem->kind[d] == WEFFT_UNSET)
            halved = d;
    }
    if (is_real(problem->type) && axis == halved)
        return WEFFT_RFFT;
    return problem->kind[axis] == WEFFT_UNSET ? WEFFT_FFT : problem->kind[axis];
}

axis_map map_of_axis(const wefft_problem *problem, int axis, wefft_direction direction) {
    wefft_kind kind = kind_of_axis(problem, axis);
    int64_t length = problem->shape[axis];
    int64_t modes = kind == WEFFT_RFFT ? length / 2 + 1 : length;
    bool forward = direction == WEFFT_FORWARD;
    axis_map map = {kind, direction, length, forward ? length : modes, forward ? modes : length, 1};
    if (kind == WEFFT_NONE)
        return map;
    if (problem->norm == WEFFT_NORM_ORTHO)
        map.scale = 1 / sqrtl((long double)length);
    if (problem->norm == (forward ? WEFFT_NORM_FORWARD : WEFFT_NORM_BACKWARD))
        map.scale = 1 / (long double)length;
    return map;
}

wefft_type describe_side(const wefft_problem *problem, wefft_side side, int64_t *shape) {
    wefft_type type = problem->type;
    for (int d = 0; d < problem->ndim; d++) {
        axis_map map = map_of_axis(problem, d, WEFFT_FORWARD);
        shape[d] = side == WEFFT_IN ? map.from_count : map.to_count;
        if (side == WEFFT_OUT && map.kind == WEFFT_RFFT)
            type = is_single(type) ? WEFFT_C64 : WEFFT_C128;
    }
    return type;
}

bool is_bare_transpose(const wefft_problem *problem) {
    for (int d = 0; d < problem->ndim; d++)
        if (problem->kind[d] != WEFFT_NONE)
            return false;
    return true;
}

/* exp(sign 2 pi i k / order) for k below `count`. Each is the product of a coarse and a fine root,
 * since long double sines are slow. */
static exact *roots_of_unity(int64_t order, int64_t count, int sign) {
    enum { FINE = 1024 };
    long double step = sign * 2 * acosl(-1) / (long double)order;
    exact *roots = allocate((size_t)count, sizeof *roots);
    for (int64_t k = 0; k < count; k++) {
        int64_t fine = k % FINE;
        bool direct = k < FINE || fine == 0;
        roots[k] = direct ? cexpl(I * (step * (long double)k)) : roots[k - fine] * roots[fine];
    }
    return roots;
}

static exact direct_sum(const exact *line, int64_t count, const exact *roots, int64_t order,
                        int64_t frequency) {
    exact sum = 0;
    for (int64_t j = 0, power = 0; j < count; j++) {
        sum += line[j] * roots[power];
        power += frequency;
        power -= power >= order ? order : 0;
    }
    return sum;
}

/* A transform of a power of two that leaves its result in bit-reversed order. */
static void split_down(exact *values, int64_t count, const exact *roots, int64_t step) {
    int64_t half = count / 2;
    for (int64_t j = 0; j < half; j++) {
        exact low = values[j], high = values[j + half];
        values[j] = low + high;
        values[j + half] = (low - high) * roots[j * step];
    }
    for (int part = 0; part < 2 && half > 1; part++)
        split_down(values + part * half, half, roots, 2 * step);
}

/* Undoes split_down, but for a factor of `count`. */
static void merge_up(exact *values, int64_t count, const exact *roots, int64_t step) {
    int64_t half = count / 2;
    for (int part = 0; part < 2 && half > 1; part++)
        merge_up(values + part * half, half, roots, 2 * step);
    for (int64_t j = 0; j < half; j++) {
        exact low = values[j], high = values[j + half] * conjl(roots[j * step]);
        values[j] = low + high;
        values[j + half] = low - high;
    }
}

/* The sums as a convolution, by 2jk = j^2 + k^2 - (k - j)^2. */
static void chirp_sums(const axis_map *map, int sign, const exact *line, exact *sums) {
    int64_t order = 2 * map->length, size = 2;
    while (size < map->from_count + map->to_count - 1)
        size *= 2;
    exact *chirp = roots_of_unity(order, order, sign);
    exact *roots = roots_of_unity(size, size / 2, -1);
    exact *signal = allocate((size_t)size, sizeof *signal);
    exact *filter = allocate((size_t)size, sizeof *filter);
    for (int64_t j = 0; j < map->from_count; j++)
        signal[j] = line[j] * chirp[j * j % order];
    for (int64_t j = 1 - map->from_count; j < map->to_count; j++)
        filter[(j + size) % size] = conjl(chirp[j * j % order]);
    split_down(signal, size, roots, 1);
    split_down(filter, size, roots, 1);
    for (int64_t j = 0; j < size; j++)
        signal[j] *= filter[j];
    merge_up(signal, size, roots, 1);
    for (int64_t k = 0; k < map->to_count; k++)
        sums[k] = signal[k] * chirp[k * k % order] / (long double)size;
    free(chirp);
    free(roots);
    free(signal);
    free(filter);
}

static void fourier_sums(const axis_map *map, int sign, const exact *roots, const exact *line,
                         exact *sums) {
    if (map->length <= LONGEST_DIRECT_SUM) {
        for (int64_t k = 0; k < map->to_count; k++)
            sums[k] = direct_sum(line, map->from_count, roots, map->length, k);
        return;
    }
    chirp_sums(map, sign, line, sums);
    for (int64_t k = 1; k < map->to_count; k += map->to_count / 3 + 1) {
        exact sum = direct_sum(line, map->from_count, roots, map->length, k);
        expect(cabsl(sum - sums[k]) <= 1e-18L * (long double)map->length,
               "the reference's two methods differ by %Lg", cabsl(sum - sums[k]));
    }
}

/* A half spectrum's entry stands for its mirror image too, unless it is its own. The real part,
 * taken at the end, then drops what no real field could have made, as scipy.fft.irfftn does. */
static long double weight_of_entry(const axis_map *map, int64_t entry) {
    bool mirrored = map->kind == WEFFT_RFFT && map->direction == WEFFT_BACKWARD && entry != 0 &&
                    2 * entry != map->length;
    return mirrored ? 2 : 1;
}

void apply_map(const axis_map *map, int64_t outer, int64_t inner, const exact *from, exact *to) {
    int sign = map->direction == WEFFT_FORWARD ? -1 : 1;
    exact *roots = roots_of_unity(map->length, map->length, sign);
    exact *line = allocate((size_t)map->from_count, sizeof *line);
    exact *sums = allocate((size_t)map->to_count, sizeof *sums);
    for (int64_t number = 0; number < outer * inner; number++) {
        const exact *source = from + number / inner * map->from_count * inner + number % inner;
        exact *target = to + number / inner * map->to_count * inner + number % inner;
        for (int64_t j = 0; j < map->from_count; j++)
            line[j] = source[j * inner] * weight_of_entry(map, j);
        if (map->kind != WEFFT_NONE)
            fourier_sums(map, sign, roots, line, sums);
        for (int64_t k = 0; k < map->to_count; k++)
            target[k * inner] = map->scale * (map->kind == WEFFT_NONE ? line[k] : sums[k]);
    }
    free(roots);
    free(line);
    free(sums);
}
