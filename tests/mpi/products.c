/* wefft_convolve, wefft_modulate and the callback: their workspace, and the calls that they refuse.
 */
#include "groups.h"
#include "trial.h"

#include <unistd.h>

/* A plan for a real cube, and arrays that hold only filler. Each has room for either side. */
typedef struct {
    MPI_Comm comm;
    trial wanted;
    wefft_plan *plan;
    buffer from, to, factor;
} bench;

static bool open_bench(bench *at, int ranks, int64_t length, const char *options) {
    *at = (bench){
        .wanted = {.problem = {.ndim = 3, .shape = {length, length, length}, .options = options},
                   .products = true,
                   .keeps_its_options = true}};
    if (!join_first_ranks(ranks, &at->comm))
        return false;
    at->plan = plan_trial(at->comm, &at->wanted);
    buffer *arrays[] = {&at->from, &at->to, &at->factor};
    for (int i = 0; at->plan && i < LENGTH(arrays); i++) {
        size_t bytes = wefft_plan_bytes(at->plan, WEFFT_IN) + wefft_plan_bytes(at->plan, WEFFT_OUT);
        expect_ok(open_buffer(arrays[i], at->plan, bytes, 0), "allocating");
        upload(arrays[i]);
    }
    return at->plan;
}

/* The plan must still work. */
static void close_bench(bench *at) {
    close_buffer(&at->from);
    close_buffer(&at->to);
    close_buffer(&at->factor);
    check_and_destroy_plan(at->comm, at->plan, &at->wanted);
}

static wefft_status multiply(const bench *at, bool modulates) {
    return (modulates ? wefft_modulate : wefft_convolve)(
        at->plan, at->from.pointer, at->factor.pointer, WEFFT_F64, at->to.pointer);
}

static void expect_untouched(const bench *at) {
    download(&at->to);
    expect_only_filler(&at->to);
}

static void count_call(const wefft_tile *tile, void *calls) {
    *(int *)calls += tile->fields > 0;
}

/* Returns the workspace after every product that the plan allows. */
static size_t grow_workspace(int ranks, const char *options, bool may_grow) {
    bench at;
    if (!open_bench(&at, ranks, 64, options))
        return 0;
    size_t before = wefft_plan_workspace_bytes(at.plan);
    expect_ok(multiply(&at, false), "convolving");
    expect_ok(multiply(&at, true), "modulating");
    for (int axis = -1, calls = 0; axis < 3; axis++) /* it refuses an axis that the boxes cut */
        (void)wefft_convolve_with(at.plan, at.from.pointer, axis, count_call, &calls,
                                  at.to.pointer);
    size_t after = wefft_plan_workspace_bytes(at.plan);
    expect(may_grow ? after >= before : after == before, "the workspace went from %zu to %zu bytes",
           before, after);
    double arrays = (double)after / (double)wefft_plan_bytes(at.plan, WEFFT_OUT);
    note("  on %d ranks %s: from %zu to %zu bytes, %.2f local arrays", ranks, options, before,
         after, arrays);
    at.wanted.products = false;
    close_bench(&at);
    return after;
}

static void workspace_now_or_later(void) {
    static const int ranks[] = {1, 2, 4};
    static const char *const grids[] = {"", "", "grid=2x2"};
    for (int i = 0; i < LENGTH(ranks); i++) {
        size_t later = grow_workspace(ranks[i], grids[i], true);
        size_t now =
            grow_workspace(ranks[i], formatted("products=now %s", grids[i]).characters, false);
        expect(now == later, "products=now takes %zu bytes, and products=later %zu", now, later);
        /* A GPU's scratch area may take 2 MiB however small the array is. */
        double scratch = settings.platform == WEFFT_CUDA ? 0x1p21 : 0;
        double arrays =
            ((double)now - scratch) * ranks[i] / (64.0 * 64 * 33 * sizeof(double complex));
        expect(arrays < 2.5, "the workspace is %.2f local arrays", arrays);
    }
}

