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
enum { WAVES = 3, FINE = 16, SHORTEST_LINE = 8 };

static const double SINGLE_TOLERANCE = 5e-6, DOUBLE_TOLERANCE = 1e-14;

_Static_assert(KNOWN_MOST_AXES == WEFFT_MAX_DIMS + 1, "a batch is one more axis");

typedef struct {
    int64_t frequency;
    value amplitude;
} wave;

/* One axis. Under a cosine or sine kind, index i of a side lies at i + shift / 2, and the walls at
 * 0 and period / 2. */
typedef struct {
    int number;
    bool real, transformed, has_walls, is_hartley, is_sine, is_orthogonal, drops_modes;
    int64_t period, held[2], shift[2]; /* by wefft_side */
    wave waves[2][WAVES];              /* by wefft_side */

    /* The unit circle in `steps`, of which point (i << fine_bits) + j is coarse[i] * fine[j]. */
    int64_t steps;
    int fine_bits;
    value *fine, *coarse;
} axis_rules;

static bool is_single(wefft_type type) {
    return type == WEFFT_F32 || type == WEFFT_C64;
}

static uint64_t scramble(uint64_t seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15U;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9U;
    return seed ^ seed >> 31;
}

static value circle_point(int64_t part, int64_t whole) {
    long double radians = 2 * acosl(-1) * (long double)part / (long double)whole;
    return cosl(radians) + sinl(radians) * I;
}

/* Long double sines are slow, so an axis tabulates some square root of those that it needs. The
 * caller frees axis->fine. */
static bool tabulate_circle(axis_rules *axis) {
    axis->steps = axis->period * FINE * 2;
    while (axis->steps >> 2 * axis->fine_bits > 2)
        axis->fine_bits++;
    int64_t fine = (int64_t)1 << axis->fine_bits, coarse = axis->steps / 2 / fine + 1;
    axis->fine = calloc((size_t)(fine + coarse), sizeof(value));
    if (!axis->fine)
        return false;
    axis->coarse = axis->fine + fine;
    for (int64_t i = 0; i < fine + coarse; i++)
        axis->fine[i] = circle_point(i < fine ? i : (i - fine) * fine, axis->steps);
    return true;
}

/* Into [-whole / 2, whole / 2]. */
static int64_t reduce(__int128 parts, int64_t whole) {
    int64_t part = parts == (int64_t)parts ? (int64_t)parts % whole : (int64_t)(parts % whole);
    if (llabs(part) > whole / 2)
        part += part < 0 ? whole : -whole;
    return part;
}

/* For up to half the steps either way. The two angles have one sign, so a small sine is exact. */
static value point_at(const axis_rules *axis, int64_t step) {
    int64_t size = llabs(step), coarse = size >> axis->fine_bits;
    value point = axis->coarse[coarse] * axis->fine[size - (coarse << axis->fine_bits)];
    return step < 0 ? conjl(point) : point;
}

/* exp(2 pi I * part / (FINE * period)) */
static value turn(const axis_rules *axis, __int128 part) {
    return point_at(axis, 2 * reduce(part, FINE * axis->period));
}

/* The sum of turn(part * i) for i from 0 to count - 1, as a ratio of sines, which cannot cancel. */
static value sum_of_turns(const axis_rules *axis, int64_t part, int64_t count) {
    value half_one = point_at(axis, reduce(part, FINE * axis->period));
    value half_all = point_at(axis, reduce((__int128)part * count, FINE * axis->period));
    return cimagl(half_all) / cimagl(half_one) * half_all * conjl(half_one);
}

