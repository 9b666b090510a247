/* Which GPU a process takes, and what its forked child may do, on stand-ins. */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_in_runtime.h"
#include "stand_ins.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* As the program itself would call the driver. */
#define DRIVER(name) ((__typeof__(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

enum { WITHOUT_MPI = 0 };

static int world_rank(void) {
    return rank_in(MPI_COMM_WORLD);
}

/* Plans among `ranks` neighbours, in reverse order, and checks which GPU is then current. */
static void expect_gpu(int ranks, int wanted) {
    wefft_problem problem = block("");
    wefft_plan *plan = NULL;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, ranks ? world_rank() / ranks : 0, -world_rank(), &comm);
    expect_ok(ranks == WITHOUT_MPI ? wefft_plan_create_local(&problem, &plan)
                                   : wefft_plan_create(comm, &problem, &plan),
              "planning");
    expect(current_stand_in_device() == wanted, "a plan on %d ranks took GPU %d, not %d", ranks,
           current_stand_in_device(), wanted);
    wefft_plan_destroy(plan);
    MPI_Comm_free(&comm);
}

/* Each later plan finds no context current, as on another thread. */
static void expect_one_gpu(int first_ranks, int wanted) {
    use_stand_ins(NULL, NULL);
    const int ranks[] = {first_ranks, size_of(MPI_COMM_WORLD), 2, 1, WITHOUT_MPI};
    for (int i = 0; i < LENGTH(ranks); i++) {
        expect_gpu(ranks[i], wanted);
        DRIVER(cuCtxSetCurrent)(NULL);
    }
}

static void forget_launcher(void) {
    unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
    unsetenv("MPI_LOCALRANKID");
    unsetenv("SLURM_LOCALID");
}

/* Under a batch script, whose value all of mpiexec's processes inherit. */
void check_pairs(void) {
    setenv("SLURM_LOCALID", "0", 1);
    expect_one_gpu(2, world_rank());
}

void check_single_ranks(void) {
    expect_one_gpu(1, world_rank());
}

void check_plans_without_mpi(void) {
    expect_one_gpu(WITHOUT_MPI, world_rank());
}

/* More processes than GPUs, beside variables that hold no rank. */
void check_slurm(void) {
    forget_launcher();
    setenv("MPI_LOCALRANKID", "", 1);
    setenv("PALS_LOCAL_RANKID", "-1", 1);
    setenv("LOCAL_RANK", "0x", 1);
    setenv("SLURM_LOCALID", formatted("%d", world_rank() + 5).characters, 1);
    expect_one_gpu(2, (world_rank() + 5) % size_of(MPI_COMM_WORLD));
}

void check_unknown_launcher(void) {
    forget_launcher();
    expect_one_gpu(2, world_rank());
}

void check_callers_context(void) {
    use_stand_ins(NULL, NULL);
    int chosen = (world_rank() + 1) % size_of(MPI_COMM_WORLD);
    CUcontext context = NULL;
    DRIVER(cuDevicePrimaryCtxRetain)(&context, chosen);
    DRIVER(cuCtxSetCurrent)(context);
    expect_gpu(2, chosen);
    expect_gpu(WITHOUT_MPI, chosen);
}

static bool names_fork(wefft_status status, const char *call) {
    return expect(status == WEFFT_UNSUPPORTED && strstr(wefft_error_message(), "forked"),
                  "in the child, %s gave %d: %s", call, status, wefft_error_message());
}

static bool use_in_child(wefft_plan *plan, void *in, void *out) {
    wefft_problem problem = block("");
    wefft_plan *other = NULL;
    void *memory = NULL;
    stand_ins.other_calls = 0;
    bool is_right = names_fork(wefft_forward(plan, in, out), "forward");
    is_right &= names_fork(wefft_convolve(plan, in, out, WEFFT_F64, in), "convolve");
    is_right &= names_fork(wefft_synchronize(plan), "synchronize");
    is_right &= names_fork(wefft_copy(plan, in, out, 1), "copy");
    is_right &= names_fork(wefft_plan_set_stream(plan, NULL), "set_stream");
    is_right &= names_fork(wefft_allocate(plan, 8, &memory), "allocate");
    is_right &= names_fork(wefft_plan_create_local(&problem, &other), "planning");
    wefft_free(in);
    wefft_free(out);
    wefft_plan_destroy(plan);
    return is_right && expect(stand_ins.other_calls == 0, "the child called NVIDIA's libraries");
}

static void check_fork_under(const char *options) {
    wefft_problem problem = block(options);
    wefft_plan *plan = NULL;
    void *in = NULL, *out = NULL;
    if (!expect_ok(wefft_plan_create_local(&problem, &plan), "planning") ||
        !expect_ok(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_IN), &in), "allocating") ||
        !expect_ok(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_OUT), &out), "allocating"))
        return;
    expect_ok(wefft_forward(plan, in, out), "a run before the fork");
    pid_t child = fork();
    if (child == 0)
        _exit(use_in_child(plan, in, out) ? EXIT_SUCCESS : EXIT_FAILURE);
    int outcome = -1;
    expect(waitpid(child, &outcome, 0) == child && outcome == 0, "the child gave %d", outcome);
    expect_ok(wefft_forward(plan, in, out), "the parent's next run");
    wefft_free(in);
    wefft_free(out);
    wefft_plan_destroy(plan);
}

void check_fork(void) {
    use_stand_ins(NULL, NULL);
    check_fork_under("engine=builtin");
    check_fork_under("engine=cufft buffers=library");
}
