/* A forked child gets an error from a plan, and its release of the plan spares the parent's. */
#include "known_arrays.h"

#include <sys/wait.h>
#include <unistd.h>

static wefft_status forward(const known_arrays *arrays) {
    return wefft_forward(arrays->plan, arrays->array[WEFFT_IN], arrays->array[WEFFT_OUT]);
}

static void check_fork(const char *options) {
    wefft_problem problem = {
        .ndim = 2, .shape = {16, 12}, .platform = WEFFT_CUDA, .options = options};
    known_arrays arrays = {.problem = &problem};
    CHECK_OK(wefft_plan_create_local(&problem, &arrays.plan));
    fill_arrays(&arrays, 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(forward(&arrays) == WEFFT_UNSUPPORTED && strstr(wefft_error_message(), "forked"));
        close_arrays(&arrays);
        _exit(EXIT_SUCCESS);
    }
    int outcome = -1;
    CHECK(waitpid(child, &outcome, 0) == child && outcome == 0);
    CHECK_OK(forward(&arrays));
    CHECK(array_error(&arrays, WEFFT_OUT) < known_field_tolerance(&problem));
    close_arrays(&arrays);
}

int main(void) {
    start_on_gpu();
    check_fork("engine=builtin");
    check_fork("engine=cufft");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
