/* A real GPU that one rank has filled. */
#include "groups.h"

#include <string.h>

enum { MOST_BLOCKS = 64, SMALLEST_BLOCK = 64 << 20 };

/* Returns how many blocks it took. */
static int fill_gpu(wefft_plan *plan, void *blocks[MOST_BLOCKS]) {
    int count = 0;
    for (size_t bytes = (size_t)1 << 38; bytes >= SMALLEST_BLOCK; bytes /= 2)
        while (count < MOST_BLOCKS && wefft_allocate(plan, bytes, &blocks[count]) == WEFFT_OK)
            count++;
    return count;
}

/* The earlier plan is made first, so that every rank has the GPU's context. */
static void check_full_gpu(const trial *wanted) {
    trial small = {
        .problem = {
            .ndim = 2, .shape = {8, 8}, .type = WEFFT_C128, .kind = {WEFFT_NONE, WEFFT_NONE}}};
    wefft_plan *earlier = plan_trial(MPI_COMM_WORLD, &small);
    wefft_plan *own = plan_trial(MPI_COMM_SELF, &small);
    void *blocks[MOST_BLOCKS];
    MPI_Barrier(MPI_COMM_WORLD);
    int count = own && rank_in(MPI_COMM_WORLD) == 1 ? fill_gpu(own, blocks) : 0;
    wefft_plan *plan = NULL;
    wefft_status status = create_plan(MPI_COMM_WORLD, wanted->problem, &plan);
    bool lacks_library = !plan && strstr(wefft_error_message(), "cannot be loaded");
    if (lacks_library)
        skip_test(wefft_error_message());
    else
        expect_refusal(MPI_COMM_WORLD, status, WEFFT_NO_MEMORY, "memory");
    wefft_plan_destroy(plan);
    while (count > 0)
        wefft_free(blocks[--count]);
    wefft_plan_destroy(own);
    check_and_destroy_plan(MPI_COMM_WORLD, earlier, &small);
    if (!lacks_library)
        check_trial_on(MPI_COMM_WORLD, wanted);
}

/* Its workspace takes 128 MiB on each of two ranks. */
static void workspace(void) {
    if (turn_to_gpu())
        check_full_gpu(
            &(trial){.problem = {.ndim = 3, .shape = {256, 256, 256}, .type = WEFFT_C128}});
}

static void nvshmem_start(void) {
    if (turn_to_gpu())
        check_full_gpu(&(trial){.problem = {.ndim = 2,
                                            .shape = {8, 8},
                                            .type = WEFFT_C128,
                                            .kind = {WEFFT_NONE, WEFFT_NONE},
                                            .options = "transport=nvshmem"}});
}

const test full_gpu_tests[] = {{"workspace", workspace}, {"nvshmem_start", nvshmem_start}, {0}};
