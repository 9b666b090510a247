/* Ranks fall asleep at random moments of many runs in a row, which must all keep their bits. */
#include "groups.h"
#include "naps.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 10000, SAMPLES = 6 };

/* An input, and the result of an undisturbed run on it, which has been checked. */
typedef struct {
    wefft_side from;
    char *source, *result;
} sample;

typedef struct {
    wefft_plan *plan;
    buffer arrays[2];
    const buffer *on[2]; /* by side */
    size_t bytes[2];
    sample samples[SAMPLES];
} series;

static wefft_status run_from(const series *all, wefft_side from) {
    return (from == WEFFT_IN ? wefft_forward : wefft_backward)(all->plan, all->on[from]->pointer,
                                                               all->on[!from]->pointer);
}

static char *copy_of(const series *all, wefft_side side) {
    return memcpy(allocate(all->bytes[side], 1), all->on[side]->pointer, all->bytes[side]);
}

static sample make_sample(MPI_Comm comm, const series *all, const wefft_problem *problem,
                          int number) {
    sample made = {.from = number % 2 ? WEFFT_OUT : WEFFT_IN};
    wefft_box from_box = wefft_plan_box(all->plan, made.from);
    wefft_box to_box = wefft_plan_box(all->plan, !made.from);
    field source, result;
    make_fields(comm, problem, number % 2 ? WEFFT_BACKWARD : WEFFT_FORWARD, (uint64_t)number,
                &source, &result);
    fill_box(all->on[made.from], &from_box, &source);
    made.source = copy_of(all, made.from);
    expect_ok(run_from(all, made.from), "the first run");
    compare_box(comm, all->on[!made.from], &to_box, &result);
    made.result = copy_of(all, !made.from);
    free_field(&source);
    free_field(&result);
    return made;
}

/* No run has the input of the one before it, so that stale data shows. */
static void run_series(const series *all) {
    chance order = chance_for(settings.seed, 'D');
    int wrong = 0;
    begin_naps();
    for (int run = 0, number = 0; run < RUNS; run++) {
        number = (number + draw_between(&order, 1, SAMPLES - 1)) % SAMPLES;
        const sample *next = &all->samples[number];
        memcpy(all->on[next->from]->pointer, next->source, all->bytes[next->from]);
        wrong += run_from(all, next->from) != WEFFT_OK ||
                 memcmp(all->on[!next->from]->pointer, next->result, all->bytes[!next->from]) != 0;
    }
    end_naps();
    expect(wrong == 0, "%d of %d runs failed or changed their bits", wrong, RUNS);
}

static void check_series(int ranks, const char *options, bool in_place) {
    MPI_Comm comm;
    if (!join_first_ranks(ranks, &comm))
        return;
    trial wanted = {
        .problem = {.ndim = 3, .shape = {7, 6, 8}, .in_place = in_place, .options = options}};
    bool takes_rounds = strstr(options, "memory=low");
    if (takes_rounds) /* which need planes */
        wanted.problem.shape[0] = 19;
    series all = {.plan = plan_trial(comm, &wanted)};
    if (!all.plan)
        return;
    expect(strstr(wefft_plan_options(all.plan), "shared"), "the plan shares no memory");
    if (takes_rounds)
        expect_rounds(all.plan);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        all.bytes[side] = wefft_plan_bytes(all.plan, side);
        all.on[side] = &all.arrays[in_place ? 0 : side];
    }
    size_t bytes = all.bytes[WEFFT_IN] + all.bytes[WEFFT_OUT];
    if (expect_ok(open_buffer(&all.arrays[0], all.plan, bytes, 0), "allocating") &&
        expect_ok(open_buffer(&all.arrays[1], all.plan, bytes, 0), "allocating")) {
        for (int i = 0; i < SAMPLES; i++)
            all.samples[i] = make_sample(comm, &all, &wanted.problem, i);
        run_series(&all);
    }
    for (int i = 0; i < SAMPLES; i++) {
        free(all.samples[i].source);
        free(all.samples[i].result);
    }
    close_buffer(&all.arrays[0]);
    close_buffer(&all.arrays[1]);
    wefft_plan_destroy(all.plan);
}

static void slabs(void) {
    check_series(2, "", false);
}

static void pencils(void) {
    check_series(4, "grid=2x2", false);
}

static void library_buffers(void) {
    check_series(2, "buffers=library", false);
    check_series(2, "buffers=library", true);
}

static void rounds(void) {
    check_series(3, "memory=low chunks=6", true);
}

static void mixed_nodes(void) {
    check_series(3, "node_size=2", false);
    check_series(4, "grid=4 node_size=2 combine=on", false);
}

/* Ranks that waited without yielding would take a time slice for each step, and minutes in all. */
static void all_on_one_core(void) {
    cpu_set_t usual, one;
    int core = sched_getcpu();
    MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_getaffinity(0, sizeof usual, &usual);
    expect(sched_setaffinity(0, sizeof one, &one) == 0, "the rank cannot move to core %d", core);
    check_series(3, "grid=3", true);
    sched_setaffinity(0, sizeof usual, &usual);
}

const test delay_tests[] = {{"slabs", slabs},
                            {"pencils", pencils},
                            {"library_buffers", library_buffers},
                            {"rounds", rounds},
                            {"mixed_nodes", mixed_nodes},
                            {"all_on_one_core", all_on_one_core},
                            {0}};
