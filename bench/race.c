/* One case: every entry is planned and verified, and then they are timed in turns. */
#include "race.h"

#include "device.h"
#include "multiply.h"
#include "ranks.h"
#include "verifying.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

enum { TURNS_BEFORE_RETIRING = 2, LEAST_TURNS = 3, MOST_SERIES = 8 };

/* A turn times round trips for so long, while their data grows by no more than so many bits. */
static const double TURN_SECONDS = 2e-3, GROWTH_BITS = 120;

static const double RETIRING_MARGIN = 1.2;

/* A peer that is less accurate than Wefft has to be is still timed. */
static const double PEERS_LEEWAY = 10;

/* Of a whole input that no node's caches hold. */
static const double UNCACHED_BYTES = 400 * 0x1p20;

static entry *enter(race *all, const contender_row *row) {
    entry *added = &all->entries[all->count];
    all->names[all->count++] = row->name;
    *added = (entry){.maker = row->maker, .problem = all->problem};
    added->seconds = must_have(calloc((size_t)all->repeats, sizeof(double)));
    if (!row->maker)
        set_remark(added, ENTRY_MISSING, "not found at build time");
    else if (all->problem.batch > 1 && !row->maker->has_batches)
        set_remark(added, ENTRY_MISSING, "it is timed on one field only");
    return added;
}

static void enter_variants(race *all, const contender_row *row, const race_rules *rules) {
    for (int variant = 0; variant < rules->variant_count; variant++)
        enter(all, row)->problem.options = rules->variants[variant];
    for (int layout = BOXES_DEFAULT + 1; layout < LAYOUT_COUNT; layout++)
        if (rules->layouts[layout])
            enter(all, row)->layout = (box_layout)layout;
}

