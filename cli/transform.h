/* A plan together with its arrays. */
#ifndef WEFFT_CLI_TRANSFORM_H
#define WEFFT_CLI_TRANSFORM_H

#include <wefft.h>

typedef struct {
    wefft_plan *plan;
    void *array[2];      /* by wefft_side, in the platform's memory; one buffer when in place */
    size_t larger_bytes; /* of the two sides */
} transform;

/* All three are collective. A transform is destroyed even if its creation failed. */
wefft_status transform_create(const wefft_problem *problem, transform *made);
void transform_destroy(transform *made);

/* Returns once this rank's result is complete. A fault of the GPU may show on one rank alone. */
wefft_status transform_run(const transform *made, wefft_direction direction);

#endif
