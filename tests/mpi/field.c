/* Random global arrays and their exact transforms, known in full to every rank. */
#include "field.h"

#include "chance.h"
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 1 << 16, TERMS = 2 };

static int64_t product(const int64_t *shape, int first, int end) {
    int64_t result = 1;
    for (int d = first; d < end; d++)
        result *= shape[d];
    return result;
}

/* A separable field holds, axis after axis, one line for each term. */
static int64_t factors_before(const field *whole, int axis) {
    int64_t count = 0;
    for (int d = 0; d < axis; d++)
        count += TERMS * whole->shape[d];
    return count;
}

static int64_t values_held(const field *whole) {
    if (whole->form == FIELD_SEPARABLE)
        return factors_before(whole, whole->ndim);
    return whole->form == FIELD_LISTED ? product(whole->shape, 0, whole->ndim) : 0;
}

static field blank_field(const wefft_problem *problem, wefft_side side, uint64_t seed) {
    field whole = {.form = FIELD_BITS, .ndim = problem->ndim, .seed = seed, .typical = 1};
    wefft_type type = describe_side(problem, side, whole.shape);
    whole.type = type;
    bool large = problem->ndim > 1 && product(problem->shape, 0, problem->ndim) > MOST_LISTED;
    if (!is_bare_transpose(problem))
        whole.form = large ? FIELD_SEPARABLE : FIELD_LISTED;
    whole.values = allocate((size_t)values_held(&whole), sizeof(exact));
    return whole;
}

static void draw_values(field *whole) {
    chance source = chance_for(whole->seed, 0);
    for (int64_t i = 0, count = values_held(whole); i < count; i++) {
        double real = draw_real(&source);
        double imaginary = is_real(whole->type) ? 0 : draw_real(&source);
        bool single = is_single(whole->type);
        whole->values[i] = single ? (float)real + I * (float)imaginary : real + I * imaginary;
    }
}

static void transform_listed(const axis_map *maps, const field *source, field *result) {
    field step = *source;
    for (int d = 0; d < source->ndim; d++) {
        exact *from = step.values;
        step.shape[d] = maps[d].to_count;
        step.values = allocate((size_t)values_held(&step), sizeof(exact));
        apply_map(&maps[d], product(step.shape, 0, d), product(step.shape, d + 1, step.ndim), from,
                  step.values);
        if (d > 0)
            free(from);
    }
    memcpy(result->values, step.values, (size_t)values_held(result) * sizeof(exact));
    if (step.values != source->values)
        free(step.values);
}

void make_fields(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                 uint64_t seed, field *source, field *result) {
    bool forward = direction == WEFFT_FORWARD;
    seed = chance_for(seed, forward ? 'F' : 'B').state;
    *source = blank_field(problem, forward ? WEFFT_IN : WEFFT_OUT, seed);
    *result = blank_field(problem, forward ? WEFFT_OUT : WEFFT_IN, seed);
    if (source->form == FIELD_BITS)
        return;
    draw_values(source);
    axis_map maps[WEFFT_MAX_DIMS];
    for (int d = 0; d < source->ndim; d++) {
        maps[d] = map_of_axis(problem, d, direction);
        if (maps[d].kind != WEFFT_NONE)
            result->typical *= maps[d].scale * sqrtl((long double)maps[d].length);
    }
    if (rank_in(comm) == 0 && source->form == FIELD_LISTED)
        transform_listed(maps, source, result);
    else if (rank_in(comm) == 0)
        for (int d = 0; d < source->ndim; d++)
            apply_map(&maps[d], TERMS, 1, source->values + factors_before(source, d),
                      result->values + factors_before(result, d));
    MPI_Bcast(result->values, (int)(values_held(result) * (int64_t)sizeof(exact)), MPI_BYTE, 0,
              comm);
}

void free_field(field *whole) {
    free(whole->values);
    whole->values = NULL;
}

int64_t position_in(const field *whole, const int64_t *index) {
    int64_t position = 0;
    for (int d = 0; d < whole->ndim; d++)
        position = position * whole->shape[d] + index[d];
    return position;
}

static void separable_row(const field *whole, const int64_t *index, int64_t count, exact *row) {
    int last = whole->ndim - 1;
    exact weights[TERMS];
    for (int term = 0; term < TERMS; term++) {
        weights[term] = 1;
        for (int d = 0; d < last; d++)
            weights[term] *=
                whole->values[factors_before(whole, d) + term * whole->shape[d] + index[d]];
    }
    const exact *lines = whole->values + factors_before(whole, last) + index[last];
    for (int64_t i = 0; i < count; i++) {
        exact sum = 0;
        for (int term = 0; term < TERMS; term++)
            sum += weights[term] * lines[term * whole->shape[last] + i];
        row[i] = sum;
    }
}

void exact_row(const field *whole, const int64_t *index, int64_t count, exact *row) {
    if (whole->form == FIELD_SEPARABLE)
        separable_row(whole, index, count, row);
    else
        memcpy(row, whole->values + position_in(whole, index), (size_t)count * sizeof *row);
    for (int64_t i = 0; i < count && is_real(whole->type); i++)
        row[i] = creall(row[i]);
}

/* One word in four has a full exponent, as a float and as half a double: quiet and signalling
 * NaNs, which any arithmetic on the way would change. */
static void store_bits(const field *whole, int64_t position, char *to) {
    chance source = chance_for(whole->seed, (uint64_t)position);
    for (size_t done = 0; done < element_bytes(whole->type); done += sizeof(uint32_t)) {
        uint64_t bits = draw_bits(&source);
        uint32_t word = (uint32_t)bits;
        if (bits >> 62 == 0)
            word |= is_single(whole->type) ? 0x7f800000U : 0x7ff00000U;
        memcpy(to + done, &word, sizeof word);
    }
}

void store_row(const field *whole, const int64_t *index, int64_t count, char *to, int64_t stride) {
    int64_t step = stride * (int64_t)element_bytes(whole->type);
    if (whole->form == FIELD_BITS) {
        for (int64_t i = 0, first = position_in(whole, index); i < count; i++)
            store_bits(whole, first + i, to + i * step);
        return;
    }
    exact row[LONGEST_ROW];
    exact_row(whole, index, count, row);
    int parts = is_real(whole->type) ? 1 : 2;
    for (int64_t i = 0; i < count; i++)
        for (int part = 0; part < parts; part++) {
            long double value = part ? cimagl(row[i]) : creall(row[i]);
            if (is_single(whole->type))
                ((float *)(to + i * step))[part] = (float)value;
            else
                ((double *)(to + i * step))[part] = (double)value;
        }
}