static void enter_all(race *all, const race_rules *rules) {
    for (int i = 0; i < CONTENDER_COUNT; i++) {
        const contender_row *row = &contenders[i];
        if (!rules->chosen[i])
            continue;
        entry *added = enter(all, row);
        if (row->maker == &wefft_contender) {
            enter_variants(all, row, rules);
        } else if (row->maker && row->maker->is_peer && !rules->same_place) {
            added->problem.in_place = false;
            enter(all, row)->problem.in_place = true;
        } else if (row->maker && !row->maker->is_peer && !is_wefft(added)) {
            added->problem.in_place = false;
        }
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
        sleep_until_rank_0_arrives();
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

static array_view view_of(const entry *self, wefft_side side) {
    return (array_view){&self->problem, self->boxes[side], self->memory, self->arrays[side]};
}

static void round_trip(entry *self) {
    self->maker->run(self, WEFFT_FORWARD);
    if (self->factor)
        multiply(self->problem.platform, self->arrays[WEFFT_OUT], self->factor, self->factor_type,
                 (int64_t)(self->bytes[WEFFT_OUT] / bytes_per_element(self, WEFFT_OUT)));
    self->maker->run(self, WEFFT_BACKWARD);
    if (self->memory == MEMORY_DEVICE)
        device_wait();
}

static double convolution_error(entry *self) {
    array_view factor = view_of(self, WEFFT_OUT);
    factor.data = self->factor = lend_array(self->memory, ROLE_FACTOR, self->bytes[WEFFT_OUT]);
    fill_factor(factor, self->factor_type);
    fill_known(view_of(self, WEFFT_IN), KNOWN_INPUT);
    round_trip(self);
    self->maker->run(self, WEFFT_FORWARD);
    return convolved_error(self->comm, view_of(self, WEFFT_OUT), self->factor_type);
}

/* Entries share their arrays, so the output may hold the right answer before it is spoiled. */
static void verify(entry *self, int repeat) {
    (void)repeat;
    array_view in = view_of(self, WEFFT_IN), out = view_of(self, WEFFT_OUT);
    if (!self->problem.in_place || self->padded)
        refresh_array(self->memory, is_single_precision(self), out.data, self->bytes[WEFFT_OUT]);
    fill_known(in, KNOWN_INPUT);
    self->maker->run(self, WEFFT_FORWARD);
    self->error = known_error(self->comm, out, KNOWN_SPECTRUM);
    if (known_field_drops_modes(&self->problem))
        fill_known(out, KNOWN_BACKWARD_INPUT);
    self->maker->run(self, WEFFT_BACKWARD);
    double backward = known_error(self->comm, in, KNOWN_RESULT);
    double tolerance =
        known_field_tolerance(&self->problem) * (self->maker->is_peer ? PEERS_LEEWAY : 1);
    if (self->convolves)
        self->error = worse_error(self->error, convolution_error(self));
    if (!(worse_error(self->error, backward) <= tolerance))
        set_remark(self, ENTRY_FAILED, "wrong: relative error %.1e forward, %.1e backward",
                   self->error, backward);
}

static double elements_of(const entry *self) {
    double elements = 1;
    for (int d = 0; d < self->problem.ndim; d++)
        elements *= (double)self->problem.shape[d];
    return elements;
}

/* An untimed trip takes back the caches from the last entry, and wakes a GPU. */
static bool needs_warming(const entry *self) {
    return self->memory == MEMORY_DEVICE ||
           elements_of(self) * (double)bytes_per_element(self, WEFFT_IN) < UNCACHED_BYTES;
}

/* Collective. The mean, by the slowest rank. */
static double time_trips(entry *self, int trips) {
    MPI_Barrier(self->comm);
    double start = MPI_Wtime();
    for (int trip = 0; trip < trips; trip++)
        round_trip(self);
    double seconds = (MPI_Wtime() - start) / trips;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, self->comm);
    return seconds;
}

/* Collective. Unscaled round trips grow, so these start from new data, and end before floats
 * overflow. Returns the seconds of them all, and sets those of one. */
static double time_series(entry *self, double *each) {
    refresh_array(self->memory, is_single_precision(self), self->arrays[WEFFT_IN],
                  self->bytes[WEFFT_IN]);
    double first = needs_warming(self) ? time_trips(self, 1) : INFINITY;
    double finite_trips = GROWTH_BITS / (log2(elements_of(self)) + self->problem.ndim) - 1;
    int trips = (int)fmax(1, fmin(finite_trips, TURN_SECONDS / first));
    *each = time_trips(self, trips);
    return first + trips * *each;
}

/* Cores that have slept are slow at first, so only a turn's last series counts. */
static void time_round_trip(entry *self, int repeat) {
    if (self->maker->alone)
        visit_own_core();
    double spent = 0;
    for (int series = 0; series < MOST_SERIES && spent < TURN_SECONDS; series++)
        spent += time_series(self, &self->seconds[repeat]);
    self->turns++;
}

/* Collective. Only the faster of a peer's entries counts, so one that is far behind may stop. */
static void retire_if_behind(entry *self, const entry *other) {
    if (self->status != ENTRY_READY || other->status != ENTRY_READY)
        return;
    double best = INFINITY, other_worst = 0;
    for (int turn = 0; turn < self->turns; turn++) {
        best = fmin(best, self->seconds[turn]);
        other_worst = fmax(other_worst, other->seconds[turn]);
    }
    self->retired = best > RETIRING_MARGIN * other_worst;
    MPI_Bcast(&self->retired, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
}

static void retire_stragglers(race *all) {
    for (entry *each = all->entries; each < all->entries + all->count; each++)
        if (each->maker && each->maker->is_peer && each->problem.in_place) {
            retire_if_behind(each, each - 1);
            retire_if_behind(each - 1, each);
        }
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

static void finish(entry *self) {
    int repeats = self->turns ? self->turns : 1;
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

static void prepare_until(entry *self, race_end until) {
    self->plans_only = until == UNTIL_PLANNED;
    if (!self->maker || until == UNTIL_LISTED || (self->plans_only && !is_wefft(self)))
        return;
    self->comm = self->maker->alone ? MPI_COMM_SELF : MPI_COMM_WORLD;
    take_turn(self, plan, 0);
    if (!self->plans_only)
        take_turn(self, verify, 0);
}

void prepare_entry(entry *self) {
    prepare_until(self, UNTIL_VERIFIED);
}

void time_entry(entry *self, int repeat) {
    if (!self->retired)
        take_turn(self, time_round_trip, repeat);
}

/* Collective. */
static bool is_out_of_time(const race_rules *rules, double start) {
    bool late = rules->milliseconds && 1e3 * (MPI_Wtime() - start) > rules->milliseconds;
    MPI_Bcast(&late, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
    return late;
}

static void time_in_turns(race *all, const race_rules *rules) {
    double start = MPI_Wtime();
    for (int repeat = 0; repeat < rules->repeats; repeat++) {
        if (repeat >= LEAST_TURNS && is_out_of_time(rules, start))
            return;
        if (repeat == TURNS_BEFORE_RETIRING && !rules->same_place)
            retire_stragglers(all);
        for (int i = 0; i < all->count; i++)
            time_entry(&all->entries[i], repeat);
    }
}

void run_race(const race_rules *rules, const wefft_problem *problem, race *results) {
    results->problem = *problem;
    results->repeats = rules->repeats;
    results->count = 0;
    enter_all(results, rules);
    for (int i = 0; i < results->count; i++)
        prepare_until(&results->entries[i], (race_end)rules->until);
    if (rules->until == UNTIL_TIMED)
        time_in_turns(results, rules);
    for (int i = 0; i < results->count; i++)
        finish(&results->entries[i]);
    return_arrays();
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
