/* Stockham's stages on a block's tile of lines. A stage reads all its points into registers and
 * then writes them, so one tile in shared memory is enough. The first stage reads, and the last one
 * writes, an end of the caller's choice. The definitions are
 *
 *     PITCH         slots from one line of the tile to the next
 *     PADDING       a slot is left out after so many points; 0: none
 *     SUBLINES      into which a long line is cut, each of which is a line of the tile; else 1
 *     SUBLINE_LOOP  the loop that counts them */
#include "place.cuh"

INLINE unsigned padded(unsigned entry) {
    return PADDING ? entry + entry / (PADDING ? PADDING : 1) : entry;
}

/* Entry base + offset. A constant offset can become part of the instruction. */
INLINE Complex &slot(const Place &place, unsigned base, unsigned offset = 0) {
    bool is_apart = offset % (PADDING ? PADDING : 1) == 0;
    return tile[place.line * PITCH +
                (is_apart ? padded(base) + padded(offset) : padded(base + offset))];
}

/* An end gets or puts the entries of lines. It says whether that touches the tile, and whether it
 * cares which way the threads go. */
struct Tile {
    static constexpr bool is_in_tile = true, has_way = false, across = true;
    static INLINE Complex get(const Arguments &, const Place &place, unsigned base,
                              unsigned offset) {
        return slot(place, base, offset);
    }
    static INLINE void put(const Arguments &, const Place &place, unsigned base, unsigned offset,
                           Complex value) {
        slot(place, base, offset) = value;
    }
};

template <bool condition, class Yes, class No> struct Choice { using Type = No; };
template <class Yes, class No> struct Choice<true, Yes, No> { using Type = Yes; };
template <bool condition, class Yes, class No>
using Either = typename Choice<condition, Yes, No>::Type;

/* How many of `count` things fall to a thread, and whether its `iteration` has one. */
template <int count> constexpr int ITERATIONS = (count + LINE_THREADS - 1) / LINE_THREADS;

template <int count> INLINE bool has_share(const Place &place, int iteration) {
    return (iteration + 1) * LINE_THREADS <= count ||
           place.thread + iteration * LINE_THREADS < count;
}

INLINE unsigned subline_of(const Place &place) {
    return SUBLINES > 1 ? unsigned(place.index[SUBLINE_LOOP]) : 0;
}

/* A byte for each stage, from the lowest up. */
using Radices = unsigned long long;

constexpr __device__ int length_of(Radices radices) {
    return radices ? int(radices & 0xff) * length_of(radices >> 8) : 1;
}

/* The stages of forward transforms on so many points of a line of the tile. `abreast` transforms
 * are interleaved there. `earlier` is the product of the radices that earlier kernels have done.
 * In a stage, `done` is `abreast` times the product of this kernel's earlier radices. */
template <int points, int abreast = 1, unsigned earlier = 1> struct Stages {
    /* Which frequency an entry below `done` has of the transforms so far. */
    static INLINE unsigned frequency(const Place &place, unsigned entry) {
        return entry / abreast * earlier + subline_of(place) % earlier;
    }

    template <int radix, class From, class To>
    static INLINE void read(const Arguments &sweep, const Place &place,
                            Complex (&x)[ITERATIONS<points / radix>][radix]) {
        constexpr int count = points / radix;
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<count>; iteration++)
            if (has_share<count>(place, iteration)) {
#pragma unroll
                for (int r = 0; r < radix; r++)
                    x[iteration][r] =
                        From::get(sweep, place, place.thread, iteration * LINE_THREADS + r * count);
            }
        if (From::is_in_tile && To::is_in_tile)
            line_barrier();
    }

    /* After transforms of length n, the twiddle of leg r and frequency k is entry r n + k. */
    template <int radix, int done>
    static INLINE void compute(const Place &place, const Complex *twiddles, unsigned j,
                               Complex (&x)[radix]) {
        constexpr unsigned length = done / abreast * earlier;
        twiddles += frequency(place, done * radix == points ? j : j % done);
#pragma unroll
        for (int r = 1; r < (length > 1 ? radix : 0); r++)
            x[r] = x[r] * __ldg(twiddles + r * length);
        butterfly(x);
    }

    template <int radix, int done, class To>
    static INLINE void write(const Arguments &sweep, const Place &place, unsigned j,
                             const Complex (&x)[radix]) {
        unsigned k = done * radix == points ? j : j % done;
#pragma unroll
        for (int r = 0; r < radix; r++)
            To::put(sweep, place, (j - k) * radix + k, r * done, x[r]);
    }

    /* What it puts in the tile can be read after a barrier. */
    template <Radices radices, class From, class To, int done = abreast>
    static INLINE void run(const Arguments &sweep, const Complex *twiddles) {
        constexpr int radix = radices & 0xff, count = points / radix;
        using Next = Either<(radices >> 8 == 0), To, Tile>;
        Place place = find_place<(From::has_way ? From::across : Next::across)>(sweep);
        Complex x[ITERATIONS<count>][radix];
        read<radix, From, Next>(sweep, place, x);
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<count>; iteration++)
            if (has_share<count>(place, iteration)) {
                unsigned j = place.thread + iteration * LINE_THREADS;
                compute<radix, done>(place, twiddles, j, x[iteration]);
                write<radix, done, Next>(sweep, place, j, x[iteration]);
            }
        if constexpr (radices >> 8 != 0) {
            line_barrier();
            run<(radices >> 8), Tile, To, done * radix>(sweep, twiddles);
        }
    }

    template <class From, class To> static INLINE void copy(const Arguments &sweep) {
        run<1, From, To>(sweep, nullptr);
    }
};

/* The backward transform is the forward one with the real and imaginary parts exchanged. */
INLINE Complex exchanged(Complex value) {
    return {value.y, value.x};
}

template <class End> struct Exchanged : End {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        return exchanged(End::get(sweep, place, base, offset));
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        End::put(sweep, place, base, offset, exchanged(value));
    }
};
