/* A GPU's transport that does not work on the stand-ins is passed over on all ranks. Mostly it is
 * the last rank alone on which something goes wrong. */
#include "groups.h"
#include "stand_in_driver.h"
#include "stand_in_nccl.h"
#include "stand_in_plans.h"
#include "stand_ins.h"

static void ipc_is_checked_once(void) {
    use_stand_ins(NULL, NULL);
    stand_in_driver.has_nvlink = true;
    for (int i = 0; i < 3; i++)
        expect_transport("", "ipc");
    expect(stand_in_driver.stores == size_of(MPI_COMM_WORLD), "the check's kernel ran %d times",
           stand_in_driver.stores);
}

/* The fault lies in the stand-in's `flag`. */
static void expect_no_ipc(bool *flag, const char *causes) {
    use_stand_ins(NULL, NULL);
    *flag = is_last_rank();
    expect_unsupported(block("transport=ipc"), causes);
    expect_transport("transport=-nccl", "staged");
    expect_plan(block("transport=-nccl workspace=given"), "transport=staged");
    if (size_of(MPI_COMM_WORLD) == 4)
        expect_transport("transport=-nccl node_size=2", "staged");
}

static void dropped_stores(void) {
    expect_no_ipc(&stand_in_driver.drops_peer_stores,
                  formatted("pattern from rank %d", size_of(MPI_COMM_WORLD) - 1).characters);
}

static void lost_signals(void) {
    expect_no_ipc(&stand_in_driver.loses_values, "signal|did not end within");
}

static void refused_ipc(void) {
    expect_no_ipc(&stand_in_driver.refuses_ipc, "cuIpcOpenMemHandle");
}

static void slow_stores(void) {
    use_stand_ins(NULL, NULL);
    expect_transport("transport=-nccl", "ipc");
    use_stand_ins(NULL, NULL);
    stand_in_driver.has_slow_peers = is_last_rank();
    expect_transport("transport=-nccl", "staged");
    expect_transport("transport=ipc", "ipc");
    use_stand_ins(NULL, NULL);
    stand_in_driver.has_slow_peers = is_last_rank();
    stand_in_driver.has_nvlink = true; /* which is not timed */
    expect_transport("transport=-nccl", "ipc");
}

static void check_without_memory(void) {
    use_stand_ins(NULL, NULL);
    stand_in_driver.is_full = is_last_rank();
    expect_no_plan(block("transport=ipc"), WEFFT_NO_MEMORY, "memory");
    stand_in_driver.is_full = false;
    expect_transport("", "ipc");
}

/* The stand-in's memory crashes an MPI that reads it. To try another build of the same MPI, run
 * this test under its launcher and with its libraries. */
static void mpi_gets_no_gpu_memory(void) {
    use_stand_ins(NULL, NULL);
    expect_transport("node_size=1 transport=-nccl", "ipc+staged");
    expect_unsupported(block("transport=p2p"), "CUDA-aware");
    expect_unsupported(block("transport=alltoall"), "CUDA-aware");
}

#ifdef WF_HAVE_NCCL
static void nccl_is_started_once(void) {
    use_stand_ins(NULL, NULL);
    wefft_plan *keeper = keep_communicator();
    for (int i = 0; i < 3; i++)
        expect_transport("node_size=1", "ipc+nccl");
    wefft_plan_destroy(keeper);
    expect(stand_in_nccl.starts == 1 && stand_in_nccl.aborts == 0, "%d starts and %d aborts",
           stand_in_nccl.starts, stand_in_nccl.aborts);
}

/* After one sound group, it is the plan's own peers that cannot be reached. */
static void expect_no_nccl(nccl_mishap mishap, int sound_groups, const char *cause) {
    begin_case(0, "mishap %d after %d groups", mishap, sound_groups);
    use_stand_ins(NULL, NULL);
    stand_in_nccl.mishap = is_last_rank() ? mishap : NCCL_WORKS;
    stand_in_nccl.sound_groups = sound_groups;
    expect_transport("node_size=1", "ipc+staged");
    expect_transport("transport=nccl+staged", "staged");
    expect_unsupported(block("transport=nccl"), cause);
    expect(stand_in_nccl.starts == 1 && stand_in_nccl.aborts == 1, "%d starts and %d aborts",
           stand_in_nccl.starts, stand_in_nccl.aborts);
}

static void nccl_mishaps(void) {
    expect_no_nccl(START_FAILS, 0, "NCCL failed");
    expect_no_nccl(START_HANGS, 0, "its start did not end");
    for (int sound_groups = 0; sound_groups < 2; sound_groups++) {
        expect_no_nccl(CONNECTION_FAILS, sound_groups, "NCCL failed");
        expect_no_nccl(CONNECTION_HANGS, sound_groups, "a connection did not end");
        expect_no_nccl(SENDS_ARE_LOST, sound_groups, "a message did not end");
        expect_no_nccl(SENDS_ARE_GARBLED, sound_groups, "did not arrive intact");
    }
}
#else
static void nccl_is_started_once(void) {
    skip_test("built without NCCL");
}

static void nccl_mishaps(void) {
    skip_test("built without NCCL");
}
#endif

static wefft_plan *plan_on(MPI_Comm comm, wefft_problem problem) {
    wefft_plan *plan = NULL;
    expect_ok(wefft_plan_create(comm, &problem, &plan), "planning");
    return plan;
}

/* The last rank destroys the first plan while the others run it. They keep it beyond a second. */
static void check_lone_destruction(wefft_platform platform, const char *options) {
    begin_case(0, "a first plan on platform %d, options '%s'", platform, options);
    use_stand_ins(NULL, NULL);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    wefft_problem problem = block(platform == WEFFT_HOST ? "" : options);
    problem.platform = platform;
    wefft_plan *first = plan_on(comm, problem);
    if (is_last_rank())
        wefft_plan_destroy(first);
    else
        expect(run_block(first) == WEFFT_FAILED, "a destroyed plan has run");
    for (int i = 0; i < 2; i++) {
        wefft_plan *next = plan_on(comm, block(options));
        expect_ok(run_block(next), "the run");
        wefft_plan_destroy(next);
    }
    if (!is_last_rank())
        wefft_plan_destroy(first);
    wefft_plan_destroy(plan_on(comm, block(options)));
    MPI_Comm_free(&comm);
}

static void one_rank_destroys(void) {
    for (wefft_platform platform = WEFFT_HOST; platform <= WEFFT_CUDA; platform++) {
        check_lone_destruction(platform, "");
        check_lone_destruction(platform, "transport=nccl+staged");
#ifdef WF_HAVE_NVSHMEM
        check_lone_destruction(platform, "transport=nvshmem");
#endif
    }
}

const test gpu_check_tests[] = {{"ipc_is_checked_once", ipc_is_checked_once},
                                {"dropped_stores", dropped_stores},
                                {"lost_signals", lost_signals},
                                {"refused_ipc", refused_ipc},
                                {"slow_stores", slow_stores},
                                {"check_without_memory", check_without_memory},
                                {"mpi_gets_no_gpu_memory", mpi_gets_no_gpu_memory},
                                {"nccl_is_started_once", nccl_is_started_once},
                                {"nccl_mishaps", nccl_mishaps},
                                {"one_rank_destroys", one_rank_destroys},
                                {0}};
