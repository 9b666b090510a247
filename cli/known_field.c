/* The known field: a product of one factor per axis, each a sum of a few waves.
 *
 * The waves' frequencies lie between those of the grid, so each leaks into every mode, by an amount
 * that a geometric series gives exactly. A factor thus costs O(n), where direct sums cost O(n^2).
 */
#include "known_field.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef long double complex value;

/* A frequency is a count of 1/FINE cycles per axis. Odd counts miss the grid's frequencies. */
enum { WAVES = 3, FINE = 16 };

typedef struct {
    int64_t frequency;
    value amplitude;
} wave;

/* The exact values over one box. */
typedef struct {
    int ndim;
    bool single, is_complex;
    int64_t count[WEFFT_MAX_DIMS], stride[WEFFT_MAX_DIMS], first[WEFFT_MAX_DIMS];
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
static long double angle(int64_t part, int64_t whole) {
    part %= whole;
    if (llabs(part) > whole / 2)
        part += part < 0 ? whole : -whole;
    return 2 * acosl(-1) * (long double)part / (long double)whole;
}

static value turn(int64_t part, int64_t whole) {
    long double radians = angle(part, whole);
    return cosl(radians) + sinl(radians) * I;
}

/* turn(part, whole) - 1, without cancellation. */
static value turn_less_one(int64_t part, int64_t whole) {
    long double half = angle(part, whole) / 2, sine = sinl(half);
    return 2 * sine * (cosl(half) * I - sine);
}

static wave make_wave(int axis, int number, int64_t length) {
    uint64_t bits = scramble((uint64_t)axis * WAVES + (uint64_t)number);
    return (wave){.frequency = (int64_t)(scramble(bits) % (uint64_t)(FINE * length)) | 1,
                  .amplitude = turn((int64_t)(bits >> 40), 1 << 24) / (number + 1)};
}

static value wave_at(wave w, int64_t length, int64_t index, bool transformed) {
    int64_t period = FINE * length;
    if (transformed)
        return w.amplitude * turn_less_one(w.frequency, FINE) /
               turn_less_one(w.frequency - FINE * index, period);
    return w.amplitude * turn((int64_t)((__int128)w.frequency * index % period), period);
}

/* In a real field, each wave comes with its conjugate. */
static value factor_at(int axis, int64_t length, int64_t index, bool real, bool transformed) {
    value sum = 0;
    for (int number = 0; number < WAVES; number++) {
        wave w = make_wave(axis, number, length), mirror = {-w.frequency, conjl(w.amplitude)};
        value term = wave_at(w, length, index, transformed);
        if (real)
            term += transformed ? wave_at(mirror, length, index, true) : conjl(term);
        sum += term;
    }
    return sum;
}

/* Returns false if memory runs out. The caller frees exact->factors. */
static bool prepare_box(const wefft_problem *problem, wefft_side side, const wefft_box *box,
                        exact_box *exact) {
    bool real = problem->type == WEFFT_F64 || problem->type == WEFFT_F32, dense = true;
    *exact =
        (exact_box){.ndim = problem->ndim, .single = is_single(problem->type), .is_complex = !real};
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
        bool transformed = side == WEFFT_OUT && problem->kind[axis] != WEFFT_NONE;
        exact->is_complex |= transformed;
        exact->count[axis] = box->count[axis];
        exact->stride[axis] = dense ? volume : box->stride[axis];
        volume *= box->count[axis];
        entries -= box->count[axis];
        exact->first[axis] = entries;
        for (int64_t i = 0; i < box->count[axis]; i++)
            exact->factors[entries + i] =
                factor_at(axis, problem->shape[axis], box->start[axis] + i, real, transformed);
    }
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

static long double scale(const wefft_problem *problem, wefft_side side) {
    long double points = 1;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->kind[axis] != WEFFT_NONE)
            points *= (long double)problem->shape[axis];
    if (side == WEFFT_IN)
        return problem->norm == WEFFT_NORM_NONE ? points : 1;
    if (problem->norm == WEFFT_NORM_ORTHO)
        return 1 / sqrtl(points);
    return problem->norm == WEFFT_NORM_FORWARD ? 1 / points : 1;
}

bool known_field_fill(const wefft_problem *problem, const wefft_box *box, void *memory) {
    exact_box exact;
    bool ready = prepare_box(problem, WEFFT_IN, box, &exact);
    if (ready && memory)
        visit(&exact, 0, 0, 1, memory, NULL);
    free(exact.factors);
    return ready;
}

double known_field_error(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                         const wefft_box *box, const void *memory) {
    exact_box exact;
    if (!prepare_box(problem, side, box, &exact))
        exact.error = NAN;
    else if (memory)
        visit(&exact, 0, 0, scale(problem, side), NULL, memory);
    free(exact.factors);
    double sums[2] = {(double)exact.error, (double)exact.norm};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, comm);
    return sqrt(sums[0] / sums[1]);
}

double known_field_tolerance(const wefft_problem *problem) {
    return is_single(problem->type) ? 5e-6 : 1e-14;
}
