/* A whole sweep along one axis: a block loads a tile of lines, transforms it, and stores it to the
 * pieces. Beside those of the headers, the definitions are
 *
 *     SCALAR            float or double: of the work
 *     BACKWARD, HAS_POINTWISE   the direction, and whether a product and the other direction follow
 *     BLOCKS            that should fit a multiprocessor */
#include "r2r.cuh"

/* A template, so that only the variant at hand is compiled. */
template <bool backward> INLINE void run(const Arguments &sweep) {
    constexpr Side near = backward ? SPECTRUM : SIGNAL, far = backward ? SIGNAL : SPECTRUM;
    if constexpr (FAMILY && HAS_POINTWISE) {
        r2r_pass<backward, SourceReals<near>, TileReals>(sweep);
        r2r_pass<!backward, ProductReals<far>, TargetReals<near>>(sweep);
    } else if constexpr (FAMILY) {
        r2r_pass<backward, SourceReals<near>, TargetReals<far>>(sweep);
    } else if constexpr (HAS_POINTWISE) {
        fourier_pass<backward, Source<near>, Product<far>>(sweep);
        fourier_pass<!backward, Tile, Target<near>>(sweep);
    } else {
        fourier_pass<backward, Source<near>, Target<far>>(sweep);
    }
}

constexpr int BLOCK_THREADS = LINES * LINE_THREADS;

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS)
    wf_kernel(const Arguments sweep) {
    run<BACKWARD>(sweep);
}
