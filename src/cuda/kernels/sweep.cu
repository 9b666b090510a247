/* A whole sweep along one axis, with a block for each tile. Beside those of the headers, the
 * definitions are
 *
 *     SCALAR  float or double: of the work
 *     BLOCKS  that should fit a multiprocessor */
#include "pass.cuh"

constexpr int BLOCK_THREADS = LINES * LINE_THREADS;

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS)
    wf_kernel(const Arguments sweep) {
    await_earlier_kernel();
    run_tile(sweep);
}
