/* Checking a problem, and what follows from it. */
#include "planner/problem.h"

#include "core/error.h"
#include "core/notation.h"
#include "core/sizes.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_HALO_IMAGES = 100000 };

wefft_status wf_check_enum(const char *field, int value, int last) {
    if (value < 0 || value > last)
        return wf_fail(WEFFT_INVALID, "%s is %d, which is no wefft_%s", field, value, field);
    return WEFFT_OK;
}

/* An array may be empty, but a transform needs a point. */
static wefft_status check_length(const wefft_problem *given, int d) {
    int least = given->kind[d] == WEFFT_NONE ? 0 : 1;
    if (given->shape[d] < least)
        return wf_fail(WEFFT_INVALID, "%s is %" PRId64 "; axis %d needs a length of %d or more%s",
                       wf_format_element("shape", d, given->ndim).text, given->shape[d],
                       wf_axis_number(d, given->ndim), least,
                       least ? ", since it is transformed" : "");
    return WEFFT_OK;
}

/* An empty array has strides too, so its other lengths keep to the limit. */
static wefft_status check_shape(const wefft_problem *given, wf_problem *problem) {
    if (given->ndim < 1 || given->ndim > WEFFT_MAX_DIMS)
        return wf_fail(WEFFT_INVALID, "ndim is %d; it must be 1 to %d", given->ndim,
                       WEFFT_MAX_DIMS);
    int64_t elements = 1;
    for (int d = 0; d < WF_AXES; d++) {
        if (d < given->ndim)
            WF_TRY(check_length(given, d));
        int64_t length = d < given->ndim ? given->shape[d] : 1;
        elements = wf_capped_product(elements, wf_max(1, length));
        if (elements > WF_MAX_ELEMENTS)
            return wf_fail(WEFFT_INVALID,
                           "the shape is too large: with %s = %" PRId64
                           " it has more than 2^56 elements",
                           wf_format_element("shape", d, given->ndim).text, length);
        problem->length[d] = problem->shape[WEFFT_IN][d] = problem->shape[WEFFT_OUT][d] = length;
        problem->kind[d] = WEFFT_NONE;
    }
    if (given->batch < 0)
        return wf_fail(WEFFT_INVALID, "batch is %" PRId64 "; it may not be negative", given->batch);
    problem->batch = wf_max(1, given->batch);
    if (wf_capped_product(elements, problem->batch) > WF_MAX_ELEMENTS)
        return wf_fail(WEFFT_INVALID,
                       "the batch is too large: its %" PRId64
                       " fields have more than 2^56 elements",
                       given->batch);
    return WEFFT_OK;
}

static wefft_status check_kind(const wefft_problem *given, int d, wf_problem *problem) {
    wefft_kind kind = given->kind[d];
    int axis = wf_axis_number(d, given->ndim), first_axis = wf_axis_number(0, given->ndim);
    if ((int)kind < 0 || kind > WEFFT_DHT)
        return wf_fail(
            WEFFT_INVALID, "%s is %d, which is no wefft_kind (axis %d)",
            wf_format_element(wf_writes_fortran() ? "kinds" : "kind", d, given->ndim).text,
            (int)kind, axis);
    if ((kind == WEFFT_UNSET) != (given->kind[0] == WEFFT_UNSET))
        return wf_fail(WEFFT_INVALID,
                       "the kind is set on axis %d but not on axis %d; set it on every axis, with "
                       "WEFFT_NONE for no transform, or on none",
                       kind == WEFFT_UNSET ? first_axis : axis,
                       kind == WEFFT_UNSET ? axis : first_axis);
    if (kind == WEFFT_DCT1 && given->shape[d] == 1)
        return wf_fail(WEFFT_INVALID,
                       "axis %d has kind WEFFT_DCT1 and length 1; DCT-I needs 2 points or more",
                       axis);
    if (kind == WEFFT_DHT && given->modes[d] > 0 && given->modes[d] < given->shape[d])
        return wf_fail(WEFFT_INVALID, "axis %d has kind WEFFT_DHT, which keeps all its modes",
                       axis);
    if (kind == WEFFT_RFFT && wf_is_complex(given->type))
        return wf_fail(WEFFT_INVALID, "axis %d has kind WEFFT_RFFT, which needs a real type", axis);
    if (kind == WEFFT_RFFT && problem->r2c_axis >= 0)
        return wf_fail(WEFFT_INVALID,
                       "axis %d and axis %d both have kind WEFFT_RFFT; only one can be halved",
                       wf_axis_number(problem->r2c_axis, given->ndim), axis);
    if (kind == WEFFT_RFFT)
        problem->r2c_axis = d;
    problem->kind[d] = kind == WEFFT_UNSET ? WEFFT_FFT : kind;
    problem->transformed |= (wf_axis_set)(kind != WEFFT_NONE) << d;
    return WEFFT_OK;
}

