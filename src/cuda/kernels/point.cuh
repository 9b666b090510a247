/* The pointwise step at one point: an operator's source, or else a multiplication by the factor.
 * Beside those of operator.cuh, which a product has too, the definitions are
 *
 *     IS_OPERATOR
 *     VALUE        SCALAR or Complex
 *     AXIS         along which points may be counted on from packed indices */
#ifndef WF_CUDA_KERNELS_POINT_CUH
#define WF_CUDA_KERNELS_POINT_CUH

#include "butterflies.cuh"
#include "point_arguments.h"

using Value = VALUE;

INLINE long long unpacked(const wf_point_arguments &step, long long indices, int axis) {
    return indices >> step.shift[axis] & step.mask[axis];
}

INLINE SCALAR times_factor(const wf_point_arguments &, SCALAR value, const SCALAR *factor) {
    return value * __ldg(factor);
}

INLINE Complex times_factor(const wf_point_arguments &step, Complex value, const SCALAR *at) {
    Complex factor = {__ldg(at), __ldg(at + step.has_complex_factor)};
    Complex by_real = value * factor.x, by_complex = value * factor;
    return step.has_complex_factor ? by_complex : by_real;
}

/* The point lies `along` elements past the packed `indices`. One that is not wanted still exists,
 * and its results are dropped. A product has no branch for it, so that a thread's reads of the
 * factor overlap. */
INLINE void apply(const wf_point_arguments &step, long long indices, unsigned along, bool is_wanted,
                  const Value (&from)[WF_FROM_FIELDS], Value (&to)[WF_TO_FIELDS]) {
#if IS_OPERATOR
    long long index[WF_NDIM];
    wf_user::Value given[WF_FROM_FIELDS], made[WF_TO_FIELDS] = {};
#pragma unroll
    for (int d = 0; d < WF_NDIM; d++)
        index[d] = step.start[d] + unpacked(step, indices, d) + (d == AXIS ? along : 0);
#pragma unroll
    for (int field = 0; field < WF_FROM_FIELDS; field++)
        given[field] = from[field];
    if (is_wanted)
        wf_user::at_point(given, made, index, step.operand);
#pragma unroll
    for (int field = 0; field < WF_TO_FIELDS; field++)
        to[field] = made[field];
#else
    const SCALAR *line = (const SCALAR *)step.operand;
#pragma unroll
    for (int d = 0; d < WF_NDIM; d++)
        line += unpacked(step, indices, d) * step.factor_stride[d];
    to[0] = times_factor(step, from[0], line + along * step.factor_stride[AXIS]);
#endif
}

#endif
