/* The kernel of the ipc transport's check: each thread copies 16 bytes. copy.cu would do, but takes
 * many times as long to compile. */
#include "arguments.h"

extern "C" __global__ void wf_kernel(const wf_store_arguments arguments) {
    unsigned unit = blockIdx.x * blockDim.x + threadIdx.x;
    static_cast<uint4 *>(arguments.to)[unit] = static_cast<const uint4 *>(arguments.from)[unit];
}
