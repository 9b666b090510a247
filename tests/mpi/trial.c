/* Runs one problem in both directions, and checks all that the library promises of a run. */
#include "trial.h"

#include "callback.h"
#include "halo_trial.h"
#include "mixing.h"

#include <inttypes.h>
#include <string.h>

const char *const run_names[] = {"forward",  "backward", "convolve",
                                 "modulate", "callback", "apply"};

static void append_counts(text *to, const char *name, const int64_t *counts, int ndim) {
    bool any = false;
    for (int d = 0; d < ndim; d++)
        any |= counts[d] != 0;
    for (int d = 0; any && d < ndim; d++)
        append(to, "%s%" PRId64, d ? "x" : name, counts[d]);
}

text problem_as_text(const wefft_problem *problem) {
    static const char *const types[] = {"f64", "f32", "c128", "c64"};
    static const char *const kinds[] = {"",     "fft",  "none", "rfft", "dct1", "dct2", "dct3",
                                        "dct4", "dst1", "dst2", "dst3", "dst4", "dht"};
    static const char *const norms[] = {"backward", "none", "forward", "ortho"};
    text result = {0};
    append_counts(&result, "", problem->shape, problem->ndim);
    append(&result, " %s", types[problem->type]);
    for (int d = 0; d < problem->ndim && problem->kind[d] != WEFFT_UNSET; d++)
        append(&result, "%s%s", d ? "," : " ", kinds[problem->kind[d]]);
    append_counts(&result, " points=", problem->points, problem->ndim);
    append_counts(&result, " modes=", problem->modes, problem->ndim);
    append_counts(&result, " batch=", &problem->batch, 1);
    if (problem->norm != WEFFT_NORM_BACKWARD)
        append(&result, " norm=%s", norms[problem->norm]);
    if (problem->in_place)
        append(&result, " in place");
    return result;
}

static void append_boxes(text *line, const trial *wanted) {
    static const char *const styles[] = {"default", "bricks", "cuts", "interleaved"};
    const wefft_problem *problem = &wanted->problem;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        const wefft_box *box = side == WEFFT_IN ? problem->in : problem->out;
        append(line, ", %s: %s", side == WEFFT_IN ? "in" : "out",
               box && wanted->boxes[side] == BOXES_DEFAULT ? "given" : styles[wanted->boxes[side]]);
        for (int d = 0; box && d < problem->ndim; d++)
            append(line, " %" PRId64 "+%" PRId64 "*%" PRId64, box->start[d], box->count[d],
                   box->stride[d]);
        append_counts(line, " fields*", box ? &box->field_stride : NULL, box ? 1 : 0);
    }
}

void begin_trial(MPI_Comm comm, const trial *wanted, const char *stage) {
    const wefft_problem *problem = &wanted->problem;
    text line = problem_as_text(problem);
    append(&line, " on %d ranks", size_of(comm));
    for (int d = 0; d < WEFFT_MAX_DIMS && wanted->cartesian[d]; d++)
        append(&line, "%s%d", d ? "x" : ", Cartesian ", wanted->cartesian[d]);
    append_boxes(&line, wanted);
    for (int d = 0; wanted->halo && d < problem->ndim; d++)
        append(&line, "%s%" PRId64 "%s",
               d ? "x" : (wanted->halo->side == WEFFT_IN ? ", halo in " : ", halo out "),
               wanted->halo->width[d], wanted->halo->periodic[d] ? "p" : "");
    if (wanted->fields[0])
        append(&line, ", %d fields to %d on side %d", wanted->fields[0], wanted->fields[1],
               wanted->side);
    begin_case(wanted->seed, "%s%s, options '%s': %s", line.characters,
               wanted->unaligned ? ", unaligned" : "", problem->options ? problem->options : "",
               stage);
}

static bool succeeded(wefft_status status, const trial *wanted, const char *action) {
    bool is_allowed = (status == WEFFT_NO_MEMORY && wanted->may_lack_memory) ||
                      (status == WEFFT_UNSUPPORTED && wanted->may_not_collapse &&
                       strstr(wefft_error_message(), "cannot be collapsed"));
    if (!is_allowed)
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

/* One run, with all that it needs. */
typedef struct {
    MPI_Comm comm;
    wefft_plan *plan;
    const trial *wanted;
    run_kind kind;
    int turn; /* counts the plan's runs */
    bool has_one_array;
    end from, to, factor;
} run;

static bool takes_factor(const run *at) {
    return at->kind == RUN_CONVOLVE || at->kind == RUN_MODULATE;
}

static size_t draw_shift(MPI_Comm comm, const trial *wanted, int turn, int array) {
    chance source =
        chance_for(wanted->seed + (uint64_t)rank_in(comm), 'P' + (uint64_t)(3 * turn + array));
    size_t scalars = wanted->unaligned ? (size_t)draw_between(&source, 0, 7) * 2 + 1 : 0;
    return 256 * (size_t)turn + scalars * scalar_bytes(wanted->problem.type);
}

static wefft_status open_ends(run *at) {
    end *ends[] = {&at->from, &at->to, &at->factor};
    bool is_needed[] = {true, !at->has_one_array, takes_factor(at)};
    if (at->has_one_array && at->to.bytes > at->from.bytes)
        at->from.bytes = at->to.bytes;
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < LENGTH(ends) && status == WEFFT_OK; i++)
        if (is_needed[i])
            status = open_buffer(&ends[i]->array, at->plan, ends[i]->bytes,
                                 draw_shift(at->comm, at->wanted, at->turn, i));
    return status;
}

