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

void expect_unsupported(wefft_problem problem, const char *causes) {
    wefft_plan *plan = NULL;
    expect_refusal(MPI_COMM_WORLD, wefft_plan_create(MPI_COMM_WORLD, &problem, &plan),
                   WEFFT_UNSUPPORTED, causes);
    wefft_plan_destroy(plan);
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
