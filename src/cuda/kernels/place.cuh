/* Which line of a pass falls to a thread. The definitions are
 *
 *     LINES         in a tile
 *     LINE_THREADS  that share a line
 *     PARTS         2 if a line and its neighbour are the parts of complex elements; else 1
 *     LOOPS, INDEX  the depth of the nest of lines, and a type that holds their number and the
 *                   bytes of any step along one
 *
 * This header and those that include it depend on a pass's definitions. A kernel of two passes
 * includes them twice, in namespaces where the definitions are constants. So they form one chain
 * without include guards, and the preprocessor cannot test a definition. */
#include "block.cuh"

/* A thread's line, and its number among that line's threads. */
struct Place {
    unsigned line, thread;
    bool exists; /* lines past the last one stand for it, so that they can be read */
    INDEX index[LOOPS];
};

/* Neighbouring threads go across the lines, or along one. Each stage may choose anew, which is how
 * a tile is transposed. */
template <bool across> INLINE Place find_place(const Arguments &sweep) {
    constexpr unsigned abreast = across || LINES < PARTS ? LINES : PARTS;
    Place place;
    place.line = threadIdx.x % abreast;
    place.thread = threadIdx.x / abreast;
    if (abreast < LINES) {
        place.line += place.thread / LINE_THREADS * abreast;
        place.thread %= LINE_THREADS;
    }
    __builtin_assume(place.thread < LINE_THREADS);
    unsigned block = sweep.first_block ? sweep.first_block - blockIdx.x : blockIdx.x;
    INDEX rest = INDEX(block) * LINES + place.line;
    place.exists = rest < INDEX(sweep.lines);
    rest = place.exists ? rest : INDEX(sweep.lines - 1);
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++) {
        INDEX outer = loop == LOOPS - 1 ? 0 : rest / INDEX(sweep.count[loop]);
        place.index[loop] = rest - outer * INDEX(sweep.count[loop]);
        rest = outer;
    }
    return place;
}
