/* One rank refuses each collective call in turn. All get its text, and the plan goes on working. */
#include "checks.h"

#include <stdlib.h>
#include <string.h>

enum { EDGE = 6, CULPRIT = 1 };

static int rank;

static void refuse(void) {
    if (rank == CULPRIT)
        wefft_refuse(WEFFT_NO_MEMORY, "100% full");
}

#define CHECK_REFUSED(call)                                                                        \
    (refuse(),                                                                                     \
     CHECK((call) == WEFFT_NO_MEMORY && strcmp(wefft_error_message(), "rank 1: 100% full") == 0))

static void must_not_be_called(const wefft_tile *tile, void *context) {
    (void)tile, (void)context;
    CHECK(false);
}

/* The culprit's other arguments are of no account. */
static void refuse_runs(const sample *arrays) {
    wefft_plan *plan = arrays->plan;
    void *in = rank == CULPRIT ? NULL : arrays->in;
    void *out = rank == CULPRIT ? NULL : arrays->out;
    check_forward(arrays, 2);
    load_wave(arrays, 3);
    CHECK_REFUSED(wefft_forward(plan, in, out));
    CHECK_REFUSED(wefft_backward(plan, in, out));
    CHECK_REFUSED(wefft_convolve(plan, in, in, WEFFT_F64, out));
    CHECK_REFUSED(wefft_modulate(plan, in, in, WEFFT_F64, out));
    CHECK_REFUSED(wefft_convolve_with(plan, in, in ? 0 : 9, must_not_be_called, NULL, out));
    refuse();
    CHECK_OK(wefft_start(plan, WEFFT_FORWARD, in, out));
    CHECK_FAILS(wefft_wait(plan), WEFFT_NO_MEMORY, "rank 1: 100% full");
    check_spectrum(arrays, 2);
    check_forward(arrays, 3);
}

/* Some ranks start more runs than shared memory keeps offers for, before the others start any. */
static void refuse_among_many(const sample *arrays) {
    enum { PLANS = 80, REFUSED_EVERY = 23 };
    wefft_problem problem = cube(EDGE, "");
    sample many[PLANS];
    for (int i = 0; i < PLANS; i++) {
        wefft_plan *plan = NULL;
        CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
        many[i] = open_sample(plan, EDGE);
    }
    for (int starter = 0; starter < 2; starter++) {
        if ((rank == CULPRIT) == starter)
            MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; i < PLANS; i++) {
            if (i % REFUSED_EVERY == 1)
                refuse();
            CHECK_OK(wefft_start(many[i].plan, WEFFT_FORWARD, many[i].in, many[i].out));
        }
        if ((rank == CULPRIT) != starter)
            MPI_Barrier(MPI_COMM_WORLD);
        for (int i = PLANS - 1; i >= 0; i--) {
            CHECK(wefft_wait(many[i].plan) ==
                  (i % REFUSED_EVERY == 1 ? WEFFT_NO_MEMORY : WEFFT_OK));
            if (i % REFUSED_EVERY != 1)
                check_spectrum(&many[i], 1);
        }
    }
    for (int i = 0; i < PLANS; i++) {
        check_forward(arrays, i % 3);
        close_sample(&many[i]);
    }
}

static void refuse_memory(const sample *arrays) {
    wefft_problem problem = cube(EDGE, "workspace=given");
    wefft_plan *plan = NULL;
    CHECK_REFUSED(wefft_plan_create(MPI_COMM_WORLD, rank == CULPRIT ? NULL : &problem, &plan));
    CHECK(!plan);
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    size_t bytes = wefft_plan_workspace_bytes(plan);
    void *memory = NULL;
    CHECK_REFUSED(wefft_allocate(plan, bytes, &memory));
    CHECK_OK(wefft_allocate(plan, bytes, &memory));
    CHECK_REFUSED(wefft_plan_set_workspace(plan, rank == CULPRIT ? NULL : memory, bytes));
    CHECK_REFUSED(wefft_plan_share_workspace(plan, rank == CULPRIT ? NULL : arrays->plan));
    wefft_plan_destroy(plan);
    wefft_free(memory);
}

static void refuse_oddly(const sample *arrays) {
    wefft_refuse(WEFFT_FAILED, "all of us");
    CHECK(wefft_forward(arrays->plan, arrays->in, arrays->out) == WEFFT_FAILED);
    CHECK(strcmp(wefft_error_message(), "all of us") == 0);
    wefft_refuse((wefft_status)99, NULL);
    CHECK_FAILS(wefft_forward(arrays->plan, arrays->in, arrays->out), WEFFT_INVALID, "refused");
    refuse();
    wefft_refuse(WEFFT_OK, NULL);
    check_forward(arrays, 4);
    refuse();
    CHECK_FAILS(wefft_forward(NULL, NULL, NULL), WEFFT_INVALID, "NULL");
    check_forward(arrays, 5);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    wefft_problem problem = cube(EDGE, "");
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    sample arrays = open_sample(plan, EDGE);
    refuse_runs(&arrays);
    refuse_among_many(&arrays);
    refuse_memory(&arrays);
    refuse_oddly(&arrays);
    close_sample(&arrays);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
