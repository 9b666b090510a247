/* Runs one problem in both directions, and checks all that the library promises of a run. */
#include "trial.h"

#include <inttypes.h>
#include <string.h>

text problem_as_text(const wefft_problem *problem) {
    static const char *const types[] = {"f64", "f32", "c128", "c64"};
    static const char *const kinds[] = {"",     "fft",  "none", "rfft", "dct1", "dct2",
                                        "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"};
    static const char *const norms[] = {"backward", "none", "forward", "ortho"};
    text result = {0};
    for (int d = 0; d < problem->ndim; d++)
        append(&result, "%s%" PRId64, d ? "x" : "", problem->shape[d]);
    append(&result, " %s", types[problem->type]);
    for (int d = 0; d < problem->ndim && problem->kind[d] != WEFFT_UNSET; d++)
        append(&result, "%s%s", d ? "," : " ", kinds[problem->kind[d]]);
    if (problem->norm != WEFFT_NORM_BACKWARD)
        append(&result, " norm=%s", norms[problem->norm]);
    if (problem->in_place)
        append(&result, " in place");
    return result;
}

static void begin_trial(MPI_Comm comm, const trial *wanted, const char *stage) {
    static const char *const styles[] = {"default", "bricks", "cuts"};
    const wefft_problem *problem = &wanted->problem;
    text line = problem_as_text(problem);
    append(&line, " on %d ranks", size_of(comm));
    for (int d = 0; d < WEFFT_MAX_DIMS && wanted->cartesian[d]; d++)
        append(&line, "%s%d", d ? "x" : ", Cartesian ", wanted->cartesian[d]);
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        const wefft_box *box = side == WEFFT_IN ? problem->in : problem->out;
        append(&line, ", %s: %s", side == WEFFT_IN ? "in" : "out",
               box && wanted->boxes[side] == BOXES_DEFAULT ? "given" : styles[wanted->boxes[side]]);
        for (int d = 0; box && d < problem->ndim; d++)
            append(&line, " %" PRId64 "+%" PRId64 "*%" PRId64, box->start[d], box->count[d],
                   box->stride[d]);
    }
    begin_case(wanted->seed, "%s%s, options '%s': %s", line.characters,
               wanted->unaligned ? ", unaligned" : "", problem->options ? problem->options : "",
               stage);
}

static bool succeeded(wefft_status status, const trial *wanted, const char *action) {
    if (status != WEFFT_NO_MEMORY || !wanted->may_lack_memory)
        return expect_ok(status, action);
    note("  %s: %s", problem_as_text(&wanted->problem).characters, wefft_error_message());
    return false;
}

/* One end of a run. */
typedef struct {
    wefft_box box;
    size_t bytes;
    field whole;
    buffer array; /* in place, the source's serves both */
} end;

static wefft_status open_ends(MPI_Comm comm, wefft_plan *plan, const trial *wanted, int run,
                              end *from, end *to) {
    chance source = chance_for(wanted->seed + (uint64_t)rank_in(comm), 'P' + (uint64_t)run);
    size_t shifts[2];
    for (int i = 0; i < 2; i++) {
        size_t scalars = wanted->unaligned ? (size_t)draw_between(&source, 0, 7) * 2 + 1 : 0;
        shifts[i] = 256 * (size_t)run + scalars * scalar_bytes(wanted->problem.type);
    }
    if (wanted->problem.in_place)
        return open_buffer(&from->array, plan, from->bytes > to->bytes ? from->bytes : to->bytes,
                           shifts[0]);
    wefft_status status = open_buffer(&from->array, plan, from->bytes, shifts[0]);
    return status == WEFFT_OK ? open_buffer(&to->array, plan, to->bytes, shifts[1]) : status;
}

static comparison run_and_compare(MPI_Comm comm, wefft_plan *plan, wefft_direction direction,
                                  const end *from, const end *to) {
    bool in_place = !to->array.memory;
    const buffer *source = &from->array, *target = in_place ? source : &to->array;
    fill_box(source, &from->box, &from->whole);
    uint64_t source_digest = in_place ? 0 : digest_of_buffer(source);
    upload(source);
    if (!in_place)
        upload(target);
    wefft_status status = (direction == WEFFT_FORWARD ? wefft_forward : wefft_backward)(
        plan, source->pointer, target->pointer);
    if (!expect_ok(status, "the run"))
        return (comparison){0};
    download(target);
    comparison result = compare_box(comm, target, &to->box, &to->whole);
    wipe_box(target, &to->box, &to->whole);
    if (in_place) {
        wipe_box(target, &from->box, &from->whole);
    } else {
        download(source);
        expect(digest_of_buffer(source) == source_digest, "the source was changed");
    }
    expect_only_filler(target);
    return result;
}

