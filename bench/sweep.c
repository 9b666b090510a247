/* wefft_sweep: times every candidate for one problem, and judges the tuner and the default by the
 * best. It knows of the library's options only what the manual says. */
#include "arguments.h"
#include "ranks.h"
#include "sweep_candidates.h"
#include "timing.h"
#include "transform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FINALISTS = 8, TUNINGS = 3, PLANNINGS = 15, TRIPS = 5, PATTERN_SCALARS = 4099 };

typedef struct {
    const request *asked;
    int count;
    candidate *list; /* after the first pass, the fastest first */
} sweep;

static wefft_problem problem_with(const sweep *job, const char *words) {
    static char options[sizeof job->asked->options + sizeof(candidate)];
    (void)snprintf(options, sizeof options, "%s %s", job->asked->options, words);
    wefft_problem problem = job->asked->problem;
    problem.options = options;
    return problem;
}

static void check(wefft_status status, const char *action) {
    if (status != WEFFT_OK)
        give_up(action, wefft_error_message());
}

/* A short random pattern, doubled until it fills the input. */
static void fill(const transform *made, wefft_type type) {
    static float singles[PATTERN_SCALARS];
    static double doubles[PATTERN_SCALARS];
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < PATTERN_SCALARS; i++)
        singles[i] = (float)(doubles[i] = erand48(seed) - 0.5);
    bool single = type == WEFFT_F32 || type == WEFFT_C64;
    char *array = made->array[WEFFT_IN];
    size_t bytes = wefft_plan_bytes(made->plan, WEFFT_IN);
    size_t done = single ? sizeof singles : sizeof doubles;
    check(wefft_copy(made->plan, array, single ? (void *)singles : doubles,
                     done < bytes ? done : bytes),
          "filling");
    for (; done < bytes; done *= 2)
        check(
            wefft_copy(made->plan, array + done, array, done < bytes - done ? done : bytes - done),
            "filling");
}

static double time_round_trips(const transform *made, int trips) {
    double start = start_together();
    for (int trip = 0; trip < trips; trip++) {
        check(wefft_forward(made->plan, made->array[WEFFT_IN], made->array[WEFFT_OUT]), "running");
        check(wefft_backward(made->plan, made->array[WEFFT_OUT], made->array[WEFFT_IN]), "running");
    }
    check(wefft_synchronize(made->plan), "running");
    return slowest_since(start) / trips;
}

/* A new plan, a round trip to warm up, and the median of several timings, each of a millisecond or
 * more. It stops early while all are above `hopeless`. Infinite if there is no such plan. */
static double take_turn(const sweep *job, candidate *each, double hopeless) {
    wefft_problem problem = problem_with(job, each->words);
    transform made;
    double seconds[TRIPS] = {INFINITY};
    int count = 1;
    if (transform_create(&problem, &made) == WEFFT_OK) {
        fill(&made, problem.type);
        time_round_trips(&made, 1);
        double least = seconds[0] = time_round_trips(&made, 1);
        for (; count < TRIPS && least < hopeless; count++) {
            seconds[count] = time_round_trips(&made, 1 + (int)fmin(50, 1e-3 / least));
            least = fmin(least, seconds[count]);
        }
    }
    transform_destroy(&made);
    return median(seconds, count);
}

static int by_time(const void *one, const void *other) {
    double left = ((const candidate *)one)->seconds, right = ((const candidate *)other)->seconds;
    return (left > right) - (left < right);
}

static void time_every_candidate(sweep *job) {
    double best = INFINITY;
    for (candidate *each = job->list; each < job->list + job->count; each++) {
        each->seconds = take_turn(job, each, 2 * best);
        best = fmin(best, each->seconds);
    }
    qsort(job->list, (size_t)job->count, sizeof *job->list, by_time);
    while (job->count > 0 && isinf(job->list[job->count - 1].seconds))
        job->count--;
}

