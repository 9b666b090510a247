/* The right answer along one axis, in long double, from the definitions alone.
 *
 * Every problem is a product of such maps, one for each axis and each linear over the complex
 * numbers, and then the real part if the result is real. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <complex.h>
#include <wefft.h>

typedef long double complex exact;

/* Several times as fast as C's own product, which looks out for infinities. */
static inline exact multiplied(exact a, exact b) {
    return __builtin_complex(creall(a) * creall(b) - cimagl(a) * cimagl(b),
                             creall(a) * cimagl(b) + cimagl(a) * creall(b));
}

typedef struct {
    wefft_kind kind; /* WEFFT_RFFT on the r2c axis; never WEFFT_UNSET */
    wefft_direction direction;
    int64_t length, modes;
    int64_t period;               /* of the basis functions, in points */
    int64_t from_count, to_count; /* entries of a line before and after */
    long double scale;
    bool is_orthogonal;
} axis_map;

static inline bool is_real(wefft_type type) {
    return type == WEFFT_F64 || type == WEFFT_F32;
}

static inline bool is_single(wefft_type type) {
    return type == WEFFT_F32 || type == WEFFT_C64;
}

static inline size_t scalar_bytes(wefft_type type) {
    return is_single(type) ? sizeof(float) : sizeof(double);
}

static inline size_t element_bytes(wefft_type type) {
    return scalar_bytes(type) * (is_real(type) ? 1 : 2);
}

static inline bool has_walls(wefft_kind kind) {
    return kind >= WEFFT_DCT1 && kind <= WEFFT_DST4;
}

static inline int64_t fields_of(const wefft_problem *problem) {
    return problem->batch ? problem->batch : 1;
}

axis_map map_of_axis(const wefft_problem *problem, int axis, wefft_direction direction);

/* The type of the array on one side, and its shape. */
wefft_type describe_side(const wefft_problem *problem, wefft_side side, int64_t *shape);

bool is_bare_transpose(const wefft_problem *problem);

/* Maps from[outer][from_count][inner] to to[outer][to_count][inner]. Periods of up to 1024 points
 * take direct sums. Longer ones take a chirp convolution, some entries of which are checked against
 * direct sums. */
void apply_map(const axis_map *map, int64_t outer, int64_t inner, const exact *from, exact *to);

#endif
