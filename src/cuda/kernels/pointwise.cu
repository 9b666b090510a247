/* A pointwise step on its own, with a thread to each point. It may work in place. Beside those of
 * point.cuh, the definitions are
 *
 *     LOOPS, INDEX  the depth of the nest, and a type that holds the number of points
 *     IS_ALIGNED    whether both arrays are, to whole elements and not just to scalars */
#include "point.cuh"

using Wide = unsigned long long;

constexpr int PARTS = sizeof(Value) / sizeof(SCALAR);

struct alignas(IS_ALIGNED ? sizeof(Value) : sizeof(SCALAR)) Element {
    SCALAR part[PARTS];
};

extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS)
    wf_kernel(const wf_pointwise_kernel_arguments job) {
    INDEX rest = INDEX(blockIdx.x) * WF_BLOCK_THREADS + threadIdx.x;
    if (rest >= INDEX(job.points))
        return;
    const Element *source = (const Element *)job.from;
    Element *target = (Element *)job.to;
    long long indices = 0;
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++) {
        INDEX outer = loop == LOOPS - 1 ? 0 : rest / INDEX(job.count[loop]);
        INDEX index = rest - outer * INDEX(job.count[loop]);
        source += index * job.from_stride[loop];
        target += index * job.to_stride[loop];
        indices += index * job.index_stride[loop];
        rest = outer;
    }
    Value from[WF_FROM_FIELDS], to[WF_TO_FIELDS];
#pragma unroll
    for (int field = 0; field < WF_FROM_FIELDS; field++) {
        Element element = source[field * job.from_field_stride];
        for (int part = 0; part < PARTS; part++)
            ((SCALAR *)&from[field])[part] = element.part[part];
    }
    apply(job.step, indices, 0, true, from, to);
#pragma unroll
    for (int field = 0; field < WF_TO_FIELDS; field++) {
        Element element;
        for (int part = 0; part < PARTS; part++)
            element.part[part] = ((const SCALAR *)&to[field])[part];
        target[field * job.to_field_stride] = element;
    }
}
