/* Plans on one rank that copy a dense 3-D array into another order of axes, by a launch shape. */
#ifndef WEFFT_TESTS_CUDA_REORDERING_H
#define WEFFT_TESTS_CUDA_REORDERING_H

#include "api/plan.h"
#include "check.h"

enum { MOST_SHAPES = 256 };

typedef struct {
    int64_t shape[3];
    wefft_type type;
    const char *order; /* of the target's axes, the slowest first */
} reordering;

static inline wefft_box target_box(const reordering *copy) {
    wefft_box box = {.count = {copy->shape[0], copy->shape[1], copy->shape[2]}};
    int64_t stride = 1;
    for (int place = 2; place >= 0; place--) {
        box.stride[copy->order[place] - '0'] = stride;
        stride *= copy->shape[copy->order[place] - '0'];
    }
    return box;
}

typedef struct {
    char text[64];
} shape_option;

static inline shape_option option_of(wf_launch_shape shape) {
    shape_option option = {"launch_shape=auto"};
    if (shape.threads)
        snprintf(option.text, sizeof option.text, "launch_shape=%dx%dx%d", shape.width,
                 shape.height, shape.threads);
    return option;
}

static inline wefft_plan *plan_reordering(const reordering *copy, wefft_kind kind,
                                          wf_launch_shape shape) {
    wefft_box box = target_box(copy);
    char options[128]; /* the builtin engine's transforms need no copy kernel */
    snprintf(options, sizeof options, "engine=cufft %s", option_of(shape).text);
    wefft_problem problem = {.ndim = 3,
                             .shape = {copy->shape[0], copy->shape[1], copy->shape[2]},
                             .type = copy->type,
                             .kind = {kind, kind, kind},
                             .out = &box,
                             .norm = WEFFT_NORM_ORTHO,
                             .platform = WEFFT_CUDA,
                             .options = options};
    wefft_plan *plan = NULL;
    CHECK_OK(wefft_plan_create(MPI_COMM_SELF, &problem, &plan));
    return plan;
}

/* In the model's order. */
static inline int shapes_of(const wefft_plan *plan, wf_launch_shape shapes[MOST_SHAPES]) {
    const wf_instance *instance = &plan->instance;
    instance->platform->enter(instance->context);
    int count = instance->platform->rank_launch_shapes(instance->context, shapes, MOST_SHAPES);
    instance->platform->leave(instance->context);
    return count;
}

#endif
