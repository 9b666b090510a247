/* The known field: a product of one factor per axis, each a sum of a few waves.
 *
 * The waves' frequencies lie between those of the grid, so each leaks into every mode, by an amount
 * that a geometric series gives exactly. A factor thus costs O(n), where direct sums cost O(n^2).
 * Along an axis that drops modes, backward starts from waves in the spectrum instead. */
#include "known_field.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef long double complex value;

/* A frequency is a count of 1/FINE cycles per period. Odd counts miss the grid's frequencies. */
enum { WAVES = 3, FINE = 16 };

static const double SINGLE_TOLERANCE = 5e-6, DOUBLE_TOLERANCE = 1e-14;

/* Forward takes the first to the second, and backward the third to the fourth. */
typedef enum { INPUT, SPECTRUM, BACKWARD_INPUT, RESULT } stage;

/* One axis. Under a cosine or sine kind, index i of a side lies at i + shift / 2, and the walls at
 * 0 and period / 2. */
typedef struct {
    int number;
    bool real, transformed, has_walls, is_sine, is_orthogonal, drops_modes;
    int64_t period, held[2], shift[2]; /* by wefft_side */
} axis_rules;

typedef struct {
    int64_t frequency;
    value amplitude;
} wave;

/* The exact values over one box. */
typedef struct {
    int ndim;
    bool single, is_complex;
    int64_t count[WEFFT_MAX_DIMS], stride[WEFFT_MAX_DIMS], first[WEFFT_MAX_DIMS];
    int64_t fields, field_stride;
    value *factors;          /* of the box's part of each axis, one axis after another */
    long double error, norm; /* squared, summed over the elements compared */
} exact_box;

static bool is_single(wefft_type type) {
    return type == WEFFT_F32 || type == WEFFT_C64;
}

static uint64_t scramble(uint64_t seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15U;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9U;
    return seed ^ seed >> 31;
}

/* The angle of part/whole of a turn, reduced to [-pi, pi] before any rounding. */
static long double angle(__int128 parts, int64_t whole) {
    int64_t part = (int64_t)(parts % whole);
    if (llabs(part) > whole / 2)
        part += part < 0 ? whole : -whole;
    return 2 * acosl(-1) * (long double)part / (long double)whole;
}

static value turn(__int128 part, int64_t whole) {
    long double radians = angle(part, whole);
    return cosl(radians) + sinl(radians) * I;
}

/* turn(part, whole) - 1, without cancellation. */
static value turn_less_one(__int128 part, int64_t whole) {
    long double half = angle(part, whole) / 2, sine = sinl(half);
    return 2 * sine * (cosl(half) * I - sine);
}

static axis_rules rules_of(const wefft_problem *problem, int axis) {
    static const int64_t shifts[][2] = {
        [WEFFT_DCT1] = {0, 0}, [WEFFT_DCT2] = {1, 0}, [WEFFT_DCT3] = {0, 1}, [WEFFT_DCT4] = {1, 1},
        [WEFFT_DST1] = {2, 2}, [WEFFT_DST2] = {1, 2}, [WEFFT_DST3] = {2, 1}, [WEFFT_DST4] = {1, 1}};
    wefft_kind kind = problem->kind[axis];
    int64_t length = problem->shape[axis];
    int64_t modes = problem->modes[axis] ? problem->modes[axis] : length;
    bool has_walls = kind >= WEFFT_DCT1;
    return (axis_rules){
        .number = axis,
        .real = problem->type == WEFFT_F64 || problem->type == WEFFT_F32,
        .transformed = kind != WEFFT_NONE,
        .has_walls = has_walls,
        .is_sine = kind >= WEFFT_DST1,
        .is_orthogonal = problem->norm == WEFFT_NORM_ORTHO,
        .drops_modes = modes < length,
        .period = has_walls ? 2 * (length + (kind == WEFFT_DST1) - (kind == WEFFT_DCT1)) : length,
        .held = {problem->points[axis] ? problem->points[axis] : length, modes},
        .shift = {shifts[kind][WEFFT_IN], shifts[kind][WEFFT_OUT]}};
}

/* The strongest wave peaks in the part that the other side holds, lest that be mere leakage. */
static wave make_wave(const axis_rules *axis, wefft_side side, int number) {
    uint64_t bits = scramble((uint64_t)axis->number * WAVES + (uint64_t)number);
    int64_t held = axis->held[side == WEFFT_IN ? WEFFT_OUT : WEFFT_IN];
    int64_t band = number == 0 ? FINE / 4 * held : FINE * axis->period;
    value phase = turn((int64_t)(bits >> 40), 1 << 24);
    /* A real amplitude makes a wave over signed frequencies Hermitian. */
    if (side == WEFFT_OUT && !axis->has_walls && axis->real)
        phase = 1;
    return (wave){.frequency = (int64_t)(scramble(bits) % (uint64_t)band) | 1,
                  .amplitude = phase / (number + 1)};
}

