/* Making CUDA plans on stand-ins, while the last rank lacks a library or memory. A library that
 * has been loaded stays, so the tests need this order, and a process of their own. */
#include "gpu_transports.h"
#include "groups.h"
#include "shortage.h"
#include "stand_ins.h"

#include <stdlib.h>
#include <string.h>

static wefft_problem block(const char *options) {
    return (wefft_problem){
        .ndim = 3, .shape = {4, 5, 6}, .platform = WEFFT_CUDA, .options = options};
}

/* The stand-in's binaries must stay out of every cache. */
static void use_stand_ins(const char *missing, const char *too_old) {
    bool is_last = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    setenv("WEFFT_CACHE_DIR", "none", 1);
    stand_ins = (stand_in_state){
        .are_used = true, .missing = is_last ? missing : NULL, .too_old = is_last ? too_old : NULL};
}

static void expect_plan(wefft_problem problem, const char *part) {
    wefft_plan *plan = NULL;
    if (expect_ok(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan), "planning"))
        expect(strstr(wefft_plan_options(plan), part), "the plan has %s", wefft_plan_options(plan));
    wefft_plan_destroy(plan);
}

static void expect_unsupported(wefft_problem problem, const char *causes) {
    wefft_plan *plan = NULL;
    expect_refusal(MPI_COMM_WORLD, wefft_plan_create(MPI_COMM_WORLD, &problem, &plan),
                   WEFFT_UNSUPPORTED, causes);
    wefft_plan_destroy(plan);
}

static void check_library(const char *file, const char *title, const char *options) {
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

static void cuda_libraries(void) {
    check_library("libcuda.", "the NVIDIA driver", "");
    check_library("libnvrtc.", "NVRTC", "");
    check_library("libcufft.", "cuFFT", "");
    check_trial_on(MPI_COMM_WORLD, &(trial){.problem = {.ndim = 2, .shape = {4, 5}}});
    use_stand_ins(NULL, NULL);
    expect_plan(block(""), "transport=ipc");
}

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
        if (strstr(options[i], "cufft")) { /* Bluestein's method, and a line map */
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
    stand_ins.is_full = rank_in(MPI_COMM_WORLD) == 1;
    expect_unsupported(problem, "rank 1|memory");
    stand_ins.is_full = false;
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
    stand_ins.refuses_values = rank_in(MPI_COMM_WORLD) == 1;
    expect_unsupported(block("transport=ipc"), "rank 1|cuStreamWaitValue32");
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
    stand_ins.refuses_values = rank_in(MPI_COMM_WORLD) == 1;
    stand_ins.waits_for_events = 0;
    expect_refusal(MPI_COMM_WORLD, wefft_forward(plan, in, out), WEFFT_FAILED,
                   "rank 1|cuStreamWriteValue32");
    expect(stand_ins.waits_for_events == (stand_ins.refuses_values ? 2 : 0),
           "the host waited %d times", stand_ins.waits_for_events);
    stand_ins.refuses_values = false;
    expect_ok(wefft_forward(plan, in, out), "the next run");
    wefft_plan_destroy(plan);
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
    stand_ins.captured_stream = &streams[0];
    expect_refusal(MPI_COMM_WORLD, wefft_synchronize(plan), WEFFT_UNSUPPORTED, "captured");
    expect_refusal(MPI_COMM_WORLD, wefft_copy(plan, &streams[0], &streams[1], 1), WEFFT_UNSUPPORTED,
                   "captured");
    expect_unsupported(problem, "captured");
    expect_ok(wefft_plan_set_stream(plan, &streams[1]), "leaving the stream");
    expect_refusal(MPI_COMM_WORLD, wefft_plan_set_stream(plan, &streams[0]), WEFFT_UNSUPPORTED,
                   "captured");
    expect_ok(wefft_synchronize(plan), "waiting for the stream that it kept");
    stand_ins.captured_stream = NULL;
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
    stand_ins.captured_stream = &stream;
    expect_refusal(MPI_COMM_WORLD, wefft_forward(plan, in, out), WEFFT_UNSUPPORTED, "captured");
    stand_ins.captured_stream = NULL;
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

const test stand_in_gpu_tests[] = {
    {"cuda_libraries", cuda_libraries},
    {"transports_libraries", transports_libraries},
    {"every_allocation", every_allocation},
    {"every_allocation_in_libraries", every_allocation_in_libraries},
    {"nvshmem_starts_after_a_failure", nvshmem_starts_after_a_failure},
    {"crowded_sends", crowded_sends},
    {"device_without_waits", device_without_waits},
    {"refused_signals", refused_signals},
    {"captured_stream", captured_stream},
    {"captured_stream_without_data", captured_stream_without_data},
    {"no_text_is_compiled", no_text_is_compiled},
    {0}};