static void given_workspace(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("workspace=given products=now transport=%s", *name);
        check_trial(&(trial){.problem = {.ndim = 3,
                                         .shape = {18, 12, 15},
                                         .modes = {12, 8, 10},
                                         .options = options.characters},
                             .ranks = 3,
                             .products = true,
                             .unaligned = true});
    }
}

static void given_workspace_is_too_small(void) {
    bench at;
    if (!open_bench(&at, 2, 64, "workspace=given"))
        return;
    void *memory = NULL;
    size_t bytes = wefft_plan_workspace_bytes(at.plan);
    wefft_plan *roomy = NULL;
    wefft_problem problem = at.wanted.problem;
    problem.options = "workspace=given products=now";
    expect_ok(create_plan(at.comm, problem, &roomy), "planning");
    expect_ok(wefft_allocate(at.plan, wefft_plan_workspace_bytes(roomy), &memory), "allocating");
    expect_refusal(at.comm, multiply(&at, false), WEFFT_INVALID, "workspace");
    expect_ok(wefft_plan_set_workspace(at.plan, memory, bytes), "giving a workspace");
    if (settings.platform == WEFFT_HOST || wefft_plan_workspace_bytes(roomy) > bytes) {
        wefft_status status = multiply(&at, false);
        expect_refusal(at.comm, status == WEFFT_OK ? multiply(&at, true) : status, WEFFT_INVALID,
                       "workspace|products=now");
    }
    expect_ok(wefft_plan_set_workspace(at.plan, memory, wefft_plan_workspace_bytes(roomy)),
              "giving a larger workspace");
    expect_ok(multiply(&at, false), "convolving");
    expect_ok(multiply(&at, true), "modulating");
    at.wanted.products = false;
    close_bench(&at);
    wefft_plan_destroy(roomy);
    wefft_free(memory);
}

/* Rank 1 alone is at fault. */
static void misuse_factors(const bench *at) {
    char *from = at->from.pointer, *to = at->to.pointer, *factor = at->factor.pointer;
    const struct {
        const void *factor;
        wefft_type type;
        void *to;
        const char *causes;
    } faults[] = {
        {NULL, WEFFT_F64, to, "factor|NULL"},        {factor + 2, WEFFT_F64, to, "factor|align"},
        {factor, WEFFT_F32, to, "factor|precision"}, {factor, WEFFT_C64, to, "factor|precision"},
        {factor, (wefft_type)9, to, "factor|9"},     {to + 8, WEFFT_F64, to, "factor|overlap"},
        {factor, WEFFT_F64, from + 16, "overlap"},   {factor, WEFFT_F64, NULL, "NULL"}};
    bool is_odd = rank_in(at->comm) == 1;
    for (int i = 0; i < 2 * LENGTH(faults); i++) {
        wefft_status status =
            is_odd ? (i % 2 ? wefft_modulate : wefft_convolve)(at->plan, from, faults[i / 2].factor,
                                                               faults[i / 2].type, faults[i / 2].to)
                   : multiply(at, i % 2);
        expect_refusal(at->comm, status, WEFFT_INVALID,
                       formatted("%s|rank 1", faults[i / 2].causes).characters);
    }
    expect_refusal(at->comm, wefft_modulate(at->plan, from, factor, WEFFT_C128, to), WEFFT_INVALID,
                   "factor|real");
}

static void disagree_on_the_call(const bench *at) {
    bool is_odd = rank_in(at->comm) == 2;
    expect_refusal(at->comm, multiply(at, is_odd), WEFFT_INVALID, "convolve|modulate|rank 2");
    expect_refusal(at->comm,
                   is_odd ? wefft_forward(at->plan, at->from.pointer, at->to.pointer)
                          : multiply(at, false),
                   WEFFT_INVALID, "convolve|forward|rank 2");
}

