/* The cosine, sine and Hartley kinds, as ends around a Fourier pass. The definitions are
 *
 *     FAMILY       the kind's number, with III as 2, or HARTLEY; 0 for a Fourier pass
 *     REALS        the length of a line
 *     IS_SINE, IS_THIRD, IS_ORTHOGONAL
 *
 * Kind I is the real transform of the line's even or odd extension. Kind II is that of the line's
 * even-odd permutation (Makhoul's method), with a twiddle of the spectrum, and kind III is its
 * transpose. Kind IV is a complex transform between two twiddles. But for kind I, a sine kind is
 * its cosine kind with every other sign of the samples changed, and the coefficients reversed. */
#include "arrays.cuh"

[[maybe_unused]] constexpr int HARTLEY = 5;
[[maybe_unused]] constexpr SCALAR ROOT_OF_TWO = SCALAR(1.4142135623730951);

template <Side side> constexpr unsigned HELD = side == SIGNAL ? HELD_IN : HELD_OUT;

template <Side side> INLINE bool is_kept(unsigned index) {
    return HELD<side> == REALS || index < HELD<side>;
}

INLINE SCALAR &scalar_in_tile(const Place &place, unsigned index) {
    return ((SCALAR *)&slot(place, index / 2))[index % 2];
}

/* These four hold lines of reals. Like ends, they say whether they touch the tile, and their way.
 */
template <Side side> struct SourceReals {
    static constexpr bool is_in_tile = READS_SHARED, has_way = true, across = FROM_ACROSS;
    static INLINE SCALAR load(const Arguments &sweep, const Place &place, unsigned index) {
        return is_kept<side>(index) ? SCALAR(read(source_of(sweep, place, index))) : SCALAR(0);
    }
    static INLINE Complex load_two(const Arguments &sweep, const Place &place, unsigned even) {
        if (!FROM_PAIRS || !is_kept<side>(even))
            return {load(sweep, place, even), load(sweep, place, even + 1)};
        Pair<FROM> pair = read((const Pair<FROM> *)source_of(sweep, place, even));
        return {SCALAR(pair.x), SCALAR(pair.y)};
    }
};

template <Side side> struct TargetReals {
    static constexpr bool is_in_tile = WRITES_SHARED, has_way = true, across = TO_ACROSS;
    static INLINE void store(const Arguments &sweep, const Place &place, unsigned index,
                             SCALAR value) {
        if (is_kept<side>(index))
            store_real(sweep, place, index, value * SCALAR(sweep.scale[HAS_POINTWISE]));
    }
    static INLINE void store_two(const Arguments &sweep, const Place &place, unsigned even,
                                 Complex values) {
        if (TO_PAIRS && is_kept<side>(even)) {
            store_pair(sweep, place, even, values * SCALAR(sweep.scale[HAS_POINTWISE]));
        } else {
            store(sweep, place, even, values.x);
            store(sweep, place, even + 1, values.y);
        }
    }
};

struct TileReals : Tile {
    static INLINE SCALAR load(const Arguments &, const Place &place, unsigned index) {
        return scalar_in_tile(place, index);
    }
    static INLINE void store(const Arguments &, const Place &place, unsigned index, SCALAR value) {
        scalar_in_tile(place, index) = value;
    }
};

INLINE Complex r2r_twiddle(const Arguments &sweep, int table, unsigned index) {
    return __ldg((const Complex *)sweep.tables.r2r_twiddles[table] + index);
}

/* The even-odd permutation has the even samples rising, and then the odd ones falling. */
INLINE unsigned unpermuted(unsigned member) {
    return 2 * member < REALS ? 2 * member : 2 * (REALS - 1 - member) + 1;
}

INLINE SCALAR with_sign(bool changes, SCALAR value) {
    return changes ? -value : value;
}

INLINE unsigned coefficient(unsigned k) {
    return IS_SINE ? REALS - 1 - k : k;
}

/* The samples of every kind but IV, as the real sequence that is transformed. */
template <class Reals> struct Sequence : Reals {
    static INLINE SCALAR member(const Arguments &sweep, const Place &place, unsigned m) {
        if (FAMILY == HARTLEY)
            return Reals::load(sweep, place, m);
        if (FAMILY == 2)
            return with_sign(IS_SINE && 2 * m >= REALS, Reals::load(sweep, place, unpermuted(m)));
        unsigned mirrored = m <= POINTS ? m : LENGTH - m;
        bool is_endpoint = mirrored == 0 || mirrored == POINTS;
        if (IS_SINE)
            return is_endpoint ? SCALAR(0)
                               : with_sign(m > POINTS, Reals::load(sweep, place, mirrored - 1));
        SCALAR value = Reals::load(sweep, place, mirrored);
        return IS_ORTHOGONAL && is_endpoint ? value * ROOT_OF_TWO : value;
    }
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        unsigned entry = base + offset;
        if (VARIANT == WF_ODD_REAL_VARIANT)
            return {member(sweep, place, entry), 0};
        return {member(sweep, place, 2 * entry), member(sweep, place, 2 * entry + 1)};
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        constexpr unsigned members = VARIANT == WF_ODD_REAL_VARIANT ? 1 : 2;
#pragma unroll
        for (unsigned i = 0; i < members; i++) {
            unsigned m = members * (base + offset) + i;
            Reals::store(sweep, place, unpermuted(m),
                         with_sign(IS_SINE && 2 * m >= REALS, i ? value.y : value.x));
        }
    }
};