/* Gives the words that make the plan again, and the slowest rank's time to make it. */
static candidate plan_once(const sweep *job, const char *words) {
    wefft_problem problem = problem_with(job, words);
    wefft_plan *plan = NULL;
    double start = start_together();
    check(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning");
    candidate made = {.seconds = slowest_since(start)};
    describe_plan(plan, &made);
    wefft_plan_destroy(plan);
    return made;
}

/* The first is the default, and the next are the tuner's picks. Equal plans are timed once. */
typedef struct {
    int count;
    candidate list[1 + TUNINGS + FINALISTS];
    int place[1 + TUNINGS];
    int tunings;
    double tuning_seconds[TUNINGS];
} final;

static int admit(final *last, const candidate *entrant) {
    for (int i = 0; i < last->count; i++)
        if (strcmp(last->list[i].words, entrant->words) == 0)
            return i;
    last->list[last->count] = *entrant;
    return last->count++;
}

static void hold_final(const sweep *job, final *last) {
    int rounds = job->asked->runs;
    double *seconds = must_have(calloc((size_t)last->count * (size_t)rounds, sizeof *seconds));
    for (int round = 0; round < rounds; round++)
        for (int turn = 0; turn < last->count; turn++) {
            int i = round % 2 ? last->count - 1 - turn : turn;
            seconds[i * rounds + round] = take_turn(job, &last->list[i], INFINITY);
        }
    for (int i = 0; i < last->count; i++)
        last->list[i].seconds = median(seconds + (ptrdiff_t)i * rounds, rounds);
    free(seconds);
}

static void print_final(const sweep *job, final *last) {
    double best = INFINITY;
    for (int i = 0; i < last->count; i++)
        best = fmin(best, last->list[i].seconds);
    printf("%d candidates on %d ranks; the final has %d rounds\n%10s %7s  options\n", job->count,
           world_size(), job->asked->runs, "ms", "/ best");
    for (int i = 0; i < last->count; i++) {
        printf("%10.3f %7.3f  %s", 1e3 * last->list[i].seconds, last->list[i].seconds / best,
               last->list[i].words);
        for (int role = 0; role <= last->tunings; role++)
            if (last->place[role] == i)
                printf(role ? " [patient]" : " [default]");
        putchar('\n');
    }
    printf("default over best: %.3f\npatient over best:", last->list[0].seconds / best);
    for (int i = 1; i <= last->tunings; i++)
        printf(" %.3f", last->list[last->place[i]].seconds / best);
    printf("\ntuning: %.2f s\n", median(last->tuning_seconds, last->tunings));
}

static void time_planning(const sweep *job, const char *with_wisdom, const candidate *pick) {
    const char *words[] = {"", with_wisdom, pick->words};
    double seconds[3][PLANNINGS];
    for (int round = 0; round < PLANNINGS; round++)
        for (int i = 0; i < 3; i++)
            seconds[i][round] = plan_once(job, words[i]).seconds;
    if (world_rank() == 0)
        printf(
            "planning: %.2f ms at estimate, %.2f ms from wisdom, %.2f ms from wisdom's options\n",
            1e3 * median(seconds[0], PLANNINGS), 1e3 * median(seconds[1], PLANNINGS),
            1e3 * median(seconds[2], PLANNINGS));
}

static void judge(sweep *job, const char *with_wisdom) {
    static final last;
    candidate entrant = plan_once(job, "");
    admit(&last, &entrant);
    /* Tuning is repeated while that is cheap, to show how steady its pick is. */
    double spent = 0;
    while (last.tunings < TUNINGS && spent < 8) {
        entrant = plan_once(job, last.tunings == 0 ? with_wisdom : "effort=patient");
        spent += entrant.seconds;
        last.tuning_seconds[last.tunings++] = entrant.seconds;
        last.place[last.tunings] = admit(&last, &entrant);
    }
    time_every_candidate(job);
    for (int i = 0; i < FINALISTS && i < job->count; i++) {
        entrant = plan_once(job, job->list[i].words);
        admit(&last, &entrant);
    }
    hold_final(job, &last);
    if (world_rank() == 0)
        print_final(job, &last);
    time_planning(job, with_wisdom, &last.list[last.place[1]]);
}

static wefft_status run_sweep(request *asked) {
    sweep job = {.asked = asked};
    wefft_status status = agree(read_problem_shape(asked));
    if (!status)
        status = list_candidates(&asked->problem, &job.list, &job.count);
    if (status)
        return status;
    char path[] = P_tmpdir "/wefft-sweep-XXXXXX";
    if (world_rank() == 0 && close(mkstemp(path)) != 0)
        give_up("making a file for wisdom", path);
    char with_wisdom[sizeof path + 32];
    (void)snprintf(with_wisdom, sizeof with_wisdom, "effort=patient wisdom=%s", path);
    judge(&job, with_wisdom);
    if (world_rank() == 0)
        unlink(path);
    free(job.list);
    return WEFFT_OK;
}

int main(int argc, char **argv) {
    static const command self = {"wefft_sweep",
                                 "SHAPE",
                                 "time every candidate, and judge the tuner and the default",
                                 1,
                                 FLAG_TYPE | FLAG_KINDS | FLAG_PLATFORM | FLAG_IN_PLACE |
                                     FLAG_OPTIONS | FLAG_RUNS,
                                 run_sweep};
    return run_program(&self, argc, argv);
}
