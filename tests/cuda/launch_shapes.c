/* The option launch_shape reaches the launches, and every shape gives the same bits. */
#include "reordering.h"

#include "../mpi/chance.h"
#include "core/sizes.h"

static __typeof__(cuLaunchKernel) *real_launch;
static unsigned last_blocks, last_threads;

static CUresult watch_launch(CUfunction function, unsigned x, unsigned y, unsigned z,
                             unsigned threads, unsigned threads_y, unsigned threads_z,
                             unsigned shared_bytes, CUstream stream, void **arguments,
                             void **extra) {
    last_blocks = x;
    last_threads = threads;
    return real_launch(function, x, y, z, threads, threads_y, threads_z, shared_bytes, stream,
                       arguments, extra);
}

/* The arrays begin `shift` bytes into their allocations, and the target is first filled with ones.
 */
static void run(wefft_plan *plan, size_t shift, const char *source, char *result) {
    size_t bytes = wefft_plan_bytes(plan, WEFFT_IN);
    void *from = NULL, *to = NULL;
    CHECK_OK(wefft_allocate(plan, bytes + shift, &from));
    CHECK_OK(wefft_allocate(plan, bytes + shift, &to));
    memset(result, 0xff, bytes);
    CHECK_OK(wefft_copy(plan, (char *)from + shift, source, bytes));
    CHECK_OK(wefft_copy(plan, (char *)to + shift, result, bytes));
    CHECK_OK(wefft_forward(plan, (char *)from + shift, (char *)to + shift));
    CHECK_OK(wefft_copy(plan, result, (char *)to + shift, bytes));
    wefft_free(from);
    wefft_free(to);
}

static void reorder_on_host(const reordering *copy, const char *source, char *result) {
    wefft_box box = target_box(copy);
    int64_t bytes = wf_element_bytes(copy->type);
    for (int64_t i = 0; i < copy->shape[0]; i++)
        for (int64_t j = 0; j < copy->shape[1]; j++)
            for (int64_t k = 0; k < copy->shape[2]; k++, source += bytes)
                memcpy(result + (i * box.stride[0] + j * box.stride[1] + k * box.stride[2]) * bytes,
                       source, (size_t)bytes);
}

/* A transform, whose kernels also scale, has to match the default shape's. The plans live to the
 * end, so that those of one area and thread count share a kernel. */
static void check_shapes(reordering copy, wefft_kind kind, int every) {
    wf_launch_shape shapes[MOST_SHAPES + 2] = {{1, 32, 32}, {2048, 1, 32}};
    wefft_plan *plans[MOST_SHAPES + 2] = {0};
    wefft_plan *usual = plan_reordering(&copy, kind, (wf_launch_shape){0});
    int count = 2 + shapes_of(usual, shapes + 2);
    CHECK(count > 20);
    size_t bytes = wefft_plan_bytes(usual, WEFFT_IN);
    float *source = malloc(bytes);
    char *wanted = malloc(bytes), *found = malloc(bytes);
    CHECK(source && wanted && found);
    chance luck = {1};
    for (size_t i = 0; i < bytes / sizeof *source; i++)
        source[i] = (float)draw_real(&luck);
    if (kind == WEFFT_NONE)
        reorder_on_host(&copy, (char *)source, wanted);
    else
        run(usual, 0, (char *)source, wanted);
    for (int i = 0; i < count; i += every) {
        plans[i] = plan_reordering(&copy, kind, shapes[i]);
        bool is_shifted = kind == WEFFT_NONE && i % 2;
        run(plans[i], is_shifted ? (size_t)wf_scalar_bytes(copy.type) : 0, (char *)source, found);
        check(memcmp(found, wanted, bytes) == 0 && last_threads == (unsigned)shapes[i].threads,
              "the bits and threads are right with", option_of(shapes[i]).text, __LINE__);
    }
    for (int i = 0; i < count; i++)
        wefft_plan_destroy(plans[i]);
    wefft_plan_destroy(usual);
    free(source);
    free(wanted);
    free(found);
}

static void check_launch(wf_launch_shape asked, unsigned blocks, unsigned threads) {
    static char source[96 * 64 * 16], result[sizeof source];
    wefft_plan *plan =
        plan_reordering(&(reordering){{1, 96, 64}, WEFFT_C128, "021"}, WEFFT_NONE, asked);
    run(plan, 0, source, result);
    CHECK(last_blocks == blocks && last_threads == threads);
    wefft_plan_destroy(plan);
}

static void check_option(void) {
    check_launch((wf_launch_shape){64, 8, 128}, 2 * 8, 128);
    setenv("WEFFT_OPTIONS", "launch_shape=8x64x64", 1);
    check_launch((wf_launch_shape){64, 8, 128}, 12 * 1, 64);
    unsetenv("WEFFT_OPTIONS");
    wefft_plan *plan = NULL;
    wefft_problem problem = {
        .ndim = 2, .shape = {8, 8}, .platform = WEFFT_CUDA, .options = "launch_shape=64x64x256"};
    CHECK(wefft_plan_create(MPI_COMM_SELF, &problem, &plan) == WEFFT_INVALID);
    CHECK(strstr(wefft_error_message(), "64x64x256") && strstr(wefft_error_message(), "32 KiB"));
}

int main(void) {
    start_on_gpu();
    real_launch = wf_cuda.cuLaunchKernel;
    wf_cuda.cuLaunchKernel = watch_launch;
    check_option();
    check_shapes((reordering){{3, 270, 301}, WEFFT_F32, "021"}, WEFFT_NONE, 1);
    check_shapes((reordering){{130, 2, 67}, WEFFT_C128, "210"}, WEFFT_NONE, 3);
    check_shapes((reordering){{5, 33, 1204}, WEFFT_F32, "102"}, WEFFT_NONE, 3);
    check_shapes((reordering){{20, 9, 70}, WEFFT_C64, "210"}, WEFFT_FFT, 13);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
