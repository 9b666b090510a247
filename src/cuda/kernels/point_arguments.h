/* What the host passes to the kernels that have a pointwise step. */
#ifndef WF_CUDA_KERNELS_POINT_ARGUMENTS_H
#define WF_CUDA_KERNELS_POINT_ARGUMENTS_H

#include "arguments.h"

enum { WF_POINT_AXES = 8 };

/* A point's indices within the rank's box are packed into one number, which strides can then count
 * like an offset. Each axis has some of its bits. */
typedef struct {
    void *operand; /* an operator's context, or the factor */
    long long start[WF_POINT_AXES], mask[WF_POINT_AXES];
    long long factor_stride[WF_POINT_AXES]; /* in scalars */
    int shift[WF_POINT_AXES];
    long long has_complex_factor;
} wf_point_arguments;

/* For the step on its own, over a nest of loops. Strides count elements. */
typedef struct {
    wf_point_arguments step;
    const void *from;
    void *to;
    long long points, from_field_stride, to_field_stride;
    long long count[WF_JOB_LOOPS], index_stride[WF_JOB_LOOPS];
    long long from_stride[WF_JOB_LOOPS], to_stride[WF_JOB_LOOPS];
} wf_pointwise_kernel_arguments;

#endif
