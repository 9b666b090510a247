/* The forward complex transform of a block's tile of lines, in Stockham's stages. A stage reads all
 * its points into registers and then writes them, so one tile in shared memory is enough. The first
 * stage reads, and the last one writes, an end of the caller's choice. The definitions are
 *
 *     POINTS        of the transform
 *     RADICES       a byte for each stage, from the lowest up
 *     PITCH         slots from one line of the tile to the next
 *     PADDING       a slot is left out after so many points; 0: none */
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

template <int count> INLINE bool has_pointwise(const Place &place, int iteration) {
    return (iteration + 1) * LINE_THREADS <= count ||
           place.thread + iteration * LINE_THREADS < count;
}

/* `done` is the product of the earlier radices. The twiddles are radix - 1 rows of `done`. */
template <int radix, int done, class From, class To>
INLINE void unrolled_stage(const Arguments &sweep, const Place &place, const Complex *twiddles) {
    constexpr int count = POINTS / radix;
    Complex x[ITERATIONS<count>][radix];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<count>; iteration++)
        if (has_pointwise<count>(place, iteration)) {
#pragma unroll
            for (int r = 0; r < radix; r++)
                x[iteration][r] =
                    From::get(sweep, place, place.thread, iteration * LINE_THREADS + r * count);
        }
    if (From::is_in_tile && To::is_in_tile)
        __syncthreads();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<count>; iteration++)
        if (has_pointwise<count>(place, iteration)) {
            unsigned j = place.thread + iteration * LINE_THREADS, k = done == count ? j : j % done;
#pragma unroll
            for (int r = 1; r < (done > 1 ? radix : 0); r++)
                x[iteration][r] = x[iteration][r] * __ldg(twiddles + k + (r - 1) * done);
            butterfly(x[iteration]);
#pragma unroll
            for (int r = 0; r < radix; r++)
                To::put(sweep, place, (j - k) * radix + k, r * done, x[iteration][r]);
        }
}

/* Each result of a large prime is a sum over the tile. The table holds all roots of order
 * radix * done, which are twiddle and butterfly in one. Short partial sums keep the error down. */
template <int radix, int done>
INLINE Complex sum_of_points(const Place &place, const Complex *roots, unsigned entry) {
    constexpr unsigned order = radix * done, terms = 8;
    unsigned first = entry / order * done + entry % done, step = entry % order, power = 0;
    Complex sum = {0, 0}, part = {0, 0};
#pragma unroll 1
    for (unsigned r = 0; r < radix; r++) {
        part = part + slot(place, first + r * (POINTS / radix)) * __ldg(roots + power);
        power = power + step < order ? power + step : power + step - order;
        if (r % terms == terms - 1) {
            sum = sum + part;
            part = {0, 0};
        }
    }
    return sum + part;
}

template <int radix, int done, class To>
INLINE void looped_stage(const Arguments &sweep, const Place &place, const Complex *roots) {
    Complex x[ITERATIONS<POINTS>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<POINTS>; iteration++)
        if (has_pointwise<POINTS>(place, iteration))
            x[iteration] =
                sum_of_points<radix, done>(place, roots, place.thread + iteration * LINE_THREADS);
    if (To::is_in_tile)
        __syncthreads();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<POINTS>; iteration++)
        if (has_pointwise<POINTS>(place, iteration))
            To::put(sweep, place, place.thread, iteration * LINE_THREADS, x[iteration]);
}

/* The first radix is never a looped one. What is put in the tile can be read on return. */
template <class From, class To, unsigned long long radices = RADICES, int done = 1>
INLINE void transform(const Arguments &sweep, const Complex *twiddles) {
    constexpr int radix = radices & 0xff;
    constexpr bool is_last = radices >> 8 == 0, is_looped = radix > WF_LARGEST_UNROLLED_RADIX;
    using Next = Either<is_last, To, Tile>;
    Place place = find_place<(From::has_way ? From::across : Next::across)>(sweep);
    if constexpr (is_looped)
        looped_stage<radix, done, Next>(sweep, place, twiddles);
    else
        unrolled_stage<radix, done, From, Next>(sweep, place, twiddles);
    if (Next::is_in_tile)
        __syncthreads();
    if constexpr (!is_last)
        transform<Tile, To, (radices >> 8), done * radix>(
            sweep, twiddles + (is_looped ? radix : radix - 1) * done);
}
