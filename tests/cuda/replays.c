/* Small runs that repeat are replayed, and a replay does what the run would have done. */
#include "known_arrays.h"

#include "api/plan.h"

enum { RUNS = 5 };

static int count_recordings(const wf_runner *runner) {
    int count = 0;
    for (int i = 0; i < WF_MOST_GRAPHS; i++)
        count += runner->graphs.at[i].graph != NULL;
    return count;
}

/* Each run finds its target spoiled. */
static void check_round_trips(const known_arrays *arrays) {
    wefft_plan *plan = arrays->plan;
    void *in = arrays->array[WEFFT_IN], *out = arrays->array[WEFFT_OUT];
    size_t spoiled = wefft_plan_bytes(plan, WEFFT_IN);
    for (int run = 0; run < RUNS; run++) {
        CHECK_OK(wefft_copy(plan, out, in, spoiled));
        CHECK_OK(wefft_forward(plan, in, out));
        CHECK_OK(wefft_copy(plan, in, out, spoiled));
        CHECK_OK(wefft_backward(plan, out, in));
        CHECK(array_error(arrays, WEFFT_OUT) < RUNS * known_field_tolerance(arrays->problem));
        CHECK(array_error(arrays, WEFFT_IN) < RUNS * known_field_tolerance(arrays->problem));
    }
}

static void check_recordings(wefft_problem problem, int expected) {
    problem.platform = WEFFT_CUDA;
    known_arrays arrays = open_arrays(&problem, 0);
    check_round_trips(&arrays);
    CHECK(count_recordings(&arrays.plan->instance.runner) == expected);
    close_arrays(&arrays);
}

static double first_scalar(wefft_plan *plan, const void *array) {
    double value = 0;
    CHECK_OK(wefft_copy(plan, &value, array, sizeof value));
    return value;
}

/* Each convolution of the line (1, 0) gives half the sum of its factor's two elements. There are
 * more factors than graphs, and each is read as real and as complex. */
static void check_that_factors_stay_apart(void) {
    enum { FACTORS = WF_MOST_GRAPHS, SCALARS = 4 };
    wefft_problem problem = {.ndim = 1, .shape = {2}, .type = WEFFT_C128, .platform = WEFFT_CUDA};
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plan));
    double values[2 + FACTORS][SCALARS] = {{1}};
    for (int i = 2; i < 2 + FACTORS; i++)
        memcpy(values[i], (double[]){i, 2, 4, 0}, sizeof *values);
    double(*lines)[SCALARS] = NULL;
    CHECK_OK(wefft_allocate(plan, sizeof values, (void **)&lines));
    CHECK_OK(wefft_copy(plan, lines, values, sizeof values));
    for (int i = 2; i < 2 + FACTORS; i++)
        for (int run = 0; run < 2 * RUNS; run++) {
            CHECK_OK(wefft_convolve(plan, lines[0], lines[i], run % 2 ? WEFFT_C128 : WEFFT_F64,
                                    lines[1]));
            CHECK(first_scalar(plan, lines[1]) == (i + (run % 2 ? 4 : 2)) / 2.0);
        }
    CHECK(count_recordings(plan->instance.products[0]) == WF_MOST_GRAPHS);
    wefft_free(lines);
    wefft_plan_destroy(plan);
}

/* A graph names the workspace, which a backward real transform uses. */
static void check_a_new_workspace(void) {
    wefft_problem problem = {
        .ndim = 3, .shape = {16, 12, 10}, .platform = WEFFT_CUDA, .options = "workspace=given"};
    known_arrays arrays = open_arrays(&problem, 0);
    size_t bytes = wefft_plan_workspace_bytes(arrays.plan);
    void *workspaces[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(wefft_allocate(arrays.plan, bytes, &workspaces[i]));
        CHECK_OK(wefft_plan_set_workspace(arrays.plan, workspaces[i], bytes));
        check_round_trips(&arrays);
    }
    CHECK(count_recordings(&arrays.plan->instance.runner) == 4);
    close_arrays(&arrays);
    for (int i = 0; i < 2; i++)
        wefft_free(workspaces[i]);
}

int main(void) {
    start_on_gpu();
    check_recordings((wefft_problem){.ndim = 3, .shape = {16, 12, 10}}, 2);
    /* In groups, of which the last repeats some fields. */
    check_recordings((wefft_problem){.ndim = 3, .shape = {64, 64, 64}, .batch = 19}, 2);
    /* A large prime factor takes the built-in engine too. */
    check_recordings((wefft_problem){.ndim = 3, .shape = {16, 12, 131}}, 2);
    check_recordings((wefft_problem){.ndim = 2, .shape = {16, 12}, .options = "engine=cufft"}, 0);
    check_that_factors_stay_apart();
    check_a_new_workspace();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
