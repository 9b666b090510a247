/* The right answer along one axis, in long double, from the definitions alone. */
#include "reference.h"

#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static int64_t period_of(wefft_kind kind, int64_t length) {
    return has_walls(kind) ? 2 * (length - (kind == WEFFT_DCT1) + (kind == WEFFT_DST1)) : length;
}

axis_map map_of_axis(const wefft_problem *problem, int axis, wefft_direction direction) {
    int64_t length = problem->shape[axis];
    axis_map map = {.kind = kind_of_axis(problem, axis),
                    .direction = direction,
                    .length = length,
                    .modes = problem->modes[axis] ? problem->modes[axis] : length,
                    .scale = 1,
                    .is_orthogonal = problem->norm == WEFFT_NORM_ORTHO};
    map.period = period_of(map.kind, length);
    int64_t points = problem->points[axis] ? problem->points[axis] : length;
    int64_t entries = map.kind == WEFFT_RFFT ? map.modes / 2 + 1 : map.modes;
    bool forward = direction == WEFFT_FORWARD;
    map.from_count = forward ? points : entries;
    map.to_count = forward ? entries : points;
    if (map.kind == WEFFT_NONE)
        return map;
    if (map.is_orthogonal)
        map.scale = 1 / sqrtl((long double)map.period);
    if (problem->norm == (forward ? WEFFT_NORM_FORWARD : WEFFT_NORM_BACKWARD))
        map.scale = 1 / (long double)map.period;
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
        roots[k] =
            direct ? cexpl(I * (step * (long double)k)) : multiplied(roots[k - fine], roots[fine]);
    }
    return roots;
}

/* The sums of line[j] exp(sign 2 pi i j k / period), over j and for k below the two counts. */
typedef struct {
    int64_t period, from_count, to_count;
    int sign;
    const exact *roots; /* of that period and sign */
} series;

static exact direct_sum(const series *wanted, const exact *line, int64_t frequency) {
    exact sum = 0;
    for (int64_t j = 0, power = 0; j < wanted->from_count; j++) {
        sum += multiplied(line[j], wanted->roots[power]);
        power += frequency;
        power -= power >= wanted->period ? wanted->period : 0;
    }
    return sum;
}

/* A transform of a power of two that leaves its result in bit-reversed order. */
static void split_down(exact *values, int64_t count, const exact *roots, int64_t step) {
    int64_t half = count / 2;
    for (int64_t j = 0; j < half; j++) {
        exact low = values[j], high = values[j + half];
        values[j] = low + high;
        values[j + half] = multiplied(low - high, roots[j * step]);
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
        exact low = values[j], high = multiplied(values[j + half], conjl(roots[j * step]));
        values[j] = low + high;
        values[j + half] = low - high;
    }
}

/* The sums as a convolution, by 2jk = j^2 + k^2 - (k - j)^2. */
static void chirp_sums(const series *map, const exact *line, exact *sums) {
    int64_t order = 2 * map->period, size = 2;
    while (size < map->from_count + map->to_count - 1)
        size *= 2;
    exact *chirp = roots_of_unity(order, order, map->sign);
    exact *roots = roots_of_unity(size, size / 2, -1);
    exact *signal = allocate((size_t)size, sizeof *signal);
    exact *filter = allocate((size_t)size, sizeof *filter);
    for (int64_t j = 0; j < map->from_count; j++)
        signal[j] = multiplied(line[j], chirp[j * j % order]);
    for (int64_t j = 1 - map->from_count; j < map->to_count; j++)
        filter[(j + size) % size] = conjl(chirp[j * j % order]);
    split_down(signal, size, roots, 1);
    split_down(filter, size, roots, 1);
    for (int64_t j = 0; j < size; j++)
        signal[j] = multiplied(signal[j], filter[j]);
    merge_up(signal, size, roots, 1);
    for (int64_t k = 0; k < map->to_count; k++)
        sums[k] = multiplied(signal[k], chirp[k * k % order]) / (long double)size;
    free(chirp);
    free(roots);
    free(signal);
    free(filter);
}

