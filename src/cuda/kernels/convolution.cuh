/* The last stage of a length with large prime factors, as a cyclic convolution: a forward
 * transform, a filter, and a backward transform with the same radices in reverse. The definitions
 * are
 *
 *     POINTS     of the whole transform
 *     ROUGH      the factor of those that the convolution serves; 1: there is none
 *     CYCLE      its length: ROUGH - 1 in Rader's method, and 2 ROUGH - 1 or more in Bluestein's
 *     RADICES    of this kernel's stages before the convolution
 *     FORWARD_RADICES, BACKWARD_RADICES   of its stages within it
 *     EARLIER    the product of the radices that earlier kernels have done of the same transform
 *
 * Several kernels share a convolution only by Bluestein's method, and if ROUGH is POINTS. */
#include "prime_stage.cuh"

[[maybe_unused]] constexpr bool IS_RADER = ROUGH > 1 && CYCLE == ROUGH - 1;
[[maybe_unused]] constexpr bool HAS_WHOLE_CYCLE = length_of(FORWARD_RADICES) == CYCLE;
[[maybe_unused]] constexpr unsigned SMOOTH = POINTS / ROUGH;

/* The convolutions that are interleaved in a line of the tile, and all their points there. */
[[maybe_unused]] constexpr int ABREAST = length_of(RADICES);
[[maybe_unused]] constexpr int CYCLE_SPAN =
    ABREAST * length_of(FORWARD_RADICES ? FORWARD_RADICES : BACKWARD_RADICES);

/* The entries that a line of the tile takes, and gives. */
[[maybe_unused]] constexpr int SPAN = HAS_WHOLE_CYCLE ? ABREAST * ROUGH : CYCLE_SPAN;

/* A pass's table, as builtin/sweep_tables.c lays it out. */
template <int copy> struct Table {
    static INLINE const Complex *twiddles(const Arguments &sweep) {
        return (const Complex *)sweep.tables.twiddles[copy];
    }
    static INLINE const Complex *cycle(const Arguments &sweep, wf_cycle_table which) {
        return twiddles(sweep) + SMOOTH + POINTS + Wide(which) * CYCLE;
    }
    /* What multiplies an entry before the convolution: its twiddle, and any chirp. */
    static INLINE Complex weight(const Arguments &sweep, unsigned entry) {
        return __ldg(twiddles(sweep) + SMOOTH + entry);
    }
    /* The entry that takes the place of one in Rader's convolution, before or after it. */
    template <bool is_after>
    static INLINE unsigned permuted(const Arguments &sweep, unsigned entry) {
        const int *powers = (const int *)cycle(sweep, WF_POWERS_OR_CHIRP);
        unsigned place = entry / ABREAST;
        return __ldg(powers + (is_after ? place : CYCLE - place)) * ABREAST + entry % ABREAST;
    }
};

INLINE unsigned in_whole_line(const Place &place, unsigned entry) {
    return subline_of(place) + entry * SUBLINES;
}

/* Bluestein's padding lies beyond the line. */
INLINE bool is_padding(const Place &place, unsigned entry) {
    return HAS_WHOLE_CYCLE ? entry >= SPAN : in_whole_line(place, entry) >= POINTS;
}

/* The convolution's two ends, given those of the stage. */
template <class Table, class End> struct Convolved : End {
    static INLINE Complex weighted(const Arguments &sweep, const Place &place, unsigned base,
                                   unsigned offset) {
        Complex value = End::get(sweep, place, base, offset);
        if (IS_RADER && SMOOTH == 1)
            return value;
        return value * Table::weight(sweep, in_whole_line(place, base + offset));
    }
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        if (IS_RADER)
            return weighted(sweep, place, Table::template permuted<false>(sweep, base + offset), 0);
        return is_padding(place, base + offset) ? Complex{0, 0}
                                                : weighted(sweep, place, base, offset);
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned entry = base + offset;
        if (IS_RADER) {
            End::put(sweep, place, Table::template permuted<true>(sweep, entry), 0,
                     exchanged(value));
        } else if (!is_padding(place, entry)) {
            unsigned k = HAS_WHOLE_CYCLE ? entry / ABREAST : in_whole_line(place, entry);
            Complex chirp = __ldg((SMOOTH == 1 ? Table::twiddles(sweep) + 1
                                               : Table::cycle(sweep, WF_POWERS_OR_CHIRP)) +
                                  k);
            End::put(sweep, place, base, offset, exchanged(value) * chirp);
        }
    }
};

/* Rader's method leaves out point 0 and frequency 0 of each transform. A thread keeps them. */
struct Zeroth {
    Complex of[ITERATIONS<ABREAST>];
};

using ForwardStages = Stages<CYCLE_SPAN, ABREAST, HAS_WHOLE_CYCLE ? 1 : EARLIER>;
using BackwardStages = Stages<CYCLE_SPAN, ABREAST, FORWARD_RADICES ? 1 : EARLIER>;