static value wave_at(const axis_rules *axis, wave w, int64_t index) {
    return w.amplitude * turn((__int128)w.frequency * index, FINE * axis->period);
}

/* The sum of wave_at(i) * exp(2 pi I * halves / 2 * i / period), for i from 0 to count - 1. */
static value series(const axis_rules *axis, wave w, int64_t halves, int64_t count) {
    int64_t step = w.frequency + FINE / 2 * halves, whole = FINE * axis->period;
    return w.amplitude * turn_less_one((__int128)step * count, whole) / turn_less_one(step, whole);
}

static bool is_on_wall(const axis_rules *axis, wefft_side side, int64_t index) {
    return (2 * index + axis->shift[side]) % axis->period == 0;
}

/* An entry of the cosine or sine transform of a wave that is held on side `from`. */
static value wall_sum(const axis_rules *axis, wave w, wefft_side from, int64_t index) {
    wefft_side to = from == WEFFT_IN ? WEFFT_OUT : WEFFT_IN;
    int64_t halves = 2 * index + axis->shift[to], count = axis->held[from];
    long double wall_weight = axis->is_orthogonal ? sqrtl(0.5L) : 0.5L;
    value sum = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        value part = series(axis, w, sign * halves, count);
        for (int64_t end = 0; end<count; end += count> 1 ? count - 1 : 1)
            if (is_on_wall(axis, from, end))
                part -= (1 - wall_weight) * wave_at(axis, w, end) *
                        turn((__int128)sign * halves * end, 2 * axis->period);
        part *= turn((__int128)sign * halves * axis->shift[from], 4 * axis->period);
        sum += axis->is_sine ? -sign * I * part : part;
    }
    return axis->is_orthogonal && is_on_wall(axis, to, index) ? sum * wall_weight : sum;
}

static value term_at(const axis_rules *axis, wave w, stage when, int64_t at) {
    if (when == INPUT || when == BACKWARD_INPUT)
        return wave_at(axis, w, at);
    if (axis->has_walls)
        return wall_sum(axis, w, when == SPECTRUM ? WEFFT_IN : WEFFT_OUT, at);
    if (when == SPECTRUM)
        return series(axis, w, -2 * at, axis->held[WEFFT_IN]);
    int64_t paired = (axis->held[WEFFT_OUT] - 1) / 2;
    return series(axis, w, 2 * at, 2 * paired + 1) *
           turn(-(__int128)(w.frequency + FINE * at) * paired, FINE * axis->period);
}

/* `at` is a point or a mode, which on a Fourier axis has a sign. In a real field, each wave that is
 * not Hermitian comes with its conjugate. */
static value sum_of_waves(const axis_rules *axis, stage when, int64_t at) {
    wefft_side side = when < BACKWARD_INPUT ? WEFFT_IN : WEFFT_OUT;
    value sum = 0;
    for (int number = 0; number < WAVES; number++) {
        wave w = make_wave(axis, side, number), mirror = {-w.frequency, conjl(w.amplitude)};
        value term = term_at(axis, w, when, at);
        if (axis->real && (when == INPUT || axis->has_walls))
            term += conjl(term);
        else if (axis->real && when == SPECTRUM)
            term += term_at(axis, mirror, when, at);
        sum += term;
    }
    return sum;
}

/* Neither direction is scaled here. */
static value factor_at(const axis_rules *axis, stage when, int64_t index) {
    if (!axis->transformed)
        return sum_of_waves(axis, INPUT, index);
    if (when == RESULT && !axis->drops_modes)
        return (long double)axis->period * sum_of_waves(axis, INPUT, index);
    if (when == INPUT || when == RESULT)
        return sum_of_waves(axis, when, index);
    if (!axis->drops_modes)
        return sum_of_waves(axis, SPECTRUM, index);
    int64_t modes = axis->held[WEFFT_OUT];
    if (axis->has_walls || 2 * index < modes)
        return sum_of_waves(axis, when, index);
    /* Forward writes zero at the unpaired mode, and backward has to ignore it. */
    return when == SPECTRUM && 2 * index == modes ? 0 : sum_of_waves(axis, when, index - modes);
}

/* Returns false if memory runs out. The caller frees exact->factors. */
static bool prepare_box(const wefft_problem *problem, stage when, const wefft_box *box,
                        exact_box *exact) {
    bool dense = true;
    *exact = (exact_box){.ndim = problem->ndim,
                         .single = is_single(problem->type),
                         .fields = problem->batch ? problem->batch : 1};
    int64_t entries = 0;
    for (int axis = 0; axis < problem->ndim; axis++) {
        dense = dense && box->stride[axis] == 0;
        entries += box->count[axis];
    }
    exact->factors = calloc((size_t)entries + 1, sizeof(value));
    if (!exact->factors)
        return false;
    int64_t volume = 1;
    for (int axis = problem->ndim - 1; axis >= 0; axis--) {
        axis_rules rules = rules_of(problem, axis);
        bool is_spectrum = when == SPECTRUM || when == BACKWARD_INPUT;
        exact->is_complex |= !rules.real || (is_spectrum && rules.transformed && !rules.has_walls);
        exact->count[axis] = box->count[axis];
        exact->stride[axis] = dense ? volume : box->stride[axis];
        volume *= box->count[axis];
        entries -= box->count[axis];
        exact->first[axis] = entries;
        for (int64_t i = 0; i < box->count[axis]; i++)
            exact->factors[entries + i] = factor_at(&rules, when, box->start[axis] + i);
    }
    exact->field_stride = box->field_stride ? box->field_stride : volume;
    return true;
}

