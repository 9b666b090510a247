/* Plans share their kernels, and the cache drops a kernel with the last plan that uses it. */
#include "check.h"

#include "cuda/jit/modules.h"

static wefft_plan *create(wefft_type type) {
    wefft_problem problem = {.ndim = 2, .shape = {8, 6}, .type = type, .platform = WEFFT_CUDA};
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    return plan;
}

int main(void) {
    start_on_gpu();
    wefft_plan *first = create(WEFFT_C128);
    int of_one = wf_module_count();
    CHECK(of_one > 0);
    wefft_plan *twin = create(WEFFT_C128);
    CHECK(wf_module_count() == of_one);
    wefft_plan *other = create(WEFFT_F32);
    CHECK(wf_module_count() > of_one);

    wefft_plan_destroy(other);
    CHECK(wf_module_count() == of_one);
    wefft_plan_destroy(first);
    CHECK(wf_module_count() == of_one);
    wefft_plan_destroy(twin);
    CHECK(wf_module_count() == 0);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
