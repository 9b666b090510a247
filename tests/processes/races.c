/* Calls that would race for a plan or an array, or overrun one, fail and spoil no result. */
#include "checks.h"

#include <complex.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 32, CULPRIT = 1 };

static int rank;

static wefft_plan *plan_of(wefft_problem problem) {
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    return plan;
}

static void take_arrays_in_flight(const sample *first, const sample *second) {
    static const char *const cause = "rank 1: an array belongs to another plan's run in flight";
    wefft_plan *plan = second->plan;
    void *source = rank == CULPRIT ? first->in : second->in;
    void *target = rank == CULPRIT ? first->out : second->out;
    load_wave(first, 2);
    CHECK_OK(wefft_start(first->plan, WEFFT_FORWARD, first->in, first->out));
    CHECK_FAILS(wefft_backward(plan, target, second->in), WEFFT_BUSY, cause);
    CHECK_FAILS(wefft_backward(plan, second->out, source), WEFFT_BUSY, cause);
    CHECK_FAILS(wefft_convolve(plan, second->in, target, WEFFT_F64, second->in), WEFFT_BUSY, cause);
    CHECK_FAILS(wefft_convolve(plan, source, second->out, WEFFT_F64, source), WEFFT_BUSY, cause);
    CHECK_OK(wefft_start(plan, WEFFT_FORWARD, second->in, target));
    CHECK_FAILS(wefft_wait(plan), WEFFT_BUSY, cause);
    CHECK_OK(wefft_forward(plan, first->in, second->out)); /* both only read it */
    CHECK_OK(wefft_wait(first->plan));
    check_spectrum(first, 2);
    check_spectrum(second, 2);
}

static void interleave_arrays(const sample *arrays) {
    wefft_box box = wefft_plan_box(arrays->plan, WEFFT_IN);
    for (int d = 0; d < 3; d++)
        box.stride[d] *= 2;
    box.field_stride = 0;
    wefft_problem problem = cube(EDGE, "");
    problem.in = &box;
    wefft_plan *even = plan_of(problem), *odd = plan_of(problem);
    double complex *pairs = malloc(2 * wefft_plan_bytes(arrays->plan, WEFFT_IN));
    CHECK_OK(wefft_start(even, WEFFT_BACKWARD, arrays->out, pairs));
    CHECK_FAILS(wefft_backward(odd, arrays->out, pairs), WEFFT_BUSY, "in flight");
    CHECK_OK(wefft_backward(odd, arrays->out, pairs + 1));
    CHECK_OK(wefft_wait(even));
    CHECK(pairs[2] == pairs[3] && cabs(pairs[2]) > 0.5);
    wefft_plan_destroy(even);
    wefft_plan_destroy(odd);
    free(pairs);
}

static void read_the_interior_of_a_halo(const sample *arrays) {
    wefft_problem problem = cube(EDGE, "");
    wefft_plan *halo = NULL;
    CHECK_OK(wefft_halo_create(MPI_COMM_WORLD, &problem, &(wefft_halo){.width = {1}}, &halo));
    int64_t offset = 0;
    wefft_halo_interior(halo, &offset);
    double complex *u = calloc(1, wefft_plan_bytes(halo, WEFFT_IN));
    load_wave(arrays, 3);
    memcpy(u + offset, arrays->in, wefft_plan_bytes(arrays->plan, WEFFT_IN));
    CHECK_OK(wefft_start(halo, WEFFT_FORWARD, u, u));
    CHECK_OK(wefft_forward(arrays->plan, u + offset, arrays->out));
    CHECK_FAILS(wefft_backward(arrays->plan, arrays->out, u + offset), WEFFT_BUSY, "in flight");
    CHECK_OK(wefft_wait(halo));
    check_spectrum(arrays, 3);
    wefft_plan_destroy(halo);
    free(u);
}

/* The other rank starts only when the culprit has, whose run so cannot be over at once. */
static void free_an_array_in_flight(const sample *arrays) {
    sample brief = open_sample(arrays->plan, EDGE);
    if (rank != CULPRIT)
        MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(wefft_start(arrays->plan, WEFFT_FORWARD, brief.in, arrays->out));
    if (rank == CULPRIT)
        MPI_Barrier(MPI_COMM_WORLD);
    wefft_free(brief.in);
    wefft_free(brief.out);
    CHECK_OK(wefft_wait(arrays->plan));
    check_spectrum(arrays, 1);
}

static void allocate_too_little(void) {
    wefft_plan *plan =
        plan_of((wefft_problem){.ndim = 3, .shape = {128, 128, 4}, .in_place = true});
    void *u = NULL;
    CHECK_OK(
        wefft_allocate(plan, wefft_plan_bytes(plan, rank == CULPRIT ? WEFFT_IN : WEFFT_OUT), &u));
    /* The workspace may happen to lie next. */
    CHECK(wefft_forward(plan, u, u) == WEFFT_INVALID &&
          (message_has("run past its allocation") || message_has("overlaps the workspace")));
    wefft_free(u);
    wefft_plan_destroy(plan);
}

static void *run_again(void *context) {
    const sample *arrays = context;
    CHECK_FAILS(wefft_forward(arrays->plan, arrays->in, arrays->out), WEFFT_BUSY,
                "running already");
    CHECK(wefft_start(arrays->plan, WEFFT_FORWARD, arrays->in, arrays->out) == WEFFT_BUSY);
    return NULL;
}

static void run_again_on_two_threads(const wefft_tile *tile, void *context) {
    (void)tile;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_again, context) == 0);
    pthread_join(thread, NULL);
    run_again(context);
}

static void run_a_running_plan(sample *arrays) {
    load_wave(arrays, 4);
    CHECK_OK(wefft_convolve_with(arrays->plan, arrays->in, -1, run_again_on_two_threads, arrays,
                                 arrays->in));
    CHECK_OK(wefft_forward(arrays->plan, arrays->in, arrays->out));
    check_spectrum(arrays, 4);
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sample first = open_sample(plan_of(cube(EDGE, "")), EDGE);
    sample second = open_sample(plan_of(cube(EDGE, "")), EDGE);
    take_arrays_in_flight(&first, &second);
    interleave_arrays(&first);
    read_the_interior_of_a_halo(&first);
    free_an_array_in_flight(&first);
    allocate_too_little();
    run_a_running_plan(&first);
    close_sample(&first);
    close_sample(&second);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
