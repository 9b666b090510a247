/* A plan with arrays on the GPU, whose input is the field with a known spectrum. */
#ifndef WEFFT_TESTS_CUDA_KNOWN_ARRAYS_H
#define WEFFT_TESTS_CUDA_KNOWN_ARRAYS_H

#include "check.h"
#include "known_field.h"

typedef struct {
    const wefft_problem *problem;
    wefft_plan *plan;
    void *memory[2], *array[2]; /* by side */
    void *host[2];
} known_arrays;

/* Gives the plan its arrays. Each begins `shift` bytes into its allocation. */
static inline void fill_arrays(known_arrays *arrays, size_t shift) {
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        size_t bytes = wefft_plan_bytes(arrays->plan, side);
        CHECK_OK(wefft_allocate(arrays->plan, bytes + shift, &arrays->memory[side]));
        arrays->array[side] = (char *)arrays->memory[side] + shift;
        arrays->host[side] = calloc(bytes, 1);
        CHECK(arrays->host[side] != NULL);
    }
    wefft_box box = wefft_plan_box(arrays->plan, WEFFT_IN);
    CHECK(known_field_fill(arrays->problem, &box, arrays->host[WEFFT_IN]));
    CHECK_OK(wefft_copy(arrays->plan, arrays->array[WEFFT_IN], arrays->host[WEFFT_IN],
                        wefft_plan_bytes(arrays->plan, WEFFT_IN)));
}

static inline known_arrays open_arrays(const wefft_problem *problem, size_t shift) {
    known_arrays arrays = {.problem = problem};
    CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, problem, &arrays.plan));
    fill_arrays(&arrays, shift);
    return arrays;
}

/* Collective. */
static inline double array_error(const known_arrays *arrays, wefft_side side) {
    wefft_box box = wefft_plan_box(arrays->plan, side);
    CHECK_OK(wefft_copy(arrays->plan, arrays->host[side], arrays->array[side],
                        wefft_plan_bytes(arrays->plan, side)));
    return known_field_error(MPI_COMM_WORLD, arrays->problem, side, &box, arrays->host[side]);
}

static inline void close_arrays(known_arrays *arrays) {
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        wefft_free(arrays->memory[side]);
        free(arrays->host[side]);
    }
    wefft_plan_destroy(arrays->plan);
}

#endif
