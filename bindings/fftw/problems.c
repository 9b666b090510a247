/* Converting lengths, kinds and layouts. The main problem has the first axes and the exchange. Each
 * further one has a few later axes, and the layout of the forward input on both of its sides. */
#include "problems.h"

/* Beside its own axes, a problem has the two that may be cut, and one for each run of others. */
enum { MAIN_AXES = WEFFT_MAX_DIMS - 1, FURTHER_AXES = WEFFT_MAX_DIMS - 4 };

/* Wefft spreads only a longer line over the ranks. Of a shorter one it can spread the fields. */
enum { LEAST_SPREAD_LINE = 32768 };

int count_problems(const request *wanted) {
    int further = wanted->ndim > MAIN_AXES ? wanted->ndim - MAIN_AXES : 0;
    return 1 + (further + FURTHER_AXES - 1) / FURTHER_AXES;
}

wefft_direction direction_of(const request *wanted) {
    bool is_backward =
        wanted->family == C2R || (wanted->family == DFT && wanted->sign != FFTW_FORWARD);
    return is_backward ? WEFFT_BACKWARD : WEFFT_FORWARD;
}

/* The request's side that is this side of a problem. */
static wefft_side run_side(const request *wanted, wefft_side side) {
    return (direction_of(wanted) == WEFFT_FORWARD) == (side == WEFFT_IN) ? WEFFT_IN : WEFFT_OUT;
}

static wefft_kind kind_of(const request *wanted, int axis) {
    static const wefft_kind r2r_kinds[] = {WEFFT_DHT,  WEFFT_DHT,  WEFFT_DHT,  WEFFT_DCT1,
                                           WEFFT_DCT3, WEFFT_DCT2, WEFFT_DCT4, WEFFT_DST1,
                                           WEFFT_DST3, WEFFT_DST2, WEFFT_DST4};
    if (wanted->family == R2R)
        return r2r_kinds[wanted->kinds[axis]];
    if (wanted->family == TRANSPOSE)
        return WEFFT_NONE;
    return wanted->family != DFT && axis == wanted->ndim - 1 ? WEFFT_RFFT : WEFFT_FFT;
}

static void add_axis(wefft_problem *problem, int64_t length, wefft_kind kind) {
    if (kind == WEFFT_NONE && problem->ndim > 2 && problem->kind[problem->ndim - 1] == WEFFT_NONE) {
        problem->shape[problem->ndim - 1] *= length;
        return;
    }
    problem->shape[problem->ndim] = length;
    problem->kind[problem->ndim++] = kind;
}

static void state_axes(const request *wanted, int first, int end, wefft_problem *problem) {
    for (int d = 0; d < wanted->ndim; d++) {
        bool is_own = d >= first && d < end;
        add_axis(problem, axis_length(wanted, run_side(wanted, is_own ? WEFFT_IN : WEFFT_OUT), d),
                 is_own ? kind_of(wanted, d) : WEFFT_NONE);
    }
    if (wanted->ndim == 1 && wanted->shape[0] >= LEAST_SPREAD_LINE)
        problem->batch = wanted->fields;
    else if (wanted->fields > 1)
        add_axis(problem, wanted->fields, WEFFT_NONE);
    bool is_real = wanted->family >= R2R || (wanted->family != DFT && end >= wanted->ndim);
    if (is_real)
        problem->type = wanted->is_single ? WEFFT_F32 : WEFFT_F64;
    else
        problem->type = wanted->is_single ? WEFFT_C64 : WEFFT_C128;
}

static wefft_box box_of(const wefft_problem *problem, wefft_side side, slab_layout layout,
                        MPI_Comm comm) {
    wefft_box box = {.field_stride = problem->batch > 1};
    int64_t stride = problem->batch > 1 ? problem->batch : 1;
    for (int place = problem->ndim - 1; place >= 0; place--) {
        int d = layout.swaps_axes && place < 2 ? 1 - place : place;
        int64_t half = problem->shape[d] / 2 + 1;
        bool is_halved = problem->kind[d] == WEFFT_RFFT;
        range held = {0, is_halved && side == WEFFT_OUT ? half : problem->shape[d]};
        if (d == layout.cut_axis)
            held = block_of_rank(held.count, layout.block, comm);
        box.start[d] = held.start;
        box.count[d] = held.count;
        box.stride[d] = stride;
        stride *= is_halved && side == WEFFT_IN ? 2 * half : held.count ? held.count : 1;
    }
    return box;
}

void state_problem(const request *wanted, int number, boxed_problem *stated) {
    int place =
        direction_of(wanted) == WEFFT_FORWARD ? count_problems(wanted) - 1 - number : number;
    int end = MAIN_AXES + place * FURTHER_AXES;
    wefft_problem *problem = &stated->problem;
    *problem = (wefft_problem){
        .in = &stated->box[WEFFT_IN], .out = &stated->box[WEFFT_OUT], .norm = WEFFT_NORM_NONE};
    state_axes(wanted, place ? end - FURTHER_AXES : 0, end, problem);
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        slab_layout layout = layout_of(wanted, run_side(wanted, place ? WEFFT_IN : side));
        stated->box[side] = box_of(problem, side, layout, wanted->comm);
    }
}