static wefft_status call_library(const run *at, const void *from, void *to) {
    if (at->kind == RUN_APPLY)
        return apply_mixing(at->plan, at->wanted, from, to);
    if (at->kind == RUN_CALLBACK)
        return convolve_by_callback(at->comm, at->plan, from, &at->factor.whole,
                                    at->wanted->seed + (uint64_t)at->turn, to);
    if (takes_factor(at))
        return (at->kind == RUN_CONVOLVE ? wefft_convolve : wefft_modulate)(
            at->plan, from, at->factor.array.pointer, at->factor.whole.type, to);
    return (at->kind == RUN_FORWARD ? wefft_forward : wefft_backward)(at->plan, from, to);
}

/* Returns the digest of the array, unless that is not to be kept. */
static uint64_t load(const end *which, bool is_kept) {
    fill_box(&which->array, &which->box, &which->whole);
    upload(&which->array);
    return is_kept ? digest_of_buffer(&which->array) : 0;
}

static void expect_kept(const end *which, uint64_t digest, const char *name) {
    download(&which->array);
    expect(digest_of_buffer(&which->array) == digest, "the %s was changed", name);
}

static comparison run_and_compare(const run *at) {
    const buffer *source = &at->from.array, *target = at->has_one_array ? source : &at->to.array;
    uint64_t source_digest = load(&at->from, !at->has_one_array);
    uint64_t factor_digest = takes_factor(at) ? load(&at->factor, true) : 0;
    if (!at->has_one_array)
        upload(target);
    if (!expect_ok(call_library(at, source->pointer, target->pointer), "the run"))
        return (comparison){0};
    download(target);
    comparison result = compare_box(at->comm, target, &at->to.box, &at->to.whole);
    wipe_box(target, &at->to.box, &at->to.whole);
    if (at->has_one_array)
        wipe_box(target, &at->from.box, &at->from.whole);
    else
        expect_kept(&at->from, source_digest, "source");
    if (takes_factor(at))
        expect_kept(&at->factor, factor_digest, "factor");
    expect_only_filler(target);
    return result;
}

static end end_on(const wefft_plan *plan, wefft_side side) {
    return (end){.box = wefft_plan_box(plan, side), .bytes = wefft_plan_bytes(plan, side)};
}

/* The factor has the data's type or is real, by turns, and whatever the seed. The callback has a
 * factor for each field. */
static void make_product(run *at, wefft_side side, uint64_t seed) {
    const wefft_problem *problem = &at->wanted->problem;
    int64_t shape[WEFFT_MAX_DIMS];
    wefft_type type = describe_side(problem, !side, shape);
    if (takes_factor(at) && (problem->shape[0] + at->turn) % 2)
        type = is_single(type) ? WEFFT_F32 : WEFFT_F64;
    chance source = chance_for(seed, 'A');
    at->has_one_array = one_in(&source, 2);
    at->factor = end_on(at->plan, !side);
    at->factor.bytes = (size_t)box_span(&at->factor.box, problem->ndim) * element_bytes(type);
    expect(wefft_plan_factor_bytes(at->plan, !side, type) == at->factor.bytes,
           "wefft_plan_factor_bytes does not give %zu", at->factor.bytes);
    at->factor.whole = make_factor(problem, !side, type, takes_factor(at) ? 1 : fields_of(problem));
    make_product_fields(at->comm, problem, side == WEFFT_IN ? WEFFT_FORWARD : WEFFT_BACKWARD, seed,
                        &at->factor.whole, &at->from.whole, &at->to.whole);
}

static void make_application(run *at, uint64_t seed) {
    const trial *wanted = at->wanted;
    chance source = chance_for(seed, 'A');
    at->has_one_array = one_in(&source, 2);
    end *ends[] = {&at->from, &at->to};
    make_mixed_fields(at->comm, &wanted->problem, wanted->side, wanted->fields, mixing_weight, seed,
                      &at->from.whole, &at->to.whole);
    for (int i = 0; i < 2; i++)
        ends[i]->bytes += (size_t)((wanted->fields[i] - 1) * ends[i]->box.field_stride) *
                          element_bytes(ends[i]->whole.type);
}

