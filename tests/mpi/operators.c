/* Operators, and factors with strides of their own. The random problems draw operators too. */
#include "groups.h"
#include "mixing.h"
#include "random_problems.h"
#include "same_bits.h"

#include <string.h>

static const wefft_problem dealiased = {
    .ndim = 3, .shape = {18, 12, 15}, .modes = {12, 8, 10}, .norm = WEFFT_NORM_FORWARD};

/* A nonlinear term, and a gradient. */
static trial usual_trial(wefft_side side, int ranks, const char *options) {
    trial wanted = {dealiased, .ranks = ranks, .side = side,
                    .fields = {side == WEFFT_IN ? 6 : 1, 3}};
    wanted.problem.options = options;
    return wanted;
}

static void every_transport(void) {
    for (const char *const *name = transport_names(); *name; name++)
        for (int way = 0; way < 4 && case_is_due(); way++) {
            text options = formatted("transport=%s chunks=3 %s", *name,
                                     way < 2 ? "cache_size=1024" : "grid=2x2");
            trial wanted = usual_trial((wefft_side)(way % 2), way < 2 ? 3 : 4, options.characters);
            check_trial(&wanted);
        }
}

/* With a tiny cache, the host fuses two passes each way. */
static void same_bits(void) {
    static const struct {
        int ranks;
        const char *options;
    } ways[] = {{1, ""},
                {1, "cache_size=1024 threads=3"},
                {3, "cache_size=1024"},
                {4, "grid=2x2"},
                {2, "transport=mpi slab=off message_limit=700"}};
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT && !lacks_the_engine(); side++) {
        trial trials[LENGTH(ways)];
        for (int i = 0; i < LENGTH(ways); i++)
            trials[i] = usual_trial(side, ways[i].ranks, ways[i].options);
        compare_trials(trials, LENGTH(ways));
    }
}

/* Of slabs, only the six fields between the outermost pass and the others exist whole. */
static void workspace(void) {
    MPI_Comm comm;
    if (lacks_the_engine() || !join_first_ranks(1, &comm))
        return;
    trial wanted = usual_trial(WEFFT_IN, 1, "engine=builtin threads=1 cache_size=65536");
    for (int d = 0; d < 3; d++) {
        wanted.problem.shape[d] = 96;
        wanted.problem.modes[d] = 64;
    }
    wefft_plan *plan = plan_trial(comm, &wanted);
    expect(wefft_plan_workspace_bytes(plan) < 11 * wefft_plan_bytes(plan, WEFFT_OUT),
           "the workspace has 11 arrays of modes, or more");
    wefft_plan_destroy(plan);
}

/* No block of a GPU holds a line of each. */
static void many_fields(void) {
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        check_trial(&(trial){.problem = {.ndim = 2,
                                         .shape = {3 + side * 997, 1000 - side * 997},
                                         .type = WEFFT_C128},
                             .ranks = 2,
                             .side = side,
                             .fields = {side ? 2 : 17, side ? 16 : 5}});
}

/* On a GPU, each of these rows stays with its threads, which fill a warp or do not. */
static void long_rows(void) {
    static const wefft_problem problems[] = {
        {.ndim = 2, .shape = {5, 384}, .modes = {0, 256}},
        {.ndim = 2, .shape = {3, 200}, .type = WEFFT_C128},
        {.ndim = 2, .shape = {3, 263}, .type = WEFFT_C64},
        {.ndim = 2, .shape = {3, 256}, .type = WEFFT_C128, .kind = {WEFFT_FFT, WEFFT_DCT2}}};
    for (int i = 0; i < 4; i++)
        check_trial(&(trial){problems[i], .ranks = 1, .side = WEFFT_IN, .fields = {6 - i, 3 + i}});
}

static void split_lines(void) {
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        check_trial(&(trial){
            .problem = {.ndim = 1, .shape = {1 << 16}, .type = side ? WEFFT_F64 : WEFFT_C64},
            .ranks = side ? 3 : 2,
            .side = side,
            .fields = {side ? 1 : 2, side ? 2 : 1}});
}

static wefft_status create_operator(MPI_Comm comm, wefft_problem problem, const wefft_operator *op,
                                    wefft_plan **plan) {
    problem.platform = settings.platform;
    problem.options = settings.options;
    return wefft_operator_create(comm, &problem, op, plan);
}

static void expect_refused(MPI_Comm comm, wefft_problem problem, const wefft_operator *op,
                           const char *causes) {
    wefft_plan *plan = NULL;
    expect_refusal(comm, create_operator(comm, problem, op, &plan), WEFFT_INVALID, causes);
    expect(!plan, "a refused call made a plan");
}

