/* A Fourier transform of complex or real lines, in either direction, between two ends. VARIANT is a
 * wf_line_variant.
 *
 * An entry is two scalars of a whole line, dropped modes and zeros included: a complex element, two
 * neighbouring reals of an even length, or one real and a zero. */
#include "odd_real.cuh"

[[maybe_unused]] constexpr bool IS_REAL = VARIANT != WF_COMPLEX_VARIANT;
[[maybe_unused]] constexpr unsigned LENGTH = VARIANT == WF_EVEN_REAL_VARIANT ? 2 * POINTS : POINTS;

/* Whether an end in the tile may keep an entry elsewhere than in its slot. */
[[maybe_unused]] constexpr bool MOVES_ENTRIES = FAMILY != 0 || READS_SHARED || WRITES_SHARED;

/* The whole spectrum of a real line of odd length, of which the end has the first half. */
template <class End> struct Mirrored : End {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        unsigned k = base + offset;
        Complex value = End::get(sweep, place, 2 * k < POINTS ? k : POINTS - k, 0);
        return {value.x, k == 0 ? SCALAR(0) : 2 * k < POINTS ? value.y : -value.y};
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        if (2 * (base + offset) < POINTS)
            End::put(sweep, place, base, offset, value);
    }
};

/* An even real line's spectrum and the transform of its pairs are tied at entries k and POINTS - k,
 * which one thread takes together. The table holds -i exp(-2 pi i k / LENGTH). */
[[maybe_unused]] constexpr int COUPLES = POINTS / 2 + 1;

template <bool backward>
INLINE void couple(const Arguments &sweep, unsigned k, Complex &low, Complex &high) {
    Complex twiddle = __ldg((const Complex *)sweep.tables.real_twiddles[backward] + k);
    if (backward)
        twiddle = conjugate(twiddle);
    if (backward && k == 0)
        low.y = high.y = 0;
    Complex sum = low + conjugate(high), turned = (low - conjugate(high)) * twiddle;
    low = sum + turned;
    high = conjugate(sum - turned);
}

template <class To>
INLINE void put_couple(const Arguments &sweep, const Place &place, unsigned k, Complex low,
                       Complex high) {
    couple<false>(sweep, k, low, high);
    To::put(sweep, place, k, 0, low * SCALAR(0.5));
    if (2 * k != POINTS)
        To::put(sweep, place, POINTS - k, 0, high * SCALAR(0.5));
}

template <class To> INLINE void put_half_spectrum(const Arguments &sweep) {
    Place place = find_place<To::across>(sweep);
    Complex low[ITERATIONS<COUPLES>], high[ITERATIONS<COUPLES>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_share<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            low[iteration] = slot(place, k);
            high[iteration] = slot(place, k ? POINTS - k : 0);
        }
    if (To::is_in_tile && MOVES_ENTRIES)
        line_barrier();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_share<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            put_couple<To>(sweep, place, k, low[iteration], high[iteration]);
        }
    if (To::is_in_tile)
        line_barrier();
}

template <class From> INLINE void get_half_spectrum(const Arguments &sweep) {
    Place place = find_place<From::across>(sweep);
    Complex low[ITERATIONS<COUPLES>], high[ITERATIONS<COUPLES>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_share<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            low[iteration] = From::get(sweep, place, k, 0);
            high[iteration] = From::get(sweep, place, POINTS - k, 0);
        }
    if (From::is_in_tile && MOVES_ENTRIES)
        line_barrier();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_share<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            couple<true>(sweep, k, low[iteration], high[iteration]);
            slot(place, POINTS - k) = high[iteration];
            slot(place, k) = low[iteration];
        }
    line_barrier();
}

/* No tile holds both entries of a long line's couple. So backward each is read twice, and forward
 * a last kernel takes a couple as its subline. */
template <class From> struct Uncoupled : From {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        unsigned entry = base + offset, k = min(entry, unsigned(POINTS) - entry);
        Complex low = From::get(sweep, place, k, 0), high = From::get(sweep, place, POINTS - k, 0);
        couple<true>(sweep, k, low, high);
        return k == entry ? low : high;
    }
};

template <class To> INLINE void put_long_couple(const Arguments &sweep) {
    Place place = find_place<true>(sweep);
    unsigned k = subline_of(place);
    put_couple<To>(sweep, place, k, Scratch<true>::get(sweep, place, k, 0),
                   Scratch<true>::get(sweep, place, k ? POINTS - k : 0, 0));
}

template <bool backward, class From, class To> INLINE void even_real_pass(const Arguments &sweep) {
    if constexpr (backward && IS_WHOLE) {
        get_half_spectrum<From>(sweep);
        transform<true, Exchanged<Tile>, Exchanged<To>>(sweep);
    } else if constexpr (backward) {
        transform<true, Exchanged<Uncoupled<From>>, Exchanged<To>>(sweep);
    } else if constexpr (IS_LAST && !IS_FIRST) {
        put_long_couple<To>(sweep);
    } else {
        transform<false, From, Tile>(sweep);
        if constexpr (IS_WHOLE)
            put_half_spectrum<To>(sweep);
    }
}

template <bool backward, class From, class To> INLINE void fourier_pass(const Arguments &sweep) {
    if constexpr (VARIANT == WF_EVEN_REAL_VARIANT)
        even_real_pass<backward, From, To>(sweep);
    else if constexpr (PAIRS_REALS && backward)
        OddReal<From>::template backward<To>(sweep, Table<true>::twiddles(sweep));
    else if constexpr (PAIRS_REALS)
        OddReal<From>::template forward<To>(sweep, Table<false>::twiddles(sweep));
    else if constexpr (backward)
        transform<true, Exchanged<Either<IS_REAL, Mirrored<From>, From>>, Exchanged<To>>(sweep);
    else
        transform<false, From, Either<IS_REAL, Mirrored<To>, To>>(sweep);
}
