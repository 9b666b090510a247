/* The CUDA platform on stand-ins: missing libraries, streams, and what reaches the compiler. */
#include "stand_in_runtime.h"

#include "groups.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_ins.h"

#include <stdlib.h>

static void cuda_libraries(void) {
    check_library("libcuda.", "the NVIDIA driver", "");
    check_library("libnvrtc.", "NVRTC", "");
    check_library("libcufft.", "cuFFT", "");
    check_trial_on(MPI_COMM_WORLD, &(trial){.problem = {.ndim = 2, .shape = {4, 5}}});
    use_stand_ins(NULL, NULL);
    expect_plan(block(""), "transport=ipc");
}

/* Whatever would put work on the stream, or wait for it, would spoil the program's capture. */
static void captured_stream(void) {
    char streams[2] = {0};
    wefft_problem problem = block("");
    problem.stream = &streams[0];
    wefft_plan *plan = NULL;
    use_stand_ins(NULL, NULL);
    if (!expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        return;
    stand_in_driver.captured_stream = &streams[0];
    expect_refusal(MPI_COMM_WORLD, wefft_synchronize(plan), WEFFT_UNSUPPORTED, "captured");
    expect_refusal(MPI_COMM_WORLD, wefft_copy(plan, &streams[0], &streams[1], 1), WEFFT_UNSUPPORTED,
                   "captured");
    expect_unsupported(problem, "captured");
    expect_ok(wefft_plan_set_stream(plan, &streams[1]), "leaving the stream");
    expect_refusal(MPI_COMM_WORLD, wefft_plan_set_stream(plan, &streams[0]), WEFFT_UNSUPPORTED,
                   "captured");
    expect_ok(wefft_synchronize(plan), "waiting for the stream that it kept");
    stand_in_driver.captured_stream = NULL;
    wefft_plan_destroy(plan);
}

/* One rank holds a single line, so the others have no array to check. */
static void captured_stream_without_data(void) {
    char stream = 0;
    double in[6], out[8];
    wefft_problem problem = {.ndim = 1, .shape = {6}, .platform = WEFFT_CUDA, .stream = &stream};
    wefft_plan *plan = NULL;
    use_stand_ins(NULL, NULL);
    if (!expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        return;
    stand_in_driver.captured_stream = &stream;
    expect_refusal(MPI_COMM_WORLD, wefft_forward(plan, in, out), WEFFT_UNSUPPORTED, "captured");
    stand_in_driver.captured_stream = NULL;
    wefft_plan_destroy(plan);
}

/* Paths are the only free text that a plan takes. */
static void no_text_is_compiled(void) {
    use_stand_ins(NULL, NULL);
    stand_ins.users_text = "INTRUDER";
    expect_plan(block("wisdom='/INTRUDER -DINTRUDER'"), "engine=builtin");
    setenv("WEFFT_OPTIONS", "wisdom=/INTRUDER launch_shape=32x32x256", 1);
    expect_plan(block("engine=cufft"), "engine=cufft");
    unsetenv("WEFFT_OPTIONS");
    expect(stand_ins.compilations > 0 && stand_ins.tainted_compilations == 0,
           "the text reached the compiler %d times in %d", stand_ins.tainted_compilations,
           stand_ins.compilations);
}

const test stand_in_runtime_tests[] = {
    {"cuda_libraries", cuda_libraries},
    {"captured_stream", captured_stream},
    {"captured_stream_without_data", captured_stream_without_data},
    {"no_text_is_compiled", no_text_is_compiled},
    {"cuda_12_alone", check_cuda_12_alone},
    {"cuda_12_on_a_newer_driver", check_cuda_12_on_a_newer_driver},
    {"cuda_13_on_an_older_driver", check_cuda_13_on_an_older_driver},
    {"newer_gpu", check_newer_gpu},
    {"volta_with_both", check_volta_with_both},
    {"volta_with_cuda_13", check_volta_with_cuda_13},
    {"volta_with_cufft_13", check_volta_with_cufft_13},
    {"pairs", check_pairs},
    {"single_ranks", check_single_ranks},
    {"plans_without_mpi", check_plans_without_mpi},
    {"slurm", check_slurm},
    {"unknown_launcher", check_unknown_launcher},
    {"callers_context", check_callers_context},
    {"fork", check_fork},
    {0}};
