/* The ends of a Fourier pass that lie in arrays: the source and the pieces.
 * Zero fill and truncation are index arithmetic. The definitions are
 *
 *     FROM, TO            float or double: of the source and the pieces
 *     HELD_IN, HELD_OUT   the elements that a line holds on each side
 *     MODES, INTERLEAVES  as in wf_pass
 *     TWIDDLES            whether a twiddle precedes the pass
 *     FROM_ACROSS, TO_ACROSS, FACTOR_ACROSS  whether the lines lie side by side in that array
 *     FROM_PAIRS, TO_PAIRS                   whether an entry there is one aligned access
 *     FROM_ROWS, TO_ROWS                     whether a table tells where a line's elements are
 *     FROM_STEP, TO_STEP                     the array's step, or 0 if only a launch tells it
 *     SEGMENTS            into which a line is cut at most, a power of two
 *
 * The last five rows depend on the layout, and change no arithmetic. */
#include "fourier.cuh"

enum Side { SIGNAL, SPECTRUM };

/* Where an entry is held, as its first element; or -1. */
template <Side side> INLINE int held(unsigned entry) {
    if (side == SIGNAL) {
        unsigned element = VARIANT == WF_EVEN_REAL_VARIANT ? 2 * entry : entry;
        return HELD_IN == LENGTH || element < HELD_IN ? int(element) : -1;
    }
    if (INTERLEAVES)
        return min(2 * entry, 2 * (LENGTH - entry) - 1);
    if (!MODES || int(2 * entry) < MODES)
        return entry;
    return !IS_REAL && int(2 * (LENGTH - entry)) < MODES ? int(entry - LENGTH + MODES) : -1;
}

template <Side side> INLINE bool is_held(unsigned entry) {
    return (side == SIGNAL ? HELD_IN == LENGTH : !MODES) || held<side>(entry) >= 0;
}

/* Whether the real after an entry's first is held too. */
INLINE bool has_second(int element) {
    return VARIANT == WF_EVEN_REAL_VARIANT && (HELD_IN % 2 == 0 || element + 1 < HELD_IN);
}

template <class Scalar>
INLINE Scalar *address(const wf_sweep_array &array, const Place &place, unsigned element) {
    Scalar *line = (Scalar *)array.first;
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++)
        line += place.index[loop] * array.stride[loop];
    return (Scalar *)((char *)line + Wide(element) * INDEX(array.step * sizeof(Scalar)));
}

template <class Scalar>
INLINE Scalar *address_by_table(const wf_sweep_array &array, const wf_sweep_rows &rows,
                                const Place &place, unsigned element) {
    long long offset = __ldg(rows.offsets + element);
    char *line = (char *)address<Scalar>(array, place, 0);
    return (Scalar *)(line + offset + (offset & 1 ? rows.gap - 1 : 0));
}

template <class Scalar> INLINE Scalar *address_in_plane(const Place &place, unsigned element) {
    unsigned line = min(place.line, unsigned(LINES - 1));
    return (Scalar *)tile + line / PLANE_LINES * PLANE_STRIDE +
           line % PLANE_LINES / PARTS * LINE_STRIDE + line % PARTS + element * ELEMENT_STRIDE;
}

/* Of an end that is one array. A step that is known becomes part of the instructions. */
template <class Scalar, int memory, unsigned step>
INLINE Scalar *address_in(const wf_sweep_array &array, const Place &place, unsigned element) {
    if (memory == WF_SHARED_MEMORY)
        return address_in_plane<Scalar>(place, element);
    char *at = (char *)address<Scalar>(array, place, step ? 0 : element);
    return (Scalar *)(memory == WF_L2_MEMORY ? at + place.shift : at) + Wide(element) * step;
}

/* The lines of the first pass are the columns of the second. */
INLINE TO *address_or_aside(const Arguments &sweep, const Place &place, unsigned element) {
    bool is_aside = place.index[0] == INDEX(sweep.count[0] - 1);
    TO *usual = address<TO>(sweep.to[0], place, 0), *aside = address<TO>(sweep.from, place, 0);
    INDEX step = INDEX((is_aside ? sweep.from.step : sweep.to[0].step) * sizeof(TO));
    return (TO *)((char *)(is_aside ? aside : usual) + Wide(element) * step);
}

/* The scalars in an element of the source, and of the result. */
[[maybe_unused]] constexpr unsigned FROM_WIDTH = IS_REAL && !BACKWARD ? 1 : 2,
                                    TO_WIDTH = IS_REAL && BACKWARD ? 1 : 2;

