/* The elementwise work on a split line, with a thread for each element of a box of its matrix: the
 * twiddle in place, or the step of planner/hermitian.h. SCALAR is float or double. */
#include "twiddles.cuh"

INLINE void copy_hermitian(const wf_four_step_arguments &step, const long long *index,
                           SCALAR *element) {
    long long row = index[0], k = index[1];
    bool is_odd = row % 2;
    long long frequency = (row + 1) / 2 * step.first_length + (is_odd ? -k : k);
    bool is_real = frequency == 0 || 2 * frequency == step.length;
    SCALAR *entry = (SCALAR *)step.line + 2 * ((frequency - step.line_start) * step.line_stride +
                                               index[2] * step.field_stride);
    SCALAR sign = is_odd ? -1 : 1;
    if (step.operation == WF_TO_HALF_SPECTRUM) {
        if (is_odd && (k == 0 ? !is_real : 2 * k == step.first_length))
            return;
        entry[0] = element[0];
        entry[1] = is_real ? 0 : sign * element[1];
    } else if (is_odd && k == 0 && !is_real) {
        element[0] = element[1] = 0;
    } else {
        SCALAR weight = k == 0 && !is_real ? 2 : 1;
        element[0] = weight * entry[0];
        element[1] = is_real ? 0 : weight * sign * entry[1];
    }
}

extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS)
    wf_kernel(const wf_four_step_arguments step) {
    long long number = (long long)blockIdx.x * WF_BLOCK_THREADS + threadIdx.x;
    long long fast = step.count[step.fast_axis], slow = step.count[!step.fast_axis];
    long long along = number % fast, across = number / fast % slow, field = number / fast / slow;
    long long index[] = {step.fast_axis ? across : along, step.fast_axis ? along : across, field};
    if (field >= step.count[2])
        return;
    SCALAR *element = (SCALAR *)step.matrix;
#pragma unroll
    for (int d = 0; d < 3; d++) {
        element += 2 * index[d] * step.stride[d];
        index[d] += step.start[d];
    }
    if (step.operation != WF_TWIDDLE) {
        copy_hermitian(step, index, element);
        return;
    }
    Complex value = twiddled({element[0], element[1]}, step.twiddles, index[0] * index[1]);
    element[0] = value.x;
    element[1] = value.y;
}