static void fourier_sums(const series *wanted, const exact *line, exact *sums) {
    if (wanted->period <= LONGEST_DIRECT_SUM) {
        for (int64_t k = 0; k < wanted->to_count; k++)
            sums[k] = direct_sum(wanted, line, k);
        return;
    }
    chirp_sums(wanted, line, sums);
    long double total = 0;
    for (int64_t j = 0; j < wanted->from_count; j++)
        total += fabsl(creall(line[j])) + fabsl(cimagl(line[j]));
    for (int64_t k = 1; k < wanted->to_count; k += wanted->to_count / 3 + 1) {
        exact sum = direct_sum(wanted, line, k);
        expect(cabsl(sum - sums[k]) <= 2e-18L * total, "the reference's two methods differ by %Lg",
               cabsl(sum - sums[k]));
    }
}

/* Where a spectrum's entry lies in the full one; -1 for the unpaired mode of a pruned axis. */
static int64_t frequency_of(const axis_map *map, int64_t entry) {
    if (2 * entry == map->modes && map->modes < map->length)
        return -1;
    return 2 * entry > map->modes ? entry - map->modes + map->length : entry;
}

/* A half spectrum's entry stands for its mirror image too, unless it is its own. The real part,
 * taken at the end, then drops what no real field could have made, as scipy.fft.irfftn does. */
static long double weight_of_entry(const axis_map *map, int64_t entry) {
    return map->kind == WEFFT_RFFT && entry != 0 && 2 * entry != map->length ? 2 : 1;
}

/* Replaces a line, which like `spare` has room for the axis's length. */
static void fourier_line(const axis_map *map, const exact *roots, exact *line, exact *spare) {
    int64_t full = map->kind == WEFFT_RFFT ? map->modes / 2 + 1 : map->length;
    if (map->direction == WEFFT_FORWARD) {
        fourier_sums(&(series){map->period, map->from_count, full, -1, roots}, line, spare);
        for (int64_t k = 0; k < map->to_count; k++)
            line[k] = frequency_of(map, k) < 0 ? 0 : spare[frequency_of(map, k)];
        return;
    }
    memset(spare, 0, (size_t)full * sizeof *spare);
    for (int64_t k = 0; k < map->from_count; k++)
        if (frequency_of(map, k) >= 0)
            spare[frequency_of(map, k)] = line[k] * weight_of_entry(map, k);
    fourier_sums(&(series){map->period, full, map->to_count, 1, roots}, spare, line);
}

/* The cosine plus the sine is a mix of the sums for frequencies k and -k, of either sign. */
static void hartley_line(const axis_map *map, const exact *roots, exact *line, exact *spare) {
    int sign = map->direction == WEFFT_FORWARD ? -1 : 1;
    int64_t n = map->length;
    fourier_sums(&(series){n, map->from_count, n, sign, roots}, line, spare);
    for (int64_t k = 0; k < map->to_count; k++)
        line[k] = ((1 - sign * I) * spare[k] + (1 + sign * I) * spare[(n - k) % n]) / 2;
}

/* Every cosine and sine kind is 2 sum_j x[j] cos or sin(2 pi (j + a/2) (k + b/2) / period), where a
 * point on a wall counts half. These are a and b; the backward direction swaps them. */
static const int half_steps[][2] = {
    [WEFFT_DCT1] = {0, 0}, [WEFFT_DCT2] = {1, 0}, [WEFFT_DCT3] = {0, 1}, [WEFFT_DCT4] = {1, 1},
    [WEFFT_DST1] = {2, 2}, [WEFFT_DST2] = {1, 2}, [WEFFT_DST3] = {2, 1}, [WEFFT_DST4] = {1, 1}};

static bool is_on_wall(const axis_map *map, int64_t index, int64_t shift) {
    return (2 * index + shift) % map->period == 0;
}

