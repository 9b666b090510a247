/* Runs that are started, and tested or waited for later. */
#include "groups.h"
#include "job.h"

#include <sched.h>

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

static bool open_numbered_job(MPI_Comm comm, const char *options, int number, job *made) {
    trial wanted = numbered_trial(options, number);
    return plan_job(comm, &wanted, (wefft_direction)(number % 2), made);
}

static void check_and_destroy_job(job *which) {
    check_job(which);
    destroy_job(which);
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
            if (!open_numbered_job(comm, options[(variant + i) % LENGTH(options)], i, &jobs[i]))
                return;
        for (int i = 0; i < STARTED; i++)
            expect_ok(start_job(&jobs[i]), "starting");
        if (rank_in(comm) == 0)
            expect_ok(wefft_wait(jobs[0].plan), "waiting");
        expect_ok(run_job(&jobs[STARTED]), "the blocking run");
        for (int i = 0; i < STARTED; i++) {
            wefft_plan *plan = jobs[(i + rank_in(comm)) % STARTED].plan;
            expect_ok(rank_in(comm) % 2 ? test_until_done(plan) : wefft_wait(plan), "ending");
        }
        for (int i = 0; i <= STARTED; i++)
            check_and_destroy_job(&jobs[i]);
    }
}

/* Rank 1 starts only after rank 0 has returned from start and from test. */
static void start_waits_for_no_rank(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(2, &comm) || !open_numbered_job(comm, "", 0, &one))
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
    check_and_destroy_job(&one);
}

static void faults_and_second_starts(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(2, &comm) || !open_numbered_job(comm, "", 0, &one))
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
    check_and_destroy_job(&one);
}

/* The job's own plan only moves the arrays; a twin of it does the run. */
static void destroy_ends_the_run(void) {
    MPI_Comm comm;
    job one;
    if (!join_first_ranks(3, &comm) || !open_numbered_job(comm, "", 1, &one))
        return;
    trial wanted = numbered_trial("", 1);
    job twin = one;
    twin.plan = plan_trial(comm, &wanted);
    expect_ok(start_job(&twin), "starting");
    wefft_plan_destroy(twin.plan);
    check_and_destroy_job(&one);
}

/* Rank 0 calls only on a plan without a run, until rank 1 says that its run is over. That takes
 * rank 0's part of the exchange. */
static void advance_through(const job *running, wefft_plan *idle, bool by_waiting) {
    load_job(running);
    expect_ok(start_job(running), "starting");
    if (rank_in(running->comm) == 1)
        expect_ok(wefft_wait(running->plan), "waiting");
    MPI_Request word;
    MPI_Ibarrier(running->comm, &word);
    for (int is_over = 0; !is_over; sched_yield()) {
        bool done = by_waiting;
        expect_ok(by_waiting ? wefft_wait(idle) : wefft_test(idle, &done), "the idle plan's call");
        expect(done, "a plan without a run is not done");
        MPI_Test(&word, &is_over, MPI_STATUS_IGNORE);
    }
    expect_ok(wefft_wait(running->plan), "waiting");
    check_job(running);
}

static void idle_plans_advance_others(void) {
    MPI_Comm comm;
    job running, idle;
    if (!join_first_ranks(2, &comm) ||
        !open_numbered_job(comm, "transport=mpi chunks=3", 0, &running) ||
        !open_numbered_job(comm, "", 0, &idle))
        return;
    advance_through(&running, idle.plan, false);
    advance_through(&running, idle.plan, true);
    destroy_job(&running);
    destroy_job(&idle);
}

/* Rank 1 comes to the next call only once its run is over, which takes rank 0's part. */
static void start_ahead_of_call(const job *running) {
    expect_ok(wefft_wait(running->plan), "waiting");
    if (rank_in(running->comm) == 0)
        expect_ok(start_job(running), "starting");
    MPI_Barrier(running->comm);
    if (rank_in(running->comm) == 1) {
        expect_ok(start_job(running), "starting");
        expect_ok(wefft_wait(running->plan), "waiting");
    }
}

static void make_calls_beside(const job *running, MPI_Comm other, const char *transport) {
    text options = formatted("workspace=given transport=%s", transport);
    trial wanted = numbered_trial(options.characters, 1);
    void *memory = NULL;
    start_ahead_of_call(running);
    wefft_plan *plan = plan_trial(other, &wanted);
    if (!plan)
        return;
    size_t bytes = wefft_plan_workspace_bytes(plan);
    start_ahead_of_call(running);
    expect_ok(wefft_allocate(plan, bytes, &memory), "allocating");
    start_ahead_of_call(running);
    expect_ok(wefft_plan_set_workspace(plan, memory, bytes), "giving a workspace");
    start_ahead_of_call(running);
    wefft_plan_destroy(plan);
    /* Where those two wait for nobody, they leave the run to this wait. */
    start_ahead_of_call(running);
    wefft_free(memory);
    expect_ok(wefft_wait(running->plan), "waiting");
}

static void calls_on_other_communicators(void) {
    MPI_Comm comm, other;
    job running;
    if (!join_first_ranks(2, &comm) || !open_numbered_job(comm, "", 0, &running))
        return;
    MPI_Comm_dup(comm, &other);
    for (const char *const *name = transport_names(); *name; name++)
        make_calls_beside(&running, other, *name);
    MPI_Comm_free(&other);
    check_and_destroy_job(&running);
}

const test flight_tests[] = {{"several_plans_at_once", several_plans_at_once},
                             {"start_waits_for_no_rank", start_waits_for_no_rank},
                             {"faults_and_second_starts", faults_and_second_starts},
                             {"destroy_ends_the_run", destroy_ends_the_run},
                             {"idle_plans_advance_others", idle_plans_advance_others},
                             {"calls_on_other_communicators", calls_on_other_communicators},
                             {0}};
