/* One tile of a pass: a block loads its lines, transforms them, and stores them. Beside those of
 * the other headers, it has the definition BACKWARD, its direction. */
#include "r2r.cuh"

/* Short lines that lie one after another, as the block copies them: in units of one access, which
 * go to its threads in turn. */
template <class Scalar, bool has_pairs, unsigned scalars, int memory> struct Run {
    using Unit = Either<has_pairs, Pair<Scalar>, Scalar>;
    static constexpr unsigned units = has_pairs ? scalars / 2 : scalars;
    static constexpr unsigned threads = THREADS ? THREADS : LINES * LINE_THREADS;
    static constexpr unsigned turns = (LINES * units + threads - 1) / threads;

    static INLINE Unit &in_tile(unsigned unit) {
        return ((Unit *)(tile + unit / units * PITCH))[unit % units];
    }
    static INLINE Unit *in_array(const wf_sweep_array &array, INDEX first_line, unsigned unit) {
        char *line =
            (char *)((Scalar *)array.first + (first_line + unit / units) * array.stride[0]);
        return (Unit *)(memory == WF_L2_MEMORY ? line + work.shift : line) + unit % units;
    }
};

template <class Run> INLINE void load_run(const Arguments &sweep) {
    Lines lines = find_lines(sweep);
    unsigned thread = threadIdx.x, end = lines.count * Run::units;
    typename Run::Unit held[Run::turns];
#pragma unroll
    for (unsigned turn = 0; turn < Run::turns; turn++)
        held[turn] = read<false>(
            Run::in_array(sweep.from, lines.first, min(thread + turn * Run::threads, end - 1)));
#pragma unroll
    for (unsigned turn = 0; turn < Run::turns; turn++)
        if (thread + turn * Run::threads < LINES * Run::units)
            Run::in_tile(thread + turn * Run::threads) = held[turn];
    __syncthreads();
}

template <class Run> INLINE void store_run(const Arguments &sweep) {
    Lines lines = find_lines(sweep);
    unsigned thread = threadIdx.x, end = lines.count * Run::units;
#pragma unroll
    for (unsigned turn = 0, unit = thread; turn < Run::turns; turn++, unit += Run::threads)
        if (unit < end)
            write<false>(Run::in_array(sweep.to[0], lines.first, unit), Run::in_tile(unit));
}

/* A template, so that only the variant at hand is compiled. */
template <bool backward = BACKWARD> INLINE void run_tile(const Arguments &sweep) {
    constexpr Side near = backward ? SPECTRUM : SIGNAL, far = backward ? SIGNAL : SPECTRUM;
    if constexpr (FROM_COALESCES)
        load_run<Run<FROM, FROM_PAIRS, HELD<near> * FROM_WIDTH, FROM_MEMORY>>(sweep);
    if constexpr (FAMILY)
        r2r_pass<backward, SourceReals<near>, TargetReals<far>>(sweep);
    else
        fourier_pass<backward, Source<near>, Target<far>>(sweep);
    if constexpr (TO_COALESCES)
        store_run<Run<TO, TO_PAIRS, HELD<far> * TO_WIDTH, TO_MEMORY>>(sweep);
}
