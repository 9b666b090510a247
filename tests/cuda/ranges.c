/* What a profiler sees. Without an argument it tries the platform's calls alone, and needs no GPU.
 */
#include "known_arrays.h"
#include "nvtx_recorder.h"

#include "api/plan.h"
#include "runner/backends.h"

/* Of the ranges from `first` on, each of which is in Wefft's domain and has ended once. */
static int count_ranges(int first, const char *part) {
    int count = 0;
    for (int i = first; i < nvtx_recording.range_count; i++) {
        const recorded_range *range = &nvtx_recording.ranges[i];
        if (!range->domain || strcmp(range->domain, "Wefft") != 0)
            continue; /* cuFFT's own */
        check(range->ends == 1, "a range ends once:", range->name, __LINE__);
        count += strstr(range->name, part) != NULL;
    }
    return count;
}

static void check_platform(void) {
    const wf_platform *platform = NULL;
    CHECK_OK(wf_find_platform(WEFFT_CUDA, &platform));
    uint64_t first = platform->begin_range("first, 100%s");
    uint64_t second = platform->begin_range("second");
    platform->end_range(first);
    CHECK(nvtx_recording.ranges[0].ends == 1 && nvtx_recording.ranges[1].ends == 0);
    platform->end_range(second);
    CHECK(nvtx_recording.domain_count == 1 && nvtx_recording.range_count == 2);
    CHECK(count_ranges(0, "first, 100%s") == 1 && count_ranges(0, "second") == 1);
}

static void check_plans(void) {
    wefft_problem problem = {.ndim = 3, .shape = {16, 16, 16}, .platform = WEFFT_CUDA};
    known_arrays arrays = open_arrays(&problem, 0);
    int steps = arrays.plan->instance.runner.schedules[WEFFT_FORWARD].step_count;
    CHECK_OK(wefft_forward(arrays.plan, arrays.array[WEFFT_IN], arrays.array[WEFFT_OUT]));
    CHECK(steps > 1 && count_ranges(0, "forward") == steps && count_ranges(0, "backward") == 0);
    CHECK_OK(
        wefft_start(arrays.plan, WEFFT_BACKWARD, arrays.array[WEFFT_OUT], arrays.array[WEFFT_IN]));
    CHECK_OK(wefft_wait(arrays.plan));
    CHECK(count_ranges(0, "backward") == steps);
    close_arrays(&arrays);

    int first = nvtx_recording.range_count;
    problem.options = "effort=measure";
    arrays = open_arrays(&problem, 0);
    CHECK(count_ranges(first, "trial") > 1);
    close_arrays(&arrays);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc == 1) {
        check_platform();
        return EXIT_SUCCESS;
    }
    start_on_gpu();
    check_plans();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
