/* What all passes of a sweep's kernel share. It depends on no definition but SCALAR and SEGMENTS.
 */
#ifndef WF_CUDA_KERNELS_BLOCK_CUH
#define WF_CUDA_KERNELS_BLOCK_CUH

#include "arguments.h"
#include "butterflies.cuh"
#include "twiddles.cuh"

using Arguments = wf_sweep_arguments;
using Wide = unsigned long long;

extern __shared__ Complex tile[];

/* Definitions that only plane.cu makes. Those in a pass's namespace hide these.
 *
 *     FROM_MEMORY, TO_MEMORY  a wf_end_memory
 *     THREADS                 of the block, if it has more than the lines need
 *     FROM_ASIDE, TO_ASIDE    whether the last element of each row between the passes lies in the
 *                             first pass's source, and not with the others
 *     PLANE_LINES             in a plane that lies in shared memory
 *     PLANE_STRIDE, LINE_STRIDE, ELEMENT_STRIDE  there, in scalars */
[[maybe_unused]] constexpr int FROM_MEMORY = WF_CACHED_MEMORY, TO_MEMORY = WF_CACHED_MEMORY;
[[maybe_unused]] constexpr bool FROM_ASIDE = false, TO_ASIDE = false;
[[maybe_unused]] constexpr unsigned THREADS = 0, PLANE_LINES = 1;
[[maybe_unused]] constexpr unsigned PLANE_STRIDE = 0, LINE_STRIDE = 0, ELEMENT_STRIDE = 0;

/* Whether a thread has the same line in all stages. A pass's namespace may hide this too. */
[[maybe_unused]] constexpr bool KEEPS_LINES = false;

/* The tile at hand, where planes go through L2. */
struct Work {
    unsigned pass, lines;
    Wide first_line;
    long long shift;   /* bytes from where the strides lead to the slice's place in the ring */
    unsigned *counter; /* to which the tile adds once it is done; or NULL */
};
[[maybe_unused]] __shared__ Work work;

/* Comes before a kernel's first access to its arrays. In a graph, its blocks may then start while
 * the kernel before it still runs (programmatic dependent launch). */
INLINE void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

#endif
