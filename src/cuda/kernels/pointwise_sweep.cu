/* A pass, a pointwise step and the pass's inverse. A block holds the same few lines of every field
 * in shared memory. Its threads transform a few fields at a time, in turns: each in the tile's
 * first LINES lines, from where a turn's results go to their fields' own lines. Beside those of the
 * headers, the definitions are
 *
 *     BACKWARD       the first pass's direction
 *     TOGETHER       the fields of one turn
 *     FACTOR_ACROSS  whether lines lie side by side in the box on the step's side
 *     BLOCKS         that should fit a multiprocessor
 *
 * An operator's last loop goes over the fields. The factor's strides count packed indices. */
#include "block.cuh"
#include "point.cuh"

namespace pass {

/* A tile has too few lines of a field to go across them without bank conflicts. */
constexpr bool KEEPS_LINES =
    !FROM_ACROSS && !TO_ACROSS && !FACTOR_ACROSS && LINE_THREADS * PARTS * sizeof(Complex) >= 128;

#include "r2r.cuh"

struct PointwiseArguments : wf_point_arguments, Arguments {};

constexpr Side NEAR_SIDE = BACKWARD ? SPECTRUM : SIGNAL, FAR_SIDE = BACKWARD ? SIGNAL : SPECTRUM;
constexpr int FIELD_LINES = LINES / TOGETHER, LINE_LOOPS = LOOPS - IS_OPERATOR;

/* The place in the arrays of a line of the tile, in some turn over so many fields. */
INLINE Place in_arrays(const Arguments &sweep, Place place, int turn, unsigned fields) {
    unsigned field = turn * TOGETHER + (TOGETHER > 1 ? place.line / FIELD_LINES : 0);
    unsigned block = sweep.first_block ? sweep.first_block - blockIdx.x : blockIdx.x;
    INDEX rest = INDEX(block) * FIELD_LINES + place.line % FIELD_LINES;
    place.exists = rest < INDEX(sweep.lines) && (fields % TOGETHER == 0 || field < fields);
    rest = rest < INDEX(sweep.lines) ? rest : INDEX(sweep.lines - 1);
#pragma unroll
    for (int loop = 0; loop < LINE_LOOPS; loop++) {
        INDEX outer = loop == LINE_LOOPS - 1 ? 0 : rest / INDEX(sweep.count[loop]);
        place.index[loop] = rest - outer * INDEX(sweep.count[loop]);
        rest = outer;
    }
    if (IS_OPERATOR)
        place.index[LOOPS - 1] = min(field, fields - 1);
    return place;
}

INLINE Place lines_on(Place place, int lines) {
    place.line += lines;
    return place;
}

/* Turns are a loop, which keeps the code small. Warps may be in different ones. */
__shared__ int warp_turns[(LINES * LINE_THREADS + 31) / 32];

template <int turns> INLINE void begin_turn(int turn) {
    if (turns > 1)
        warp_turns[threadIdx.x / 32] = turn;
}

/* An end, or a line of reals, in one of so many turns. With no fields it is the tile's. */
template <class End, int turns, int fields = 0> struct InTurn : End {
    static INLINE Place moved(const Arguments &sweep, const Place &place) {
        int turn = turns > 1 ? warp_turns[threadIdx.x / 32] : 0;
        return fields ? in_arrays(sweep, place, turn, fields) : lines_on(place, turn * LINES);
    }
    static INLINE Complex get(const Arguments &sweep, const Place &place, unsigned base,
                              unsigned offset) {
        return End::get(sweep, moved(sweep, place), base, offset);
    }
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        End::put(sweep, moved(sweep, place), base, offset, value);
    }
    static INLINE SCALAR load(const Arguments &sweep, const Place &place, unsigned index) {
        return End::load(sweep, moved(sweep, place), index);
    }
    static INLINE Complex load_two(const Arguments &sweep, const Place &place, unsigned even) {
        return End::load_two(sweep, moved(sweep, place), even);
    }
    static INLINE void store(const Arguments &sweep, const Place &place, unsigned index,
                             SCALAR value) {
        End::store(sweep, moved(sweep, place), index, value);
    }
    static INLINE void store_two(const Arguments &sweep, const Place &place, unsigned even,
                                 Complex values) {
        End::store_two(sweep, moved(sweep, place), even, values);
    }
};

