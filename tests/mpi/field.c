/* Random global arrays and their exact transforms, known in full to every rank. */
#include "field.h"

#include "chance.h"
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 1 << 16, TERMS = 2, MOST_TERMS = 2 * TERMS };

static int64_t product(const int64_t *shape, int first, int end) {
    int64_t result = 1;
    for (int d = first; d < end; d++)
        result *= shape[d];
    return result;
}

/* A separable field holds, axis after axis, one line for each term. */
static int64_t lines_before(const field *whole, int axis) {
    int64_t count = 0;
    for (int d = 0; d < axis; d++)
        count += whole->terms * whole->shape[d];
    return count;
}

static int64_t values_per_field(const field *whole) {
    if (whole->form == FIELD_SEPARABLE)
        return lines_before(whole, whole->ndim);
    return whole->form == FIELD_LISTED ? product(whole->shape, 0, whole->ndim) : 0;
}

static exact *values_of(const field *whole, int64_t number) {
    return whole->values + number * values_per_field(whole);
}

static exact *line_of(const field *whole, int64_t number, int axis, int term) {
    return values_of(whole, number) + lines_before(whole, axis) + term * whole->shape[axis];
}

static void make_room(field *whole) {
    whole->values = allocate((size_t)(whole->fields * values_per_field(whole)), sizeof(exact));
}

/* It has no values yet. */
static field blank_field(const wefft_problem *problem, wefft_side side, uint64_t seed) {
    int64_t elements = fields_of(problem) * product(problem->shape, 0, problem->ndim);
    bool large = problem->ndim > 1 && elements > MOST_LISTED;
    field whole = {.form = large ? FIELD_SEPARABLE : FIELD_LISTED,
                   .ndim = problem->ndim,
                   .fields = fields_of(problem),
                   .terms = TERMS,
                   .seed = seed,
                   .typical = 1};
    wefft_type type = describe_side(problem, side, whole.shape);
    whole.type = type;
    text options = merged_options(problem->options, settings.options);
    bool narrows = strcasestr(options.characters, "wire=f32") && !is_bare_transpose(problem);
    whole.rounding = is_single(type) || narrows ? FLT_EPSILON : DBL_EPSILON;
    return whole;
}

static void draw_values(field *whole, uint64_t purpose) {
    make_room(whole);
    bool single = is_single(whole->type);
    for (int64_t number = 0; number < whole->fields; number++) {
        chance source = chance_for(whole->seed + (uint64_t)number, purpose);
        exact *values = values_of(whole, number);
        for (int64_t i = 0, count = values_per_field(whole); i < count; i++) {
            double real = draw_real(&source);
            double imaginary = is_real(whole->type) ? 0 : draw_real(&source);
            values[i] = single ? (float)real + I * (float)imaginary : real + I * imaginary;
        }
    }
}

static void transform_listed(const axis_map *maps, const field *source, field *result) {
    field step = *source;
    for (int d = 0; d < source->ndim; d++) {
        exact *from = step.values;
        step.shape[d] = maps[d].to_count;
        make_room(&step);
        apply_map(&maps[d], step.fields * product(step.shape, 0, d),
                  product(step.shape, d + 1, step.ndim), from, step.values);
        if (d > 0)
            free(from);
    }
    memcpy(result->values, step.values,
           (size_t)(result->fields * values_per_field(result)) * sizeof(exact));
    if (step.values != source->values)
        free(step.values);
}

/* Collective; rank 0 does the work. */
static field transformed(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                         const field *source) {
    field result =
        blank_field(problem, direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN, source->seed);
    result.terms = source->terms;
    result.typical = source->typical;
    make_room(&result);
    axis_map maps[WEFFT_MAX_DIMS];
    for (int d = 0; d < source->ndim; d++) {
        maps[d] = map_of_axis(problem, d, direction);
        if (maps[d].kind != WEFFT_NONE)
            result.typical *= maps[d].scale * sqrtl((long double)maps[d].period);
    }
    if (rank_in(comm) == 0 && source->form == FIELD_LISTED)
        transform_listed(maps, source, &result);
    else if (rank_in(comm) == 0)
        for (int64_t number = 0; number < source->fields; number++)
            for (int d = 0; d < source->ndim; d++)
                apply_map(&maps[d], source->terms, 1, line_of(source, number, d, 0),
                          line_of(&result, number, d, 0));
    int64_t bytes = result.fields * values_per_field(&result) * (int64_t)sizeof(exact);
    MPI_Bcast(result.values, (int)bytes, MPI_BYTE, 0, comm);
    return result;
}

