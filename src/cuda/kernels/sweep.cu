/* A whole sweep along one axis: a block loads a tile of lines, transforms it, and stores it to the
 * pieces. Beside those of stages.cuh, the definitions are
 *
 *     SCALAR, FROM, TO    float or double: of the work, the source and the pieces
 *     FORM                a wf_line_form
 *     BACKWARD, TURNS     the direction, and whether a product and the other direction follow
 *     HELD_IN, HELD_OUT   the elements that a line holds on each side
 *     MODES               as in wf_pass
 *     BEFORE, AFTER       the terms in a row of the line maps
 *     FROM_ACROSS, TO_ACROSS, FACTOR_ACROSS  whether the lines lie side by side in that array
 *     FROM_PAIRS, TO_PAIRS                   whether an entry there is one aligned access
 *     SEGMENTS            into which a line is cut at most, a power of two
 *     BLOCKS              that should fit a multiprocessor
 *
 * An entry is two scalars of a whole line, dropped modes and zeros included: a complex element, two
 * neighbouring reals of an even length, or one real and a zero. Only the last four rows depend on
 * the layout, and they change no arithmetic. */
#include "stages.cuh"

enum Side { SIGNAL, SPECTRUM };

[[maybe_unused]] constexpr bool IS_REAL = FORM != WF_COMPLEX_FORM;
[[maybe_unused]] constexpr unsigned LENGTH = FORM == WF_EVEN_REAL_FORM ? 2 * POINTS : POINTS;

/* Where an entry is held, as its first element; or -1. */
template <Side side> INLINE int held(unsigned entry) {
    if (side == SIGNAL) {
        unsigned element = FORM == WF_EVEN_REAL_FORM ? 2 * entry : entry;
        return HELD_IN == LENGTH || element < HELD_IN ? int(element) : -1;
    }
    if (!MODES || int(2 * entry) < MODES)
        return entry;
    return !IS_REAL && int(2 * (LENGTH - entry)) < MODES ? int(entry - LENGTH + MODES) : -1;
}

template <Side side> INLINE bool is_held(unsigned entry) {
    return (side == SIGNAL ? HELD_IN == LENGTH : !MODES) || held<side>(entry) >= 0;
}

/* Whether the real after an entry's first is held too. */
INLINE bool has_second(int element) {
    return FORM == WF_EVEN_REAL_FORM && (HELD_IN % 2 == 0 || element + 1 < HELD_IN);
}

template <class Scalar>
INLINE Scalar *address(const wf_sweep_array &array, const Place &place, unsigned element) {
    Scalar *line = (Scalar *)array.first;
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++)
        line += place.index[loop] * array.stride[loop];
    return line + element * array.step;
}

/* Where an element of the result goes; NULL if that is left to another launch. */
INLINE TO *target_of(const Arguments &sweep, const Place &place, unsigned element) {
    if (SEGMENTS == 1)
        return address<TO>(sweep.to[0], place, element);
    unsigned segment = 0;
#pragma unroll
    for (unsigned half = SEGMENTS / 2; half > 0; half /= 2)
        segment += element >= sweep.start[segment + half] ? half : 0;
    bool is_mine = element >= sweep.start[0] && element < sweep.end;
    return is_mine ? address<TO>(sweep.to[segment], place, element - sweep.start[segment])
                   : nullptr;
}

INLINE void store_real(const Arguments &sweep, const Place &place, unsigned element, SCALAR value) {
    TO *at = target_of(sweep, place, element);
    if (place.exists && (SEGMENTS == 1 || at))
        *at = TO(value);
}

INLINE void store_pair(const Arguments &sweep, const Place &place, unsigned element,
                       Complex value) {
    TO *at = target_of(sweep, place, element);
    if (!place.exists || (SEGMENTS > 1 && !at))
        return;
    if (TO_PAIRS) {
        *(Pair<TO> *)at = {TO(value.x), TO(value.y)};
    } else {
        at[0] = TO(value.x);
        at[1] = TO(value.y);
    }
}

