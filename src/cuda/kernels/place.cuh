/* Which line of a pass falls to a thread. The definitions are
 *
 *     LINES         in a tile
 *     LINE_THREADS  that share a line
 *     PARTS         2 if a line and its neighbour are the parts of complex elements; else 1
 *     FROM_COALESCES, TO_COALESCES  whether the block copies its lines there as one run
 *     LOOPS, INDEX  the depth of the nest of lines, and a type that holds their number and the
 *                   bytes of any step along one
 *
 * This header and those that include it depend on a pass's definitions. A kernel of two passes
 * includes them twice, in namespaces where the definitions are constants. So they form one chain
 * without include guards, and the preprocessor cannot test a definition. */
#include "block.cuh"

/* Whether the source, and the result, lie in shared memory, over the tile. */
[[maybe_unused]] constexpr bool READS_SHARED = FROM_COALESCES || FROM_MEMORY == WF_SHARED_MEMORY;
[[maybe_unused]] constexpr bool WRITES_SHARED = TO_COALESCES || TO_MEMORY == WF_SHARED_MEMORY;

[[maybe_unused]] constexpr bool HAS_WORK = FROM_MEMORY == WF_L2_MEMORY || TO_MEMORY == WF_L2_MEMORY;

/* The lines of the tile at hand. */
struct Lines {
    INDEX first;
    unsigned count;
};

INLINE Lines find_lines(const Arguments &sweep) {
    if (HAS_WORK)
        return {INDEX(work.first_line), work.lines};
    INDEX first = INDEX(sweep.first_block ? sweep.first_block - blockIdx.x : blockIdx.x) * LINES;
    return {first, unsigned(min(INDEX(sweep.lines) - first, INDEX(LINES)))};
}

/* A thread's line, and its number among that line's threads. */
struct Place {
    unsigned line, thread;
    bool exists; /* lines past the last one stand for it, so that they can be read */
    INDEX index[LOOPS];
    long long shift; /* as in Work */
};

/* Neighbouring threads go across the lines, or along one. Each stage may choose anew, which is how
 * a tile is transposed. */
template <bool across> INLINE Place find_place(const Arguments &sweep) {
    constexpr unsigned abreast = (across && !KEEPS_LINES) || LINES < PARTS ? LINES : PARTS;
    unsigned thread = threadIdx.x;
    Place place;
    place.line = thread % abreast;
    place.thread = thread / abreast;
    if (abreast < LINES) {
        place.line += place.thread / LINE_THREADS * abreast;
        place.thread %= LINE_THREADS;
    }
    if (THREADS > LINES * LINE_THREADS && thread >= LINES * LINE_THREADS) {
        place.line = thread / LINE_THREADS;
        place.thread = thread % LINE_THREADS;
    }
    __builtin_assume(place.thread < LINE_THREADS);
    Lines lines = find_lines(sweep);
    place.shift = HAS_WORK ? work.shift : 0;
    place.exists = place.line < lines.count;
    INDEX rest = lines.first + min(place.line, lines.count - 1);
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++) {
        INDEX outer = loop == LOOPS - 1 ? 0 : rest / INDEX(sweep.count[loop]);
        place.index[loop] = rest - outer * INDEX(sweep.count[loop]);
        rest = outer;
    }
    return place;
}

/* Waits for the other threads of the line, and of its other part. */
INLINE void line_barrier() {
    if (KEEPS_LINES && 32 % (LINE_THREADS * PARTS) == 0)
        __syncwarp();
    else
        __syncthreads();
}