void make_fields(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                 uint64_t seed, field *source, field *result) {
    bool forward = direction == WEFFT_FORWARD;
    *source = blank_field(problem, forward ? WEFFT_IN : WEFFT_OUT, seed);
    if (is_bare_transpose(problem)) {
        source->form = FIELD_BITS;
        *result = *source;
        return;
    }
    draw_values(source, forward ? 'F' : 'B');
    *result = transformed(comm, problem, direction, source);
}

field make_factor(const wefft_problem *problem, wefft_side side, wefft_type type, int64_t fields) {
    field factor = blank_field(problem, side, 0);
    factor.type = type;
    factor.fields = fields;
    factor.terms = 1;
    draw_values(&factor, 'M');
    return factor;
}

/* A separable field's real part has each term and its conjugate, both halved. */
static void add_conjugate_terms(field *whole) {
    field doubled = *whole;
    doubled.terms *= 2;
    make_room(&doubled);
    for (int64_t number = 0; number < whole->fields; number++)
        for (int d = 0; d < whole->ndim; d++)
            for (int64_t i = 0; i < whole->terms * whole->shape[d]; i++) {
                exact value = line_of(whole, number, d, 0)[i] * (d ? 1 : 0.5L);
                line_of(&doubled, number, d, 0)[i] = value;
                line_of(&doubled, number, d, whole->terms)[i] = conjl(value);
            }
    free_field(whole);
    *whole = doubled;
}

static void multiply(field *whole, const field *factor) {
    bool is_listed = whole->form == FIELD_LISTED;
    if (is_real(whole->type) && !is_listed)
        add_conjugate_terms(whole);
    for (int64_t number = 0; number < whole->fields; number++) {
        int64_t own = factor->fields > 1 ? number : 0;
        exact *values = values_of(whole, number);
        const exact *factors = values_of(factor, own);
        for (int64_t i = 0, count = values_per_field(whole); is_listed && i < count; i++)
            values[i] = (is_real(whole->type) ? creall(values[i]) : values[i]) * factors[i];
        for (int d = 0; !is_listed && d < whole->ndim; d++)
            for (int64_t i = 0; i < whole->terms * whole->shape[d]; i++)
                line_of(whole, number, d, 0)[i] *= line_of(factor, own, d, 0)[i % whole->shape[d]];
    }
}

void make_product_fields(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                         uint64_t seed, const field *factor, field *source, field *result) {
    bool forward = direction == WEFFT_FORWARD;
    *source = blank_field(problem, forward ? WEFFT_IN : WEFFT_OUT, seed);
    draw_values(source, 'P');
    field middle = transformed(comm, problem, direction, source);
    multiply(&middle, factor);
    *result = transformed(comm, problem, forward ? WEFFT_BACKWARD : WEFFT_FORWARD, &middle);
    free_field(&middle);
}