template <Side side> struct Source {
    static constexpr bool is_in_tile = false, has_way = true, across = FROM_ACROSS;
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        if (!is_held<side>(base + offset))
            return {0, 0};
        int element = held<side>(base + offset);
        const FROM *at = address<const FROM>(sweep.from, place, element);
        if (FROM_PAIRS) {
            Pair<FROM> pair = *(const Pair<FROM> *)at;
            return {SCALAR(pair.x), SCALAR(pair.y)};
        }
        if (side == SPECTRUM || !IS_REAL)
            return {SCALAR(at[0]), SCALAR(at[1])};
        return {SCALAR(at[0]), has_second(element) ? SCALAR(at[sweep.from.step]) : SCALAR(0)};
    }
};

template <Side side> struct Target {
    static constexpr bool is_in_tile = false, has_way = true, across = TO_ACROSS;
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned entry = base + offset;
        /* An even number of modes holds a zero between the two signs. */
        bool is_gap = side == SPECTRUM && MODES && 2 * entry == MODES;
        if (!is_held<side>(entry) && !is_gap)
            return;
        int element = is_gap ? int(entry) : held<side>(entry);
        value = is_gap ? Complex{0, 0} : value * SCALAR(sweep.scale[TURNS]);
        if (side == SPECTRUM || !IS_REAL || TO_PAIRS) {
            store_pair(sweep, place, element, value);
        } else {
            store_real(sweep, place, element, value.x);
            if (has_second(element))
                store_real(sweep, place, element + 1, value.y);
        }
    }
};

/* Leaves in the tile what a store, a multiplication and a load would. It has no branches, so that a
 * thread's reads of the factor overlap. */
template <Side side> struct Product {
    static constexpr bool is_in_tile = true, has_way = true, across = FACTOR_ACROSS;
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        bool is_kept = is_held<side>(base + offset);
        int element = is_kept ? held<side>(base + offset) : 0;
        const SCALAR *at = address<const SCALAR>(sweep.factor, place, element);
        value = value * SCALAR(sweep.scale[0]);
        if (side == SIGNAL && IS_REAL) {
            bool is_pair = has_second(element);
            SCALAR second = __ldg(at + (is_pair ? sweep.factor.step : 0));
            value = {value.x * __ldg(at), is_pair ? value.y * second : SCALAR(0)};
        } else {
            Complex factor = {__ldg(at), __ldg(at + sweep.has_complex_factor)};
            Complex by_real = value * factor.x, by_complex = value * factor;
            value = sweep.has_complex_factor ? by_complex : by_real;
        }
        slot(place, base, offset) = is_kept ? value : Complex{0, 0};
    }
};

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
#pragma unroll
    for (int round = 0; round < ROUNDS<COUPLES>; round++)
        if (has_turn<COUPLES>(place, round)) {
            unsigned k = place.thread + round * LINE_THREADS;
            Complex low = slot(place, k), high = slot(place, k ? POINTS - k : 0);
            couple(low, high, __ldg((const Complex *)sweep.real_twiddles[0] + k));
            To::put(sweep, place, k, 0, low * SCALAR(0.5));
            if (2 * k != POINTS)
                To::put(sweep, place, POINTS - k, 0, high * SCALAR(0.5));
        }
    if (To::is_in_tile)
        __syncthreads();
}

template <class From> INLINE void get_half_spectrum(const Arguments &sweep) {
    Place place = find_place<From::across>(sweep);
    Complex low[ROUNDS<COUPLES>], high[ROUNDS<COUPLES>];
#pragma unroll
    for (int round = 0; round < ROUNDS<COUPLES>; round++)
        if (has_turn<COUPLES>(place, round)) {
            unsigned k = place.thread + round * LINE_THREADS;
            low[round] = From::get(sweep, place, k, 0);
            high[round] = From::get(sweep, place, POINTS - k, 0);
        }
#pragma unroll
    for (int round = 0; round < ROUNDS<COUPLES>; round++)
        if (has_turn<COUPLES>(place, round)) {
            unsigned k = place.thread + round * LINE_THREADS;
            if (k == 0)
                low[round].y = high[round].y = 0;
            couple(low[round], high[round],
                   conjugate(__ldg((const Complex *)sweep.real_twiddles[1] + k)));
            slot(place, POINTS - k) = high[round];
            slot(place, k) = low[round];
        }
    __syncthreads();
}

