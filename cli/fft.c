/* wefft fft: works out the problem that a .npy file and the flags describe, and runs it. */
#include "commands.h"
#include "failure.h"
#include "npy_file.h"
#include "spelling.h"
#include "transform.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The array on each wefft_side of the problem, and the side that the input file holds. */
typedef struct {
    wefft_side source, result;
    wefft_type type[2];
    int64_t shape[2][WEFFT_MAX_DIMS];
} job_sides;

static bool is_complex(wefft_type type) {
    return npy_element_of(type).family == 'c';
}

static bool is_single(wefft_type type) {
    return npy_scalar_bytes(npy_element_of(type)) == sizeof(float);
}

static bool has_kind(const wefft_problem *problem, wefft_kind kind) {
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->kind[axis] == kind)
            return true;
    return false;
}

static bool has_fourier_axis(const wefft_problem *problem) {
    return has_kind(problem, WEFFT_UNSET) || has_kind(problem, WEFFT_FFT) ||
           has_kind(problem, WEFFT_RFFT);
}

/* The type of the untransformed array, when --type does not give it. */
static wefft_type default_type(const request *asked, npy_element element) {
    const wefft_problem *problem = &asked->problem;
    bool as_complex = element.family == 'c';
    if (asked->given & FLAG_BACKWARD && has_fourier_axis(problem))
        as_complex = !(asked->given & FLAG_SHAPE) && !has_kind(problem, WEFFT_RFFT);
    return npy_working_type(element, as_complex);
}

/* Forward, the file holds the points, and --shape pads them. */
static wefft_status take_points(request *asked, const npy_header *header) {
    wefft_problem *problem = &asked->problem;
    if (asked->given & FLAG_POINTS)
        return FAIL(WEFFT_INVALID, "--points goes with --backward; forward, the input holds the "
                                   "points, and --shape pads them");
    bool fits = problem->ndim == header->ndim;
    for (int axis = 0; axis < header->ndim; axis++)
        fits = fits && header->shape[axis] <= problem->shape[axis] &&
               (header->shape[axis] > 0 || problem->shape[axis] == 0);
    if (!fits)
        return FAIL(WEFFT_INVALID, "%s has shape %s, which cannot be padded to --shape %s",
                    asked->operands[0], spell_shape(header->ndim, header->shape, "x").text,
                    spell_shape(problem->ndim, problem->shape, "x").text);
    memcpy(problem->points, header->shape, sizeof problem->points);
    return WEFFT_OK;
}

static wefft_status complete_problem(request *asked, const npy_header *header) {
    wefft_problem *problem = &asked->problem;
    bool backward = asked->given & FLAG_BACKWARD, shaped = asked->given & FLAG_SHAPE;
    if (backward && !shaped && asked->given & FLAG_MODES)
        return FAIL(WEFFT_INVALID, "--backward --modes needs --shape, the lengths to pad them to");
    if (!shaped) {
        problem->ndim = header->ndim;
        memcpy(problem->shape, header->shape, sizeof problem->shape);
    }
    wefft_status status = backward ? WEFFT_OK : take_points(asked, header);
    if (!status)
        status = check_axis_counts(asked);
    if (status)
        return status;
    if (!(asked->given & FLAG_TYPE))
        problem->type = default_type(asked, header->element);
    if (backward && !shaped && !is_complex(problem->type) && has_fourier_axis(problem))
        return FAIL(WEFFT_INVALID, "a real result needs --shape, since half a spectrum does not "
                                   "tell an even length from an odd one");
    return WEFFT_OK;
}

static wefft_status find_sides(const request *asked, const npy_header *header, job_sides *sides) {
    const wefft_problem *problem = &asked->problem;
    const char *name = asked->operands[0];
    bool backward = asked->given & FLAG_BACKWARD;
    *sides = (job_sides){.source = backward ? WEFFT_OUT : WEFFT_IN,
                         .result = backward ? WEFFT_IN : WEFFT_OUT,
                         .type[WEFFT_IN] = problem->type};
    memcpy(sides->shape[WEFFT_IN], held_lengths(problem, problem->points), sizeof problem->shape);
    wefft_status status = from_library(
        wefft_problem_output(problem, &sides->type[WEFFT_OUT], sides->shape[WEFFT_OUT]));
    if (status)
        return status;
    const int64_t *wanted = sides->shape[sides->source];
    if (problem->ndim != header->ndim ||
        memcmp(wanted, header->shape, (size_t)header->ndim * sizeof *wanted) != 0)
        return FAIL(
            WEFFT_INVALID,
            "%s has shape %s, but the spectrum of a %s array of %s has %s; see --modes and --type",
            name, spell_shape(header->ndim, header->shape, "x").text,
            is_complex(problem->type) ? "complex" : "real",
            spell_shape(problem->ndim, problem->shape, "x").text,
            spell_shape(problem->ndim, wanted, "x").text);
    if (header->element.family == 'c' && !is_complex(sides->type[sides->source]))
        return FAIL(WEFFT_INVALID, "%s is complex, and --type %s would drop its imaginary parts",
                    name, type_names[problem->type]);
    return WEFFT_OK;
}