/* Stores one exact scalar in `to`, or if that is NULL returns the error of the one in `from`. */
static long double visit_scalar(bool single, int64_t at, long double wanted, void *to,
                                const void *from) {
    if (!to)
        return (single ? ((const float *)from)[at] : ((const double *)from)[at]) - wanted;
    if (single)
        ((float *)to)[at] = (float)wanted;
    else
        ((double *)to)[at] = (double)wanted;
    return 0;
}

static void visit_line(exact_box *exact, int64_t offset, value product, void *to,
                       const void *from) {
    int axis = exact->ndim - 1;
    const value *factors = exact->factors + exact->first[axis];
    long double a = creall(product), b = cimagl(product);
    double error = 0, norm = 0;
    for (int64_t i = 0; i < exact->count[axis]; i++, offset += exact->stride[axis]) {
        long double re = a * creall(factors[i]) - b * cimagl(factors[i]);
        double miss =
            (double)visit_scalar(exact->single, offset * (1 + exact->is_complex), re, to, from);
        error += miss * miss;
        norm += (double)re * (double)re;
        if (!exact->is_complex)
            continue;
        long double im = a * cimagl(factors[i]) + b * creall(factors[i]);
        miss = (double)visit_scalar(exact->single, 2 * offset + 1, im, to, from);
        error += miss * miss;
        norm += (double)im * (double)im;
    }
    exact->error += error;
    exact->norm += norm;
}

static void visit(exact_box *exact, int axis, int64_t offset, value product, void *to,
                  const void *from) {
    if (axis + 1 == exact->ndim) {
        visit_line(exact, offset, product, to, from);
        return;
    }
    for (int64_t i = 0; i < exact->count[axis]; i++, offset += exact->stride[axis])
        visit(exact, axis + 1, offset, product * exact->factors[exact->first[axis] + i], to, from);
}

static long double scale(const wefft_problem *problem, stage when) {
    long double gain = 1;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->kind[axis] != WEFFT_NONE)
            gain *= (long double)rules_of(problem, axis).period;
    if (when == INPUT || problem->norm == WEFFT_NORM_NONE)
        return 1;
    if (when == RESULT || problem->norm == WEFFT_NORM_FORWARD)
        return 1 / gain;
    return problem->norm == WEFFT_NORM_ORTHO ? 1 / sqrtl(gain) : 1;
}

/* The fields of a batch are different multiples of the first. */
static void visit_fields(exact_box *exact, long double factor, void *to, const void *from) {
    for (int64_t field = 0; field < exact->fields; field++)
        visit(exact, 0, field * exact->field_stride,
              factor * (1 + (long double)field / (long double)exact->fields), to, from);
}

static bool fill(const wefft_problem *problem, stage when, const wefft_box *box, void *memory) {
    exact_box exact;
    bool ready = prepare_box(problem, when, box, &exact);
    if (ready && memory)
        visit_fields(&exact, scale(problem, when), memory, NULL);
    free(exact.factors);
    return ready;
}

bool known_field_fill(const wefft_problem *problem, const wefft_box *box, void *memory) {
    return fill(problem, INPUT, box, memory);
}

bool known_field_drops_modes(const wefft_problem *problem) {
    for (int axis = 0; axis < problem->ndim; axis++)
        if (rules_of(problem, axis).drops_modes)
            return true;
    return false;
}

bool known_field_fill_spectrum(const wefft_problem *problem, const wefft_box *box, void *memory) {
    return fill(problem, BACKWARD_INPUT, box, memory);
}

double known_field_error(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                         const wefft_box *box, const void *memory) {
    stage when = side == WEFFT_OUT ? SPECTRUM : RESULT;
    exact_box exact;
    if (!prepare_box(problem, when, box, &exact))
        exact.error = NAN;
    else if (memory)
        visit_fields(&exact, scale(problem, when), NULL, memory);
    free(exact.factors);
    double sums[2] = {(double)exact.error, (double)exact.norm};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, comm);
    return sqrt(sums[0] / sums[1]);
}

double known_field_tolerance(const wefft_problem *problem) {
    return is_single(problem->type) ? SINGLE_TOLERANCE : DOUBLE_TOLERANCE;
}

double known_field_plan_tolerance(const wefft_problem *problem, const wefft_plan *plan) {
    return strstr(wefft_plan_options(plan), "wire=f32") ? SINGLE_TOLERANCE
                                                        : known_field_tolerance(problem);
}