void make_mixed_fields(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                       const int fields[2], mixing *weight, uint64_t seed, field *source,
                       field *result) {
    wefft_problem batch = *problem;
    batch.batch = fields[0];
    *source = blank_field(&batch, !side, seed);
    draw_values(source, 'X');
    field before =
        transformed(comm, &batch, side == WEFFT_IN ? WEFFT_BACKWARD : WEFFT_FORWARD, source);
    field after = before;
    batch.batch = after.fields = fields[1];
    make_room(&after);
    for (int64_t at = 0; at < values_per_field(&before); at++) {
        int64_t index[WEFFT_MAX_DIMS];
        for (int d = 0; d < before.ndim; d++)
            index[d] = at / product(before.shape, d + 1, before.ndim) % before.shape[d];
        for (int i = 0; i < fields[0]; i++) {
            exact value = values_of(&before, i)[at];
            for (int j = 0; j < fields[1]; j++)
                values_of(&after, j)[at] += weight(i, j, index, before.ndim) *
                                            (is_real(before.type) ? creall(value) : value);
        }
    }
    *result = transformed(comm, &batch, side == WEFFT_IN ? WEFFT_FORWARD : WEFFT_BACKWARD, &after);
    free_field(&before);
    free_field(&after);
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

static split_value split(exact value) {
    double complex rounded = (double complex)value;
    return (split_value){rounded, (double complex)(value - rounded)};
}

static void separable_row(const field *whole, int64_t number, const int64_t *index, int64_t count,
                          split_value *row) {
    int last = whole->ndim - 1;
    const exact *first_lines = values_of(whole, number);
    exact weights[MOST_TERMS];
    for (int term = 0; term < whole->terms; term++) {
        const exact *lines = first_lines;
        exact weight = 1;
        for (int d = 0; d < last; lines += whole->terms * whole->shape[d++])
            weight = multiplied(weight, lines[term * whole->shape[d] + index[d]]);
        weights[term] = weight;
    }
    const exact *lines = first_lines + lines_before(whole, last) + index[last];
    for (int64_t i = 0; i < count; i++) {
        exact sum = 0;
        for (int term = 0; term < whole->terms; term++)
            sum += multiplied(weights[term], lines[term * whole->shape[last] + i]);
        row[i] = split(sum);
    }
}

void exact_row(const field *whole, int64_t number, const int64_t *index, int64_t count,
               split_value *row) {
    if (whole->form == FIELD_SEPARABLE) {
        separable_row(whole, number, index, count, row);
    } else {
        const exact *values = values_of(whole, number) + position_in(whole, index);
        for (int64_t i = 0; i < count; i++)
            row[i] = split(values[i]);
    }
    for (int64_t i = 0; i < count && is_real(whole->type); i++)
        row[i] = (split_value){creal(row[i].rounded), creal(row[i].rest)};
}

/* One word in four has a full exponent, as a float and as half a double: quiet and signalling
 * NaNs, which any arithmetic on the way would change. */
static void store_bits(const field *whole, int64_t number, int64_t position, char *to) {
    chance source = chance_for(whole->seed + (uint64_t)number, (uint64_t)position);
    for (size_t done = 0; done < element_bytes(whole->type); done += sizeof(uint32_t)) {
        uint64_t bits = draw_bits(&source);
        uint32_t word = (uint32_t)bits;
        if (bits >> 62 == 0)
            word |= is_single(whole->type) ? 0x7f800000U : 0x7ff00000U;
        memcpy(to + done, &word, sizeof word);
    }
}

void store_row(const field *whole, int64_t number, const int64_t *index, int64_t count, char *to,
               int64_t stride) {
    int64_t step = stride * (int64_t)element_bytes(whole->type);
    if (whole->form == FIELD_BITS) {
        for (int64_t i = 0, first = position_in(whole, index); i < count; i++)
            store_bits(whole, number, first + i, to + i * step);
        return;
    }
    split_value row[LONGEST_ROW];
    exact_row(whole, number, index, count, row);
    for (int64_t i = 0; i < count; i++)
        write_element(to + i * step, whole->type, row[i].rounded);
}

double complex read_element(const char *address, wefft_type type) {
    const float *narrow = (const float *)address;
    const double *wide = (const double *)address;
    if (is_real(type))
        return is_single(type) ? narrow[0] : wide[0];
    return is_single(type) ? *(const float complex *)narrow : *(const double complex *)wide;
}

void write_element(char *address, wefft_type type, exact value) {
    for (int part = 0; part < (is_real(type) ? 1 : 2); part++) {
        long double scalar = part ? cimagl(value) : creall(value);
        if (is_single(type))
            ((float *)address)[part] = (float)scalar;
        else
            ((double *)address)[part] = (double)scalar;
    }
}
