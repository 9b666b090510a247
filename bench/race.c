/* One case: every entry is planned and verified, and then they are timed in turns. */
#include "race.h"

#include "device.h"
#include "known_field.h"
#include "ranks.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

static void enter(race *all, const contender_row *row, const char *options, bool in_place) {
    entry *added = &all->entries[all->count];
    all->names[all->count++] = row->name;
    *added = (entry){.maker = row->maker, .problem = all->problem, .comm = MPI_COMM_WORLD};
    added->problem.options = options;
    added->problem.in_place = in_place;
    added->seconds = must_have(calloc((size_t)all->repeats, sizeof(double)));
    if (!row->maker)
        set_remark(added, ENTRY_MISSING, "not found at build time");
    else if (row->maker->alone)
        added->comm = MPI_COMM_SELF;
}

static void enter_all(race *all, const race_rules *rules) {
    for (int i = 0; i < CONTENDER_COUNT; i++) {
        const contender_row *row = &contenders[i];
        if (!rules->chosen[i])
            continue;
        enter(all, row, NULL, false);
        if (row->maker && row->maker->both_places)
            enter(all, row, NULL, true);
        for (int variant = 0; i == 0 && variant < rules->variant_count; variant++)
            enter(all, row, rules->variants[variant], false);
    }
}

/* Collective. Has the entry's ranks do `work`, and all agree on the worst status. */
static void take_turn(entry *self, void (*work)(entry *, int), int repeat) {
    if (self->status != ENTRY_READY)
        return;
    if (!self->maker->alone) {
        work(self, repeat);
    } else {
        if (world_rank() == 0) {
            borrow_cores();
            work(self, repeat);
            return_cores();
        }
        sleep_until_all_arrive();
    }
    int worst = (int)self->status;
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (worst != (int)self->status)
        set_remark(self, (entry_status)worst, "another rank could not run it");
}

static void plan(entry *self, int repeat) {
    (void)repeat;
    self->maker->create(self);
}

/* Runs one direction, and returns the error of its result. */
static double error_after(entry *self, wefft_direction direction, void *staging) {
    wefft_side side = direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN;
    self->maker->run(self, direction);
    if (staging)
        device_copy(staging, self->arrays[side], self->bytes[side]);
    /* The backward check only has to show that the work is done, so an eighth of the box serves. */
    wefft_box box = self->boxes[side];
    if (direction == WEFFT_BACKWARD)
        box.count[0] = (box.count[0] + 7) / 8;
    return known_field_error(self->comm, &self->problem, side, &box,
                             staging ? staging : self->arrays[side]);
}

static void verify(entry *self, int repeat) {
    (void)repeat;
    size_t in = self->bytes[WEFFT_IN], out = self->bytes[WEFFT_OUT];
    void *staging = NULL;
    if (self->memory == MEMORY_DEVICE)
        staging = must_have(calloc((in > out ? in : out) + 1, 1));
    if (!known_field_fill(&self->problem, &self->boxes[WEFFT_IN],
                          staging ? staging : self->arrays[WEFFT_IN]))
        give_up("filling the input", "out of memory");
    if (staging)
        device_copy(self->arrays[WEFFT_IN], staging, in);
    self->error = error_after(self, WEFFT_FORWARD, staging);
    double backward = error_after(self, WEFFT_BACKWARD, staging);
    double tolerance = known_field_tolerance(&self->problem);
    if (!(self->error <= tolerance && backward <= tolerance))
        set_remark(self, ENTRY_FAILED, "wrong: relative error %.1e forward, %.1e backward",
                   self->error, backward);
    free(staging);
}

static void round_trip(entry *self) {
    self->maker->run(self, WEFFT_FORWARD);
    self->maker->run(self, WEFFT_BACKWARD);
    if (self->memory == MEMORY_DEVICE)
        device_wait();
}

/* Unscaled round trips grow, so a turn starts from new data. Its first trip is not timed: it wakes
 * the threads, and takes back the caches from the last entry. */
static void time_round_trip(entry *self, int repeat) {
    refresh_array(self->memory, is_single_precision(self), self->arrays[WEFFT_IN],
                  self->bytes[WEFFT_IN]);
    round_trip(self);
    MPI_Barrier(self->comm);
    double start = MPI_Wtime();
    round_trip(self);
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(&seconds, &self->seconds[repeat], 1, MPI_DOUBLE, MPI_MAX, self->comm);
}

static int by_size(const void *one, const void *other) {
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

static double quantile(const double *sorted, int count, double fraction) {
    double place = fraction * (count - 1);
    int below = (int)place, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

static void finish(entry *self, int repeats) {
    qsort(self->seconds, (size_t)repeats, sizeof(double), by_size);
    self->least = quantile(self->seconds, repeats, 0);
    self->lower_quartile = quantile(self->seconds, repeats, 0.25);
    self->median = quantile(self->seconds, repeats, 0.5);
    self->upper_quartile = quantile(self->seconds, repeats, 0.75);
    self->most = quantile(self->seconds, repeats, 1);
    free(self->seconds);
    self->seconds = NULL;
    if (self->maker && self->maker->destroy)
        self->maker->destroy(self);
}

void prepare_entry(entry *self) {
    take_turn(self, plan, 0);
    take_turn(self, verify, 0);
}

void time_entry(entry *self, int repeat) {
    take_turn(self, time_round_trip, repeat);
}

void run_race(const race_rules *rules, const wefft_problem *problem, race *results) {
    results->problem = *problem;
    results->repeats = rules->repeats;
    results->count = 0;
    enter_all(results, rules);
    for (int i = 0; i < results->count; i++)
        prepare_entry(&results->entries[i]);
    for (int repeat = 0; repeat < rules->repeats; repeat++)
        for (int i = 0; i < results->count; i++)
            time_entry(&results->entries[i], repeat);
    for (int i = 0; i < results->count; i++)
        finish(&results->entries[i], rules->repeats);
    free_arrays();
}

int run_with_peers(wefft_status (*run)(int, char **), int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    survey_ranks();
    opterr = world_rank() == 0;
    wefft_status status = run(argc, argv);
    if (status != WEFFT_OK && world_rank() == 0)
        (void)fprintf(stderr, "%s: %s\n", program_invocation_short_name, failure_message());
    MPI_Finalize();
    return (int)status;
}