/* Even runs go forward, odd ones backward. */
static comparison check_run(MPI_Comm comm, wefft_plan *plan, const trial *wanted, int run) {
    wefft_direction direction = run % 2 ? WEFFT_BACKWARD : WEFFT_FORWARD;
    begin_trial(comm, wanted, direction == WEFFT_FORWARD ? "forward" : "backward");
    end ends[2];
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        ends[side] =
            (end){.box = wefft_plan_box(plan, side), .bytes = wefft_plan_bytes(plan, side)};
    end *from = &ends[direction == WEFFT_FORWARD ? WEFFT_IN : WEFFT_OUT];
    end *to = &ends[direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN];
    make_fields(comm, &wanted->problem, direction, wanted->seed + ((uint64_t)run << 32),
                &from->whole, &to->whole);
    comparison result = {0};
    if (succeeded(open_ends(comm, plan, wanted, run, from, to), wanted, "allocating"))
        result = run_and_compare(comm, plan, direction, from, to);
    for (int side = 0; side < 2; side++) {
        close_buffer(&ends[side].array);
        free_field(&ends[side].whole);
    }
    return result;
}

static void check_output_query(const wefft_problem *problem) {
    int64_t shape[WEFFT_MAX_DIMS] = {0}, wanted_shape[WEFFT_MAX_DIMS] = {0};
    wefft_type type = WEFFT_F64, wanted_type = describe_side(problem, WEFFT_OUT, wanted_shape);
    if (expect_ok(wefft_problem_output(problem, &type, shape), "wefft_problem_output"))
        expect(type == wanted_type && memcmp(shape, wanted_shape, sizeof shape) == 0,
               "wefft_problem_output gives the wrong type or shape");
}

outcome check_plan(MPI_Comm comm, wefft_plan *plan, const trial *wanted) {
    check_output_query(&wanted->problem);
    check_boxes(comm, plan, &wanted->problem, WEFFT_IN);
    check_boxes(comm, plan, &wanted->problem, WEFFT_OUT);
    outcome result = {0};
    for (int run = 0; run < 2 * (1 + wanted->repeats); run++) {
        comparison found = check_run(comm, plan, wanted, run);
        if (run < 2)
            result.results[run] = found;
    }
    return result;
}

/* It is full of NaN, and has exactly the size that the plan asks for. A symmetric heap needs one
 * offset on all ranks. */
static bool supply_workspace(MPI_Comm comm, wefft_plan *plan, const trial *wanted, buffer *space) {
    size_t bytes = wefft_plan_workspace_bytes(plan);
    const char *options = wefft_plan_options(plan);
    bool is_symmetric = strstr(options, "nvshmem") || strstr(options, "cufftmp");
    size_t shift = wanted->unaligned ? 4 + (is_symmetric ? 0 : 100 * (size_t)rank_in(comm)) : 0;
    if (!succeeded(open_buffer(space, plan, (bytes + 3) / 4 * 4, shift), wanted, "allocating"))
        return false;
    upload(space);
    return expect_ok(wefft_plan_set_workspace(plan, space->pointer, bytes), "giving a workspace");
}

outcome check_and_destroy_plan(MPI_Comm comm, wefft_plan *plan, const trial *wanted) {
    outcome result = {0};
    buffer space = {0};
    bool is_given = plan && strstr(wefft_plan_options(plan), "workspace=given");
    if (plan && (!is_given || supply_workspace(comm, plan, wanted, &space)))
        result = check_plan(comm, plan, wanted);
    if (space.memory) {
        download(&space);
        wipe_array(&space);
        expect_only_filler(&space);
    }
    wefft_plan_destroy(plan);
    close_buffer(&space);
    return result;
}

wefft_plan *plan_trial(MPI_Comm comm, const trial *wanted) {
    begin_trial(comm, wanted, "planning");
    int grid_length = 0, periodic[WEFFT_MAX_DIMS] = {0};
    while (grid_length < WEFFT_MAX_DIMS && wanted->cartesian[grid_length])
        grid_length++;
    if (grid_length)
        MPI_Cart_create(comm, grid_length, wanted->cartesian, periodic, 0, &comm);
    wefft_plan *plan = NULL;
    wefft_problem problem = wanted->problem;
    text options = wanted->keeps_its_options ? merged_options(settings.options, problem.options)
                                             : merged_options(problem.options, settings.options);
    problem.options = options.characters;
    problem.platform = settings.platform;
    succeeded(wefft_plan_create(comm, &problem, &plan), wanted, "planning");
    if (grid_length)
        MPI_Comm_free(&comm);
    return plan;
}

outcome check_trial_on(MPI_Comm comm, const trial *wanted) {
    trial complete = *wanted;
    wefft_box boxes[2];
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        if (wanted->boxes[side] == BOXES_DEFAULT)
            continue;
        boxes[side] = draw_box(comm, &wanted->problem, side, wanted->boxes[side], wanted->seed);
        *(side == WEFFT_IN ? &complete.problem.in : &complete.problem.out) = &boxes[side];
    }
    return check_and_destroy_plan(comm, plan_trial(comm, &complete), &complete);
}

outcome check_trial(const trial *wanted) {
    MPI_Comm comm;
    return join_first_ranks(wanted->ranks, &comm) ? check_trial_on(comm, wanted) : (outcome){0};
}
