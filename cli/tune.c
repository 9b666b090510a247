/* wefft tune: ranks the ways to run a problem, and keeps the best as wisdom. */
#include "commands.h"
#include "failure.h"

/* The user's own words come later, and so win. */
static const char defaults[] = "effort=patient wisdom=wefft.wisdom";

wefft_status run_tune(request *asked) {
    wefft_status status = agree(read_problem_shape(asked));
    if (status)
        return status;
    char options[sizeof defaults + sizeof asked->options];
    snprintf(options, sizeof options, "%s %s", defaults, asked->options);
    wefft_problem problem = asked->problem;
    problem.options = options;
    wefft_plan *plan = NULL;
    status = from_library(wefft_plan_tune(MPI_COMM_WORLD, &problem, stderr, stdout, &plan));
    if (!status && world_rank() == 0)
        printf("\noptions: %s\n", wefft_plan_options(plan));
    wefft_plan_destroy(plan);
    return status;
}