/* The last stage forward and the first one backward have the same legs, which stay in registers. */
template <class Table, class From, class To, int radix = BACKWARD_RADICES & 0xff>
INLINE void filter(const Arguments &sweep, Zeroth &zeroth) {
    constexpr int count = CYCLE_SPAN / radix;
    Place place = find_place<(From::has_way ? From::across : To::across)>(sweep);
    Complex x[ITERATIONS<count>][radix];
    ForwardStages::read<radix, From, To>(sweep, place, x);
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<count>; iteration++)
        if (has_share<count>(place, iteration)) {
            unsigned j = place.thread + iteration * LINE_THREADS;
            Complex(&legs)[radix] = x[iteration];
            ForwardStages::compute<radix, count>(place, Table::cycle(sweep, WF_FORWARD_TWIDDLES), j,
                                                 legs);
            const Complex *spectrum =
                Table::cycle(sweep, WF_FILTER) + ForwardStages::frequency(place, j);
            Complex sum = legs[0];
#pragma unroll
            for (int r = 0; r < radix; r++)
                legs[r] = exchanged(legs[r] * __ldg(spectrum + r * (CYCLE / radix)));
            if (IS_RADER && iteration < ITERATIONS<ABREAST> && j < ABREAST) {
                Complex &kept = zeroth.of[iteration % ITERATIONS<ABREAST>];
                legs[0] = legs[0] + exchanged(kept);
                kept = kept + sum;
            }
            butterfly(legs);
            BackwardStages::write<radix, ABREAST, To>(sweep, place, j, legs);
        }
}

constexpr __device__ Radices all_but_last(Radices radices) {
    return radices >> 8 ? (radices & 0xff) | all_but_last(radices >> 8) << 8 : 0;
}

template <class Table, class From, class To>
INLINE void run_cycle(const Arguments &sweep, Zeroth &zeroth) {
    const Complex *forward = Table::cycle(sweep, WF_FORWARD_TWIDDLES);
    const Complex *backward = Table::cycle(sweep, WF_BACKWARD_TWIDDLES);
    if constexpr (BACKWARD_RADICES == 0) {
        ForwardStages::run<FORWARD_RADICES, From, To>(sweep, forward);
    } else if constexpr (FORWARD_RADICES == 0) {
        BackwardStages::run<BACKWARD_RADICES, From, To>(sweep, backward);
    } else if constexpr (FORWARD_RADICES >> 8 == 0) {
        filter<Table, From, To>(sweep, zeroth);
    } else {
        ForwardStages::run<all_but_last(FORWARD_RADICES), From, Tile>(sweep, forward);
        line_barrier();
        filter<Table, Tile, Tile>(sweep, zeroth);
        line_barrier();
        BackwardStages::run<(BACKWARD_RADICES >> 8), Tile, To, ABREAST *(BACKWARD_RADICES & 0xff)>(
            sweep, backward);
    }
}

/* Rader's order would scatter a warp's accesses along a line in an array. */
template <class End> constexpr bool SCATTERS = IS_RADER && !End::is_in_tile && !End::across;

/* What it puts in the tile can be read after a barrier. */
template <class Table, class From, class To> INLINE void convolve(const Arguments &sweep) {
    if constexpr (SCATTERS<From>) {
        Stages<SPAN>::copy<From, Tile>(sweep);
        line_barrier();
        convolve<Table, Tile, To>(sweep);
    } else if constexpr (SCATTERS<To>) {
        convolve<Table, From, Tile>(sweep);
        line_barrier();
        Stages<SPAN>::copy<Tile, To>(sweep);
    } else {
        constexpr bool begins = FORWARD_RADICES != 0 && (HAS_WHOLE_CYCLE || EARLIER == 1);
        constexpr bool ends = HAS_WHOLE_CYCLE || (FORWARD_RADICES == 0 && EARLIER == SUBLINES);
        Place place = find_place<true>(sweep);
        Zeroth zeroth;
#pragma unroll
        for (int iteration = 0; iteration < (IS_RADER ? ITERATIONS<ABREAST> : 0); iteration++)
            if (has_share<ABREAST>(place, iteration))
                zeroth.of[iteration] =
                    From::get(sweep, place, place.thread, iteration * LINE_THREADS);
        run_cycle<Table, Either<begins, Convolved<Table, From>, From>,
                  Either<ends, Convolved<Table, To>, To>>(sweep, zeroth);
#pragma unroll
        for (int iteration = 0; iteration < (IS_RADER ? ITERATIONS<ABREAST> : 0); iteration++)
            if (has_share<ABREAST>(place, iteration))
                To::put(sweep, place, place.thread, iteration * LINE_THREADS, zeroth.of[iteration]);
    }
}