static void misuse_callbacks(const bench *at) {
    void *from = at->from.pointer, *to = at->to.pointer;
    int calls = 0;
    bool is_odd = rank_in(at->comm) == 1;
    if (settings.platform != WEFFT_HOST) {
        expect_refusal(at->comm, wefft_convolve_with(at->plan, from, 0, count_call, &calls, to),
                       WEFFT_UNSUPPORTED, "callback|host");
        return;
    }
    const struct {
        int axis;
        wefft_callback *callback;
        const char *causes;
    } faults[] = {{0, is_odd ? NULL : count_call, "callback|NULL|rank 1"},
                  {is_odd ? 3 : 0, count_call, "axis 3|rank 1"},
                  {-2, count_call, "axis -2"},
                  {1, count_call, "axis 1|whole"},
                  {is_odd ? -1 : 0, count_call, "disagree|rank 1"}};
    for (int i = 0; i < LENGTH(faults); i++)
        expect_refusal(
            at->comm,
            wefft_convolve_with(at->plan, from, faults[i].axis, faults[i].callback, &calls, to),
            WEFFT_INVALID, faults[i].causes);
    expect(calls == 0, "a refused call reached the callback");
}

/* A call is refused in one place while its product is not prepared, and in another after. */
static void bad_calls(void) {
    static const char *const ways[] = {"", "products=now", "transport=mpi"};
    bench at;
    for (int i = 0; i < LENGTH(ways) && open_bench(&at, 3, 9, ways[i]); i++) {
        for (int round = 0; round < 2; round++) {
            misuse_factors(&at);
            disagree_on_the_call(&at);
            misuse_callbacks(&at);
            expect_untouched(&at);
            if (round == 0)
                check_plan(at.comm, at.plan, &at.wanted);
        }
        close_bench(&at);
    }
}

static void callbacks_on_threads(void) {
    if (settings.platform != WEFFT_HOST) {
        skip_test("callbacks run on the host");
        return;
    }
    for (int ranks = 1; ranks <= 2; ranks++)
        check_trial(&(trial){.problem = {.ndim = 3,
                                         .shape = {17, 24, 20},
                                         .kind = {WEFFT_NONE, WEFFT_FFT, WEFFT_FFT},
                                         .batch = 3,
                                         .options = "threads=3 cache_size=8192"},
                             .ranks = ranks,
                             .repeats = 2,
                             .products = true});
}

typedef struct {
    int slow_thread;
    uint64_t tiles[3]; /* a digest of each thread's, in their order */
} tile_record;

static void record_tile(const wefft_tile *tile, void *context) {
    tile_record *record = context;
    for (int d = 0; d < 3; d++)
        record->tiles[tile->thread] =
            31 * record->tiles[tile->thread] + (uint64_t)tile->box.start[d] + 1;
    if (tile->thread == record->slow_thread)
        usleep(2000);
}

/* So a sum for each thread is rounded alike in every run. */
static void threads_keep_their_tiles(void) {
    bench at;
    if (settings.platform != WEFFT_HOST) {
        skip_test("callbacks run on the host");
        return;
    }
    if (!open_bench(&at, 1, 32, "threads=3 cache_size=8192"))
        return;
    tile_record records[2] = {{.slow_thread = 0}, {.slow_thread = 2}};
    for (int run = 0; run < 2; run++)
        expect_ok(wefft_convolve_with(at.plan, at.from.pointer, 0, record_tile, &records[run],
                                      at.to.pointer),
                  "the convolution");
    for (int thread = 0; thread < 3; thread++)
        expect(records[0].tiles[thread] == records[1].tiles[thread],
               "thread %d had other tiles in the second run", thread);
    close_bench(&at);
}

const test product_tests[] = {{"workspace_now_or_later", workspace_now_or_later},
                              {"given_workspace", given_workspace},
                              {"given_workspace_is_too_small", given_workspace_is_too_small},
                              {"bad_calls", bad_calls},
                              {"callbacks_on_threads", callbacks_on_threads},
                              {"threads_keep_their_tiles", threads_keep_their_tiles},
                              {0}};