INLINE const FROM *source_of(const Arguments &sweep, const Place &place, unsigned element) {
    if (FROM_COALESCES)
        return (FROM *)(tile + min(place.line, unsigned(LINES - 1)) * PITCH) + element * FROM_WIDTH;
    if (FROM_ASIDE && element == HELD_OUT - 1)
        return address<const FROM>(sweep.factor, place, HELD_OUT - 1);
    return FROM_ROWS ? address_by_table<const FROM>(sweep.from, sweep.from_rows, place, element)
                     : address_in<const FROM, FROM_MEMORY, FROM_STEP>(sweep.from, place, element);
}

template <bool is_in_tile = FROM_COALESCES, class Value> INLINE Value read(const Value *source) {
    if (is_in_tile)
        return *source;
    if (FROM_MEMORY == WF_L2_MEMORY)
        return __ldcg(source);
    return FROM_MEMORY == WF_STREAMED_MEMORY ? __ldcs(source) : *source;
}

template <bool is_in_tile = TO_COALESCES, class Value>
INLINE void write(Value *target, Value value) {
    if (!is_in_tile && TO_MEMORY == WF_STREAMED_MEMORY)
        __stcs(target, value);
    else
        *target = value;
}

/* Where an element of the result goes; NULL if that is left to another launch. */
INLINE TO *target_of(const Arguments &sweep, const Place &place, unsigned element) {
    if (TO_COALESCES)
        return (TO *)(tile + place.line * PITCH) + element * TO_WIDTH;
    if (TO_ASIDE)
        return address_or_aside(sweep, place, element);
    if (TO_ROWS)
        return address_by_table<TO>(sweep.to[0], sweep.to_rows, place, element);
    if (SEGMENTS == 1)
        return address_in<TO, TO_MEMORY, TO_STEP>(sweep.to[0], place, element);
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
        write(at, TO(value));
}

INLINE void store_pair(const Arguments &sweep, const Place &place, unsigned element,
                       Complex value) {
    TO *at = target_of(sweep, place, element);
    if (!place.exists || (SEGMENTS > 1 && !at))
        return;
    if (TO_PAIRS) {
        write((Pair<TO> *)at, {TO(value.x), TO(value.y)});
    } else {
        write(at, TO(value.x));
        write(at + 1, TO(value.y));
    }
}

INLINE Complex with_any_twiddle(const Arguments &sweep, const Place &place, unsigned element,
                                Complex value) {
    if (!TWIDDLES)
        return value;
    long long line = sweep.first_twiddled;
#pragma unroll
    for (int loop = 0; loop < LOOPS; loop++)
        line += place.index[loop] * sweep.factor.stride[loop];
    return twiddled(value, sweep.tables.four_step, line, element);
}

template <Side side> struct Source {
    static constexpr bool is_in_tile = READS_SHARED, has_way = true, across = FROM_ACROSS;
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        if (!is_held<side>(base + offset))
            return {0, 0};
        int element = held<side>(base + offset);
        const FROM *at = source_of(sweep, place, element);
        if (FROM_PAIRS) {
            Pair<FROM> pair = read((const Pair<FROM> *)at);
            return with_any_twiddle(sweep, place, element, {SCALAR(pair.x), SCALAR(pair.y)});
        }
        SCALAR first = read(at);
        if (side == SPECTRUM || !IS_REAL)
            return with_any_twiddle(sweep, place, element, {first, SCALAR(read(at + 1))});
        return {first, has_second(element) ? SCALAR(read(source_of(sweep, place, element + 1)))
                                           : SCALAR(0)};
    }
};

template <Side side> struct Target {
    static constexpr bool is_in_tile = WRITES_SHARED, has_way = true, across = TO_ACROSS;
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        unsigned entry = base + offset;
        /* An even number of modes holds a zero between the two signs. */
        bool is_gap = side == SPECTRUM && MODES && 2 * entry == MODES;
        if (!is_held<side>(entry) && !is_gap)
            return;
        int element = is_gap ? int(entry) : held<side>(entry);
        value = is_gap ? Complex{0, 0} : value * SCALAR(sweep.scale[HAS_POINTWISE]);
        if (side == SPECTRUM || !IS_REAL || TO_PAIRS) {
            store_pair(sweep, place, element, value);
        } else {
            store_real(sweep, place, element, value.x);
            if (has_second(element))
                store_real(sweep, place, element + 1, value.y);
        }
    }
};