static wefft_status check_held(const char *field, const int64_t *held, const wf_problem *problem) {
    for (int d = 0; d < problem->ndim; d++) {
        int axis = wf_axis_number(d, problem->ndim);
        if (held[d] < 0 || held[d] > problem->length[d])
            return wf_fail(WEFFT_INVALID, "%s is %" PRId64 ", but axis %d has length %" PRId64,
                           wf_format_element(field, d, problem->ndim).text, held[d], axis,
                           problem->length[d]);
        if (held[d] != 0 && held[d] != problem->length[d] && problem->kind[d] == WEFFT_NONE)
            return wf_fail(WEFFT_INVALID,
                           "%s is %" PRId64 ", but axis %d is not transformed, so it keeps all "
                           "its %" PRId64 " entries",
                           wf_format_element(field, d, problem->ndim).text, held[d], axis,
                           problem->length[d]);
    }
    return WEFFT_OK;
}

wefft_status wf_check_reserved(const char *structure, const int64_t *reserved, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *reserved; i++)
        if (reserved[i] != 0)
            return wf_fail(WEFFT_INVALID, "reserved[%zu] is not zero; start from a zeroed %s", i,
                           structure);
    return WEFFT_OK;
}

/* A plan lists a block of cells for each periodic image of the array that the halo reaches. */
static wefft_status check_images(const wf_problem *problem) {
    const wf_halo *halo = &problem->halo;
    int64_t images = 1;
    for (int d = 0; d < problem->ndim; d++) {
        int64_t length = problem->shape[halo->side][d];
        if (wf_has_axis(halo->periodic, d) && length > 0)
            images = wf_capped_product(images, 1 + 2 * wf_divide_up(halo->width[d], length));
        if (images > MOST_HALO_IMAGES)
            return wf_fail(WEFFT_UNSUPPORTED,
                           "with a width of %" PRId64 " on axis %d, of length %" PRId64
                           ", the halo reaches more than %d periodic images of the array",
                           halo->width[d], wf_axis_number(d, problem->ndim), length,
                           MOST_HALO_IMAGES);
    }
    return WEFFT_OK;
}

static wefft_status check_halo(const wefft_halo *given, wf_problem *problem) {
    WF_TRY(wf_check_enum("side", (int)given->side, WEFFT_OUT));
    WF_TRY(wf_check_reserved("wefft_halo", given->reserved, sizeof given->reserved));
    problem->halo = (wf_halo){.is_wanted = true, .side = given->side};
    int64_t elements = problem->batch;
    for (int d = 0; d < problem->ndim; d++) {
        int64_t width = problem->halo.width[d] = given->width[d];
        int64_t length = problem->shape[given->side][d];
        if (width < 0)
            return wf_fail(
                WEFFT_INVALID,
                "%s is %" PRId64 "; the halo of axis %d needs a "
                "width of 0 or more",
                wf_format_element(wf_writes_fortran() ? "halo" : "width", d, problem->ndim).text,
                width, wf_axis_number(d, problem->ndim));
        elements = wf_capped_product(elements, wf_max(1, length) + wf_capped_product(2, width));
        if (elements > WF_MAX_ELEMENTS)
            return wf_fail(WEFFT_INVALID,
                           "the halo is too large: with a width of %" PRId64
                           " on axis %d it has more than 2^56 elements",
                           width, wf_axis_number(d, problem->ndim));
        problem->halo.periodic |= (wf_axis_set)given->periodic[d] << d;
    }
    return check_images(problem);
}

