/* Rank 1 leaves, or makes another call than the rest. They get an error, and nothing hangs.
 *
 * A process finalises once, so each case has a communicator of its own. Rank 1 prepares them all
 * and finalises; the others then go through the cases. The argument is a plan's options. */
#include "checks.h"

#include <stdlib.h>
#include <string.h>

enum { EDGE = 8, LEAVER = 1, MANY = 12, EXIT_SKIPPED = 77 };

static int rank;
static const char *options;
static MPI_Comm survivors;

typedef struct {
    MPI_Comm comm;
    sample arrays;
} scene;

static wefft_status create(MPI_Comm comm, wefft_plan **plan) {
    wefft_problem problem = cube(EDGE, options);
    return wefft_plan_create(comm, &problem, plan);
}

/* Some settings of Open MPI have no windows. */
static bool has_transport(void) {
    wefft_plan *plan = NULL;
    wefft_status status = create(MPI_COMM_WORLD, &plan);
    wefft_plan_destroy(plan);
    return status != WEFFT_UNSUPPORTED;
}

static sample make_sample(MPI_Comm comm) {
    wefft_plan *plan = NULL;
    CHECK_OK(create(comm, &plan));
    return open_sample(plan, EDGE);
}

static scene open_scene(void) {
    scene made;
    MPI_Comm_dup(MPI_COMM_WORLD, &made.comm);
    made.arrays = make_sample(made.comm);
    return made;
}

static void close_scene(scene *at) {
    close_sample(&at->arrays);
    MPI_Comm_free(&at->comm);
}

static wefft_status start(const sample *arrays) {
    return wefft_start(arrays->plan, WEFFT_FORWARD, arrays->in, arrays->out);
}

typedef enum { FORWARD, START, CONVOLVE, ALLOCATE, SET_WORKSPACE, CREATE, CALLS } call;

static wefft_status make_call(const scene *at, call which) {
    const sample *arrays = &at->arrays;
    void *memory = NULL;
    wefft_plan *plan = NULL;
    wefft_status status = WEFFT_OK;
    switch (which) {
    case FORWARD:
        return wefft_forward(arrays->plan, arrays->in, arrays->out);
    case START:
        status = start(arrays);
        return status == WEFFT_OK ? wefft_wait(arrays->plan) : status;
    case CONVOLVE:
        return wefft_convolve(arrays->plan, arrays->in, arrays->out, WEFFT_F64, arrays->in);
    case ALLOCATE:
        return wefft_allocate(arrays->plan, 1, &memory);
    case SET_WORKSPACE:
        return wefft_plan_set_workspace(arrays->plan, arrays->in, 1);
    default:
        return create(at->comm, &plan);
    }
}

static void one_is_busy(call which) {
    scene at = open_scene();
    CHECK_OK(start(&at.arrays));
    if (rank != LEAVER)
        CHECK_OK(wefft_wait(at.arrays.plan));
    bool is_named = which != START || rank != LEAVER;
    CHECK_FAILS(make_call(&at, which), WEFFT_BUSY, is_named ? "rank 1: the plan has" : "in flight");
    CHECK_OK(wefft_wait(at.arrays.plan));
    check_spectrum(&at.arrays, 1);
    check_forward(&at.arrays, 2);
    close_scene(&at);
}

static void calls_differ(call which) {
    scene at = open_scene();
    CHECK_FAILS(make_call(&at, rank == LEAVER ? which : FORWARD), WEFFT_INVALID,
                "disagree on the call");
    CHECK(message_has("rank 1"));
    check_forward(&at.arrays, 2);
    close_scene(&at);
}

static void plans_differ(void) {
    scene at = open_scene();
    sample other = make_sample(at.comm);
    const sample *mine = rank == LEAVER ? &other : &at.arrays;
    CHECK_FAILS(wefft_forward(mine->plan, mine->in, mine->out), WEFFT_INVALID,
                "disagree on the plan");
    check_forward(&other, 2);
    close_sample(&other);
    close_scene(&at);
}

/* The communicator goes on working, although the ranks then differ in their live plans. */
static void one_destroys(call which) {
    scene at = open_scene();
    if (rank == LEAVER)
        wefft_plan_destroy(at.arrays.plan);
    for (call each = which; each < CREATE && rank != LEAVER; each++)
        CHECK_FAILS(make_call(&at, each), WEFFT_FAILED, "rank 1 has destroyed the plan");
    sample next = make_sample(at.comm);
    check_forward(&next, 2);
    close_sample(&next);
    if (rank == LEAVER)
        at.arrays.plan = NULL;
    close_scene(&at);
}

