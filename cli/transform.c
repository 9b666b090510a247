/* Creates, runs and destroys a plan together with its arrays. */
#include "transform.h"

#include "failure.h"

wefft_status transform_create(const wefft_problem *problem, transform *made) {
    *made = (transform){0};
    wefft_status status = wefft_plan_create(MPI_COMM_WORLD, problem, &made->plan);
    if (status)
        return from_library(status);
    size_t in_bytes = wefft_plan_bytes(made->plan, WEFFT_IN);
    size_t out_bytes = wefft_plan_bytes(made->plan, WEFFT_OUT);
    made->larger_bytes = in_bytes > out_bytes ? in_bytes : out_bytes;
    status = wefft_allocate(made->plan, problem->in_place ? made->larger_bytes : in_bytes,
                            &made->array[WEFFT_IN]);
    if (problem->in_place)
        made->array[WEFFT_OUT] = made->array[WEFFT_IN];
    else if (!status)
        status = wefft_allocate(made->plan, out_bytes, &made->array[WEFFT_OUT]);
    return from_library(status);
}

void transform_destroy(transform *made) {
    wefft_plan_destroy(made->plan);
    wefft_free(made->array[WEFFT_IN]);
    if (made->array[WEFFT_OUT] != made->array[WEFFT_IN])
        wefft_free(made->array[WEFFT_OUT]);
}

wefft_status transform_run(const transform *made, wefft_direction direction) {
    void *in = made->array[WEFFT_IN], *out = made->array[WEFFT_OUT];
    wefft_status status = direction == WEFFT_FORWARD ? wefft_forward(made->plan, in, out)
                                                     : wefft_backward(made->plan, out, in);
    return from_library(status ? status : wefft_synchronize(made->plan));
}
