/* A first stage whose prime radix is too large for one thread's registers. Several threads share a
 * butterfly, and each sums all its legs into a few pairs of opposite frequencies. The definition is
 *
 *     PRIME_PAIRS   how many; 0: the kernel has no such stage
 *
 * Frequency c k of the legs j is frequency k of the legs j / c, modulo the prime. So each thread
 * reads the legs in an order of its own, and all have the same roots, as constants. */
#include "stages.cuh"

template <int prime> struct Generator {
    unsigned to_the[prime];
    constexpr __device__ Generator() : to_the{1} {
        for (int base = 2, order = 0; order < prime - 1; base++)
            for (order = 1; (to_the[order] = to_the[order - 1] * base % prime) != 1;)
                order++;
    }
};

template <int points, int prime, int pairs = PRIME_PAIRS> struct PrimeStage {
    static constexpr int count = points / prime, half = prime / 2;
    static constexpr int groups = (half + pairs - 1) / pairs, shares = count * groups;

    struct Sums {
        Complex zeroth, cosines[pairs], sines[pairs];
    };

    struct Matrix {
        Complex root[half][pairs];
        constexpr __device__ Matrix() : root{} {
            Generator<prime> generator;
            Roots<prime> roots;
            for (int leg = 1; leg <= half; leg++)
                for (int i = 0; i < pairs; i++)
                    root[leg - 1][i] = roots.to_the[leg * generator.to_the[i] % prime];
        }
    };

    /* A group's c, or its inverse. */
    template <bool inverts> static INLINE unsigned multiplier(unsigned group) {
        constexpr unsigned step = Generator<prime>().to_the[inverts ? prime - 1 - pairs : pairs];
        unsigned value = 1, power = 1;
#pragma unroll
        for (int i = 1; i < groups; i++) {
            power = power * step % prime;
            value = group == i ? power : value;
        }
        return value;
    }

    template <class From>
    static INLINE void sum(const Arguments &sweep, const Place &place, unsigned share, Sums &sums) {
        constexpr Matrix matrix;
        unsigned j = share % count, step = multiplier<true>(share / count) * count, entry = j;
        Complex first = sums.zeroth = From::get(sweep, place, j, 0);
#pragma unroll
        for (int leg = 1; leg <= half; leg++) {
            entry = min(entry + step, entry + step - points);
            Complex a = From::get(sweep, place, entry, 0);
            Complex b = From::get(sweep, place, points + 2 * j - entry, 0);
            Complex both = a + b, difference = a - b;
            sums.zeroth = sums.zeroth + both;
#pragma unroll
            for (int i = 0; i < pairs; i++) {
                Complex root = matrix.root[leg - 1][i];
                sums.cosines[i] = multiply_add(both, root.x, leg > 1 ? sums.cosines[i] : first);
                sums.sines[i] =
                    leg > 1 ? multiply_add(difference, root.y, sums.sines[i]) : difference * root.y;
            }
        }
    }

    template <class To>
    static INLINE void write(const Arguments &sweep, const Place &place, unsigned share,
                             const Sums &sums) {
        constexpr unsigned generator = Generator<prime>().to_the[1];
        unsigned group = share / count, first = share % count * prime;
        unsigned k = multiplier<false>(group);
        if (group == 0)
            To::put(sweep, place, first, 0, sums.zeroth);
#pragma unroll
        for (int i = 0; i < pairs; i++, k = k * generator % prime)
            if ((groups - 1) * pairs + i < half || group < groups - 1) {
                Complex turned = times_minus_i(sums.sines[i]);
                To::put(sweep, place, first + k, 0, sums.cosines[i] - turned);
                To::put(sweep, place, first + prime - k, 0, sums.cosines[i] + turned);
            }
    }

    /* What it puts in the tile can be read after a barrier. */
    template <class From, class To> static INLINE void run(const Arguments &sweep) {
        if constexpr (!From::is_in_tile) {
            Stages<points>::template copy<From, Tile>(sweep);
            line_barrier();
            run<Tile, To>(sweep);
        } else if constexpr (!To::is_in_tile && !To::across) {
            run<From, Tile>(sweep);
            line_barrier();
            Stages<points>::template copy<Tile, To>(sweep);
        } else {
            Place place = find_place<true>(sweep);
            Sums sums[ITERATIONS<shares>];
#pragma unroll
            for (int iteration = 0; iteration < ITERATIONS<shares>; iteration++)
                if (has_share<shares>(place, iteration))
                    sum<From>(sweep, place, place.thread + iteration * LINE_THREADS,
                              sums[iteration]);
            if (To::is_in_tile)
                line_barrier();
#pragma unroll
            for (int iteration = 0; iteration < ITERATIONS<shares>; iteration++)
                if (has_share<shares>(place, iteration))
                    write<To>(sweep, place, place.thread + iteration * LINE_THREADS,
                              sums[iteration]);
        }
    }
};
