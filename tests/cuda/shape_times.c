/* Not a test: times every launch shape on some bare transposes, to judge the model and auto. With
 * an argument it also lists each time. */
#include "reordering.h"

#include "core/sizes.h"

#include <inttypes.h>

enum { ROUNDS = 2, RUNS = 4, CANDIDATES = 5 };

/* The model's constants were fitted to the first half alone. */
static const reordering copies[] = {
    {{384, 384, 384}, WEFFT_C128, "021"}, {{512, 512, 512}, WEFFT_C64, "210"},
    {{512, 512, 512}, WEFFT_F32, "201"},  {{501, 487, 523}, WEFFT_F32, "021"},
    {{257, 385, 513}, WEFFT_C128, "210"}, {{330, 450, 650}, WEFFT_F64, "120"},
    {{512, 512, 512}, WEFFT_F64, "102"},  {{8000, 72, 130}, WEFFT_F64, "021"},
    {{256, 256, 256}, WEFFT_C128, "201"}, {{300, 300, 300}, WEFFT_C64, "021"},
    {{640, 360, 200}, WEFFT_F32, "210"},  {{3000, 100, 150}, WEFFT_F32, "021"},
    {{129, 257, 385}, WEFFT_C128, "120"}, {{2048, 2048, 6}, WEFFT_F64, "201"},
    {{400, 400, 250}, WEFFT_F32, "102"},  {{128, 128, 128}, WEFFT_F64, "210"}};

static double seconds_of(wefft_plan *plan, void *const arrays[2]) {
    CUevent events[2];
    for (int i = 0; i < 2; i++)
        CHECK_OK(WF_DRIVER(cuEventCreate, &events[i], CU_EVENT_DEFAULT));
    CHECK_OK(wefft_forward(plan, arrays[0], arrays[1]));
    CHECK_OK(WF_DRIVER(cuEventRecord, events[0], NULL));
    for (int run = 0; run < RUNS; run += 2) {
        CHECK_OK(wefft_backward(plan, arrays[1], arrays[0]));
        CHECK_OK(wefft_forward(plan, arrays[0], arrays[1]));
    }
    CHECK_OK(WF_DRIVER(cuEventRecord, events[1], NULL));
    CHECK_OK(WF_DRIVER(cuEventSynchronize, events[1]));
    float milliseconds = 0;
    CHECK_OK(WF_DRIVER(cuEventElapsedTime, &milliseconds, events[0], events[1]));
    for (int i = 0; i < 2; i++)
        wf_cuda.cuEventDestroy(events[i]);
    return milliseconds * 1e-3 / RUNS;
}

static int quickest(const double *seconds, int first, int end) {
    int best = first;
    for (int i = first; i < end; i++)
        best = seconds[i] < seconds[best] ? i : best;
    return best;
}

/* Entry 0 is auto, and the rest are in the model's order. */
static void print_times(const reordering *copy, size_t bytes, const wf_launch_shape *shapes,
                        const double *seconds, int count) {
    static const char *const types[] = {"f64", "f32", "c128", "c64"};
    int best = quickest(seconds, 1, count);
    printf("%" PRId64 "x%" PRId64 "x%" PRId64 " %s to %s: the best of %d is number %d, %s, at "
           "%.0f GB/s; over it, the first five take %.3f, and auto %.3f\n",
           copy->shape[0], copy->shape[1], copy->shape[2], types[copy->type], copy->order,
           count - 1, best, option_of(shapes[best]).text, 2e-9 * (double)bytes / seconds[best],
           seconds[quickest(seconds, 1, 1 + CANDIDATES)] / seconds[best],
           seconds[0] / seconds[best]);
}

/* The ranks share the compiling, and take turns at timing. */
static void time_copy(const reordering *copy, bool lists_all) {
    wf_launch_shape shapes[1 + MOST_SHAPES] = {{0}};
    wefft_plan *plans[1 + MOST_SHAPES] = {plan_reordering(copy, WEFFT_NONE, shapes[0])};
    int count = 1 + shapes_of(plans[0], shapes + 1);
    for (int i = 1; i < count; i++)
        plans[i] = plan_reordering(copy, WEFFT_NONE, shapes[i]);
    size_t bytes = wefft_plan_bytes(plans[0], WEFFT_IN);
    void *arrays[2];
    for (int i = 0; i < 2; i++)
        CHECK_OK(wefft_allocate(plans[0], bytes, &arrays[i]));
    int rank = 0, ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double seconds[1 + MOST_SHAPES] = {0};
    for (int turn = 0; turn < ranks; turn++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (turn != rank)
            continue;
        for (int i = 0; i < ROUNDS * count; i++) {
            double taken = seconds_of(plans[i % count], arrays);
            if (i < count || taken < seconds[i % count])
                seconds[i % count] = taken;
        }
        print_times(copy, bytes, shapes, seconds, count);
        for (int i = 0; lists_all && i < count; i++)
            printf("  %s %.4f ms\n", option_of(shapes[i]).text, 1e3 * seconds[i]);
        fflush(stdout);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        wefft_plan_destroy(plans[i]);
    wefft_free(arrays[0]);
    wefft_free(arrays[1]);
}

int main(int argc, char **argv) {
    (void)argv;
    start_on_gpu();
    int rank = 0, ranks = 0, count = sizeof copies / sizeof *copies;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(count % ranks == 0, "the ranks must divide", "the number of transposes", __LINE__);
    for (int i = rank; i < count; i += ranks)
        time_copy(&copies[i], argc > 1);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
