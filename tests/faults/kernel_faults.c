/* A kernel of the last rank faults, after a run has been enqueued behind it. The other ranks'
 * streams then wait for work that will never be done. */
#include "../mpi/job.h"
#include "groups.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_ins.h"

#include "cuda/driver/libraries.h"

#include <stdlib.h>
#include <string.h>

static bool expect_fault(wefft_status status) {
    text cause = formatted("GPU of rank %d has faulted", size_of(MPI_COMM_WORLD) - 1);
    return expect(status == WEFFT_FAILED &&
                      (is_last_rank() || strstr(wefft_error_message(), cause.characters)),
                  "status %d: %s", status, status ? wefft_error_message() : "");
}

/* The call in which the library learns of the fault. For all but the first, the program has seen it
 * in a call of its own. */
typedef enum {
    SYNCHRONIZE,
    RUN,
    DESTROY,
    FREE,
    ALLOCATE,
    SET_WORKSPACE,
    CREATE,
    REFUSE,
    CALLS
} first_call;

static wefft_plan *plan_to_fault(const char *options, int launch) {
    use_stand_ins(NULL, NULL);
    wefft_problem problem = block(options);
    wefft_plan *plan = NULL;
    expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning");
    stand_in_driver.launches_to_fault = is_last_rank() ? launch : 0;
    return plan;
}

/* The run itself meets the fault, and must release the other rank of the node. */
static void check_staged_beside_ipc(int launch) {
    begin_case(0, "staged beside ipc, launch %d", launch);
    wefft_plan *plan = plan_to_fault("transport=ipc+staged grid=4 node_size=2", launch);
    expect_refusal(MPI_COMM_WORLD, run_block(plan), WEFFT_FAILED, "rank 3|CUDA error 700");
    if (rank_in(MPI_COMM_WORLD) == 2)
        expect_fault(wefft_synchronize(plan));
    MPI_Barrier(MPI_COMM_WORLD);
    wefft_plan_destroy(plan);
}

/* The peers come to it only once they have been released. Any status will do. */
static void make_call(wefft_plan *plan, first_call call, void *memory) {
    wefft_problem problem = block("");
    wefft_plan *other = NULL;
    if (call == FREE || call == ALLOCATE) {
        if (call == ALLOCATE)
            wefft_allocate(plan, 1, &memory);
        wefft_free(memory);
    } else if (call == SET_WORKSPACE) {
        wefft_plan_set_workspace(plan, NULL, 0);
    } else if (call == CREATE) {
        wefft_plan_create(MPI_COMM_WORLD, &problem, &other);
        wefft_plan_destroy(other);
    } else if (call == REFUSE) {
        wefft_refuse(WEFFT_FAILED, "a kernel has faulted");
        run_block(plan);
    }
}

static void check_on_stand_ins(const char *options, first_call call) {
    begin_case(0, "options '%s', call %d", options, call);
    wefft_plan *plan = plan_to_fault(options, 1);
    void *memory = NULL;
    if (call == FREE)
        expect_ok(wefft_allocate(plan, 1, &memory), "allocating");
    expect_ok(run_block(plan), "enqueuing the run");
    if (is_last_rank() && call != SYNCHRONIZE)
        expect(wf_cuda.cuCtxSynchronize() != CUDA_SUCCESS, "the kernel has not faulted");
    else
        expect_fault(wefft_synchronize(plan));
    make_call(plan, call, memory);
    if (call > DESTROY) /* no later call may be the one that releases them */
        MPI_Barrier(MPI_COMM_WORLD);
    if (call != DESTROY)
        expect(run_block(plan) == WEFFT_FAILED, "the next run has not failed");
    wefft_plan_destroy(plan);
}

static void on_stand_ins(void) {
    check_staged_beside_ipc(1);
    check_staged_beside_ipc(2); /* the sweep of the exchange */
    for (first_call call = 0; call < CALLS; call++) {
        check_on_stand_ins("transport=ipc grid=4", call);
#ifdef WF_HAVE_NCCL
        check_on_stand_ins("transport=nccl grid=4", call);
        check_on_stand_ins("transport=ipc+nccl grid=4 node_size=2", call);
#endif
    }
}

/* The last rank leaves without another call of the library's. This ends the program. */
static void at_finalize(void) {
    wefft_plan *plan = plan_to_fault("transport=ipc", 1);
    expect_ok(run_block(plan), "enqueuing the run");
    bool has_passed = is_last_rank() || expect_fault(wefft_synchronize(plan));
    harness_stop();
    MPI_Finalize();
    wefft_plan_destroy(plan);
    exit(has_passed ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* It sleeps for half a second, in which the run is enqueued. */
static const char late_trap[] = ".version 6.3\n.target sm_70\n.address_size 64\n"
                                ".visible .entry late_trap() {\n"
                                "    .reg .u64 %end, %now;\n"
                                "    .reg .pred %is_early;\n"
                                "    mov.u64 %end, %globaltimer;\n"
                                "    add.u64 %end, %end, 500000000;\n"
                                "sleep:\n"
                                "    nanosleep.u32 100000;\n"
                                "    mov.u64 %now, %globaltimer;\n"
                                "    setp.lt.u64 %is_early, %now, %end;\n"
                                "    @%is_early bra sleep;\n"
                                "    trap;\n"
                                "}\n";

static wefft_status launch_late_trap(void) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    WF_TRY(WF_DRIVER(cuModuleLoadData, &module, late_trap));
    WF_TRY(WF_DRIVER(cuModuleGetFunction, &function, module, "late_trap"));
    return WF_DRIVER(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

/* The context is lost for good, so each of these needs a job of its own. A run that is enqueued too
 * late reports the fault itself. */
static void check_on_gpu(const char *options) {
    if (!turn_to_gpu())
        return;
    if (try_options_on(MPI_COMM_WORLD, options) == WEFFT_UNSUPPORTED) {
        skip_test(wefft_error_message());
        return;
    }
    trial wanted = {.problem = {.ndim = 3, .shape = {8, 8, 8}, .options = options}};
    job one;
    if (plan_job(MPI_COMM_WORLD, &wanted, WEFFT_FORWARD, &one) &&
        expect_ok(run_job(&one), "a sound run") &&
        expect_ok(wefft_synchronize(one.plan), "waiting for it")) {
        if (is_last_rank())
            expect_ok(launch_late_trap(), "launching the trap");
        if (run_job(&one) == WEFFT_OK)
            expect_fault(wefft_synchronize(one.plan));
        else
            note("  the run itself failed: %s", wefft_error_message());
        expect(run_job(&one) == WEFFT_FAILED, "the next run has not failed");
    }
    destroy_job(&one);
}

static void ipc(void) {
    check_on_gpu("transport=ipc");
}

static void nccl(void) {
    check_on_gpu("transport=nccl");
}

const test kernel_fault_tests[] = {{"on_stand_ins", on_stand_ins},
                                   {"at_finalize", at_finalize},
                                   {"ipc", ipc},
                                   {"nccl", nccl},
                                   {0}};