template <bool backward, class From, class To> INLINE void fourier_pass(const Arguments &sweep) {
    const Complex *twiddles = (const Complex *)sweep.twiddles[backward];
    if constexpr (FORM == WF_EVEN_REAL_FORM && backward) {
        get_half_spectrum<From>(sweep);
        transform<Exchanged<Tile>, Exchanged<To>>(sweep, twiddles);
    } else if constexpr (FORM == WF_EVEN_REAL_FORM) {
        transform<From, Tile>(sweep, twiddles);
        put_half_spectrum<To>(sweep);
    } else if constexpr (backward) {
        using Whole = typename Choice<IS_REAL, Mirrored<From>, From>::Type;
        transform<Exchanged<Whole>, Exchanged<To>>(sweep, twiddles);
    } else {
        transform<From, typename Choice<IS_REAL, Mirrored<To>, To>::Type>(sweep, twiddles);
    }
}

INLINE SCALAR &scalar_in_tile(const Place &place, unsigned index) {
    return ((SCALAR *)&slot(place, index / 2))[index % 2];
}

template <class Type, int terms> struct alignas(terms * sizeof(Type)) Row { Type term[terms]; };

/* One row of a line map, applied to the line in the tile. */
template <int terms>
INLINE SCALAR apply(const wf_sweep_map &map, const Place &place, unsigned row) {
    Row<int, terms> columns = ((const Row<int, terms> *)map.column)[row];
    Row<SCALAR, terms> factors = ((const Row<SCALAR, terms> *)map.factor)[row];
    SCALAR sum = 0;
#pragma unroll
    for (int t = 0; t < terms; t++) {
        int column = columns.term[t];
        sum = fma(factors.term[t], column < 0 ? SCALAR(0) : scalar_in_tile(place, column), sum);
    }
    return sum;
}

struct MappedTile : Tile {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        return {apply<BEFORE>(sweep.before, place, 2 * (base + offset)),
                apply<BEFORE>(sweep.before, place, 2 * (base + offset) + 1)};
    }
};

/* A cosine or sine kind, on real lines of `loaded` and then `stored` elements. */
template <int loaded, int stored> INLINE void mapped_pass(const Arguments &sweep) {
    Place place = find_place<FROM_ACROSS>(sweep);
    SCALAR x[ROUNDS<loaded>];
#pragma unroll
    for (int round = 0; round < ROUNDS<loaded>; round++)
        if (has_turn<loaded>(place, round))
            x[round] = *address<const FROM>(sweep.from, place, place.thread + round * LINE_THREADS);
#pragma unroll
    for (int round = 0; round < ROUNDS<loaded>; round++)
        if (has_turn<loaded>(place, round))
            scalar_in_tile(place, place.thread + round * LINE_THREADS) = x[round];
    __syncthreads();
    transform<MappedTile, Tile>(sweep, (const Complex *)sweep.twiddles[0]);
    place = find_place<TO_ACROSS>(sweep);
#pragma unroll 4
    for (unsigned element = place.thread; element < stored; element += LINE_THREADS)
        store_real(sweep, place, element,
                   apply<AFTER>(sweep.after, place, element) * SCALAR(sweep.scale[0]));
}

/* A template, so that only the form at hand is compiled. */
template <bool backward> INLINE void run(const Arguments &sweep) {
    constexpr Side near = backward ? SPECTRUM : SIGNAL, far = backward ? SIGNAL : SPECTRUM;
    if constexpr (FORM == WF_MAPPED_FORM) {
        mapped_pass<(backward ? HELD_OUT : HELD_IN), (backward ? HELD_IN : HELD_OUT)>(sweep);
    } else if constexpr (TURNS) {
        fourier_pass<backward, Source<near>, Product<far>>(sweep);
        fourier_pass<!backward, Tile, Target<near>>(sweep);
    } else {
        fourier_pass<backward, Source<near>, Target<far>>(sweep);
    }
}

constexpr int BLOCK_THREADS = LINES * LINE_THREADS;

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS)
    wf_kernel(const Arguments sweep) {
    run<BACKWARD>(sweep);
}