/* Rank 1 alone is at fault. */
static void bad_operators(void) {
    MPI_Comm comm;
    if (!join_first_ranks(3, &comm))
        return;
    trial wanted = usual_trial(WEFFT_IN, 3, NULL);
    bool is_host = settings.platform == WEFFT_HOST, is_odd = rank_in(comm) == 1;
    const wefft_operator good = mixing_operator(&wanted);
    const struct {
        wefft_operator op;
        const char *causes;
    } faults[] = {
        {{WEFFT_IN, 6, 3, is_host ? NULL : good.function, .source = is_host ? good.source : NULL},
         is_host ? "no function|host" : "no source|GPU"},
        {{WEFFT_IN, -1, 3, good.function, .source = good.source}, "from_fields|negative"},
        {{WEFFT_IN, 6, -3, good.function, .source = good.source}, "to_fields|negative"},
        {{(wefft_side)2, 6, 3, good.function, .source = good.source}, "side is 2"},
        {{WEFFT_IN, 6, 3, good.function, good.source, {0, 1}}, "reserved[1]|wefft_operator"},
        {{WEFFT_OUT, 6, 3, good.function, .source = good.source}, "disagree|side out"},
        {{WEFFT_IN, 6, 2, good.function, .source = good.source}, "disagree|6 fields to 2"}};
    for (int i = 0; i < LENGTH(faults); i++)
        expect_refused(comm, dealiased, is_odd ? &faults[i].op : &good,
                       formatted("%s|rank 1", faults[i].causes).characters);
    expect_refused(comm, dealiased, is_odd ? NULL : &good, "operator|NULL|rank 1");
    wefft_problem problem = dealiased;
    problem.batch = 2;
    expect_refused(comm, problem, &good, "batch is 2|operator");
    wefft_box box = wefft_split(3, (int64_t[]){12, 8, 6}, (int[]){1, 3, 1}, rank_in(comm));
    box.field_stride = is_odd ? 5 : box.field_stride;
    problem = dealiased;
    problem.out = &box;
    expect_refused(comm, problem, &good, "overlap|rank 1");
    wefft_plan *plan = NULL;
    expect_refusal(comm,
                   is_odd ? create_plan(comm, dealiased, &plan)
                          : create_operator(comm, dealiased, &good, &plan),
                   WEFFT_INVALID, "disagree|operator none");
}

static void bad_sources(void) {
    MPI_Comm comm;
    if (settings.platform == WEFFT_HOST) {
        skip_test("only a GPU compiles source");
        return;
    }
    if (!join_first_ranks(3, &comm))
        return;
    wefft_operator op = {.source = "to[0] = from[0];\nto[0] *= no_such_name;"};
    expect_refused(comm, dealiased, &op, "source|2|no_such_name");
    /* Only rank 0 has any points. */
    expect_refused(comm, (wefft_problem){.ndim = 1, .shape = {8}}, &op, "no_such_name");
    op.source = rank_in(comm) == 1 ? "to[0] = 2 * from[0];" : "to[0] = 3 * from[0];";
    expect_refused(comm, dealiased, &op, "disagree|source|rank 1");
}

static void bad_arrays(void) {
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    trial wanted = usual_trial(WEFFT_IN, 2, NULL);
    wefft_plan *plan = plan_trial(comm, &wanted), *plain = NULL;
    expect_ok(create_plan(comm, dealiased, &plain), "planning");
    size_t bytes = wefft_plan_bytes(plan, WEFFT_OUT);
    void *nine = NULL, *one = NULL;
    expect_ok(wefft_allocate(plan, 9 * bytes, &nine), "allocating");
    expect_ok(wefft_allocate(plan, bytes, &one), "allocating");
    char *after = (char *)nine + 6 * bytes;
    const struct {
        void *from, *to;
        const char *causes;
    } faults[] = {{NULL, after, "input|NULL"},
                  {nine, after - bytes, "overlap"},
                  {after, nine, "input|allocation"},
                  {nine, one, "output|allocation"}};
    bool is_odd = rank_in(comm) == 1;
    for (int i = 0; i < LENGTH(faults); i++)
        expect_refusal(
            comm,
            wefft_apply(plan, is_odd ? faults[i].from : nine, is_odd ? faults[i].to : after, NULL),
            WEFFT_INVALID, formatted("%s|rank 1", faults[i].causes).characters);
    expect_refusal(comm, wefft_apply(plain, nine, after, NULL), WEFFT_INVALID, "no operator");
    expect_refusal(comm,
                   is_odd ? wefft_apply(plan, nine, after, NULL) : wefft_backward(plan, one, nine),
                   WEFFT_INVALID, "rank 1 applies|backward");
    bool fuses = !strstr(wefft_plan_options(plan), "engine=cufft");
    expect(strstr(report_of(plan), fuses ? "operator, rfft along axis 2" : "operator") != NULL,
           "the report lacks the operator's step");
    wefft_free(nine);
    wefft_free(one);
    wefft_plan_destroy(plain);
    check_and_destroy_plan(comm, plan, &wanted);
}

