/* Ranks fall asleep during many runs on a GPU, which must all keep their bits. The runs go in
 * bursts, within which nothing waits for the GPU. WEFFT_TEST_RUNS sets their number. */
#include "groups.h"
#include "naps.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_RUNS = 200, BURST = 20, SAMPLES = 4, LONGEST_PAUSE = 4000 };

/* An input, and the result of an undisturbed run on it, which has been checked. */
typedef struct {
    buffer source;
    char *result;
} sample;

typedef struct {
    MPI_Comm comm;
    wefft_plan *plan;
    size_t bytes;   /* of either side */
    buffer targets; /* one for each run of a burst */
    sample samples[SAMPLES];
} series;

static wefft_status run_sample(const series *all, int number, int place) {
    return (number % 2 ? wefft_backward
                       : wefft_forward)(all->plan, all->samples[number].source.pointer,
                                        (char *)all->targets.pointer + (size_t)place * all->bytes);
}

static const char *result_at(const series *all, int place) {
    return all->targets.image + all->targets.offset + (size_t)place * all->bytes;
}

static bool make_sample(series *all, const wefft_problem *problem, int number) {
    sample *made = &all->samples[number];
    if (!expect_ok(open_buffer(&made->source, all->plan, all->bytes, 0), "allocating"))
        return false;
    wefft_side from = number % 2 ? WEFFT_OUT : WEFFT_IN;
    wefft_box from_box = wefft_plan_box(all->plan, from), to_box = wefft_plan_box(all->plan, !from);
    field source, result;
    make_fields(all->comm, problem, number % 2 ? WEFFT_BACKWARD : WEFFT_FORWARD, (uint64_t)number,
                &source, &result);
    fill_box(&made->source, &from_box, &source);
    upload(&made->source);
    expect_ok(run_sample(all, number, 0), "the first run");
    download(&all->targets);
    compare_box(all->comm, &all->targets, &to_box, &result);
    made->result = memcpy(allocate(all->bytes, 1), result_at(all, 0), all->bytes);
    free_field(&source);
    free_field(&result);
    return true;
}

/* It can outlast a turn on a shared GPU, which a nap does not. Naps cut each sleep short. */
static void pause_for(int microseconds) {
    for (double end = MPI_Wtime() + 1e-6 * microseconds; MPI_Wtime() < end;)
        usleep(100);
}

/* Returns how many were wrong. No run has the input of the last, so that stale data shows. */
static int run_burst(const series *all, chance *order, chance *own) {
    int numbers[BURST], wrong = 0;
    bool has_failed[BURST];
    wipe_array(&all->targets);
    upload(&all->targets);
    for (int place = 0, number = 0; place < BURST; place++) {
        numbers[place] = number = (number + draw_between(order, 1, SAMPLES - 1)) % SAMPLES;
        if (one_in(own, 8))
            pause_for(draw_between(own, 0, LONGEST_PAUSE));
        has_failed[place] = run_sample(all, number, place) != WEFFT_OK;
    }
    download(&all->targets);
    for (int place = 0; place < BURST; place++)
        wrong += has_failed[place] || memcmp(result_at(all, place),
                                             all->samples[numbers[place]].result, all->bytes) != 0;
    return wrong;
}

static void run_series(const series *all) {
    const char *asked = getenv("WEFFT_TEST_RUNS");
    long wanted = asked ? strtol(asked, NULL, 10) : USUAL_RUNS, runs = 0, wrong = 0;
    if (!expect(wanted > 0, "WEFFT_TEST_RUNS is no count"))
        return;
    chance order = chance_for(settings.seed, 'D');
    chance own = chance_for((uint64_t)rank_in(all->comm), 'P');
    begin_naps();
    for (; runs < wanted; runs += BURST)
        wrong += run_burst(all, &order, &own);
    end_naps();
    expect(wrong == 0, "%ld of %ld runs failed or changed their bits", wrong, runs);
    note("  %ld runs", runs);
}

static void check_series(int ranks, const char *options) {
    series all = {0};
    if (!turn_to_gpu() || !join_first_ranks(ranks, &all.comm))
        return;
    trial wanted = {
        .problem = {.ndim = 3, .shape = {8, 8, 8}, .type = WEFFT_C128, .options = options}};
    all.plan = plan_trial(all.comm, &wanted);
    if (!all.plan)
        return;
    all.bytes = wefft_plan_bytes(all.plan, WEFFT_IN);
    bool is_ready =
        expect(all.bytes == wefft_plan_bytes(all.plan, WEFFT_OUT), "the sides differ in size") &&
        expect_ok(open_buffer(&all.targets, all.plan, BURST * all.bytes, 0), "allocating");
    for (int i = 0; i < SAMPLES && is_ready; i++)
        is_ready = make_sample(&all, &wanted.problem, i);
    if (is_ready)
        run_series(&all);
    for (int i = 0; i < SAMPLES; i++) {
        close_buffer(&all.samples[i].source);
        free(all.samples[i].result);
    }
    close_buffer(&all.targets);
    wefft_plan_destroy(all.plan);
}

static void slabs(void) {
    check_series(2, "transport=ipc");
}

/* Peers store into the workspace, and then into the target. */
static void pencils(void) {
    check_series(4, "transport=ipc grid=2x2 buffers=library");
}

const test gpu_delay_tests[] = {{"slabs", slabs}, {"pencils", pencils}, {0}};
