/* Checking a program's run, element by element, against a serial plan for the whole array. */
#include "program.h"

#include "../mpi/chance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Dense, and in the plain order. */
typedef struct {
    size_t scalars;
    double *values;
} whole_array;

static whole_array make_whole(const program *self, int side) {
    size_t scalars = (size_t)(self->fields * scalars_per_element(self, side));
    for (int d = 0; d < self->ndim; d++)
        scalars *= (size_t)held_length(self, side, d);
    return (whole_array){scalars, fftw_alloc_real(scalars)};
}

static void transform_whole(const program *self, family sort, void *in, void *out) {
    int n[MOST_AXES], ndim = self->ndim, m = (int)self->fields;
    for (int d = 0; d < ndim; d++)
        n[d] = (int)self->shape[d];
    unsigned flags = FFTW_ESTIMATE;
    fftw_plan plan =
        sort == DFT
            ? fftw_plan_many_dft(ndim, n, m, in, NULL, m, 1, out, NULL, m, 1, self->sign, flags)
        : sort == R2C
            ? fftw_plan_many_dft_r2c(ndim, n, m, in, NULL, m, 1, out, NULL, m, 1, flags)
            : fftw_plan_many_r2r(ndim, n, m, in, NULL, m, 1, out, NULL, m, 1, self->kinds, flags);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

/* The input of c2r is the spectrum of a random result. */
static void make_answer(const program *self, const whole_array whole[2]) {
    chance source = chance_for(self->seed, 'V');
    const whole_array *drawn = &whole[self->family == C2R];
    for (size_t i = 0; i < drawn->scalars; i++)
        drawn->values[i] = (float)draw_real(&source);
    if (self->family == TRANSPOSE)
        memcpy(whole[1].values, whole[0].values, whole[0].scalars * sizeof(double));
    else if (self->family == C2R)
        transform_whole(self, R2C, whole[1].values, whole[0].values);
    else
        transform_whole(self, self->family, whole[0].values, whole[1].values);
    size_t points = drawn->scalars / (size_t)self->fields;
    for (size_t i = 0; i < drawn->scalars && self->family == C2R; i++)
        drawn->values[i] *= (double)points;
}

/* Where a scalar of the whole array lies in this rank's array, or -1. */
static ptrdiff_t local_place(const program *self, int side, ptrdiff_t scalar) {
    ptrdiff_t inner = self->fields * scalars_per_element(self, side), rest = scalar / inner;
    ptrdiff_t index[MOST_AXES] = {0}, extent[MOST_AXES] = {0};
    for (int d = self->ndim - 1; d >= 0; d--) {
        extent[d] = held_length(self, side, d);
        index[d] = rest % extent[d];
        rest /= extent[d];
    }
    if (self->family == (side ? C2R : R2C))
        extent[self->ndim - 1] = 2 * (extent[self->ndim - 1] / 2 + 1);
    int cut = cut_axis(self, side);
    index[cut] -= self->held[side].start;
    extent[cut] = self->held[side].count;
    if (index[cut] < 0 || index[cut] >= extent[cut])
        return -1;
    bool is_flagged = self->flags & (side ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN);
    bool swaps = self->family == TRANSPOSE && side ? !is_flagged : is_flagged;
    ptrdiff_t place = 0;
    for (int i = 0; i < self->ndim; i++) {
        int d = swaps && i < 2 ? 1 - i : i;
        place = place * extent[d] + index[d];
    }
    return place * inner + scalar % inner;
}

static void fill(const program *self, const whole_array *whole, void *array) {
    for (size_t i = 0; i < whole->scalars; i++) {
        ptrdiff_t place = local_place(self, 0, (ptrdiff_t)i);
        if (place >= 0 && self->is_single)
            ((float *)array)[place] = (float)whole->values[i];
        else if (place >= 0)
            ((double *)array)[place] = whole->values[i];
    }
}

static bool matches(const program *self, int side, const whole_array *whole, const void *array) {
    double largest = 0;
    for (size_t i = 0; i < whole->scalars; i++)
        largest = fmax(largest, fabs(whole->values[i]));
    double tolerance = largest * (self->is_single ? 3e-6 : 6e-15);
    for (size_t i = 0; i < whole->scalars; i++) {
        ptrdiff_t place = local_place(self, side, (ptrdiff_t)i);
        if (place < 0)
            continue;
        double found =
            self->is_single ? ((const float *)array)[place] : ((const double *)array)[place];
        if (!(fabs(found - whole->values[i]) <= tolerance))
            return false;
    }
    return true;
}

enum { GUARD_BYTES = 64, NOT_A_NUMBER = 0xff };

static bool has_guard(const program *self, const unsigned char *array) {
    for (size_t i = 0; i < GUARD_BYTES; i++)
        if (array[self->bytes + i] != NOT_A_NUMBER)
            return false;
    return true;
}

static const char *find_fault(const program *self, const whole_array whole[2], void *arrays[2]) {
    bool keeps_input =
        !self->in_place && self->family != C2R && !(self->flags & FFTW_DESTROY_INPUT);
    if (!matches(self, 1, &whole[1], arrays[1]))
        return "the result is wrong";
    if (keeps_input && !matches(self, 0, &whole[0], arrays[0]))
        return "the input has changed";
    if (self->has_new_arrays && !(has_guard(self, arrays[0]) && has_guard(self, arrays[1])))
        return "the run wrote past an array";
    return NULL;
}

const char *check_run(const program *self) {
    whole_array whole[2] = {make_whole(self, 0), make_whole(self, 1)};
    make_answer(self, whole);
    void *fresh[2] = {NULL, NULL}, *arrays[2] = {self->arrays[0], self->arrays[1]};
    size_t bytes = self->bytes + (self->has_new_arrays ? GUARD_BYTES : 0);
    for (int side = 0; side < 2; side++) {
        if (self->has_new_arrays)
            arrays[side] = side && self->in_place ? fresh[0] : (fresh[side] = fftw_malloc(bytes));
        memset(arrays[side], NOT_A_NUMBER, bytes);
    }
    fill(self, &whole[0], arrays[0]);
    (self->is_single ? fftwf_calls : fftw_calls).run(self, arrays[0], arrays[1]);
    const char *fault = find_fault(self, whole, arrays);
    for (int side = 0; side < 2; side++) {
        fftw_free(fresh[side]);
        fftw_free(whole[side].values);
    }
    return fault;
}
