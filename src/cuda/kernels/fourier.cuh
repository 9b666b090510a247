/* A Fourier transform of complex or real lines, in either direction, between two ends. VARIANT is a
 * wf_line_variant.
 *
 * An entry is two scalars of a whole line, dropped modes and zeros included: a complex element, two
 * neighbouring reals of an even length, or one real and a zero. */
#include "stages.cuh"

[[maybe_unused]] constexpr bool IS_REAL = VARIANT != WF_COMPLEX_VARIANT;
[[maybe_unused]] constexpr unsigned LENGTH = VARIANT == WF_EVEN_REAL_VARIANT ? 2 * POINTS : POINTS;

/* Whether an end in the tile may keep an entry elsewhere than in its slot. */
[[maybe_unused]] constexpr bool MOVES_ENTRIES = FAMILY != 0;

/* The backward transform is the forward one with the real and imaginary parts exchanged. */
template <class End> struct Exchanged : End {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        Complex value = End::get(sweep, place, base, offset);
        return {value.y, value.x};
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        End::put(sweep, place, base, offset, {value.y, value.x});
    }
};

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

INLINE void couple(Complex &low, Complex &high, Complex twiddle) {
    Complex sum = low + conjugate(high), turned = (low - conjugate(high)) * twiddle;
    low = sum + turned;
    high = conjugate(sum - turned);
}

template <class To> INLINE void put_half_spectrum(const Arguments &sweep) {
    Place place = find_place<To::across>(sweep);
    Complex low[ITERATIONS<COUPLES>], high[ITERATIONS<COUPLES>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_pointwise<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            low[iteration] = slot(place, k);
            high[iteration] = slot(place, k ? POINTS - k : 0);
        }
    if (To::is_in_tile && MOVES_ENTRIES)
        __syncthreads();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_pointwise<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            couple(low[iteration], high[iteration],
                   __ldg((const Complex *)sweep.tables.real_twiddles[0] + k));
            To::put(sweep, place, k, 0, low[iteration] * SCALAR(0.5));
            if (2 * k != POINTS)
                To::put(sweep, place, POINTS - k, 0, high[iteration] * SCALAR(0.5));
        }
    if (To::is_in_tile)
        __syncthreads();
}

template <class From> INLINE void get_half_spectrum(const Arguments &sweep) {
    Place place = find_place<From::across>(sweep);
    Complex low[ITERATIONS<COUPLES>], high[ITERATIONS<COUPLES>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_pointwise<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            low[iteration] = From::get(sweep, place, k, 0);
            high[iteration] = From::get(sweep, place, POINTS - k, 0);
        }
    if (From::is_in_tile && MOVES_ENTRIES)
        __syncthreads();
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<COUPLES>; iteration++)
        if (has_pointwise<COUPLES>(place, iteration)) {
            unsigned k = place.thread + iteration * LINE_THREADS;
            if (k == 0)
                low[iteration].y = high[iteration].y = 0;
            couple(low[iteration], high[iteration],
                   conjugate(__ldg((const Complex *)sweep.tables.real_twiddles[1] + k)));
            slot(place, POINTS - k) = high[iteration];
            slot(place, k) = low[iteration];
        }
    __syncthreads();
}

template <bool backward, class From, class To> INLINE void fourier_pass(const Arguments &sweep) {
    const Complex *twiddles = (const Complex *)sweep.tables.twiddles[backward];
    if constexpr (VARIANT == WF_EVEN_REAL_VARIANT && backward) {
        get_half_spectrum<From>(sweep);
        transform<Exchanged<Tile>, Exchanged<To>>(sweep, twiddles);
    } else if constexpr (VARIANT == WF_EVEN_REAL_VARIANT) {
        transform<From, Tile>(sweep, twiddles);
        put_half_spectrum<To>(sweep);
    } else if constexpr (backward) {
        using Whole = Either<IS_REAL, Mirrored<From>, From>;
        transform<Exchanged<Whole>, Exchanged<To>>(sweep, twiddles);
    } else {
        transform<From, Either<IS_REAL, Mirrored<To>, To>>(sweep, twiddles);
    }
}
