/* The forward complex transform of a line, or one kernel's share of its stages.
 *
 * Consecutive stages tie only the entries of a subline together, which lie SUBLINES apart. So a
 * line that is too long for a tile goes through several kernels, with the scratch area between
 * them, and meets the same arithmetic as it would in one. The definitions are
 *
 *     IS_FIRST, IS_LAST   whether this kernel reads the pass's source, and writes its target
 *     IS_TURNED           between two kernels, the second one's sublines are contiguous, so that it
 *                         can transpose them into a target whose lines lie side by side */
#include "convolution.cuh"

[[maybe_unused]] constexpr bool IS_WHOLE = IS_FIRST && IS_LAST;

template <class Scalar, int memory, unsigned step>
INLINE Scalar *address_in(const wf_sweep_array &array, const Place &place, unsigned element);

/* The entries of whole lines between two kernels. Two parts alternate, scalar by scalar. */
template <bool lies_across> struct Scratch {
    static constexpr bool is_in_tile = false, has_way = true, across = lies_across;
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        const SCALAR *at =
            address_in<const SCALAR, FROM_MEMORY, FROM_STEP>(sweep.from, place, base + offset);
        if (FROM_MEMORY == WF_L2_MEMORY)
            return __ldcg((const Complex *)at);
        return PARTS == 1 ? *(const Complex *)at : Complex{at[0], at[PARTS]};
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        SCALAR *at = address_in<SCALAR, TO_MEMORY, TO_STEP>(sweep.to[0], place, base + offset);
        if (place.exists && PARTS == 1) {
            *(Complex *)at = value;
        } else if (place.exists) {
            at[0] = value.x;
            at[PARTS] = value.y;
        }
    }
};

/* A subline of an end's line. A kernel that filters begins a new transform. */
template <class End> struct Subline : End {
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        if (IS_TURNED && IS_LAST)
            return End::get(sweep, place, subline_of(place) * SPAN + base, offset);
        return End::get(sweep, place, in_whole_line(place, base), offset * SUBLINES);
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        constexpr bool filters = FORWARD_RADICES != 0 && BACKWARD_RADICES != 0 && !HAS_WHOLE_CYCLE;
        constexpr unsigned apart = IS_TURNED ? SUBLINES : filters ? 1 : EARLIER;
        unsigned subline = subline_of(place), k = apart == SUBLINES ? subline : subline % apart;
        End::put(sweep, place, (subline - k) * SPAN + k + base * apart, offset * apart, value);
    }
};

template <class From, class To, Radices radices = RADICES>
INLINE void run_radices(const Arguments &sweep, const Complex *twiddles) {
    using Plain = Stages<SPAN, 1, EARLIER>;
    constexpr int first = radices & 0xff;
    if constexpr (PRIME_PAIRS == 0) {
        Plain::run<radices, From, To>(sweep, twiddles);
    } else if constexpr (radices == first) {
        PrimeStage<SPAN, first>::template run<From, To>(sweep);
    } else {
        PrimeStage<SPAN, first>::template run<From, Tile>(sweep);
        line_barrier();
        Plain::run<(radices >> 8), Tile, To, first>(sweep, twiddles);
    }
}

/* What is put in the tile can be read on return. `copy` picks one of the two equal tables. */
template <int copy, class Source, class Target> INLINE void transform(const Arguments &sweep) {
    using From = Subline<Either<IS_FIRST, Source, Scratch<FROM_ACROSS>>>;
    using To = Subline<Either<IS_LAST, Target, Scratch<TO_ACROSS>>>;
    constexpr bool convolves = FORWARD_RADICES != 0 || BACKWARD_RADICES != 0;
    if constexpr (RADICES != 0)
        run_radices<From, Either<convolves, Tile, To>>(sweep, Table<copy>::twiddles(sweep));
    if (RADICES != 0 && convolves)
        line_barrier();
    if constexpr (convolves)
        convolve<Table<copy>, Either<RADICES != 0, Tile, From>, To>(sweep);
    if (To::is_in_tile)
        line_barrier();
}