static void derive_sides(const wefft_problem *given, wf_problem *problem) {
    for (int d = given->ndim - 1; d >= 0 && problem->r2c_axis < 0; d--)
        if (!wf_is_complex(given->type) && problem->kind[d] == WEFFT_FFT)
            problem->r2c_axis = d;
    if (problem->r2c_axis >= 0) {
        problem->kind[problem->r2c_axis] = WEFFT_RFFT;
        problem->type[WEFFT_OUT] = wf_complex_type(given->type);
    }
    for (int d = 0; d < given->ndim; d++) {
        int64_t modes = given->modes[d] ? given->modes[d] : problem->length[d];
        problem->modes[d] = modes < problem->length[d] ? modes : 0;
        problem->shape[WEFFT_IN][d] = given->points[d] ? given->points[d] : problem->length[d];
        problem->shape[WEFFT_OUT][d] = d == problem->r2c_axis ? modes / 2 + 1 : modes;
    }
}

wefft_status wf_problem_check(const wefft_problem *given, const wefft_halo *halo,
                              wf_problem *problem) {
    if (!given)
        return wf_fail(WEFFT_INVALID, "the problem is NULL");
    *problem = (wf_problem){.ndim = given->ndim,
                            .type = {given->type, given->type},
                            .r2c_axis = -1,
                            .norm = given->norm,
                            .platform = given->platform,
                            .in_place = given->in_place};
    WF_TRY(check_shape(given, problem));
    WF_TRY(wf_check_enum("type", (int)given->type, WEFFT_C64));
    WF_TRY(wf_check_enum("norm", (int)given->norm, WEFFT_NORM_ORTHO));
    WF_TRY(wf_check_enum("platform", (int)given->platform, WEFFT_CUDA));
    WF_TRY(wf_check_reserved("wefft_problem", given->reserved, sizeof given->reserved));
    for (int d = 0; d < given->ndim; d++)
        WF_TRY(check_kind(given, d, problem));
    WF_TRY(check_held("points", given->points, problem));
    WF_TRY(check_held("modes", given->modes, problem));
    derive_sides(given, problem);
    return halo ? check_halo(halo, problem) : WEFFT_OK;
}

wf_pass wf_problem_pass(const wf_problem *problem, int axis, bool is_real) {
    int64_t points = problem->shape[WEFFT_IN][axis];
    wf_pass pass = {axis, problem->length[axis], is_real ? WF_REAL_LINES : WF_COMPLEX_LINES,
                    .points = points < problem->length[axis] ? points : 0,
                    .modes = problem->modes[axis]};
    int64_t lines = problem->batch;
    for (int d = 0; d < problem->ndim; d++)
        lines *= d == axis ? 1 : problem->length[d];
    pass.is_lone = lines <= 2;
    if (axis == problem->r2c_axis)
        pass.kind = WF_REAL_TO_COMPLEX;
    if (wf_is_r2r_kind(problem->kind[axis])) {
        pass.r2r_kind = problem->kind[axis];
        pass.is_orthogonal = problem->norm == WEFFT_NORM_ORTHO;
    }
    return pass;
}

/* What a forward and a backward pass multiply a line by. */
static int64_t round_trip_gain(wefft_kind kind, int64_t length) {
    if (!wf_is_r2r_kind(kind) || kind == WEFFT_DHT)
        return kind == WEFFT_NONE ? 1 : length;
    return 2 * (length + (kind == WEFFT_DST1) - (kind == WEFFT_DCT1));
}

double wf_problem_scale(const wf_problem *problem, wefft_direction direction) {
    long double gain = 1;
    for (int d = 0; d < problem->ndim; d++)
        gain *= (long double)round_trip_gain(problem->kind[d], problem->length[d]);
    if (problem->norm == WEFFT_NORM_ORTHO)
        return (double)(1 / sqrtl(gain));
    wefft_norm scaled = direction == WEFFT_FORWARD ? WEFFT_NORM_FORWARD : WEFFT_NORM_BACKWARD;
    return problem->norm == scaled ? (double)(1 / gain) : 1;
}
