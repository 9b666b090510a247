/* Making CUDA plans on stand-ins, while the last rank lacks a library or memory. A library that
 * has been loaded stays, so the tests need this order, and a process of their own. */
#include "gpu_transports.h"
#include "groups.h"
#include "shortage.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_ins.h"

#include <string.h>

/* A plan that does not insist on the library does without it, on all ranks. */
static void transports_libraries(void) {
#ifdef WF_HAVE_NCCL
    check_library("libnccl.", "NCCL", "transport=nccl");
#else
    skip_test("built without NCCL");
#endif
#ifdef WF_HAVE_NVSHMEM
    check_library("libnvshmem_host.", "NVSHMEM", "transport=nvshmem");
#else
    note("  skipped NVSHMEM: built without it");
#endif
}

static void every_allocation(void) {
    static const char *const options[] = {"transport=ipc", "transport=staged engine=cufft",
                                          "buffers=library products=now"};
    use_stand_ins("libnccl.", NULL);
    for (int i = 0; i < LENGTH(options); i++) {
        shortage scene = {.wanted = {.problem = block(options[i]), .ranks = 2},
                          .hits_first_rank = i % 2,
                          .cannot_run = true};
        wefft_problem *problem = &scene.wanted.problem;
        if (strstr(options[i], "cufft")) { /* with a line map */
            problem->ndim = 2;
            problem->shape[0] = 131;
            problem->kind[0] = WEFFT_FFT;
            problem->kind[1] = WEFFT_DCT2;
        }
        check_shortage(scene);
    }
}

static void every_allocation_in_libraries(void) {
    use_stand_ins(NULL, NULL);
#ifdef WF_HAVE_NCCL
    check_shortage_in_library("nccl", false);
#else
    skip_test("built without NCCL");
#endif
#ifdef WF_HAVE_NVSHMEM
    check_shortage_in_library("nvshmem", false);
#endif
#ifdef WF_HAVE_CUFFTMP
    check_shortage_in_library("cufftmp", false);
#endif
}

/* Each of these plans starts it anew. */
static void nvshmem_starts_after_a_failure(void) {
#ifdef WF_HAVE_NVSHMEM
    wefft_problem problem = block("transport=nvshmem");
    use_stand_ins(NULL, NULL);
    stand_in_driver.is_full = rank_in(MPI_COMM_WORLD) == 1;
    expect_no_plan(problem, WEFFT_NO_MEMORY, "rank 1|memory");
    stand_in_driver.is_full = false;
    check_shortage((shortage){.wanted = {.problem = problem, .ranks = 2}, .cannot_run = true});
#else
    skip_test("built without NVSHMEM");
#endif
}

static void crowded_sends(void) {
    use_stand_ins(NULL, NULL);
    check_crowded_sends(false);
}

static void device_without_waits(void) {
    use_stand_ins(NULL, NULL);
    stand_in_driver.refuses_values = rank_in(MPI_COMM_WORLD) == 1;
    expect_unsupported(block("transport=ipc"), "rank 1|cuStreamWriteValue32");
    expect_plan(block("transport=ipc+staged"), "transport=staged");
}

/* The host then gives both signals of the exchange, each after its stream's earlier work. */
static void refused_signals(void) {
    wefft_problem problem = block("transport=ipc");
    double in[4 * 5 * 6], out[4 * 5 * 8];
    wefft_plan *plan = NULL;
    use_stand_ins(NULL, NULL);
    if (!expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        return;
    stand_in_driver.refuses_values = rank_in(MPI_COMM_WORLD) == 1;
    stand_in_driver.waits_for_events = 0;
    expect_refusal(MPI_COMM_WORLD, wefft_forward(plan, in, out), WEFFT_FAILED,
                   "rank 1|cuStreamWriteValue32");
    expect(stand_in_driver.waits_for_events == (stand_in_driver.refuses_values ? 2 : 0),
           "the host waited %d times", stand_in_driver.waits_for_events);
    stand_in_driver.refuses_values = false;
    expect_ok(wefft_forward(plan, in, out), "the next run");
    wefft_plan_destroy(plan);
}

const test stand_in_gpu_tests[] = {
    {"transports_libraries", transports_libraries},
    {"every_allocation", every_allocation},
    {"every_allocation_in_libraries", every_allocation_in_libraries},
    {"nvshmem_starts_after_a_failure", nvshmem_starts_after_a_failure},
    {"crowded_sends", crowded_sends},
    {"device_without_waits", device_without_waits},
    {"refused_signals", refused_signals},
    {0}};