static void print_summary(const request *asked, const npy_header *header, const job_sides *sides) {
    if (npy_scalar_bytes(header->element) > (int)sizeof(double) && !(asked->given & FLAG_TYPE))
        fprintf(stderr, "wefft: note: the long double input was rounded to double\n");
    printf("%s %s -> %s %s\n", spell_shape(header->ndim, header->shape, "x").text,
           type_names[sides->type[sides->source]],
           spell_shape(header->ndim, sides->shape[sides->result], "x").text,
           type_names[sides->type[sides->result]]);
}

/* Small values may round to zero beside large ones, but the largest must keep its digits. */
static wefft_status check_range(const npy_file *input, wefft_type type, long double largest) {
    bool is_large = isinf(is_single(type) ? (float)largest : (double)largest);
    bool is_small = largest > 0 && largest < (is_single(type) ? FLT_MIN : DBL_MIN);
    if (!is_large && !is_small)
        return WEFFT_OK;
    bool double_serves = largest >= DBL_MIN && largest <= DBL_MAX;
    return FAIL(WEFFT_INVALID, "%s %s %s: its largest magnitude is %.3Lg; scale it%s",
                input->shared.name, is_large ? "overflows" : "underflows", type_names[type],
                largest, double_serves ? ", or leave it in double precision" : "");
}

static wefft_status refuse_overflow(const wefft_plan *plan, wefft_type type) {
    if (!is_single(type) && strstr(wefft_plan_options(plan), "wire=f32"))
        return FAIL(WEFFT_INVALID, "the result overflows under wire=f32, although the input is "
                                   "finite; scale the input, or leave that option out");
    return FAIL(WEFFT_INVALID,
                "the result overflows %s, although the input is finite; scale the input%s",
                type_names[type], is_single(type) ? ", or give --type in double precision" : "");
}

/* Where the input holds inf or NaN, the result may too. */
static wefft_status transform_values(const transform *made, const job_sides *sides,
                                     const npy_file *input, npy_file *output) {
    wefft_type type = sides->type[sides->source];
    npy_range range;
    bool is_finite = true;
    wefft_status status = npy_read(input, made->plan, type, made->array[sides->source], &range);
    if (!status)
        status = check_range(input, type, range.largest);
    if (!status)
        status =
            agree(transform_run(made, sides->source == WEFFT_IN ? WEFFT_FORWARD : WEFFT_BACKWARD));
    if (!status)
        status = npy_write(output, made->plan, made->array[sides->result], &is_finite);
    if (!status && range.is_finite && !is_finite)
        status = refuse_overflow(made->plan, sides->type[sides->result]);
    return status ? status : npy_publish(output);
}

static wefft_status transform_file(wefft_problem problem, const job_sides *sides,
                                   const npy_file *input, npy_file *output) {
    wefft_box boxes[2];
    boxes[sides->source] = npy_box(&input->header);
    boxes[sides->result] = npy_box(&output->header);
    problem.in = &boxes[WEFFT_IN];
    problem.out = &boxes[WEFFT_OUT];
    transform made;
    wefft_status status = transform_create(&problem, &made);
    if (!status)
        status = transform_values(&made, sides, input, output);
    transform_destroy(&made);
    return status;
}

wefft_status run_fft(request *asked) {
    npy_file input = {0}, output = {0};
    job_sides sides;
    wefft_status status = npy_open(asked->operands[0], &input);
    if (!status)
        status = complete_problem(asked, &input.header);
    if (!status)
        status = find_sides(asked, &input.header, &sides);
    status = agree(status);
    if (!status)
        status = npy_create(asked->operands[1], sides.type[sides.result], input.header.ndim,
                            sides.shape[sides.result], &output);
    if (!status)
        status = transform_file(asked->problem, &sides, &input, &output);
    if (!status && world_rank() == 0)
        print_summary(asked, &input.header, &sides);
    npy_close(&output);
    npy_close(&input);
    return status;
}