static axis_rules rules_of(const wefft_problem *problem, int axis) {
    static const int64_t shifts[WEFFT_DHT + 1][2] = {
        [WEFFT_DCT1] = {0, 0}, [WEFFT_DCT2] = {1, 0}, [WEFFT_DCT3] = {0, 1}, [WEFFT_DCT4] = {1, 1},
        [WEFFT_DST1] = {2, 2}, [WEFFT_DST2] = {1, 2}, [WEFFT_DST3] = {2, 1}, [WEFFT_DST4] = {1, 1}};
    wefft_kind kind = problem->kind[axis];
    int64_t length = problem->shape[axis];
    int64_t modes = problem->modes[axis] ? problem->modes[axis] : length;
    bool has_walls = kind >= WEFFT_DCT1 && kind <= WEFFT_DST4;
    return (axis_rules){
        .number = axis,
        .real = problem->type == WEFFT_F64 || problem->type == WEFFT_F32,
        .transformed = kind != WEFFT_NONE,
        .has_walls = has_walls,
        .is_hartley = kind == WEFFT_DHT,
        .is_sine = has_walls && kind >= WEFFT_DST1,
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
    value phase = circle_point((int64_t)(bits >> 40), 1 << 24);
    /* A real amplitude makes a wave over signed frequencies Hermitian. */
    if (side == WEFFT_OUT && !axis->has_walls && axis->real)
        phase = 1;
    return (wave){.frequency = (int64_t)(scramble(bits) % (uint64_t)band) | 1,
                  .amplitude = phase / (number + 1)};
}

static bool stays_real(const axis_rules *axis) {
    return !axis->transformed || axis->has_walls || axis->is_hartley;
}

static value wave_at(const axis_rules *axis, wave w, int64_t index) {
    return w.amplitude * turn(axis, (__int128)w.frequency * index);
}

/* The sum of wave_at(i) * exp(2 pi I * halves / 2 * i / period), for i from 0 to count - 1. */
static value series(const axis_rules *axis, wave w, int64_t halves, int64_t count) {
    return w.amplitude * sum_of_turns(axis, w.frequency + FINE / 2 * halves, count);
}

static bool is_on_wall(const axis_rules *axis, wefft_side side, int64_t index) {
    return (2 * index + axis->shift[side]) % axis->period == 0;
}

/* An entry of the cosine or sine transform of a wave that is held on side `from`. */
static value wall_sum(const axis_rules *axis, wave w, wefft_side from, int64_t index) {
    wefft_side to = from == WEFFT_IN ? WEFFT_OUT : WEFFT_IN;
    int64_t halves = 2 * index + axis->shift[to], count = axis->held[from];
    int64_t between_ends = count > 1 ? count - 1 : 1;
    long double wall_weight = axis->is_orthogonal ? sqrtl(0.5L) : 0.5L;
    value sum = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        value part = series(axis, w, sign * halves, count);
        for (int64_t end = 0; end < count; end += between_ends)
            if (is_on_wall(axis, from, end))
                part -= (1 - wall_weight) * wave_at(axis, w, end) *
                        turn(axis, (__int128)sign * halves * end * (FINE / 2));
        part *= turn(axis, (__int128)sign * halves * axis->shift[from] * (FINE / 4));
        sum += axis->is_sine ? -sign * I * part : part;
    }
    return axis->is_orthogonal && is_on_wall(axis, to, index) ? sum * wall_weight : sum;
}

static value term_at(const axis_rules *axis, wave w, known_stage when, int64_t at) {
    if (when == KNOWN_INPUT || when == KNOWN_BACKWARD_INPUT)
        return wave_at(axis, w, at);
    if (axis->has_walls)
        return wall_sum(axis, w, when == KNOWN_SPECTRUM ? WEFFT_IN : WEFFT_OUT, at);
    if (axis->is_hartley)
        return (1 + I) / 2 * series(axis, w, -2 * at, axis->held[WEFFT_IN]) +
               (1 - I) / 2 * series(axis, w, 2 * at, axis->held[WEFFT_IN]);
    if (when == KNOWN_SPECTRUM)
        return series(axis, w, -2 * at, axis->held[WEFFT_IN]);
    int64_t paired = (axis->held[WEFFT_OUT] - 1) / 2;
    return series(axis, w, 2 * at, 2 * paired + 1) *
           turn(axis, -(__int128)(w.frequency + FINE * at) * paired);
}

