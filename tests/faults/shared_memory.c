/* Who can see shared memory, where it lies, and what a kill leaves of it. */
#include "groups.h"
#include "system_calls.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static trial shared_cube(int64_t length) {
    return (trial){.problem = {.ndim = 3,
                               .shape = {length, length, length},
                               .type = WEFFT_C128,
                               .options = "buffers=library"}};
}

static void nameless_and_private(void) {
    mode_t usual = umask(0);
    trial wanted = shared_cube(8);
    check_trial_on(MPI_COMM_WORLD, &wanted);
    umask(usual);
    shared_files seen = shared_files_seen();
    expect(seen.count > 0 && seen.exposed == 0, "%d of %d segments have a name or other readers",
           seen.exposed, seen.count);
}

static void blame_for_the_environment(void) {
    trial wanted = shared_cube(8);
    wanted.problem.options = "workspace=given transport=mpi";
    setenv("WEFFT_OPTIONS", "Transport=shared", 1);
    wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &wanted);
    size_t bytes = wefft_plan_workspace_bytes(plan);
    void *memory = allocate(bytes, 1);
    expect_refusal(MPI_COMM_WORLD, wefft_plan_set_workspace(plan, memory, bytes), WEFFT_INVALID,
                   "wefft_allocate|WEFFT_OPTIONS");
    unsetenv("WEFFT_OPTIONS");
    wefft_plan_destroy(plan);
    free(memory);
}

const test segment_tests[] = {{"nameless_and_private", nameless_and_private},
                              {"blame_for_the_environment", blame_for_the_environment},
                              {0}};

/* Inside container.sh. The plan must not fall back on the slower messages. */
static void still_shared_and_right(void) {
    struct statvfs room;
    expect(statvfs("/dev/shm", &room) == 0 && room.f_blocks * room.f_frsize <= 64 << 20,
           "/dev/shm is not small");
    trial wanted = shared_cube(256);
    wanted.problem.options = "";
    wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &wanted);
    expect(!plan || strstr(wefft_plan_options(plan), "transport=shared"), "the plan has %s",
           wefft_plan_options(plan));
    check_and_destroy_plan(MPI_COMM_WORLD, plan, &wanted);
}

const test small_dev_shm_tests[] = {{"still_shared_and_right", still_shared_and_right}, {0}};

/* For killed_job.sh, which gives the verdict. */
static void die_in_a_run(void) {
    trial wanted = shared_cube(64);
    wefft_plan *plan = plan_trial(MPI_COMM_WORLD, &wanted);
    void *arrays[2] = {0};
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (!expect_ok(wefft_allocate(plan, wefft_plan_bytes(plan, side), &arrays[side]),
                       "allocating"))
            return;
    if (!expect(shared_files_seen().count > 0, "no memory is shared"))
        return;
    note("the ranks now die");
    MPI_Barrier(MPI_COMM_WORLD);
    wefft_start(plan, WEFFT_FORWARD, arrays[WEFFT_IN], arrays[WEFFT_OUT]);
    (void)raise(SIGKILL);
}

static void die_on_a_gpu(void) {
    if (turn_to_gpu())
        die_in_a_run();
}

const test killed_job_tests[] = {
    {"die_in_a_run", die_in_a_run}, {"die_on_a_gpu", die_on_a_gpu}, {0}};