static exact turned(exact value, exact root, int sign) {
    return multiplied(value, sign > 0 ? root : conjl(root));
}

/* Adds a long line's cosine or sine sums, as two Fourier series. */
static void long_wall_sums(const axis_map *map, const exact *roots, int64_t a, int64_t b,
                           const exact *line, exact *sums) {
    exact *shifted = allocate((size_t)map->length, sizeof *shifted);
    exact *part = allocate((size_t)map->length, sizeof *part);
    for (int sign = -1; sign <= 1; sign += 2) {
        exact *own_roots = roots_of_unity(map->period, map->period, sign);
        for (int64_t j = 0; j < map->from_count; j++)
            shifted[j] = turned(line[j], roots[2 * j * b], sign);
        fourier_sums(&(series){map->period, map->from_count, map->to_count, sign, own_roots},
                     shifted, part);
        exact share = map->kind >= WEFFT_DST1 ? -I * (0.5L * sign) : 0.5L;
        for (int64_t k = 0; k < map->to_count; k++)
            sums[k] += share * turned(part[k], roots[a * (2 * k + b)], sign);
        free(own_roots);
    }
    free(shifted);
    free(part);
}

static exact direct_wall_sum(const axis_map *map, const exact *roots, int64_t a, int64_t frequency,
                             const exact *line) {
    int64_t order = 4 * map->period, step = 2 * frequency % order;
    exact sum = 0;
    for (int64_t j = 0, power = a * frequency % order; j < map->from_count; j++) {
        sum += line[j] * (map->kind >= WEFFT_DST1 ? cimagl(roots[power]) : creall(roots[power]));
        power += step;
        power -= power >= order ? order : 0;
    }
    return sum;
}

/* The roots are of four times the period. */
static void wall_line(const axis_map *map, const exact *roots, exact *line, exact *spare) {
    bool forward = map->direction == WEFFT_FORWARD;
    int64_t a = half_steps[map->kind][!forward], b = half_steps[map->kind][forward];
    long double on_wall = map->is_orthogonal ? sqrtl(2) : 1;
    for (int64_t j = 0; j < map->from_count; j++)
        line[j] *= is_on_wall(map, j, a) ? on_wall : 2;
    memset(spare, 0, (size_t)map->to_count * sizeof *spare);
    bool is_long = map->period > LONGEST_DIRECT_SUM;
    if (is_long)
        long_wall_sums(map, roots, a, b, line, spare);
    for (int64_t k = 0; k < map->to_count && !is_long; k++)
        spare[k] = direct_wall_sum(map, roots, a, 2 * k + b, line);
    for (int64_t k = 0; k < map->to_count; k++)
        line[k] = spare[k] / (is_on_wall(map, k, b) ? on_wall : 1);
}

void apply_map(const axis_map *map, int64_t outer, int64_t inner, const exact *from, exact *to) {
    bool walls = has_walls(map->kind);
    int64_t order = walls ? 4 * map->period : map->period;
    exact *roots = roots_of_unity(order, order, !walls && map->direction == WEFFT_FORWARD ? -1 : 1);
    exact *line = allocate((size_t)map->length, sizeof *line);
    exact *spare = allocate((size_t)map->length, sizeof *spare);
    for (int64_t number = 0; number < outer * inner; number++) {
        const exact *source = from + number / inner * map->from_count * inner + number % inner;
        exact *target = to + number / inner * map->to_count * inner + number % inner;
        for (int64_t j = 0; j < map->from_count; j++)
            line[j] = source[j * inner];
        if (map->kind == WEFFT_DHT)
            hartley_line(map, roots, line, spare);
        else if (map->kind != WEFFT_NONE)
            (walls ? wall_line : fourier_line)(map, roots, line, spare);
        for (int64_t k = 0; k < map->to_count; k++)
            target[k * inner] = map->scale * line[k];
    }
    free(roots);
    free(line);
    free(spare);
}
