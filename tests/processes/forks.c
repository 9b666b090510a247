/* Plans in forked children, which run beside their parent. */
#include "checks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EDGE = 48, SMALL_EDGE = 6, PATIENCE_SECONDS = 60, RUNS = 10, FORKS_AMONG_THREADS = 100 };

/* As fork. A child that hangs ends itself. */
static pid_t fork_child(void) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0)
        alarm(PATIENCE_SECONDS);
    return child;
}

/* The child ends here, and the parent waits for that. */
static void join_child(pid_t child) {
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static sample make_sample(MPI_Comm comm, int64_t edge, const char *options) {
    wefft_problem problem = cube(edge, options);
    wefft_plan *plan = NULL;
    CHECK_OK(comm == MPI_COMM_NULL ? wefft_plan_create_local(&problem, &plan)
                                   : wefft_plan_create(comm, &problem, &plan));
    return open_sample(plan, edge);
}

static void note_thread(const wefft_tile *tile, void *context) {
    atomic_fetch_or((atomic_int *)context, 1 << tile->thread);
}

/* The parent's own region starts the pool. A grandchild forks from a child that has used threads.
 */
static void threads_after_fork(void) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    CHECK(threads == 2);
    pid_t child = fork_child();
    if (child == 0) {
        sample arrays = make_sample(MPI_COMM_NULL, EDGE, "threads=2");
        check_forward(&arrays, 2);
        pid_t grandchild = fork_child();
        check_forward(&arrays, 3);
        atomic_int seen = 0;
        CHECK_OK(wefft_convolve_with(arrays.plan, arrays.in, -1, note_thread, &seen, arrays.out));
        CHECK(seen == 3);
        join_child(grandchild);
    }
    join_child(child);
}

static void *take_locks(void *is_over) {
    sample arrays = make_sample(MPI_COMM_NULL, 1, "");
    while (!*(atomic_bool *)is_over) {
        CHECK_OK(wefft_start(arrays.plan, WEFFT_FORWARD, arrays.in, arrays.out));
        CHECK_OK(wefft_wait(arrays.plan));
        for (int i = 0; i < RUNS; i++)
            wefft_free(is_over); /* which only looks it up among the allocations */
    }
    close_sample(&arrays);
    return NULL;
}

static void fork_among_threads(void) {
    sample arrays = make_sample(MPI_COMM_NULL, SMALL_EDGE, "buffers=library");
    atomic_bool is_over = false;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, take_locks, &is_over) == 0);
    for (int i = 0; i < FORKS_AMONG_THREADS; i++) {
        pid_t child = fork_child();
        check_forward(&arrays, i);
        join_child(child);
    }
    is_over = true;
    CHECK(pthread_join(thread, NULL) == 0);
    close_sample(&arrays);
}

/* Neither the arrays nor the workspace may be common to both. */
static void run_in_both(const sample *arrays) {
    check_forward(arrays, 1);
    pid_t child = fork_child();
    for (int i = 0; i < RUNS; i++)
        check_forward(arrays, child ? 2 : 3 + i);
    if (child == 0) {
        CHECK_OK(wefft_convolve(arrays->plan, arrays->in, arrays->out, WEFFT_F64, arrays->in));
        sample fresh = make_sample(MPI_COMM_SELF, SMALL_EDGE, "");
        check_forward(&fresh, 2);
        close_sample(&fresh);
        close_sample(arrays);
    }
    join_child(child);
    check_spectrum(arrays, 2);
    close_sample(arrays);
}

/* The workspace comes from `lender`, or from the plan itself. */
static void with_given_workspace(MPI_Comm comm, wefft_plan *lender) {
    sample arrays = make_sample(comm, EDGE, "threads=2 workspace=given products=now");
    size_t bytes = wefft_plan_workspace_bytes(arrays.plan);
    void *workspace = NULL;
    CHECK_OK(wefft_allocate(lender ? lender : arrays.plan, bytes, &workspace));
    CHECK_OK(wefft_plan_set_workspace(arrays.plan, workspace, bytes));
    run_in_both(&arrays);
    wefft_free(workspace);
}

static void one_rank(MPI_Comm comm) {
    sample arrays = make_sample(comm, EDGE, "threads=2 buffers=library");
    run_in_both(&arrays);
    with_given_workspace(comm, NULL);
}

static void several_ranks(const char *options) {
    sample idle = make_sample(MPI_COMM_WORLD, SMALL_EDGE, options);
    sample busy = make_sample(MPI_COMM_WORLD, SMALL_EDGE, options);
    CHECK_OK(wefft_start(busy.plan, WEFFT_FORWARD, busy.in, busy.out));
    pid_t child = fork_child();
    if (child == 0) {
        void *memory = NULL;
        wefft_plan *plan = NULL;
        wefft_problem problem = cube(SMALL_EDGE, "");
        CHECK_FAILS(wefft_forward(idle.plan, idle.in, idle.out), WEFFT_INVALID, "forked");
        CHECK_FAILS(wefft_allocate(idle.plan, 1, &memory), WEFFT_INVALID, "forked");
        CHECK_FAILS(wefft_wait(busy.plan), WEFFT_INVALID, "forked");
        CHECK_FAILS(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), WEFFT_INVALID, "forked");
        close_sample(&busy);
        close_sample(&idle);
    }
    join_child(child);
    CHECK_OK(wefft_wait(busy.plan));
    check_spectrum(&busy, 1);
    check_forward(&idle, 2);
    close_sample(&busy);
    close_sample(&idle);
}

int main(int argc, char **argv) {
    threads_after_fork();
    fork_among_threads();
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    several_ranks("");
    several_ranks("transport=alltoall");
    one_rank(MPI_COMM_NULL);
    one_rank(MPI_COMM_SELF);
    sample lender = make_sample(MPI_COMM_WORLD, SMALL_EDGE, "buffers=library");
    with_given_workspace(MPI_COMM_NULL, lender.plan);
    close_sample(&lender);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