/* `at` is a point or a mode, which on a Fourier axis has a sign. In a real field, each wave that is
 * not Hermitian comes with its conjugate. */
static value sum_of_waves(const axis_rules *axis, known_stage when, int64_t at) {
    wefft_side side = when < KNOWN_BACKWARD_INPUT ? WEFFT_IN : WEFFT_OUT;
    value sum = 0;
    for (int number = 0; number < WAVES; number++) {
        wave w = axis->waves[side][number], mirror = {-w.frequency, conjl(w.amplitude)};
        value term = term_at(axis, w, when, at);
        if (axis->real && (when == KNOWN_INPUT || stays_real(axis)))
            term += conjl(term);
        else if (axis->real && when == KNOWN_SPECTRUM)
            term += term_at(axis, mirror, when, at);
        sum += term;
    }
    return sum;
}

/* Neither direction is scaled here. */
static value factor_at(const axis_rules *axis, known_stage when, int64_t index) {
    if (!axis->transformed)
        return sum_of_waves(axis, KNOWN_INPUT, index);
    if (when == KNOWN_RESULT && !axis->drops_modes)
        return (long double)axis->period * sum_of_waves(axis, KNOWN_INPUT, index);
    if (when == KNOWN_INPUT || when == KNOWN_RESULT)
        return sum_of_waves(axis, when, index);
    if (!axis->drops_modes)
        return sum_of_waves(axis, KNOWN_SPECTRUM, index);
    int64_t modes = axis->held[WEFFT_OUT];
    if (axis->has_walls || 2 * index < modes)
        return sum_of_waves(axis, when, index);
    /* Forward writes zero at the unpaired mode, and backward has to ignore it. */
    return when == KNOWN_SPECTRUM && 2 * index == modes ? 0
                                                        : sum_of_waves(axis, when, index - modes);
}

static bool compute_factors(axis_rules *axis, known_stage when, int64_t start, int64_t count,
                            known_factor *factors) {
    if (!tabulate_circle(axis))
        return false;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        for (int number = 0; number < WAVES; number++)
            axis->waves[side][number] = make_wave(axis, side, number);
    for (int64_t i = 0; i < count; i++) {
        value factor = factor_at(axis, when, start + i);
        factors[i] = (known_factor){(double)creall(factor), (double)cimagl(factor)};
    }
    free(axis->fine);
    return true;
}

static long double scale(const wefft_problem *problem, known_stage when) {
    long double gain = 1;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->kind[axis] != WEFFT_NONE)
            gain *= (long double)rules_of(problem, axis).period;
    if (when == KNOWN_INPUT || problem->norm == WEFFT_NORM_NONE)
        return 1;
    if (when == KNOWN_RESULT || problem->norm == WEFFT_NORM_FORWARD)
        return 1 / gain;
    return problem->norm == WEFFT_NORM_ORTHO ? 1 / sqrtl(gain) : 1;
}

/* Lines take the least stride among the axes that are long enough to repay a line's start. */
static void cut_into_segments(known_values *values) {
    int inner = values->axes - 2;
    for (int axis = 0; axis < values->axes; axis++)
        if (values->count[axis] >= SHORTEST_LINE &&
            (values->count[inner] < SHORTEST_LINE ||
             llabs(values->stride[axis]) < llabs(values->stride[inner])))
            inner = axis;
    values->inner = inner;
    values->segments = (values->count[inner] + KNOWN_SEGMENT - 1) / KNOWN_SEGMENT;
    for (int axis = 0; axis < values->axes; axis++)
        values->segments *= axis == inner ? 1 : values->count[axis];
}

