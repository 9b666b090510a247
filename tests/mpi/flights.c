/* Runs that are started, and tested or waited for later. */
#include "groups.h"
#include "trial.h"

#include <sched.h>

/* A plan with the arrays of one run. */
typedef struct {
    wefft_plan *plan;
    wefft_direction direction;
    wefft_box to_box;
    field source, result;
    buffer from, to;
} job;

static trial numbered_trial(const char *options, int number) {
    trial wanted = {.problem = {.ndim = 3,
                                .shape = {9 + number, 3, 20},
                                .type = number % 3 ? WEFFT_F64 : WEFFT_C64,
                                .options = options},
                    .seed = (uint64_t)number};
    for (int d = 0; d < 3 && number == 2; d++)
        wanted.problem.kind[d] = WEFFT_NONE;
    return wanted;
}

static bool open_job(MPI_Comm comm, const char *options, int number, job *made) {
    trial wanted = numbered_trial(options, number);
    *made = (job){.plan = plan_trial(comm, &wanted), .direction = number % 2};
    if (!made->plan)
        return false;
    wefft_side from_side = made->direction == WEFFT_FORWARD ? WEFFT_IN : WEFFT_OUT;
    wefft_side to_side = made->direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN;
    wefft_box from_box = wefft_plan_box(made->plan, from_side);
    made->to_box = wefft_plan_box(made->plan, to_side);
    make_fields(comm, &wanted.problem, made->direction, wanted.seed, &made->source, &made->result);
    if (!expect_ok(open_buffer(&made->from, made->plan, wefft_plan_bytes(made->plan, from_side), 0),
                   "allocating") ||
        !expect_ok(open_buffer(&made->to, made->plan, wefft_plan_bytes(made->plan, to_side), 0),
                   "allocating"))
        return false;
    fill_box(&made->from, &from_box, &made->source);
    upload(&made->from);
    upload(&made->to);
    return true;
}

static wefft_status start_job(const job *which) {
    return wefft_start(which->plan, which->direction, which->from.pointer, which->to.pointer);
}

static void check_and_close_job(MPI_Comm comm, job *which) {
    download(&which->to);
    compare_box(comm, &which->to, &which->to_box, &which->result);
    wefft_plan_destroy(which->plan);
    close_buffer(&which->from);
    close_buffer(&which->to);
    free_field(&which->source);
    free_field(&which->result);
}

static wefft_status test_until_done(wefft_plan *plan) {
    wefft_status status = WEFFT_OK;
    for (bool done = false; !done; sched_yield())
        status = wefft_test(plan, &done);
    return status;
}

/* Each rank ends the runs in an order of its own, and one plan runs blocking among them. */
static void several_plans_at_once(void) {
    static const char *const options[] = {"", "transport=mpi chunks=3", "grid=2x2 node_size=2"};
    enum { STARTED = 3 };
    MPI_Comm comm;
    if (!join_first_ranks(4, &comm))
        return;
    for (int variant = 0; variant < LENGTH(options); variant++) {
        job jobs[STARTED + 1];
        for (int i = 0; i <= STARTED; i++)
            if (!open_job(comm, options[(variant + i) % LENGTH(options)], i, &jobs[i]))
                return;
        for (int i = 0; i < STARTED; i++)
            expect_ok(start_job(&jobs[i]), "starting");
        if (rank_in(comm) == 0)
            expect_ok(wefft_wait(jobs[0].plan), "waiting");
        const job *last = &jobs[STARTED];
        expect_ok(wefft_backward(last->plan, last->from.pointer, last->to.pointer),
                  "the blocking run");
        for (int i = 0; i < STARTED; i++) {
            wefft_plan *plan = jobs[(i + rank_in(comm)) % STARTED].plan;
            expect_ok(rank_in(comm) % 2 ? test_until_done(plan) : wefft_wait(plan), "ending");
        }
        for (int i = 0; i <= STARTED; i++)
            check_and_close_job(comm, &jobs[i]);
    }
}

/* Rank 1 starts only after rank 0 has returned from start and from test. */
static void start_waits_for_no_rank(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(2, &comm) || !open_job(comm, "", 0, &one))
        return;
    if (rank_in(comm) == 0) {
        bool done = true;
        expect_ok(start_job(&one), "starting");
        expect_ok(wefft_test(one.plan, &done), "testing");
        expect(!done, "the run is done before the other rank has started");
    }
    MPI_Barrier(comm);
    if (rank_in(comm) == 1)
        expect_ok(start_job(&one), "starting");
    expect_ok(wefft_wait(one.plan), "waiting");
    check_and_close_job(comm, &one);
}

static void faults_and_second_starts(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(2, &comm) || !open_job(comm, "", 0, &one))
        return;
    expect_ok(wefft_start(one.plan, WEFFT_FORWARD, rank_in(comm) ? NULL : one.from.pointer,
                          one.to.pointer),
              "starting");
    expect_refusal(comm, wefft_wait(one.plan), WEFFT_INVALID, "rank 1|NULL");
    expect_ok(wefft_start(one.plan, (wefft_direction)7, one.from.pointer, one.to.pointer),
              "starting");
    expect_refusal(comm, test_until_done(one.plan), WEFFT_INVALID, "direction|7");
    expect_ok(start_job(&one), "starting");
    wefft_status refusals[] = {start_job(&one),
                               wefft_forward(one.plan, one.from.pointer, one.to.pointer),
                               wefft_synchronize(one.plan), wefft_plan_set_stream(one.plan, NULL)};
    expect_ok(wefft_wait(one.plan), "waiting");
    for (int i = 0; i < LENGTH(refusals); i++)
        expect_refusal(comm, refusals[i], WEFFT_BUSY, "in flight");
    expect_ok(wefft_wait(one.plan), "waiting without a run");
    check_and_close_job(comm, &one);
}

/* The job's own plan only moves the arrays; a twin of it does the run. */
static void destroy_ends_the_run(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(3, &comm) || !open_job(comm, "", 1, &one))
        return;
    trial wanted = numbered_trial("", 1);
    job twin = one;
    twin.plan = plan_trial(comm, &wanted);
    expect_ok(start_job(&twin), "starting");
    wefft_plan_destroy(twin.plan);
    check_and_close_job(comm, &one);
}

const test flight_tests[] = {{"several_plans_at_once", several_plans_at_once},
                             {"start_waits_for_no_rank", start_waits_for_no_rank},
                             {"faults_and_second_starts", faults_and_second_starts},
                             {"destroy_ends_the_run", destroy_ends_the_run},
                             {0}};
