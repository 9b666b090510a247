/* The terms as functions, as source and as kernels, and inputs whose results are known. */
#include "terms.h"

#include "device.h"
#include "ranks.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REAL double
#define NAMED(name) name##_doubles
#include "term_loops.h"
#undef REAL
#undef NAMED

#define REAL float
#define NAMED(name) name##_floats
#include "term_loops.h"

static bool is_single(const term *self) {
    return self->problem.type == WEFFT_F32;
}

static size_t scalar_bytes(const term *self) {
    return is_single(self) ? sizeof(float) : sizeof(double);
}

static void add_scalar(const term *self, void *array, int64_t at, double value) {
    if (is_single(self))
        ((float *)array)[at] += (float)value;
    else
        ((double *)array)[at] += value;
}

static double scalar_at(const term *self, const void *array, int64_t at) {
    return is_single(self) ? ((const float *)array)[at] : ((const double *)array)[at];
}

static void copy_between(memory_kind memory, void *to, const void *from, size_t bytes) {
    if (memory == MEMORY_DEVICE)
        device_copy(to, from, bytes);
    else
        memcpy(to, from, bytes);
}

term open_term(const wefft_problem *problem) {
    term self = {*problem, .is_gradient = problem->modes[0] == 0};
    int64_t n = problem->shape[0];
    size_t bytes = (size_t)n * scalar_bytes(&self);
    memory_kind memory = problem->platform == WEFFT_CUDA ? MEMORY_DEVICE : MEMORY_PLAIN;
    void *k = must_have(calloc(bytes, 1));
    for (int64_t i = 0; i < n; i++)
        add_scalar(&self, k, i, (double)(2 * i < n ? i : 2 * i > n ? i - n : 0));
    self.wavenumbers = lend_array(memory, ROLE_FACTOR, bytes);
    copy_between(memory, self.wavenumbers, k, bytes);
    free(k);
    return self;
}

static void run_on_host(const wefft_points *points, void *context) {
    const term *self = context;
    if (!self->is_gradient)
        (is_single(self) ? cross_floats : cross_doubles)(points);
    else if (is_single(self))
        differentiate_floats(points, self->wavenumbers);
    else
        differentiate_doubles(points, self->wavenumbers);
}

wefft_operator term_operator(const term *self) {
    static const char cross[] = "to[0] = from[1] * from[5] - from[2] * from[4];"
                                "to[1] = from[2] * from[3] - from[0] * from[5];"
                                "to[2] = from[0] * from[4] - from[1] * from[3];";
    static const char gradient[] = "for (int d = 0; d < 3; d++)"
                                   "    to[d] = complex(-from[0].y, from[0].x) *"
                                   "            __ldg((const real *)context + index[d]);";
    return (wefft_operator){self->is_gradient ? WEFFT_OUT : WEFFT_IN, term_from_fields(self),
                            TERM_TO_FIELDS, run_on_host,
                            .source = self->is_gradient ? gradient : cross};
}

void *term_context(term *self) {
    return self->problem.platform == WEFFT_CUDA ? self->wavenumbers : self;
}

void run_term(term *self, const wefft_points *points) {
    if (self->problem.platform == WEFFT_HOST) {
        run_on_host(points, self);
        return;
    }
    const wefft_box *box = &points->box;
    char definitions[128];
    (void)snprintf(definitions, sizeof definitions,
                   "-DREAL=%s -DIS_GRADIENT=%d -DROWS=%lld -DCOLUMNS=%lld",
                   is_single(self) ? "float" : "double", self->is_gradient,
                   (long long)box->count[1], (long long)box->count[2]);
    struct {
        const void *from, *to, *k;
        long long size, field_stride, start[3];
    } job = {points->from, points->to,        self->wavenumbers,
             points->size, box->field_stride, {box->start[0], box->start[1], box->start[2]}};
    device_launch(terms_kernel, definitions, streaming_blocks(points->size), &job);
}

/* The fields of a cross product are each a wave, 2 cos(k x + phase), and those of its result each
 * four. Some of these lie beyond the modes that are kept. */
typedef struct {
    int64_t k[3];
    double complex amplitude;
} wave;

static wave wave_of(const term *self, int field) {
    int64_t highest = ((self->is_gradient ? self->problem.shape : self->problem.modes)[0] - 1) / 2;
    wave made = {.amplitude = cexp(I * (field + 0.5))};
    for (int d = 0; d < 3; d++)
        made.k[d] = highest * ((field * (d + 2) + 3 * d + 2) % 7 - 3) / 3;
    return made;
}