static known_values lay_out(const wefft_problem *problem, const wefft_box *box) {
    int ndim = problem->ndim;
    known_values values = {.axes = ndim + 1, .single = is_single(problem->type)};
    bool dense = true;
    for (int axis = 0; axis < ndim; axis++)
        dense = dense && box->stride[axis] == 0;
    int64_t volume = 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        values.count[axis] = box->count[axis];
        values.stride[axis] = dense ? volume : box->stride[axis];
        volume *= box->count[axis];
    }
    values.count[ndim] = problem->batch ? problem->batch : 1;
    values.stride[ndim] = box->field_stride ? box->field_stride : volume;
    for (int axis = 0; axis <= ndim; axis++) {
        values.first[axis] = values.factor_count;
        values.factor_count += values.count[axis];
    }
    cut_into_segments(&values);
    return values;
}

bool known_field_values(const wefft_problem *problem, known_stage when, const wefft_box *box,
                        known_values *values) {
    *values = lay_out(problem, box);
    values->factors = calloc((size_t)values->factor_count + 1, sizeof *values->factors);
    if (!values->factors)
        return false;
    for (int axis = 0; axis < problem->ndim; axis++) {
        axis_rules rules = rules_of(problem, axis);
        bool is_spectrum = when == KNOWN_SPECTRUM || when == KNOWN_BACKWARD_INPUT;
        values->is_complex |= !rules.real || (is_spectrum && !stays_real(&rules));
        if (!compute_factors(&rules, when, box->start[axis], box->count[axis],
                             values->factors + values->first[axis]))
            return false;
    }
    /* The fields of a batch are different multiples of the first. */
    long double factor = scale(problem, when), fields = (long double)values->count[problem->ndim];
    for (int64_t field = 0; field < values->count[problem->ndim]; field++)
        values->factors[values->first[problem->ndim] + field].re =
            (double)(factor * (1 + (long double)field / fields));
    return true;
}

static bool fill(const wefft_problem *problem, known_stage when, const wefft_box *box,
                 void *memory) {
    known_values values;
    bool ready = known_field_values(problem, when, box, &values);
    for (int64_t segment = 0; ready && memory && segment < values.segments; segment++)
        known_visit(&values, segment, 0, 1, memory, true, (known_sums){0});
    free(values.factors);
    return ready;
}

bool known_field_fill(const wefft_problem *problem, const wefft_box *box, void *memory) {
    return fill(problem, KNOWN_INPUT, box, memory);
}

bool known_field_drops_modes(const wefft_problem *problem) {
    for (int axis = 0; axis < problem->ndim; axis++)
        if (rules_of(problem, axis).drops_modes)
            return true;
    return false;
}

bool known_field_fill_spectrum(const wefft_problem *problem, const wefft_box *box, void *memory) {
    return fill(problem, KNOWN_BACKWARD_INPUT, box, memory);
}

double known_field_distance(MPI_Comm comm, known_sums sums) {
    double both[2] = {sums.error, sums.norm};
    MPI_Allreduce(MPI_IN_PLACE, both, 2, MPI_DOUBLE, MPI_SUM, comm);
    return sqrt(both[0] / both[1]);
}

double known_field_error(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                         const wefft_box *box, const void *memory) {
    known_values values;
    bool ready = known_field_values(problem, side == WEFFT_OUT ? KNOWN_SPECTRUM : KNOWN_RESULT, box,
                                    &values);
    known_sums sums = {.error = ready ? 0 : NAN};
    for (int64_t segment = 0; ready && memory && segment < values.segments; segment++)
        sums = known_visit(&values, segment, 0, 1, (void *)memory, false, sums);
    free(values.factors);
    return known_field_distance(comm, sums);
}

double known_field_tolerance(const wefft_problem *problem) {
    return is_single(problem->type) ? SINGLE_TOLERANCE : DOUBLE_TOLERANCE;
}

double known_field_plan_tolerance(const wefft_problem *problem, const wefft_plan *plan) {
    return strstr(wefft_plan_options(plan), "wire=f32") ? SINGLE_TOLERANCE
                                                        : known_field_tolerance(problem);
}
