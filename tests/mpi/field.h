/* Random global arrays and their exact transforms, known in full to every rank. */
#ifndef TESTS_FIELD_H
#define TESTS_FIELD_H

#include "reference.h"

typedef enum {
    FIELD_LISTED,    /* independent values, each held */
    FIELD_SEPARABLE, /* for large arrays: a sum of products of one random line per axis */
    FIELD_BITS       /* for bare transposes: any bit patterns, NaNs with payloads among them */
} field_form;

typedef struct {
    field_form form;
    wefft_type type;
    int ndim;
    int64_t shape[WEFFT_MAX_DIMS];
    int64_t fields;
    int terms;           /* of a separable one */
    uint64_t seed;       /* field f is the first field of seed + f */
    long double typical; /* the size of an element, unless it is small by chance */
    double rounding;     /* the unit in which errors are judged */
    exact *values;
} field;

/* Collective. Draws what `direction` starts from, and works out what it must give. Both follow
 * from the problem and the seed alone. */
void make_fields(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                 uint64_t seed, field *source, field *result);

/* A random factor on one side, the same for every seed. */
field make_factor(const wefft_problem *problem, wefft_side side, wefft_type type, int64_t fields);

/* Collective. Like make_fields, but after `direction` the array is multiplied and taken back. The
 * factor has one field, or one for each. */
void make_product_fields(MPI_Comm comm, const wefft_problem *problem, wefft_direction direction,
                         uint64_t seed, const field *factor, field *source, field *result);

typedef double mixing(int64_t from_field, int64_t to_field, const int64_t *index, int ndim);

/* Collective. The same for an operator from and to so many fields, which sums them with these
 * weights. The problem is small, or has one axis. */
void make_mixed_fields(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                       const int fields[2], mixing *weight, uint64_t seed, field *source,
                       field *result);

void free_field(field *whole);

/* The place of an element in C order. */
int64_t position_in(const field *whole, const int64_t *index);

/* An exact value as the sum of two, since long doubles are slow to store and load. */
typedef struct {
    double complex rounded, rest;
} split_value;

/* The `count` elements of field `number` from `index` on along the last axis; not for FIELD_BITS.
 */
void exact_row(const field *whole, int64_t number, const int64_t *index, int64_t count,
               split_value *row);

/* The same elements in the field's type, written `stride` elements apart. */
void store_row(const field *whole, int64_t number, const int64_t *index, int64_t count, char *to,
               int64_t stride);

enum { LONGEST_ROW = 256 }; /* the largest `count` for either */

double complex read_element(const char *address, wefft_type type);

/* A real type takes the real part. */
void write_element(char *address, wefft_type type, exact value);

#endif