static wave product_of(wave a, wave b, int sign) {
    for (int d = 0; d < 3; d++)
        a.k[d] += sign * b.k[d];
    a.amplitude *= sign > 0 ? b.amplitude : conj(b.amplitude);
    return a;
}

/* To a field's modes, as far as the box holds them. */
static void add_modes(const term *self, wave added, const wefft_box *box, void *field) {
    int64_t modes = self->problem.modes[0];
    for (int sign = -1; sign <= 1; sign += 2) {
        int64_t at = 0;
        bool is_held = sign * added.k[2] >= 0;
        for (int d = 0; d < 3; d++) {
            int64_t index = (sign * added.k[d] + modes) % modes - box->start[d];
            is_held &= 2 * llabs(added.k[d]) < modes && index >= 0 && index < box->count[d];
            at += index * box->stride[d];
        }
        if (is_held) {
            add_scalar(self, field, 2 * at, creal(added.amplitude));
            add_scalar(self, field, 2 * at + 1, sign * cimag(added.amplitude));
        }
    }
}

/* To a field's points, which are dense. */
static void add_points(const term *self, wave added, const wefft_box *box, void *field) {
    int64_t n = self->problem.shape[0];
    double *values = must_have(malloc((size_t)n * sizeof *values));
    for (int64_t i = 0; i < n; i++)
        values[i] = 2 * creal(added.amplitude * cexp(2 * M_PI * I * (double)i / (double)n));
    for (int64_t row = 0, at = 0; row < box->count[0] * box->count[1]; row++) {
        int64_t phase = (added.k[0] + n) * (box->start[0] + row / box->count[1]) +
                        (added.k[1] + n) * (box->start[1] + row % box->count[1]) +
                        (added.k[2] + n) * box->start[2];
        phase %= n;
        for (int64_t l = 0, step = (added.k[2] + n) % n; l < box->count[2]; l++) {
            add_scalar(self, field, at++, values[phase]);
            phase += phase + step < n ? step : step - n;
        }
    }
    free(values);
}

static void add_wave(const term *self, wave added, const wefft_box *box, void *field) {
    (self->is_gradient ? add_points : add_modes)(self, added, box, field);
}

static int64_t field_scalars(const term *self, const wefft_box *box) {
    return box->field_stride * (self->is_gradient ? 1 : 2);
}

void fill_term_input(const term *self, array_view fields) {
    size_t bytes = (size_t)field_scalars(self, &fields.box) * scalar_bytes(self);
    for (int f = 0; f < term_from_fields(self); f++) {
        void *field = must_have(calloc(bytes + 1, 1));
        add_wave(self, wave_of(self, f), &fields.box, field);
        copy_between(fields.memory, (char *)fields.data + (size_t)f * bytes, field, bytes);
        free(field);
    }
}

static void add_result(const term *self, int component, const wefft_box *box, void *field) {
    if (self->is_gradient) {
        wave slope = wave_of(self, 0);
        slope.amplitude *= I * (double)slope.k[component];
        add_wave(self, slope, box, field);
        return;
    }
    for (int i = 0; i < 4; i++) {
        wave part = product_of(wave_of(self, (component + 1 + i / 2) % 3),
                               wave_of(self, 3 + (component + 2 - i / 2) % 3), i % 2 ? -1 : 1);
        part.amplitude *= i / 2 ? -1 : 1;
        add_wave(self, part, box, field);
    }
}

double term_error(const term *self, array_view fields, double scale) {
    int64_t count = field_scalars(self, &fields.box);
    size_t bytes = (size_t)count * scalar_bytes(self);
    void *found = must_have(malloc(bytes + 1));
    double sums[2] = {0, 0}; /* of the squared errors, and of the squared right values */
    for (int f = 0; f < TERM_TO_FIELDS; f++) {
        void *right = must_have(calloc(bytes + 1, 1));
        add_result(self, f, &fields.box, right);
        copy_between(fields.memory, found, (char *)fields.data + (size_t)f * bytes, bytes);
        for (int64_t i = 0; i < count; i++) {
            double value = scalar_at(self, right, i),
                   error = scale * scalar_at(self, found, i) - value;
            sums[0] += error * error;
            sums[1] += value * value;
        }
        free(right);
    }
    free(found);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / fmax(1, sums[1]));
}