/* Scales the values of one element, and applies the step. The results are zero unless it is kept.
 */
template <class Point>
INLINE void change(const Arguments &sweep, const Place &place, unsigned element, bool is_seen,
                   bool is_kept, Point (&from)[WF_FROM_FIELDS], Point (&to)[WF_TO_FIELDS]) {
    long long indices = sweep.first_twiddled;
#pragma unroll
    for (int loop = 0; loop < LINE_LOOPS; loop++)
        indices += place.index[loop] * sweep.factor.stride[loop];
#pragma unroll
    for (int field = 0; field < WF_FROM_FIELDS; field++)
        from[field] = !IS_OPERATOR || is_kept ? from[field] * SCALAR(sweep.scale[0]) : Point{};
    apply(static_cast<const PointwiseArguments &>(sweep), indices, is_seen ? element : 0,
          is_seen && place.exists, from, to);
#pragma unroll
    for (int field = 0; field < WF_TO_FIELDS; field++)
        to[field] = is_kept ? to[field] : Point{};
}

/* Leaves in the tile what a store, the step and a load would. The place is that of the first field.
 * An even number of modes holds a zero between the two signs, which the step sees too. */
template <class Point = Value>
INLINE void change_entry(const Arguments &sweep, const Place &place, unsigned base, unsigned offset,
                         Complex (&from)[WF_FROM_FIELDS]) {
    unsigned entry = base + offset;
    bool is_kept = is_held<FAR_SIDE>(entry),
         is_gap = FAR_SIDE == SPECTRUM && MODES && 2 * entry == MODES;
    unsigned element = is_gap ? entry : held<FAR_SIDE>(entry);
    Complex to[WF_TO_FIELDS] = {};
    if constexpr (sizeof(Point) == sizeof(Complex)) {
        change<Point>(sweep, place, element, is_kept || is_gap, is_kept, from, to);
    } else {
#pragma unroll
        for (int half = 0; half < (VARIANT == WF_EVEN_REAL_VARIANT ? 2 : 1); half++) {
            bool is_there = is_kept && (!half || has_second(element));
            SCALAR reals[WF_FROM_FIELDS], results[WF_TO_FIELDS];
#pragma unroll
            for (int field = 0; field < WF_FROM_FIELDS; field++)
                reals[field] = half ? from[field].y : from[field].x;
            change<Point>(sweep, place, element + half, is_there, is_there, reals, results);
#pragma unroll
            for (int field = 0; field < WF_TO_FIELDS; field++)
                (half ? to[field].y : to[field].x) = results[field];
        }
    }
#pragma unroll
    for (int field = 0; field < WF_TO_FIELDS; field++)
        slot(lines_on(place, field * FIELD_LINES), base, offset) = to[field];
}

/* The same under a cosine or sine kind. The two parts of a complex line are neighbours in the tile.
 */
INLINE void change_reals(const Arguments &sweep, const Place &place, unsigned index) {
    Value from[WF_FROM_FIELDS], to[WF_TO_FIELDS];
#pragma unroll
    for (int i = 0; i < WF_FROM_FIELDS * PARTS; i++)
        ((SCALAR *)from)[i] =
            scalar_in_tile(lines_on(place, i / PARTS * FIELD_LINES + i % PARTS), index);
    change(sweep, place, index, is_kept<FAR_SIDE>(index), is_kept<FAR_SIDE>(index), from, to);
#pragma unroll
    for (int i = 0; i < WF_TO_FIELDS * PARTS; i++)
        scalar_in_tile(lines_on(place, i / PARTS * FIELD_LINES + i % PARTS), index) =
            ((SCALAR *)to)[i];
}