static void destroy_in_any_order(void) {
    scene at = open_scene();
    wefft_plan *plans[MANY];
    for (int i = 0; i < MANY; i++)
        CHECK_OK(create(at.comm, &plans[i]));
    for (int i = 0; i < MANY; i++)
        wefft_plan_destroy(plans[(i + rank) % MANY]);
    check_forward(&at.arrays, 2);
    close_scene(&at);
}

/* Rank 1 is not even in the library until the others are done. */
static void destroy_without_waiting(void) {
    scene at = open_scene();
    wefft_plan *plans[MANY];
    for (int i = 0; i < MANY; i++)
        CHECK_OK(create(at.comm, &plans[i]));
    if (rank == LEAVER)
        MPI_Barrier(at.comm);
    for (int i = 0; i < MANY; i++)
        wefft_plan_destroy(plans[i]);
    if (rank != LEAVER)
        MPI_Barrier(at.comm);
    check_forward(&at.arrays, 2);
    close_scene(&at);
}

/* Rank 0 makes its later calls alone, so they cannot be waiting for anyone. */
static void meet_finalized_rank(scene *at, call which) {
    CHECK_FAILS(make_call(at, which), WEFFT_FAILED, "rank 1 has called MPI_Finalize");
    if (rank == 0)
        CHECK_FAILS(make_call(at, (which + 1) % CALLS), WEFFT_FAILED, "rank 1 has called");
    MPI_Barrier(survivors);
    if (rank != 0)
        CHECK_FAILS(make_call(at, (which + 1) % CALLS), WEFFT_FAILED, "rank 1 has called");
    for (int i = 0; i < MANY; i++)
        CHECK_FAILS(make_call(at, i % CALLS), WEFFT_FAILED, "rank 1 has called");
    close_scene(at);
}

/* The scenes after those of the calls. */
enum { ALL_STARTED = CALLS, LEAVER_STARTED, ONLY_DESTROYED, CLEANED_UP, FREED, UNTOUCHED, SCENES };

static void clean_up_early(scene scenes[SCENES]) {
    if (rank == LEAVER) {
        wefft_plan_destroy(scenes[CLEANED_UP].arrays.plan);
        wefft_plan_destroy(scenes[FREED].arrays.plan);
        scenes[CLEANED_UP].arrays.plan = scenes[FREED].arrays.plan = NULL;
        MPI_Comm_free(&scenes[FREED].comm);
        return;
    }
    CHECK_FAILS(make_call(&scenes[CLEANED_UP], FORWARD), WEFFT_FAILED, "rank 1 has destroyed");
    CHECK_FAILS(make_call(&scenes[FREED], FORWARD), WEFFT_FAILED, "rank 1 has destroyed");
}

static void outlive(scene scenes[SCENES]) {
    for (call which = 0; which < CALLS; which++)
        meet_finalized_rank(&scenes[which], which);
    CHECK_OK(make_call(&scenes[ALL_STARTED], START));
    check_spectrum(&scenes[ALL_STARTED].arrays, 1);
    meet_finalized_rank(&scenes[ALL_STARTED], FORWARD);
    close_scene(&scenes[LEAVER_STARTED]);
    close_scene(&scenes[ONLY_DESTROYED]);
    CHECK_FAILS(make_call(&scenes[CLEANED_UP], CREATE), WEFFT_FAILED, "rank 1 has called");
    close_scene(&scenes[CLEANED_UP]);
    CHECK_FAILS(make_call(&scenes[FREED], CREATE), WEFFT_FAILED, "rank 1 has freed");
    close_scene(&scenes[FREED]);
    sample own = make_sample(survivors);
    check_forward(&own, 3);
    close_sample(&own);
}

static void finalize_early(void) {
    scene scenes[SCENES];
    for (int i = 0; i < SCENES; i++)
        scenes[i] = open_scene();
    clean_up_early(scenes);
    if (rank == LEAVER) {
        CHECK_OK(start(&scenes[ALL_STARTED].arrays));
        CHECK_OK(start(&scenes[LEAVER_STARTED].arrays));
    } else {
        outlive(scenes);
    }
    MPI_Comm_free(&survivors);
    MPI_Finalize();
    for (int i = rank == LEAVER ? 0 : UNTOUCHED; i < SCENES; i++)
        close_sample(&scenes[i].arrays);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank == LEAVER, 0, &survivors);
    options = argv[1];
    if (!has_transport()) {
        printf("skipped: %s\n", wefft_error_message());
        MPI_Finalize();
        return EXIT_SKIPPED;
    }
    for (call which = 0; which < CALLS; which++) {
        if (which <= CONVOLVE)
            one_is_busy(which);
        if (which >= CONVOLVE)
            calls_differ(which);
        if (which < CREATE)
            one_destroys(which);
    }
    plans_differ();
    destroy_in_any_order();
    if (!options || !strstr(options, "rma")) /* windows are freed together */
        destroy_without_waiting();
    finalize_early();
    return EXIT_SUCCESS;
}
