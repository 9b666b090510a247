/* The elementwise work on a box of a split line's matrix: the twiddle in place, or the step of
 * planner/hermitian.h. A block takes a square tile. The definitions are
 *
 *     SCALAR     float or double
 *     TASK       a wf_four_step_task
 *     FAST_AXIS  of the matrix; the half spectrum runs along axis 1 */
#include "block.cuh"

constexpr int SIDE = WF_MATRIX_TILE_SIDE, ROWS = WF_BLOCK_THREADS / SIDE, TURNS = SIDE / ROWS;

using Step = wf_four_step_arguments;

/* A thread's elements lie ROWS apart along one axis, from its index on. */
template <int axis> struct Share {
    unsigned index[3];
    int left; /* along that axis, in the box */
    SCALAR *first;
    long long stride;

    INLINE Share(const Step &step) {
        constexpr int inner = TASK == WF_TO_HALF_SPECTRUM || FAST_AXIS; /* that of the writes */
        unsigned rest = blockIdx.x / step.tiles[inner];
        index[inner] = blockIdx.x % step.tiles[inner] * SIDE;
        index[!inner] = rest % step.tiles[!inner] * SIDE;
        index[2] = rest / step.tiles[!inner];
        index[axis] += threadIdx.x / SIDE;
        index[!axis] += threadIdx.x % SIDE;
        left = index[!axis] < step.count[!axis] ? int(step.count[axis]) - int(index[axis]) : 0;
    }
    INLINE bool has(int turn) const {
        return turn * ROWS < left;
    }
};

struct InMatrix : Share<!FAST_AXIS> {
    INLINE InMatrix(const Step &step) : Share(step) {
        first = (SCALAR *)step.matrix;
        stride = 2 * ROWS * step.stride[!FAST_AXIS];
        if (TASK != WF_TWIDDLE && step.count[0] * step.first_length == step.length) {
            bool is_odd = index[0] % 2;
            index[0] = is_odd ? unsigned(step.count[0]) - 1 - index[0] / 2 : index[0] / 2;
            stride /= !FAST_AXIS ? 1 : is_odd ? -2 : 2;
        }
#pragma unroll
        for (int d = 0; d < 3; d++) {
            first += 2 * step.stride[d] * index[d];
            index[d] += unsigned(step.start[d]);
        }
    }
    INLINE Complex weighted(int, Complex value) const {
        return value;
    }
};

struct InLine : Share<0> {
    bool is_odd, is_twice, repeats;
    unsigned real_turns = 0; /* a bit for each, whose frequency has no imaginary part */

    INLINE InLine(const Step &step) : Share(step) {
        unsigned row = unsigned(step.start[0]) + index[0];
        int k = int(step.start[1]) + index[1], length = int(step.first_length);
        is_odd = row % 2;
        is_twice = k == 0;
        repeats = is_odd && (is_twice || (TASK == WF_TO_HALF_SPECTRUM && 2 * k == length));
        long long frequency = (row + 1) / 2 * (long long)length + (is_odd ? -k : k);
        first = (SCALAR *)step.line + 2 * ((frequency - step.line_start) * step.line_stride +
                                           (step.start[2] + index[2]) * step.field_stride);
        stride = ROWS * length * step.line_stride;
#pragma unroll 1
        for (int turn = 0; turn < TURNS && (k == 0 || 2 * k == length); turn++) {
            real_turns |= (frequency == 0 || 2 * frequency == step.length) << turn;
            frequency += ROWS / 2 * length;
        }
    }
    INLINE bool is_real(int turn) const {
        return real_turns >> turn & 1;
    }
    INLINE bool has(int turn) const {
        return Share::has(turn) && (!repeats || (is_twice && is_real(turn)));
    }
    INLINE Complex weighted(int turn, Complex value) const {
        value = is_odd ? conjugate(value) : value;
        return is_real(turn) ? Complex{value.x, 0}
                             : value * SCALAR(TASK == WF_FROM_HALF_SPECTRUM && is_twice ? 2 : 1);
    }
};

/* Between the threads that take the tile along one axis, and those that take it along the other. */
INLINE void transpose(Complex (&values)[TURNS]) {
    __shared__ Complex square[SIDE][SIDE + 1];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        square[threadIdx.x / SIDE + turn * ROWS][threadIdx.x % SIDE] = values[turn];
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        values[turn] = square[threadIdx.x % SIDE][threadIdx.x / SIDE + turn * ROWS];
}

template <bool is_aligned, class From, class To>
INLINE void move(const Step &step, const From &from, const To &to) {
    Complex values[TURNS] = {};
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const SCALAR *at = from.first + turn * from.stride;
        if (from.has(turn))
            values[turn] = is_aligned ? *(const Complex *)at : Complex{at[0], at[1]};
    }
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        values[turn] = TASK == WF_TWIDDLE
                           ? twiddled(values[turn], step.twiddles, from.index[FAST_AXIS],
                                      from.has(turn) ? from.index[!FAST_AXIS] + turn * ROWS : 0)
                           : from.weighted(turn, values[turn]);
    if (TASK != WF_TWIDDLE && FAST_AXIS == 0)
        transpose(values);
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        SCALAR *at = to.first + turn * to.stride;
        Complex value = to.weighted(turn, values[turn]);
        if (to.has(turn) && is_aligned) {
            *(Complex *)at = value;
        } else if (to.has(turn)) {
            at[0] = value.x;
            at[1] = value.y;
        }
    }
}

/* The user's array may be aligned only to its scalars. */
template <class From, class To> INLINE void run(const Step &step) {
    From from(step);
    To to(step);
    if (((unsigned long long)step.matrix | (unsigned long long)step.line) % sizeof(Complex) == 0)
        move<true>(step, from, to);
    else
        move<false>(step, from, to);
}

extern "C" __global__ void __launch_bounds__(WF_BLOCK_THREADS) wf_kernel(const Step step) {
    await_earlier_kernel();
    if (TASK == WF_TWIDDLE)
        run<InMatrix, InMatrix>(step);
    else if (TASK == WF_TO_HALF_SPECTRUM)
        run<InMatrix, InLine>(step);
    else
        run<InLine, InMatrix>(step);
}