/* Returns the digest of the result. The factor has the same value for all indices of the axes that
 * are `repeated`; with `shares`, it holds that only once. */
static uint64_t multiply_repeated(wefft_plan *plan, wefft_side side, int repeated, bool shares) {
    wefft_box box = wefft_plan_box(plan, side), data_box = wefft_plan_box(plan, !side);
    wefft_type type = side == WEFFT_OUT ? WEFFT_C128 : WEFFT_F64;
    field source, result;
    make_fields(MPI_COMM_SELF, &dealiased, side == WEFFT_OUT ? WEFFT_FORWARD : WEFFT_BACKWARD, 1,
                &source, &result);
    int64_t size = 1;
    for (int d = 0; d < 3 && shares; d++) { /* in Fortran's order */
        box.stride[d] = repeated >> d & 1 ? 0 : size;
        size *= repeated >> d & 1 ? 1 : box.count[d];
    }
    buffer data, factor;
    expect_ok(open_buffer(&data, plan, wefft_plan_bytes(plan, !side), 0), "allocating");
    expect_ok(open_buffer(&factor, plan, (size_t)box_span(&box, 3) * element_bytes(type), 0),
              "allocating");
    fill_box(&data, &data_box, &source);
    for (cell at = {0}; next_cell(&at, &box, 3, 1);) {
        exact value = 1;
        for (int d = 0; d < 3; d++)
            value += repeated >> d & 1 ? 0 : (d + 1 + I) * (long double)at.index[d];
        write_element(element_at(&factor, at.offset, type), type, value);
    }
    upload(&data);
    upload(&factor);
    expect_ok(
        (side == WEFFT_OUT ? wefft_convolve_strided : wefft_modulate_strided)(
            plan, data.pointer, factor.pointer, type, shares ? box.stride : NULL, data.pointer),
        "multiplying");
    download(&data);
    uint64_t digest = 0;
    for (cell at = {0}; next_cell(&at, &data_box, 3, 1);)
        digest = scramble(digest + *(uint64_t *)element_at(&data, at.offset, source.type));
    close_buffer(&data);
    close_buffer(&factor);
    free_field(&source);
    free_field(&result);
    return digest;
}

static void repeated_factors(void) {
    MPI_Comm comm;
    wefft_plan *plan = NULL;
    if (!join_first_ranks(2, &comm) || !expect_ok(create_plan(comm, dealiased, &plan), "planning"))
        return;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        for (int repeated = 0; repeated < 8; repeated++)
            expect(multiply_repeated(plan, side, repeated, true) ==
                       multiply_repeated(plan, side, repeated, false),
                   "on side %d, strides of zero on the axes %#x change the result", side, repeated);
    void *arrays = NULL;
    size_t bytes = wefft_plan_bytes(plan, WEFFT_IN);
    expect_ok(wefft_allocate(plan, 2 * bytes, &arrays), "allocating");
    const int64_t strides[][3] = {{0, 0, rank_in(comm) ? -1 : 0}, {INT64_MAX, 0, 0}};
    for (int i = 0; i < 2; i++)
        expect_refusal(comm,
                       wefft_modulate_strided(plan, arrays, (char *)arrays + bytes, WEFFT_F64,
                                              strides[i], arrays),
                       WEFFT_INVALID, i ? "stride|too large" : "stride|negative|axis 2");
    wefft_free(arrays);
    wefft_plan_destroy(plan);
}

const test operator_tests[] = {{"random", check_random_operators},
                               {"every_transport", every_transport},
                               {"same_bits", same_bits},
                               {"workspace", workspace},
                               {"many_fields", many_fields},
                               {"long_rows", long_rows},
                               {"split_lines", split_lines},
                               {"bad_operators", bad_operators},
                               {"bad_sources", bad_sources},
                               {"bad_arrays", bad_arrays},
                               {"repeated_factors", repeated_factors},
                               {0}};