static comparison check_run(MPI_Comm comm, wefft_plan *plan, const trial *wanted, int turn) {
    run at = {.comm = comm,
              .plan = plan,
              .wanted = wanted,
              .kind = (run_kind)(turn % RUN_KINDS),
              .turn = turn,
              .has_one_array = wanted->problem.in_place};
    begin_trial(comm, wanted, run_names[at.kind]);
    bool is_product = at.kind >= RUN_CONVOLVE;
    wefft_side side = at.kind == RUN_BACKWARD || at.kind == RUN_MODULATE ? WEFFT_OUT : WEFFT_IN;
    if (at.kind == RUN_APPLY)
        side = !wanted->side;
    at.from = end_on(plan, side);
    at.to = end_on(plan, is_product ? side : !side);
    uint64_t seed = wanted->seed + ((uint64_t)turn << 32);
    if (at.kind == RUN_APPLY)
        make_application(&at, seed);
    else if (is_product)
        make_product(&at, side, seed);
    else
        make_fields(comm, &wanted->problem, (wefft_direction)at.kind, seed, &at.from.whole,
                    &at.to.whole);
    comparison result = {0};
    if (succeeded(open_ends(&at), wanted, "allocating"))
        result = run_and_compare(&at);
    end *ends[] = {&at.from, &at.to, &at.factor};
    for (int i = 0; i < LENGTH(ends); i++) {
        close_buffer(&ends[i]->array);
        free_field(&ends[i]->whole);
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
    outcome result = {0};
    if (wanted->halo) {
        begin_trial(comm, wanted, "the halo");
        for (int turn = 0; turn <= wanted->repeats; turn++)
            check_halo(comm, plan, wanted, turn, draw_shift(comm, wanted, turn, 0));
        return result;
    }
    check_output_query(&wanted->problem);
    check_boxes(comm, plan, &wanted->problem, WEFFT_IN);
    check_boxes(comm, plan, &wanted->problem, WEFFT_OUT);
    int with_products = settings.platform == WEFFT_HOST ? RUN_KINDS : RUN_CALLBACK;
    for (int turn = 0; turn < RUN_KINDS * (1 + wanted->repeats); turn++) {
        int kind = turn % RUN_KINDS;
        if (kind == RUN_APPLY ? !wanted->fields[0]
                              : kind >= (wanted->products ? with_products : RUN_CONVOLVE))
            continue;
        comparison found = check_run(comm, plan, wanted, turn);
        if (turn < RUN_KINDS)
            result.results[turn] = found;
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
    wefft_operator op = mixing_operator(wanted);
    succeeded(wanted->halo        ? wefft_halo_create(comm, &problem, wanted->halo, &plan)
              : wanted->fields[0] ? wefft_operator_create(comm, &problem, &op, &plan)
                                  : wefft_plan_create(comm, &problem, &plan),
              wanted, "planning");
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
        wefft_halo margins = wanted->halo ? *wanted->halo : (wefft_halo){0};
        wefft_problem roomy = wanted->problem;
        if (wanted->fields[0] && side != wanted->side)
            roomy.batch = wanted->fields[wanted->fields[1] > wanted->fields[0]];
        boxes[side] =
            draw_interior(comm, &roomy, side, wanted->boxes[side], wanted->seed, margins.width);
        *(side == WEFFT_IN ? &complete.problem.in : &complete.problem.out) = &boxes[side];
    }
    return check_and_destroy_plan(comm, plan_trial(comm, &complete), &complete);
}

outcome check_trial(const trial *wanted) {
    MPI_Comm comm;
    return join_first_ranks(wanted->ranks, &comm) ? check_trial_on(comm, wanted) : (outcome){0};
}

double workspace_in_arrays(MPI_Comm comm, const wefft_plan *plan) {
    double most[] = {(double)wefft_plan_workspace_bytes(plan),
                     (double)wefft_plan_bytes(plan, WEFFT_IN),
                     (double)wefft_plan_bytes(plan, WEFFT_OUT)};
    MPI_Allreduce(MPI_IN_PLACE, most, LENGTH(most), MPI_DOUBLE, MPI_MAX, comm);
    return most[0] / (most[1] > most[2] ? most[1] : most[2]);
}

bool has_rounds(const wefft_plan *plan) {
    return plan && strstr(report_of(plan), " rounds\n");
}

void expect_rounds(const wefft_plan *plan) {
    expect(has_rounds(plan), "the plan has no rounds");
}
