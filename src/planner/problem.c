/* Checking a problem, and what follows from it. */
#include "planner/problem.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/text.h"

#include <inttypes.h>
#include <math.h>

static wefft_status check_enum(const char *field, int value, int last) {
    if (value < 0 || value > last)
        return wf_fail(WEFFT_INVALID, "%s is %d, which is no wefft_%s", field, value, field);
    return WEFFT_OK;
}

static wefft_status check_shape(const wefft_problem *given, wf_problem *problem) {
    if (given->ndim < 1 || given->ndim > WEFFT_MAX_DIMS)
        return wf_fail(WEFFT_INVALID, "ndim is %d; it must be 1 to %d", given->ndim,
                       WEFFT_MAX_DIMS);
    int64_t elements = 1;
    for (int d = 0; d < WF_AXES; d++) {
        int64_t length = d < given->ndim ? given->shape[d] : 1;
        if (length < 1)
            return wf_fail(WEFFT_INVALID,
                           "shape[%d] is %" PRId64 "; axis %d needs a length of 1 or more", d,
                           length, d);
        elements = wf_capped_product(elements, length);
        if (elements > WF_MAX_ELEMENTS)
            return wf_fail(WEFFT_INVALID,
                           "the shape is too large: with shape[%d] = %" PRId64
                           " it has more than 2^56 elements",
                           d, length);
        problem->shape[WEFFT_IN][d] = problem->shape[WEFFT_OUT][d] = length;
    }
    return WEFFT_OK;
}

static wefft_status check_kind(const wefft_problem *given, int d, wf_problem *problem) {
    wefft_kind kind = given->kind[d];
    if ((int)kind < 0 || kind > WEFFT_DST4)
        return wf_fail(WEFFT_INVALID, "kind[%d] is %d, which is no wefft_kind (axis %d)", d,
                       (int)kind, d);
    if ((kind == WEFFT_UNSET) != (given->kind[0] == WEFFT_UNSET))
        return wf_fail(WEFFT_INVALID,
                       "the kind is set on axis %d but not on axis %d; set it on every axis, with "
                       "WEFFT_NONE for no transform, or on none",
                       kind == WEFFT_UNSET ? 0 : d, kind == WEFFT_UNSET ? d : 0);
    if (kind > WEFFT_RFFT)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "axis %d has a cosine or sine kind, which this version does not support", d);
    if (kind == WEFFT_RFFT && wf_is_complex(given->type))
        return wf_fail(WEFFT_INVALID, "axis %d has kind WEFFT_RFFT, which needs a real type", d);
    if (kind == WEFFT_RFFT && problem->halved >= 0)
        return wf_fail(WEFFT_INVALID,
                       "axis %d and axis %d both have kind WEFFT_RFFT; only one can be halved",
                       problem->halved, d);
    if (kind == WEFFT_RFFT)
        problem->halved = d;
    problem->transformed |= (wf_axis_set)(kind != WEFFT_NONE) << d;
    return WEFFT_OK;
}

static wefft_status check_held(const char *field, const int64_t *held, const wefft_problem *given) {
    for (int d = 0; d < given->ndim; d++) {
        if (held[d] < 0 || held[d] > given->shape[d])
            return wf_fail(WEFFT_INVALID, "%s[%d] is %" PRId64 ", but axis %d has length %" PRId64,
                           field, d, held[d], d, given->shape[d]);
        if (held[d] != 0 && held[d] != given->shape[d])
            return wf_fail(WEFFT_UNSUPPORTED,
                           "%s[%d] is %" PRId64 "; this version holds all %s of axis %d", field, d,
                           held[d], field, d);
    }
    return WEFFT_OK;
}

static wefft_status check_other_fields(const wefft_problem *given) {
    WF_TRY(check_enum("type", (int)given->type, WEFFT_C64));
    WF_TRY(check_enum("norm", (int)given->norm, WEFFT_NORM_ORTHO));
    WF_TRY(check_enum("platform", (int)given->platform, WEFFT_CUDA));
    WF_TRY(check_held("points", given->points, given));
    WF_TRY(check_held("modes", given->modes, given));
    if (given->batch < 0)
        return wf_fail(WEFFT_INVALID, "batch is %" PRId64 "; it may not be negative", given->batch);
    if (given->batch > 1)
        return wf_fail(WEFFT_UNSUPPORTED,
                       "batch is %" PRId64 "; this version transforms one field at a time",
                       given->batch);
    for (size_t i = 0; i < sizeof given->reserved / sizeof *given->reserved; i++)
        if (given->reserved[i] != 0)
            return wf_fail(WEFFT_INVALID,
                           "reserved[%zu] is not zero; start from a zeroed wefft_problem", i);
    return WEFFT_OK;
}

wefft_status wf_problem_check(const wefft_problem *given, wf_problem *problem) {
    if (!given)
        return wf_fail(WEFFT_INVALID, "the problem is NULL");
    *problem = (wf_problem){.ndim = given->ndim,
                            .type = {given->type, given->type},
                            .halved = -1,
                            .norm = given->norm,
                            .platform = given->platform,
                            .in_place = given->in_place};
    WF_TRY(check_shape(given, problem));
    WF_TRY(check_other_fields(given));
    for (int d = 0; d < given->ndim; d++)
        WF_TRY(check_kind(given, d, problem));
    for (int d = given->ndim - 1; d >= 0 && problem->halved < 0; d--)
        if (!wf_is_complex(given->type) && wf_has_axis(problem->transformed, d))
            problem->halved = d;
    if (problem->halved >= 0) {
        problem->type[WEFFT_OUT] = wf_complex_type(given->type);
        problem->shape[WEFFT_OUT][problem->halved] = given->shape[problem->halved] / 2 + 1;
    }
    return WEFFT_OK;
}

double wf_problem_scale(const wf_problem *problem, wefft_direction direction) {
    long double points = 1;
    for (int d = 0; d < problem->ndim; d++)
        if (wf_has_axis(problem->transformed, d))
            points *= (long double)problem->shape[WEFFT_IN][d];
    if (problem->norm == WEFFT_NORM_ORTHO)
        return (double)(1 / sqrtl(points));
    wefft_norm scaled = direction == WEFFT_FORWARD ? WEFFT_NORM_FORWARD : WEFFT_NORM_BACKWARD;
    return problem->norm == scaled ? (double)(1 / points) : 1;
}

static const char *kind_name(const wf_problem *problem, int axis) {
    if (axis == problem->halved)
        return "rfft";
    return wf_has_axis(problem->transformed, axis) ? "fft" : "none";
}

void wf_problem_format(const wf_problem *problem, char text[WF_PROBLEM_TEXT_SIZE]) {
    static const char *const types[] = {"f64", "f32", "c128", "c64"};
    static const char *const norms[] = {"backward", "none", "forward", "ortho"};
    text[0] = '\0';
    for (int d = 0; d < problem->ndim; d++)
        wf_append(text, WF_PROBLEM_TEXT_SIZE, "%s%" PRId64, d ? "x" : "shape ",
                  problem->shape[WEFFT_IN][d]);
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "; type %s", types[problem->type[WEFFT_IN]]);
    for (int d = 0; d < problem->ndim; d++)
        wf_append(text, WF_PROBLEM_TEXT_SIZE, "%s%s", d ? "," : "; kinds ", kind_name(problem, d));
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "; norm %s; platform %s; in_place %s",
              norms[problem->norm], problem->platform == WEFFT_HOST ? "host" : "cuda",
              problem->in_place ? "true" : "false");
}
