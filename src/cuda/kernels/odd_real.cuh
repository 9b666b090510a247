/* A real line of odd length, with about half the work of a complex one. The definition is
 *
 *     PAIRS_REALS   whether the line goes so; it then has two stages or more, all in this kernel
 *
 * The last stage's legs are transforms of real sequences. The earlier stages take two of those as
 * one complex sequence, and the last one needs only half of its butterflies. Backward, that stage
 * comes first. */
#include "transform.cuh"

constexpr __device__ int last_of(Radices radices) {
    return radices >> 8 ? last_of(radices >> 8) : int(radices);
}

template <class From, Radices radices = RADICES, int radix = last_of(radices)> struct OddReal {
    static constexpr int count = POINTS / radix, pairs = radix / 2 + 1, butterflies = count / 2 + 1;
    using Earlier = Stages<count * pairs, pairs>;

    /* An end of reals as the interleaved complex sequences, the last of which is real. */
    template <class End> struct Paired : End {
        static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                                  unsigned offset) {
            unsigned entry = base + offset % pairs, first = 2 * entry - entry / pairs;
            offset = offset / pairs * radix;
            bool is_lone = entry % pairs == pairs - 1;
            SCALAR second = End::get(sweep, place, first + !is_lone, offset).x;
            return {End::get(sweep, place, first, offset).x, is_lone ? SCALAR(0) : second};
        }
        static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                               unsigned offset, Complex value) {
            unsigned entry = base + offset % pairs, first = 2 * entry - entry / pairs;
            offset = offset / pairs * radix;
            End::put(sweep, place, first, offset, {value.x, 0});
            if (entry % pairs != pairs - 1)
                End::put(sweep, place, first + 1, offset, {value.y, 0});
        }
    };

    static INLINE Complex twiddled(const Complex *twiddles, unsigned k, int leg, Complex value) {
        return leg ? value * __ldg(twiddles + k + leg * count) : value;
    }

    static INLINE void separate(const Place &place, unsigned k, Complex (&x)[radix]) {
#pragma unroll
        for (int pair = 0; pair < pairs - 1; pair++) {
            Complex low = slot(place, k * pairs, pair);
            Complex high = conjugate(slot(place, k ? (count - k) * pairs : 0, pair));
            x[2 * pair] = (low + high) * SCALAR(0.5);
            x[2 * pair + 1] = times_minus_i(low - high) * SCALAR(0.5);
        }
        x[radix - 1] = slot(place, k * pairs, pairs - 1);
    }

    /* The inverse, in which all values have their parts exchanged. */
    static INLINE void combine(const Place &place, unsigned k, const Complex (&x)[radix]) {
#pragma unroll
        for (int pair = 0; pair < pairs; pair++) {
            Complex even = x[2 * pair];
            Complex odd =
                pair < pairs - 1 ? times_minus_i(x[(2 * pair + 1) % radix]) : Complex{0, 0};
            slot(place, k * pairs, pair) = even + odd;
            if (k > 0)
                slot(place, (count - k) * pairs, pair) = conjugate(odd - even);
        }
    }

    template <class To>
    static INLINE void forward(const Arguments &sweep, const Complex *twiddles) {
        Earlier::template run<all_but_last(radices), Paired<From>, Tile>(sweep, twiddles);
        line_barrier();
        Place place = find_place<To::across>(sweep);
        Complex x[ITERATIONS<butterflies>][radix];
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<butterflies>; iteration++)
            if (has_share<butterflies>(place, iteration))
                separate(place, place.thread + iteration * LINE_THREADS, x[iteration]);
        if (To::is_in_tile)
            line_barrier();
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<butterflies>; iteration++)
            if (has_share<butterflies>(place, iteration)) {
                unsigned k = place.thread + iteration * LINE_THREADS;
#pragma unroll
                for (int r = 0; r < radix; r++)
                    x[iteration][r] = twiddled(twiddles, k, r, x[iteration][r]);
                butterfly(x[iteration]);
#pragma unroll
                for (int r = 0; r < radix; r++)
                    if (r < pairs)
                        To::put(sweep, place, k, r * count, x[iteration][r]);
                    else if (k > 0)
                        To::put(sweep, place, count - k, (radix - 1 - r) * count,
                                conjugate(x[iteration][r]));
            }
        if (To::is_in_tile)
            line_barrier();
    }

    template <class To>
    static INLINE void backward(const Arguments &sweep, const Complex *twiddles) {
        Place place = find_place<From::across>(sweep);
        Complex x[ITERATIONS<butterflies>][radix];
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<butterflies>; iteration++)
            if (has_share<butterflies>(place, iteration)) {
                unsigned k = place.thread + iteration * LINE_THREADS;
#pragma unroll
                for (int r = 0; r < radix; r++)
                    x[iteration][r] =
                        exchanged(r < pairs ? From::get(sweep, place, k, r * count)
                                            : conjugate(From::get(sweep, place, count - k,
                                                                  (radix - 1 - r) * count)));
                x[iteration][0].x = k ? x[iteration][0].x : 0;
            }
        if (From::is_in_tile)
            line_barrier();
#pragma unroll
        for (int iteration = 0; iteration < ITERATIONS<butterflies>; iteration++)
            if (has_share<butterflies>(place, iteration)) {
                unsigned k = place.thread + iteration * LINE_THREADS;
                butterfly(x[iteration]);
#pragma unroll
                for (int r = 0; r < radix; r++)
                    x[iteration][r] = twiddled(twiddles, k, r, x[iteration][r]);
                combine(place, k, x[iteration]);
            }
        line_barrier();
        Earlier::template run<all_but_last(radices), Tile, Exchanged<Paired<To>>>(sweep, twiddles);
        if (To::is_in_tile)
            line_barrier();
    }
};
