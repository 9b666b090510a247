/* Makes CUDA plans on stand-ins, and checks the outcome. */
#include "stand_in_plans.h"

#include "../mpi/harness.h"
#include "stand_ins.h"

#include <string.h>

wefft_problem block(const char *options) {
    return (wefft_problem){
        .ndim = 3, .shape = {4, 5, 6}, .platform = WEFFT_CUDA, .options = options};
}

void expect_plan(wefft_problem problem, const char *part) {
    wefft_plan *plan = NULL;
    if (expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        expect(strstr(wefft_plan_options(plan), part), "the plan has %s", wefft_plan_options(plan));
    wefft_plan_destroy(plan);
}

void expect_no_plan(wefft_problem problem, wefft_status status, const char *causes) {
    wefft_plan *plan = NULL;
    expect_refusal(MPI_COMM_WORLD, wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), status,
                   causes);
    wefft_plan_destroy(plan);
}

void expect_unsupported(wefft_problem problem, const char *causes) {
    expect_no_plan(problem, WEFFT_UNSUPPORTED, causes);
}

bool is_last_rank(void) {
    return rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
}

wefft_status run_block(wefft_plan *plan) {
    static double in[4 * 5 * 6], out[4 * 5 * 8];
    return wefft_forward(plan, in, out);
}

void expect_transport(const char *options, const char *wanted) {
    wefft_problem problem = block(options);
    wefft_plan *plan = NULL;
    if (!expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        return;
    text taken = value_in(wefft_plan_options(plan), "transport");
    expect(strcmp(taken.characters, wanted) == 0, "with '%s' the plan takes %s, not %s", options,
           taken.characters, wanted);
    expect_ok(run_block(plan), "the run");
    expect_ok(wefft_synchronize(plan), "waiting for it");
    wefft_plan_destroy(plan);
}

wefft_plan *keep_communicator(void) {
    wefft_plan *plan = NULL;
    expect_ok(wefft_plan_create(MPI_COMM_WORLD, &(wefft_problem){.ndim = 1, .shape = {4}}, &plan),
              "planning on the host");
    return plan;
}

void check_library(const char *file, const char *title, const char *options) {
    wefft_problem problem = block(options);
    for (int is_old = 0; is_old < 2; is_old++) {
        begin_case(0, "%s is %s", file, is_old ? "too old" : "missing");
        use_stand_ins(is_old ? NULL : file, is_old ? file : NULL);
        text causes = formatted("rank %d|%s %s", size_of(MPI_COMM_WORLD) - 1, title,
                                is_old ? "is too old" : "cannot be loaded");
        expect_unsupported(problem, causes.characters);
        if (strstr(options, "nccl"))
            expect_plan(block("node_size=1 transport=-p2p"), "transport=ipc+staged");
    }
}