/* All threads that have the same line of any field share out its points. */
INLINE void change_tile(const Arguments &sweep) {
    constexpr unsigned count = FAMILY                            ? REALS
                               : FAR_SIDE == SPECTRUM && IS_REAL ? LENGTH / 2 + 1
                                                                 : POINTS;
    constexpr unsigned sharers = TOGETHER * LINE_THREADS * PARTS;
    Place place = find_place<FACTOR_ACROSS>(sweep);
    unsigned first =
        (place.line / FIELD_LINES * LINE_THREADS + place.thread) * PARTS + place.line % PARTS;
    place.line = place.line % FIELD_LINES / PARTS * PARTS;
    place = in_arrays(sweep, place, 0, TOGETHER);
    if (KEEPS_LINES) /* or else the pass has ended with such a barrier */
        __syncthreads();
#pragma unroll 4
    for (unsigned offset = 0; offset < count; offset += sharers) {
        if (count % sharers && first + offset >= count)
            break;
        if constexpr (FAMILY) {
            change_reals(sweep, place, first + offset);
        } else {
            Complex from[WF_FROM_FIELDS];
#pragma unroll
            for (int field = 0; field < WF_FROM_FIELDS; field++)
                from[field] = slot(lines_on(place, field * FIELD_LINES), first + offset);
            change_entry(sweep, place, first + offset, 0, from);
        }
    }
    __syncthreads();
}

/* A lone field needs no trip through the tile before the step. */
constexpr bool CHANGES_IN_REGISTERS = WF_FROM_FIELDS == 1 && TOGETHER == 1 && !FAMILY;

struct Changed {
    static constexpr bool is_in_tile = true, has_way = true, across = FACTOR_ACROSS;
    static INLINE void put(const Arguments &sweep, const Place &place, unsigned base,
                           unsigned offset, Complex value) {
        Complex from[WF_FROM_FIELDS] = {value};
        change_entry(sweep, in_arrays(sweep, place, 0, 1), base, offset, from);
    }
};

/* The first turn comes last, since its results stay where all turns work. */
template <int turns> INLINE void go_out(const Arguments &sweep) {
    using Held = InTurn<TileReals, turns>;
#pragma unroll 1
    for (int turn = turns - 1; turn >= 0; turn--) {
        begin_turn<turns>(turn);
        if constexpr (FAMILY)
            r2r_pass<BACKWARD, InTurn<SourceReals<NEAR_SIDE>, turns, WF_FROM_FIELDS>, Held>(sweep);
        else
            fourier_pass<BACKWARD, InTurn<Source<NEAR_SIDE>, turns, WF_FROM_FIELDS>,
                         Either<CHANGES_IN_REGISTERS, Changed, Held>>(sweep);
    }
}

template <int turns> INLINE void go_back(const Arguments &sweep) {
    using Held = InTurn<TileReals, turns>;
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
        if (turn > 0)
            line_barrier();
        begin_turn<turns>(turn);
        if constexpr (FAMILY)
            r2r_pass<!BACKWARD, Held, InTurn<TargetReals<NEAR_SIDE>, turns, WF_TO_FIELDS>>(sweep);
        else
            fourier_pass<!BACKWARD, Held, InTurn<Target<NEAR_SIDE>, turns, WF_TO_FIELDS>>(sweep);
    }
}

} // namespace pass

extern "C" __global__ void __launch_bounds__(LINES *LINE_THREADS, BLOCKS)
    wf_kernel(const pass::PointwiseArguments sweep) {
    await_earlier_kernel();
    pass::go_out<(WF_FROM_FIELDS + TOGETHER - 1) / TOGETHER>(sweep);
    if constexpr (!pass::CHANGES_IN_REGISTERS)
        pass::change_tile(sweep);
    pass::go_back<(WF_TO_FIELDS + TOGETHER - 1) / TOGETHER>(sweep);
}
