/* The choice of transports on stand-ins, in a program whose MPI says that it is CUDA-aware. */
#include "groups.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_ins.h"

enum { LARGE_MESSAGE = 64 << 10 };

/* What becomes of large messages. Only a check sends any. */
static enum { ARRIVE, ARE_CUT_SHORT, ARE_LOST } large_messages;
static int large_sends;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    bool is_large = count >= LARGE_MESSAGE;
    large_sends += is_large;
    return PMPI_Isend(buf, count - (is_large && large_messages == ARE_CUT_SHORT), datatype,
                      is_large && large_messages == ARE_LOST ? MPI_PROC_NULL : dest, tag, comm,
                      request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    int code = PMPI_Test(request, flag, status);
    if (!*flag && large_messages == ARE_LOST && large_sends > 0)
        skip_a_second();
    return code;
}

static void use_aware_mpi(void) {
    use_stand_ins(NULL, NULL);
    stand_in_driver.is_host_readable = true;
    large_sends = 0;
}

static void p2p_is_checked_once(void) {
    use_aware_mpi();
    expect_transport("node_size=1", "ipc+p2p");
    int sends_of_check = large_sends;
    expect_transport("node_size=1", "ipc+p2p");
    expect_transport("transport=alltoall", "alltoall");
    expect(sends_of_check > 0 && large_sends == sends_of_check, "%d large sends, and then %d",
           sends_of_check, large_sends);
}

static void p2p_needs_ipc(void) {
    bool *faults[] = {&stand_in_driver.refuses_ipc, &stand_in_driver.drops_peer_stores};
    for (int i = 0; i < LENGTH(faults); i++) {
        use_aware_mpi();
        *faults[i] = is_last_rank();
        expect_transport("transport=-nccl", "staged");
        expect_transport("transport=-nccl node_size=1", "ipc+staged");
        expect_unsupported(block("transport=p2p"), "CUDA IPC");
        expect(large_sends == 0, "MPI was given GPU memory");
    }
}

/* The check's mappings succeed, and the workspace's do not. */
static void ipc_fails_after_its_check(void) {
    use_aware_mpi();
    stand_in_driver.ipc_mappings_left = is_last_rank() ? size_of(MPI_COMM_WORLD) - 1 : 0;
    expect_transport("transport=-nccl", "staged");
}

static void slow_peers_are_slow_for_mpi(void) {
    use_aware_mpi();
    stand_in_driver.has_slow_peers = true;
    expect_transport("transport=-nccl", "staged");
    expect_transport("transport=p2p", "p2p");
}

static void broken_messages(void) {
    for (large_messages = ARE_CUT_SHORT; large_messages <= ARE_LOST; large_messages++) {
        use_aware_mpi();
        expect_transport("transport=-nccl node_size=1", "ipc+staged");
        expect_unsupported(block("transport=p2p"),
                           large_messages == ARE_LOST ? "did not end within" : "not arrive intact");
    }
    large_messages = ARRIVE;
}

const test aware_mpi_tests[] = {{"p2p_is_checked_once", p2p_is_checked_once},
                                {"p2p_needs_ipc", p2p_needs_ipc},
                                {"ipc_fails_after_its_check", ipc_fails_after_its_check},
                                {"slow_peers_are_slow_for_mpi", slow_peers_are_slow_for_mpi},
                                {"broken_messages", broken_messages},
                                {0}};