/* The coefficients of kind I, from that sequence's half spectrum. */
template <class Reals> struct PlainSpectrum : Reals {
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned k = base + offset;
        bool is_endpoint = k == 0 || k == POINTS;
        if (!IS_SINE)
            Reals::store(sweep, place, k,
                         IS_ORTHOGONAL && is_endpoint ? value.x * (ROOT_OF_TWO / 2) : value.x);
        else if (!is_endpoint)
            Reals::store(sweep, place, k - 1, -value.y);
    }
};

/* Those of the Hartley kind. */
template <class Reals> struct HartleySpectrum : Reals {
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned k = base + offset;
        Reals::store(sweep, place, k, value.x - value.y);
        if (k > 0 && 2 * k < REALS)
            Reals::store(sweep, place, REALS - k, value.x + value.y);
    }
};

/* Those of kinds II and III. Twiddle 0 is exp(-2 pi i k / (4 REALS)). */
template <class Reals> struct TwiddledSpectrum : Reals {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        unsigned k = base + offset;
        SCALAR low = Reals::load(sweep, place, coefficient(k));
        SCALAR high = Reals::load(sweep, place, coefficient(k ? REALS - k : 0));
        Complex both = {IS_ORTHOGONAL && k == 0 ? low * ROOT_OF_TWO : low, k ? high : SCALAR(0)};
        return conjugate(both * r2r_twiddle(sweep, 0, k));
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned k = base + offset;
        value =
            value * r2r_twiddle(sweep, 0, k) * (IS_ORTHOGONAL && k == 0 ? ROOT_OF_TWO : SCALAR(2));
        Reals::store(sweep, place, coefficient(k), value.x);
        if (k > 0 && 2 * k < REALS)
            Reals::store(sweep, place, coefficient(REALS - k), -value.y);
    }
};

/* Both ends of kind IV. An even length pairs each even element with the odd one opposite. */
template <class Reals> struct Twiddled : Reals {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        unsigned entry = base + offset;
        if (REALS % 2)
            return r2r_twiddle(sweep, 1, entry) *
                   with_sign(!IS_SINE && 2 * entry >= REALS,
                             Reals::load(sweep, place, unpermuted(entry)));
        return r2r_twiddle(sweep, 1, entry) *
               Complex{Reals::load(sweep, place, 2 * entry),
                       with_sign(IS_SINE, Reals::load(sweep, place, REALS - 1 - 2 * entry))};
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned entry = base + offset;
        value = value * r2r_twiddle(sweep, 0, entry) * SCALAR(2);
        Reals::store(sweep, place, coefficient(REALS % 2 ? entry : 2 * entry), value.x);
        if (REALS % 2 == 0)
            Reals::store(sweep, place, coefficient(REALS - 1 - 2 * entry), -value.y);
    }
};

/* Lines of an even length move between an array and the tile in order, so that a warp's accesses
 * fill their sectors. In the tile they are as they were, or permuted. */
template <bool permutes, class From> INLINE void load_tile(const Arguments &sweep) {
    Place place = find_place<false>(sweep);
    Complex x[ITERATIONS<POINTS>];
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<POINTS>; iteration++)
        if (has_share<POINTS>(place, iteration))
            x[iteration] =
                From::load_two(sweep, place, 2 * (place.thread + iteration * LINE_THREADS));
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<POINTS>; iteration++)
        if (has_share<POINTS>(place, iteration)) {
            unsigned m = place.thread + iteration * LINE_THREADS;
            if (permutes) {
                scalar_in_tile(place, m) = x[iteration].x;
                scalar_in_tile(place, REALS - 1 - m) = with_sign(IS_SINE, x[iteration].y);
            } else {
                slot(place, m) = x[iteration];
            }
        }
    line_barrier();
}

template <bool permutes, class To> INLINE void store_tile(const Arguments &sweep) {
    Place place = find_place<false>(sweep);
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS<POINTS>; iteration++)
        if (has_share<POINTS>(place, iteration)) {
            unsigned m = place.thread + iteration * LINE_THREADS;
            To::store_two(sweep, place, 2 * m,
                          permutes
                              ? Complex{scalar_in_tile(place, m),
                                        with_sign(IS_SINE, scalar_in_tile(place, REALS - 1 - m))}
                              : slot(place, m));
        }
}

template <class Reals>
constexpr bool GOES_BY_TILE =
    IS_WHOLE &&VARIANT == WF_EVEN_REAL_VARIANT && !Reals::is_in_tile && !Reals::across;

template <bool third, class From, class To> INLINE void even_odd_pass(const Arguments &sweep) {
    constexpr bool loads = GOES_BY_TILE<From>, stores = GOES_BY_TILE<To>;
    if constexpr (loads)
        load_tile<!third, From>(sweep);
    if constexpr (third)
        fourier_pass<true, TwiddledSpectrum<Either<loads, TileReals, From>>,
                     Either<stores, Tile, Sequence<To>>>(sweep);
    else
        fourier_pass<false, Either<loads, Tile, Sequence<From>>,
                     TwiddledSpectrum<Either<stores, TileReals, To>>>(sweep);
    if constexpr (stores)
        store_tile<third, To>(sweep);
}

template <bool backward, class From, class To> INLINE void r2r_pass(const Arguments &sweep) {
    if constexpr (FAMILY == 1)
        fourier_pass<false, Sequence<From>, PlainSpectrum<To>>(sweep);
    else if constexpr (FAMILY == HARTLEY)
        fourier_pass<false, Sequence<From>, HartleySpectrum<To>>(sweep);
    else if constexpr (FAMILY == 2)
        even_odd_pass<backward != IS_THIRD, From, To>(sweep);
    else
        fourier_pass<false, Twiddled<From>, Twiddled<To>>(sweep);
}
