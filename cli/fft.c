/* wefft fft: works out the problem that a .npy file and the flags describe, and runs it. */
#include "commands.h"
#include "failure.h"
#include "spelling.h"
#include "transform.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* The array on each wefft_side of the problem, and the side that the input file holds. */
typedef struct {
    wefft_side source, result;
    wefft_type type[2];
    int64_t shape[2][WEFFT_MAX_DIMS];
} job_sides;

static bool is_complex(wefft_type type) {
    return type == WEFFT_C128 || type == WEFFT_C64;
}

static bool is_single(wefft_type type) {
    return type == WEFFT_F32 || type == WEFFT_C64;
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
static wefft_type default_type(const request *asked, wefft_type of_file) {
    const wefft_problem *problem = &asked->problem;
    bool as_complex = is_complex(of_file);
    if (asked->given & FLAG_BACKWARD && has_fourier_axis(problem))
        as_complex = !(asked->given & FLAG_SHAPE) && !has_kind(problem, WEFFT_RFFT);
    if (is_single(of_file))
        return as_complex ? WEFFT_C64 : WEFFT_F32;
    return as_complex ? WEFFT_C128 : WEFFT_F64;
}

/* Forward, the file holds the points, and --shape pads them. */
static wefft_status take_points(request *asked, const wefft_file_header *header) {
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

static wefft_status complete_problem(request *asked, const wefft_file_header *header) {
    wefft_problem *problem = &asked->problem;
    bool backward = asked->given & FLAG_BACKWARD, shaped = asked->given & FLAG_SHAPE;
    if (header->ndim > WEFFT_MAX_DIMS)
        return FAIL(WEFFT_INVALID, "%s has more than %d axes", asked->operands[0], WEFFT_MAX_DIMS);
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
        problem->type = default_type(asked, header->type);
    if (backward && !shaped && !is_complex(problem->type) && has_fourier_axis(problem))
        return FAIL(WEFFT_INVALID, "a real result needs --shape, since half a spectrum does not "
                                   "tell an even length from an odd one");
    return WEFFT_OK;
}

static wefft_status find_sides(const request *asked, const wefft_file_header *header,
                               job_sides *sides) {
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
    if (is_complex(header->type) && !is_complex(sides->type[sides->source]))
        return FAIL(WEFFT_INVALID, "%s is complex, and --type %s would drop its imaginary parts",
                    name, type_names[problem->type]);
    return WEFFT_OK;
}

static void print_summary(const request *asked, const wefft_file_header *header,
                          const job_sides *sides) {
    if (header->element_bytes > (is_complex(header->type) ? 16 : 8) && !(asked->given & FLAG_TYPE))
        fprintf(stderr, "wefft: note: the long double input was rounded to double\n");
    printf("%s %s -> %s %s\n", spell_shape(header->ndim, header->shape, "x").text,
           type_names[sides->type[sides->source]],
           spell_shape(header->ndim, sides->shape[sides->result], "x").text,
           type_names[sides->type[sides->result]]);
}

static wefft_status refuse_overflow(const wefft_plan *plan, wefft_type type) {
    if (!is_single(type) && strstr(wefft_plan_options(plan), "wire=f32"))
        return FAIL(WEFFT_INVALID, "the result overflows under wire=f32, although the input is "
                                   "finite; scale the input, or leave that option out");
    return FAIL(WEFFT_INVALID,
                "the result overflows %s, although the input is finite; scale the input%s",
                type_names[type], is_single(type) ? ", or give --type in double precision" : "");
}

/* Collective. Whether a side's array, which is dense, has neither inf nor NaN on any rank. */
static wefft_status find_if_finite(const transform *made, wefft_side side, wefft_type type,
                                   bool *is_finite) {
    enum { CHUNK_BYTES = 1 << 20 };
    static union {
        float singles[CHUNK_BYTES / sizeof(float)];
        double doubles[CHUNK_BYTES / sizeof(double)];
    } chunk;
    size_t bytes = wefft_plan_bytes(made->plan, side);
    size_t scalar = is_single(type) ? sizeof(float) : sizeof(double);
    wefft_status status = WEFFT_OK;
    *is_finite = true;
    for (size_t done = 0; done < bytes && !status; done += CHUNK_BYTES) {
        size_t length = bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES;
        status = wefft_copy(made->plan, &chunk, (const char *)made->array[side] + done, length);
        for (size_t i = 0; i < length / scalar; i++)
            *is_finite &= isfinite(is_single(type) ? chunk.singles[i] : chunk.doubles[i]) != 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, is_finite, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return agree(from_library(status));
}

static void abandon_and_end(int signal_number) {
    wefft_abandon_save();
    raise(signal_number);
}

static void guard_against_signals(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
            continue; /* nohup's choice stands */
        action = (struct sigaction){.sa_handler = abandon_and_end, .sa_flags = (int)SA_RESETHAND};
        sigaction(endings[i], &action, NULL);
    }
}

/* Where the input holds inf or NaN, the result may too. */
static wefft_status transform_file(const request *asked, const transform *made,
                                   const job_sides *sides) {
    wefft_side source = sides->source, result = sides->result;
    bool was_finite = true, is_finite = true;
    wefft_status status = from_library(
        wefft_load_converted(made->plan, source, made->array[source], asked->operands[0]));
    if (!status)
        status = find_if_finite(made, source, sides->type[source], &was_finite);
    if (!status)
        status = agree(transform_run(made, source == WEFFT_IN ? WEFFT_FORWARD : WEFFT_BACKWARD));
    if (!status && was_finite)
        status = find_if_finite(made, result, sides->type[result], &is_finite);
    if (status || !is_finite)
        return status ? status : refuse_overflow(made->plan, sides->type[result]);
    guard_against_signals();
    return from_library(wefft_save(made->plan, result, made->array[result], asked->operands[1]));
}

static wefft_status read_header(const char *path, wefft_file_header *header) {
    wefft_status status = world_rank() == 0 ? wefft_read_header(path, header) : WEFFT_OK;
    MPI_Bcast(header, sizeof *header, MPI_BYTE, 0, MPI_COMM_WORLD);
    return agree(from_library(status));
}

/* This rank's stretch of a file, so that it reads or writes one run of bytes. An axis is cut only
 * once all slower ones are cut into single planes. */
static wefft_box stretch_of(int ndim, const int64_t *shape, bool fortran_order) {
    int64_t lengths[WEFFT_MAX_DIMS] = {0}, ranks = world_size(), stride = 1;
    int grid[WEFFT_MAX_DIMS] = {0};
    for (int place = 0; place < ndim; place++) {
        lengths[place] = shape[fortran_order ? ndim - 1 - place : place];
        grid[place] = (int)(lengths[place] > 0 && lengths[place] < ranks ? lengths[place] : ranks);
        ranks /= grid[place];
    }
    wefft_box in_file = wefft_split(ndim, lengths, grid, world_rank()), box = {0};
    for (int place = ndim - 1; place >= 0; place--) {
        int axis = fortran_order ? ndim - 1 - place : place;
        box.start[axis] = in_file.start[place];
        box.count[axis] = in_file.count[place];
        box.stride[axis] = stride;
        stride *= lengths[place];
    }
    return box;
}

wefft_status run_fft(request *asked) {
    wefft_file_header header = {0};
    job_sides sides;
    wefft_status status = read_header(asked->operands[0], &header);
    if (!status)
        status = complete_problem(asked, &header);
    if (!status)
        status = find_sides(asked, &header, &sides);
    status = agree(status);
    if (status)
        return status;
    wefft_box boxes[2];
    boxes[sides.source] = stretch_of(header.ndim, header.shape, header.fortran_order);
    boxes[sides.result] = stretch_of(header.ndim, sides.shape[sides.result], false);
    wefft_problem problem = asked->problem;
    problem.in = &boxes[WEFFT_IN];
    problem.out = &boxes[WEFFT_OUT];
    transform made;
    status = transform_create(&problem, &made);
    if (!status)
        status = transform_file(asked, &made, &sides);
    transform_destroy(&made);
    if (!status && world_rank() == 0)
        print_summary(asked, &header, &sides);
    return status;
}
