/* Local plans: before MPI_Init, on a thread that may not call MPI, and after MPI_Finalize. */
#include "checks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EDGE = 12 };

static wefft_platform platform;
static _Thread_local bool may_call_mpi;

/* Most of MPI ends the process before MPI_Init. These do not, or advance another plan's run. */
int MPI_Initialized(int *flag) {
    CHECK(may_call_mpi);
    return PMPI_Initialized(flag);
}

int MPI_Finalized(int *flag) {
    CHECK(may_call_mpi);
    return PMPI_Finalized(flag);
}

double MPI_Wtime(void) {
    CHECK(may_call_mpi);
    return PMPI_Wtime();
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    CHECK(may_call_mpi);
    return PMPI_Iprobe(source, tag, comm, flag, status);
}

static wefft_status make_plan(const char *options, wefft_plan **plan) {
    wefft_problem problem = cube(EDGE, options);
    problem.platform = platform;
    return wefft_plan_create_local(&problem, plan);
}

static sample local_sample(const char *options) {
    wefft_plan *plan = NULL;
    CHECK_OK(make_plan(options, &plan));
    return open_sample(plan, EDGE);
}

static void check_options(const char *options) {
    sample arrays = local_sample(options);
    check_forward(&arrays, 2);
    close_sample(&arrays);
}

static void check_started_run(void) {
    sample arrays = local_sample("");
    CHECK_OK(wefft_start(arrays.plan, WEFFT_FORWARD, arrays.in, arrays.out));
    CHECK_FAILS(wefft_forward(arrays.plan, arrays.in, arrays.out), WEFFT_BUSY, "in flight");
    CHECK_OK(wefft_wait(arrays.plan));
    check_spectrum(&arrays, 1);
    CHECK_OK(wefft_start(arrays.plan, WEFFT_FORWARD, NULL, arrays.out));
    bool is_done = false;
    CHECK_FAILS(wefft_test(arrays.plan, &is_done), WEFFT_INVALID, "NULL");
    CHECK_OK(wefft_start(arrays.plan, WEFFT_FORWARD, arrays.in, arrays.out));
    close_sample(&arrays);
}

static void check_product(void) {
    static double ones[EDGE * EDGE * EDGE];
    for (int i = 0; i < EDGE * EDGE * EDGE; i++)
        ones[i] = 1;
    sample arrays = local_sample("");
    void *factor = NULL;
    CHECK_OK(wefft_allocate(arrays.plan, sizeof ones, &factor));
    CHECK_OK(wefft_copy(arrays.plan, factor, ones, sizeof ones));
    CHECK_OK(wefft_convolve(arrays.plan, arrays.in, factor, WEFFT_F64, arrays.out));
    sample swapped = {arrays.plan, EDGE, arrays.out, arrays.in};
    CHECK_OK(wefft_forward(arrays.plan, swapped.in, swapped.out));
    check_spectrum(&swapped, 1);
    wefft_free(factor);
    close_sample(&arrays);
}

static void check_workspaces(void) {
    sample first = local_sample("workspace=given");
    sample second = local_sample("workspace=given buffers=library");
    CHECK_FAILS(wefft_forward(first.plan, first.in, first.out), WEFFT_INVALID, "no workspace");
    size_t bytes = wefft_plan_workspace_bytes(first.plan);
    void *workspace = NULL;
    CHECK_OK(wefft_allocate(first.plan, bytes, &workspace));
    CHECK_OK(wefft_plan_set_workspace(first.plan, workspace, bytes));
    CHECK_OK(wefft_plan_share_workspace(second.plan, first.plan));
    wefft_free(workspace);
    check_forward(&first, 3);
    close_sample(&first);
    check_forward(&second, 4);
    close_sample(&second);
}

static void check_wisdom(void) {
    char path[] = "local-wisdom-XXXXXX";
    int file = mkstemp(path);
    CHECK(file >= 0 && close(file) == 0 && unlink(path) == 0);
    char options[128];
    (void)snprintf(options, sizeof options, "effort=patient time_limit=0.5 wisdom=%s", path);
    check_options(options);
    check_options(strstr(options, "wisdom"));
    (void)unlink(path);
}

static void check_halo(void) {
    wefft_plan *plan = NULL;
    double line[] = {0, 1, 2, 3, 0};
    wefft_problem problem = {.ndim = 1, .shape = {3}, .platform = platform};
    CHECK_OK(
        wefft_halo_create_local(&problem, &(wefft_halo){.width = {1}, .periodic = {true}}, &plan));
    void *array = NULL;
    CHECK_OK(wefft_allocate(plan, sizeof line, &array));
    CHECK_OK(wefft_copy(plan, array, line, sizeof line));
    CHECK_OK(wefft_forward(plan, array, array));
    CHECK_OK(wefft_copy(plan, line, array, sizeof line));
    CHECK(line[0] == 3 && line[4] == 1);
    wefft_free(array);
    wefft_plan_destroy(plan);
}

static void *check_all(void *unused) {
    wefft_plan *plan = NULL;
    CHECK_FAILS(make_plan("grid=2", &plan), WEFFT_INVALID, "grid");
    check_options("");
    check_options("threads=2");
    check_options("transport=mpi memory=low");
    check_started_run();
    check_product();
    check_workspaces();
    check_wisdom();
    check_halo();
    return unused;
}

/* Rank 0 has a run in flight meanwhile, which rank 1 has yet to start. */
static void check_beside_mpi(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    wefft_problem problem = cube(EDGE, "");
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    sample arrays = open_sample(plan, EDGE);
    if (rank == 0) {
        CHECK_OK(wefft_start(plan, WEFFT_FORWARD, arrays.in, arrays.out));
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, check_all, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 0)
        CHECK_OK(wefft_start(plan, WEFFT_FORWARD, arrays.in, arrays.out));
    CHECK_OK(wefft_wait(plan));
    check_spectrum(&arrays, 1);
    close_sample(&arrays);
}

int main(int argc, char **argv) {
    platform = argc > 1 && strcmp(argv[1], "cuda") == 0 ? WEFFT_CUDA : WEFFT_HOST;
    sample lasting = local_sample("");
    check_all(NULL);
    may_call_mpi = true;
    MPI_Init(&argc, &argv);
    check_beside_mpi();
    MPI_Finalize();
    may_call_mpi = false;
    check_all(NULL);
    check_forward(&lasting, 5);
    close_sample(&lasting);
    return EXIT_SUCCESS;
}
